"""A field's value goes somewhere."""

import contextlib
from dataclasses import replace

from ciharness.browser import words
from ciharness.browser.actions import NO_CHOICE
from ciharness.browser.effects import claims_success, complaint, data_rows, left_page, listed
from ciharness.browser.forms import Forms, distance, is_button, looks_like_filter
from ciharness.browser.page import Unreachable
from ciharness.browser.snapshot import Observation, Widget
from ciharness.browser.values import Input
from ciharness.gate.attempt import Attempt, Judgement, accuse, alive, confirmation, unsure
from ciharness.gate.checks.listing import listings
from ciharness.gate.checks.matching import may_hide_nothing
from ciharness.gate.checks.short_lists import fits_one_page, passes_every_row
from ciharness.gate.rules import preconditions, writing
from ciharness.gate.rules.filling import carried, give, same_group
from ciharness.gate.rules.filters import extremes, is_idle_filter, narrow, search_button, sets_limit, undo
from ciharness.gate.rules.links import arrival
from ciharness.gate.rules.save_outcome import judge_save
from ciharness.gate.rules.state_change import judge_write
from ciharness.gate.rules.unresponsive_field import lost_focus
from ciharness.messages import message

GOES_SOMEWHERE = message("controls.expected.value_used")


async def reveal(attempt: Attempt) -> None:
    await give(attempt, 0)
    if attempt.widget.kind == "text":
        await attempt.actions.key("Enter", attempt.now())


async def enter(attempt: Attempt) -> Judgement:
    widget = attempt.widget
    if widget.readonly:
        seen = await attempt.click()
        return alive(attempt.effects(seen) or message("controls.read_only"))
    if search_button(attempt) or (looks_like_filter(widget) and not widget.row):
        return await narrow(attempt)
    is_limit = sets_limit(widget) and bool(data_rows(attempt.screen))
    if is_limit and (outcome := await _as_limit(attempt)):
        return outcome
    for value_set in range(3 if attempt.careful else 1):
        entry, seen = await give(attempt, value_set)
        if entry is None:
            return unsure(message("controls.no_options"))
        if lost := await lost_focus(attempt, entry):
            return lost
        if widget.kind == "select" and entry.label not in widget.value and _springs_back(attempt, seen):
            return _value_stays(widget)
        if outcome := await _goes_somewhere(attempt, entry, seen):
            return await narrow(attempt) if outcome.verdict == "alive" and is_idle_filter(attempt, entry) else outcome
    if widget.pager:
        return unsure(message("controls.too_few_rows"))
    for key in ("Home", "End") if widget.kind == "slider" else ():  # Every row may pass a limit that moved by a step.
        seen, noise = await attempt.commit(attempt.now(), key=key), attempt.context.noise
        if listed(seen.before, noise) != listed(seen.after, noise):
            return alive(attempt.effects(seen))
    outcome = await _used_by_a_button(attempt) or (None if is_limit else await _as_limit(attempt))
    return outcome or _accuse_field(attempt)


async def _as_limit(attempt: Attempt) -> Judgement | None:
    """A number or a date may filter, and every row pass an ordinary value. None if it turns out to be no filter."""
    widget = attempt.widget
    if widget.row or not extremes(widget) or attempt.screen.current(widget) not in attempt.screen.reachable:
        return None
    trial = replace(attempt, seen=[])
    outcome = await narrow(trial)
    filters = outcome.verdict == "alive" or (outcome.fault and outcome.fault.kind == "wrong-result")
    if not filters or any(call.writes for seen in trial.seen for call in seen.calls):
        return None
    attempt.seen += trial.seen
    return outcome


def _springs_back(attempt: Attempt, seen: Observation) -> bool:
    """Whether a choice or a tick is as it was, and so is all else but a message. A select may be a menu of actions."""
    was = seen.actor
    now = seen.after.current(was) if was else None
    if was is None or now is None or now.value != was.value or (was.kind == "select" and NO_CHOICE.search(was.value)):
        return False
    acts = attempt.written or seen.calls or seen.events or seen.new_layers or left_page(seen) or complaint(seen)
    is_same = listed(seen.before, attempt.context.noise) == listed(seen.after, attempt.context.noise)
    has_value = bool(was.value) if was.kind == "select" else not (was.value or seen.restyled)
    return (
        has_value and is_same and not acts and seen.after.storage == seen.before.storage and _only_tells(attempt, seen)
    )


