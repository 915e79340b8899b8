"""A save puts every field's value in the database."""

import contextlib
from collections.abc import Sequence
from dataclasses import replace

from ciharness.browser import words
from ciharness.browser.effects import claims_success, complaint, left_page, standing_complaint
from ciharness.browser.forms import Forms, describe, is_login, is_save
from ciharness.browser.page import Unreachable
from ciharness.browser.snapshot import Observation, Widget
from ciharness.browser.values import Input
from ciharness.gate.attempt import Attempt, ControlVerdict, Judgement, accuse, alive, unsure
from ciharness.gate.checks.faults import crash
from ciharness.gate.checks.persistence import PersistenceResult, persistence_result, sent_as, sent_pairs
from ciharness.gate.rules.filling import Filling, fields_of
from ciharness.gate.rules.links import arrival
from ciharness.gate.rules.unresponsive_field import unresponsive_field

VALUE_SETS = 3
STORES = "Saving puts the value of every field in the database."


async def reveal(attempt: Attempt) -> None:
    await _fill(attempt, Filling(attempt, fields_of(attempt.widget)))
    await attempt.click()


async def save(attempt: Attempt) -> Judgement:
    fields = fields_of(attempt.widget)(attempt.screen)
    if is_login(fields, attempt.widget):
        return await _log_in(attempt, fields)
    originals: dict[int, str] = {}
    outcome = unsure("its form left the page")
    for value_set in range(VALUE_SETS):
        filling = Filling(attempt, fields_of(attempt.widget), value_set, originals)
        await _fill(attempt, filling)
        outcome = await _submit(attempt, filling)
        if not outcome.retry or attempt.screen.current(attempt.widget) not in attempt.screen.reachable:
            break
    return replace(outcome, retry=outcome.retry and attempt.duty is not None)


async def _fill(attempt: Attempt, filling: Filling) -> None:
    await filling.run()
    if filling.value_set:
        await _fill_other_tabs(attempt, filling)
    if filling.value_set or not is_save(attempt.widget):
        return
    for adder in Forms(attempt.screen).adders(attempt.now())[:2]:
        with contextlib.suppress(Unreachable):
            if adder.disabled:
                continue
            if (await attempt.prepare(adder)).new_layers:
                await _finish_inner_dialog(attempt)
            await filling.run()


async def _fill_other_tabs(attempt: Attempt, filling: Filling) -> None:
    """A form may have been refused for a required field that is on another of its tabs."""
    forms = {field.form for field in filling.fields(attempt.screen)} - {0}
    tabs = [widget for widget in attempt.screen.reachable if widget.kind == "tab" and widget.form in forms]
    for tab in sorted(tabs, key=lambda tab: tab.active):  # The open one comes last, and so stays open.
        with contextlib.suppress(Unreachable):
            await attempt.prepare(tab)
            await filling.run()


async def _finish_inner_dialog(attempt: Attempt) -> None:
    layer = attempt.screen.layers[-1]
    inside = [widget for widget in attempt.screen.reachable if widget.layer == layer]
    if button := next(filter(is_save, inside), None):
        await Filling(replace(attempt, widget=button, seen=[]), fields_of(button)).run()
        await attempt.prepare(button)
    if layer in attempt.screen.layers:
        await attempt.actions.key("Escape")


async def _submit(attempt: Attempt, filling: Filling) -> Judgement:
    """The fields share their form's fate: alone, each would seem to do nothing."""
    fields = [field for field in filling.fields(attempt.screen) if not field.disabled and not field.readonly]
    fields += [entry.widget for entry in filling.entries.values() if not attempt.screen.current(entry.widget)]
    outcome = await _press_save(attempt, filling)
    if outcome is None:
        return await arrival(attempt, attempt.seen[-1]) or alive(attempt.effects(attempt.seen[-1]))
    known = {widget.key for widget, _, _ in outcome.others}
    verdict: ControlVerdict = "alive" if outcome.verdict == "alive" else "inconclusive"
    note = "its form was saved" if verdict == "alive" else "its form was not saved"
    rest = ((field, verdict, note) for field in fields if field.key not in known)
    return replace(outcome, others=(*outcome.others, *rest))


