"""A publish in the making: the next state and its commits, none of them pushed yet."""

import re
from collections.abc import Mapping
from datetime import datetime

from ciharness.engine.plan_files import plan_edits
from ciharness.engine.scenario_folder import edits_by_hand
from ciharness.engine.store import Stored
from ciharness.flow.handlers.landing import ready_to_land
from ciharness.flow.reduce import reduce
from ciharness.jobs.layout import app_at, layout_at
from ciharness.jobs.trees import Combined, changed_lines, combine, snapshot
from ciharness.model import events
from ciharness.model.work_item import Feature, WorkItem
from ciharness.system.git import ABSENT_MODE, Entry, Repository

BUILD_ITEM_TITLES = {
    "architect": "Lay out the app",
    "skeleton": "Add the front end's skeleton",
    "repair": "Repair the app",
}


class Transaction:
    def __init__(self, repository: Repository, stored: Stored, now: datetime) -> None:
        self.repository = repository
        self.state = stored.state.model_copy(update={"at": now})
        self.patches = dict(stored.patches)
        self.now = now

    @property
    def head(self) -> str:
        return self.state.head.commit

    def reduce(self, *happened: events.Event) -> None:
        if happened:
            self.state = reduce(self.state, happened, self.now)

    def adopt(self, commit: str, base_commit: str) -> None:
        """Take someone else's code as the head."""
        head, layout = snapshot(self.repository, commit), layout_at(self.repository, commit)
        edits = edits_by_hand(self.repository, self.head, commit) if self.state.with_scenarios else {}
        edited_plan = plan_edits(self.repository, self.state, commit)
        self.reduce(events.Pushed(head, layout, base_commit, edits), self._app_file_at(commit), *edited_plan)
        for item in self.state.work_items:
            pending = item.pending
            if not pending:
                continue
            merged_by_hand = pending.merges and self.repository.is_ancestor(pending.merges, commit)
            if merged_by_hand or not (
                pending.base == pending.merges or self.repository.is_ancestor(pending.base, commit)
            ):
                self.reduce(events.PatchLost(item.id))

    def merge_base(self, tip: str) -> None:
        repository, repair = self.repository, self.state.build_items["repair"]
        if repository.is_ancestor(tip, self.head):
            if tip != self.state.base_commit:
                self.adopt(self.head, tip)
        elif repository.is_ancestor(self.head, tip):
            self.adopt(tip, tip)
        elif not repair.pending:
            tree, conflicts = repository.merge(self.head, tip)
            if conflicts:
                self.patches[repair.id] = b""
                self.reduce(events.BaseConflicted(tip, conflicts))
            else:
                self.adopt(repository.commit(tree, f"Merge {_inert(self.state.base)}", self.head, tip), tip)

    def land_patches(self) -> None:
        while ready := ready_to_land(self.state):
            self._land(self.state.item(ready[0]))

    def settle_patches(self) -> None:
        """Land what can land, and hand back whatever the new head conflicts with."""
        self.land_patches()
        waiting = [item for item in self.state.work_items if item.pending]
        conflicts = {item.id: self._combined(item).conflicts for item in waiting}
        self.reduce(*(events.Conflicted(name, files) for name, files in conflicts.items() if files))
        # A work item that has just halted no longer holds up those that waited for it.
        if ready_to_land(self.state):
            self.settle_patches()

    def write(self, files: Mapping[str, bytes | None], message: str) -> None:
        """None removes a file."""
        if not files:
            return
        tree = self.repository.with_files(self.head, {path: data for path, data in files.items() if data is not None})
        if gone := [Entry(path.encode(), ABSENT_MODE, self.head) for path, data in files.items() if data is None]:
            tree = self.repository.with_entries(tree, gone)
        if tree != self.repository.tree_of(self.head):
            self.reduce(events.Documented(snapshot(self.repository, self.repository.commit(tree, message, self.head))))

    def _combined(self, item: WorkItem) -> Combined:
        return combine(self.repository, self.head, item.pending, self.patches.get(item.id, b""))

    def _land(self, item: WorkItem) -> None:
        assert item.pending
        repository, combined = self.repository, self._combined(item)
        if combined.conflicts:
            self.reduce(events.Conflicted(item.id, combined.conflicts))
            return
        commit = repository.commit(combined.tree, _message(item), self.head, *filter(None, [item.pending.merges]))
        lines = changed_lines(repository, self.head, commit)
        self.patches.pop(item.id, None)
        arrived = self._app_file_at(commit)
        # An agent's own first app file takes nothing away.
        rewritten = (arrived.before or self.state.agreed_terms) and arrived.before != arrived.after
        to_judge = [arrived] if rewritten or item.pending.merges else []
        landed = events.Landed(item.id, snapshot(repository, commit), layout_at(repository, commit), lines)
        self.reduce(landed, *to_judge)

    def _app_file_at(self, commit: str) -> events.AppFileArrived:
        return events.AppFileArrived(app_at(self.repository, self.head), app_at(self.repository, commit))


def _message(item: WorkItem) -> str:
    title = BUILD_ITEM_TITLES.get(item.id, "")
    if isinstance(item, Feature):
        title = f"{'Fix' if item.commits or item.inherited else 'Build'} {item.id}: {_inert(item.title)}".rstrip(": ")
    summary = _inert(item.pending.summary) if item.pending else ""
    return f"{title}\n\nThe agent says: {summary}\n" if summary else f"{title}\n"


def _inert(text: str) -> str:
    """One line that cannot skip workflows, mention anyone or close an issue."""
    line = " ".join("".join(char if char.isprintable() else " " for char in text).split())[:1000]
    return re.sub(r"(?<=[\[#@])|(?<=:/)(?=/)|(?<=\bGH)(?=-)", "\u2060", line, flags=re.IGNORECASE)
