"""The gate inside a build: judged against the base, with its evidence in the job's folder."""

from collections.abc import Sequence
from pathlib import Path

from ciharness.browser.addresses import PARAMETER, matches
from ciharness.flow import scenarios
from ciharness.gate.run import gate_app
from ciharness.jobs.base_runs import verdicts_against_base
from ciharness.jobs.context import JobContext
from ciharness.model.app_file import WHOLE_APP, AppFile
from ciharness.model.job import Job
from ciharness.model.state import BuildState
from ciharness.model.verdict import Verdict
from ciharness.model.work_item import Feature
from ciharness.report.gate_report import write_evidence


def gate_scopes(job: Job, place: JobContext, app: AppFile, features: list[str], *, drive: bool) -> list[Verdict]:
    verdicts = _judged(job, place, app, features, drive=drive)
    planned = [route for feature in place.state.features.values() for route in feature.routes]
    for verdict in verdicts:
        # A feature that has yet to be built has routes, but no scope.
        coverage = verdict.coverage
        coverage.unlisted = [page for page in coverage.unlisted if not any(matches(route, page) for route in planned)]
        _write(job, place, verdict)
    return verdicts


def gate_whole_app(job: Job, place: JobContext, app: AppFile, feature: Feature) -> Verdict:
    """In the feature's name. A page of the change that no link leads to is gated too."""
    starts = [route for route in feature.routes if not PARAMETER.search(route)]
    verdict = _judged(job, place, app.model_copy(update={"features": {}}), [WHOLE_APP], drive=True, starts=starts)[0]
    if not verdict.coverage.routes_reached and _has_pages(place.state, app):
        for gap in verdict.coverage.gaps:
            gap.old = False
    verdict = verdict.model_copy(update={"feature": feature.id, "status": verdict.earned_status})
    (place.results / job.id / WHOLE_APP).rename(place.results / job.id / feature.id)
    _write(job, place, verdict)
    return verdict


def crawled_routes(place: JobContext, app: AppFile, out: Path) -> list[str]:
    """Through links alone, which is quick. The gate's own crawl reaches at least these."""
    unlisted = app.model_copy(update={"features": {}, "scenarios": None})
    return list(gate_app(unlisted, place.tree, [WHOLE_APP], out, progress=place.progress, drive=False)[0].screenshots)


def _has_pages(state: BuildState, app: AppFile) -> bool:
    """Only an app that is all API may be done with no page checked."""
    in_scenarios = any(not tracked.scenario.api_only for tracked in scenarios.live(state))
    return bool(app.frontend or app.features or in_scenarios or any(each.routes for each in state.features.values()))


def _judged(
    job: Job, place: JobContext, app: AppFile, features: list[str], *, drive: bool, starts: Sequence[str] = ()
) -> list[Verdict]:
    """Without scenarios: verify has run them on the same code."""
    out, app = place.results / job.id, app.model_copy(update={"scenarios": None})
    verdicts = gate_app(app, place.tree, features, out, progress=place.progress, drive=drive, starts=starts)
    return verdicts_against_base(place, app, verdicts, out, drive=drive, starts=starts)


def _write(job: Job, place: JobContext, verdict: Verdict) -> None:
    feature, folder = place.state.features.get(verdict.feature), place.results / job.id / verdict.feature
    write_evidence(verdict, folder, place.state.language, feature.title if feature else "")
