"""Runs the app's own test suites, and believes nothing but the reports that this run wrote."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from ciharness.app.checks import run_app_check
from ciharness.app.diagnose import plain, registry_failed
from ciharness.app.failures import with_output
from ciharness.app.install import LOG_CHARS, install
from ciharness.app.junit import read_cases
from ciharness.app.server import environment, processes, start_stack
from ciharness.app.tree import source_files
from ciharness.database.scratch import empty_database
from ciharness.errors import BadInput, StackFailed
from ciharness.messages import joined, message
from ciharness.model.app_file import AppFile, Check, Suite
from ciharness.model.case_report import CaseReport, CaseResult, SuiteFault, SuiteName
from ciharness.sandbox.seam import Access, current
from ciharness.system.process import read_tail
from ciharness.system.sharing import free_port, scratch_folder

MAX_CASES = 20_000
MAX_MESSAGES = 100
"""Later failures keep their names alone."""

_SPEC_NAME = re.compile(r"[._](spec|test)\.\w+$|^test_.*\.py$")


def run_suites(
    app: AppFile, root: Path, logs: Path, suites: Sequence[SuiteName], *, env: Mapping[str, str] = {}
) -> CaseReport:
    """An app that does not build is a fault in the report. Any other `StackFailed` is not its code's, and rises."""
    report = CaseReport()
    for name in dict.fromkeys(suites):
        try:
            cases, fault = (
                _run_checks(app, root, logs, env) if name == "checks" else _run_suite(name, app, root, logs, env)
            )
        except StackFailed as failure:
            if failure.kind != "build-failed":
                raise
            cases, fault = [], failure.detail
        report.cases += cases
        if fault:
            report.faults.append(SuiteFault(suite=name, detail=fault))
    return report


def _run_suite(
    name: SuiteName, app: AppFile, root: Path, logs: Path, env: Mapping[str, str]
) -> tuple[list[CaseResult], str]:
    suite: Suite | None = getattr(app.tests, name)
    if suite is None:
        return [], ""
    with _surroundings(name, suite, app, root, logs, env) as variables:
        return _run(name, suite, root, logs, variables)


def _run_checks(app: AppFile, root: Path, logs: Path, env: Mapping[str, str]) -> tuple[list[CaseResult], str]:
    cases = []
    for name, check in app.checks.items():
        with _surroundings("checks", check, app, root, logs, env) as variables:
            cases.append(run_app_check(name, check, root, logs, variables))
    return cases, ""


def browser_specs(app: AppFile, root: Path) -> list[str]:
    """The spec files of the browser suite, relative to `root`."""
    if app.tests.e2e is None:
        return []
    files = source_files(root / app.tests.e2e.cwd / app.tests.e2e.specs)
    return [os.path.relpath(file, root) for file in files if _SPEC_NAME.search(file.name)]


@contextmanager
def _surroundings(
    name: SuiteName, suite: Suite | Check, app: AppFile, root: Path, logs: Path, env: Mapping[str, str]
) -> Iterator[dict[str, str]]:
    """What a suite runs against. Yields its environment."""
    cwd = (root / suite.cwd).resolve()
    beside = {side: process for side, process in processes(app).items() if (root / process.cwd).resolve() == cwd}
    own = beside.get(name) or next(reversed(beside.values()), None)
    with ExitStack() as cleanup:
        cleanup.enter_context(current().granting(Access(write=[root])))
        if name == "e2e":
            stack = cleanup.enter_context(start_stack(app, root, logs, seed=False, env=env))
            yield environment(app, own, {**env, **stack.variables, "BASE_URL": stack.url})
            return
        database = cleanup.enter_context(empty_database(app.database, root)) if app.database else None
        port = cleanup.enter_context(free_port())
        extra = {**env, **(database.variables if database else {}), "PORT": str(port)}
        extra["BACKEND_URL"] = f"http://127.0.0.1:{port}"
        for side, process in beside.items():
            install(side, process, root, environment(app, process, extra), logs)
        yield environment(app, own, extra)


def _run(name: SuiteName, suite: Suite, root: Path, logs: Path, env: dict[str, str]) -> tuple[list[CaseResult], str]:
    """The cases, and what is wrong apart from them."""
    cwd = root / suite.cwd
    with scratch_folder() as folder, current().granting(Access(write=[folder])):
        stale = _reports(cwd, suite.reports)
        log = logs / f"{name}-tests.log"
        finished = current().run(
            suite.run, cwd=cwd, env=env | {"JUNIT_DIR": str(folder)}, log=log, timeout=suite.timeout
        )
        fresh = (_reports(folder, "**/*.xml") | _reports(cwd, suite.reports)) - stale
        cases, cause = _read(sorted(file for file, _ in fresh if current().may_use(file)), name, root)
    if finished.status is None:
        cause = message("running.suite_timeout", seconds=suite.timeout)
    elif not cause and not cases:
        place = suite.reports or "$JUNIT_DIR"
        cause = message("running.no_test" if fresh else "running.no_report", status=finished.status, place=place)
    elif not cause and finished.status != 0 and not any(case.outcome == "failed" for case in cases):
        cause = message("running.status_without_failure", status=finished.status)
    if cause and finished.status != 0 and registry_failed(read_tail(log, LOG_CHARS)):
        said = message("registry.failed", suite=name, log=plain(finished.tail).strip())
        raise StackFailed("stack-not-ready", joined([*current().blocked_hosts(), said]))
    if failed := [case for case in cases if case.outcome == "failed" and not cause]:
        blocked = current().explain("\n".join(case.message for case in failed))
        failed[0].message = "\n".join([*blocked, failed[0].message])
    return cases, cause and with_output(cause, finished.tail)


def _reports(folder: Path, pattern: str | None) -> set[tuple[Path, int]]:
    """Old reports are told by their change time and not deleted, since a loose glob may match the user's own files."""
    return {(file, file.stat().st_ctime_ns) for file in folder.glob(pattern) if file.is_file()} if pattern else set()


def _read(reports: list[Path], name: SuiteName, root: Path) -> tuple[list[CaseResult], str]:
    cases: list[CaseResult] = []
    cause = ""
    for report in reports:
        try:
            cases += read_cases(report, name, root)
        except BadInput as error:
            cause = error.cause
        if len(cases) > MAX_CASES:
            cases, cause = cases[:MAX_CASES], message("running.too_many_tests", limit=MAX_CASES)
            break
    for outcome in ("failed", "skipped"):
        for case in [case for case in cases if case.outcome == outcome][MAX_MESSAGES:]:
            case.message = ""
    return cases, cause
