"""One screen as text: what a screen reader has, and the names by which a scenario can use its controls."""

import contextlib

from ciharness.browser.actions import Actions
from ciharness.browser.page import PageTrouble, Tab
from ciharness.browser.snapshot import Observation, Widget
from ciharness.scenarios.locate import UNNAMED_FIELD, icon_name, is_unnamed

MOST_OUTLINE_CHARS = 8000
MOST_OPTIONS = 20
MOST_CALLS = 6


async def read_aloud(tab: Tab) -> list[str]:
    """The open dialog, or else the page."""
    dialog = tab.page.locator("dialog:modal,[role=dialog]:visible,[role=alertdialog]:visible")
    part = dialog.last if tab.screen.layers and await dialog.count() else tab.page.locator("body")
    return [line for line in (await part.aria_snapshot()).splitlines() if line.strip() != "- img"]


def changed_part(before: list[str], after: list[str]) -> list[str]:
    """Without the lines at either end that are as they were."""
    start = _shared_start(before, after)
    end = _shared_start(before[start:][::-1], after[start:][::-1])
    return ["# …"] * bool(start) + after[start : len(after) - end] + ["# …"] * bool(end)


def _shared_start(one: list[str], other: list[str]) -> int:
    differing = (index for index, (ours, theirs) in enumerate(zip(one, other, strict=False)) if ours != theirs)
    return next(differing, min(len(one), len(other)))


async def outline(tab: Tab, seen: Observation, lines: list[str], controls: list[Widget]) -> str:
    notes = [note for control in controls if not control.pager and (note := await _note(tab, control))]
    for call in [each for each in seen.calls if each.kind != "document" and not each.stopped][:MOST_CALLS]:
        notes.append(f"# the page calls {call} → {call.status} {' '.join(call.answer[:300].split())}".rstrip())
    text = "\n".join(["\n".join(lines)[:MOST_OUTLINE_CHARS], *dict.fromkeys(notes)])
    return "```yaml\n" + text.replace("```", "'''") + "\n```"


async def _note(tab: Tab, widget: Widget) -> str:
    if not widget.is_field:
        name = icon_name(widget)
        return name and f"# button “{name}” (only an icon{', in rows' if widget.row else ''})"
    offered = []
    if widget.kind == "select" and not widget.disabled:
        with contextlib.suppress(PageTrouble):
            offered = [label for label, _ in await Actions(tab).offered(widget)][:MOST_OPTIONS]
    kind = widget.type if widget.kind == "text" and widget.type else widget.kind
    name = widget.name or widget.placeholder
    if is_unnamed(tab.screen, widget):
        name, kind = UNNAMED_FIELD, f"{kind} with no label"
    elif not name and widget.kind == "select":
        name, kind = widget.value, "select with no label: it goes by the choice that it shows"
    return name and f"# field “{name}” ({kind})" + (f": {' | '.join(offered)}" if offered else "")
