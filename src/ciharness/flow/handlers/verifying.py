"""Taking test runs: on a waiting patch, and on the head."""

from collections.abc import Collection, Sequence
from typing import Literal

from ciharness.flow import baseline, limits, scenarios
from ciharness.flow.handlers.scenario_runs import Runs, all_passed, scenario_findings, take_runs
from ciharness.flow.ownership import first_named, is_test_of, own_side
from ciharness.flow.work_items import (
    Unusable,
    add_findings,
    add_removals,
    clear_findings,
    halt,
    listed,
    must_fix,
    raise_round,
    reopen,
)
from ciharness.messages import message
from ciharness.model.case_report import CaseReport, CaseResult
from ciharness.model.events import Outcome
from ciharness.model.feature_ids import features_named
from ciharness.model.job import Job, Result, Side
from ciharness.model.state import BuildState
from ciharness.model.work_item import Feature, MustFix, Source, WorkItem

UNIT_SUITES = ("backend", "frontend")
MAX_FAILURES_LISTED = 30


def take_verify(state: BuildState, outcome: Outcome) -> None:
    if outcome.job.subject == "head":
        _take_head_tests(state, outcome)
    else:
        take_patch_check(state, outcome)


def take_patch_check(state: BuildState, outcome: Outcome) -> None:
    """Verify, and its like for the scaffold (does it start?) and the skeleton (does every route render?)."""
    job, item, report = outcome.job, state.item(outcome.job.subject), report_of(state, outcome.result)
    assert item.pending, "a patch is checked only while it waits"
    if item.id != "repair" and state.build_items["repair"].open_findings and state.split:
        return  # The head is red, so this run says nothing about the patch.
    due = scenarios.to_verify(state, item) if job.stage == "verify" else []
    runs = take_runs(state, outcome)
    findings = [must_fix(item, "tests", problem) for problem in outcome.result.problems]
    findings += failures(item, "tests", report, report.failed)
    if not report.faults:
        _follow_tests(state, item, report, ("frontend",) if job.stage == "routes" else UNIT_SUITES)
    state.tests |= _running(outcome.result.specs)
    if isinstance(item, Feature) and report.green and lacks_a_test(state, item, report):
        findings.append(no_test_ran(item, "tests"))

    clear_findings(item, "tests")
    item.findings = [finding for finding in item.findings if finding.scenario not in runs]
    findings += _raise_scenarios(state, item, scenario_findings(due, runs), job)
    if not findings:
        # A scenario that changed meanwhile, or went back to its writer, makes it run again.
        if all_passed(due, runs) and (not isinstance(item, Feature) or scenarios.frozen(state, item)):
            item.pending.verified_on = state.head.fingerprint
        return
    if item.pending.ignored:
        findings.insert(0, must_fix(item, "tests", message("change.ignored.finding", files=item.pending.ignored)))
    add_findings(item, findings)
    item.rounds.test_fixes += 1
    if item.rounds.test_fixes > limits.TEST_FIXES:
        halt(state, "test-fixes", item.id, listed(findings), job)


def _raise_scenarios(state: BuildState, item: WorkItem, findings: list[MustFix], job: Job) -> list[MustFix]:
    """Unlike a red test, what a scenario caught is kept for the reports."""
    if findings:
        raise_round(state, item, findings, job)
    return findings


def report_of(state: BuildState, result: Result) -> CaseReport:
    if result.tests is None:
        raise Unusable(message("flow.tests.no_report"))
    baseline.list_old_tests(state, result.tests)
    return result.tests


def key(case: CaseResult) -> str:
    return f"{case.suite}: {case.name}"


def lacks_a_test(state: BuildState, feature: Feature, report: CaseReport) -> bool:
    """An earlier feature owes none, and a small change is proved by its scenarios."""
    if feature.inherited or feature.crawled:
        return False
    brought = feature.pending.tests if feature.pending and state.extends_app else []
    passed = [case for case in report.cases if case.outcome == "passed" and case.suite in UNIT_SUITES]
    broken = {fault.suite for fault in report.old_faults}.intersection(UNIT_SUITES)
    if own_side(feature) in broken or (broken and not passed):
        return False  # Its suite did not run on the base either.
    return not any(is_test_of(feature, case.name) or key(case) in [*brought, *feature.tests] for case in passed)


def features_passing(report: CaseReport, suites: Collection[str]) -> set[str]:
    return {feature for name in _passed(report, suites) for feature in features_named(name)}


def _passed(report: CaseReport, suites: Collection[str]) -> list[str]:
    return [case.name for case in report.cases if case.outcome == "passed" and case.suite in suites]


def no_test_ran(feature: Feature, source: Source, what: Literal["test", "spec"] = "test") -> MustFix:
    return must_fix(feature, source, message(f"flow.tests.no_{what}", id=feature.id))


