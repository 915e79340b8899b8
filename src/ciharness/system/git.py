"""A bare repository of our own, worked on through git's plumbing: no work tree, hook or setting has a say."""

import logging
import os
import re
import secrets
import shlex
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from packaging.version import Version

from ciharness.errors import GitFailed, MissingTool
from ciharness.messages import message
from ciharness.system.process import base_env, require

logger = logging.getLogger(__name__)

NAME, EMAIL = "ciharness", "ciharness@users.noreply.github.com"
FILE_MODE, LINK_MODE, SUBMODULE_MODE, ABSENT_MODE = "100644", "120000", "160000", "000000"

# Set when we run from a hook, and they would point git at the wrong repository.
PLACE_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR")

OWN_ENV = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_LITERAL_PATHSPECS": "1",
    **dict.fromkeys(("GIT_AUTHOR_NAME", "GIT_COMMITTER_NAME"), NAME),
    **dict.fromkeys(("GIT_AUTHOR_EMAIL", "GIT_COMMITTER_EMAIL"), EMAIL),
}
MINIMUM_VERSION = "2.38"
# Each would have git start a program that a repository's settings name.
NO_PROGRAMS = (
    *(f"core.hooksPath={os.devnull}", "core.fsmonitor=false", "core.alternateRefsCommand=true", "commit.gpgSign=false"),
    *("log.showSignature=false", "merge.verifySignatures=false", "protocol.ext.allow=never", "submodule.recurse=false"),
    *("maintenance.auto=false", "receive.autogc=false", "receive.denyCurrentBranch=refuse"),
)
NAMED_PROGRAMS = r"^(filter\..*\.(clean|smudge|process|required)|hook\..*\.(command|event))$"
WORK_TREE_COMMANDS = ("status", "diff", "diff-index", "diff-files", "ls-files", "merge", "checkout", "stash")
MIRROR_CONFIG = b"[core]\nrepositoryformatversion = 0\nbare = true\n[gc]\nauto = 0\n"


@dataclass(frozen=True)
class Output:
    status: int
    data: bytes

    @property
    def text(self) -> str:
        return self.data.decode("utf-8", errors="replace").strip()

    @property
    def names(self) -> list[str]:
        return [name.decode("utf-8", errors="replace") for name in self.data.split(b"\0") if name]


@dataclass(frozen=True)
class Entry:
    """A path's content in a tree. The absent mode removes it."""

    raw_path: bytes
    mode: str
    blob: str

    @property
    def path(self) -> str:
        return self.raw_path.decode("utf-8", errors="replace")


def git(
    folder: Path, *words: str, stdin: bytes = b"", env: Mapping[str, str] = OWN_ENV, allow: tuple[int, ...] = ()
) -> Output:
    # Importing GitPython fails where there is no git, which `require_git` should get to say.
    from git import Git

    settings = list(NO_PROGRAMS)
    if words[0] in WORK_TREE_COMMANDS and "GIT_DIR" not in env:
        settings += _programs_unnamed(folder, env)
    # Git would look into a submodule under that one's own settings.
    shallow = ["--ignore-submodules=dirty"] if words[0] in ("status", "diff", "diff-index", "diff-files") else []
    arguments = [*_as_options(settings), words[0], *shallow, *words[1:]]
    with tempfile.TemporaryFile() as source:
        source.write(stdin)
        source.seek(0)
        status, data, errors = Git(folder).execute(
            # Git speaks UTF-8 whatever our locale is.
            ["git", *(os.fsdecode(word.encode("utf-8", errors="surrogateescape")) for word in arguments)],
            istream=source,
            env={**_blanks(), "GIT_TERMINAL_PROMPT": "0", **env},
            with_extended_output=True,
            with_exceptions=False,
            stdout_as_string=False,
            strip_newline_in_stdout=False,
        )
    logger.debug("ran in %s, with status %s: git %s", folder, status, shlex.join(words))
    if status and status not in allow:
        raise GitFailed(
            message("system.git_failed", command=words[0], said=errors.strip()), message("system.run_again")
        )
    return Output(status, data)


def _as_options(settings: Iterable[str]) -> list[str]:
    return [word for setting in settings for word in ("-c", setting)]


def _programs_unnamed(folder: Path, env: Mapping[str, str]) -> list[str]:
    """Settings that empty each filter and hook in the repository's own. A name with `=` in it cannot be emptied."""
    names = git(folder, "config", "-z", "--name-only", "--get-regexp", NAMED_PROGRAMS, env=env, allow=(1,)).names
    if odd := [name for name in names if "=" in name]:
        raise GitFailed(message("system.odd_setting", name=odd[0]), message("system.remove_setting"))
    return [f"{name}=" for name in names]


def _blanks() -> dict[str, str]:
    """GitPython hands git our whole environment, so what git has no use for is emptied."""
    needed = base_env()
    kept = ("GIT_", "SSH_", "XDG_", "GCM_", "DBUS_")
    return {name: "" for name in os.environ if name not in needed and not name.startswith(kept)}


def require_git() -> None:
    install = message("system.install_git", version=MINIMUM_VERSION)
    require("git", install)
    said = git(Path.cwd(), "version").text
    version = re.search(r"\d+\.\d+", said)
    if not version or Version(version[0]) < Version(MINIMUM_VERSION):
        raise MissingTool(message("system.old_git", version=said), install)


def forget_inherited_repository() -> None:
    for name in PLACE_VARIABLES:
        os.environ.pop(name, None)


