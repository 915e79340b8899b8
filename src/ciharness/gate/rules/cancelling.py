"""A “Cancel” or a “No” writes nothing, whatever its form holds."""

import contextlib

from ciharness.browser import words
from ciharness.browser.forms import Forms, distance, is_add, is_button, is_save
from ciharness.browser.page import Unreachable
from ciharness.browser.snapshot import Screen, Widget
from ciharness.gate.attempt import Attempt, Judgement, accuse
from ciharness.gate.rules import buttons, writing
from ciharness.gate.rules.filling import Filling, fields_of
from ciharness.messages import message

DECLINES = words.words("^取\\s*消$|^否$|^再想想", "^cancel$|^no$|^no,|^keep")
"""As against a “Close” or a “Back”, after which an app may keep what was entered."""


async def cancel(attempt: Attempt) -> Judgement:
    outcome = await _cancel(attempt)
    seen = attempt.seen[-1] if attempt.seen else None
    if outcome.verdict == "alive" and seen and any(seen.details("invalid")) and seen.after.text == seen.before.text:
        return accuse(attempt.widget, "dead-control", buttons.DOES_SOMETHING, message("controls.actual.submits"))
    return outcome


async def _cancel(attempt: Attempt) -> Judgement:
    widget, screen = attempt.now(), attempt.screen
    if not (attempt.has_database and words.says(widget, DECLINES)):
        return await buttons.press(attempt)
    filling = None
    if save := _its_save(widget, screen):
        filling = Filling(attempt, fields_of(save), sparing=True)
        with contextlib.suppress(Unreachable):
            await filling.run()
    elif not _answers_a_question(widget, screen):
        return await buttons.press(attempt)
    entries = filling.held() if filling else []
    seen = await attempt.commit()
    agreed_to_save = attempt.confirmer is not None and filling is not None
    if not agreed_to_save and (entries or not filling) and (fault := writing.judge_refusal(attempt, seen, entries)):
        return fault
    return await buttons.press_seen(attempt, seen)


def _its_save(cancel: Widget, screen: Screen) -> Widget | None:
    forms = Forms(screen)
    beside = (
        w for w in screen.reachable if w.layer == cancel.layer and w.row == cancel.row and distance(cancel, w) <= 1
    )
    return next((w for w in beside if (is_save(w) or is_add(w)) and forms.saved_by(w)), None)


def _answers_a_question(cancel: Widget, screen: Screen) -> bool:
    inside = [widget for widget in screen.reachable if widget.layer == cancel.layer]
    if not cancel.layer or len(inside) > 4 or any(widget.is_field or widget.menu or widget.row for widget in inside):
        return False
    agreeing = (widget for widget in inside if is_button(widget) and not words.says(widget, words.CANCEL))
    return any(words.says(widget, words.CONFIRM) or words.says(widget, words.DELETE) for widget in agreeing)
