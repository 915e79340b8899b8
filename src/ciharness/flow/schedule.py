"""What to run next. The whole pipeline is read off the state, so any run can pick it up."""

from ciharness.flow import budget, limits, plain_posts, scenarios
from ciharness.flow.handlers.landing import waits_its_turn
from ciharness.flow.handlers.sprints import awaiting_acceptance, current_sprint, due_for_sweep, under_way
from ciharness.flow.handlers.verifying import awaiting_head_tests
from ciharness.flow.ownership import own_side
from ciharness.model.job import Job, Side, Stage
from ciharness.model.proof import TrackedScenario
from ciharness.model.state import BuildState
from ciharness.model.work_item import Feature, WorkItem

DueStage = tuple[Stage, WorkItem]


def next_jobs(state: BuildState) -> list[Job]:
    """The next wave. It is empty only when the build is done, stopped or halted."""
    return budget.afford(state, wanted_jobs(state))


def wanted_jobs(state: BuildState) -> list[Job]:
    # It has a wave to itself, since what people ask may change every other job.
    if posts := [post.id for post in plain_posts.to_read(state)]:
        return [Job(wave=state.wave + 1, stage="reply", subject="planner", commit=state.head.commit, posts=posts)]
    halted = {halt.subject for halt in state.open_halts}
    if state.stopped or state.closed or None in halted:
        return []
    steps = [(stage, item) for stage, item in _steps(state, halted) if item.id not in halted]
    return [_job(state, stage, item) for stage, item in steps[: limits.JOBS_A_WAVE]]


def _steps(state: BuildState, halted: set[str | None]) -> list[DueStage]:
    build_item = state.build_items
    if not state.planned:
        survey: list[DueStage] = [("survey", build_item[scenarios.ITEM])]
        can_survey = state.extends_app and state.layout.has_app_file and not state.surveyed
        return [("planner", build_item["planner"]), *(survey if can_survey else [])]
    if not state.architected:
        return _patch_steps(build_item["architect"], "architect", "start")
    if not state.split:
        return [("splitter", build_item["splitter"])]
    if build_item["repair"].disputing:
        return [("judge", build_item[scenarios.ITEM])]
    if build_item["repair"].open_findings or build_item["repair"].pending:
        return _patch_steps(build_item["repair"], "fix", "verify")

    sprint = current_sprint(state)
    unfinished = [feature for feature in under_way(state) if not feature.done]
    steps = _feature_steps(state, unfinished, halted)
    if not all(feature.placed for feature in unfinished if feature.frontend) and (state.parallel > 1 or not steps):
        steps += _patch_steps(build_item["skeleton"], "skeleton", "routes")
    if scenario_stage := _scenario_stage(state):
        alone = state.parallel == 1 and scenarios.ITEM not in halted
        steps = [(scenario_stage, build_item[scenarios.ITEM]), *([] if alone else steps)]
    if needs_review(build_item["repair"]):
        steps.append(("review", build_item["repair"]))
    elif not unfinished and not scenario_stage:
        return _sprint_end(state, sprint)
    elif state.short and _only_the_gate_is_left(state, steps):
        steps.append(("sprint-tests", build_item["sprint"]))
    if state.head_unchecked or any(_needs_head_tests(state, stage, item) for stage, item in steps):
        steps = [("verify", build_item["head"]), *(step for step in steps if step[0] != "verify" or step[1].pending)]
    return steps


def _only_the_gate_is_left(state: BuildState, steps: list[DueStage]) -> bool:
    """On the short path the sprint tests then share its wave."""
    return [stage for stage, _ in steps] == ["gate"] and state.sprints[1].tested != state.head.fingerprint


def _scenario_stage(state: BuildState) -> Stage | None:
    """Each shares its wave: the writer with the first specs, and the precheck with the first developers."""
    if scenarios.disputed(state):
        return "judge"
    if scenarios.at_stage(state, "written"):
        return "crosscheck"
    if scenarios.at_stage(state, "checked"):
        return "precheck"
    if scenarios.unwritten(state, under_way(state)):
        return "survey" if state.extends_app and not state.surveyed else "scenarios"
    return None


