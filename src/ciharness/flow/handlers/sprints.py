"""The end of a sprint: all tests, the sweep, acceptance and the milestone."""

from collections import defaultdict
from collections.abc import Sequence

from ciharness.flow import limits, scenarios
from ciharness.flow.citations import false_citations
from ciharness.flow.criteria import all_criteria, criteria_of
from ciharness.flow.handlers.scenario_runs import all_passed, scenario_findings, take_runs
from ciharness.flow.handlers.verifying import (
    UNIT_SUITES,
    failures,
    features_passing,
    follow_head_tests,
    lacks_a_test,
    no_test_ran,
    report_of,
)
from ciharness.flow.ownership import first_named, side_of
from ciharness.flow.work_items import Unusable, halt, labelled, listed, must_fix, note, raise_round, reopen
from ciharness.messages import message
from ciharness.model.answers import AcceptanceAnswer
from ciharness.model.case_report import CaseReport
from ciharness.model.events import Outcome
from ciharness.model.job import Job
from ciharness.model.state import BuildState, Note
from ciharness.model.work_item import Feature, MustFix

Faults = dict[str, list[MustFix]]


def current_sprint(state: BuildState) -> int:
    """The first that is not accepted. Whatever is reopened after that belongs to the last."""
    return next((number for number, sprint in state.sprints.items() if not sprint.accepted), max(state.sprints))


def under_way(state: BuildState) -> list[Feature]:
    number = current_sprint(state)
    return [feature for feature in state.features.values() if feature.sprint <= number or feature.developed]


def built_by(state: BuildState, number: int) -> list[Feature]:
    return [feature for feature in state.features.values() if feature.sprint <= number and not feature.inherited]


def awaiting_acceptance(state: BuildState, number: int) -> list[Feature]:
    return [feature for feature in built_by(state, number) if not feature.passes]


def due_for_sweep(state: BuildState, number: int) -> list[Feature]:
    last = number == max(state.sprints)
    return [
        feature
        for feature in (state.features.values() if last else built_by(state, number))
        if feature.has_gate
        and (not feature.gated or (feature.gated.fingerprint != state.head.fingerprint and (last or feature.touched)))
    ]


def criteria_to_judge(state: BuildState) -> dict[str, str]:
    """Of those that await acceptance, the ones that no scenario states."""
    features = {feature.id for feature in awaiting_acceptance(state, current_sprint(state))}
    return {each.id: each.text for each in all_criteria(state) if each.feature.id in features and not each.scenarios}


def sweep_found_fault(state: BuildState, job: Job, detail: str) -> None:
    sprint = state.sprints[current_sprint(state)]
    if sprint.last_sweep_wave != job.wave:
        sprint.last_sweep_wave = job.wave
        sprint.sweeps += 1
    if sprint.sweeps >= limits.SWEEPS:
        halt(state, "sweeps", None, detail, job)


def take_sprint_tests(state: BuildState, outcome: Outcome) -> None:
    report, number = report_of(state, outcome.result), current_sprint(state)
    due = scenarios.up_to_sprint(state, number)
    runs = take_runs(state, outcome)
    if not report.faults:
        follow_head_tests(state, report, (*UNIT_SUITES, "e2e"))
    faults = _test_faults(state, number, report, outcome.result.problems)
    for tracked in due:
        owner = tracked.scenario.feature if tracked.scenario.feature in state.features else "repair"
        for finding in scenario_findings([tracked], runs):
            faults[owner].append(finding)
    if faults:
        _reject(state, number, faults, outcome.job)
        return
    if not all_passed(due, runs):
        return  # One has gone back to its writer.
    sprint = state.sprints[number]
    sprint.tested = state.head.fingerprint
    sprint.tests_passed = sum(1 for case in report.cases if case.outcome == "passed" and case.suite != "checks")
    state.head_unchecked = False


def take_acceptance(state: BuildState, outcome: Outcome) -> None:
    answer = AcceptanceAnswer.model_validate(outcome.result.answer)
    number = current_sprint(state)
    features = awaiting_acceptance(state, number)
    criteria = criteria_of(features)
    if missing := criteria_to_judge(state).keys() - {result.id for result in answer.criteria}:
        raise Unusable(message("flow.acceptance.no_result", criteria=sorted(missing)))
    if not state.old_recording and (false := false_citations(state, answer.criteria)):
        raise Unusable(message("flow.acceptance.false_citations", names=false[:50]))
    known = {name for name, feature in state.features.items() if feature.sprint <= number}
    if unknown := {issue.feature for issue in answer.blocking} - known:
        raise Unusable(message("flow.acceptance.unknown", features=sorted(unknown)))

    for issue in answer.wording:
        note(state, Note(kind="soft", subject=issue.feature, text=labelled("semantic", issue.summary)))
    if faults := _acceptance_faults(state, answer, criteria):
        _reject(state, number, faults, outcome.job)
        return
    unproved = {each.feature.id for each in all_criteria(state) if each.scenarios and each.standing != "proved"}
    for feature in features:
        # A ruling may have reopened it while the acceptance ran.
        feature.passes = feature.done and feature.id not in unproved


def _test_faults(state: BuildState, number: int, report: CaseReport, problems: Sequence[str]) -> Faults:
    repair = state.build_items["repair"]
    faults: Faults = defaultdict(list)
    for finding in [
        *failures(repair, "sprint-tests", report, []),
        *(must_fix(repair, "sprint-tests", p) for p in problems),
    ]:
        faults[repair.id].append(finding)
    for case in report.failed:
        owner = first_named(state, case.name) or repair
        faults[owner.id] += failures(owner, "sprint-tests", CaseReport(), [case])
    if faults:
        return faults
    with_tests, with_specs = features_passing(report, UNIT_SUITES), features_passing(report, ["e2e"])
    specs_run = state.layout.has_specs and all(fault.suite != "e2e" for fault in report.old_faults)
    for feature in built_by(state, number):
        if feature.id not in with_tests and lacks_a_test(state, feature, report):
            faults[feature.id].append(no_test_ran(feature, "sprint-tests"))
        if feature.frontend and specs_run and feature.id not in with_specs:
            faults[feature.id].append(no_test_ran(feature, "sprint-tests", "spec"))
    return faults


def _acceptance_faults(state: BuildState, answer: AcceptanceAnswer, criteria: dict[str, str]) -> Faults:
    faults: Faults = defaultdict(list)
    for issue in answer.blocking:
        finding = must_fix(state.features[issue.feature], "acceptance", issue.summary, issue.file)
        finding.side = side_of(state.layout, issue.file or "")
        faults[issue.feature].append(finding)
    explained = set(faults)
    for result in answer.criteria:
        name = result.id.rpartition(".")[0]
        if not result.met and result.id in criteria and name not in explained:
            summary = message("flow.acceptance.unmet", id=result.id, text=criteria[result.id], evidence=result.evidence)
            faults[name].append(must_fix(state.features[name], "acceptance", summary))
    waived = {waiver.id for waiver in state.waivers}
    return {name: standing for name, found in faults.items() if (standing := [f for f in found if f.id not in waived])}


def _reject(state: BuildState, number: int, faults: Faults, job: Job) -> None:
    for subject, findings in faults.items():
        item = state.item(subject)
        if not isinstance(item, Feature) or item.done:
            reopen(item)
        raise_round(state, item, findings, job)
    sprint = state.sprints[number]
    sprint.revert_count += 1
    if sprint.revert_count >= limits.REJECTIONS:
        sprint.needs_human_intervention = True
        halt(state, "rejections", None, listed(finding for findings in faults.values() for finding in findings), job)
