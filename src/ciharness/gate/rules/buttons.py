"""A button does something, once it has something to do."""

import contextlib
import re
from collections.abc import AsyncIterator, Callable

from ciharness.browser import words
from ciharness.browser.effects import complaint, left_page, listed
from ciharness.browser.forms import Forms, distance, is_button, is_search, looks_like_filter
from ciharness.browser.page import Unreachable
from ciharness.browser.snapshot import Observation, Screen, Widget
from ciharness.gate.attempt import MOST_ROWS_TRIED, Attempt, Judgement, accuse, alive, unsure
from ciharness.gate.checks.faults import crash
from ciharness.gate.checks.persistence import sent_as, sent_pairs
from ciharness.gate.rules import saving, writing
from ciharness.gate.rules.filling import Filling, fields_near
from ciharness.gate.rules.links import arrival
from ciharness.gate.rules.preconditions import leave, row_boxes, select_row, select_text, siblings
from ciharness.gate.rules.state_change import judge_write
from ciharness.messages import message

DOES_SOMETHING = message("controls.expected.effect")
NOTHING = message("controls.actual.nothing")
MAIN = re.compile(r"(?:el-button-|ant-btn|btn|bg)-primary(?![\w-])|MuiButton-contained")


async def reveal(attempt: Attempt) -> None:
    if attempt.now().disabled:
        await select_row(attempt)
    seen = await attempt.click()
    is_refused = complaint(seen) and seen.after.distinct.keys() <= seen.before.distinct.keys()
    if is_refused and _has_fields_near(attempt):  # A wizard's “Next” shows its step only once this one is filled in.
        await _fill_fields_near(attempt)
        await attempt.click()


async def press(attempt: Attempt) -> Judgement:
    widget = attempt.widget
    if words.says(widget, words.BULK) and not widget.row:
        await select_row(attempt)
    if widget.active:
        await leave(attempt)
    ends_form = _ends_a_form(attempt)
    outcome = await (_with_fields_filled(attempt) if ends_form else _try_rows(attempt))
    is_bare = outcome and not (outcome.fault or ends_form) and attempt.seen
    if outcome and is_bare and _may_want_fields(attempt, outcome, attempt.seen[-1]):
        outcome = await _with_fields_filled(attempt) or outcome
    if outcome is None and attempt.screen.current(widget) and await select_text(attempt):
        outcome = await _try_rows(attempt)
    now = attempt.screen.current(widget)  # A menu's item is gone once it was clicked.
    if outcome is None and now and (attempt.careful or now.disabled):
        async for filling in _preconditions(attempt):
            if outcome := await _try_rows(attempt, filling):
                break
    return outcome or await _without_effect(attempt)


async def press_seen(attempt: Attempt, seen: Observation) -> Judgement:
    """For a control that was pressed already."""
    if found := attempt.effects(seen):
        return await arrival(attempt, seen) or writing.withheld(attempt, seen) or alive(found)
    return await _without_effect(attempt)


def _ends_a_form(attempt: Attempt) -> bool:
    """The main button of a dialog may be its save, as “Book” is. Once pressed, its fields are gone.

    A listed control is first pressed with the values that its form opens with, which are sure to be valid.
    """
    widget, forms = attempt.widget, Forms(attempt.screen)
    if not widget.layer or widget.row or not MAIN.search(widget.classes) or words.says(widget, saving.GOES_ON):
        return False
    fields = fields_near(widget)(attempt.screen)
    is_loose = not any(forms.owner(field) or looks_like_filter(field) for field in fields)
    is_listed = attempt.duty_of(widget) or attempt.duty_of(attempt.opener)
    return any(field.kind == "text" and not field.readonly for field in fields) and is_loose and not is_listed


def _may_want_fields(attempt: Attempt, outcome: Judgement, seen: Observation) -> bool:
    """A “Reject” may ask for the reason in a field beside it, and a save may be called anything."""
    if outcome.verdict == "inconclusive" and complaint(seen):
        return True
    forms = Forms(attempt.screen)
    loose = [field for field in fields_near(attempt.widget)(attempt.screen) if not forms.owner(field)]
    is_beside = any(distance(attempt.widget, field) <= 2 and not looks_like_filter(field) for field in loose)
    return is_beside and (any(call.writes and call.sent for call in seen.calls) or bool(complaint(seen)))


