"""Giving a control something to do: a ticked row, selected text, or a neighbour that was pressed first."""

import contextlib
from collections.abc import Sequence

from ciharness.browser import words
from ciharness.browser.effects import left_page, listed
from ciharness.browser.forms import distance
from ciharness.browser.page import Unreachable
from ciharness.browser.snapshot import Observation, Widget
from ciharness.gate.attempt import MOST_ROWS_TRIED, Attempt

PRESENT = words.words("^(?:回到)?(?:今[天日]|本[周月年])$", "^(?:today|now|(?:this|current) (?:week|month|year))$")
"""It has nothing to do until the arrows, which may stand some way off, have led away."""


async def select_text(attempt: Attempt) -> bool:
    """The buttons of a rich-text editor work on what is selected in it."""
    actions = attempt.actions
    editor = next(
        (w for w in attempt.screen.reachable if w.type == "editor" and distance(attempt.widget, w) <= 3), None
    )
    if editor is None:
        return False
    await actions.during(editor, lambda: actions.enter(attempt.wish(editor)))
    await actions.key("ControlOrMeta+a")
    return True


def siblings(attempt: Attempt) -> list[Widget]:
    widget = attempt.now()
    reach = 4 if words.says(widget, PRESENT) else 1
    risky = (words.DELETE, words.LOGOUT, words.CANCEL, words.SAVE, words.CONFIRM)
    others = [
        other
        for other in attempt.screen.reachable
        if other.kind == widget.kind
        and other.key != widget.key
        and (other.row, other.layer, other.shell) == (widget.row, widget.layer, widget.shell)
        and not other.disabled
        and distance(widget, other) <= reach
        and not any(words.says(other, meaning) for meaning in risky)
    ]
    return sorted(others, key=lambda other: (distance(widget, other), abs(other.ref - widget.ref)))


async def leave(attempt: Attempt) -> bool:
    """Makes another of its group the active one."""
    for sibling in [other for other in siblings(attempt) if not other.active][:2]:
        with contextlib.suppress(Unreachable):
            if (await attempt.prepare(sibling)).new_layers:
                await attempt.actions.dismiss()
            if not attempt.now().active:
                return True
    return False


async def works_after_another(attempt: Attempt, others: Sequence[Widget]) -> Observation | None:
    """A tab or an option may show just what “All” does. It works if it brings that back from one that shows less."""

    def changes(seen: Observation) -> bool:
        return listed(seen.before, attempt.context.noise) != listed(seen.after, attempt.context.noise)

    with contextlib.suppress(Unreachable):
        for other in [other for other in others if not other.disabled][:MOST_ROWS_TRIED]:
            if left_page(away := await attempt.prepare(other)):
                break
            if changes(away):
                return back if changes(back := await attempt.click()) else None
    return None


def row_boxes(attempt: Attempt) -> list[Widget]:
    boxes = (widget for widget in attempt.screen.reachable if widget.kind == "checkbox" and widget.row)
    return [box for box in boxes if not box.disabled and not box.is_switch]


async def select_row(attempt: Attempt) -> bool:
    boxes = row_boxes(attempt)
    if not boxes or any(box.value for box in boxes):
        return False
    await attempt.prepare(boxes[-1])
    return True
