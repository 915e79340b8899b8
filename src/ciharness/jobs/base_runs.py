"""Running on the base what went wrong on a change, to tell old faults from new ones."""

import logging
import posixpath
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from ciharness.app.checks import new_complaints
from ciharness.app.config import load_app
from ciharness.errors import BadInput, StackFailed
from ciharness.gate.baseline import against, needs_the_base
from ciharness.gate.run import gate_app
from ciharness.jobs.app_tests import run_tests
from ciharness.jobs.context import JobContext
from ciharness.jobs.layout import app_at, holds_an_app, kept_folders
from ciharness.jobs.trees import snapshot
from ciharness.jobs.work_tree import check_out
from ciharness.model.app_file import APP_FILE, AppFile, Scope
from ciharness.model.case_report import CaseReport, CaseResult, SuiteName
from ciharness.model.verdict import Coverage, Verdict

log = logging.getLogger(__name__)


def tests_against_base(place: JobContext, app: AppFile, report: CaseReport, logs: Path) -> CaseReport:
    """A base that cannot be tested excuses nothing."""
    if report.green or not has_base(place):
        return report
    repository, base_commit = place.repository, place.state.base_commit
    base, base_logs = report, logs
    if snapshot(repository, place.start).fingerprint != snapshot(repository, base_commit).fingerprint:
        suites: list[SuiteName] = [*(case.suite for case in report.failed), *(fault.suite for fault in report.faults)]
        base, base_logs = CaseReport(), logs / "base"
        with suppress(BadInput, StackFailed), on_base(place) as base_app:
            base = run_tests(base_app, place.tree, base_logs, suites)
    changed = [entry.path for entry in repository.changes(base_commit, place.start)]
    red = {(case.suite, case.name) for case in base.failed}

    def judged(case: CaseResult) -> CaseResult:
        if case.outcome != "failed" or (case.suite, case.name) not in red:
            return case
        if case.suite == "checks" and (new := new_complaints(case.name, logs, base_logs, changed)):
            return case.model_copy(update={"message": "\n".join(new)})
        return case.model_copy(update={"old": True})

    # A suite that this build set up or changed has no past.
    as_it_was = app_at(repository, base_commit)
    broken = {fault.suite for fault in base.faults} if as_it_was and as_it_was.tests == app.tests else set()
    return CaseReport(
        cases=[judged(case) for case in report.cases],
        faults=[fault for fault in report.faults if fault.suite not in broken],
        old_faults=[fault for fault in report.faults if fault.suite in broken],
    )


def verdicts_against_base(
    place: JobContext, app: AppFile, verdicts: list[Verdict], out: Path, *, drive: bool, starts: Sequence[str]
) -> list[Verdict]:
    names = [verdict.feature for verdict in verdicts if needs_the_base(verdict)]
    if not names or not has_base(place):
        return verdicts
    new = {name for name, feature in place.state.features.items() if feature.frontend and not feature.inherited}
    scopes = {name: _without_demands(scope) if name in new else scope for name, scope in app.features.items()}
    bases: dict[str, Verdict] = {}
    with suppress(BadInput), on_base(place) as base_app:
        gated = base_app.model_copy(update={"features": scopes, "scenarios": None})
        found = gate_app(gated, place.tree, names, out / "base", progress=place.progress, drive=drive, starts=starts)
        bases = {base.feature: _of_pages_it_had(base) if base.feature in new else base for base in found}
    return [against(verdict, bases[verdict.feature]) if verdict.feature in bases else verdict for verdict in verdicts]


def _without_demands(scope: Scope) -> Scope:
    """What a new feature demands is unmet on the base too, and is no old fault."""
    return Scope(routes=scope.routes, account=scope.account, accounts=scope.accounts)


def _of_pages_it_had(base: Verdict) -> Verdict:
    missing = {gap.route for gap in base.coverage.gaps if gap.blocking and not gap.selector}
    findings = [each for each in base.findings if each.route not in missing and each.kind != "stub-left"]
    return base.model_copy(update={"findings": findings, "coverage": Coverage()})


def has_base(place: JobContext) -> bool:
    return place.state.extends_app and holds_an_app(place.repository, place.state.base_commit)


@contextmanager
def on_base(place: JobContext) -> Iterator[AppFile]:
    """In the job's own folder, which the sandbox opens, but with installs of its own: an upgrade may be what broke."""
    repository, commit = place.repository, place.state.base_commit
    app = app_at(repository, place.start)
    if not app_at(repository, commit):
        seeds = app.database.seed if app and app.database else []
        helpers = [path for path in repository.paths(place.start) if posixpath.basename(path).startswith("ciharness_")]
        lent = {path: repository.read(place.start, path) or b"" for path in (APP_FILE, *seeds, *helpers)}
        commit = repository.commit(repository.with_files(commit, lent), "The base", commit, timeless=True)
    log.debug("running on the base, %s", place.state.base_commit)
    kept = [*kept_folders(app), *kept_folders(app_at(repository, commit))]
    shelf = place.tree.with_name(f"{place.tree.name}-installs")
    shutil.rmtree(shelf / "change", ignore_errors=True)
    _move(kept, place.tree, shelf / "change")
    try:
        check_out(repository, commit, place.tree, ())
        _move(kept, shelf / place.state.base_commit, place.tree)
        yield load_app(place.tree / APP_FILE)
    finally:
        _move(kept, place.tree, shelf / place.state.base_commit)
        check_out(repository, place.start, place.tree, ())
        _move(kept, shelf / "change", place.tree)


def _move(folders: Iterable[str], source: Path, target: Path) -> None:
    """What cannot be moved is installed again. The app's code may have put a link on the way to either end."""
    for folder in folders:
        old, new = source.resolve() / folder, target.resolve() / folder
        if old.resolve() == old and new.resolve() == new and old.is_dir():
            with suppress(OSError):
                new.parent.mkdir(parents=True, exist_ok=True)
                old.rename(new)
