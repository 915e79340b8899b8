"""Running a job's scenarios. They come from the state, where no agent can reach them."""

from contextlib import suppress

from ciharness.errors import BadInput, StackFailed
from ciharness.flow.handlers.scenario_runs import must_need_writes
from ciharness.jobs.base_runs import on_base
from ciharness.jobs.context import JobContext
from ciharness.model.app_file import AppFile
from ciharness.model.job import Job, Result
from ciharness.model.scenario_result import ScenarioResult
from ciharness.report.build_proof import build_proof
from ciharness.report.proof_page import PROOF_PAGE, proof_page
from ciharness.scenarios.attempt import RunOptions
from ciharness.scenarios.run import needs_browser, open_runner, run_scenarios

PICTURES = "scenarios"


def run_precheck(job: Job, place: JobContext, app: AppFile, result: Result) -> None:
    """None should pass, so none needs a second run."""
    due = [place.state.scenarios[name].scenario for name in job.scenarios]
    out = place.results / job.id / PICTURES
    landed = [scenario for scenario in due if place.state.features[scenario.feature].commits]
    if unbuilt := [scenario for scenario in due if scenario not in landed]:
        result.scenarios = run_scenarios(app, place.tree, unbuilt, out, once=True)
    if landed:
        runs = [ScenarioResult(id=scenario.id, status="unbound") for scenario in landed]
        # Nothing passes on a base that does not start.
        with suppress(BadInput, StackFailed), on_base(place) as base_app:
            runs = run_scenarios(base_app, place.tree, landed, out, once=True)
        result.scenarios += runs


def run_due(job: Job, place: JobContext, app: AppFile, result: Result) -> None:
    """After a suite's fault the app may not even build, so none is run."""
    due, out = [place.state.scenarios[name] for name in job.scenarios], place.results / job.id
    if not due or (result.tests and result.tests.faults):
        return
    as_written = RunOptions(out / PICTURES, replay=job.stage == "sprint-tests")
    without_writes = RunOptions(out / "without-writes", skip_writes=True, once=True)
    browser = needs_browser(app, [tracked.scenario for tracked in due])
    with open_runner(app, place.tree, out / PICTURES, browser=browser) as runner:
        for tracked in due:
            result.scenarios.append(run := runner.run(tracked.scenario, as_written))
            if must_need_writes(tracked, run):
                result.without_writes.append(runner.run(tracked.scenario, without_writes))
    if as_written.replay:
        page = proof_page(build_proof(place.state, app, {}, place.results, result))
        (out / PROOF_PAGE).write_text(page, encoding="utf-8", errors="replace")
