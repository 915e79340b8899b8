"""What holds for every control that writes: its rows are accounted for, a “no” stops it, and the page follows."""

import logging
import re
from collections.abc import Sequence
from dataclasses import replace

from ciharness.browser import words
from ciharness.browser.effects import left_page
from ciharness.browser.snapshot import Observation, Screen, Widget
from ciharness.browser.values import Input
from ciharness.gate.attempt import Attempt, GapNote, Judgement, accuse, unsure
from ciharness.gate.checks.own_row import OwnRows, addressed_rows, own_rows, prefilled_row
from ciharness.gate.checks.slips import slip
from ciharness.gate.checks.written_rows import Intent, Verb, account_for, declined_changes
from ciharness.gate.rules import results
from ciharness.messages import Message, message

log = logging.getLogger(__name__)

EVERY = words.words("全部|所有|清空|一键", "all|every|series")
BARE = re.compile(r"\W*(?:delete|del|remove|删\s*除|移\s*除)?\W*", re.IGNORECASE)


def withheld(attempt: Attempt, seen: Observation) -> Judgement | None:
    """If the gate kept the action's write from the server, nothing is known of it."""
    is_live = attempt.context.session.site.read_only
    if is_live and (any(call.stopped and call.writes for call in seen.calls) or any(seen.details("withheld"))):
        reason = message("writes.gap.withheld", name=attempt.widget.label)
        return Judgement("inconclusive", message("writes.withheld"), gaps=(GapNote("withheld", reason),))
    if any(call.stopped for call in seen.calls) and not is_live and not attempt.written:
        return unsure(message("writes.other_origin"))
    return None


def answered(seen: Observation) -> Message:
    sent = next((call for call in seen.calls if call.writes and call.status), None)
    if sent is None:
        return message("writes.nothing_sent")
    return message("writes.answered", request=str(sent), status=sent.status or 0)


def refused_request(seen: Observation) -> str:
    call = next((call for call in seen.calls if call.refused), None)
    return message("writes.answered", request=str(call), status=call.status or 0) if call else ""


def wrote(attempt: Attempt) -> Message:
    return message("writes.wrote", tables=sorted({change.table for change in attempt.written}))


def ticked(screen: Screen) -> list[str]:
    boxes = [w for w in screen.widgets if w.kind == "checkbox" and w.row and w.value and not w.layer]
    return [screen.rows.get(box.row, "") for box in boxes if not box.is_switch]


def intent_of(attempt: Attempt, seen: Observation, verb: Verb, entries: Sequence[Input] = ()) -> Intent:
    widget, duty, schema = attempt.widget, attempt.duty, attempt.context.session.site.schema
    controls = [each for each in (widget, attempt.opener, attempt.confirmer) if each and not each.named_by_data]
    several = any(words.says(each, EVERY) and not each.is_field for each in controls)
    declared = duty.deletes or duty.writes if duty else None
    row, chosen = attempt.row, ticked(seen.before)
    if row:
        own = own_rows(row, attempt.before, schema, declared)
    elif verb == "delete" and chosen and (BARE.fullmatch(widget.name) or words.says(widget, words.BULK)):
        own = own_rows("\n".join(chosen), attempt.before, schema, declared)
        several = several or len(own.rows) < len(chosen) or len(chosen) == len(seen.before.rows)
    else:
        text = " ".join([*seen.before.content, *(entry.widget.value for entry in entries)])
        own = addressed_rows(seen.before.url, text, attempt.before, schema)
        opened_with = [entry.widget.value for entry in entries if entry.trace == "text"]
        if not own.table and (prefilled := prefilled_row(opened_with, attempt.before, schema)).table:
            own = prefilled
        is_bulk = any(words.says(each, words.BULK) for each in controls) or (bool(chosen) and verb != "add")
        several = several or is_bulk
        if not entries and not (verb == "delete" and BARE.fullmatch(widget.name)):
            own = OwnRows(None, own.shown)  # A button on a record's page may be about any of its parts.
    log.debug("%s: %s, own table %s, %d own rows, bulk %s", widget.selector, verb, own.table, len(own.rows), several)
    return Intent(verb, own, row, several, entries)


def accounted(attempt: Attempt, seen: Observation, intent: Intent, outcome: Judgement) -> Judgement:
    """`outcome`, unless the database changed in a way that the action does not explain."""
    write = attempt.write(seen)
    if actual := slip(write, intent.entries, (seen.actor or attempt.widget).chip):
        fault = accuse(attempt.culprit, "wrong-write", message("writes.expected.as_asked"), actual)
        return replace(fault, others=outcome.others)
    account = account_for(write, intent)
    if account.wrong:
        expected = message(f"writes.expected.{intent.verb}")
        return replace(accuse(attempt.culprit, "wrong-write", expected, account.wrong), others=outcome.others)
    return with_doubt(attempt, outcome, "rows", account.doubt) if account.doubt else outcome


def with_doubt(attempt: Attempt, outcome: Judgement, sort: str, why: Message) -> Judgement:
    reason = message("writes.gap.doubt", name=attempt.widget.label, why=why)
    return replace(outcome, gaps=(*outcome.gaps, GapNote(f"write {sort}", reason)))


async def followed_by_page(attempt: Attempt, seen: Observation, outcome: Judgement) -> Judgement:
    """`outcome`, unless the page disagrees with the database after a sound write."""
    if outcome.verdict != "alive" or not attempt.written:
        return outcome
    stale = await results.after_write(attempt, seen)
    return replace(stale, others=outcome.others) if stale else outcome


def judge_refusal(attempt: Attempt, seen: Observation, entries: Sequence[Input] = ()) -> Judgement | None:
    """For a “Cancel” or a “No”."""
    if strays := declined_changes(attempt.write(seen), entries):
        actual = message("writes.declined", tables=sorted({change.table for change in strays}))
        return accuse(attempt.widget, "wrong-write", message("writes.expected.cancel"), actual)
    return None


async def say_no(attempt: Attempt, seen: Observation, instance: Widget | None = None) -> Judgement | None:
    """Where the browser's own dialog asked and “yes” wrote, uses the control again and answers no."""
    if not (attempt.written and any(seen.details("confirm"))) or left_page(seen):
        return None
    target = instance or next((w for w in attempt.screen.instances(attempt.widget.key) if not w.disabled), None)
    if target is None or target not in attempt.screen.reachable:
        return None
    tab, extra = attempt.context.session.tab, replace(attempt, seen=[])
    tab.traffic.agrees = False
    try:
        declined = await extra.commit(target)
    finally:
        tab.traffic.agrees = True
    if not any(declined.details("confirm")):
        return None
    tab.steps.append(message("writes.step.say_no"))
    return judge_refusal(extra, declined)


async def reloaded(attempt: Attempt, url: str) -> Screen:
    """Loads a page again, with the database as it is."""
    tab = attempt.context.session.tab
    tab.steps.append(message("writes.step.reload"))
    return (await tab.open(url)).after
