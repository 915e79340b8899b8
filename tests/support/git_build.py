"""A user's repository and a build in it, driven through the engine or through the command line."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from datetime import UTC, datetime
from pathlib import Path

from ciharness.engine import publish
from ciharness.engine.local_repository import LocalRepository
from ciharness.flow.commands import parse_command
from ciharness.model.policy import Policy
from ciharness.model.ruling import Ruling
from ciharness.system.git import git
from tests.support.scripted import Script

PROJECT = Path(__file__).parents[2]
BRANCH, STATE_BRANCH = "ciharness/build/1", "ciharness/state/1"
REAL, SCRIPTED_CHECKS = "ciharness", "tests.support.scripted_cli"


class UserRepository:
    def __init__(self, root):
        self.root = root
        self.calls = root.with_name("calls.log")

    @classmethod
    def create(cls, root, branch="main"):
        root.mkdir(parents=True)
        git(root, "init", "--quiet", f"--initial-branch={branch}")
        (root / "README.md").write_text("# Notes\n", encoding="utf-8")
        git(root, "add", ".")
        git(root, "commit", "--quiet", "--message", "Start")
        return cls(root)

    def copy(self, root):
        return type(self)(shutil.copytree(self.root, root, symlinks=True))

    def git(self, *words):
        return git(self.root, *words).text

    def read(self, path, at=BRANCH):
        return git(self.root, "cat-file", "blob", f"{at}:{path}").data

    def tree(self, at=BRANCH):
        """Each path, with its mode and content's id."""
        entries = git(self.root, "ls-tree", "-r", "-z", at).names
        return {path: facts for facts, path in (entry.split("\t") for entry in entries)}

    def tags(self):
        return self.git("tag", "--list").split()

    def commit(self, branch, files):
        """A person's commit. None removes a file."""
        with tempfile.TemporaryDirectory() as folder:
            tree = self.root if self.git("branch", "--show-current") == branch else Path(folder, "tree")
            if tree != self.root:
                self.git("worktree", "add", "--quiet", str(tree), branch)
            for name, text in files.items():
                (tree / name).parent.mkdir(parents=True, exist_ok=True)
                (tree / name).unlink() if text is None else (tree / name).write_text(text, encoding="utf-8")
            git(tree, "add", "--", *files)
            git(tree, "commit", "--quiet", "--message", "By hand")
        self.git("worktree", "prune")
        return self.git("rev-parse", branch)

    def agent(self, *options):
        words = [sys.executable, "-IS", PROJECT / "tests/support/tiny_app/agent.py", "--log", self.calls, *options]
        return shlex.join(map(str, words))

    def agent_calls(self):
        return self.calls.read_text(encoding="utf-8").splitlines() if self.calls.exists() else []

    def start(self, *words, module=SCRIPTED_CHECKS, env=None, sandbox="none", **options):
        env = (
            os.environ | {"PYTHONPATH": str(PROJECT), "XDG_CACHE_HOME": str(self.root.with_name("cache"))} | (env or {})
        )
        # The scripted agents and their logs lie outside the repository.
        words += ("--sandbox", sandbox) if sandbox and words[0] == "build" and "--sandbox" not in words else ()
        command = [sys.executable, "-P", "-m", module, *map(str, words)]
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        return subprocess.Popen(command, cwd=self.root, env=env, encoding="utf-8", **streams, **options)

    def run(self, *words, status=0, **options):
        """The output of a command, which must end with `status` and no traceback."""
        with self.start(*words, **options) as command:
            output = command.communicate()[0]
        assert command.returncode == status and "Traceback" not in output, output
        return output

    def build(self, *words, agent=(), **options):
        return self.run("build", *words, "--agent-command", self.agent(*agent), **options)

    def status(self, status=0):
        return json.loads(self.run("status", "--json", status=status, module=REAL))


class GitBuild(UserRepository):
    """Build 1, with scripted results."""

    def __init__(self, root):
        super().__init__(root)
        self.script = Script()
        self.forge = LocalRepository(root)
        self.results = self.forge.results("1")
        with self.forge.writer() as self.store:
            self.stored = self.store.load("1")

    @property
    def state(self):
        return self.stored.state

    def begin(self, tasks, **policy):
        self.script.tasks = tasks
        self.stored = publish.start(self.store, "1", "A small app.", Policy(**policy), "main")
        return self

    def play(self, until=None):
        """Play waves until the build rests, or until it has claimed the job `until`, a stage and a subject."""
        while self.state.status == "running":
            if not self.state.claim:
                self.stored = publish.claim_wave(self.store, self.stored, "run")
                if until in [(job.stage, job.subject) for job in self.state.claim.jobs]:
                    return self
            self.deliver().publish()
        assert until is None, f"the build is {self.state.status} before {until}: {self.state.open_halts}"
        return self

    def deliver(self):
        self.script.deliver(self.store.repository, self.stored, self.results)
        return self

    def publish(self, *words):
        now = datetime.now(UTC)
        rulings = [Ruling(id=f"{now} {text}", author="owner", at=now, command=parse_command(text)) for text in words]
        self.stored = publish.publish(self.store, "1", self.results, rulings)
        return self