def _only_tells(attempt: Attempt, seen: Observation) -> bool:
    """A message may as well explain why the value cannot change."""
    return claims_success(seen) or not (attempt.effects(seen) or seen.restyled)


def _value_stays(field: Widget) -> Judgement:
    return accuse(
        field, "dead-control", message("controls.expected.takes_value"), message("controls.actual.value_stays")
    )


def _accuse_field(attempt: Attempt) -> Judgement:
    actors = (seen.actor for seen in attempt.seen if seen.actor and seen.actor.key == attempt.widget.key)
    used = next(actors, attempt.widget)  # It may be that of another row.
    states = (screen.current(used) for seen in attempt.seen for screen in (seen.before, seen.after))
    if len(values := {widget.value for widget in states if widget}) == 1:
        return _value_stays(attempt.widget)
    screen = attempt.screen
    if fits_one_page(attempt.widget, values, screen):
        return unsure(message("controls.too_few_rows"))
    is_empty = not data_rows(screen) and any(words.NO_DATA.match(text) for text in screen.content)
    if is_empty and attempt.widget.kind in ("select", "picker"):  # It may choose a period, of which none has data.
        return unsure(message("controls.too_few_rows"))
    if sets_limit(attempt.widget) and (is_empty or (screen.rows and attempt.widget.kind == "picker")):
        return unsure(message("results.filter.all_match"))
    return accuse(attempt.widget, "dead-control", GOES_SOMEWHERE, message("controls.actual.value_unused"))


async def _goes_somewhere(attempt: Attempt, entry: Input, seen: Observation) -> Judgement | None:
    widget = attempt.widget
    found = attempt.effects(seen)
    if widget.kind == "text" and not any(call.writes for call in seen.calls) and attempt.screen.current(widget):
        had_rows = len(data_rows(seen.before))
        if len(data_rows(seen.after)) < had_rows:
            await undo(attempt, widget, None)
            return alive(message("controls.narrowed"))
        for key in ("Enter", "Tab"):  # Some fields act only once they are submitted, or left.
            pressed = await attempt.commit(attempt.now(), key=key)
            if _loses_edit(widget, entry, pressed):
                return accuse(widget, "dead-control", GOES_SOMEWHERE, message("controls.actual.edit_lost"))
            if more := attempt.effects(replace(pressed, actor=widget)):
                added = any(entry.value in row for row in pressed.after.rows.values())
                if added or any(call.writes for call in pressed.calls):
                    outcome = replace(judge_save(attempt, pressed, [entry]), retry=False)
                    return await writing.followed_by_page(attempt, pressed, outcome)
                return await arrival(attempt, pressed) or alive(more)
            if found:
                break
    if not found:
        return None
    return await judge_write(attempt, seen) or alive(found)


def _loses_edit(editor: Widget, entry: Input, pressed: Observation) -> bool:
    """Whether a row's own editor closed, and what was typed is nowhere."""
    closed = editor.row and pressed.after.current(editor) is None and not (left_page(pressed) or pressed.new_layers)
    kept = entry.value.lower() in f"{pressed.after.text} {pressed.after.storage}".lower()
    return (
        bool(closed) and entry.trace == "text" and not (kept or pressed.calls or pressed.events or complaint(pressed))
    )


async def _used_by_a_button(attempt: Attempt) -> Judgement | None:
    """Some button nearby may read it, as “Add to cart” reads a quantity and “Export” the rows that are ticked."""
    widget = attempt.screen.current(attempt.widget) or attempt.widget
    risky = (words.DELETE, words.LOGOUT, words.CANCEL, words.RESET)
    near = [
        other
        for other in attempt.screen.reachable
        if is_button(other) and other.layer == widget.layer and other.row in (0, widget.row) and not other.shell
    ]
    ticks = widget.kind == "checkbox" and bool(widget.row or widget.header) and not widget.is_switch
    if ticks and any(
        words.says(other, words.BULK) or (words.says(other, words.DELETE) and not other.row) for other in near
    ):
        return alive(message("controls.selects_rows"))
    closest = min((distance(widget, other) for other in near), default=0)
    near = [
        w
        for w in near
        if distance(widget, w) <= closest and not w.disabled and not any(words.says(w, no) for no in risky)
    ]
    worked = False
    for button in near[:3]:
        with contextlib.suppress(Unreachable):
            seen = await attempt.prepare(button)
            if agree := confirmation(seen):
                seen = seen.then(await attempt.prepare(agree))
            if carried(attempt.entries, seen):
                return alive(message("controls.used_by", name=button.label))
            if attempt.effects(seen) and not (seen.new_layers or left_page(seen) or words.says(button, words.EDIT)):
                worked = worked or widget.kind != "checkbox" or await _depends_on_tick(attempt, button, seen)
            if left_page(seen) or (seen.new_layers and not await attempt.actions.dismiss()):
                break
    return unsure(message("controls.may_be_used")) if worked and closest <= 3 else None


