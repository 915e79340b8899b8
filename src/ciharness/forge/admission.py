"""Holding an agent's patch to its path contract. What is allowed is kept, since it was paid for."""

import re
from dataclasses import dataclass

from ciharness.flow.contracts import Edit, refusal
from ciharness.forge.store import Stored
from ciharness.model.app_file import APP_FILE, AppFile
from ciharness.model.events import Change
from ciharness.model.job import Job
from ciharness.stack.app_edits import with_scopes
from ciharness.stages.layout import app_at
from ciharness.stages.trees import combine
from ciharness.system.git import ABSENT_MODE, LINK_MODE, SUBMODULE_MODE, Entry, Repository

CONFLICT_MARKER = re.compile(rb"^(?:<{7}|>{7}) [0-9a-f]{40}", re.MULTILINE)


@dataclass(frozen=True)
class Admitted:
    change: Change
    patch: bytes
    """All of the lane's waiting work, against the job's commit."""


def admit(repository: Repository, stored: Stored, job: Job, patch: bytes) -> Admitted | None:
    """None if the patch changes nothing. Raises GitFailed for one that does not apply."""
    state = stored.state
    start = combine(repository, job.commit, state.lane(job.subject).pending, stored.patches.get(job.subject, b""))
    entries = repository.changes(start.tree, repository.apply(start.tree, patch))
    if not entries:
        return None
    merged = set(repository.paths(job.commit))
    # A conflict may lie anywhere, and has to be resolved where it lies.
    reasons = {
        entry: refusal(job, state.layout, _edit(repository, entry, merged))
        for entry in entries
        if entry.path not in start.conflicts or entry.path.startswith(".github/")
    }
    tree = repository.with_entries(start.tree, [entry for entry in entries if not reasons.get(entry)])
    refused = [f"{entry.path}: {reason}" for entry, reason in reasons.items() if reason]
    unresolved = [path for path in start.conflicts if CONFLICT_MARKER.search(repository.read(tree, path) or b"")]
    if job.stage == "architect":
        tree = _with_scopes_of_head(repository, job.commit, tree)
    files = [entry.path for entry in repository.changes(job.commit, tree)]
    return Admitted(Change(files, refused, unresolved), repository.diff(job.commit, tree))


def _edit(repository: Repository, entry: Entry, merged: set[str]) -> Edit:
    return Edit(
        path=entry.path,
        merged=entry.path in merged,
        removed=entry.mode == ABSENT_MODE,
        link_target=repository.run("cat-file", "blob", entry.blob).text if entry.mode == LINK_MODE else None,
        submodule=entry.mode == SUBMODULE_MODE,
    )


def _with_scopes_of_head(repository: Repository, head: str, tree: str) -> str:
    """The architect writes the app file, but the scopes and waivers in it are the harness's."""
    before, after = app_at(repository, head) or AppFile(), app_at(repository, tree)
    if not after or (before.features, before.waivers) == (after.features, after.waivers):
        return tree
    text = (repository.read(tree, APP_FILE) or b"").decode("utf-8-sig")
    return repository.with_files(tree, {APP_FILE: with_scopes(text, before.features, before.waivers).encode()})
