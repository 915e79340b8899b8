"""Gets past a form with made-up values, for the tour of an app's pages."""

import contextlib
from collections.abc import Iterator

from ciharness.browser import words
from ciharness.browser.actions import Actions
from ciharness.browser.forms import Forms, looks_like_filter
from ciharness.browser.page import PageTrouble, Tab
from ciharness.browser.snapshot import Observation, Screen, Widget
from ciharness.browser.values import ValueRequest

VALUE_SETS = 2


async def press_with_form(tab: Tab, button: Widget, serials: Iterator[int]) -> tuple[Observation | None, bool]:
    """What the press led to, or None if the button stays disabled; and whether it had a form."""
    seen, filled = None, False
    for value_set in range(VALUE_SETS):
        fields = _fields_for(tab.screen, button)
        filled = filled or bool(fields)
        for position, each in enumerate(fields):
            with contextlib.suppress(PageTrouble):
                if (now := tab.screen.current(each)) and _needs_value(now, again=bool(value_set)):
                    await _enter(tab, ValueRequest(now, next(serials), position % 3, value_set))
        if (target := tab.screen.distinct.get(button.key)) and not target.disabled:
            seen = await Actions(tab).click(target)
        stays = tab.screen.distinct.get(button.key)
        if not (fields and stays and (seen is None or _was_refused(seen))):
            break
        button = stays
    return seen, filled


def _fields_for(screen: Screen, button: Widget) -> list[Widget]:
    fields = [each for each in Forms(screen).saved_by(button) if each.layer or not looks_like_filter(each)]
    if not fields and (button.disabled or words.says(button, words.NEXT)):
        beside = (each for each in screen.distinct.values() if each.is_field and each.layer == button.layer)
        fields = [each for each in beside if not looks_like_filter(each)]
    return [each for each in fields if not (each.disabled or each.readonly or each.kind == "slider")]


def _needs_value(field: Widget, *, again: bool) -> bool:
    """A text that is there, and a checkbox, are touched only after a refusal."""
    if field.kind in ("checkbox", "radio"):
        return not field.value and (again or field.kind == "radio")
    return again or field.kind != "text" or not field.value


async def _enter(tab: Tab, wish: ValueRequest) -> None:
    await Actions(tab).during(wish.widget, lambda: Actions(tab).enter(wish))


def _was_refused(seen: Observation) -> bool:
    return any(seen.details("invalid")) or any(line.alarm or words.REFUSAL.search(line.text) for line in seen.new_lines)
