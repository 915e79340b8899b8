"""A filter filters, by itself or through its search button."""

import contextlib
from dataclasses import replace
from functools import partial
from urllib.parse import parse_qsl

from ciharness.gate import words
from ciharness.gate.effects import data_rows, left_page, listed
from ciharness.gate.faults import crash
from ciharness.gate.forms import Forms, is_button, is_search
from ciharness.gate.observation import Observation, Screen, Widget
from ciharness.gate.persistence import sent_as, sent_pairs
from ciharness.gate.rules import buttons
from ciharness.gate.rules.filling import Filling, carried, give
from ciharness.gate.tab import Unreachable
from ciharness.gate.trial import Outcome, Trial, accuse, alive, unsure
from ciharness.gate.values import Entry

FILTERS = "The list shows only the rows that match."
MOST_WORDS_TRIED = 4


def search_button(trial: Trial) -> Widget | None:
    owner = Forms(trial.screen).owner(trial.screen.current(trial.widget) or trial.widget)
    return owner if owner and is_search(owner) else None


def is_idle_filter(trial: Trial, entry: Entry) -> bool:
    """Whether the address or a request called the field's value a filter, while the list stayed as it was."""
    widget, start, end = trial.widget, trial.seen[0].before, trial.seen[-1].after
    calls = [call for seen in trial.seen for call in seen.calls]
    if widget.row or widget.pager or len(data_rows(start)) < 2 or any(call.writes for call in calls):
        return False
    if any(_results(trial, seen.after) != _results(trial, start) or _shows_elsewhere(seen) for seen in trial.seen):
        return False
    old, new = (set(parse_qsl(screen.url.rpartition("?")[2])) for screen in (start, end))
    pairs = [*((words.spaced(name), value) for name, value in new - old), *sent_pairs(calls)]
    packed = [name for name, value in new - old if widget.field and f'"{widget.field}"' in value]
    return any(words.SEARCH.match(name) for name in [*sent_as(entry, pairs), *packed])


async def narrow(trial: Trial) -> Outcome:
    widget = trial.widget
    start, button = trial.screen, search_button(trial)
    if start.rows and not data_rows(start) and not trial.careful:
        return unsure("the list is empty", retry=True)
    sent = acted = False
    tried = set()
    # A value that every row matches proves nothing, so a choice is given several.
    for attempt in range(1 if widget.kind == "text" and widget.type in ("text", "search") else 4):
        entry, seen = await _give_filter(trial, attempt)
        if entry is None:
            return unsure("it offers nothing to choose")
        tried.add(entry.label)
        steps = [seen]
        if _results(trial, seen.after) == _results(trial, start) and not crash(seen):
            steps += await _apply(trial, button)
        if any(map(crash, steps)):
            return unsure("it failed")
        if _results(trial, trial.screen) != _results(trial, start) or any(map(_shows_elsewhere, steps)):
            await undo(trial, widget, button if len(steps) > 1 else None)
            return alive("changed the list")
        sent |= any(carried([entry], replace(step, events=[])) and step.calls for step in steps)
        acted |= any(trial.effects(step) for step in steps)
    starts_empty = not data_rows(start) or not any(line.row and line.layer == widget.layer for line in start.lines)
    if widget.kind == "text" and trial.careful and starts_empty and await _finds_a_known_word(trial, button):
        return alive("changed the list")
    await undo(trial, widget, button)
    if widget.kind == "select" and len(tried) < 2:
        return alive("its value was sent") if sent else unsure("every row may match its only option")
    return _unfiltered(trial, button, rows=len(data_rows(start)), sent=sent, acted=acted)


async def _finds_a_known_word(trial: Trial, button: Widget | None) -> bool:
    """A search that starts with no results has none for a made-up word either. The page's own words may match."""
    start, hands = _results(trial, trial.screen), trial.hands
    names = [w.name for w in trial.screen.widgets if w.name and not w.is_field and (w.kind == "link" or w.menu)]
    for word in list(dict.fromkeys(name[:2] for name in names))[:MOST_WORDS_TRIED]:
        widget = trial.now()
        trial.own(await hands.during(widget, partial(hands.type, widget, word)))
        if _results(trial, trial.screen) == start:
            await _apply(trial, button)
        if _results(trial, trial.screen) != start:
            return True
    return False


def _results(trial: Trial, screen: Screen) -> list[str]:
    """A filter in a side bar may narrow the side bar, and any filter a list of links or of boxes to tick."""
    widget, noise = trial.widget, trial.stage.noise
    beside = [
        line.text for line in screen.lines if widget.shell and line.zone == "shell" and line.slot not in noise.slots
    ]
    choices = [other.name for other in screen.widgets if other.kind in ("link", "checkbox", "radio") and other.name]
    return [*listed(screen, noise), *beside, *choices]


