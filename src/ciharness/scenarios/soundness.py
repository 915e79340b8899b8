"""Whether an absence on a page means anything, and whether the page told its user no. Pure."""

import re
from collections import Counter
from collections.abc import Container, Sequence

from ciharness.browser import words
from ciharness.browser.addresses import arrived, page_of
from ciharness.browser.effects import claims_success, complaint
from ciharness.browser.snapshot import Exchange, Observation, PageError, Screen
from ciharness.gate.checks.faults import is_harmless
from ciharness.gate.checks.page_load import SESSION
from ciharness.messages import message
from ciharness.scenarios import compare
from ciharness.scenarios.answers import is_refusal, status_of, told
from ciharness.scenarios.stops import Unbound, Wrong
from ciharness.scenarios.view import View, row_of

MOST_FADED_LINES = 3
_LOADING = re.compile(r"\W*(?:loading|please wait|(?:正在)?加载中?)(?:[\w ]{0,20}(?:\.\.\.|…))?\W*", re.IGNORECASE)
_TURNED_AWAY = words.words(
    r"^40[13]$|无权|(?:没有|暂无|无|缺少|不具备).{0,10}权限|权限不足|禁止访问|拒绝访问|访问被拒绝|请先?登录",
    r"forbidden|(?:access|permission) (?:is )?denied|unauthori[sz]ed|not (?:allowed|authori[sz]ed|permitted)|no access"
    r"|(?:no|(?:not|don['’]t) have|lack|insufficient)(?: \w+){0,2} (?:permissions?|access)",
)
_RESERVED = words.words(
    "仅.{0,8}(?:可|能)|需要.{0,8}权限",
    r"admins? only|(?:need|requires?)(?: \w+){0,2} permissions?|permissions? required",
)
"""Also the label of a page that did open."""


def is_loading(view: View) -> bool:
    return view.root.holds("busy") or any(_LOADING.fullmatch(part.text) for part in view.content)


def require_loaded(view: View, screen: Screen, calls: Sequence[Exchange], errors: Sequence[PageError]) -> None:
    """Nothing is on a page that failed to load, so that an expectation of absence would always hold there."""
    latest = {(call.method, call.path): call for call in calls if not call.stopped}.values()
    for call in latest:
        if (call.status or 0) >= 500:
            raise Wrong(message("scenarios.not_loaded", why=told(call)))
        if call.status is None and call.failure and "ABORTED" not in call.failure:
            raise Unbound(message("scenarios.not_loaded", why=told(call)))
    for error in errors:
        if error.name in ("TypeError", "ReferenceError", "SyntaxError"):
            raise Wrong(message("scenarios.not_loaded", why=f"{error.name}: {error.message[:200]}"))
    missing = next((call for call in latest if call.status in (404, 405) and not call.writes), None)
    if missing and not re.search(r"\d", missing.path) and not screen.rows:  # With an id, the record may be gone.
        raise Unbound(message("scenarios.not_loaded", why=told(missing)))
    for call in latest:
        if call.is_call and not call.writes and is_refusal(call) and not SESSION.search(call.path):
            # Beside a list that did load, a denied request is for some other part of the page.
            status = status_of(call)
            if status in (400, 422, 429) or (status not in (401, 404, 405) and not screen.rows):
                raise Unbound(message("scenarios.not_loaded", why=told(call)))
    if is_loading(view):
        raise Unbound(message("scenarios.not_loaded", why=message("scenarios.still_loading")))
    if not view.content or is_not_found(view) or (screen.stubs and all(each.shell for each in screen.widgets)):
        raise Unbound(message("scenarios.no_page", page=page_of(screen.url)))


def crashes(seen: Observation) -> list[str]:
    failed = [told(call) for call in seen.calls if (call.status or 0) >= 500]
    return [*failed, *(f"{error.name}: {error.message[:200]}" for error in seen.errors if not is_harmless(error))]


def faded(seen: Observation) -> list[str]:
    """A message that a timer took away, with nothing in its place. A value that went back to another is none."""
    shown, after = (Counter(line.text for line in screen.lines) for screen in (seen.shown, seen.after))
    gone = [line.text for line in seen.new_lines if line.text not in after and not line.row]
    return gone if after <= shown and len(gone) <= MOST_FADED_LINES else []


def is_not_found(view: View) -> bool:
    return len(view.content) < 8 and any(words.NOT_FOUND.search(part.text) for part in view.content)


def was_told_no(seen: Observation, view: View, fixed: Container[str]) -> bool:
    """A warning may stand from a fill or an earlier try. `fixed` are the texts that the page or dialog opened with."""
    if complaint(seen):
        return True
    if claims_success(seen):
        return False
    new = [line for line in seen.new_lines if not line.row and line.zone != "control"]
    warnings = [part for part in view.content if part.zones & {"red", "alert"} and "control" not in part.zones]
    warnings = [part for part in warnings if len(part.text) > 1 and part.text not in fixed]
    at_field = [part for part in warnings if any(outer.holds("field") for outer in part.near(3))]
    return bool(
        any(seen.details("alert"))
        or any(line.zone == "toast" for line in new)
        or any(part.text in line.text for part in warnings for line in new)
        or ((new or warnings) and any(map(is_refusal, seen.calls)))
        or (at_field and seen.after.url == seen.before.url)
    )


def was_turned_away(asked: str, seen: Observation, view: View) -> bool:
    if not arrived(asked, seen.after.url) or any(call.kind == "document" and call.status == 403 for call in seen.calls):
        return True
    own = [part for part in view.content if part.zones.isdisjoint(("control", "heading"))]
    cards = {row_of(part) for part in own} - {None}
    if any(view.tables) or len(cards) > 1:
        return False
    if any(call.status == 403 and not SESSION.search(call.path) for call in seen.calls):
        return True
    texts = [part.text for part in own]
    passing = [text for text in view.said if text not in texts]
    if any(map(_TURNED_AWAY.search, [*passing, *texts[:30]])) or any(map(_RESERVED.search, passing)):
        return True
    has_fields = any("field" in node.marks and "chrome" not in node.zones for node in view.root.walk())
    is_bare = len(texts) <= 4 and not (view.tables or has_fields or any(map(compare.figures, texts)))
    return is_bare and any(map(_RESERVED.search, texts))