def needs_review(item: WorkItem) -> bool:
    return bool(item.removals or item.findings or (item.commits and not item.approved))


def feature_stage(state: BuildState, feature: Feature) -> Stage | None:
    """What an unfinished feature needs next. None while it waits: for scenarios, to land, or for a sibling's repair."""
    if not feature.specified:
        # A page's spec takes its labels from the scenarios.
        return "spec" if not feature.frontend or scenarios.checked(state, feature) else None
    if not feature.developed:
        return "develop" if scenarios.checked(state, feature) else None
    if feature.disputing or not scenarios.frozen(state, feature):
        return None
    if feature.open_findings:
        return "fix"
    if feature.pending:
        return None if feature.pending.verified_on else "verify"
    if not feature.admitted:
        return "review"
    if feature.waits_for:
        return None
    if feature.has_gate and not feature.gated_as_tested:
        return "gate"
    return "review" if needs_review(feature) or not feature.approved else "verify"


def _patch_steps(item: WorkItem, writer: Stage, check: Stage) -> list[DueStage]:
    if item.open_findings or not item.pending or (item.pending.unfinished and writer != "fix"):
        return [(writer, item)]
    return [] if item.pending.verified_on else [(check, item)]


def _feature_steps(state: BuildState, unfinished: list[Feature], halted: set[str | None]) -> list[DueStage]:
    ready = [
        (stage, feature)
        for feature in unfinished
        if feature.id not in halted
        and _may_work(state, feature)
        and (stage := feature_stage(state, feature))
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


def _needs_head_tests(state: BuildState, stage: Stage, item: WorkItem) -> bool:
    """One run of the tests on the head serves every feature that is checked there."""
    if not isinstance(item, Feature) or item.pending:
        return False
    if stage == "gate":
        return not item.tested or item.tested.fingerprint != state.head.fingerprint
    return stage in ("review", "verify") and not item.tested


def _sprint_end(state: BuildState, number: int) -> list[DueStage]:
    steps: list[DueStage] = [("gate", feature) for feature in due_for_sweep(state, number)]
    if state.sprints[number].tested != state.head.fingerprint:
        steps.insert(0, ("sprint-tests", state.build_items["sprint"]))
    if not steps and awaiting_acceptance(state, number):
        steps.append(("acceptance", state.build_items["sprint"]))
    return steps


def _job(state: BuildState, stage: Stage, item: WorkItem) -> Job:
    return Job(
        wave=state.wave + 1,
        stage=stage,
        subject=item.id,
        commit=state.head.commit,
        side=_side(stage, item) if state.layout.has_sides else "app",
        round=item.rounds.gate + 1 if stage == "gate" else item.answers.get(stage, 0) + 1,
        attempt=item.rounds.environment + item.rounds.failures + 1,
        scenarios=scenarios.digests(_scenarios_of(state, stage, item)),
    )


def _scenarios_of(state: BuildState, stage: Stage, item: WorkItem) -> list[TrackedScenario]:
    match stage:
        case "crosscheck":
            return scenarios.at_stage(state, "written")
        case "precheck":
            return scenarios.at_stage(state, "checked")
        case "judge":
            return scenarios.disputed(state)
        case "verify":
            items = awaiting_head_tests(state) if item.id == "head" else [item]
            return [tracked for each in items for tracked in scenarios.to_verify(state, each)]
        case "sprint-tests":
            return scenarios.up_to_sprint(state, current_sprint(state))
    return []


def _side(stage: Stage, item: WorkItem) -> Side:
    own = own_side(item)
    if stage != "fix" or own == "app":
        return own
    sides = {finding.side or own for finding in item.open_findings}
    # A conflict may lie on both sides. Otherwise the back end goes first, since the page depends on it.
    return min(sides, key=("app", "backend", "frontend").index)