class Repository:
    def __init__(self, folder: Path) -> None:
        forget_inherited_repository()
        self.folder = folder.absolute()
        if not all((self.folder / part).exists() for part in ("HEAD", "objects", "refs")):
            self.folder.mkdir(parents=True, exist_ok=True)
            git(self.folder, "init", "--bare", "--quiet", "--template=")
            # Jobs use objects that no ref holds.
            self.run("config", "gc.auto", "0")

    def run(self, *words: str, stdin: bytes = b"", env: Mapping[str, str] = {}, allow: tuple[int, ...] = ()) -> Output:
        return git(self.folder, *words, stdin=stdin, env={**OWN_ENV, "GIT_DIR": str(self.folder), **env}, allow=allow)

    def transfer(self, words: Sequence[str], url: str, specs: Sequence[str], env: Mapping[str, str]) -> None:
        """Fetch or push. The user's own settings apply: proxies, certificates and safe.directory are among them."""
        if words[0] == "push" and "://" not in url:
            # Git does not pass its options on to the other end, where the hooks of the user's repository would run.
            settings = [*NO_PROGRAMS, *_programs_unnamed(Path(url), {})] if Path(url).is_dir() else NO_PROGRAMS
            words = [*words, f"--receive-pack={shlex.join(['git', *_as_options(settings), 'receive-pack'])}"]
        git(self.folder, *words, "--quiet", "--", url, *specs, env={"GIT_DIR": str(self.folder), **env})

    def refs(self, prefix: str) -> dict[str, str]:
        lines = self.run("for-each-ref", "--format=%(refname) %(objectname)", prefix).text.splitlines()
        return dict(line.removeprefix(prefix).rsplit(" ", 1) for line in lines)

    def has(self, commit: str) -> bool:
        return self.run("cat-file", "-e", commit, allow=(1, 128)).status == 0

    def is_ancestor(self, older: str, newer: str) -> bool:
        return older == newer or self.run("merge-base", "--is-ancestor", older, newer, allow=(1, 128)).status == 0

    def read(self, tree: str, path: str) -> bytes | None:
        found = self.run("cat-file", "blob", f"{tree}:{path}", allow=(128,))
        return None if found.status else found.data

    def paths(self, tree: str, folder: str = ".") -> list[str]:
        return self.run("ls-tree", "-r", "-z", "--name-only", tree, "--", folder).names

    def tree_of(self, commit: str) -> str:
        return self.run("rev-parse", f"{commit}^{{tree}}").text

    def diff(self, old: str, new: str, *options: str) -> bytes:
        return self.run("diff-tree", "-r", "-p", *(options or ("--binary", "--full-index")), old, new).data

    def changes(self, old: str, new: str) -> list[Entry]:
        """What `new` holds at each path where the trees differ. A rename is a removal and an addition."""
        fields = self.run("diff-tree", "-r", "-z", "--no-renames", old, new).data.split(b"\0")[:-1]
        facts = (field.decode().split() for field in fields[::2])
        return [Entry(path, fact[1], fact[3]) for fact, path in zip(facts, fields[1::2], strict=True)]

    def apply(self, tree: str, patch: bytes) -> str:
        with self.index(tree) as env:
            if patch:
                self.run("apply", "--cached", "--whitespace=nowarn", stdin=patch, env=env)
            return self.run("write-tree", env=env).text

    def with_entries(self, tree: str | None, entries: list[Entry]) -> str:
        lines = b"".join(f"{entry.mode} {entry.blob}\t".encode() + entry.raw_path + b"\0" for entry in entries)
        with self.index(tree) as env:
            self.run("update-index", "-z", "--index-info", stdin=lines, env=env)
            return self.run("write-tree", env=env).text

    def with_files(self, tree: str | None, files: Mapping[str, bytes]) -> str:
        blobs = {path: self.run("hash-object", "-w", "--stdin", stdin=data).text for path, data in files.items()}
        return self.with_entries(tree, [Entry(path.encode(), FILE_MODE, blob) for path, blob in blobs.items()])

    def commit(self, tree: str, message: str, *parents: str, timeless: bool = False) -> str:
        """A timeless commit has the same id wherever it is made."""
        dates = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), "2000-01-01T00:00:00Z") if timeless else {}
        options = [word for parent in parents for word in ("-p", parent)]
        return self.run("commit-tree", tree, *options, stdin=message.encode(), env=dates).text

    def merge(self, ours: str, theirs: str) -> tuple[str, list[str]]:
        """The merged tree, and the files that hold conflict markers in it."""
        options = ("--write-tree", "--name-only", "--no-messages", "--allow-unrelated-histories", "-z")
        tree, *conflicts = self.run("merge-tree", *options, ours, theirs, allow=(1,)).names
        return tree, conflicts

    @contextmanager
    def index(self, tree: str | None) -> Iterator[dict[str, str]]:
        """The environment of a throw-away index that starts as `tree`."""
        with tempfile.TemporaryDirectory(prefix="ciharness-") as folder:
            env = {"GIT_INDEX_FILE": str(Path(folder, "index"))}
            if tree:
                self.run("read-tree", tree, env=env)
            yield env


class Mirror(Repository):
    """One that nobody else has a reason to change. Its settings are put back before each command."""

    def run(self, *words: str, stdin: bytes = b"", env: Mapping[str, str] = {}, allow: tuple[int, ...] = ()) -> Output:
        self._restore_settings()
        return super().run(*words, stdin=stdin, env=env, allow=allow)

    def transfer(self, words: Sequence[str], url: str, specs: Sequence[str], env: Mapping[str, str]) -> None:
        self._restore_settings()
        super().transfer(words, url, specs, env)

    def _restore_settings(self) -> None:
        (self.folder / "commondir").unlink(missing_ok=True)  # It would name another folder's settings.
        config = self.folder / "config"
        if not config.is_file() or config.read_bytes() != MIRROR_CONFIG:
            draft = self.folder / f"config.{secrets.token_hex(4)}"
            draft.write_bytes(MIRROR_CONFIG)
            draft.replace(config)
