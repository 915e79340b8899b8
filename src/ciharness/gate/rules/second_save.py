"""Judges what only a form's second save can show."""

from collections.abc import Sequence
from dataclasses import replace

from ciharness.browser.forms import describe
from ciharness.browser.snapshot import Widget
from ciharness.gate.attempt import Attempt, Judgement, accuse
from ciharness.gate.checks.written_values import TracedValue, borne_out, disturbed_cells
from ciharness.gate.rules import writing
from ciharness.gate.rules.filling import Filling, carried
from ciharness.gate.rules.save_outcome import mismatch
from ciharness.messages import joined, message


def failure(first: Attempt, second: Attempt, filling: Filling, verdict: Judgement) -> Judgement | None:
    if not verdict.fault or (not first.written and carried(filling.saved, second.seen[-1])):
        return None
    actual = message("writes.second_time", what=verdict.fault.actual)
    return replace(verdict, detail=actual, fault=replace(verdict.fault, actual=actual))


def loss(attempt: Attempt, filling: Filling, fields: Sequence[Widget]) -> Judgement | None:
    """`fields` are the form's, as it opened."""
    if not (filling.one_text and filling.pressed):
        return None
    left_alone = [field for field in fields if field.ref not in filling.entries]
    lines = [
        message("writes.value.disturbed", column=cell.place, old=str(cell.old)[:80], stored=str(cell.value or ""))
        for cell in disturbed_cells(left_alone, attempt.write(filling.pressed))[:4]
    ]
    expected = message("writes.expected.edit")
    return accuse(attempt.culprit, "wrong-write", expected, joined(lines, "sentences")) if lines else None


def conversions(
    attempt: Attempt, unproved: Sequence[TracedValue], second: Sequence[TracedValue], outcome: Judgement
) -> Judgement:
    """`outcome`, with what the second input says of each number that was not stored as it was typed."""
    for value in unproved:
        twin = next((each for each in second if each.entry.widget.key == value.entry.widget.key), None)
        result = borne_out(value, twin) if twin else "unknown"
        if twin and result == "altered":
            return replace(mismatch(attempt, [value, twin]), others=outcome.others)
        if result == "unknown" and (cell := value.cell):
            field, typed = describe(value.entry.widget), value.entry.value
            why = message("writes.value.altered", field=field, value=typed, column=cell.place, stored=str(cell.value))
            outcome = writing.with_doubt(attempt, outcome, cell.place, why)
    return outcome
