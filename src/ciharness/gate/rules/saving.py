"""A save puts every field's value in the database."""

import contextlib
from collections.abc import Sequence
from dataclasses import replace

from ciharness.gate import words
from ciharness.gate.effects import claims_success, complaint, left_page, standing_complaint
from ciharness.gate.faults import crash
from ciharness.gate.forms import Forms, describe, is_login, is_save
from ciharness.gate.observation import Observation, Widget
from ciharness.gate.persistence import Fate, fate, sent_as, sent_pairs
from ciharness.gate.rules.deafness import deaf_field
from ciharness.gate.rules.filling import Filling, fields_of
from ciharness.gate.rules.links import arrival
from ciharness.gate.tab import Unreachable
from ciharness.gate.trial import ControlVerdict, Outcome, Trial, accuse, alive, unsure
from ciharness.gate.values import Entry

ATTEMPTS = 3
STORES = "Saving puts the value of every field in the database."


async def reveal(trial: Trial) -> None:
    await _fill(trial, Filling(trial, fields_of(trial.widget)))
    await trial.click()


async def save(trial: Trial) -> Outcome:
    fields = fields_of(trial.widget)(trial.screen)
    if is_login(fields, trial.widget):
        return await _log_in(trial, fields)
    originals: dict[int, str] = {}
    outcome = unsure("its form left the page")
    for attempt in range(ATTEMPTS):
        filling = Filling(trial, fields_of(trial.widget), attempt, originals)
        await _fill(trial, filling)
        outcome = await _submit(trial, filling)
        if not outcome.retry or trial.screen.current(trial.widget) not in trial.screen.reachable:
            break
    return replace(outcome, retry=outcome.retry and trial.duty is not None)


async def _fill(trial: Trial, filling: Filling) -> None:
    await filling.run()
    if filling.attempt:
        await _fill_other_tabs(trial, filling)
    if filling.attempt or not is_save(trial.widget):
        return
    for adder in Forms(trial.screen).adders(trial.now())[:2]:
        with contextlib.suppress(Unreachable):
            if adder.disabled:
                continue
            if (await trial.prepare(adder)).new_layers:
                await _finish_inner_dialog(trial)
            await filling.run()


async def _fill_other_tabs(trial: Trial, filling: Filling) -> None:
    """A form may have been refused for a required field that is on another of its tabs."""
    forms = {field.form for field in filling.fields(trial.screen)} - {0}
    tabs = [widget for widget in trial.screen.reachable if widget.kind == "tab" and widget.form in forms]
    for tab in sorted(tabs, key=lambda tab: tab.active):  # The open one comes last, and so stays open.
        with contextlib.suppress(Unreachable):
            await trial.prepare(tab)
            await filling.run()


async def _finish_inner_dialog(trial: Trial) -> None:
    layer = trial.screen.layers[-1]
    inside = [widget for widget in trial.screen.reachable if widget.layer == layer]
    if button := next(filter(is_save, inside), None):
        await Filling(replace(trial, widget=button, seen=[]), fields_of(button)).run()
        await trial.prepare(button)
    if layer in trial.screen.layers:
        await trial.hands.key("Escape")


async def _submit(trial: Trial, filling: Filling) -> Outcome:
    """The fields share their form's fate: alone, each would seem to do nothing."""
    fields = [field for field in filling.fields(trial.screen) if not field.disabled and not field.readonly]
    fields += [entry.widget for entry in filling.entries.values() if not trial.screen.current(entry.widget)]
    outcome = await _press_save(trial, filling)
    if outcome is None:
        return await arrival(trial, trial.seen[-1]) or alive(trial.effects(trial.seen[-1]))
    known = {widget.key for widget, _, _ in outcome.others}
    verdict: ControlVerdict = "alive" if outcome.verdict == "alive" else "inconclusive"
    note = "its form was saved" if verdict == "alive" else "its form was not saved"
    rest = ((field, verdict, note) for field in fields if field.key not in known)
    return replace(outcome, others=(*outcome.others, *rest))


async def _press_save(trial: Trial, filling: Filling) -> Outcome | None:
    """None if it turns out to be no save."""
    if deaf := await deaf_field(trial, filling):
        return deaf
    entries = filling.held()
    if trial.now().disabled:
        if filling.unfilled or standing_complaint(trial.screen) or filling.attempt < ATTEMPTS - 1:
            return unsure("it stayed disabled for the values that the gate made up", retry=True)
        return accuse(trial.widget, "dead-control", "It is enabled once its form is filled in.", "It stays disabled.")
    has_other_save = Forms(trial.screen).has_other_save(trial.widget) or len(trial.screen.layers) > 1
    seen = await trial.commit()
    if not trial.written and not is_save(trial.widget) and _only_opens(seen, entries):
        return None
    if _ignores_fields(trial, seen, entries):
        return None
    if not trial.effects(seen) and filling.unfilled:
        return unsure(f"the field {describe(filling.unfilled[0])} could not be filled in")
    return judge_save(trial, seen, entries, draft=has_other_save)


def _ignores_fields(trial: Trial, seen: Observation, entries: Sequence[Entry]) -> bool:
    """Whether a “Submit for review” merely stands near some fields, and does other work."""
    button, pairs = trial.widget, sent_pairs(seen.calls)
    bound = button.layer or button.form or words.PLAIN_SAVE.search(button.name)
    return not bound and bool(trial.written) and not any(sent_as(entry, pairs) for entry in entries)


