"""A button does something, once it has something to do."""

import contextlib
from collections.abc import AsyncIterator

from ciharness.gate import words
from ciharness.gate.effects import claims_success, complaint, left_page, listed
from ciharness.gate.faults import crash
from ciharness.gate.forms import Forms, distance, is_button, is_save, is_search
from ciharness.gate.observation import Observation, Widget
from ciharness.gate.rules.filling import Filling, fields_near
from ciharness.gate.rules.links import arrival
from ciharness.gate.tab import Unreachable
from ciharness.gate.trial import MOST_ROWS_TRIED, Outcome, Trial, accuse, alive, unsure

DOES_SOMETHING = "Using it has an effect: on the page, in a request or outside the page."


async def reveal(trial: Trial) -> None:
    if trial.now().disabled:
        await select_row(trial)
    await trial.click()


async def press(trial: Trial) -> Outcome:
    widget = trial.widget
    if words.says(widget, words.BULK) and not widget.row:
        await select_row(trial)
    if widget.active:
        await leave(trial)
    outcome = await _try_rows(trial)
    if outcome and outcome.verdict == "inconclusive" and trial.seen and complaint(trial.seen[-1]):
        outcome = await _with_fields_filled(trial) or outcome
    if outcome is None and trial.screen.current(widget) and await _select_text(trial):
        outcome = await _try_rows(trial)
    now = trial.screen.current(widget)  # A menu's item is gone once it was clicked.
    if outcome is None and now and (trial.careful or now.disabled):
        async for _ in _preconditions(trial):
            if outcome := await _try_rows(trial):
                break
    return outcome or await _without_effect(trial)


async def _with_fields_filled(trial: Trial) -> Outcome | None:
    """A “Reject” may ask for the reason in a field beside it."""
    if trial.widget.row or not fields_near(trial.widget)(trial.screen):
        return None
    await Filling(trial, fields_near(trial.widget)).run()
    return await _try_rows(trial)


async def _try_rows(trial: Trial) -> Outcome | None:
    """None if it did nothing. A row's state may keep its button from working, so the other rows get a turn."""
    outcome = None
    for instance in trial.instances():
        if instance.disabled:
            continue
        seen = await trial.commit(instance)
        if not (found := trial.effects(seen)):
            if not trial.careful:
                break
            continue
        outcome = await arrival(trial, seen) or judge_write(trial, seen) or alive(found)
        settled = outcome.verdict == "alive" or (outcome.fault and outcome.fault.kind != "not-persisted")
        if settled or crash(seen) or left_page(seen) or not instance.row or not await trial.hands.dismiss():
            break
    return outcome


def judge_write(trial: Trial, seen: Observation) -> Outcome | None:
    """For a control with no form, such as “Approve” or a switch in a row: did what it claims reach the database?"""
    widget, duty = trial.widget, trial.duty
    if any(call.stopped for call in seen.calls) and not trial.stage.session.site.read_only:
        return unsure("it calls another origin, which the gate does not let it reach")
    if not trial.has_database or crash(seen) or words.says(widget, words.LOGOUT):
        return None
    table = duty and duty.writes
    if any(table in (None, change.table) for change in trial.written):
        return alive(f"wrote to {', '.join(sorted({change.table for change in trial.written}))}")
    sent = next((call for call in seen.calls if call.writes), None)
    if not claims_success(seen) and (reason := complaint(seen) or (sent and sent.refused and f"{sent.status}")):
        return unsure(f"the app refused: {reason}") if sent or duty else None
    changes_state = widget.is_field or words.says(widget, words.CHANGE_STATE) or is_save(widget)
    if seen.new_layers or (not sent and (left_page(seen) or _opens_fields(seen))):
        return None
    if table or (changes_state and widget.row and (sent or claims_success(seen))):
        actual = f"{sent} answered {sent.status}" if sent else "Nothing was sent"
        expected = f"It writes to {table}." if table else "The change reaches the database."
        actual += f", and {table or 'the database'} did not change."
        return accuse(trial.culprit, "not-persisted", expected, actual, backend=sent is not None)
    return None


def _opens_fields(seen: Observation) -> bool:
    before, after = (
        [(w.ref, w.value) for w in screen.widgets if w.kind == "text"] for screen in (seen.before, seen.after)
    )
    return bool(set(after) - set(before))


async def _preconditions(trial: Trial) -> AsyncIterator[None]:
    """Yields after each change to the page that may give the button something to do."""
    if not trial.widget.row and await select_row(trial):
        yield
    if fields_near(trial.widget)(trial.screen):
        await Filling(trial, fields_near(trial.widget)).run()
        yield
    if not trial.careful:
        return
    for sibling in _siblings(trial)[:3]:
        with contextlib.suppress(Unreachable):
            seen = await trial.prepare(sibling)
            if left_page(seen) or (seen.new_layers and not await trial.hands.dismiss()):
                return
            if trial.screen.current(trial.widget) not in trial.screen.reachable:
                return
        if trial.effects(seen) and not seen.new_layers:
            yield
    await trial.hands.run("scrollDown")
    yield


async def _select_text(trial: Trial) -> bool:
    """The buttons of a rich-text editor work on what is selected in it."""
    hands = trial.hands
    editor = next((w for w in trial.screen.reachable if w.type == "editor" and distance(trial.widget, w) <= 3), None)
    if editor is None:
        return False
    await hands.during(editor, lambda: hands.enter(trial.wish(editor)))
    await hands.key("ControlOrMeta+a")
    return True


