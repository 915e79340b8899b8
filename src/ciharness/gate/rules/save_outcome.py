"""Judges one press of a save button: was it refused, did it write, and is each value where it belongs?"""

import logging
import re
from collections.abc import Sequence
from dataclasses import replace

from ciharness.browser import words
from ciharness.browser.effects import claims_success, complaint, data_rows, left_page, standing_complaint
from ciharness.browser.forms import describe, is_add, is_save
from ciharness.browser.snapshot import Exchange, Observation, Screen, Widget
from ciharness.browser.values import Input
from ciharness.gate.attempt import Attempt, ControlVerdict, Judgement, accuse, alive, unsure
from ciharness.gate.checks.amounts import opened_in_cents, wrong_step
from ciharness.gate.checks.faults import crash
from ciharness.gate.checks.own_row import is_in
from ciharness.gate.checks.persistence import fitting_table, sent_as, sent_pairs
from ciharness.gate.checks.written_rows import Verb
from ciharness.gate.checks.written_values import PersistenceResult, TracedValue, trace_values
from ciharness.gate.rules import writing
from ciharness.gate.rules.filling import carried
from ciharness.messages import Message, joined, message

log = logging.getLogger(__name__)

STORES = message("writes.expected.stores")
ASKS_FOR_MAIL = words.words("找回|忘记", "recover|recovery|forgot|forgotten|reset|resend|magic")
FIELD_VERDICTS: dict[PersistenceResult, tuple[ControlVerdict, Message]] = {
    "stored": ("alive", message("writes.field.stored")),
    "converted": ("alive", message("writes.field.stored")),
    "unknown": ("alive", message("writes.field.form_saved")),
    "changed": ("inconclusive", message("writes.field.altered")),
    "altered": ("inconclusive", message("writes.field.altered")),
    "misplaced": ("inconclusive", message("writes.field.altered")),
    "dropped": ("inconclusive", message("writes.field.dropped")),
    "unsent": ("inconclusive", message("writes.field.unsent")),
}


def judge_save(
    attempt: Attempt, seen: Observation, entries: Sequence[Input], *, draft: bool = False, again: bool = False
) -> Judgement:
    """`draft` says that another button may be the one that really saves, and `again` that this one has saved before."""
    if unchecked := writing.withheld(attempt, seen):
        return unchecked
    if crash(seen):
        return unsure(message("controls.failed"))
    is_refused = any(call.refused for call in seen.calls if call.writes)
    wrote = any(not change.is_log for change in attempt.written) or (attempt.written and not complaint(seen))
    accepted = (claims_success(seen) or wrote) and not is_refused
    if not accepted and (reason := _refusal(seen) or _same_refusal(attempt, seen)):
        return unsure(message("writes.values_refused", reason=reason), retry=True)
    if not (found := attempt.effects(seen)):
        expected, actual = message("controls.expected.saves"), message("controls.actual.nothing_when_filled")
        return accuse(attempt.widget, "dead-control", expected, actual)
    if not attempt.has_database:
        return _judge_without_database(attempt, seen, entries) or alive(found)
    if attempt.written:
        outcome = _judge_fields(attempt, seen, entries)
        intent = writing.intent_of(attempt, seen, "any" if again else _verb(attempt, seen, entries), entries)
        rows = writing.accounted(attempt, seen, intent, outcome)
        return outcome if outcome.fault else rows
    if _should_have_written(attempt, seen, entries, draft=draft):
        actual = message("writes.database_unchanged", request=writing.answered(seen))
        return accuse(attempt.culprit, "not-persisted", STORES, actual, backend=any(c.writes for c in seen.calls))
    if attempt.duty:
        return unsure(message("writes.nothing_written"))
    if any(call.writes for call in seen.calls) and not _shows_an_answer(seen):
        why = message("writes.database_unchanged", request=writing.answered(seen))
        return writing.with_doubt(attempt, unsure(message("writes.nothing_written")), "nothing", why)
    return alive(found)


def edits(attempt: Attempt, seen: Observation) -> bool:
    if attempt.opener:
        return words.says(attempt.opener, words.EDIT)
    return bool(re.search(r"/(edit|update)\b", seen.before.url))


