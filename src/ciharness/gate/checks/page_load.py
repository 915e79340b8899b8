"""What can be told from a page that has just loaded: whether it shows anything, and the right things."""

import re
from collections.abc import Collection

from ciharness.browser import words
from ciharness.browser.effects import data_rows
from ciharness.browser.snapshot import Observation, Screen
from ciharness.gate.checks.faults import Fault
from ciharness.gate.checks.groups import wrong_feet, wrong_headings
from ciharness.gate.checks.listing import Records, listings, plain
from ciharness.gate.checks.paging import is_excerpt, is_whole
from ciharness.gate.checks.tallies import tallies, wrong_page_tally
from ciharness.messages import message

SESSION = re.compile(r"/(auth|login|session|me|health)\b")
NOT_BUILT = words.words(
    r"敬请期待|即将(?:推出|上线)|(?:功能|页面|模块|正在).{0,4}(?:开发中|建设中|待开发|未开放)|^开发中\W*$|[暂尚还]未实现",
    r"coming soon|not (?:yet )?(?:been )?implemented|under construction|feature is (?:not available yet|in progress)",
)
WAITING = re.compile(
    r"^\W*(?:(?:loading|fetching|please wait|one moment)(?:\b.{0,40}(?:…|\.\.\.))?"
    r"|.{0,6}(?:加载中|正在加载.{0,8}|请稍[候后等]))\W*$",
    re.IGNORECASE,
)
BROKEN = words.words(
    "(?:加载|获取|请求).{0,6}失败|出错了|(?:系统|服务器|网络)(?:错误|异常)",
    r"something went wrong|(?:failed|unable) to (?:load|fetch)|could(?: not|n't) (?:load|fetch|be loaded)"
    r"|an (?:unexpected )?error (?:has )?occurred|(?:network|server|application) error|^error(?::|!| loading)",
)
WAY_OUT = words.words("重试|刷新|返回|首页", "retry|try again|reload|refresh|back|home")
FEW_LINES = 5


def is_empty(screen: Screen) -> bool:
    """Nothing is there but navigation, or a spinner."""
    content = [text for text in screen.content if not WAITING.search(text)]
    return not (content or screen.pictures or screen.frames or any(not widget.shell for widget in screen.widgets))


def stand_in(load: Observation, texts: Collection[str]) -> str:
    """Why the page is only a stand-in for its content, if it is. `texts` are those of the database."""
    screen = load.after
    if data_rows(screen) or screen.stubs or shows_data(screen, texts):
        return ""
    lines = [line.text for line in screen.lines if line.zone in ("", "code")]
    has_controls = any(not widget.shell and not words.says(widget, WAY_OUT) for widget in screen.widgets)
    is_bare = not has_controls and len(lines) <= FEW_LINES
    # One part of a working page may wait for ever for an origin that the gate does not let it reach.
    is_hindered = any(exchange.stopped for exchange in load.exchanges)
    for name, meaning, counts in (
        ("unbuilt", NOT_BUILT, is_bare),
        ("broken", BROKEN, is_bare or (not is_hindered and len(lines) <= 3 * FEW_LINES)),
        ("waiting", WAITING, is_bare or not is_hindered),
    ):
        if counts and (said := next((text for text in lines if meaning.search(text) and len(text) < 120), "")):
            return message(f"routes.stand_in.{name}", text=said)
    if is_bare and any(text.lower() in ("error", "错误") for text in lines):
        return message("routes.stand_in.broken", text=" ".join(lines)[:120])
    return message("routes.stand_in.spinner") if is_bare and len(lines) < 2 and any(load.details("spinner")) else ""


def shows_data(screen: Screen, texts: Collection[str]) -> bool:
    own = "\n".join([*screen.content, *(widget.value for widget in screen.widgets)])
    return any(len(text) > 4 and text in own for text in texts)


def has_made_up_rows(load: Observation, texts: Collection[str]) -> bool:
    """The page shows a table although it asked the server for no data, and nothing in it was seeded."""
    asked = any(call.kind != "document" and not SESSION.search(call.url) for call in load.calls)
    rows = {line.row for line in load.after.lines if line.row and line.header}
    return len(rows) > 1 and not asked and not shows_data(load.after, texts)


def stub_faults(screen: Screen, feature: str) -> list[Fault]:
    expected, actual = message("routes.stub.expected"), message("routes.stub.actual")
    return [Fault("stub-left", expected, actual, None, feature, ref) for name, ref in screen.stubs if name == feature][
        :1
    ]


def tally_faults(screen: Screen, records: Records) -> list[Fault]:
    """Counts and sums against a list that stands for no table. Those of a table are checked with more rows.

    A heading's count and a foot's sums are held to their own list, whatever it stands for.
    """
    lists = listings(screen, records)
    if not lists or not is_whole(screen):
        return []
    own = [*wrong_headings(screen, lists), *(wrong for each in lists for wrong in wrong_feet(screen, each))]
    if own or lists[0].table or is_excerpt(screen, lists[0]):
        expected = message("results.tally.expected")
        return [
            Fault("wrong-result", expected, actual, subject=line.header or plain(line.text), ref=line.ref)
            for line, actual in own
        ]
    return [
        Fault("wrong-result", message("results.tally.expected"), actual, subject=label, ref=tally.line.ref)
        for label, tally in tallies(screen, lists).items()
        if (actual := wrong_page_tally(tally, lists[0], screen, lists))
    ]


def denial(screen: Screen) -> str:
    said = (line.text for line in screen.lines if line.zone in ("", "toast") and not line.row)
    return next(filter(words.DENIED.search, said), "")


def is_denied(load: Observation) -> bool:
    """Beside rows or a field that can be used, “Admins only” is a hint, unless a request was refused too."""
    screen, refused = load.after, [call for call in load.calls if call.refused]
    if any(call.kind == "document" for call in refused):
        return True
    has_fields = any(widget.is_field and not (widget.shell or widget.disabled) for widget in screen.widgets)
    is_hint = not refused and (has_fields or data_rows(screen))
    return len(screen.content) <= FEW_LINES and bool(denial(screen)) and not is_hint


def sees_as_much(allowed: Screen, load: Observation, texts: Collection[str]) -> bool:
    """Whether an account that must be turned away sees what the rightful one does."""
    screen = load.after
    rows, theirs = set(allowed.rows.values()), " ".join(screen.rows.values())
    leaked = any(text in theirs and any(text in row for row in rows) for text in texts if len(text) > 4)
    refused = any(call.status in (401, 403) for call in load.calls)
    if refused or denial(load.shown) not in ("", denial(allowed)):
        return leaked
    expected = set(allowed.content)
    return leaked or (bool(expected) and len(expected & set(screen.content)) >= 0.8 * len(expected))
