"""The controls of a route that are still to be driven, and the way to each."""

from dataclasses import dataclass

from ciharness.browser.snapshot import Screen, Widget
from ciharness.gate.rules import ControlRole

LATE_TURN = 60
"""Controls from this turn on wait for all others, even those that take steps to reach."""


@dataclass(frozen=True)
class QueuedControl:
    widget: Widget
    role: ControlRole
    parent: "QueuedControl | None" = None
    """The control that reveals it."""
    is_repeat: bool = False
    """It was driven already, and is now tried in other rows."""

    @property
    def chain(self) -> list["QueuedControl"]:
        return [*(self.parent.chain if self.parent else []), self]

    @property
    def is_bound(self) -> bool:
        """Whether it must come right after its parent, and not merely be on the screen."""
        return self.role.per_opener and self.parent is not None

    @property
    def id(self) -> tuple[str, str]:
        if self.is_repeat:
            return self.widget.key, self.role.name
        return self.widget.key, self.parent.widget.key if self.parent and self.is_bound else ""


class ControlQueue:
    def __init__(self) -> None:
        self.pending: dict[tuple[str, str], QueuedControl] = {}
        self.done: set[tuple[str, str]] = set()
        self.known: set[str] = set()

    def add(self, task: QueuedControl) -> None:
        waiting = self.pending.get(task.id)
        wakes_up = waiting and waiting.widget.disabled and not task.widget.disabled and not task.role.per_opener
        if task.id not in self.done and (waiting is None or wakes_up):
            self.pending[task.id] = task
        self.known.add(task.widget.key)

    def finish(self, identity: tuple[str, str]) -> None:
        self.pending.pop(identity, None)
        self.done.add(identity)

    def next(self, screen: Screen, last: QueuedControl | None) -> QueuedControl | None:
        """The cheapest to reach, so that a dialog is finished before the page behind it is taken up again."""
        present = {widget.key for widget in screen.reachable}

        def cost(task: QueuedControl) -> tuple[int, ...]:
            here = task.widget.key in present and (not task.is_bound or task.parent is last)
            in_layer = here and bool(task.widget.layer or task.is_bound)
            turn = (
                max(task.role.turn, LATE_TURN) if task.widget.disabled and not task.role.per_opener else task.role.turn
            )
            late = turn if turn >= LATE_TURN else 0
            return task.widget.disabled and not task.role.wakes, not in_layer, late, not here, task.role.turn

        return min(self.pending.values(), key=cost, default=None)
