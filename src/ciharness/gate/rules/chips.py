"""Buttons beside an “All” filter the list, and do more than light up."""

import contextlib

from ciharness.browser import words
from ciharness.browser.effects import data_rows, listed, only_restyles
from ciharness.browser.forms import distance
from ciharness.browser.page import Unreachable
from ciharness.browser.snapshot import Observation, Widget
from ciharness.gate.attempt import Attempt, Judgement, unsure
from ciharness.gate.checks.faults import Fault
from ciharness.messages import message

EVERYTHING = words.words("^全部[^删清选]{0,4}$|^所有|^不限", "^all")
MOST_TRIED = 4


async def review(attempt: Attempt, outcome: Judgement) -> Judgement:
    widget = attempt.screen.current(attempt.widget)
    keeps_wrong_rows = outcome.fault and outcome.fault.kind == "wrong-result"  # Perhaps all of its group do.
    if (
        not (outcome.verdict == "alive" or keeps_wrong_rows)
        or not attempt.seen
        or widget is None
        or widget.row
        or widget.menu
    ):
        return outcome
    group = [w for w in attempt.screen.reachable if w.kind == widget.kind and not w.disabled and _beside(widget, w)]
    everything = next((w for w in group if words.says(w, EVERYTHING)), None)
    if everything is None or len(group) < 3 or widget.is_field:
        return outcome
    seen = attempt.seen[-1]
    if only_restyles(attempt.effects(seen)):
        if not attempt.careful:  # Another filter may have left nothing to filter.
            return unsure(message("explore.chips.lights_up"), retry=True)
        if len(data_rows(seen.before)) > 1:
            outcome = await _try_group(attempt, outcome, everything, group)
    if widget.key != everything.key and not outcome.fault and not (seen.new_layers or attempt.written):
        with contextlib.suppress(Unreachable):
            await attempt.prepare(everything)  # The next filter needs the rows.
    return outcome


def _beside(widget: Widget, other: Widget) -> bool:
    return distance(widget, other) == distance(other, widget) == 0


def _changes_list(attempt: Attempt, seen: Observation) -> bool:
    return bool(seen.calls) or listed(seen.before, attempt.context.noise) != listed(seen.after, attempt.context.noise)


async def _try_group(attempt: Attempt, outcome: Judgement, everything: Widget, group: list[Widget]) -> Judgement:
    widget = attempt.widget
    for other in [w for w in group if w.key not in (widget.key, everything.key)][:MOST_TRIED]:
        if _changes_list(attempt, await attempt.prepare(other)):
            works = _changes_list(attempt, await attempt.click())
            return outcome if works or outcome.fault else unsure(message("explore.chips.lights_up"))
    # A choice in a form, or before an “Apply”, takes effect later.
    waits = (words.SEARCH, words.SAVE, words.CONFIRM)
    buttons = [w for w in attempt.screen.reachable if w.kind == "button" and not w.row and distance(widget, w) <= 3]
    if widget.form or widget.layer or any(words.says(w, meaning) for w in buttons for meaning in waits):
        return outcome
    expected, actual = (
        message("explore.chips.expected"),
        message("explore.chips.dead", names=[w.label for w in group[:8]]),
    )
    return Judgement("dead", actual, Fault("dead-control", expected, actual, widget, subject=everything.selector))
