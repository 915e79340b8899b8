"""A button does something, once it has something to do."""

import contextlib
from collections.abc import AsyncIterator

from ciharness.browser import words
from ciharness.browser.effects import claims_success, complaint, left_page, listed
from ciharness.browser.forms import Forms, distance, is_button, is_save, is_search
from ciharness.browser.page import Unreachable
from ciharness.browser.snapshot import Observation, Widget
from ciharness.gate.attempt import MOST_ROWS_TRIED, Attempt, Judgement, accuse, alive, unsure
from ciharness.gate.checks.faults import crash
from ciharness.gate.rules.filling import Filling, fields_near
from ciharness.gate.rules.links import arrival

DOES_SOMETHING = "Using it has an effect: on the page, in a request or outside the page."


async def reveal(attempt: Attempt) -> None:
    if attempt.now().disabled:
        await select_row(attempt)
    await attempt.click()


async def press(attempt: Attempt) -> Judgement:
    widget = attempt.widget
    if words.says(widget, words.BULK) and not widget.row:
        await select_row(attempt)
    if widget.active:
        await leave(attempt)
    outcome = await _try_rows(attempt)
    if outcome and outcome.verdict == "inconclusive" and attempt.seen and complaint(attempt.seen[-1]):
        outcome = await _with_fields_filled(attempt) or outcome
    if outcome is None and attempt.screen.current(widget) and await _select_text(attempt):
        outcome = await _try_rows(attempt)
    now = attempt.screen.current(widget)  # A menu's item is gone once it was clicked.
    if outcome is None and now and (attempt.careful or now.disabled):
        async for _ in _preconditions(attempt):
            if outcome := await _try_rows(attempt):
                break
    return outcome or await _without_effect(attempt)


async def _with_fields_filled(attempt: Attempt) -> Judgement | None:
    """A “Reject” may ask for the reason in a field beside it."""
    if attempt.widget.row or not fields_near(attempt.widget)(attempt.screen):
        return None
    await Filling(attempt, fields_near(attempt.widget)).run()
    return await _try_rows(attempt)


async def _try_rows(attempt: Attempt) -> Judgement | None:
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
        outcome = await arrival(attempt, seen) or judge_write(attempt, seen) or alive(found)
        settled = outcome.verdict == "alive" or (outcome.fault and outcome.fault.kind != "not-persisted")
        if settled or crash(seen) or left_page(seen) or not instance.row or not await attempt.actions.dismiss():
            break
    return outcome


def judge_write(attempt: Attempt, seen: Observation) -> Judgement | None:
    """For a control with no form, such as “Approve” or a switch in a row: did what it claims reach the database?"""
    widget, duty = attempt.widget, attempt.duty
    if any(call.stopped for call in seen.calls) and not attempt.context.session.site.read_only:
        return unsure("it calls another origin, which the gate does not let it reach")
    if not attempt.has_database or crash(seen) or words.says(widget, words.LOGOUT):
        return None
    table = duty and duty.writes
    if any(table in (None, change.table) for change in attempt.written):
        return alive(f"wrote to {', '.join(sorted({change.table for change in attempt.written}))}")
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
        return accuse(attempt.culprit, "not-persisted", expected, actual, backend=sent is not None)
    return None


def _opens_fields(seen: Observation) -> bool:
    before, after = (
        [(w.ref, w.value) for w in screen.widgets if w.kind == "text"] for screen in (seen.before, seen.after)
    )
    return bool(set(after) - set(before))


async def _preconditions(attempt: Attempt) -> AsyncIterator[None]:
    """Yields after each change to the page that may give the button something to do."""
    if not attempt.widget.row and await select_row(attempt):
        yield
    if fields_near(attempt.widget)(attempt.screen):
        await Filling(attempt, fields_near(attempt.widget)).run()
        yield
    if not attempt.careful:
        return
    for sibling in _siblings(attempt)[:3]:
        with contextlib.suppress(Unreachable):
            seen = await attempt.prepare(sibling)
            if left_page(seen) or (seen.new_layers and not await attempt.actions.dismiss()):
                return
            if attempt.screen.current(attempt.widget) not in attempt.screen.reachable:
                return
        if attempt.effects(seen) and not seen.new_layers:
            yield
    await attempt.actions.run("scrollDown")
    yield


async def _select_text(attempt: Attempt) -> bool:
    """The buttons of a rich-text editor work on what is selected in it."""
    actions = attempt.actions
    editor = next(
        (w for w in attempt.screen.reachable if w.type == "editor" and distance(attempt.widget, w) <= 3), None
    )
    if editor is None:
        return False
    await actions.during(editor, lambda: actions.enter(attempt.wish(editor)))
    await actions.key("ControlOrMeta+a")
    return True


