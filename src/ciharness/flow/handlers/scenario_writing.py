"""Taking the answers of the code-blind roles: the scenario writer, the second checker and the judge."""

from collections.abc import Iterable

from ciharness.flow import limits, scenarios
from ciharness.flow.criteria import feature_of
from ciharness.flow.handlers.sprints import under_way
from ciharness.flow.quotes import is_quote, whole_requirement
from ciharness.flow.work_items import Unusable, halt, labelled
from ciharness.messages import Message, joined, message, verbatim
from ciharness.model.answers import CrosscheckAnswer, JudgeAnswer, JudgedScenario, ScenariosAnswer, WrittenScenario
from ciharness.model.events import Outcome
from ciharness.model.job import Job
from ciharness.model.proof import Redraft, ScenarioChange, TrackedScenario
from ciharness.model.scenario import Scenario, Step
from ciharness.model.state import BuildState
from ciharness.model.work_item import Feature

MAX_PAGES_CHARS = 200_000


def take_survey(state: BuildState, outcome: Outcome) -> None:
    state.surveyed, state.pages = True, outcome.result.pages[:MAX_PAGES_CHARS]
    state.surveyed_routes = outcome.result.routes


def take_scenarios(state: BuildState, outcome: Outcome) -> None:
    """What is sound is kept, and only the criteria with a faulty scenario or none are asked for again."""
    answer = ScenariosAnswer.model_validate(outcome.result.answer)
    due = scenarios.next_to_write(state, under_way(state))
    written = [each for each in answer.scenarios if each.criterion in due]
    judged = {each.criterion: verbatim(each.reason) for each in answer.judged if each.criterion in due}
    if due and not written and not judged:
        raise Unusable(message("flow.scenario.none_due", criteria=list(due)))
    redrafts = []
    for each in written:
        feature, steps = state.features[feature_of(each.criterion)], outcome.steps[each.steps]
        if fault := _fault(feature, steps) or _unbuilt_need(state, feature, each):
            redrafts.append(Redraft(criterion=each.criterion, fault=fault, steps=each.steps))
        elif isinstance(steps, list):
            _track(state, feature, each, steps)
    for criterion in due.keys() & judged.keys():
        scenarios.leave_to_a_model(state, criterion, judged[criterion])
    answered = {each.criterion for each in written} | judged.keys()
    redrafts += [
        Redraft(criterion=name, fault=message("flow.scenario.missing")) for name in due if name not in answered
    ]
    state.redrafts = [each for each in state.redrafts if each.criterion not in due]
    if state.short and due and not redrafts:
        redrafts = _shows_no_change(state, state.features[feature_of(next(iter(due)))])
    state.build_items[scenarios.ITEM].findings = []
    scenarios.send_back(state, redrafts, outcome.job)


def _shows_no_change(state: BuildState, feature: Feature) -> list[Redraft]:
    """A small change needs a scenario that fails on the base, or a criterion that is openly left to a model."""
    own = [tracked for tracked in scenarios.live(state) if tracked.criterion]
    if feature.judged or not all(tracked.holds_already for tracked in own):
        return []
    return [Redraft(criterion=f"{feature.id}.1", fault=message("change.nothing_fails"))]


def take_crosscheck(state: BuildState, outcome: Outcome) -> None:
    checks = {each.id: each for each in CrosscheckAnswer.model_validate(outcome.result.answer).scenarios}
    given = _given(state, outcome.job, checks)
    redrafts = []
    for tracked in given:
        check = checks[tracked.id]
        steps = outcome.steps[check.steps] if check.steps else tracked.scenario.steps
        change = ScenarioChange(kind="crosscheck", reason=verbatim(check.working))
        if fault := _fault(state.features[tracked.scenario.feature], steps):
            scenarios.withdraw(state, tracked, change)
            why = joined([check.working, fault])
            redrafts.append(Redraft(criterion=tracked.criterion or "", fault=why, steps=check.steps or ""))
            continue
        if isinstance(steps, list) and steps != tracked.scenario.steps:
            scenarios.correct(state, tracked, steps, change)
        tracked.journey = tracked.journey or check.for_later
        _send_to_precheck(state, tracked)
    state.build_items[scenarios.ITEM].findings = []
    scenarios.send_back(state, redrafts, outcome.job)


