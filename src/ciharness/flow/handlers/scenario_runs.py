"""Taking runs of scenarios: before their feature is built, in verify, and at a sprint's end."""

from collections.abc import Iterable

from ciharness.flow import scenarios
from ciharness.flow.work_items import MAX_DETAIL, Unusable, current_run
from ciharness.messages import Message, clipped, joined, message
from ciharness.model.events import Outcome
from ciharness.model.job import Job
from ciharness.model.proof import Redraft, ScenarioChange, ScenarioRun, TrackedScenario
from ciharness.model.scenario_result import ScenarioResult
from ciharness.model.state import BuildState
from ciharness.model.verdict import stable_id
from ciharness.model.work_item import MustFix

Runs = dict[str, ScenarioResult]


def take_precheck(state: BuildState, outcome: Outcome) -> None:
    """A scenario that passes before its feature exists proves nothing about it."""
    runs = _believable(state, outcome, complete=True)
    vacuous = [state.scenarios[name] for name, run in runs.items() if run.status == "passed"]
    for name in runs:
        state.scenarios[name].stage = "frozen"
    _redraft(state, vacuous, message("flow.scenario.passes_unbuilt"), outcome.job)


def take_runs(state: BuildState, outcome: Outcome) -> Runs:
    """Record what ran. The runs that come back are those of scenarios that still stand as they were run."""
    result = outcome.result
    runs = _believable(state, outcome, complete=not result.problems and bool(result.tests and result.tests.green))
    skipped = {run.id: run.status for run in result.without_writes}
    doubted = [state.scenarios[name] for name, run in runs.items() if must_need_writes(state.scenarios[name], run)]
    if missing := [tracked.id for tracked in doubted if tracked.id not in skipped]:
        raise Unusable(message("flow.scenario.not_run", scenarios=missing))
    for name, run in runs.items():
        place = {"fingerprint": state.head.fingerprint, "job": outcome.job.id, "run": current_run(state)}
        state.scenarios[name].last_run = ScenarioRun(status=run.status, **place)
    for tracked in doubted:
        tracked.needs_its_writes = skipped[tracked.id] != "passed"
    vacuous = [tracked for tracked in doubted if not tracked.needs_its_writes]
    _redraft(state, vacuous, message("flow.scenario.passes_unwritten"), outcome.job)
    return {name: run for name, run in runs.items() if state.scenarios[name].live}


def must_need_writes(tracked: TrackedScenario, run: ScenarioResult) -> bool:
    """Whether it has yet to be seen not to pass with its writes skipped."""
    writes = run.status == "passed" and run.wrote and not tracked.scenario.expects_refusal
    return writes and tracked.criterion is not None and not tracked.needs_its_writes


def all_passed(due: Iterable[TrackedScenario], runs: Runs) -> bool:
    return all(tracked.id in runs and runs[tracked.id].status == "passed" for tracked in due)


def scenario_findings(due: Iterable[TrackedScenario], runs: Runs) -> list[MustFix]:
    return [_must_fix(t, runs[t.id]) for t in due if t.id in runs and runs[t.id].status != "passed"]


def _believable(state: BuildState, outcome: Outcome, *, complete: bool) -> Runs:
    """An app that does not build runs none. Otherwise one that is missing makes the result unusable."""
    given, runs = outcome.job.scenarios, outcome.result.scenarios
    if complete and (missing := sorted(given.keys() - {run.id for run in runs})):
        raise Unusable(message("flow.scenario.not_run", scenarios=missing))
    unchanged = {t.id for t in scenarios.live(state) if t.id in given and t.digest == given[t.id]}
    return {run.id: run for run in runs if run.id in unchanged}


def _redraft(state: BuildState, vacuous: list[TrackedScenario], fault: Message, job: Job) -> None:
    redrafts = []
    for tracked in vacuous:
        scenarios.withdraw(state, tracked, ScenarioChange(kind="vacuous", reason=fault))
        steps = tracked.scenario.model_dump_json(exclude_defaults=True, include={"steps"})
        redrafts.append(Redraft(criterion=tracked.criterion or "", fault=fault, steps=steps))
    scenarios.send_back(state, redrafts, job)


def _must_fix(tracked: TrackedScenario, run: ScenarioResult) -> MustFix:
    lines = [
        message(f"flow.scenario.{run.status}", id=tracked.id, step=run.step or 1, covers=tracked.scenario.covers),
        message("flow.finding.expected", text=run.expected),
        message("flow.finding.actual", text=run.actual),
        message("flow.finding.requests", requests=run.requests) if run.requests else "",
        message("flow.finding.changes", changes=run.changes) if run.changes else "",
    ]
    return MustFix(
        id=stable_id("scenario-failed", tracked.id),
        source="scenario",
        summary=clipped(joined(lines), MAX_DETAIL),
        scenario=tracked.id,
        side="app" if tracked.journey else None,
    )
