"""A delete takes its own row out of the database."""

from ciharness.browser import words
from ciharness.browser.effects import claims_success, complaint, left_page
from ciharness.browser.forms import Forms, is_search
from ciharness.browser.snapshot import Observation, Widget
from ciharness.browser.values import MADE_UP
from ciharness.gate.attempt import Attempt, Judgement, accuse, alive, unsure
from ciharness.gate.checks.faults import crash
from ciharness.gate.checks.persistence import removals, wrong_row
from ciharness.gate.rules import buttons

REMOVES = "Deleting takes the row out of the database."


async def delete(attempt: Attempt) -> Judgement:
    widget = attempt.widget
    if widget.name in attempt.context.session.site.texts:  # A record that is called so, such as a permission.
        return await buttons.press(attempt)
    if not widget.row and (widget.disabled or words.says(widget, words.BULK) or attempt.careful):
        await buttons.select_row(attempt)
    if attempt.now().disabled or _edits_a_form(attempt):
        return await buttons.press(attempt)
    # Seeded rows refer to one another, and an app may rightly refuse to delete them. One that the gate added is free.
    rows = attempt.screen.rows
    ours = [w for w in attempt.screen.instances(widget.key) if MADE_UP.search(rows.get(w.row, "")) and not w.disabled]
    attempt.widget = ours[0] if ours else widget
    outcome = unsure("it left the page")
    for instance in attempt.instances():
        row = attempt.screen.rows.get(instance.row, "")
        seen = await attempt.commit(instance)
        outcome = _judge(attempt, seen, instance, row)
        if not outcome.retry or left_page(seen) or not await attempt.actions.dismiss():
            break
    if outcome.retry and not widget.row and await buttons.select_row(attempt):
        return _judge(attempt, await attempt.commit(), widget, "")
    return outcome


def _edits_a_form(attempt: Attempt) -> bool:
    """Removing a line from a form that is not saved yet deletes nothing."""
    widget, forms = attempt.widget, Forms(attempt.screen)
    saved = [field for field in attempt.screen.reachable if (owner := forms.owner(field)) and not is_search(owner)]
    beside = any(
        field.ancestors[:3] and set(field.ancestors[:3]) & set(widget.ancestors[:2])
        for field in saved
        if field.row == widget.row
    )
    inside = any(field.layer == widget.layer != 0 or field.form == widget.form != 0 for field in saved)
    return not attempt.duty and ((beside and bool(widget.row)) or inside)


def _judge(attempt: Attempt, seen: Observation, widget: Widget, row: str) -> Judgement:
    found = attempt.effects(seen)
    if not found:
        return accuse(widget, "dead-control", "It deletes, or asks whether to.", "Nothing happens.")
    if any(call.stopped for call in seen.calls) or crash(seen):
        return alive("the gate withheld its request") if attempt.context.session.site.read_only else unsure("it failed")
    table = attempt.duty.deletes if attempt.duty else None
    if removed := removals(attempt.written, table):
        if row and wrong_row(row, removed, attempt.tables):
            actual = f"Another row of {removed[0].table} was deleted, and “{row[:100]}” stays."
            return accuse(attempt.culprit, "not-persisted", REMOVES, actual)
        return alive(f"deleted from {removed[0].table}")
    refused = next((f"{call} answered {call.status}" for call in seen.calls if call.refused), "")
    if (refused or not claims_success(seen)) and (reason := complaint(seen) or refused):
        return unsure(f"the app refused: {reason}", retry=True)
    sent = next((call for call in seen.calls if call.writes), None)
    asks_more = bool(seen.new_layers) or (left_page(seen) and not sent and not claims_success(seen))
    cells = (cell for rows in attempt.tables.values() for stored in rows[-500:] for cell in stored.values())
    gone = " ".join([row, *set(seen.before.rows.values()) - set(seen.after.rows.values())])
    is_stored = any(isinstance(cell, str) and len(cell) > 4 and cell in gone for cell in cells)
    is_data = attempt.duty or sent or attempt.confirmer or is_stored
    if not attempt.has_database or asks_more or not is_data:
        return alive(found)
    actual = f"{sent} answered {sent.status}" if sent else "Nothing was sent"
    actual += f", and the row is still in {table or 'the database'}."
    return accuse(attempt.culprit, "not-persisted", REMOVES, actual, backend=sent is not None)
