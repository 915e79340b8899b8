"""A field's value goes somewhere."""

import contextlib
from dataclasses import replace

from ciharness.gate import words
from ciharness.gate.effects import complaint, data_rows, left_page, listed
from ciharness.gate.forms import distance, is_button, looks_like_filter
from ciharness.gate.observation import Observation, Widget
from ciharness.gate.rules import buttons
from ciharness.gate.rules.filling import carried, give, same_group
from ciharness.gate.rules.filters import is_idle_filter, narrow, search_button, undo
from ciharness.gate.rules.links import arrival
from ciharness.gate.rules.saving import judge_save
from ciharness.gate.tab import Unreachable
from ciharness.gate.trial import Outcome, Trial, accuse, alive, confirmation, unsure
from ciharness.gate.values import Entry

GOES_SOMEWHERE = "Its value reaches the page, a request or the browser's storage."


async def reveal(trial: Trial) -> None:
    await give(trial, 0)
    if trial.widget.kind == "text":
        await trial.hands.key("Enter", trial.now())


async def enter(trial: Trial) -> Outcome:
    widget = trial.widget
    if widget.readonly:
        seen = await trial.click()
        return alive(trial.effects(seen) or "shows a value that cannot be edited")
    if search_button(trial) or (looks_like_filter(widget) and not widget.row):
        return await narrow(trial)
    for attempt in range(3 if trial.careful else 1):
        entry, seen = await give(trial, attempt)
        if entry is None:
            return unsure("it offers nothing to choose")
        if outcome := await _goes_somewhere(trial, entry, seen):
            return await narrow(trial) if outcome.verdict == "alive" and is_idle_filter(trial, entry) else outcome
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
            await undo(trial, widget, None)
            return alive("narrowed the list")
        for key in ("Enter", "Tab"):  # Some fields act only once they are submitted, or left.
            pressed = await trial.commit(trial.now(), key=key)
            if _loses_edit(widget, entry, pressed):
                return accuse(widget, "dead-control", GOES_SOMEWHERE, "The edit ends, and the old value stays.")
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


def _loses_edit(editor: Widget, entry: Entry, pressed: Observation) -> bool:
    """Whether a row's own editor closed, and what was typed is nowhere."""
    closed = editor.row and pressed.after.current(editor) is None and not (left_page(pressed) or pressed.new_layers)
    kept = entry.value.lower() in f"{pressed.after.text} {pressed.after.storage}".lower()
    return (
        bool(closed) and entry.trace == "text" and not (kept or pressed.calls or pressed.events or complaint(pressed))
    )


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
            if carried(trial.entries, seen):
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


async def toggle(trial: Trial) -> Outcome:
    widget = trial.widget
    if widget.kind == "radio" and widget.value:
        among = trial.screen.reachable
        group = [w for w in among if w.kind == "radio" and w.ref != widget.ref and same_group(widget, w, among)]
        if other := next((other for other in group if not other.disabled), None):
            await trial.prepare(other)
        if trial.now().value:
            return unsure("it is chosen already, and no other could take its place")
    if search_button(trial):
        return await narrow(trial)
    seen = await trial.commit()
    trial.entries = [Entry(widget, "on", "flag")]
    if found := trial.effects(seen):
        outcome = buttons.judge_write(trial, seen) or alive(found)
        narrowed = len(data_rows(seen.after)) < len(data_rows(seen.before))
        if narrowed and widget.kind == "checkbox" and not widget.row and not trial.written:
            await undo(trial, widget, None)
        return outcome
    if widget.kind == "radio" and trial.careful and not data_rows(trial.screen) and trial.screen.rows:
        return unsure("the list is empty")
    return await _used_by_a_button(trial) or _accuse_field(trial)
