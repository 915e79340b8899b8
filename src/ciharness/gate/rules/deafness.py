"""A form's field takes the value that it is given. One that does not would pass for a refusal, or for saved."""

import contextlib
from functools import partial

from ciharness.gate.forms import Forms
from ciharness.gate.observation import Widget
from ciharness.gate.rules.filling import Filling
from ciharness.gate.tab import Unreachable
from ciharness.gate.trial import Outcome, Trial, accuse
from ciharness.gate.values import Entry

UNCHANGED = "Its value does not change."


async def deaf_field(trial: Trial, filling: Filling) -> Outcome | None:
    """Another field may have put the old value back, so each suspect is tried again alone."""
    for entry in list(filling.entries.values()):
        field = entry.widget
        if not _is_unchanged(trial, field):
            continue
        if field.kind == "text" and await _takes_no_text(trial, entry):
            return accuse(field, "dead-control", "The field takes what is typed.", UNCHANGED)
        with contextlib.suppress(Unreachable):
            if await _takes_no_choice(trial, entry) or await _takes_no_tick(trial, field):
                return accuse(field, "dead-control", "It takes the value that it is given.", UNCHANGED)
    return None


def _is_unchanged(trial: Trial, old: Widget) -> bool:
    return any(now.ref == old.ref and now.value == old.value and not now.disabled for now in trial.screen.widgets)


async def _takes_no_text(trial: Trial, entry: Entry) -> bool:
    field, hands = entry.widget, trial.hands
    if field.value == entry.value or Forms(trial.screen).adders(trial.now()):  # Adding a line may empty its fields.
        return False
    for value in (entry.value, "2", "1"):  # It may take only digits.
        await hands.during(None, partial(hands.type, field, value))
        if not _is_unchanged(trial, field):
            return False
    return True


async def _takes_no_choice(trial: Trial, entry: Entry) -> bool:
    """A choice may show only in the list itself, as a tick or an unfolded branch, or elsewhere on the page."""
    field, hands = entry.widget, trial.hands
    if field.kind != "select" or entry.label in field.value:
        return False
    offers = []

    async def choose_again() -> None:
        offers.append(await hands.offered(field))
        await hands.choose(field, 0, entry.label)
        offers.append(await hands.offered(field))

    seen = await hands.during(field, choose_again)
    if offers[0] != offers[1] and _is_unchanged(trial, field):
        await hands.during(field, partial(hands.choose, field, 0, entry.label))  # The second time took it back.
        return False
    return entry.label in dict(offers[0]) and _is_unchanged(trial, field) and not trial.effects(seen)


async def _takes_no_tick(trial: Trial, field: Widget) -> bool:
    if field.kind not in ("checkbox", "radio") or field.value:
        return False
    seen = await trial.prepare(field)
    return _is_unchanged(trial, field) and not (seen.restyled or trial.effects(seen))
