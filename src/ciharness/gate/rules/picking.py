"""A form may be about something that is picked outside it, as a checkout is about the lines of a cart."""

import contextlib
import re

from ciharness.browser import words
from ciharness.browser.effects import left_page
from ciharness.browser.forms import Forms, is_button
from ciharness.browser.page import Unreachable
from ciharness.browser.snapshot import Screen, Widget
from ciharness.gate.attempt import Attempt
from ciharness.gate.rules import writing

PICKS = words.words("加入|加购|选[择购中]|^选$|^[+＋]$", "add to|select|choose|pick")
PRICED = re.compile(r"[$¥￥€£] ?\d|\d ?元")
MOST_TRIED = 3


async def pick(attempt: Attempt, nth: int) -> None:
    """For a form that was refused, or whose button stayed disabled. A second press may take a pick back, so `nth`."""
    with contextlib.suppress(Unreachable):
        save = attempt.now()
        for key in _pickers(save, attempt.screen)[:MOST_TRIED]:
            usable = [w for w in attempt.screen.instances(key) if not (w.disabled or w.value)]
            if not usable:
                continue
            seen = await attempt.prepare(usable[nth % len(usable)])
            if left_page(seen):
                await writing.reloaded(attempt, seen.before.url)
            elif seen.new_layers:
                await attempt.actions.dismiss()
            elif not attempt.now().disabled:
                return


def _pickers(save: Widget, screen: Screen) -> list[str]:
    """By key, the likeliest first. Only a button that is disabled is worth a guess."""
    forms = Forms(screen)
    outside = [w for w in screen.distinct.values() if w.layer == save.layer and not w.shell and w.key != save.key]
    buttons = [w for w in outside if is_button(w) and not forms.fields(w) and not words.says(w, words.DELETE)]
    named = [w for w in buttons if words.says(w, PICKS) or (w.row and words.says(w, words.ADD))]
    boxes = [w for w in outside if w.kind in ("checkbox", "radio") and w.row and not w.is_switch]
    tiles = [w for w in buttons if PRICED.search(w.name) or (w.row and (w.kind == "pointer" or w.named_by_data))]
    editors = [w for w in buttons if w.row and words.says(w, words.EDIT)]
    likely = [*named, *(box for box in boxes if not forms.owner(box))]
    return list(dict.fromkeys(w.key for w in ([*likely, *tiles, *editors] if save.disabled else likely)))