async def _press_save(attempt: Attempt, filling: Filling) -> Judgement | None:
    """None if it turns out to be no save."""
    if unresponsive := await unresponsive_field(attempt, filling):
        return unresponsive
    entries = filling.held()
    if attempt.now().disabled:
        if filling.unfilled or standing_complaint(attempt.screen) or filling.value_set < VALUE_SETS - 1:
            return unsure("it stayed disabled for the values that the gate made up", retry=True)
        return accuse(attempt.widget, "dead-control", "It is enabled once its form is filled in.", "It stays disabled.")
    has_other_save = Forms(attempt.screen).has_other_save(attempt.widget) or len(attempt.screen.layers) > 1
    seen = await attempt.commit()
    if not attempt.written and not is_save(attempt.widget) and _only_opens(seen, entries):
        return None
    if _ignores_fields(attempt, seen, entries):
        return None
    if not attempt.effects(seen) and filling.unfilled:
        return unsure(f"the field {describe(filling.unfilled[0])} could not be filled in")
    return judge_save(attempt, seen, entries, draft=has_other_save)


def _ignores_fields(attempt: Attempt, seen: Observation, entries: Sequence[Input]) -> bool:
    """Whether a “Submit for review” merely stands near some fields, and does other work."""
    button, pairs = attempt.widget, sent_pairs(seen.calls)
    bound = button.layer or button.form or words.PLAIN_SAVE.search(button.name)
    return not bound and bool(attempt.written) and not any(sent_as(entry, pairs) for entry in entries)


def _only_opens(seen: Observation, entries: Sequence[Input]) -> bool:
    """Whether an “Add” beside some fields opens a form of its own, and has nothing to do with them."""
    more_fields = sum(w.is_field for w in seen.after.widgets) > sum(w.is_field for w in seen.before.widgets)
    used = any(entry.trace == "text" and entry.value in seen.after.text for entry in entries)
    return not any(call.writes for call in seen.calls) and (
        bool(seen.new_layers) or left_page(seen) or (more_fields and not used)
    )


def judge_save(attempt: Attempt, seen: Observation, entries: Sequence[Input], *, draft: bool = False) -> Judgement:
    """`draft` says that another button may be the one that really saves."""
    writes = [call for call in seen.calls if call.writes]
    if any(call.stopped for call in seen.calls) or any(seen.details("withheld")):
        return Judgement(
            "alive" if attempt.context.session.site.read_only else "inconclusive", "the gate withheld its request"
        )
    if crash(seen):
        return unsure("it failed")
    accepted = (claims_success(seen) or bool(attempt.written)) and not any(call.refused for call in writes)
    if not accepted and (reason := _refusal(seen) or _same_refusal(attempt, seen)):
        return unsure(f"the app refused the values that the gate made up: {reason}", retry=True)
    if not (found := attempt.effects(seen)):
        return accuse(attempt.widget, "dead-control", "It saves its form.", "With the form filled in, nothing happens.")
    if not attempt.has_database:
        return alive(found)
    if attempt.written:
        return _judge_fields(attempt, seen, entries)
    if _should_have_written(attempt, seen, entries, draft=draft):
        sent = next((call for call in writes if call.status), None)
        actual = f"{sent} answered {sent.status}, but the database" if sent else "Nothing was sent, and the database"
        return accuse(attempt.culprit, "not-persisted", STORES, f"{actual} did not change.", backend=sent is not None)
    return alive(found) if not attempt.duty else unsure("it wrote nothing")


def _refusal(seen: Observation) -> str:
    refused = next((f"{call} answered {call.status}" for call in seen.calls if call.refused), "")
    stays = seen.actor is not None and seen.after.current(seen.actor) is not None
    return complaint(seen) or refused or (standing_complaint(seen.after) if stays else "")