def _has_fields_near(attempt: Attempt) -> bool:
    is_there = attempt.screen.current(attempt.widget) in attempt.screen.reachable
    return is_there and not attempt.widget.row and bool(fields_near(attempt.widget)(attempt.screen))


async def _with_fields_filled(attempt: Attempt) -> Judgement | None:
    """Values that are turned down are followed by others, as in any form."""
    outcome = None
    for value_set in range(saving.VALUE_SETS):
        if not _has_fields_near(attempt):
            break
        outcome = await _try_rows(attempt, await _fill_fields_near(attempt, value_set)) or outcome
        is_refused = any(call.refused for call in attempt.seen[-1].calls) or complaint(attempt.seen[-1])
        if not (outcome and outcome.verdict == "inconclusive" and is_refused) or outcome.gaps:
            break
    return outcome


def _helping_fields(button: Widget) -> Callable[[Screen], list[Widget]]:
    """A field outside a row's button's own row may be a filter, which would take the row away."""
    return lambda screen: [
        field
        for field in fields_near(button)(screen)
        if not button.row or field.row or not (looks_like_filter(field) or Forms(screen).owner(field))
    ]


async def _fill_fields_near(attempt: Attempt, value_set: int = 0) -> Filling:
    filling = Filling(attempt, _helping_fields(attempt.widget), value_set)
    await filling.run()
    filling.saved = filling.held()
    return filling


def _carries_fields(seen: Observation, filling: Filling) -> bool:
    """Only those that the request took along are its own, and the form is theirs if that is most of them."""
    pairs = sent_pairs([call for call in seen.calls if call.writes])
    texts = [entry for entry in filling.saved if entry.trace == "text" and not looks_like_filter(entry.widget)]
    sent = [entry for entry in texts if sent_as(entry, pairs)]
    if len(sent) * 2 <= len(texts) or not (seen.actor and (seen.actor.form or seen.actor.layer)):
        filling.saved = [entry for entry in filling.saved if sent_as(entry, pairs)]
        filling.entries = {entry.widget.ref: entry for entry in filling.saved}
    return any(
        entry.trace in ("text", "number") and not looks_like_filter(entry.widget)
        for entry in filling.saved
        if sent_as(entry, pairs)
    )


async def _try_rows(attempt: Attempt, filling: Filling | None = None) -> Judgement | None:
    """None if it did nothing. A row's state may keep its button from working, so the other rows get a turn."""
    outcome = None
    for instance in attempt.instances():
        if instance.disabled:
            continue
        seen = await attempt.commit(instance)
        if not (found := attempt.effects(seen)):
            if not attempt.careful:
                break
            continue
        if filling and _carries_fields(seen, filling):
            return await saving.save_pressed(attempt, filling, seen)
        outcome = await arrival(attempt, seen) or await judge_write(attempt, seen) or alive(found)
        if outcome.verdict == "alive" and (fault := await writing.say_no(attempt, seen)):
            return fault
        settled = outcome.verdict == "alive" or (outcome.fault and outcome.fault.kind != "not-persisted")
        if settled or crash(seen) or left_page(seen) or not instance.row or not await attempt.actions.dismiss():
            break
    return outcome


async def _preconditions(attempt: Attempt) -> AsyncIterator[Filling | None]:
    """Yields after each change to the page that may give the button something to do."""
    if not attempt.widget.row and await select_row(attempt):
        yield None
    if _helping_fields(attempt.widget)(attempt.screen):
        yield await _fill_fields_near(attempt)
    if not attempt.careful:
        return
    for sibling in siblings(attempt)[:3]:
        with contextlib.suppress(Unreachable):
            seen = await attempt.prepare(sibling)
            if left_page(seen) or (seen.new_layers and not await attempt.actions.dismiss()):
                return
            if attempt.screen.current(attempt.widget) not in attempt.screen.reachable:
                return
        if attempt.effects(seen) and not seen.new_layers:
            yield None
    await attempt.actions.run("scrollDown")
    yield None


