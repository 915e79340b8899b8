"""A save puts every field's value in the database, and does so a second time."""

import contextlib
from collections.abc import Sequence
from dataclasses import replace

from ciharness.browser import words
from ciharness.browser.effects import left_page, standing_complaint
from ciharness.browser.forms import Forms, describe, is_login, is_save
from ciharness.browser.page import Unreachable
from ciharness.browser.snapshot import Observation, Widget
from ciharness.browser.values import Input
from ciharness.gate.attempt import Attempt, ControlVerdict, GapNote, Judgement, accuse, alive, unsure
from ciharness.gate.checks.persistence import sent_as, sent_pairs
from ciharness.gate.checks.slips import misnamed
from ciharness.gate.checks.written_values import TracedValue, trace_values
from ciharness.gate.rules import held_writes, picking, second_save, writing
from ciharness.gate.rules.filling import Filling, carried, fields_of, option_buttons
from ciharness.gate.rules.links import arrival
from ciharness.gate.rules.save_outcome import edits, judge_save
from ciharness.gate.rules.unknowable import wants_more
from ciharness.gate.rules.unresponsive_field import unresponsive_field
from ciharness.messages import message

VALUE_SETS = 3
MOST_STEPS = 5
GOES_ON = words.words("下一步|继续", "next|continue")
OTHER_ROWS_TRIED = 3
MOST_BUTTON_CHOICES = 3


async def reveal(attempt: Attempt) -> None:
    await _fill(attempt, Filling(attempt, fields_of(attempt.widget)))
    await attempt.click()


async def save(attempt: Attempt) -> Judgement:
    fields = fields_of(attempt.widget)(attempt.screen)
    if is_login(fields, attempt.widget):
        return await _log_in(attempt, fields)
    originals: dict[int, str] = {}
    for value_set in range(VALUE_SETS):
        filling = Filling(attempt, fields_of(attempt.widget), value_set, originals)
        outcome = await _submit(attempt, filling)
        for _ in range(MOST_STEPS):
            if outcome.verdict != "alive" or not _is_at_next_step(attempt, filling):
                break
            attempt.widget = attempt.now()
            filling = Filling(attempt, fields_of(attempt.widget), value_set)
            outcome = await _submit(attempt, filling)
        if not outcome.retry or not _is_open(attempt):
            break
    for row in range(OTHER_ROWS_TRIED if attempt.opener else 0):
        # What the form opens with is valid, and another row may be in a state that allows the change.
        if not outcome.retry or (row and not attempt.row) or not await _reopen(attempt, row):
            break
        filling = Filling(attempt, fields_of(attempt.widget), sparing=True)
        outcome = await _submit(attempt, filling)
    if outcome.retry:
        return _never_saved(attempt, filling, outcome)
    if outcome.verdict != "alive" or not filling.pressed:
        return outcome
    first = trace_values(filling.saved, attempt.write(filling.pressed)) if attempt.written else []
    outcome = await writing.followed_by_page(attempt, filling.pressed, outcome)
    outcome = await held_writes.after_save(attempt, outcome)
    return outcome if outcome.fault else await _save_again(attempt, filling, first, outcome)


async def save_pressed(attempt: Attempt, filling: Filling, seen: Observation) -> Judgement:
    """For a button that showed itself to be a save only when it was pressed."""
    outcome = judge_save(attempt, seen, filling.saved)
    if outcome.retry and _is_open(attempt) and fields_of(attempt.widget)(attempt.screen):
        return await save(attempt)
    fields = [entry.widget for entry in filling.entries.values()]
    return await writing.followed_by_page(attempt, seen, _with_fields(replace(outcome, retry=False), fields))


def _is_at_next_step(attempt: Attempt, filling: Filling) -> bool:
    """A wizard's button stays, and gets other fields."""
    if attempt.written or not filling.entries or not _is_open(attempt) or not words.says(attempt.widget, GOES_ON):
        return False
    keys = {field.key for field in fields_of(attempt.widget)(attempt.screen)}
    return bool(keys) and not keys & {entry.widget.key for entry in filling.entries.values()}


def _is_open(attempt: Attempt) -> bool:
    return attempt.screen.current(attempt.widget) in attempt.screen.reachable


