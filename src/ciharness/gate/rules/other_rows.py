"""A control that works in one row works in the others."""

from collections import Counter
from dataclasses import dataclass

from ciharness.browser import words
from ciharness.browser.effects import left_page
from ciharness.browser.snapshot import Observation, Screen, Widget
from ciharness.gate.attempt import Attempt, GapNote, Judgement, accuse, alive, unsure
from ciharness.gate.checks.faults import crash
from ciharness.gate.rules.links import arrival
from ciharness.gate.rules.results import other_row
from ciharness.messages import message

SHORT_LIST = 4
MOST_SETTINGS = 10
MOST_STATES = 3
MAY_REST = words.words(
    "[上下]移|置顶|默认|选择|使用|切换|已|^[-+−＋↑↓▲▼]$",
    r"move|up|down|top|left|right|default|select|choose|use|set|play|start|stop|pause|read|plus|minus|\w+crease|\w+ed",
)
"""What has nothing to do in a row that is at its limit, or in that state already."""


def sample(screen: Screen, control: Widget, proved: int) -> list[Widget]:
    """The rows most likely to differ from the one whose slot is `proved`, from the last to the first."""
    rows = [widget for widget in screen.instances(control.key) if not widget.disabled]
    is_setting = control.cell < 0 and (control.is_field or len({widget.name for widget in rows}) == len(rows))
    if len(rows) <= (MOST_SETTINGS if is_setting else SHORT_LIST):
        chosen = rows
    else:
        by_code = {widget.handler: widget for widget in reversed(rows)}
        by_state = {_state(screen, widget, rows): widget for widget in reversed(rows)}
        chosen = [*rows[:2], rows[-1], *list(by_code.values())[:MOST_SETTINGS], *list(by_state.values())[:MOST_STATES]]
    return [widget for widget in reversed(rows) if widget in chosen and widget.slot != proved]


def _state(screen: Screen, widget: Widget, rows: list[Widget]) -> str:
    """The first short text of its row that some rows share and others do not, such as a status."""
    own = {each.row for each in rows}
    counts = Counter(line.text for line in screen.lines if line.row in own and len(line.text) < 16)
    return next(
        (line.text for line in screen.lines if line.row == widget.row and 1 < counts[line.text] < len(rows)), ""
    )


@dataclass
class OtherRows:
    proved: int
    """The slot in which the control was seen to work."""
    suspect: tuple[str, int] | None = None
    """The text and the slot of the row in which it was not."""

    async def rule(self, attempt: Attempt) -> Judgement:
        rows = attempt.screen.rows
        if attempt.careful and self.suspect:
            text, slot = self.suspect
            instances = attempt.screen.instances(attempt.widget.key)
            same = [w for w in instances if rows.get(w.row) == text] or [w for w in instances if w.slot == slot]
            return await _examine(attempt, same[0]) if same else unsure(message("browser.unreachable.gone"))
        session = attempt.context.session
        account = session.site.app.accounts.get(session.account or "")
        for widget in sample(attempt.screen, attempt.widget, 0 if attempt.careful else self.proved):
            now = attempt.screen.current(widget)
            is_own = account and account.username in rows.get(widget.row, "")  # It would lock the gate out.
            if now is None or now.disabled or now not in attempt.screen.reachable or is_own:
                continue
            self.suspect = rows.get(widget.row, ""), widget.slot
            seen = await attempt.click(now)
            if outcome := await arrival(attempt, seen):
                return outcome
            if outcome := other_row(attempt, seen):
                self.suspect = None  # A form may keep the row that opened it before, so all clicks are repeated.
                return outcome
            if crash(seen) or not _answered(attempt, seen):
                return unsure(message("explore.rows.idle", row=self.suspect[0][:60]), retry=True)
            await _return(attempt, seen)
        return alive(message("explore.rows.work"))


def _answered(attempt: Attempt, seen: Observation) -> bool:
    actor = seen.actor
    now = seen.after.current(actor) if actor else None
    return bool(attempt.effects(seen) or seen.restyled or (actor and now and now.value != actor.value))


async def _return(attempt: Attempt, seen: Observation) -> None:
    await (attempt.actions.back() if left_page(seen) else attempt.actions.dismiss())


async def _examine(attempt: Attempt, widget: Widget) -> Judgement:
    """On a fresh page, and again after another row had its turn, since this one may be the current one."""
    row = attempt.screen.rows.get(widget.row, "")[:60]
    seen = await attempt.click(widget)
    if outcome := await arrival(attempt, seen):
        return outcome
    if widget.disabled or crash(seen) or _answered(attempt, seen):
        return alive(message("explore.rows.work"))
    idle = message("explore.rows.idle", row=row)
    others = [w for w in attempt.screen.instances(widget.key) if w.slot != widget.slot and not w.disabled]
    for other in others[:SHORT_LIST]:
        worked = await attempt.prepare(other)
        if _answered(attempt, worked):
            break
    else:
        return unsure(idle)
    await _return(attempt, worked)
    if _answered(attempt, await attempt.click(widget)):
        return alive(message("explore.rows.work"))
    if await _owes_a_result(attempt, widget, other, worked):
        actual = message("explore.rows.dead", row=row)
        return accuse(widget, "dead-control", message("explore.rows.expected"), actual)
    return Judgement(
        "inconclusive", idle, gaps=(GapNote("row", message("explore.gap.row", name=widget.label, row=row)),)
    )


async def _owes_a_result(attempt: Attempt, widget: Widget, other: Widget, worked: Observation) -> bool:
    """Whether nothing that the gate can see sets its row apart from the one in which the control works."""
    if widget.is_field:
        return True
    if widget.kind == "pointer" or widget.active or widget.classes != other.classes:
        return False
    if worked.new_layers or left_page(worked) or words.says(widget, words.EDIT) or words.says(widget, words.DELETE):
        return True
    if not widget.name or words.says(widget, MAY_REST) or words.says(widget, words.CHANGE_STATE):
        return False
    # What works once for each row may have had its turn in this one.
    return widget.handler != other.handler or _answered(attempt, await attempt.prepare(other))
