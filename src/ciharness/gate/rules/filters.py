"""A filter filters, by itself or through its search button."""

import contextlib
from dataclasses import replace
from functools import partial
from urllib.parse import parse_qsl

from ciharness.browser import words
from ciharness.browser.effects import data_rows, left_page, listed
from ciharness.browser.forms import Forms, is_button, is_search
from ciharness.browser.page import Unreachable
from ciharness.browser.snapshot import Observation, Screen, Widget
from ciharness.browser.values import AMOUNT, Input
from ciharness.gate.attempt import Attempt, Judgement, accuse, alive, unsure
from ciharness.gate.checks.faults import crash
from ciharness.gate.checks.matching import LOWER_BOUND, UPPER_BOUND
from ciharness.gate.checks.persistence import sent_as, sent_pairs
from ciharness.gate.rules import buttons, choices
from ciharness.gate.rules.filling import Filling, carried, give
from ciharness.gate.rules.searching import Search
from ciharness.messages import message

FILTERS = message("results.filter.expected")
MOST_WORDS_TRIED = 4
EXTREMES = {"number": ("999999", "0"), "date": ("2999-01-01", "1990-01-01"), "month": ("2999-01", "1990-01")}
COMMON_LETTERS = ("e", "a", "an", "1")


def search_button(attempt: Attempt) -> Widget | None:
    owner = Forms(attempt.screen).owner(attempt.screen.current(attempt.widget) or attempt.widget)
    return owner if owner and is_search(owner) else None


def is_idle_filter(attempt: Attempt, entry: Input) -> bool:
    """Whether the address or a request called the field's value a filter, while the list stayed as it was."""
    widget, start, end = attempt.widget, attempt.seen[0].before, attempt.seen[-1].after
    calls = [call for seen in attempt.seen for call in seen.calls]
    if widget.row or widget.pager or len(data_rows(start)) < 2 or any(call.writes for call in calls):
        return False
    if any(
        _results(attempt, seen.after) != _results(attempt, start) or _shows_elsewhere(seen) for seen in attempt.seen
    ):
        return False
    old, new = (set(parse_qsl(screen.url.rpartition("?")[2])) for screen in (start, end))
    pairs = [*((words.spaced(name), value) for name, value in new - old), *sent_pairs(calls)]
    packed = [name for name, value in new - old if widget.field and f'"{widget.field}"' in value]
    return any(words.SEARCH.match(name) for name in [*sent_as(entry, pairs), *packed])


def sets_limit(field: Widget) -> bool:
    """Whether its words name a least or a greatest value, or a range."""
    about = words.hints(field)
    return bool(LOWER_BOUND.search(about) or UPPER_BOUND.search(about) or "range" in field.classes)


def extremes(field: Widget) -> tuple[str, ...]:
    """For a number or a date, a value above every row's and one below."""
    is_amount = (
        field.type == "text" and field.kind == "text" and sets_limit(field) and AMOUNT.search(words.hints(field))
    )
    return EXTREMES.get("number" if is_amount else field.type, ())


async def narrow(attempt: Attempt) -> Judgement:
    widget = attempt.widget
    start, button = attempt.screen, search_button(attempt)
    if start.rows and not data_rows(start) and not attempt.careful:
        return unsure(message("results.empty"), retry=True)
    if widget.kind == "text" and (searched := await _search_for_a_row(attempt, button)):
        return searched
    sent = acted = False
    tried = set()
    # A value that every row matches proves nothing, so a choice is given several.
    is_free_text = widget.kind == "text" and widget.type in ("text", "search") and not extremes(widget)
    for value_set in range(1 if is_free_text else 4):
        entry, seen = await _give_filter(attempt, value_set)
        if entry is None:
            return unsure(message("results.filter.no_choice"))
        tried.add(entry.label)
        steps = [seen]
        if _results(attempt, seen.after) == _results(attempt, start) and not crash(seen):
            steps += await _apply(attempt, button)
        if any(map(crash, steps)):
            return unsure(message("results.failed"))
        if _results(attempt, attempt.screen) != _results(attempt, start) or any(map(_shows_elsewhere, steps)):
            presser = button if len(steps) > 1 else None
            if wrong := await _wrong_choice(attempt, start, presser):
                return wrong
            await undo(attempt, widget, presser)
            return alive(message("results.filter.changed"))
        sent |= any(carried([entry], replace(step, events=[])) and step.calls for step in steps)
        acted |= any(attempt.effects(step) for step in steps)
    starts_empty = not data_rows(start) or not any(line.row and line.layer == widget.layer for line in start.lines)
    if widget.kind == "text" and attempt.careful and starts_empty and await _finds_a_known_word(attempt, button):
        return alive(message("results.filter.changed"))
    await undo(attempt, widget, button)
    says_empty = any(words.NO_DATA.match(line.text) for line in attempt.screen.lines if line.layer == widget.layer)
    if widget.kind == "text" and starts_empty and says_empty and not sent:
        return unsure(message("results.filter.starts_empty"), retry=True)
    if widget.kind == "select" and len(tried) < 2:
        return alive(message("results.filter.sent")) if sent else unsure(message("results.filter.one_option"))
    return _unfiltered(attempt, button, rows=len(data_rows(start)), sent=sent, acted=acted)