def _siblings(trial: Trial) -> list[Widget]:
    widget = trial.now()
    risky = (words.DELETE, words.LOGOUT, words.CANCEL, words.SAVE, words.CONFIRM)
    others = [
        other
        for other in trial.screen.reachable
        if other.kind == widget.kind
        and other.key != widget.key
        and (other.row, other.layer, other.shell) == (widget.row, widget.layer, widget.shell)
        and not other.disabled
        and distance(widget, other) <= 1
        and not any(words.says(other, meaning) for meaning in risky)
    ]
    return sorted(others, key=lambda other: (distance(widget, other), abs(other.ref - widget.ref)))


async def leave(trial: Trial) -> bool:
    """Makes another of its group the active one."""
    for sibling in [other for other in _siblings(trial) if not other.active][:2]:
        with contextlib.suppress(Unreachable):
            if (await trial.prepare(sibling)).new_layers:
                await trial.hands.dismiss()
            if not trial.now().active:
                return True
    return False


def _row_boxes(trial: Trial) -> list[Widget]:
    boxes = (widget for widget in trial.screen.reachable if widget.kind == "checkbox" and widget.row)
    return [box for box in boxes if not box.disabled and "switch" not in box.classes.lower()]


async def select_row(trial: Trial) -> bool:
    boxes = _row_boxes(trial)
    if not boxes or any(box.value for box in boxes):
        return False
    await trial.prepare(boxes[-1])
    return True


async def _without_effect(trial: Trial) -> Outcome:
    widget = trial.screen.current(trial.widget) or trial.widget
    clicks = [seen for seen in trial.seen if seen.actor and seen.actor.key == widget.key]
    # What the gate filled in to help it may have disabled it, after it had its chance.
    had_its_chance = any(seen.actor and not seen.actor.disabled and seen.before is not seen.after for seen in clicks)
    if widget.disabled and not had_its_chance:
        return await _never_enabled(trial)
    if widget.active:
        return unsure("it is the active one already, and no other could take its place")
    if words.says(widget, words.CLOSE_OTHERS):
        return unsure("there may be nothing else open for it to close")
    if not widget.menu and any(seen.restyled for seen in clicks):
        return unsure("only its own look changed")
    if widget.kind in ("pointer", "double-click") and not (widget.testid or widget.handled):
        return unsure("only the cursor marks it as a control, and a click does nothing")
    may_steer = trial.careful and trial.stage.session.tab.has_timers and widget in trial.screen.reachable
    if may_steer and await _steers_timers(trial):
        return alive("changed what the page does by itself")
    return accuse(widget, "dead-control", DOES_SOMETHING, "Nothing happens.")


async def _never_enabled(trial: Trial) -> Outcome:
    """A button may be disabled for good reasons. One that acts on ticked rows has none, once each was ticked."""
    boxes = _row_boxes(trial)
    if trial.widget.row or not boxes or not any(words.says(trial.widget, m) for m in (words.BULK, words.DELETE)):
        return Outcome("not-driven", "it stayed disabled")
    for box in [box for box in boxes if box.value]:
        await trial.prepare(box)
    alone = [box for box in boxes[:MOST_ROWS_TRIED] for _ in ("tick", "untick")] if trial.careful else []
    for box in alone + boxes[:2]:
        await trial.prepare(box)
        if not trial.now().disabled:
            return await _try_rows(trial) or accuse(trial.widget, "dead-control", DOES_SOMETHING, "Nothing happens.")
    return accuse(trial.widget, "dead-control", "It is enabled once rows are ticked.", "It stays disabled.")


async def _steers_timers(trial: Trial) -> bool:
    """Whether it pauses or resumes a clock or a poll. An odd number of clicks lies between the two looks."""

    async def tick() -> tuple[bool, set[str]]:
        tab = trial.stage.session.tab
        seen = await tab.watch(None, lambda: tab.call("tick"))
        return seen.before.text != seen.after.text, {call.path for call in seen.calls}

    before = await tick()
    await trial.click()
    return await tick() != before


async def reset(trial: Trial) -> Outcome:
    filling = Filling(trial, lambda screen: _resettable(fields_near(trial.widget)(screen), trial.careful))
    if not filling.fields(trial.screen) or words.RESET_OTHER.search(trial.widget.name):
        return await press(trial)
    await filling.run()
    filled = filling.held()
    if trial.now().disabled or not filled:
        return await press(trial)
    seen = await trial.commit()
    kept = {w.ref: w.value for w in seen.after.widgets}
    was = {w.ref: w.value for w in seen.before.widgets}
    if any(kept.get(entry.widget.ref) != was.get(entry.widget.ref) for entry in filled):
        return alive("put the fields back")
    forms, noise = Forms(seen.after), trial.stage.noise
    of_a_search = any((owner := forms.owner(entry.widget)) and is_search(owner) for entry in filled)
    cleared_other = not of_a_search and listed(seen.before, noise) != listed(seen.after, noise)
    if trial.written or trial.confirmer or cleared_other:
        return alive(trial.effects(seen))
    if not is_button(trial.widget) or trial.widget.row:
        return await press(trial)
    return accuse(trial.widget, "dead-control", "It puts the fields back as they were.", "They keep what was entered.")


def _resettable(fields: list[Widget], careful: bool) -> list[Widget]:
    """One typed field shows it, and is the quickest to fill."""
    typed = [field for field in fields if field.kind == "text" and not field.readonly and not field.disabled]
    return fields if careful or not typed else typed[:1]
