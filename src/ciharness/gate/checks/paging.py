"""What a screen says of the rows that it does not show: its pager, or words such as “latest”."""

import re

from ciharness.browser.snapshot import Screen, Widget
from ciharness.browser.words import MORE, NEXT, PAGING, PREVIOUS, says, words
from ciharness.gate.checks.listing import Listing

PAGE_COUNT = re.compile(r"(?:\d ?/|\bof|共) ?(\d+) ?(?:页|pages?|$)")
EXCERPT = words(
    r"最[近新]|近期|排[行名]|热[门销]|推荐|精选|即将|前 ?[\d十五三]|查看全部|更多|^\+\d+",
    r"recent(?:ly)?|latest|last \w+|top|newest|upcoming|popular|featured|best|most|first \d+"
    r"|(?:view|see|show) all|more",
)
ONWARD = re.compile(
    r"^\W*(?:next|older)\b|\bnext page\b|^下一?页|^[>›→]$|(?:chevron|arrow|angle|caret)-?right(?![a-z])", re.IGNORECASE
)
BACK = words("上一?页|^[<‹]$", "prev(?:ious)?(?! \\d)|^left$")
RIGHT = re.compile(r"^right$|(?:chevron|arrow|angle|caret)[- ]?right", re.IGNORECASE)
"""The icon of a pager's bare button."""
FIRST = re.compile(r"^1$")
FURTHER = words("^更多|展开", r"^more|(?:view|see) more|show all|^older")


def is_pager(widget: Widget) -> bool:
    return not widget.is_field and (widget.pager or says(widget, PAGING) or says(widget, MORE))


def pagers(screen: Screen) -> list[Widget]:
    return [widget for widget in screen.reachable if is_pager(widget) and not says(widget, MORE)]


def has_other_way(screen: Screen) -> bool:
    """Whether something that the gate cannot read may lead to more rows: a bare icon, or a choice of page size."""
    after_rows = screen.widgets[max((at for at, widget in enumerate(screen.widgets) if widget.row), default=-1) + 1 :]
    usable = [widget for widget in after_rows if not (widget.shell or widget.disabled or widget.header or widget.form)]
    return any(w.value.isdecimal() if w.is_field else not w.name or w.name.isdecimal() for w in usable if not w.active)


def has_more_pages(screen: Screen) -> bool:
    turners = pagers(screen)
    counts = [int(count) for line in screen.lines if not line.row for count in PAGE_COUNT.findall(line.text)]
    if numbers := [int(widget.name) for widget in turners if widget.name.isdecimal()] + counts:
        return max(numbers) > 1
    return any(widget.disabled for widget in turners)  # The page disables what leads nowhere, and not this one.


def onward(screen: Screen, page: int) -> list[Widget]:
    """The controls that may lead from this page of a list to the next, the likeliest first."""
    usable = [w for w in screen.reachable if not (w.is_field or w.row or w.disabled or w.header or w.kind == "tab")]

    def is_next(widget: Widget) -> bool:
        icon = re.sub(r"\S*\d\S*", "", f"{widget.icon} {widget.classes}")
        if widget.pager:
            leaps = widget.name == "»" or re.search(r"jump|more|quick|double|chevrons|\d", f"{widget.name} {icon}")
            return (says(widget, NEXT) or bool(RIGHT.search(widget.name or icon))) and not leaps
        return bool(ONWARD.search(widget.name or icon)) and (not widget.shell or says(widget, PAGING))

    numbered = [widget for widget in usable if widget.name == str(page + 1)]
    more = [w for w in usable if not w.shell and (says(w, MORE) or says(w, FURTHER) or w.name == "»")]
    return [*(w for w in usable if is_next(w) and not says(w, PREVIOUS)), *numbered, *more]


def is_whole(screen: Screen) -> bool:
    """Whether the screen shows all there is of its list."""
    back = (w for w in pagers(screen) if not w.disabled and says(w, PREVIOUS))
    return not (screen.rows_beyond or onward(screen, 1) or any(back))


def is_excerpt(screen: Screen, listing: Listing) -> bool:
    """Whether the words just above or below a list say that it shows only some rows."""
    refs = {item.ref for item in listing.items}
    lines = [line for line in screen.lines if line.zone != "shell" and (line.row or not line.header)]
    inside = [at for at, line in enumerate(lines) if line.row in refs]
    if not inside:
        return False
    above = lines[max(inside[0] - len(listing.headings) - 5, 0) : inside[0]]
    near = [line.text for line in (*above, *lines[inside[-1] + 1 : inside[-1] + 3]) if not line.row]
    return any(EXCERPT.search(text) and text not in listing.headings for text in near)
