"""Runs a process's `setup`, unless a stamp shows that it would install the same again."""

import hashlib
import os
from collections.abc import Mapping
from fnmatch import fnmatchcase
from pathlib import Path

from ciharness.app.diagnose import classify, download_failed, may_hide_a_refusal, plain
from ciharness.app.failures import failure, with_output
from ciharness.app.manifests import INSTALL_INPUTS
from ciharness.app.tree import source_files
from ciharness.errors import StackFailed
from ciharness.messages import message
from ciharness.model.app_file import Process
from ciharness.sandbox.seam import INSIDE_VARIABLE, Access, current
from ciharness.system.process import read_tail
from ciharness.system.sharing import turn_on

SETUP_SECONDS = 900
LOG_CHARS = 200_000
"""How much of a log's end is searched for the cause."""


def install(side: str, process: Process, root: Path, env: Mapping[str, str], logs: Path) -> None:
    if not process.setup:
        return
    cwd, log = root / process.cwd, logs / f"{side}-setup.log"
    stamps = [cwd / folder / f".ciharness-{side}-setup" for folder in process.keep]
    sandbox = current()
    with turn_on(cwd), sandbox.granting(Access(write=[root])):
        stamps = _within_reach(stamps)
        found = [stamp.read_bytes() for stamp in stamps if stamp.is_file()]
        if found and set(found) == {_fingerprint(process, root, len(found))}:
            return
        for stamp in filter(Path.is_file, stamps):
            stamp.unlink()
        seconds = max(SETUP_SECONDS, process.timeout)
        finished = sandbox.run(process.setup, cwd=cwd, env=env, log=log, timeout=seconds)
        tail = plain(finished.tail).strip()
        if finished.status and may_hide_a_refusal(tail):
            finished = sandbox.run(process.setup, cwd=cwd, env={**env, "PIP_VERBOSE": "4"}, log=log, timeout=seconds)
        if finished.status is None:
            raise StackFailed(
                "timeout", with_output(message("running.setup_timeout", side=side, seconds=seconds), tail)
            )
        if finished.status != 0:
            output = read_tail(log, LOG_CHARS)
            kind, blamed = classify(output, finished.status, root, process.cwd, installing=True)
            cause = message("running.setup_failed", side=side, status=finished.status)
            raise failure(kind, cause, tail, blamed, offline=download_failed(output, installing=True))
        stamps = [
            stamp for stamp in _within_reach(stamps) if stamp.parent.is_dir() and os.access(stamp.parent, os.W_OK)
        ]
        fingerprint = _fingerprint(process, root, len(stamps))  # taken now, since an install may write a lock file
        for stamp in stamps:
            stamp.write_bytes(fingerprint)


def _within_reach(stamps: list[Path]) -> list[Path]:
    """The app's own code may have made a stamp, or its folder, a link to a file that only we may change."""
    return [stamp for stamp in stamps if current().may_use(stamp, write=True)]


def _fingerprint(process: Process, root: Path, folders: int) -> bytes:
    """Covers the number of stamped folders too, so that losing one of them is a change."""
    root, cwd = root.resolve(), (root / process.cwd).resolve()
    above = [file for parent in cwd.parents if parent.is_relative_to(root) for file in sorted(parent.iterdir())]
    kept = [cwd / folder for folder in process.keep]
    words = set((process.setup or "").split())
    # An install may point into the home, as Maven's does, and a sandbox has another.
    confined = current().confines or INSIDE_VARIABLE in os.environ
    digest = hashlib.sha256(f"{process.setup}\0{folders}\0{confined}\0".encode())
    for file in source_files(cwd) + above:
        name = os.path.relpath(file, cwd)
        counts = name in words or f"./{name}" in words or any(fnmatchcase(file.name, m) for m in INSTALL_INPUTS)
        if counts and file.is_file() and current().may_use(file) and not any(map(file.is_relative_to, kept)):
            digest.update(os.fsencode(name) + hashlib.sha256(file.read_bytes()).digest())
    return digest.hexdigest().encode()
