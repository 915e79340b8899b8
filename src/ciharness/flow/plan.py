"""What to run next. The whole pipeline is read off the state, so any run can pick it up."""

from ciharness.flow import budget, limits
from ciharness.flow.landing import waits_its_turn
from ciharness.flow.ownership import own_side
from ciharness.flow.sprints import awaiting_acceptance, current_sprint, due_for_sweep
from ciharness.model.job import Job, Side, Stage
from ciharness.model.lane import Feature, Lane
from ciharness.model.state import BuildState

Step = tuple[Stage, Lane]


def next_jobs(state: BuildState) -> list[Job]:
    """The next wave. It is empty only when the build is done, stopped or halted."""
    return budget.afford(state, wanted_jobs(state))


def wanted_jobs(state: BuildState) -> list[Job]:
    halted = {halt.subject for halt in state.open_halts}
    if state.stopped or state.closed or None in halted:
        return []
    steps = [(stage, lane) for stage, lane in _steps(state, halted) if lane.id not in halted]
    return [_job(state, stage, lane) for stage, lane in steps[: limits.JOBS_A_WAVE]]


def _steps(state: BuildState, halted: set[str | None]) -> list[Step]:
    chore = state.chores
    if not state.planned:
        return [("planner", chore["planner"])]
    if not state.architected:
        return _drafted(chore["architect"], "architect", "start")
    if not state.split:
        return [("splitter", chore["splitter"])]
    if chore["repair"].open_findings or chore["repair"].pending:
        return _drafted(chore["repair"], "fix", "verify")

    sprint = current_sprint(state)
    unfinished = [f for f in state.features.values() if (f.sprint <= sprint or f.developed) and not f.done]
    steps = _feature_steps(state, unfinished, halted)
    if not all(feature.placed for feature in unfinished if feature.frontend) and (state.parallel > 1 or not steps):
        steps += _drafted(chore["skeleton"], "skeleton", "routes")
    if needs_review(chore["repair"]):
        steps.append(("review", chore["repair"]))
    elif not unfinished:
        return _sprint_end(state, sprint)
    if state.head_unchecked or any(_needs_head_tests(state, stage, lane) for stage, lane in steps):
        steps = [("verify", chore["head"]), *(step for step in steps if step[0] != "verify" or step[1].pending)]
    return steps


def needs_review(lane: Lane) -> bool:
    return bool(lane.removals or lane.findings or (lane.commits and not lane.approved))


def feature_stage(feature: Feature) -> Stage | None:
    """What an unfinished feature needs next. None while its verified patch or a sibling's repair is awaited."""
    if not feature.specified:
        return "spec"
    if not feature.developed:
        return "develop"
    if feature.open_findings:
        return "fix"
    if feature.pending:
        return None if feature.pending.verified_on else "verify"
    if not feature.admitted:
        return "review"
    if feature.waits_for:
        return None
    if feature.frontend and not feature.gated_as_tested:
        return "gate"
    return "review" if needs_review(feature) or not feature.approved else "verify"


def _drafted(lane: Lane, writer: Stage, check: Stage) -> list[Step]:
    if lane.open_findings or not lane.pending:
        return [(writer, lane)]
    return [] if lane.pending.verified_on else [(check, lane)]


def _feature_steps(state: BuildState, unfinished: list[Feature], halted: set[str | None]) -> list[Step]:
    ready = [
        (stage, feature)
        for feature in unfinished
        if feature.id not in halted
        and _may_work(state, feature)
        and (stage := feature_stage(feature))
        and not (stage == "fix" and waits_its_turn(state, feature))
        # A verdict is of no use without the test run that goes with it.
        and not ("head" in halted and stage != "review" and _needs_head_tests(state, stage, feature))
    ]
    if any(not feature.frontend for _, feature in ready):
        ready = [(stage, feature) for stage, feature in ready if feature.specified or not feature.frontend]
    ready.sort(key=lambda step: (not (step[1].pending and step[1].pending.handed_back), not step[1].specified))
    return [*ready[: state.parallel]]


def _may_work(state: BuildState, feature: Feature) -> bool:
    if feature.specified or feature.developed:
        return True
    return (feature.placed or not feature.frontend) and all(
        state.features[name].done for name in feature.depends_on if name in state.features
    )


def _needs_head_tests(state: BuildState, stage: Stage, lane: Lane) -> bool:
    """One run of the tests on the head serves every feature that is checked there."""
    if not isinstance(lane, Feature) or lane.pending:
        return False
    if stage == "gate":
        return not lane.tested or lane.tested.fingerprint != state.head.fingerprint
    return stage in ("review", "verify") and not lane.tested


def _sprint_end(state: BuildState, number: int) -> list[Step]:
    steps: list[Step] = [("gate", feature) for feature in due_for_sweep(state, number)]
    if state.sprints[number].tested != state.head.fingerprint:
        steps.insert(0, ("sprint-tests", state.chores["sprint"]))
    if not steps and awaiting_acceptance(state, number):
        steps.append(("acceptance", state.chores["sprint"]))
    return steps


def _job(state: BuildState, stage: Stage, lane: Lane) -> Job:
    return Job(
        wave=state.wave + 1,
        stage=stage,
        subject=lane.id,
        commit=state.head.commit,
        side=_side(stage, lane),
        round=lane.rounds.gate + 1 if stage == "gate" else lane.answers.get(stage, 0) + 1,
        attempt=lane.rounds.environment + lane.rounds.failures + 1,
    )


def _side(stage: Stage, lane: Lane) -> Side:
    own = own_side(lane)
    if stage != "fix" or own == "app":
        return own
    sides = {finding.side or own for finding in lane.open_findings}
    # A conflict may lie on both sides. Otherwise the back end goes first, since the page depends on it.
    return min(sides, key=("app", "backend", "frontend").index)
