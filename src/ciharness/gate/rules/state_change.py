"""A control with no form, such as “Approve” or a switch in a row, changes its own row in the database."""

from ciharness.browser import words
from ciharness.browser.effects import claims_success, complaint, left_page
from ciharness.browser.forms import is_save
from ciharness.browser.snapshot import Observation
from ciharness.gate.attempt import Attempt, Judgement, accuse, alive, unsure
from ciharness.gate.checks.faults import crash
from ciharness.gate.checks.states import contrary_state
from ciharness.gate.checks.written_rows import Intent, is_bookkeeping
from ciharness.gate.checks.written_values import trace_values
from ciharness.gate.rules import writing
from ciharness.gate.rules.results import MOVES
from ciharness.gate.rules.save_outcome import mismatch
from ciharness.messages import message


async def judge_write(attempt: Attempt, seen: Observation) -> Judgement | None:
    """None if the action was no write."""
    widget, duty = attempt.widget, attempt.duty
    if unchecked := writing.withheld(attempt, seen):
        return unchecked
    if not attempt.has_database or crash(seen) or words.says(widget, words.LOGOUT):
        return None
    sent = next((call for call in seen.calls if call.writes), None)
    table, write = duty.writes if duty else None, attempt.write(seen)
    if not (attempt.written or sent or table or claims_success(seen)):
        return None
    intent = writing.intent_of(attempt, seen, "delete" if sent and sent.method == "DELETE" else "any")
    changes_state = _changes_state(attempt, seen, intent)
    is_idle = changes_state and not table and all(is_bookkeeping(each, write, intent.own) for each in attempt.written)
    if not is_idle and any(table in (None, change.table) for change in attempt.written):
        traced = trace_values(attempt.entries, write) if widget.is_field else []
        if wrong := [each for each in traced if each.result == "altered"]:
            return mismatch(attempt, wrong)
        if not widget.is_field and (actual := contrary_state(widget.name, write, intent.own)):
            return accuse(attempt.culprit, "wrong-write", message("writes.expected.change"), actual)
        outcome = writing.accounted(attempt, seen, intent, alive(writing.wrote(attempt)))
        return await writing.followed_by_page(attempt, seen, outcome)
    if not claims_success(seen) and (reason := complaint(seen) or (sent and writing.refused_request(seen))):
        return unsure(message("writes.refused", reason=reason)) if sent or duty else None
    if seen.new_layers or (not sent and (left_page(seen) or _opens_fields(seen))):
        return None
    if table:
        expected = message("writes.expected.table", table=table)
        actual = message("writes.table_unchanged", request=writing.answered(seen), table=table)
    elif changes_state and (sent or claims_success(seen)):
        expected = message("writes.expected.change")
        actual = message("writes.row_unchanged", request=writing.answered(seen))
    else:
        return None
    return accuse(attempt.culprit, "not-persisted", expected, actual, backend=sent is not None)


def _changes_state(attempt: Attempt, seen: Observation, intent: Intent) -> bool:
    """By its words, or in any language by a request that updates a row of its own table."""
    widget = attempt.widget
    if widget.chip and any(call.method == "DELETE" for call in seen.calls):
        return True
    if not (widget.row or (widget.menu and intent.own.table)):
        return False
    name = words.spaced(intent.own.table or "").rstrip("s")
    updates = any(call.method in ("PUT", "PATCH", "DELETE") and name in words.spaced(call.path) for call in seen.calls)
    has_other_rows = len(seen.before.instances(widget.key)) > 1  # This one may be in that state already.
    is_named_so = widget.is_field or words.says(widget, words.CHANGE_STATE) or is_save(widget)
    is_silent = any(call.writes for call in seen.calls) and seen.shown.text == seen.before.text and not seen.events
    is_move = is_silent and len(seen.before.instances(widget.key)) > 2 and words.says(widget, MOVES)
    return is_named_so or is_move or (bool(name) and updates and has_other_rows)


def _opens_fields(seen: Observation) -> bool:
    before, after = (
        [(w.ref, w.value) for w in screen.widgets if w.kind == "text"] for screen in (seen.before, seen.after)
    )
    return bool(set(after) - set(before))
