"""A delete takes its own row out of the database, and no other."""

from dataclasses import replace

from ciharness.browser import words
from ciharness.browser.effects import claims_success, complaint, left_page
from ciharness.browser.forms import Forms, is_button, is_search
from ciharness.browser.page import Unreachable
from ciharness.browser.snapshot import Observation, Widget
from ciharness.browser.values import MADE_UP
from ciharness.gate.attempt import Attempt, Judgement, accuse, alive, unsure
from ciharness.gate.checks.faults import crash
from ciharness.gate.checks.own_row import is_in, refers
from ciharness.gate.checks.removal import is_coded_state, removals, takes_away, touches
from ciharness.gate.checks.written_rows import Intent
from ciharness.gate.rules import buttons, preconditions, writing
from ciharness.gate.rules.links import arrival
from ciharness.gate.rules.picking import PICKS
from ciharness.messages import message

REMOVES = message("writes.expected.removes")
REMOVE = words.words("移除", "remove")
"""It may take a row off a list, and leave it in the database."""


async def delete(attempt: Attempt) -> Judgement:
    widget = attempt.widget
    if widget.name in attempt.context.session.site.texts:  # A record that is called so, such as a permission.
        return await buttons.press(attempt)
    if not widget.row and (widget.disabled or words.says(widget, words.BULK) or attempt.careful):
        await preconditions.select_row(attempt)
    if attempt.now().disabled or _edits_a_form(attempt):
        return await buttons.press(attempt)
    # Seeded rows refer to one another, and an app may rightly refuse to delete them. One that the gate added is free.
    rows = attempt.screen.rows
    ours = [w for w in attempt.screen.instances(widget.key) if MADE_UP.search(rows.get(w.row, "")) and not w.disabled]
    outcome = await _delete_a_row(attempt, ours[-1]) if ours else None
    if outcome and outcome.verdict == "alive":
        return await _delete_a_middle_row(attempt) or outcome
    if outcome and not (outcome.retry and await attempt.actions.dismiss()):
        return outcome
    for instance in attempt.instances():
        outcome = await _delete_a_row(attempt, instance)
        if not outcome.retry or left_page(attempt.seen[-1]) or not await attempt.actions.dismiss():
            break
    assert outcome, "There is always a first instance."
    if outcome.retry and not widget.row and await preconditions.select_row(attempt):
        outcome = await _delete_a_row(attempt, widget)
    return (outcome.verdict == "alive" and not widget.row and await _delete_two_rows(attempt)) or outcome


async def _delete_two_rows(attempt: Attempt) -> Judgement | None:
    """A button for the ticked rows may take only one of them. None unless it shows a fault."""
    boxes, was = preconditions.row_boxes(attempt), attempt.seen[0].before
    if not (attempt.written and writing.ticked(was)) or len(boxes) < 3 or any(box.value for box in boxes):
        return None
    extra = replace(attempt, seen=[])
    try:
        for box in boxes[-2:]:
            await extra.prepare(box)
        rows = writing.ticked(extra.screen)
        if len(rows) != 2 or extra.now().disabled:
            return None
        seen = await extra.commit()
    except Unreachable:
        return None
    write, own = extra.write(seen), writing.intent_of(extra, seen, "delete").own
    kept = [row for row in own.rows if own.table and row in write.after[own.table]]
    # A row that others refer to may be passed over.
    is_needed = any(
        refers(table, child, own.table or "", row, write.schema)
        for row in kept
        for table, children in write.after.items()
        for child in children
        if child is not row
    )
    if len(own.rows) != 2 or len(kept) != 1 or is_needed or complaint(seen) or crash(seen):
        return None
    attempt.seen += extra.seen
    return accuse(attempt.culprit, "wrong-write", REMOVES, message("writes.rows.one_of_two", table=own.table or ""))


async def delete_twice(attempt: Attempt) -> Judgement:
    """One row may be in the same place in two orders."""
    outcome = await delete(attempt)
    return (outcome.verdict == "alive" and await _delete_a_middle_row(attempt)) or outcome