def _verb(attempt: Attempt, seen: Observation, entries: Sequence[Input]) -> Verb:
    opener = attempt.opener
    if edits(attempt, seen):
        return "edit"
    if attempt.row or any(entry.widget.value for entry in entries if entry.trace == "text"):
        return "any"
    is_new = re.search(r"/(new|add|create)\b", seen.before.url)
    if is_new or any(words.says(each, words.ADD) for each in (attempt.widget, opener) if each):
        return "add"
    # An empty form beside a list adds to it, whatever its button is called.
    listed = "\n".join(data_rows(seen.before))
    replaced = (change.old[name] for change in attempt.written if change.old for name in change.columns)
    posts = any(call.method == "POST" for call in seen.calls)
    return "add" if posts and any(is_in(cell, listed) for cell in replaced) else "any"


def _refusal(seen: Observation) -> str:
    stays = seen.actor is not None and seen.after.current(seen.actor) is not None
    return complaint(seen) or writing.refused_request(seen) or (standing_complaint(seen.after) if stays else "")


def _same_refusal(attempt: Attempt, seen: Observation) -> str:
    """A page that turns the next values down in the same words does not change at all."""
    told = (complaint(earlier) for earlier in attempt.seen)
    return "" if attempt.effects(seen) else next((text for text in told if text and text in seen.after.text), "")


def _judge_without_database(attempt: Attempt, seen: Observation, entries: Sequence[Input]) -> Judgement | None:
    """A page that asks the server for its data, says “saved”, and has put the values nowhere."""
    texts = [entry for entry in entries if entry.trace == "text"]
    only_reads = seen.calls and not any(call.writes or call.kind == "document" for call in seen.calls)
    is_kept = carried(texts, seen) or seen.after.storage != seen.before.storage or any(seen.details("socket"))
    if texts and only_reads and claims_success(seen) and not is_kept:
        return accuse(attempt.culprit, "not-persisted", message("controls.expected.saves"), message("writes.not_sent"))
    return None


def _holds(screen: Screen, entry: Input) -> bool:
    now = screen.current(entry.widget)
    return now is not None and now.value == entry.value


def _shows_an_answer(seen: Observation) -> bool:
    """Whether the page shows what a query or a calculation came to."""
    return not claims_success(seen) and (seen.after.content != seen.before.content or bool(seen.events))


def _should_have_written(attempt: Attempt, seen: Observation, entries: Sequence[Input], *, draft: bool) -> bool:
    typed = [entry for entry in entries if entry.trace in ("text", "number", "date")]
    button = attempt.widget
    if attempt.duty:
        return not seen.new_layers
    if not typed or seen.new_layers or any(seen.details("download", "window", "print", "clipboard")):
        return False
    promised = words.says(button, words.KEEP) or claims_success(seen)
    listed = any(entry.trace == "text" and entry.value in row for entry in typed for row in seen.after.rows.values())
    if any(call.writes for call in seen.calls):
        return _request_was_to_store(attempt, seen, typed, promised=promised, listed=listed)
    if _fills_a_cart(button, seen) or (not attempt.row and _only_filters(button, seen)):
        return False
    closed = bool(button.layer) and button.layer not in seen.after.layers and not seen.calls
    reloaded = seen.after.document != seen.before.document and not left_page(seen)
    texts = [entry for entry in typed if entry.trace == "text"]
    is_emptied = bool(texts) and not any(_holds(seen.after, entry) for entry in texts) and not left_page(seen)
    vanished = is_emptied and not carried(texts, seen) and not _shows_an_answer(seen)
    return not draft and (promised or listed or closed or reloaded or vanished)


def _fills_a_cart(button: Widget, seen: Observation) -> bool:
    """The browser may keep a cart. A passing message alone is no sign that it does."""
    layers = {0, *seen.after.layers}  # A dialog that closes is no sign either.
    before, after = (
        [line.text for line in each.lines if line.zone != "toast" and line.layer in layers]
        for each in (seen.before, seen.after)
    )
    is_kept = before != after or seen.after.storage != seen.before.storage
    return is_kept and words.says(button, words.ADD) and words.says(button, words.CART)


def _only_filters(button: Widget, seen: Observation) -> bool:
    """An “OK” may end a dialog of filters. It leaves fewer rows, and brings none."""
    in_dialog = {
        seen.before.rows[line.row] for line in seen.before.lines if line.layer and line.row in seen.before.rows
    }
    narrows = set(data_rows(seen.after)) < set(data_rows(seen.before)) - in_dialog
    return narrows and not (words.says(button, words.KEEP) or words.says(button, words.ADD) or claims_success(seen))


