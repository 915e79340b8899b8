"""Where there is no database, a write is judged by React's state, as far as that can be read."""

from dataclasses import replace

from ciharness.browser import words
from ciharness.browser.forms import describe
from ciharness.browser.page import Unreachable
from ciharness.gate.attempt import Attempt, Judgement, accuse
from ciharness.gate.checks.held import held_write, mishandled, moved_alike
from ciharness.gate.checks.own_row import own_rows
from ciharness.gate.checks.persistence import Write
from ciharness.gate.checks.states import contrary_state
from ciharness.gate.rules.results import MOVES
from ciharness.gate.rules.writing import EVERY
from ciharness.messages import joined, message


async def _write(attempt: Attempt) -> Write | None:
    """What a server answered may differ from what it was sent, for reasons of its own."""
    if not attempt.held.get("state") or any(seen.calls for seen in attempt.seen):
        return None
    try:
        after = await attempt.context.session.tab.call("held")
    except Unreachable:
        return None
    return held_write(attempt.held["state"], after["state"], attempt.screen.text)


async def after_save(attempt: Attempt, outcome: Judgement) -> Judgement:
    write = await _write(attempt)
    lines = [
        message(
            "writes.value.misplaced" if value.result == "misplaced" else "writes.value.altered",
            field=describe(value.entry.widget),
            value=value.entry.label or value.entry.value,
            column=value.cell.column.name,
            stored=f"“{str(value.cell.value or '')[:80]}”",
        )
        for value in (mishandled(attempt.entries, write)[:4] if write else ())
        if value.cell
    ]
    if not lines:
        return outcome
    wrong = accuse(attempt.widget, "wrong-write", message("writes.expected.own_column"), joined(lines, "sentences"))
    return replace(wrong, others=outcome.others)


async def after_row_action(attempt: Attempt) -> Judgement | None:
    widget = attempt.widget
    uses = sum(seen.is_direct and seen.actor is not None and seen.actor.key == widget.key for seen in attempt.seen)
    if not attempt.row or uses != 1 or attempt.borrowed or words.says(widget, MOVES) or words.says(widget, EVERY):
        return None
    if (write := await _write(attempt)) is None:
        return None
    own = own_rows(attempt.row, write.before, write.schema)
    if len(own.rows) != 1:
        return None
    actual = contrary_state(widget.name, write, own)
    if not actual and (count := len(moved_alike(write, own))) > 1:
        actual = message("explore.page_state.others_too", count=count)
    return accuse(widget, "wrong-write", message("results.row.expected"), actual) if actual else None
