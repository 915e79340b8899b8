"""The stages that code judges."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path

from ciharness.app.config import load_app
from ciharness.app.failures import blames_a_registry
from ciharness.app.tests import browser_specs
from ciharness.errors import BadInput, StackFailed
from ciharness.flow.ownership import is_test_of
from ciharness.jobs.app_tests import run_tests
from ciharness.jobs.base_runs import tests_against_base
from ciharness.jobs.context import JobContext
from ciharness.jobs.gate_runs import crawled_routes, gate_scopes, gate_whole_app
from ciharness.jobs.results import JobOutput
from ciharness.jobs.scenario_checks import run_due, run_precheck
from ciharness.messages import Message, dump, joined, load, message
from ciharness.model.app_file import APP_FILE, AppFile, Scope
from ciharness.model.case_report import CaseReport, SuiteName
from ciharness.model.job import Job, Result, Stage
from ciharness.model.verdict import EnvError, Finding, Verdict
from ciharness.scenarios.pages import describe_pages

# The architect wrote the app file, so what would be the environment's fault later is still the architect's here.
ARCHITECTS_FAULTS = ("build-failed", "stack-not-ready", "seed-error", "auth-failed")
# A survey and a precheck judge no one's work.
CODES_FAULTS: dict[Stage, tuple[str, ...]] = {"start": ARCHITECTS_FAULTS, "survey": (), "precheck": ()}


def run_check(job: Job, place: JobContext) -> JobOutput:
    result = Result(
        job=job.id, commit=job.commit, tests=None if job.stage in ("gate", "survey", "precheck") else CaseReport()
    )
    try:
        CHECKS[job.stage](job, place, load_app(place.tree / APP_FILE), result)
    except BadInput as error:
        if job.stage != "start":
            raise
        result.problems.append(_without_folder(error.message, f"{place.tree}/"))
    except StackFailed as error:
        _blame(job, result, EnvError(kind=error.kind, detail=error.detail, root_cause_path=error.root_cause_path))
    return JobOutput(result)


def _start(job: Job, place: JobContext, app: AppFile, result: Result) -> None:
    has_pages = any(feature.frontend for feature in place.state.features.values())
    if not (app.tests.backend or app.tests.frontend):
        result.problems.append(message("change.no_unit_tests", file=APP_FILE))
    elif has_pages and not app.tests.e2e and not place.state.extends_app:
        result.problems.append(message("jobs.check.no_suites", file=APP_FILE))
    if app.accounts and not app.login:
        result.problems.append(message("jobs.check.no_login", file=APP_FILE))
    result.tests = _tested(job, place, app, ["backend", "frontend", "checks"])
    accounts: list[str | None] = [*app.accounts] or [None]
    scopes = {f"start-{n}": Scope(routes=[app.start], account=account) for n, account in enumerate(accounts, 1)}
    _look(job, place, app, scopes, result)
    _list_specs(job, place, app, result)


def _routes(job: Job, place: JobContext, app: AppFile, result: Result) -> None:
    result.tests = _tested(job, place, app, ["frontend", "checks"])
    unplaced = [feature for feature in place.state.features.values() if feature.frontend and not feature.placed]
    scopes = {feature.id: Scope(routes=[_without_parameters(r) for r in feature.routes]) for feature in unplaced}
    for verdict in _look(job, place, app, scopes, result):
        if not verdict.env_error and verdict.coverage.routes_reached < verdict.coverage.routes_planned:
            gaps = [message("jobs.check.route", route=gap.route, reason=gap.reason) for gap in verdict.blocking_gaps]
            result.problems += gaps or [message("jobs.check.some_route", feature=verdict.feature)]


def _verify(job: Job, place: JobContext, app: AppFile, result: Result) -> None:
    result.tests = _tested(job, place, app, ["backend", "frontend", "checks"])
    feature = place.state.features.get(job.subject)
    needs_spec = feature and feature.frontend and not feature.inherited and app.tests.e2e
    if feature and needs_spec and not any(is_test_of(feature, spec) for spec in browser_specs(app, place.tree)):
        result.problems.append(message("jobs.check.no_spec", id=feature.id))
    run_due(job, place, app, result)
    if job.subject == "head":
        _list_specs(job, place, app, result)


def _gate(job: Job, place: JobContext, app: AppFile, result: Result) -> None:
    if (feature := place.state.features[job.subject]).crawled:
        result.verdicts = [gate_whole_app(job, place, app, feature)]
        return
    if job.subject not in app.features:
        raise BadInput(
            message("jobs.check.no_scope", file=APP_FILE, id=job.subject), message("jobs.check.no_scope_next")
        )
    result.verdicts = gate_scopes(job, place, app, [job.subject], drive=True)


def _sprint_tests(job: Job, place: JobContext, app: AppFile, result: Result) -> None:
    result.tests = _tested(job, place, app, ["backend", "frontend", "e2e", "checks"])
    run_due(job, place, app, result)


def _survey(job: Job, place: JobContext, app: AppFile, result: Result) -> None:
    result.pages = describe_pages(app, place.tree, _logs(job, place))
    result.routes = crawled_routes(place, app, _logs(job, place))


def _list_specs(job: Job, place: JobContext, app: AppFile, result: Result) -> None:
    """The sprint tests come after the change, too late to see what it deleted or skipped."""
    if place.state.extends_app and app.tests.e2e and not any(place.state.tests.values()) and not result.problems:
        result.specs = run_tests(app, place.tree, _logs(job, place), ["e2e"]).cases


CHECKS: dict[Stage, Callable[[Job, JobContext, AppFile, Result], None]] = {
    "start": _start,
    "routes": _routes,
    "verify": _verify,
    "gate": _gate,
    "sprint-tests": _sprint_tests,
    "survey": _survey,
    "precheck": run_precheck,
}


def _look(job: Job, place: JobContext, app: AppFile, scopes: dict[str, Scope], result: Result) -> list[Verdict]:
    """Start the whole stack and open routes without driving them."""
    verdicts = gate_scopes(job, place, app.model_copy(update={"features": scopes}), list(scopes), drive=False)
    errors = [verdict.env_error for verdict in verdicts if verdict.env_error]
    if errors:
        _blame(job, result, errors[0])
    # Links lead nowhere until the skeleton is there.
    findings = [f for v in verdicts for f in v.hard_findings if job.stage != "start" or f.kind != "broken-link"]
    result.problems += dict.fromkeys(map(_as_problem, findings))
    return verdicts


def _as_problem(finding: Finding) -> Message:
    file = finding.file or message("jobs.check.no_file")
    return message("jobs.check.finding", kind=finding.kind, route=finding.route, file=file, actual=finding.actual)


def _without_folder(said: Message, folder: str) -> Message:
    """The work tree's path means nothing to the agent who reads this in another."""
    return load(json.loads(json.dumps(dump(said)).replace(json.dumps(folder)[1:-1], "")))


def _tested(job: Job, place: JobContext, app: AppFile, suites: Sequence[SuiteName]) -> CaseReport:
    logs = _logs(job, place)
    return tests_against_base(place, app, run_tests(app, place.tree, logs, suites), logs)


def _blame(job: Job, result: Result, error: EnvError) -> None:
    if error.kind in CODES_FAULTS.get(job.stage, ("build-failed",)) and not blames_a_registry(error.detail):
        result.problems.append(joined([f"{error.kind} {error.root_cause_path or ''}", error.detail]))
    else:
        result.env_error = error


def _logs(job: Job, place: JobContext) -> Path:
    return place.results / job.id / "tests"


def _without_parameters(route: str) -> str:
    """A placeholder needs no row, and its table may not exist yet."""
    return "/".join("1" if part.startswith(":") else part for part in route.split("/"))