def _siblings(attempt: Attempt) -> list[Widget]:
    widget = attempt.now()
    risky = (words.DELETE, words.LOGOUT, words.CANCEL, words.SAVE, words.CONFIRM)
    others = [
        other
        for other in attempt.screen.reachable
        if other.kind == widget.kind
        and other.key != widget.key
        and (other.row, other.layer, other.shell) == (widget.row, widget.layer, widget.shell)
        and not other.disabled
        and distance(widget, other) <= 1
        and not any(words.says(other, meaning) for meaning in risky)
    ]
    return sorted(others, key=lambda other: (distance(widget, other), abs(other.ref - widget.ref)))


async def leave(attempt: Attempt) -> bool:
    """Makes another of its group the active one."""
    for sibling in [other for other in _siblings(attempt) if not other.active][:2]:
        with contextlib.suppress(Unreachable):
            if (await attempt.prepare(sibling)).new_layers:
                await attempt.actions.dismiss()
            if not attempt.now().active:
                return True
    return False


def _row_boxes(attempt: Attempt) -> list[Widget]:
    boxes = (widget for widget in attempt.screen.reachable if widget.kind == "checkbox" and widget.row)
    return [box for box in boxes if not box.disabled and "switch" not in box.classes.lower()]


async def select_row(attempt: Attempt) -> bool:
    boxes = _row_boxes(attempt)
    if not boxes or any(box.value for box in boxes):
        return False
    await attempt.prepare(boxes[-1])
    return True


async def _without_effect(attempt: Attempt) -> Judgement:
    widget = attempt.screen.current(attempt.widget) or attempt.widget
    clicks = [seen for seen in attempt.seen if seen.actor and seen.actor.key == widget.key]
    # What the gate filled in to help it may have disabled it, after it had its chance.
    had_its_chance = any(seen.actor and not seen.actor.disabled and seen.before is not seen.after for seen in clicks)
    if widget.disabled and not had_its_chance:
        return await _never_enabled(attempt)
    if widget.active:
        return unsure("it is the active one already, and no other could take its place")
    if words.says(widget, words.CLOSE_OTHERS):
        return unsure("there may be nothing else open for it to close")
    if not widget.menu and any(seen.restyled for seen in clicks):
        return unsure("only its own look changed")
    if widget.kind in ("pointer", "double-click") and not (widget.testid or widget.handled):
        return unsure("only the cursor marks it as a control, and a click does nothing")
    may_steer = attempt.careful and attempt.context.session.tab.has_timers and widget in attempt.screen.reachable
    if may_steer and await _steers_timers(attempt):
        return alive("changed what the page does by itself")
    return accuse(widget, "dead-control", DOES_SOMETHING, "Nothing happens.")


async def _never_enabled(attempt: Attempt) -> Judgement:
    """A button may be disabled for good reasons. One that acts on ticked rows has none, once each was ticked."""
    boxes = _row_boxes(attempt)
    if attempt.widget.row or not boxes or not any(words.says(attempt.widget, m) for m in (words.BULK, words.DELETE)):
        return Judgement("not-driven", "it stayed disabled")
    for box in [box for box in boxes if box.value]:
        await attempt.prepare(box)
    alone = [box for box in boxes[:MOST_ROWS_TRIED] for _ in ("tick", "untick")] if attempt.careful else []
    for box in alone + boxes[:2]:
        await attempt.prepare(box)
        if not attempt.now().disabled:
            return await _try_rows(attempt) or accuse(
                attempt.widget, "dead-control", DOES_SOMETHING, "Nothing happens."
            )
    return accuse(attempt.widget, "dead-control", "It is enabled once rows are ticked.", "It stays disabled.")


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
        return alive("put the fields back")
    forms, noise = Forms(seen.after), attempt.context.noise
    of_a_search = any((owner := forms.owner(entry.widget)) and is_search(owner) for entry in filled)
    cleared_other = not of_a_search and listed(seen.before, noise) != listed(seen.after, noise)
    if attempt.written or attempt.confirmer or cleared_other:
        return alive(attempt.effects(seen))
    if not is_button(attempt.widget) or attempt.widget.row:
        return await press(attempt)
    return accuse(
        attempt.widget, "dead-control", "It puts the fields back as they were.", "They keep what was entered."
    )


def _resettable(fields: list[Widget], careful: bool) -> list[Widget]:
    """One typed field shows it, and is the quickest to fill."""
    typed = [field for field in fields if field.kind == "text" and not field.readonly and not field.disabled]
    return fields if careful or not typed else typed[:1]