async def _reopen(attempt: Attempt, row: int = 0) -> bool:
    """Opens the form anew, as it was opened before."""
    with contextlib.suppress(Unreachable):
        if attempt.opener is None or attempt.opener.is_field or not await attempt.actions.dismiss():
            return False
        openers = [widget for widget in attempt.screen.instances(attempt.opener.key) if not widget.disabled]
        if row < len(openers) and not is_save(attempt.opener):
            await attempt.prepare(openers[row])
            return _is_open(attempt)
    return False


def _never_saved(attempt: Attempt, filling: Filling, outcome: Judgement) -> Judgement:
    """Refused for every value. That blocks, unless the form asks for what the gate cannot know, or only looks up."""
    button, calls = attempt.widget, [call for seen in attempt.seen for call in seen.calls]
    needs_more = wants_more(filling)
    is_write = (
        is_save(button) or words.says(button, words.ADD) or any(call.writes and call.status != 404 for call in calls)
    )
    if not any(call.writes for call in calls) and (now := attempt.screen.current(button)):
        needs_more |= bool(option_buttons(now, attempt.screen))
    is_denied = any(call.status in (401, 403, 429) for call in calls)  # Another account may be allowed to.
    blocking = is_write and not (needs_more or is_denied or filling.unfilled or attempt.context.session.site.read_only)
    if blocking and calls and (actual := misnamed(calls[-1], filling.saved, attempt.context.session.site.schema)):
        return replace(
            accuse(button, "request-failed", message("fault.expected.request"), actual), others=outcome.others
        )
    gap = GapNote("never saved", message("writes.gap.never_saved", name=button.label, why=outcome.detail), blocking)
    # A listed control that did not do its duty has a gap of its own.
    return replace(outcome, retry=blocking or attempt.duty is not None, gaps=() if attempt.duty else (gap,))


async def _save_again(attempt: Attempt, filling: Filling, first: list[TracedValue], outcome: Judgement) -> Judgement:
    """A form may work only once, and one input cannot tell a unit from a mistake. A refusal now is no fault."""
    unproved = [each for each in first if each.result in ("converted", "changed")]
    extra, second = replace(attempt, seen=[]), []
    again = Filling(extra, fields_of(extra.widget), filling.value_set, filling.originals, repeat=1, sparing=True)
    with contextlib.suppress(Unreachable):
        if filling.pressed and await _offers_another_save(extra, filling, must=bool(unproved)):
            again.one_text = edits(attempt, filling.pressed) and _is_prefilled(extra, filling)
            again.unproved = {each.entry.widget.key for each in unproved}
            left_alone = again.fields(extra.screen)
            verdict = await _submit(extra, again)
            if again.one_text and verdict.fault and verdict.fault.kind == "dead-control" and _is_open(extra):
                # The form may silently turn down a seeded value that was left in it.
                again = Filling(extra, again.fields, filling.value_set, filling.originals, repeat=1)
                verdict = await _submit(extra, again)
            attempt.seen += extra.seen
            fault = second_save.failure(attempt, extra, again, verdict) or second_save.loss(extra, again, left_alone)
            if fault:
                return fault
            if again.pressed and extra.written and verdict.verdict == "alive":
                second = trace_values(again.saved, extra.write(again.pressed))
    return second_save.conversions(extra, unproved, second, outcome)


def _is_prefilled(attempt: Attempt, filling: Filling) -> bool:
    """An edit is then saved with one text changed, which shows whether the rest survives the way through the form."""
    texts = {entry.widget.key for entry in filling.saved if entry.trace == "text"}
    return any(field.key in texts and field.value for field in filling.fields(attempt.screen))


async def _offers_another_save(attempt: Attempt, filling: Filling, *, must: bool) -> bool:
    """`must` says that it is worth loading the form's page again."""
    seen, traces = filling.pressed, {entry.trace for entry in filling.entries.values()}
    if seen is None or "none" in traces or not traces & {"text", "number"}:
        return False
    if not (attempt.written or (not attempt.has_database and carried(filling.saved, seen))):
        return False
    if left_page(seen):
        if not must:
            return False
        await writing.reloaded(attempt, seen.before.url)
    if not (_is_open(attempt) or await _reopen(attempt)):
        return False
    if words.SUCCESS.search(attempt.now().name):  # It says that the form is done with.
        return False
    # A wizard's next step may have the same button.
    keys = {field.key for field in fields_of(attempt.widget)(attempt.screen) if not (field.disabled or field.readonly)}
    return any(entry.widget.key in keys for entry in filling.saved if entry.trace in ("text", "number"))


