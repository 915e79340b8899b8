"""The stages that code judges."""

from collections.abc import Callable
from pathlib import Path

from ciharness.app.config import load_app
from ciharness.app.tests import browser_specs
from ciharness.errors import BadInput, StackFailed
from ciharness.flow.ownership import is_test_of
from ciharness.gate.run import gate_app
from ciharness.jobs.app_tests import run_tests
from ciharness.jobs.context import JobContext
from ciharness.jobs.results import JobOutput
from ciharness.model.app_file import APP_FILE, AppFile, Scope
from ciharness.model.case_report import CaseReport
from ciharness.model.job import Job, Result, Stage
from ciharness.model.verdict import EnvError, Verdict
from ciharness.report.gate_report import write_evidence

# The architect wrote the app file, so what would be the environment's fault later is still the architect's here.
ARCHITECTS_FAULTS = ("build-failed", "stack-not-ready", "seed-error", "auth-failed")


def run_check(job: Job, place: JobContext) -> JobOutput:
    result = Result(job=job.id, commit=job.commit, tests=None if job.stage == "gate" else CaseReport())
    try:
        CHECKS[job.stage](job, place, load_app(place.tree / APP_FILE), result)
    except BadInput as error:
        if job.stage != "start":
            raise
        result.problems.append(str(error).replace(f"{place.tree}/", ""))
    except StackFailed as error:
        _blame(job, result, EnvError(kind=error.kind, detail=error.detail, root_cause_path=error.root_cause_path))
    return JobOutput(result)


def _start(job: Job, place: JobContext, app: AppFile, result: Result) -> None:
    has_pages = any(feature.frontend for feature in place.state.features.values())
    if not (app.tests.backend or app.tests.frontend) or (has_pages and not app.tests.e2e):
        result.problems.append(f"{APP_FILE} must name the unit tests and the Playwright specs under `tests`.")
    if app.accounts and not app.login:
        result.problems.append(f"{APP_FILE} has accounts but no `login`.")
    result.tests = run_tests(app, place.tree, _logs(job, place), ["backend", "frontend"])
    accounts: list[str | None] = [*app.accounts] or [None]
    _look(job, place, app, {f"start-{n}": Scope(routes=["/"], account=a) for n, a in enumerate(accounts, 1)}, result)


def _routes(job: Job, place: JobContext, app: AppFile, result: Result) -> None:
    result.tests = run_tests(app, place.tree, _logs(job, place), ["frontend"])
    unplaced = [feature for feature in place.state.features.values() if feature.frontend and not feature.placed]
    scopes = {feature.id: Scope(routes=[_without_parameters(r) for r in feature.routes]) for feature in unplaced}
    for verdict in _look(job, place, app, scopes, result):
        if not verdict.env_error and verdict.coverage.routes_reached < verdict.coverage.routes_planned:
            result.problems += [f"{gap.route} does not render: {gap.reason}" for gap in verdict.blocking_gaps] or [
                f"A route of {verdict.feature} does not render."
            ]


def _verify(job: Job, place: JobContext, app: AppFile, result: Result) -> None:
    result.tests = run_tests(app, place.tree, _logs(job, place), ["backend", "frontend"])
    feature = place.state.features.get(job.subject)
    needs_spec = feature and feature.frontend and not feature.inherited
    if feature and needs_spec and not any(is_test_of(feature, spec) for spec in browser_specs(app, place.tree)):
        result.problems.append(f"{feature.id} has no Playwright spec. Its file name must hold {feature.id}.")


def _gate(job: Job, place: JobContext, app: AppFile, result: Result) -> None:
    if job.subject not in app.features:
        raise BadInput(f"{APP_FILE} no longer has a scope for {job.subject}.", "Put it back.")
    result.verdicts = _gated(job, place, app, [job.subject], drive=True)


def _sprint_tests(job: Job, place: JobContext, app: AppFile, result: Result) -> None:
    result.tests = run_tests(app, place.tree, _logs(job, place), ["backend", "frontend", "e2e"])


CHECKS: dict[Stage, Callable[[Job, JobContext, AppFile, Result], None]] = {
    "start": _start,
    "routes": _routes,
    "verify": _verify,
    "gate": _gate,
    "sprint-tests": _sprint_tests,
}


def _look(job: Job, place: JobContext, app: AppFile, scopes: dict[str, Scope], result: Result) -> list[Verdict]:
    """Start the whole stack and open routes without driving them."""
    verdicts = _gated(job, place, app.model_copy(update={"features": scopes}), list(scopes), drive=False)
    errors = [verdict.env_error for verdict in verdicts if verdict.env_error]
    if errors:
        _blame(job, result, errors[0])
    # Links lead nowhere until the skeleton is there.
    findings = [f for v in verdicts for f in v.hard_findings if job.stage != "start" or f.kind != "broken-link"]
    result.problems += dict.fromkeys(f"{f.kind} on {f.route} ({f.file or 'no file'}): {f.actual}" for f in findings)
    return verdicts


def _gated(job: Job, place: JobContext, app: AppFile, features: list[str], *, drive: bool) -> list[Verdict]:
    out = place.results / job.id
    verdicts = gate_app(app, place.tree, features, out, progress=place.progress, drive=drive)
    for verdict in verdicts:
        write_evidence(verdict, out / verdict.feature, place.state.language)
    return verdicts


def _blame(job: Job, result: Result, error: EnvError) -> None:
    if error.kind in (ARCHITECTS_FAULTS if job.stage == "start" else ("build-failed",)):
        result.problems.append(f"{error.kind} {error.root_cause_path or ''}\n{error.detail}")
    else:
        result.env_error = error


def _logs(job: Job, place: JobContext) -> Path:
    return place.results / job.id / "tests"


def _without_parameters(route: str) -> str:
    """A placeholder needs no row, and its table may not exist yet."""
    return "/".join("1" if part.startswith(":") else part for part in route.split("/"))
