"""A form's field takes the value that it is given. One that does not would pass for a refusal, or for saved."""

import contextlib
from functools import partial

from ciharness.browser.forms import Forms
from ciharness.browser.page import Unreachable
from ciharness.browser.snapshot import Widget
from ciharness.browser.values import Input
from ciharness.gate.attempt import Attempt, Judgement, accuse
from ciharness.gate.rules.filling import Filling
from ciharness.messages import message

UNCHANGED = message("controls.actual.value_stays")


async def unresponsive_field(attempt: Attempt, filling: Filling) -> Judgement | None:
    """Another field may have put the old value back, so each suspect is tried again alone."""
    for entry in list(filling.entries.values()):
        field = entry.widget
        if lost := await lost_focus(attempt, entry):
            return lost
        if not _is_unchanged(attempt, field):
            continue
        if field.kind == "text" and await _takes_no_text(attempt, entry):
            return accuse(field, "dead-control", message("controls.expected.takes_text"), UNCHANGED)
        with contextlib.suppress(Unreachable):
            if (
                await _takes_no_choice(attempt, entry)
                or await _takes_no_tick(attempt, field)
                or await _takes_no_day(attempt, field)
            ):
                return accuse(field, "dead-control", message("controls.expected.takes_value"), UNCHANGED)
    return None


async def lost_focus(attempt: Attempt, entry: Input) -> Judgement | None:
    """A field that is built anew at each key keeps only the first. One box of a code passes the focus on."""

    def is_cut_short(text: str) -> bool:
        now = attempt.screen.current(entry.widget)
        return now is not None and now.ref != field.ref and now.value == text[:1] != text

    field = entry.widget
    if field.kind != "text" or not is_cut_short(entry.value):
        return None
    field = attempt.now(field)
    await attempt.actions.during(None, partial(attempt.actions.type, field, entry.value))
    if attempt.screen.focus or not is_cut_short(entry.value):
        return None
    return accuse(field, "dead-control", message("controls.expected.takes_text"), message("controls.actual.focus_lost"))


def _is_unchanged(attempt: Attempt, old: Widget) -> bool:
    return any(now.ref == old.ref and now.value == old.value and not now.disabled for now in attempt.screen.widgets)


async def _takes_no_text(attempt: Attempt, entry: Input) -> bool:
    field, actions = entry.widget, attempt.actions
    if field.value == entry.value or Forms(attempt.screen).adders(attempt.now()):  # Adding a line may empty its fields.
        return False
    for value in (entry.value, "2", "1"):  # It may take only digits.
        await actions.during(None, partial(actions.type, field, value))
        if not _is_unchanged(attempt, field):
            return False
    return True


async def _takes_no_choice(attempt: Attempt, entry: Input) -> bool:
    """A choice may show only in the list itself, as a tick or an unfolded branch, or elsewhere on the page."""
    field, actions = entry.widget, attempt.actions
    if field.kind != "select" or entry.label in field.value:
        return False
    offers = []

    async def choose_again() -> None:
        offers.append(await actions.offered(field))
        await actions.choose(field, 0, entry.label)
        offers.append(await actions.offered(field))

    seen = await actions.during(field, choose_again)
    if offers[0] != offers[1] and _is_unchanged(attempt, field):
        await actions.during(field, partial(actions.choose, field, 0, entry.label))  # The second time took it back.
        return False
    return entry.label in dict(offers[0]) and _is_unchanged(attempt, field) and not attempt.effects(seen)


async def _takes_no_tick(attempt: Attempt, field: Widget) -> bool:
    if field.kind not in ("checkbox", "radio") or field.value:
        return False
    seen = await attempt.prepare(field)
    return _is_unchanged(attempt, field) and not (seen.restyled or attempt.effects(seen))


async def _takes_no_day(attempt: Attempt, field: Widget) -> bool:
    """A button with a calendar may show its date elsewhere on the page."""
    if field.kind != "picker" or field.tag != "button":
        return False
    seen = await attempt.actions.during(field, partial(attempt.actions.enter, attempt.wish(field, value_set=1)))
    return _is_unchanged(attempt, field) and not attempt.effects(seen)
