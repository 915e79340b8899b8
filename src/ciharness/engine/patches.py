"""Holding an agent's patch to its path contract. What is allowed is kept, since it was paid for."""

import re
from dataclasses import dataclass
from pathlib import PurePosixPath

from ciharness.app.edits import with_scenarios, with_scopes
from ciharness.engine.store import Stored
from ciharness.flow.contracts import Edit, refusal
from ciharness.flow.work_items import labelled
from ciharness.jobs.layout import app_at
from ciharness.jobs.runner_changes import runner_changes
from ciharness.jobs.trees import combine
from ciharness.messages import message
from ciharness.model.app_file import APP_FILE, AppFile
from ciharness.model.events import Change
from ciharness.model.job import Job
from ciharness.model.paths import within
from ciharness.model.state import Layout
from ciharness.system.git import ABSENT_MODE, LINK_MODE, SUBMODULE_MODE, Entry, Repository

CONFLICT_MARKER = re.compile(rb"^(?:<{7}|>{7}) [0-9a-f]{40}", re.MULTILINE)


@dataclass(frozen=True)
class Admitted:
    change: Change
    patch: bytes
    """All of the work item's waiting work, against the job's commit."""


def admit(repository: Repository, stored: Stored, job: Job, patch: bytes) -> Admitted | None:
    """None if the patch changes nothing. Raises GitFailed for one that does not apply."""
    state = stored.state
    pending = state.item(job.subject).pending
    start = combine(repository, job.commit, pending, stored.patches.get(job.subject, b""))
    entries = repository.changes(start.tree, repository.apply(start.tree, patch))
    trusted = [pending.merges, job.commit] if pending and pending.merges else [job.commit]
    merged = {path for commit in trusted for path in repository.paths(commit)}
    reasons = _refusals(job, state.layout, [_edit(repository, entry, merged) for entry in entries], start.conflicts)
    tree = repository.with_entries(start.tree, [entry for entry in entries if entry.path not in reasons])
    unresolved = [path for path in start.conflicts if CONFLICT_MARKER.search(repository.read(tree, path) or b"")]
    # A conflict with no markers, as over a deleted or binary file, may be right as git left it.
    if not entries and (unresolved or not start.conflicts):
        return None
    if job.stage == "architect" or APP_FILE in start.conflicts:
        tree = _with_trusted_scopes(repository, trusted, tree)
    files = [entry.path for entry in repository.changes(job.commit, tree)]
    refused: list[str] = [labelled(path, reason) for path, reason in reasons.items()]
    # What a merge brings is people's work. Only what the agent then edits is its own.
    edited = [entry.path for entry in entries if entry.path not in reasons]
    runner_files = runner_changes(repository, job.commit, tree, [path for path in edited if path in files])
    return Admitted(Change(files, refused, unresolved, runner_files), repository.diff(job.commit, tree))


def _refusals(job: Job, layout: Layout, edits: list[Edit], conflicts: list[str]) -> dict[str, str]:
    reasons = {
        edit.path: reason for edit in edits if not _resolves(edit, conflicts) and (reason := refusal(job, layout, edit))
    }
    # Git would drop a file that must stay, to make room for a file or link in the place of its folder, or the reverse.
    kept = {edit.path for edit in edits if edit.removed and edit.path in reasons}
    folders = {str(folder) for path in kept for folder in PurePosixPath(path).parents}
    for edit in edits:
        if edit.path in folders or not kept.isdisjoint(map(str, PurePosixPath(edit.path).parents)):
            reasons.setdefault(edit.path, message("flow.contract.replaces"))
    return reasons


def _resolves(edit: Edit, conflicts: list[str]) -> bool:
    """A conflict may lie anywhere, and has to be resolved where it lies."""
    plain = edit.link_target is None and not edit.submodule
    return plain and edit.path in conflicts and not within(edit.path, ".github")


def _edit(repository: Repository, entry: Entry, merged: set[str]) -> Edit:
    return Edit(
        path=entry.path,
        merged=entry.path in merged,
        removed=entry.mode == ABSENT_MODE,
        link_target=repository.run("cat-file", "blob", entry.blob).text if entry.mode == LINK_MODE else None,
        submodule=entry.mode == SUBMODULE_MODE,
    )


def _with_trusted_scopes(repository: Repository, commits: list[str], tree: str) -> str:
    """An agent may have to write the app file, but the scopes, waivers and scenarios in it are the harness's."""
    apps, after = [app_at(repository, commit) or AppFile() for commit in commits], app_at(repository, tree)
    scopes = {name: scope for app in apps for name, scope in app.features.items()}
    waivers = list({waiver.id: waiver for app in apps for waiver in app.waivers}.values())
    folder = next((app.scenarios for app in apps if app.scenarios), None)
    if not after or (scopes, waivers, folder) == (after.features, after.waivers, after.scenarios):
        return tree
    text = (repository.read(tree, APP_FILE) or b"").decode("utf-8-sig")
    return repository.with_files(tree, {APP_FILE: with_scenarios(with_scopes(text, scopes, waivers), folder).encode()})