def take_judgement(state: BuildState, outcome: Outcome) -> None:
    decisions = {each.id: each for each in JudgeAnswer.model_validate(outcome.result.answer).scenarios}
    given = _given(state, outcome.job, decisions)
    faults = [(t.id, _correction_fault(state, t, decisions[t.id], outcome)) for t in given]
    if any(fault for _, fault in faults):
        raise Unusable(joined(labelled(name, fault) for name, fault in faults if fault))
    standing = {}
    for tracked in given:
        decision = decisions[tracked.id]
        steps = outcome.steps[decision.steps] if decision.steps else tracked.scenario.steps
        spent = sum(change.kind == "judge" for change in tracked.changes) >= limits.SCENARIO_CORRECTIONS
        if isinstance(steps, list) and steps != tracked.scenario.steps and not spent:
            change = ScenarioChange(kind="judge", reason=verbatim(decision.reason), quote=decision.quote)
            scenarios.correct(state, tracked, steps, change)
            _send_to_precheck(state, tracked)
        elif decision.for_later and tracked.criterion and not tracked.journey:
            # It must still pass as it is, so this needs no quote.
            scenarios.void_evidence(state, tracked)
            tracked.journey = True
        else:
            standing[tracked.id] = decision.reason
    state.build_items[scenarios.ITEM].findings = []
    _halt_disputers(state, standing, outcome.job)


def _send_to_precheck(state: BuildState, tracked: TrackedScenario) -> None:
    """Once a feature has landed, only the base is without it, and a new app has no base."""
    claims_change = tracked.criterion and not tracked.holds_already
    can_run = claims_change and (state.extends_app or not state.features[tracked.scenario.feature].commits)
    tracked.stage = "checked" if can_run else "frozen"


def _halt_disputers(state: BuildState, reasons: dict[str, str], job: Job) -> None:
    for item in state.work_items:
        lines = []
        for finding in item.findings:
            if finding.dispute and finding.scenario and finding.scenario in reasons:
                said = {"dispute": finding.dispute, "reason": reasons[finding.scenario]}
                lines.append(message("flow.scenario.stands", id=finding.id, scenario=finding.scenario, **said))
                finding.dispute = None
        if lines:
            halt(state, "dispute", item.id, joined(lines), job)


def _given(state: BuildState, job: Job, answered: Iterable[str]) -> list[TrackedScenario]:
    """The job's scenarios, but for those that a ruling has withdrawn since."""
    if missing := sorted(job.scenarios.keys() - set(answered)):
        raise Unusable(message("flow.scenario.unanswered", scenarios=missing))
    return [tracked for tracked in scenarios.live(state) if tracked.id in job.scenarios]


def _correction_fault(
    state: BuildState, tracked: TrackedScenario, decision: JudgedScenario, outcome: Outcome
) -> Message | None:
    if not decision.steps:
        return None
    if not is_quote(decision.quote or "", whole_requirement(state)):
        return message("flow.scenario.needs_quote")
    return _fault(
        state.features[tracked.scenario.feature] if tracked.criterion else None, outcome.steps[decision.steps]
    )


def _fault(feature: Feature | None, steps: list[Step] | Message) -> Message | None:
    if isinstance(steps, Message):
        return steps
    if not feature or feature.crawled:
        return None
    uses_page = any(step.needs_page for step in steps)
    if not feature.frontend and uses_page:
        return message("flow.scenario.api_only")
    return message("flow.scenario.needs_page") if feature.frontend and not uses_page else None


def _unbuilt_need(state: BuildState, feature: Feature, written: WrittenScenario) -> Message | None:
    later = [name for name in written.uses if name in state.features and state.features[name].sprint > feature.sprint]
    return message("flow.scenario.later_sprint", features=later) if later else None


def _track(state: BuildState, feature: Feature, written: WrittenScenario, steps: list[Step]) -> None:
    name = f"S-{1 + max(scenarios.last_number(state), state.last_scenario):02}"
    # One that needs a sibling could not pass when its own feature is verified, so it waits for the sprint's end.
    siblings = {other.id for other in state.features.values() if other.sprint == feature.sprint}
    journey = written.journey or bool(siblings.intersection(written.uses) - _built_with(state, feature))
    tracked = state.scenarios[name] = TrackedScenario(
        scenario=Scenario(id=name, feature=feature.id, covers=written.covers, steps=steps),
        criterion=written.criterion,
        file=f"{state.layout.scenarios}/{feature.id}.yml",
        journey=journey and not state.short,
        holds_already=written.holds_already and state.extends_app,
    )
    feature.judged.pop(written.criterion, None)
    scenarios.void_evidence(state, tracked)


def _built_with(state: BuildState, feature: Feature) -> set[str]:
    """The feature, and all that are done before it starts."""
    found, waiting = set(), [feature.id]
    while waiting:
        name = waiting.pop()
        if name not in found and name in state.features:
            found.add(name)
            waiting += state.features[name].depends_on
    return found