def _request_was_to_store(
    attempt: Attempt, seen: Observation, typed: Sequence[Input], *, promised: bool, listed: bool
) -> bool:
    """As against one that asks, tests, or sends a mail. Those leave their form as it is, or fit no table."""
    button = attempt.widget
    if asks_for_a_mail(seen.calls, typed):
        return False
    is_kept = all(_holds(seen.after, entry) for entry in typed)
    fits = fitting_table(typed, seen.calls, attempt.context.session.site.schema) is not None
    if fits and (listed or not is_kept) and not all("@" in entry.value for entry in typed):
        is_echoed = any(entry.value in line for entry in typed for line in seen.after.content)  # “Nothing for …”
        return listed or promised or not is_echoed
    if words.says(button, words.SEND) or not (is_save(button) or is_add(button) or not is_kept):
        return False
    updates = any(call.method in ("PUT", "PATCH") or call.status == 201 for call in seen.calls)
    adds = words.says(button, words.ADD) and any(sent_as(entry, sent_pairs(seen.calls)) for entry in typed)
    is_query = is_kept and _shows_an_answer(seen)
    return promised or updates or (not is_query and (fits or adds or bool(button.layer)))


def asks_for_a_mail(calls: Sequence[Exchange], typed: Sequence[Input]) -> bool:
    """A forgotten password's form must answer an unknown address as it does a known one, and has nothing to store."""
    named = all(ASKS_FOR_MAIL.search(words.spaced(call.path)) for call in calls if call.writes)
    return named and len(typed) == 1 and "@" in typed[0].value


def mismatch(attempt: Attempt, traced: Sequence[TracedValue]) -> Judgement:
    lines = [
        message(
            "writes.value.misplaced" if each.result == "misplaced" else "writes.value.altered",
            field=describe(each.entry.widget),
            value=each.entry.label or each.entry.value,
            column=each.cell.place,
            stored=str(each.cell.value)[:80],
        )
        for each in traced[:4]
        if each.cell
    ]
    pairs = [pair for seen in attempt.seen[-1:] for pair in sent_pairs(seen.calls)]
    was_sent_right = all(
        any(str(value) == each.entry.value and name != words.spaced(each.cell.column.name) for name, value in pairs)
        if each.result == "misplaced" and each.cell
        else any(str(value) == each.entry.value for _, value in pairs)
        for each in traced
    )
    expected = message("writes.expected.own_column")
    return accuse(attempt.culprit, "wrong-write", expected, joined(lines, "sentences"), backend=was_sent_right)


def _judge_fields(attempt: Attempt, seen: Observation, entries: Sequence[Input]) -> Judgement:
    traced, duty = trace_values(entries, attempt.write(seen)), attempt.duty
    for each in traced:
        log.debug("%s is %s, in %s", each.entry.widget.selector, each.result, each.cell and each.cell.place)
    others = tuple((each.entry.widget, *FIELD_VERDICTS[each.result]) for each in traced)
    if wrong := [each for each in traced if each.result in ("misplaced", "altered")]:
        return replace(mismatch(attempt, wrong), others=others)
    if lost := [each for each in traced if each.result in ("dropped", "unsent")]:
        dropped = all(each.result == "dropped" for each in lost)
        named = [
            message("writes.value.named", field=describe(each.entry.widget), value=each.entry.label or each.entry.value)
            for each in lost[:5]
        ]
        actual = message("writes.value.dropped" if dropped else "writes.value.unsent", fields=named)
        return replace(accuse(attempt.culprit, "not-persisted", STORES, actual, backend=dropped), others=others)
    label = " ".join(each.name for each in (attempt.widget, attempt.opener) if each)
    if said := opened_in_cents(traced) or wrong_step(label, traced, attempt.write(seen)):
        expected = message("writes.expected.own_column")
        return replace(accuse(attempt.culprit, "wrong-write", expected, said), others=others)
    tables = sorted({change.table for change in attempt.written})
    if duty and duty.writes and duty.writes not in tables:
        expected, actual = message("writes.expected.table", table=duty.writes), message("writes.only", tables=tables)
        return accuse(attempt.culprit, "not-persisted", expected, actual, backend=True)
    return Judgement("alive", writing.wrote(attempt), others=others)
