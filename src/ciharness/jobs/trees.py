"""The git trees that a job works on. Run and publish both use these, and so agree on them to the byte."""

import hashlib
import re
from dataclasses import dataclass

from ciharness.jobs.layout import app_at, scenario_folder
from ciharness.model.paths import is_scenario_file
from ciharness.model.state import DOCUMENTS
from ciharness.model.work_item import Pending, Snapshot
from ciharness.system.git import Repository

HUNK = re.compile(rb"^@@ -\S+ \+([0-9]+)(?:,([0-9]+))? @@", re.MULTILINE)


@dataclass(frozen=True)
class Combined:
    tree: str
    conflicts: list[str]


def combine(repository: Repository, head: str, pending: Pending | None, patch: bytes) -> Combined:
    """The head plus a waiting patch."""
    if not pending:
        return Combined(repository.tree_of(head), [])
    tree = repository.apply(pending.base, patch)
    if pending.base == head:
        return Combined(tree, pending.unresolved)
    tree, conflicts = repository.merge(head, repository.commit(tree, "Waiting patch", pending.base, timeless=True))
    return Combined(tree, sorted({*conflicts, *pending.unresolved}))


def start_of(repository: Repository, commit: str, pending: Pending | None, patch: bytes) -> str:
    """The commit that a job's work tree holds."""
    if not pending:
        return commit
    return repository.commit(combine(repository, commit, pending, patch).tree, "Work so far", commit, timeless=True)


def snapshot(repository: Repository, commit: str) -> Snapshot:
    """Scenarios are no part of the code. Each has its own digest, and a change to one voids only its evidence."""
    scenarios = scenario_folder(app_at(repository, commit))

    def is_code(entry: bytes) -> bool:
        path = entry.partition(b"\t")[2].decode(errors="replace")
        return not (path.startswith(f"{DOCUMENTS}/") or is_scenario_file(path, scenarios))

    code = filter(is_code, repository.run("ls-tree", "-r", "-z", commit).data.split(b"\0"))
    return Snapshot(commit=commit, fingerprint=hashlib.sha256(b"\0".join(code)).hexdigest()[:32])


def changed_lines(repository: Repository, old: str, new: str) -> dict[str, list[tuple[int, int]]]:
    """For each changed file, the ranges of its new lines. A removal counts as the lines on either side of it."""
    lines = {}
    for entry in repository.changes(old, new):
        diff = repository.run("diff-tree", "-r", "-p", "-U0", old, new, "--", entry.path).data
        hunks = [(int(first), int(count or 1)) for first, count in HUNK.findall(diff)]
        lines[entry.path] = [(first, first + count - 1 if count else first + 1) for first, count in hunks]
    return lines
