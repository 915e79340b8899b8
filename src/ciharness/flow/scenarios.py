"""Where a build's scenarios stand, and what follows when one changes."""

import re
from collections.abc import Iterable

from ciharness.flow import limits
from ciharness.flow.criteria import criteria_of, feature_of
from ciharness.flow.work_items import halt, labelled, overtake
from ciharness.messages import Message, joined
from ciharness.model.job import Job
from ciharness.model.proof import Redraft, ScenarioChange, TrackedScenario
from ciharness.model.scenario import Step
from ciharness.model.state import BuildState
from ciharness.model.work_item import Feature, WorkItem

ITEM = "scenarios"
"""The work item that writes, checks and judges them."""


def live(state: BuildState) -> list[TrackedScenario]:
    return [tracked for tracked in state.scenarios.values() if tracked.live]


def last_number(state: BuildState) -> int:
    numbers = (re.fullmatch(r"[Ss]-([0-9]{1,9})", name) for name in state.scenarios)
    return max((int(number[1]) for number in numbers if number), default=0)


def at_stage(state: BuildState, stage: str) -> list[TrackedScenario]:
    return [tracked for tracked in state.scenarios.values() if tracked.stage == stage]


def digests(scenarios: Iterable[TrackedScenario]) -> dict[str, str]:
    return {tracked.id: tracked.digest for tracked in scenarios}


def unwritten(state: BuildState, features: Iterable[Feature]) -> dict[str, str]:
    """The criteria that the writer has yet to answer for."""
    if not state.with_scenarios:
        return {}
    features = list(features)
    answered = {tracked.criterion for tracked in live(state)} | {name for f in features for name in f.judged}
    answered -= {redraft.criterion for redraft in state.redrafts}
    return {name: text for name, text in criteria_of(features).items() if name not in answered}


def next_to_write(state: BuildState, features: Iterable[Feature]) -> dict[str, str]:
    """As many whole features as one answer can hold. The back end's are needed first."""
    batch: dict[str, str] = {}
    for feature in sorted(features, key=lambda feature: feature.frontend):
        criteria = unwritten(state, [feature])
        if batch and len(batch) + len(criteria) > limits.CRITERIA_A_CALL:
            break
        batch |= criteria
    return batch


def checked(state: BuildState, feature: Feature) -> bool:
    """Its developer may start."""
    return not unwritten(state, [feature]) and "written" not in _stages(state, feature)


def frozen(state: BuildState, feature: Feature) -> bool:
    """Its code may be judged by them."""
    return not unwritten(state, [feature]) and _stages(state, feature).isdisjoint(("written", "checked"))


def _stages(state: BuildState, feature: Feature) -> set[str]:
    return {tracked.stage for tracked in state.scenarios.values() if tracked.scenario.feature == feature.id}


def to_verify(state: BuildState, item: WorkItem) -> list[TrackedScenario]:
    """Its own, and any other that it was asked to mend."""
    named = {finding.scenario for finding in item.findings}
    return [t for t in live(state) if t.id in named or (t.scenario.feature == item.id and not t.journey)]


def up_to_sprint(state: BuildState, number: int) -> list[TrackedScenario]:
    later = {name for name, feature in state.features.items() if feature.sprint > number}
    return [tracked for tracked in live(state) if tracked.scenario.feature not in later]


def disputed(state: BuildState) -> list[TrackedScenario]:
    named = {finding.scenario for item in state.work_items for finding in item.findings if finding.dispute}
    return [tracked for tracked in live(state) if tracked.id in named]


def in_repository(state: BuildState, tracked: TrackedScenario) -> bool:
    """A journey is kept from the developers until its sprint is accepted."""
    if tracked.stage not in ("checked", "frozen"):
        return False
    feature = state.features.get(tracked.scenario.feature)
    sprint = state.sprints.get(feature.sprint) if feature else None
    return not tracked.journey or bool(sprint and sprint.accepted)


def correct(state: BuildState, tracked: TrackedScenario, steps: list[Step], change: ScenarioChange) -> None:
    tracked.scenario = tracked.scenario.model_copy(update={"steps": steps})
    tracked.changes.append(change)
    void_evidence(state, tracked)


def withdraw(state: BuildState, tracked: TrackedScenario, change: ScenarioChange) -> None:
    tracked.stage = "withdrawn"
    tracked.changes.append(change.model_copy(update={"withdrew": True}))
    void_evidence(state, tracked)


def void_evidence(state: BuildState, tracked: TrackedScenario) -> None:
    """What was shown with the scenarios as they were says nothing about them as they are."""
    tracked.last_run, tracked.needs_its_writes = None, False
    for sprint in state.sprints.values():
        sprint.tested = None
    for item in state.work_items:
        item.findings = [finding for finding in item.findings if finding.scenario != tracked.id]
    feature = state.features.get(tracked.scenario.feature)
    if feature and not feature.inherited:
        feature.passes = False
        if not tracked.journey:
            feature.done, feature.tested = False, None
            if feature.pending:
                feature.pending.verified_on = None


def send_back(state: BuildState, redrafts: list[Redraft], job: Job) -> None:
    """Ask the writer again. A criterion spends one try, however many of its scenarios were at fault."""
    for criterion in {each.criterion for each in redrafts} - {each.criterion for each in state.redrafts}:
        tries = state.features[feature_of(criterion)].redrafts
        tries[criterion] = tries.get(criterion, 0) + 1
    state.redrafts += redrafts
    if spent := _out_of_tries(state):
        faults = (labelled(each.criterion, each.fault) for each in spent)
        halt(state, "no-scenario", ITEM, joined(faults), job)


def give_up(state: BuildState) -> None:
    """A person has allowed the criteria that are out of tries to go without."""
    for redraft in _out_of_tries(state):
        state.redrafts.remove(redraft)
        leave_to_a_model(state, redraft.criterion, redraft.fault)


def leave_to_a_model(state: BuildState, criterion: str, reason: Message) -> None:
    if not any(tracked.criterion == criterion for tracked in live(state)):
        feature = state.features[feature_of(criterion)]
        feature.judged[criterion] = reason
        if state.short:
            # There is no acceptance, and the reviewer took this criterion for proved.
            feature.approved = feature.done = feature.passes = False
            feature.reviewed_commits = 0
            overtake(state, feature.id, "review")


def _out_of_tries(state: BuildState) -> list[Redraft]:
    tries = {name: count for feature in state.features.values() for name, count in feature.redrafts.items()}
    return [each for each in state.redrafts if tries.get(each.criterion, 0) >= limits.SCENARIO_DRAFTS]
