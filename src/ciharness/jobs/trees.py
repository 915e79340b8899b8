"""The git trees that a job works on. Run and publish both use these, and so agree on them to the byte."""

import hashlib
import re
from dataclasses import dataclass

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


def snapshot(repository: Repository, commit: str) -> Snapshot:
    entries = repository.run("ls-tree", "-r", "-z", commit).data.split(b"\0")
    code = [entry for entry in entries if not entry.partition(b"\t")[2].startswith(f"{DOCUMENTS}/".encode())]
    return Snapshot(commit=commit, fingerprint=hashlib.sha256(b"\0".join(code)).hexdigest()[:32])


def changed_lines(repository: Repository, old: str, new: str) -> dict[str, list[tuple[int, int]]]:
    """For each changed file, the ranges of its new lines. A removal counts as the lines on either side of it."""
    lines = {}
    for entry in repository.changes(old, new):
        diff = repository.run("diff-tree", "-r", "-p", "-U0", old, new, "--", entry.path).data
        hunks = [(int(first), int(count or 1)) for first, count in HUNK.findall(diff)]
        lines[entry.path] = [(first, first + count - 1 if count else first + 1) for first, count in hunks]
    return lines