async def _delete_a_middle_row(attempt: Attempt) -> Judgement | None:
    """The gate's own row is the newest and has no children, which hides some mistakes. None unless it shows one."""
    enabled = [widget for widget in attempt.screen.instances(attempt.widget.key) if not widget.disabled]
    if len(enabled) < 3 or not attempt.written:
        return None
    extra = replace(attempt, seen=[])
    outcome = await _delete_a_row(extra, enabled[len(enabled) // 2], asks=False)
    attempt.seen += extra.seen
    return outcome if outcome.fault and (extra.written or not extra.effects(extra.seen[-1])) else None


async def _delete_a_row(attempt: Attempt, widget: Widget, *, asks: bool = True) -> Judgement:
    seen = await attempt.commit(widget)
    if widget.kind == "link" and not attempt.written:
        if broken := await arrival(attempt, seen):
            return broken
        seen = await _agree_on_its_page(attempt, seen)
    outcome = await _judge(attempt, seen, widget)
    if outcome.verdict == "alive" and asks and (fault := await writing.say_no(attempt, seen)):
        return fault
    return outcome


async def _agree_on_its_page(attempt: Attempt, seen: Observation) -> Observation:
    """A link may lead to a page that asks “are you sure?”."""
    own = [widget for widget in attempt.screen.reachable if not widget.shell]
    agreeing = [w for w in own if is_button(w) and (words.says(w, words.CONFIRM) or words.says(w, words.DELETE))]
    if not left_page(seen) or len(agreeing) != 1 or any(widget.is_field for widget in own):
        return seen
    confirmed = await attempt.actions.click(agreeing[0])
    confirmed.actor = attempt.widget
    attempt.compare(attempt.before)
    return seen.then(attempt.own(confirmed))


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


async def _judge(attempt: Attempt, seen: Observation, widget: Widget) -> Judgement:
    found = attempt.effects(seen)
    if not found:
        return accuse(widget, "dead-control", message("controls.expected.deletes"), message("controls.actual.nothing"))
    if unchecked := writing.withheld(attempt, seen):
        return unchecked
    if crash(seen):
        return unsure(message("controls.failed"))
    table = attempt.duty.deletes if attempt.duty else None
    if any(change.old and table in (None, change.table) for change in attempt.written):
        intent = writing.intent_of(attempt, seen, "delete")
        if outcome := await _judge_rows(attempt, seen, intent, table):
            return outcome
    refused = writing.refused_request(seen)
    if (refused or not claims_success(seen)) and (reason := complaint(seen) or refused):
        return unsure(message("writes.refused", reason=reason), retry=True)
    sent = next((call for call in seen.calls if call.writes), None)
    asks_more = bool(seen.new_layers) or (left_page(seen) and not sent and not claims_success(seen))
    cells = (cell for rows in attempt.tables.values() for stored in rows[-500:] for cell in stored.values())
    gone = " ".join([attempt.row, *set(seen.before.rows.values()) - set(seen.after.rows.values())])
    is_stored = any(isinstance(cell, str) and len(cell) > 4 and cell in gone for cell in cells)
    is_data = attempt.duty or sent or ((attempt.confirmer or is_stored) and not _is_in_a_cart(attempt, seen))
    if not attempt.has_database or asks_more or not is_data:
        return alive(found)
    request = writing.answered(seen)
    actual = (
        message("writes.row_stays_in", request=request, table=table)
        if table
        else message("writes.row_stays", request=request)
    )
    return accuse(attempt.culprit, "not-persisted", REMOVES, actual, backend=sent is not None)


def _is_in_a_cart(attempt: Attempt, seen: Observation) -> bool:
    """A cart's line shows a stored row, and is itself kept only by the browser."""
    was_picked = attempt.opener is not None and words.says(attempt.opener, PICKS)
    is_kept = seen.after.storage != seen.before.storage and words.CART.search(f"{seen.before.url} {seen.before.text}")
    return (was_picked or bool(is_kept)) and seen.before.rows != seen.after.rows


async def _judge_rows(attempt: Attempt, seen: Observation, intent: Intent, table: str | None) -> Judgement | None:
    """None if nothing changed that could be a delete."""
    write = attempt.write(seen)
    removed = removals(write, table)
    edited = [change for change in write.changes if change.old and change.columns and not change.is_log]
    if not (removed or edited):
        return None
    changed = (removed or edited)[0]
    outcome = writing.accounted(attempt, seen, intent, alive(message("writes.deleted", table=changed.table)))
    if outcome.fault:
        return outcome
    if removed and (not intent.own.table or touches(write, intent.own)):
        outcome = await writing.followed_by_page(attempt, seen, outcome)
        is_marked = any("del" in name.lower() for name in changed.columns)
        if is_marked and outcome.verdict == "alive" and attempt.row.strip() in attempt.screen.rows.values():
            actual = message("results.row.still_listed", row=attempt.row[:200], table=changed.table)
            return accuse(attempt.culprit, "wrong-result", REMOVES, actual, backend=True)
        return outcome
    is_plain = bool(table or writing.BARE.fullmatch(attempt.widget.name)) and not words.says(attempt.widget, REMOVE)
    if not removed and not is_plain and any(map(takes_away, edited)):
        return outcome
    # It may be a soft delete by a column of any name, and then the row does not come back.
    why = message("writes.rows.only_edited", table=changed.table, columns=changed.columns)
    if removed:
        why = message("writes.rows.other_table", table=changed.table, own=intent.own.table or "")
    if not await _row_is_still_listed(attempt, seen, intent):
        return outcome if intent.own.table else writing.with_doubt(attempt, outcome, "rows", why)
    if not removed and any(map(is_coded_state, edited)):
        return writing.with_doubt(attempt, outcome, "rows", why)
    return accuse(attempt.culprit, "wrong-write", message("writes.expected.delete"), why)


def _is_kept(cell: object, attempt: Attempt) -> bool:
    """Whether no edit replaced it."""
    return not any(
        each.old and each.new and each.old[name] == cell for each in attempt.written for name in each.columns
    )


async def _row_is_still_listed(attempt: Attempt, seen: Observation, intent: Intent) -> bool:
    stored = [rows[0] for rows in intent.own.shown.values() if intent.row]
    marks = [cell for row in stored for cell in row.values() if is_in(cell, intent.row) and _is_kept(cell, attempt)]
    if not marks:
        return False
    screen = await writing.reloaded(attempt, seen.before.url)
    return any(all(is_in(mark, row) for mark in marks) for row in screen.rows.values())