def _only_opens(seen: Observation, entries: Sequence[Entry]) -> bool:
    """Whether an “Add” beside some fields opens a form of its own, and has nothing to do with them."""
    more_fields = sum(w.is_field for w in seen.after.widgets) > sum(w.is_field for w in seen.before.widgets)
    used = any(entry.trace == "text" and entry.value in seen.after.text for entry in entries)
    return not any(call.writes for call in seen.calls) and (
        bool(seen.new_layers) or left_page(seen) or (more_fields and not used)
    )


def judge_save(trial: Trial, seen: Observation, entries: Sequence[Entry], *, draft: bool = False) -> Outcome:
    """`draft` says that another button may be the one that really saves."""
    writes = [call for call in seen.calls if call.writes]
    if any(call.stopped for call in seen.calls) or any(seen.details("withheld")):
        return Outcome(
            "alive" if trial.stage.session.site.read_only else "inconclusive", "the gate withheld its request"
        )
    if crash(seen):
        return unsure("it failed")
    accepted = (claims_success(seen) or bool(trial.written)) and not any(call.refused for call in writes)
    if not accepted and (reason := _refusal(seen) or _same_refusal(trial, seen)):
        return unsure(f"the app refused the values that the gate made up: {reason}", retry=True)
    if not (found := trial.effects(seen)):
        return accuse(trial.widget, "dead-control", "It saves its form.", "With the form filled in, nothing happens.")
    if not trial.has_database:
        return alive(found)
    if trial.written:
        return _judge_fields(trial, seen, entries)
    if _should_have_written(trial, seen, entries, draft=draft):
        sent = next((call for call in writes if call.status), None)
        actual = f"{sent} answered {sent.status}, but the database" if sent else "Nothing was sent, and the database"
        return accuse(trial.culprit, "not-persisted", STORES, f"{actual} did not change.", backend=sent is not None)
    return alive(found) if not trial.duty else unsure("it wrote nothing")


def _refusal(seen: Observation) -> str:
    refused = next((f"{call} answered {call.status}" for call in seen.calls if call.refused), "")
    stays = seen.actor is not None and seen.after.current(seen.actor) is not None
    return complaint(seen) or refused or (standing_complaint(seen.after) if stays else "")


def _same_refusal(trial: Trial, seen: Observation) -> str:
    """A page that turns the next values down in the same words does not change at all."""
    told = (complaint(earlier) for earlier in trial.seen)
    return "" if trial.effects(seen) else next((text for text in told if text and text in seen.after.text), "")


def _should_have_written(trial: Trial, seen: Observation, entries: Sequence[Entry], *, draft: bool) -> bool:
    typed = [entry for entry in entries if entry.trace in ("text", "number", "date")]
    button = trial.widget
    if trial.duty:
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


def _judge_fields(trial: Trial, seen: Observation, entries: Sequence[Entry]) -> Outcome:
    schema, duty = trial.stage.session.site.schema, trial.duty
    fates: list[tuple[Entry, Fate]] = [
        (entry, fate(entry, trial.written, seen.calls, trial.tables, schema)) for entry in entries
    ]
    lost = [(entry, end) for entry, end in fates if end in ("dropped", "unsent")]
    notes: dict[Fate, tuple[ControlVerdict, str]] = {
        "stored": ("alive", "its value reached the database"),
        "unknown": ("alive", "its form was saved"),
        "dropped": ("inconclusive", "its value was not saved"),
        "unsent": ("inconclusive", "its value was not sent"),
    }
    others = tuple((entry.widget, *notes[end]) for entry, end in fates)
    tables = sorted({change.table for change in trial.written})
    if lost:
        dropped = all(end == "dropped" for _, end in lost)
        named = ", ".join(f"{describe(entry.widget)} = {entry.label or entry.value}" for entry, _ in lost[:5])
        cause = "The request carried it." if dropped else "The request did not carry it."
        actual = f"Missing from the database after the save: {named}. {cause}"
        return replace(accuse(trial.culprit, "not-persisted", STORES, actual, backend=dropped), others=others)
    if duty and duty.writes and duty.writes not in tables:
        actual = f"It changed only {', '.join(tables)}."
        return accuse(trial.culprit, "not-persisted", f"It writes to {duty.writes}.", actual, backend=True)
    return Outcome("alive", f"wrote to {', '.join(tables)}", others=others)


async def _log_in(trial: Trial, fields: Sequence[Widget]) -> Outcome:
    account = next(iter(trial.stage.session.site.app.accounts.values()), None)
    texts = [field for field in fields if field.kind == "text"]
    values = (account.username, account.password) if account else ("nobody", "Zq7!check9X")
    trial.entries = [Entry(field, values[field.type == "password"], "none") for field in texts]

    async def fill() -> None:
        for entry in trial.entries:
            await trial.hands.type(entry.widget, entry.value)

    await trial.hands.during(None, fill)
    if trial.now().disabled:
        return unsure("it stayed disabled")
    seen = await trial.commit()
    if not (found := trial.effects(seen)):
        return accuse(trial.widget, "dead-control", "It logs in.", "With the form filled in, nothing happens.")
    return replace(alive(found), others=tuple((field, "alive", "its form was sent") for field in fields))
