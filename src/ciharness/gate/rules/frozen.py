"""The page still takes clicks after an action. A dialog may leave its backdrop behind, or the page switched off."""

from ciharness.browser.effects import left_page
from ciharness.browser.page import Unreachable
from ciharness.gate.attempt import Attempt, Judgement, accuse
from ciharness.messages import message

MOST_TRIED = 3


async def frozen_page(attempt: Attempt) -> Judgement | None:
    closed = any(set(seen.before.layers) - set(seen.after.layers) for seen in attempt.seen)
    if not (closed or attempt.written) or left_page(attempt.seen[-1]):
        return None
    try:
        if not await _cover(attempt):
            return None
        await attempt.actions.key("Escape")  # It may be a picture or a message that fills the window.
        cover = await _cover(attempt)
    except Unreachable:
        return None
    if not cover:
        return None
    expected, actual = message("controls.expected.page_takes_clicks"), message("controls.actual.frozen", cover=cover)
    return accuse(attempt.widget, "dead-control", expected, actual)


async def _cover(attempt: Attempt) -> str:
    """What takes the clicks of every control, though it has nothing to show or to offer."""
    screen, cover = attempt.screen, ""
    usable = [w for w in screen.widgets if not (w.disabled or w.hover or w.toast or w.kind == "file")]
    for widget in [] if screen.layers else usable[:: max(len(usable) // MOST_TRIED, 1)]:
        aim = await attempt.context.session.tab.call("aim", widget.ref, False)
        if not aim.get("blank"):
            return ""
        cover = aim["cover"]
    return cover