async def _depends_on_tick(attempt: Attempt, button: Widget, first: Observation) -> bool:
    """Whether the button does something else once the box is the other way."""

    def result(seen: Observation) -> object:
        return listed(seen.after, attempt.context.noise), [(call.url, call.sent) for call in seen.calls], seen.events

    await attempt.prepare(attempt.widget)
    return result(await attempt.prepare(button)) != result(first)


async def _switch_back(attempt: Attempt, box: Widget) -> Judgement | None:
    """A switch may write in one direction only. None unless it does."""
    now = attempt.screen.current(box)
    if now is None or now.disabled or now not in attempt.screen.reachable:
        return None
    extra = replace(attempt, seen=[])
    outcome = await judge_write(extra, await extra.commit(now))
    attempt.seen += extra.seen
    return outcome if outcome and outcome.fault else None


async def toggle(attempt: Attempt) -> Judgement:
    outcome = await _switch(attempt)
    box, now = attempt.widget, attempt.screen.current(attempt.widget)
    was_ticked_here = now and now.value and not box.value and not (box.row or attempt.written or outcome.fault)
    if box.kind != "checkbox" or not (now and was_ticked_here) or now.disabled or now not in attempt.screen.reachable:
        return outcome
    with contextlib.suppress(Unreachable):
        seen = await attempt.actions.click(now)
        later = seen.after.current(box)
        if later and later.value and not (seen.new_layers or seen.events or complaint(seen) or seen.calls):
            return accuse(
                box, "dead-control", message("controls.expected.unticks"), message("controls.actual.value_stays")
            )
    return outcome


def _other_options(attempt: Attempt) -> list[Widget]:
    radio, among = attempt.widget, attempt.screen.reachable
    return [w for w in among if w.kind == radio.kind == "radio" and w.ref != radio.ref and same_group(radio, w, among)]


async def _switch(attempt: Attempt) -> Judgement:
    widget = attempt.widget
    if widget.kind == "radio" and widget.value:
        if other := next((other for other in _other_options(attempt) if not other.disabled), None):
            await attempt.prepare(other)
        if attempt.now().value:
            return unsure(message("controls.already_chosen"))
    if search_button(attempt):
        return await narrow(attempt)
    box = next(attempt.instances()) if widget.kind == "checkbox" else widget
    seen = await attempt.commit(box)
    attempt.entries = [Input(widget, "on", "flag")]
    if not (widget.row or widget.header) and _springs_back(attempt, seen):
        return _value_stays(widget)
    if found := attempt.effects(seen):
        outcome = await judge_write(attempt, seen) or alive(found)
        narrowed = len(data_rows(seen.after)) < len(data_rows(seen.before))
        if narrowed and widget.kind == "checkbox" and not widget.row and not attempt.written:
            await undo(attempt, widget, None)
        if outcome.verdict == "alive" and widget.kind == "checkbox" and widget.row and attempt.written:
            return await _switch_back(attempt, box) or outcome
        return outcome
    return await _idle_switch(attempt)


async def _idle_switch(attempt: Attempt) -> Judgement:
    widget = attempt.widget
    if widget.kind == "radio" and attempt.careful and not data_rows(attempt.screen) and attempt.screen.rows:
        return unsure(message("controls.list_empty"))
    if widget.form and Forms(attempt.screen).owner(attempt.screen.current(widget) or widget):
        return unsure(message("controls.may_be_used"))  # A wizard sends it only at its last step.
    site = attempt.context.session.site
    columns = [name for each in listings(attempt.screen, site.records()) for name in site.schema.get(each.table, ())]
    if not widget.row and may_hide_nothing(widget.name, columns):
        return unsure(message("controls.too_few_rows"))
    if widget.kind == "checkbox" and not widget.row and passes_every_row(widget.name, attempt.screen, attempt.records):
        return unsure(message("results.filter.all_match"))
    if attempt.careful and (back := await preconditions.works_after_another(attempt, _other_options(attempt))):
        return alive(attempt.effects(back))
    return await _used_by_a_button(attempt) or _accuse_field(attempt)
