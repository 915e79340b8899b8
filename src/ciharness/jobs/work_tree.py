"""The folder in which a job runs. It has a repository of its own, so nothing done there reaches a ref of the build."""

import shutil
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from ciharness.model.job import CODE_BLIND_ROLES, Job
from ciharness.system.git import SUBMODULE_MODE, Entry, Repository, git

INPUTS = ".ciharness"
"""What the harness hands an agent inside its work tree. It is no part of a patch."""


class Slots:
    """Folders that jobs take turns in, so that installs are reused. No check runs where an agent has been."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._taken: set[Path] = set()
        self._lock = threading.Lock()

    @contextmanager
    def take(self, job: Job) -> Iterator[Path]:
        with self._lock:
            use = "blind" if job.stage in CODE_BLIND_ROLES else "agent" if job.role else "check"
            folders = (self._root / f"{use}-{number}" for number in count(1))
            folder = next(folder for folder in folders if folder not in self._taken)
            self._taken.add(folder)
        try:
            yield folder
        finally:
            self._taken.discard(folder)


def check_out(repository: Repository, commit: str, tree: Path, keep: Iterable[str]) -> None:
    """Make `tree` hold `commit` and nothing else but the `keep` folders. Files that are right keep their times."""
    tree.mkdir(parents=True, exist_ok=True)
    for leftover in (tree / ".git", tree / INPUTS):
        if leftover.is_dir() and not leftover.is_symlink():
            shutil.rmtree(leftover)
        leftover.unlink(missing_ok=True)
    git(tree, "init", "--quiet", "--template=", "--initial-branch=work")
    # A copy of this one commit, since the mirror also holds the state, other jobs' work and every other tree.
    objects = repository.run("rev-list", "--objects", "--no-walk", commit).data
    repository.run("pack-objects", "--quiet", str(tree.absolute() / ".git/objects/pack/pack"), stdin=objects)
    (tree / ".git/shallow").write_text(f"{commit}\n", encoding="ascii")
    git(tree, "reset", "--quiet", commit)
    git(tree, "clean", "-ffdxq", *(f"--exclude=/{folder}" for folder in keep))
    git(tree, "reset", "--quiet", "--hard", commit)


def inputs_folder(tree: Path) -> Path:
    folder = tree / INPUTS
    folder.mkdir(exist_ok=True)
    (folder / ".gitignore").write_text("*\n", encoding="utf-8")
    return folder


def capture(repository: Repository, commit: str, tree: Path, keep: Iterable[str]) -> str:
    """The git tree of what is in the folder now. The agent's own commits, hooks and settings play no part."""
    left_out = [f":(exclude,literal){folder}" for folder in (INPUTS, *keep)]
    with repository.index(commit) as index:
        env = {**index, "GIT_WORK_TREE": str(tree), "GIT_LITERAL_PATHSPECS": "0"}
        # Git would look into a submodule under that one's own settings, which may name programs.
        tracked = (entry.partition("\t") for entry in repository.run("ls-tree", "-r", "-z", commit).names)
        submodules = [f":(exclude,literal){path}" for facts, _, path in tracked if facts.startswith(SUBMODULE_MODE)]
        repository.run("add", "--update", "--", *submodules, env=env)
        new = repository.run("ls-files", "-z", "--others", "--exclude-standard", "--", ":/", *left_out, env=env).data
        names = new.split(b"\0")[:-1]
        if files := b"\0".join(name for name in names if not name.endswith(b"/")):
            listed = ("--pathspec-from-file=-", "--pathspec-file-nul")
            repository.run("add", *listed, stdin=files, env={**env, "GIT_LITERAL_PATHSPECS": "1"})
        captured = repository.run("write-tree", env=env).text
    # Git fails on a nested repository that has no commit. As a submodule it is refused by name, and the rest is kept.
    nested = [Entry(name.removesuffix(b"/"), SUBMODULE_MODE, commit) for name in names if name.endswith(b"/")]
    return repository.with_entries(captured, nested) if nested else captured
