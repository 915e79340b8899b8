"""The bare repository behind the stand-in."""

import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path


@dataclass
class DiffLine:
    hunk: str
    position: int
    numbers: dict[str, int]
    """Side (LEFT, RIGHT) to line number."""


class GitStore:
    def __init__(self, path, default_branch):
        self.path = path
        self.env = {
            "PATH": os.environ["PATH"],
            "GIT_DIR": str(path),
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_LITERAL_PATHSPECS": "1",
        }
        (path / "hooks").mkdir(parents=True)
        self.text("init", "--bare", "--template=", f"--initial-branch={default_branch}")
        with (path / "config").open("a", encoding="utf-8") as config:
            config.write("[http]\nreceivepack\n[receive]\nhideRefs = refs/pull\nautogc = false\nfsckObjects\n")
            config.write("[uploadpack]\nallowAnySHA1InWant\nallowFilter\n")
        Path(shutil.copy(Path(__file__).with_name("update_hook.sh"), path / "hooks" / "update")).chmod(0o755)

    def run(self, *args, stdin=b"", env=None, check=False):
        env = self.env | (env or {})
        done = subprocess.run(["git", *args], input=stdin, env=env, cwd=self.path, capture_output=True)
        assert not (check and done.returncode), done.stderr
        return done

    def text(self, *args, **options):
        return self.run(*args, check=True, **options).stdout.decode(errors="replace").rstrip("\n")

    def refs(self):
        lines = self.text("for-each-ref", "--format=%(refname) %(objectname)", "refs/heads", "refs/tags")
        return dict(line.split(" ") for line in lines.splitlines())

    def resolve(self, revision):
        """The commit that a revision names, or None."""
        done = self.run("rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")
        return done.stdout.decode().strip() or None

    def tip(self, branch):
        return self.resolve(f"refs/heads/{branch}")

    def read(self, revision, path):
        """A file's bytes, or None."""
        done = self.run("cat-file", "blob", f"{revision}:{path}")
        return None if done.returncode else done.stdout

    def files(self, revision, folder="."):
        return self.text("ls-tree", "-r", "-z", "--name-only", revision, "--", folder).split("\0")[:-1]

    def is_ancestor(self, older, newer):
        return self.run("merge-base", "--is-ancestor", older, newer).returncode == 0

    def related(self, one, other):
        return self.run("merge-base", one, other).returncode == 0

    def commit(self, parent, files, message, author):
        """A new commit on no branch. `files` maps a path to text, bytes, or None to delete it."""
        index = {"GIT_INDEX_FILE": str(self.path / "scratch-index")}
        self.text("read-tree", parent or "--empty", env=index)
        entries = "".join(f"{self._entry(content)}\t{path}\0" for path, content in files.items())
        self.text("update-index", "-z", "--index-info", stdin=entries.encode(), env=index)
        return self.commit_tree(self.text("write-tree", env=index), [parent] if parent else [], message, author)

    def _entry(self, content):
        if content is None:
            return f"0 {'0' * 40}"
        data = content.encode() if isinstance(content, str) else content
        return f"100644 {self.text('hash-object', '-w', '--stdin', stdin=data)}"

    def commit_tree(self, tree, parents, message, author):
        identity = ["-c", f"user.name={author}", "-c", f"user.email={author}@example.com"]
        return self.text(*identity, "commit-tree", tree, *(f"-p{each}" for each in parents), stdin=message.encode())

    def merge(self, base, head, message, author, *, squash=False):
        """A merge commit on no branch, or None on a conflict."""
        done = self.run("merge-tree", "--write-tree", base, head)
        if done.returncode:
            return None
        return self.commit_tree(done.stdout.decode().strip(), [base] if squash else [base, head], message, author)

    def changed(self, base, head):
        """New path to old path, for the files changed since the merge base."""
        fields = iter(self.text("diff", "--name-status", "-z", "-M", f"{base}...{head}").split("\0")[:-1])
        changed = {}
        for status in fields:
            old = next(fields)
            changed[next(fields) if status.startswith("R") else old] = old
        return changed

    def diff_lines(self, base, head, old_path, path):
        """The lines that a pull request's diff shows of one file."""
        lines, hunk, at, position = [], None, {}, -1
        for line in self.text("diff", "-U3", "-M", f"{base}...{head}", "--", old_path, path).split("\n"):
            if header := re.match(r"@@ -(\d+)\S* \+(\d+)", line):
                hunk, at = line, {"LEFT": int(header[1]), "RIGHT": int(header[2])}
            if hunk is None:
                continue
            position += 1
            if sides := {" ": ("LEFT", "RIGHT"), "-": ("LEFT",), "+": ("RIGHT",)}.get(line[:1]):
                lines.append(DiffLine(hunk, position, {side: at[side] for side in sides}))
                at |= {side: at[side] + 1 for side in sides}
        return lines
