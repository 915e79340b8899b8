"""Runs the app file's `checks`, such as a linter. Each is one case, which its exit status decides."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path

from ciharness.app.diagnose import plain
from ciharness.app.failures import with_output
from ciharness.messages import message
from ciharness.model.app_file import Check
from ciharness.model.case_report import CaseResult
from ciharness.sandbox.seam import current
from ciharness.system.process import read_tail

MAX_LOG_CHARS = 5_000_000
MAX_COMPLAINTS = 50
# As ESLint lists them, under a line that names their file.
POSITION = re.compile(r"^\s+\d+:\d+\s")


def run_app_check(name: str, check: Check, root: Path, logs: Path, env: Mapping[str, str]) -> CaseResult:
    finished = current().run(check.run, cwd=root / check.cwd, env=env, log=_log(logs, name), timeout=check.timeout)
    if finished.status == 0:
        return CaseResult(suite="checks", name=name, outcome="passed")
    if finished.status is None:
        cause = message("running.suite_timeout", seconds=check.timeout)
    else:
        cause = message("change.check_failed", command=check.run, status=finished.status)
    return CaseResult(suite="checks", name=name, outcome="failed", message=with_output(cause, finished.tail))


def new_complaints(name: str, logs: Path, base_logs: Path, changed: Iterable[str]) -> list[str]:
    """Of a check that fails on the base too: the lines about files that its output there lacks."""
    known = Counter(map(_unplaced, _lines(base_logs, name)))
    names = {posixpath.basename(path) for path in changed}
    new = []
    for line in _lines(logs, name):
        known[_unplaced(line)] -= 1
        if known[_unplaced(line)] < 0 and _is_complaint(line, names):
            new.append(line)
    return new[:MAX_COMPLAINTS]


def _is_complaint(line: str, changed_names: set[str]) -> bool:
    """A change can also cause a type error in a file that it did not touch."""
    return bool(POSITION.match(line) or re.search(r"\w\.\w+[:(]\[?\d+", line)) or any(n in line for n in changed_names)


def _unplaced(line: str) -> str:
    """An old complaint moves with its line."""
    return " ".join(re.sub(r"\d+", "", line).split())


def _lines(logs: Path, name: str) -> list[str]:
    return plain(read_tail(_log(logs, name), MAX_LOG_CHARS)).splitlines()


def _log(logs: Path, name: str) -> Path:
    return logs / f"check-{name}.log"