def failures(item: WorkItem, source: Source, report: CaseReport, failed: list[CaseResult]) -> list[MustFix]:
    texts = [
        (fault.suite, message("flow.tests.fault", suite=fault.suite, detail=fault.detail)) for fault in report.faults
    ]
    texts += [
        (case.suite, message("flow.tests.failed", name=key(case), detail=case.message))
        for case in failed[:MAX_FAILURES_LISTED]
    ]
    sides: dict[str, Side] = {"backend": "backend", "frontend": "frontend"}
    return [must_fix(item, source, text).model_copy(update={"side": sides.get(suite)}) for suite, text in texts]


def follow_head_tests(state: BuildState, report: CaseReport, suites: Collection[str]) -> None:
    """Send each test that has gone from the head, or gone quiet, to a reviewer."""
    seen = _running(report.cases)
    gone = _gone(state.tests, seen, suites, new_skips=_knows_unit_tests(state))
    state.tests = {name: runs for name, runs in state.tests.items() if name not in gone} | seen
    for name in gone:
        add_removals(first_named(state, name) or state.build_items["repair"], [name])


def _knows_unit_tests(state: BuildState) -> bool:
    return any(name.split(":")[0] in UNIT_SUITES for name in state.tests)


def _running(cases: Sequence[CaseResult]) -> dict[str, bool]:
    return {key(case): case.outcome != "skipped" for case in cases}


def _gone(known: dict[str, bool], seen: dict[str, bool], suites: Collection[str], *, new_skips: bool) -> list[str]:
    missing = [name for name, ran in known.items() if ran and name.split(":")[0] in suites and not seen.get(name)]
    return missing + [name for name, runs in seen.items() if new_skips and not runs and name not in known]


def _follow_tests(state: BuildState, item: WorkItem, report: CaseReport, suites: Collection[str]) -> None:
    assert item.pending
    seen = _running(report.cases)
    known = state.tests | dict.fromkeys(item.pending.tests, True)
    if item.id == "architect" and not _knows_unit_tests(state):
        state.tests |= {name: False for name, runs in seen.items() if not runs}
    else:
        item.removals = [name for name in item.removals if not seen.get(name)]
        add_removals(item, _gone(known, seen, suites, new_skips=not state.head_unchecked))
    item.pending.tests = [name for name, runs in seen.items() if runs and not state.tests.get(name)]


def _take_head_tests(state: BuildState, outcome: Outcome) -> None:
    report, rounds = report_of(state, outcome.result), state.build_items["head"].rounds
    state.tests |= _running(outcome.result.specs)
    red = not report.green or outcome.result.problems
    if red:
        faulted = [_start_repair(state, report, outcome.result.problems)]
    else:
        faulted = _take_green_head(state, report, take_runs(state, outcome), outcome.job)
    # Each fix passed its own run, so tests that fail by chance would go round for ever without this count.
    rounds.test_fixes = rounds.test_fixes + 1 if faulted else 0
    if rounds.test_fixes > limits.TEST_FIXES:
        rounds.test_fixes = 0
        for item in faulted:
            halt(state, "test-fixes", item.id, listed(item.open_findings), outcome.job)


def awaiting_head_tests(state: BuildState) -> list[Feature]:
    """A feature that is gated keeps the test run that goes with its verdict."""
    return [
        feature
        for feature in state.features.values()
        if feature.developed
        and not (feature.done or feature.pending or feature.gated_as_tested)
        and not any(finding.scenario for finding in feature.open_findings)
        and scenarios.frozen(state, feature)
    ]


def _take_green_head(state: BuildState, report: CaseReport, runs: Runs, job: Job) -> list[WorkItem]:
    """Returns the features of which no test ran, or a scenario did not pass."""
    follow_head_tests(state, report, UNIT_SUITES)
    state.head_unchecked = False
    untested: list[WorkItem] = []
    passing = features_passing(report, UNIT_SUITES)
    for feature in awaiting_head_tests(state):
        due = scenarios.to_verify(state, feature)
        feature.findings = [finding for finding in feature.findings if finding.scenario not in runs]
        findings = _raise_scenarios(state, feature, scenario_findings(due, runs), job)
        if feature.id not in passing and lacks_a_test(state, feature, report):
            findings.append(no_test_ran(feature, "tests"))
        feature.tested = state.head if not findings and all_passed(due, runs) else None
        if findings:
            add_findings(feature, findings)
            untested.append(feature)
    return untested


def _start_repair(state: BuildState, report: CaseReport, problems: Sequence[str]) -> WorkItem:
    repair = state.build_items["repair"]
    if not repair.findings:
        reopen(repair)
    add_findings(repair, [must_fix(repair, "tests", problem) for problem in problems])
    add_findings(repair, failures(repair, "tests", report, report.failed))
    return repair