def _same_refusal(attempt: Attempt, seen: Observation) -> str:
    """A page that turns the next values down in the same words does not change at all."""
    told = (complaint(earlier) for earlier in attempt.seen)
    return "" if attempt.effects(seen) else next((text for text in told if text and text in seen.after.text), "")


def _should_have_written(attempt: Attempt, seen: Observation, entries: Sequence[Input], *, draft: bool) -> bool:
    typed = [entry for entry in entries if entry.trace in ("text", "number", "date")]
    button = attempt.widget
    if attempt.duty:
        return not seen.new_layers
    if not typed or seen.new_layers or any(seen.details("download", "window", "print", "clipboard")):
        return False
    promised = words.says(button, words.KEEP) or claims_success(seen)
    if any(call.writes for call in seen.calls):
        updates = any(call.method in ("PUT", "PATCH") or call.status == 201 for call in seen.calls)
        return not words.says(button, words.SEND) and (promised or updates or bool(button.layer))
    listed = any(entry.trace == "text" and entry.value in row for entry in typed for row in seen.after.rows.values())
    closed = bool(button.layer) and button.layer not in seen.after.layers and not seen.calls
    reloaded = seen.after.document != seen.before.document and not left_page(seen)
    return not draft and (promised or listed or closed or reloaded)


def _judge_fields(attempt: Attempt, seen: Observation, entries: Sequence[Input]) -> Judgement:
    schema, duty = attempt.context.session.site.schema, attempt.duty
    results: list[tuple[Input, PersistenceResult]] = [
        (entry, persistence_result(entry, attempt.written, seen.calls, attempt.tables, schema)) for entry in entries
    ]
    lost = [(entry, end) for entry, end in results if end in ("dropped", "unsent")]
    notes: dict[PersistenceResult, tuple[ControlVerdict, str]] = {
        "stored": ("alive", "its value reached the database"),
        "unknown": ("alive", "its form was saved"),
        "dropped": ("inconclusive", "its value was not saved"),
        "unsent": ("inconclusive", "its value was not sent"),
    }
    others = tuple((entry.widget, *notes[end]) for entry, end in results)
    tables = sorted({change.table for change in attempt.written})
    if lost:
        dropped = all(end == "dropped" for _, end in lost)
        named = ", ".join(f"{describe(entry.widget)} = {entry.label or entry.value}" for entry, _ in lost[:5])
        cause = "The request carried it." if dropped else "The request did not carry it."
        actual = f"Missing from the database after the save: {named}. {cause}"
        return replace(accuse(attempt.culprit, "not-persisted", STORES, actual, backend=dropped), others=others)
    if duty and duty.writes and duty.writes not in tables:
        actual = f"It changed only {', '.join(tables)}."
        return accuse(attempt.culprit, "not-persisted", f"It writes to {duty.writes}.", actual, backend=True)
    return Judgement("alive", f"wrote to {', '.join(tables)}", others=others)


async def _log_in(attempt: Attempt, fields: Sequence[Widget]) -> Judgement:
    account = next(iter(attempt.context.session.site.app.accounts.values()), None)
    texts = [field for field in fields if field.kind == "text"]
    values = (account.username, account.password) if account else ("nobody", "Zq7!check9X")
    attempt.entries = [Input(field, values[field.type == "password"], "none") for field in texts]

    async def fill() -> None:
        for entry in attempt.entries:
            await attempt.actions.type(entry.widget, entry.value)

    await attempt.actions.during(None, fill)
    if attempt.now().disabled:
        return unsure("it stayed disabled")
    seen = await attempt.commit()
    if not (found := attempt.effects(seen)):
        return accuse(attempt.widget, "dead-control", "It logs in.", "With the form filled in, nothing happens.")
    return replace(alive(found), others=tuple((field, "alive", "its form was sent") for field in fields))