def _shows_elsewhere(seen: Observation) -> bool:
    """A filter's results may be a chart, a dialog or another page."""
    return bool(seen.new_layers) or left_page(seen) or any(kind == "canvas" for kind, _ in seen.events)


async def _give_filter(trial: Trial, attempt: int) -> tuple[Entry | None, Observation]:
    widget, hands = trial.now(), trial.hands
    extremes = {"number": ("999999", "0"), "date": ("2999-01-01", "1990-01-01"), "month": ("2999-01", "1990-01")}
    if widget.type in extremes:
        value = extremes[widget.type][attempt % 2]
        entry = Entry(widget, value, "number" if widget.type == "number" else "date")
        trial.entries = [entry]
        return entry, trial.own(await hands.during(widget, lambda: hands.type(widget, value)))
    return await give(trial, attempt)


async def _apply(trial: Trial, button: Widget | None) -> list[Observation]:
    """Presses the search button, or Enter. What the button does wrong is for its own trial to find."""
    before = listed(trial.screen, trial.stage.noise)
    steps = [await trial.prepare(button)] if button and not trial.now(button).disabled else []
    if (
        trial.widget.kind == "text"
        and listed(trial.screen, trial.stage.noise) == before
        and not (steps and steps[0].calls)
    ):
        steps.append(trial.own(await trial.hands.key("Enter", trial.now())))
    return steps


def _unfiltered(trial: Trial, button: Widget | None, *, rows: int, sent: bool, acted: bool) -> Outcome:
    widget = trial.widget
    if rows < 2 or any(call.stopped for seen in trial.seen for call in seen.calls):
        if sent:
            return alive("its value was sent")
        if acted or button or rows or trial.screen.rows:
            return unsure("there are too few rows to filter", retry=True)
    if sent and widget.kind in ("picker", "checkbox", "radio", "slider"):
        return alive("its value was sent")
    if button and not acted and button.key not in trial.stage.working:
        return unsure(f"“{button.label}” does nothing with it")
    if not sent and widget.kind in ("picker", "slider") and not (button and acted):
        return unsure("every row may match the values that the gate chose")
    actual = "The request carries its value, but the same rows come back." if sent else "The same rows stay."
    return accuse(widget, "dead-control", FILTERS, actual, backend=sent)


async def undo(trial: Trial, original: Widget, button: Widget | None) -> None:
    """Brings the rows back for the controls that come next, which is cheaper than loading the page again."""
    hands = trial.hands
    with contextlib.suppress(Unreachable):
        widget = trial.now(original)
        resets = [w for w in trial.screen.reachable if is_button(w) and words.says(w, words.RESET) and not w.row]
        if widget.kind == "text":
            await hands.during(widget, lambda: hands.type(widget, original.value))
            if not button and trial.seen[-1].actor and len(trial.seen) > 1:
                await hands.key("Enter", widget)
        elif widget.tag == "select" or (widget.kind == "select" and original.value):
            await hands.during(widget, lambda: hands.choose(widget, 0, original.value))
        elif resets:
            await trial.prepare(resets[0])
            return
        elif widget.kind == "checkbox":
            await hands.click(widget)
        else:
            await hands.during(widget, lambda: hands.clear(widget))
        if button:
            await trial.prepare(button)


async def search(trial: Trial) -> Outcome:
    noise, start = trial.stage.noise, trial.screen
    fields = [field for field in Forms(start).fields(trial.widget) if not field.disabled and not field.readonly]
    if not fields:
        return await buttons.press(trial)
    if not trial.widget.disabled and not trial.careful and (found := trial.effects(await trial.click())):
        trial.stage.working.add(trial.widget.key)
        return alive(found)
    typed = [field for field in fields if field.kind == "text"]
    chosen = {field.key for field in (fields if trial.careful or not typed else typed[:1])}
    await Filling(trial, lambda screen: [widget for widget in screen.reachable if widget.key in chosen]).run()
    if trial.now().disabled:
        return accuse(
            trial.widget, "dead-control", "It is enabled once its fields are filled in.", "It stays disabled."
        )
    filtered_at_once = listed(trial.screen, noise) != listed(start, noise)
    found = trial.effects(await trial.click())
    for field in fields:
        if field.key in chosen and not trial.careful:
            await undo(trial, field, trial.widget)
    if found:
        trial.stage.working.add(trial.widget.key)
        return alive(found)
    if filtered_at_once:
        return unsure("the list follows the fields without it")
    if start.rows and not data_rows(start):
        return unsure("the list is empty", retry=True)
    return accuse(trial.widget, "dead-control", FILTERS, "With its fields filled in, nothing happens.")