async def _without_effect(attempt: Attempt) -> Judgement:
    widget = attempt.screen.current(attempt.widget) or attempt.widget
    clicks = [seen for seen in attempt.seen if seen.actor and seen.actor.key == widget.key]
    # What the gate filled in to help it may have disabled it, after it had its chance.
    had_its_chance = any(seen.actor and not seen.actor.disabled and seen.before is not seen.after for seen in clicks)
    if widget.disabled and not had_its_chance:
        return await _never_enabled(attempt)
    if widget.active:
        return unsure(message("controls.already_active"))
    if words.says(widget, words.CLOSE_OTHERS):
        return unsure(message("controls.nothing_to_close"))
    if not widget.menu and any(seen.restyled for seen in clicks):
        return unsure(message("controls.only_restyled"))
    if widget.kind in ("pointer", "double-click") and not (widget.testid or widget.handled):
        return unsure(message("controls.only_cursor"))
    may_steer = attempt.careful and attempt.context.session.tab.has_timers and widget in attempt.screen.reachable
    if may_steer and await _steers_timers(attempt):
        return alive(message("controls.steers_timers"))
    return accuse(widget, "dead-control", DOES_SOMETHING, NOTHING)


async def _never_enabled(attempt: Attempt) -> Judgement:
    """A button may be disabled for good reasons. One that acts on ticked rows has none, once each was ticked."""
    boxes = row_boxes(attempt)
    if attempt.widget.row or not boxes or not any(words.says(attempt.widget, m) for m in (words.BULK, words.DELETE)):
        return Judgement("not-driven", message("controls.stayed_disabled"))
    for box in [box for box in boxes if box.value]:
        await attempt.prepare(box)
    alone = [box for box in boxes[:MOST_ROWS_TRIED] for _ in ("tick", "untick")] if attempt.careful else []
    for box in alone + boxes[:2]:
        await attempt.prepare(box)
        if not attempt.now().disabled:
            return await _try_rows(attempt) or accuse(attempt.widget, "dead-control", DOES_SOMETHING, NOTHING)
    return accuse(
        attempt.widget,
        "dead-control",
        message("controls.expected.enabled_by_ticks"),
        message("controls.actual.stays_disabled"),
    )


async def _steers_timers(attempt: Attempt) -> bool:
    """Whether it pauses or resumes a clock or a poll. An odd number of clicks lies between the two looks."""

    async def tick() -> tuple[bool, set[str]]:
        tab = attempt.context.session.tab
        seen = await tab.watch(None, lambda: tab.call("tick"))
        return seen.before.text != seen.after.text, {call.path for call in seen.calls}

    before = await tick()
    await attempt.click()
    return await tick() != before


async def reset(attempt: Attempt) -> Judgement:
    filling = Filling(attempt, lambda screen: _resettable(fields_near(attempt.widget)(screen), attempt.careful))
    if not filling.fields(attempt.screen) or words.RESET_OTHER.search(attempt.widget.name):
        return await press(attempt)
    await filling.run()
    filled = filling.held()
    if attempt.now().disabled or not filled:
        return await press(attempt)
    seen = await attempt.commit()
    kept = {w.ref: w.value for w in seen.after.widgets}
    was = {w.ref: w.value for w in seen.before.widgets}
    if any(kept.get(entry.widget.ref) != was.get(entry.widget.ref) for entry in filled):
        return alive(message("controls.reset"))
    forms, noise = Forms(seen.after), attempt.context.noise
    of_a_search = any((owner := forms.owner(entry.widget)) and is_search(owner) for entry in filled)
    cleared_other = not of_a_search and listed(seen.before, noise) != listed(seen.after, noise)
    if attempt.written or attempt.confirmer or cleared_other:
        return alive(attempt.effects(seen))
    if not is_button(attempt.widget) or attempt.widget.row:
        return await press(attempt)
    return accuse(
        attempt.widget, "dead-control", message("controls.expected.resets"), message("controls.actual.not_reset")
    )


def _resettable(fields: list[Widget], careful: bool) -> list[Widget]:
    """One typed field shows it, and is the quickest to fill."""
    typed = [field for field in fields if field.kind == "text" and not field.readonly and not field.disabled]
    return fields if careful or not typed else typed[:1]