async def _search_for_a_row(attempt: Attempt, button: Widget | None) -> Judgement | None:
    original, search = attempt.now(), Search(attempt, partial(_apply, attempt, button))
    outcome = await search.run()
    if search.steps and not (outcome and outcome.fault) and not any(map(crash, search.steps)):
        if any(map(_shows_elsewhere, search.steps)):
            outcome = outcome or alive(message("results.filter.changed"))
        await undo(attempt, original, button if search.submits else None)
    return outcome


async def search_again(attempt: Attempt) -> Judgement:
    """For a field that was seen to work, on another page of its list."""
    return await _search_for_a_row(attempt, search_button(attempt)) or alive(message("results.filter.changed"))


async def _wrong_choice(attempt: Attempt, start: Screen, button: Widget | None) -> Judgement | None:
    kind = attempt.widget.kind
    if left_page(attempt.seen[-1]) or kind not in ("select", "radio", "checkbox") or attempt.widget.pager:
        return None
    if kind == "select":
        return await choices.try_options(attempt, button)
    return None if attempt.widget.value else choices.judge_press(attempt, start, attempt.screen)


async def _finds_a_known_word(attempt: Attempt, button: Widget | None) -> bool:
    """A search that starts with no results has none for a made-up word either. The page's own words may match."""
    start, actions = _results(attempt, attempt.screen), attempt.actions
    names = [w.name for w in attempt.screen.widgets if w.name and not w.is_field and (w.kind == "link" or w.menu)]
    stored = sorted(text for text in attempt.context.session.site.texts if text.isalpha())
    guesses = [*list(dict.fromkeys(name[:2] for name in names))[:MOST_WORDS_TRIED], *COMMON_LETTERS]
    for word in [*guesses, *stored[:: len(stored) // MOST_WORDS_TRIED + 1]]:
        widget = attempt.now()
        attempt.own(await actions.during(widget, partial(actions.type, widget, word)))
        if _results(attempt, attempt.screen) == start:
            await _apply(attempt, button)
        if _results(attempt, attempt.screen) != start:
            return True
    return False


def _results(attempt: Attempt, screen: Screen) -> list[str]:
    """A filter in a side bar may narrow the side bar, and any filter a list of links or of boxes to tick."""
    widget, noise = attempt.widget, attempt.context.noise
    beside = [
        line.text for line in screen.lines if widget.shell and line.zone == "shell" and line.slot not in noise.slots
    ]
    ticks = [other.name for other in screen.widgets if other.kind in ("link", "checkbox", "radio") and other.name]
    # A button that typing brings, such as a cross, is no result.
    buttons = [key for key, other in attempt.context.opened.distinct.items() if is_button(other) and other.name]
    return [*listed(screen, noise), *beside, *ticks, *(key for key in buttons if screen.instances(key))]


def _shows_elsewhere(seen: Observation) -> bool:
    """A filter's results may be a chart, a dialog or another page."""
    return bool(seen.new_layers) or left_page(seen) or any(kind == "canvas" for kind, _ in seen.events)


async def _give_filter(attempt: Attempt, value_set: int) -> tuple[Input | None, Observation]:
    widget, actions = attempt.now(), attempt.actions
    if values := extremes(widget):
        value = values[value_set % 2]
        entry = Input(widget, value, "number" if value.isdecimal() else "date")
        attempt.entries = [entry]
        return entry, attempt.own(await actions.during(widget, lambda: actions.type(widget, value)))
    return await give(attempt, value_set)


async def _apply(attempt: Attempt, button: Widget | None) -> list[Observation]:
    """Presses the search button, or Enter. What the button does wrong is for its own attempt to find."""
    before = listed(attempt.screen, attempt.context.noise)
    steps = [await attempt.prepare(button)] if button and not attempt.now(button).disabled else []
    if (
        attempt.widget.kind == "text"
        and listed(attempt.screen, attempt.context.noise) == before
        and not (steps and steps[0].calls)
    ):
        steps.append(attempt.own(await attempt.actions.key("Enter", attempt.now())))
    return steps


def _unfiltered(attempt: Attempt, button: Widget | None, *, rows: int, sent: bool, acted: bool) -> Judgement:
    widget = attempt.widget
    if rows < 2 or any(call.stopped for seen in attempt.seen for call in seen.calls):
        if sent:
            return alive(message("results.filter.sent"))
        if acted or button or rows or attempt.screen.rows:
            return unsure(message("results.filter.few"), retry=True)
    if sent and widget.kind in ("picker", "checkbox", "radio", "slider"):
        return alive(message("results.filter.sent"))
    if button and not acted and button.key not in attempt.context.working:
        return unsure(message("results.filter.unused", button=button.label))
    if not sent and widget.kind in ("picker", "slider") and not (button and acted):
        return unsure(message("results.filter.all_match"))
    actual = message("results.same_rows_sent") if sent else message("results.same_rows")
    return accuse(widget, "dead-control", FILTERS, actual, backend=sent)


async def undo(attempt: Attempt, original: Widget, button: Widget | None) -> None:
    """Brings the rows back for the controls that come next, which is cheaper than loading the page again."""
    actions = attempt.actions
    with contextlib.suppress(Unreachable):
        widget = attempt.now(original)
        resets = [w for w in attempt.screen.reachable if is_button(w) and words.says(w, words.RESET) and not w.row]
        if widget.kind == "text":
            await actions.during(widget, lambda: actions.type(widget, original.value))
            if not button and attempt.seen[-1].actor and len(attempt.seen) > 1:
                await actions.key("Enter", widget)
        elif widget.tag == "select" or (widget.kind == "select" and original.value):
            await actions.during(widget, lambda: actions.choose(widget, 0, original.value))
        elif resets:
            await attempt.prepare(resets[0])
            return
        elif widget.kind == "checkbox":
            await actions.click(widget)
        else:
            await actions.during(widget, lambda: actions.clear(widget))
        if button:
            await attempt.prepare(button)


async def search(attempt: Attempt) -> Judgement:
    noise, start = attempt.context.noise, attempt.screen
    fields = [field for field in Forms(start).fields(attempt.widget) if not field.disabled and not field.readonly]
    if not fields:
        return await buttons.press(attempt)
    if not attempt.widget.disabled and not attempt.careful and (found := attempt.effects(await attempt.click())):
        attempt.context.working.add(attempt.widget.key)
        return alive(found)
    typed = [field for field in fields if field.kind == "text"]
    chosen = {field.key for field in (fields if attempt.careful or not typed else typed[:1])}
    await Filling(attempt, lambda screen: [widget for widget in screen.reachable if widget.key in chosen]).run()
    if attempt.now().disabled:
        return accuse(
            attempt.widget, "dead-control", message("results.filter.enables"), message("results.filter.disabled")
        )
    filtered_at_once = listed(attempt.screen, noise) != listed(start, noise)
    found = attempt.effects(await attempt.click())
    for field in fields:
        if field.key in chosen and not attempt.careful:
            await undo(attempt, field, attempt.widget)
    if found:
        attempt.context.working.add(attempt.widget.key)
        return alive(found)
    if filtered_at_once:
        return unsure(message("results.filter.needless"))
    if start.rows and not data_rows(start):
        return unsure(message("results.empty"), retry=True)
    return accuse(attempt.widget, "dead-control", FILTERS, message("results.filter.idle"))