async def _fill(attempt: Attempt, filling: Filling) -> None:
    if filling.value_set:
        await picking.pick(attempt, filling.value_set + filling.repeat)
    await filling.run()
    if filling.value_set:
        await _fill_other_tabs(attempt, filling)
        await _choose_by_buttons(attempt, filling)
    elif filling.repeat and attempt.now().disabled:  # The first save may have emptied the cart.
        await picking.pick(attempt, filling.repeat)
    if filling.value_set or not is_save(attempt.widget) or (filling.sparing and attempt.row):
        return
    for adder in Forms(attempt.screen).adders(attempt.now())[:2]:
        with contextlib.suppress(Unreachable):
            if adder.disabled:
                continue
            if (await attempt.prepare(adder)).new_layers:
                await _finish_inner_dialog(attempt)
            await filling.run()


async def _choose_by_buttons(attempt: Attempt, filling: Filling) -> None:
    """A form may have been refused for a choice that no field holds."""
    for group in option_buttons(attempt.now(), attempt.screen)[:MOST_BUTTON_CHOICES]:
        with contextlib.suppress(Unreachable):
            await attempt.prepare(group[filling.value_set % len(group)])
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
    """Fills the form and saves it. The fields share its fate: alone, each would seem to do nothing."""
    await _fill(attempt, filling)
    fields = [field for field in filling.fields(attempt.screen) if not field.disabled and not field.readonly]
    fields += [entry.widget for entry in filling.entries.values() if not attempt.screen.current(entry.widget)]
    outcome = await _press_save(attempt, filling)
    if outcome is None:
        seen = attempt.seen[-1]
        outcome = await arrival(attempt, seen) or writing.withheld(attempt, seen) or alive(attempt.effects(seen))
        return writing.accounted(attempt, seen, writing.intent_of(attempt, seen, "any"), outcome)
    return _with_fields(outcome, fields)


def _with_fields(outcome: Judgement, fields: Sequence[Widget]) -> Judgement:
    known = {widget.key for widget, _, _ in outcome.others}
    verdict: ControlVerdict = "alive" if outcome.verdict == "alive" else "inconclusive"
    is_withheld = any(gap.sort == "withheld" for gap in outcome.gaps)
    note = message("writes.field.form_saved" if verdict == "alive" else "writes.field.form_not_saved")
    rest = ((field, verdict, outcome.detail if is_withheld else note) for field in fields if field.key not in known)
    return replace(outcome, others=(*outcome.others, *rest))


async def _press_save(attempt: Attempt, filling: Filling) -> Judgement | None:
    """None if it turns out to be no save."""
    if not filling.repeat and (unresponsive := await unresponsive_field(attempt, filling)):
        return unresponsive
    entries = filling.saved = filling.held()
    if attempt.now().disabled:
        if words.says(attempt.now(), words.LOGIN):  # It says why: “Log in to reply”.
            return unsure(message("controls.stayed_disabled"))
        is_last = filling.value_set == VALUE_SETS - 1 and not filling.repeat
        if filling.unfilled or standing_complaint(attempt.screen) or not (is_last or filling.repeat):
            return unsure(message("writes.stayed_disabled"), retry=True)
        if wants_more(filling):
            return unsure(message("controls.stayed_disabled"))
        expected, actual = message("controls.expected.enabled_by_form"), message("controls.actual.stays_disabled")
        return accuse(attempt.widget, "dead-control", expected, actual)
    has_other_save = Forms(attempt.screen).has_other_save(attempt.widget) or len(attempt.screen.layers) > 1
    seen = await attempt.commit()
    if not attempt.written and not is_save(attempt.widget) and _only_opens(seen, entries):
        return None
    if _ignores_fields(attempt, seen, entries):
        return None
    if not attempt.effects(seen) and filling.unfilled:
        return unsure(message("writes.unfilled", field=describe(filling.unfilled[0])))
    filling.pressed = seen
    return judge_save(attempt, seen, entries, draft=has_other_save, again=filling.repeat > 0)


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
        return unsure(message("controls.stayed_disabled"))
    seen = await attempt.commit()
    if not (found := attempt.effects(seen)):
        expected, actual = message("controls.expected.logs_in"), message("controls.actual.nothing_when_filled")
        return accuse(attempt.widget, "dead-control", expected, actual)
    if unchecked := writing.withheld(attempt, seen):
        return replace(unchecked, others=tuple((field, "inconclusive", unchecked.detail) for field in fields))
    return replace(alive(found), others=tuple((field, "alive", message("writes.field.form_sent")) for field in fields))
