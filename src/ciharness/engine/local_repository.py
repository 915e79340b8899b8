"""The user's repository on this machine. Its work tree and its own branches are never touched."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from ciharness.engine.policy_names import refuse_near_misses
from ciharness.engine.store import TAG_FAMILIES, Remote, Store, Stored
from ciharness.errors import BadInput, BuildBusy
from ciharness.messages import Message, Value, message
from ciharness.model.policy import POLICY_FILE, Policy
from ciharness.model.state import build_branch
from ciharness.system.git import Mirror, Output, Repository, forget_inherited_repository, git, require_git
from ciharness.system.yaml_file import read_record

HOME = ".ciharness"


class LocalRepository:
    def __init__(self, folder: Path, evidence: Path | None = None) -> None:
        require_git()
        forget_inherited_repository()
        top = git(folder, "rev-parse", "--show-toplevel", env={}, allow=(128,)) if folder.is_dir() else None
        if not top or top.status:
            raise BadInput(*_said("no_repository", folder=str(folder)))
        self.root = Path(os.fsdecode(top.data.removesuffix(b"\n")))
        self.home = self.root / HOME
        self._evidence = evidence or self.home / "builds"

    def policy(self) -> Policy:
        nearby = [*self.root.glob("*"), *self.root.glob("*[Gg]it[Hh]ub/*")]
        refuse_near_misses([file.relative_to(self.root).as_posix() for file in nearby])
        path = self.root / POLICY_FILE
        return read_record(Policy, path) if path.exists() else Policy()

    def user(self) -> str:
        return self._git("config", "user.name").text or "local user"

    def base_branch(self) -> str:
        """The branch that is checked out."""
        branch = self._git("symbolic-ref", "--quiet", "HEAD").text.removeprefix("refs/heads/")
        if not branch or branch.startswith("ciharness/"):
            raise BadInput(*_said("no_branch"))
        if self._git("rev-parse", "--quiet", "--verify", "HEAD").status:
            raise BadInput(*_said("no_commit", branch=branch))
        return branch

    def fork_point(self, ref: str) -> str:
        """The commit at which the checkout left `ref`. Empty if there is none."""
        return git(self.root, "merge-base", "--end-of-options", ref, "HEAD", env={}, allow=(1, 128, 129)).text

    def uncommitted(self) -> list[str]:
        """What a build will not see. The policy is not among it, since that is read from the work tree."""
        options = ("--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=all")
        paths = (entry[3:] for entry in git(self.root, "status", *options, env={"GIT_OPTIONAL_LOCKS": "0"}).names)
        return [path for path in paths if path != POLICY_FILE]

    def refuse_if_checked_out(self, build: str) -> None:
        branch = build_branch(build)
        if f"branch refs/heads/{branch}" in self._git("worktree", "list", "--porcelain").text.splitlines():
            raise BadInput(*_said("checked_out", branch=branch))

    def results(self, build: str) -> Path:
        """Every job's result and evidence."""
        return self._evidence / build

    def options_file(self, build: str) -> Path:
        return self.home / "options" / f"{build}.json"

    @property
    def work_trees(self) -> Path:
        """Outside the repository, since tools look for packages and settings in parent folders."""
        cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
        return cache / "ciharness" / hashlib.sha256(bytes(self.root)).hexdigest()[:12]

    def reader(self) -> Store:
        """For looking only. It needs no lock and writes nothing."""
        repository = Repository(self._git_folder())
        store = Store(repository, Remote(str(self.root)))
        store.branches = repository.refs("refs/heads/")
        return store

    @contextmanager
    def writer(self) -> Iterator[Store]:
        self.home.mkdir(exist_ok=True)
        (self.home / ".gitignore").write_text("*\n", encoding="utf-8")
        try:
            lock = FileLock(self.home / "lock").acquire(timeout=0)
        except Timeout:
            raise BuildBusy(*_said("busy", folder=str(self.root))) from None
        with lock:
            mirror = self.home / "mirror.git"
            # With the lock held, any of these was left by a git that was killed.
            refs = self._git_folder() / "refs"
            ours = [mirror / "refs", refs / "heads/ciharness", *(refs / "tags" / family for family in TAG_FAMILIES)]
            for stale in [*mirror.glob("*.lock"), *(lock for folder in ours for lock in folder.glob("**/*.lock"))]:
                stale.unlink(missing_ok=True)
            store = Store(Mirror(mirror), Remote(str(self.root)))
            store.fetch()
            yield store

    def _git_folder(self) -> Path:
        return self.root / os.fsdecode(self._git("rev-parse", "--git-common-dir").data.rstrip(b"\n"))

    def _git(self, *words: str) -> Output:
        return git(self.root, *words, env={}, allow=(1,))


def load_build(store: Store, build: str | None) -> Stored:
    """The build of that name, or the newest."""
    builds = store.builds()
    stored = store.load(build or builds[-1]) if builds else None
    if stored:
        return stored
    if builds:
        raise BadInput(*_said("no_such_build", build=build or "", builds=builds))
    raise BadInput(*_said("no_builds"))


def _said(key: str, **values: Value) -> tuple[Message, Message]:
    return message(f"engine.local.{key}", **values), message(f"engine.local.{key}_next", **values)
