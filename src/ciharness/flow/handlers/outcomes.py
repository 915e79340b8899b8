"""Folding a wave's results into the state. Whatever is missing, empty or malformed is a failure, never a pass."""

from collections.abc import Callable

from pydantic import ValidationError

from ciharness.flow import budget, limits, scenarios
from ciharness.flow.handlers import (
    gating,
    planning,
    replying,
    reviewing,
    scenario_runs,
    scenario_writing,
    sprints,
    verifying,
    work,
)
from ciharness.flow.work_items import MAX_DETAIL, Unusable, add_findings, environment_failed, halt, labelled, must_fix
from ciharness.messages import message
from ciharness.model.agent_call import Failure
from ciharness.model.attachment import MAX_ATTACHMENTS
from ciharness.model.events import Outcome, WaveEnded
from ciharness.model.job import Job, Result, Stage
from ciharness.model.state import BuildState

TAKERS: dict[Stage, Callable[[BuildState, Outcome], None]] = {
    "planner": planning.take_plan,
    "architect": work.take_scaffold,
    "start": verifying.take_patch_check,
    "splitter": planning.take_split,
    "skeleton": work.take_scaffold,
    "routes": verifying.take_patch_check,
    "spec": planning.take_spec,
    "develop": work.take_work,
    "verify": verifying.take_verify,
    "review": reviewing.take_review,
    "fix": work.take_work,
    "gate": gating.take_verdict,
    "sprint-tests": sprints.take_sprint_tests,
    "acceptance": sprints.take_acceptance,
    "survey": scenario_writing.take_survey,
    "scenarios": scenario_writing.take_scenarios,
    "crosscheck": scenario_writing.take_crosscheck,
    "precheck": scenario_runs.take_precheck,
    "judge": scenario_writing.take_judgement,
}


def wave_ended(state: BuildState, event: WaveEnded) -> None:
    delivered = {outcome.job.id: outcome for outcome in event.outcomes}
    claim = state.claim
    if not claim or not any(job.id in delivered for job in claim.jobs):
        return  # A wave that was published before.
    outcomes = [delivered.get(job.id) or _lost(job) for job in claim.jobs]
    # What the scenarios say, and whether the head is red, decide how the other checks are read. Verdicts and sprint
    # tests come last: they raise findings on other work items, which no answer of this wave can have addressed.
    first, last = {scenarios.ITEM: -2, "head": -1}, {"gate": 1, "sprint-tests": 2}
    for outcome in sorted(outcomes, key=lambda o: first.get(o.job.subject) or last.get(o.job.stage, 0)):
        state.unconfined |= outcome.result.unconfined
        if outcome.job.stage == "planner":
            named = outcome.result.unread_attachments[:MAX_ATTACHMENTS]
            state.unread_attachments += [each for each in named if each not in state.unread_attachments]
        if outcome.job.stage == "reply":
            replying.take_reply(state, outcome)
        else:
            _take(state, outcome, overtaken=outcome.job.id in claim.overtaken)
    state.claim = None
    for open_halt in state.open_halts:
        if open_halt.kind == "claims":
            open_halt.open = False


def _lost(job: Job) -> Outcome:
    failure = Failure(kind="bad-result", detail=message("jobs.result.none"))
    return Outcome(job, Result(job=job.id, commit=job.commit, failure=failure))


def _take(state: BuildState, outcome: Outcome, *, overtaken: bool) -> None:
    job, result, item = outcome.job, outcome.result, state.item(outcome.job.subject)
    if job.role:
        budget.charge(state, item, result.usage)
    if result.failure:
        _failed(state, outcome, result.failure)
    elif result.env_error and result.env_error.kind == "testdb-guard":
        halt(state, "guard", None, result.env_error.detail, job)
        if job.stage == "start":
            # The app file that names the database has not landed, so no person's push can mend it.
            add_findings(item, [must_fix(item, "tests", message("flow.no_url", detail=result.env_error.detail))])
    elif result.env_error:
        item.feedback = result.env_error.detail[:MAX_DETAIL]
        environment_failed(state, item, labelled(result.env_error.kind, result.env_error.detail), job)
    elif overtaken:
        item.feedback = "A ruling changed this job's inputs while it ran."
    else:
        if job.role:
            item.answers[job.role] = job.round
        try:
            TAKERS[job.stage](state, outcome)
        except Unusable as fault:
            _failed(state, outcome, Failure(kind="bad-answer", detail=fault.message))
        except ValidationError as fault:
            _failed(state, outcome, Failure(kind="bad-answer", detail=message("flow.malformed", detail=str(fault))))
        else:
            item.feedback = None
            item.rounds.failures = 0
            if job.stage != "gate":
                item.rounds.environment = 0


def _failed(state: BuildState, outcome: Outcome, failure: Failure) -> None:
    job, item = outcome.job, state.item(outcome.job.subject)
    item.feedback = failure.detail[:MAX_DETAIL]
    if failure.cut_short and outcome.change:
        work.keep_unfinished(state, job, outcome.change)
    if failure.kind == "auth-failed":
        halt(state, "auth", None, failure.detail, job)
    elif failure.kind == "usage-limit" or failure.kind == "unpriced":
        halt(state, failure.kind, None, failure.detail, job)
    elif failure.kind == "over-budget":
        budget.halt_for_budget(state, job, outcome.result.usage)
    elif failure.kind in ("timeout", "overloaded"):
        environment_failed(state, item, labelled(failure.kind, failure.detail), job)
    elif failure.kind != "interrupted":
        item.rounds.failures += 1
        if item.rounds.failures >= limits.FAILED_ATTEMPTS:
            halt(state, "failures", item.id, labelled(failure.kind, failure.detail), job)


def was_taken(state: BuildState, outcome: Outcome) -> bool:
    """Whether the rules took this outcome, asked of the state that it was just folded into."""
    return state.item(outcome.job.subject).feedback is None and not outcome.result.env_error
