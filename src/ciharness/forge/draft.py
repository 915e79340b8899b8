"""A publish in the making: the next state and its commits, none of them pushed yet."""

import re
from collections.abc import Mapping
from datetime import datetime

from ciharness.flow.fold import fold
from ciharness.flow.landing import ready_to_land
from ciharness.forge.store import Stored
from ciharness.model import events
from ciharness.model.lane import Feature, Lane
from ciharness.stages.layout import layout_at
from ciharness.stages.trees import Combined, changed_lines, combine, snapshot
from ciharness.system.git import Repository

CHORE_TITLES = {"architect": "Lay out the app", "skeleton": "Add the front end's skeleton", "repair": "Repair the app"}


class Draft:
    def __init__(self, repository: Repository, stored: Stored, now: datetime) -> None:
        self.repository = repository
        self.state = stored.state.model_copy(update={"at": now})
        self.patches = dict(stored.patches)
        self.now = now

    @property
    def head(self) -> str:
        return self.state.head.commit

    def fold(self, *happened: events.Event) -> None:
        if happened:
            self.state = fold(self.state, happened, self.now)

    def adopt(self, commit: str, base_commit: str) -> None:
        """Take someone else's code as the head."""
        self.fold(events.Pushed(snapshot(self.repository, commit), layout_at(self.repository, commit), base_commit))
        for lane in self.state.lanes:
            pending = lane.pending
            if not pending:
                continue
            merged_by_hand = pending.merges and self.repository.is_ancestor(pending.merges, commit)
            if merged_by_hand or not (
                pending.base == pending.merges or self.repository.is_ancestor(pending.base, commit)
            ):
                self.fold(events.PatchLost(lane.id))

    def merge_base(self, tip: str) -> None:
        repository, repair = self.repository, self.state.chores["repair"]
        if repository.is_ancestor(tip, self.head):
            if tip != self.state.base_commit:
                self.adopt(self.head, tip)
        elif repository.is_ancestor(self.head, tip):
            self.adopt(tip, tip)
        elif not repair.pending:
            tree, conflicts = repository.merge(self.head, tip)
            if conflicts:
                self.patches[repair.id] = b""
                self.fold(events.BaseConflicted(tip, conflicts))
            else:
                self.adopt(repository.commit(tree, f"Merge {_inert(self.state.base)}", self.head, tip), tip)

    def land_patches(self) -> None:
        while ready := ready_to_land(self.state):
            self._land(self.state.lane(ready[0]))

    def settle_patches(self) -> None:
        """Land what can land, and hand back whatever the new head conflicts with."""
        self.land_patches()
        waiting = [lane for lane in self.state.lanes if lane.pending]
        conflicts = {lane.id: self._combined(lane).conflicts for lane in waiting}
        self.fold(*(events.Conflicted(name, files) for name, files in conflicts.items() if files))
        # A lane that has just halted no longer holds up those that waited for it.
        if ready_to_land(self.state):
            self.settle_patches()

    def write(self, files: Mapping[str, bytes], message: str) -> None:
        if not files:
            return
        tree = self.repository.with_files(self.head, files)
        if tree != self.repository.tree_of(self.head):
            self.fold(events.Documented(snapshot(self.repository, self.repository.commit(tree, message, self.head))))

    def _combined(self, lane: Lane) -> Combined:
        return combine(self.repository, self.head, lane.pending, self.patches.get(lane.id, b""))

    def _land(self, lane: Lane) -> None:
        assert lane.pending
        repository, combined = self.repository, self._combined(lane)
        if combined.conflicts:
            self.fold(events.Conflicted(lane.id, combined.conflicts))
            return
        commit = repository.commit(combined.tree, _message(lane), self.head, *filter(None, [lane.pending.merges]))
        lines = changed_lines(repository, self.head, commit)
        self.patches.pop(lane.id, None)
        self.fold(events.Landed(lane.id, snapshot(repository, commit), layout_at(repository, commit), lines))


def _message(lane: Lane) -> str:
    title = CHORE_TITLES.get(lane.id, "")
    if isinstance(lane, Feature):
        title = f"{'Fix' if lane.commits or lane.inherited else 'Build'} {lane.id}: {_inert(lane.title)}".rstrip(": ")
    summary = _inert(lane.pending.summary) if lane.pending else ""
    return f"{title}\n\nThe agent says: {summary}\n" if summary else f"{title}\n"


def _inert(text: str) -> str:
    """One line that cannot skip workflows, mention anyone or close an issue."""
    line = " ".join("".join(char if char.isprintable() else " " for char in text).split())[:1000]
    return re.sub(r"(?<=[\[#@])|(?<=:/)(?=/)|(?<=\bGH)(?=-)", "\u2060", line, flags=re.IGNORECASE)
