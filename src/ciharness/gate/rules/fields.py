"""A field's value goes somewhere, and a filter filters."""

import contextlib
from dataclasses import replace

from ciharness.gate import words
from ciharness.gate.effects import data_rows, left_page, listed
from ciharness.gate.faults import crash
from ciharness.gate.forms import Forms, distance, is_button, is_search, looks_like_filter
from ciharness.gate.observation import Observation, Widget
from ciharness.gate.persistence import sent_as, sent_pairs
from ciharness.gate.rules import buttons
from ciharness.gate.rules.filling import Filling, same_group
from ciharness.gate.rules.links import arrival
from ciharness.gate.rules.saving import judge_save
from ciharness.gate.tab import Unreachable
from ciharness.gate.trial import Outcome, Trial, accuse, alive, confirmation, unsure
from ciharness.gate.values import Entry

GOES_SOMEWHERE = "Its value reaches the page, a request or the browser's storage."
FILTERS = "The list shows only the rows that match."


async def reveal(trial: Trial) -> None:
    await _give(trial, 0)
    if trial.widget.kind == "text":
        await trial.hands.key("Enter", trial.now())


async def _give(trial: Trial, attempt: int) -> tuple[Entry | None, Observation]:
    widget, hands = trial.now(), trial.hands
    given: list[Entry | None] = []

    async def act() -> None:
        given.append(await hands.enter(trial.wish(widget, attempt=attempt), widget.value))

    before = trial.stage.session.site.dump()
    seen = await hands.during(widget, act)
    trial.compare(before)
    entry, now = given[0], seen.after.current(widget)
    if entry and entry.trace == "text" and now and now.value not in ("", widget.value):
        entry = replace(entry, value=now.value)  # The page may tidy what is typed.
    trial.entries = [entry] if entry else []
    return entry, trial.own(seen)


def _search_button(trial: Trial) -> Widget | None:
    owner = Forms(trial.screen).owner(trial.screen.current(trial.widget) or trial.widget)
    return owner if owner and is_search(owner) else None


async def enter(trial: Trial) -> Outcome:
    widget = trial.widget
    if widget.readonly:
        seen = await trial.click()
        return alive(trial.effects(seen) or "shows a value that cannot be edited")
    if _search_button(trial) or (looks_like_filter(widget) and not widget.row):
        return await _filter(trial)
    for attempt in range(3 if trial.careful else 1):
        entry, seen = await _give(trial, attempt)
        if entry is None:
            return unsure("it offers nothing to choose")
        if outcome := await _goes_somewhere(trial, entry, seen):
            return outcome
    if widget.pager:
        return unsure("there are too few rows for it to matter")
    return await _used_by_a_button(trial) or _accuse_field(trial)


def _accuse_field(trial: Trial) -> Outcome:
    states = (screen.current(trial.widget) for seen in trial.seen for screen in (seen.before, seen.after))
    if len({widget.value for widget in states if widget}) == 1:
        return accuse(
            trial.widget, "dead-control", "It takes the value that it is given.", "Its value does not change."
        )
    return accuse(trial.widget, "dead-control", GOES_SOMEWHERE, "Nothing else changes, and nothing is sent.")


async def _goes_somewhere(trial: Trial, entry: Entry, seen: Observation) -> Outcome | None:
    widget = trial.widget
    found = trial.effects(seen)
    if widget.kind == "text" and not any(call.writes for call in seen.calls) and trial.screen.current(widget):
        had_rows = len(data_rows(seen.before))
        if len(data_rows(seen.after)) < had_rows:
            await _undo(trial, widget, None)
            return alive("narrowed the list")
        for key in ("Enter", "Tab"):  # Some fields act only once they are submitted, or left.
            pressed = await trial.commit(trial.now(), key=key)
            if more := trial.effects(replace(pressed, actor=widget)):
                added = any(entry.value in row for row in pressed.after.rows.values())
                if added or any(call.writes for call in pressed.calls):
                    return replace(judge_save(trial, pressed, [entry]), retry=False)
                return await arrival(trial, pressed) or alive(more)
            if found:
                break
    if not found:
        return None
    return buttons.judge_write(trial, seen) or alive(found)


async def _used_by_a_button(trial: Trial) -> Outcome | None:
    """Some button nearby may read it, as “Add to cart” reads a quantity and “Export” the rows that are ticked."""
    widget = trial.screen.current(trial.widget) or trial.widget
    risky = (words.DELETE, words.LOGOUT, words.CANCEL, words.RESET)
    near = [
        other
        for other in trial.screen.reachable
        if is_button(other) and other.layer == widget.layer and other.row in (0, widget.row) and not other.shell
    ]
    ticks = widget.kind == "checkbox" and bool(widget.row or widget.header)
    if ticks and any(
        words.says(other, words.BULK) or (words.says(other, words.DELETE) and not other.row) for other in near
    ):
        return alive("selects rows for an action on several")
    closest = min((distance(widget, other) for other in near), default=0)
    near = [
        w
        for w in near
        if distance(widget, w) <= closest and not w.disabled and not any(words.says(w, no) for no in risky)
    ]
    worked = False
    for button in near[:3]:
        with contextlib.suppress(Unreachable):
            seen = await trial.prepare(button)
            if agree := confirmation(seen):
                seen = seen.then(await trial.prepare(agree))
            if _carried(trial.entries, seen):
                return alive(f"“{button.label}” used its value")
            if trial.effects(seen) and not (seen.new_layers or left_page(seen) or words.says(button, words.EDIT)):
                worked = worked or widget.kind != "checkbox" or await _depends_on_tick(trial, button, seen)
            if left_page(seen) or (seen.new_layers and not await trial.hands.dismiss()):
                break
    return unsure("a button beside it may use its value") if worked and closest <= 3 else None


async def _depends_on_tick(trial: Trial, button: Widget, first: Observation) -> bool:
    """Whether the button does something else once the box is the other way."""

    def result(seen: Observation) -> object:
        return listed(seen.after, trial.stage.noise), [(call.url, call.sent) for call in seen.calls], seen.events

    await trial.prepare(trial.widget)
    return result(await trial.prepare(button)) != result(first)


def _carried(entries: list[Entry], seen: Observation) -> bool:
    said = (
        [detail for _, detail in seen.events]
        + [line.text for line in seen.new_lines]
        + [seen.after.url, seen.after.storage]
    )
    values = [entry.label or entry.value for entry in entries if entry.trace != "flag"]
    sent = any(sent_as(entry, sent_pairs(seen.calls)) for entry in entries if entry.trace != "flag")
    return sent or any(len(value) > 1 and value in text for value in values for text in said)


async def _filter(trial: Trial) -> Outcome:
    widget, noise = trial.widget, trial.stage.noise
    start, button = trial.screen, _search_button(trial)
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
        if listed(seen.after, noise) == listed(start, noise) and not crash(seen):
            steps += await _apply(trial, button)
        if any(map(crash, steps)):
            return unsure("it failed")
        if listed(trial.screen, noise) != listed(start, noise) or any(map(_shows_elsewhere, steps)):
            await _undo(trial, widget, button if len(steps) > 1 else None)
            return alive("changed the list")
        sent |= any(_carried([entry], replace(step, events=[])) and step.calls for step in steps)
        acted |= any(trial.effects(step) for step in steps)
    await _undo(trial, widget, button)
    if widget.kind == "select" and len(tried) < 2:
        return alive("its value was sent") if sent else unsure("every row may match its only option")
    return _unfiltered(trial, button, rows=len(data_rows(start)), sent=sent, acted=acted)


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
    return await _give(trial, attempt)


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


async def _undo(trial: Trial, original: Widget, button: Widget | None) -> None:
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
            await _undo(trial, field, trial.widget)
    if found:
        trial.stage.working.add(trial.widget.key)
        return alive(found)
    if filtered_at_once:
        return unsure("the list follows the fields without it")
    if start.rows and not data_rows(start):
        return unsure("the list is empty", retry=True)
    return accuse(trial.widget, "dead-control", FILTERS, "With its fields filled in, nothing happens.")


async def toggle(trial: Trial) -> Outcome:
    widget = trial.widget
    if widget.kind == "radio" and widget.value:
        among = trial.screen.reachable
        group = [w for w in among if w.kind == "radio" and w.ref != widget.ref and same_group(widget, w, among)]
        if other := next((other for other in group if not other.disabled), None):
            await trial.prepare(other)
        if trial.now().value:
            return unsure("it is chosen already, and no other could take its place")
    if _search_button(trial):
        return await _filter(trial)
    seen = await trial.commit()
    trial.entries = [Entry(widget, "on", "flag")]
    if found := trial.effects(seen):
        outcome = buttons.judge_write(trial, seen) or alive(found)
        narrowed = len(data_rows(seen.after)) < len(data_rows(seen.before))
        if narrowed and widget.kind == "checkbox" and not widget.row and not trial.written:
            await _undo(trial, widget, None)
        return outcome
    if widget.kind == "radio" and trial.careful and not data_rows(trial.screen) and trial.screen.rows:
        return unsure("the list is empty")
    return await _used_by_a_button(trial) or _accuse_field(trial)
