"""Taking test runs: on a waiting patch, and on the head."""

from collections.abc import Collection, Sequence

from ciharness.flow import limits
from ciharness.flow.ownership import features_named, first_named, is_test_of
from ciharness.flow.work_items import (
    Unusable,
    add_findings,
    add_removals,
    clear_findings,
    halt,
    listed,
    must_fix,
    reopen,
)
from ciharness.model.case_report import CaseReport, CaseResult
from ciharness.model.events import Outcome
from ciharness.model.job import Result, Side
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
    job, item, report = outcome.job, state.item(outcome.job.subject), report_of(outcome.result)
    assert item.pending, "a patch is checked only while it waits"
    if item.id != "repair" and state.build_items["repair"].open_findings and state.split:
        return  # The head is red, so this run says nothing about the patch.
    findings = [must_fix(item, "tests", problem) for problem in outcome.result.problems]
    findings += failures(item, "tests", report, report.failed)
    if isinstance(item, Feature) and report.green and not has_passing_test(item, report):
        findings.append(no_test_ran(item, "tests"))
    if not report.faults:
        _follow_tests(state, item, report, ("frontend",) if job.stage == "routes" else UNIT_SUITES)

    clear_findings(item, "tests")
    if not findings:
        item.pending.verified_on = state.head.fingerprint
        return
    add_findings(item, findings)
    item.rounds.test_fixes += 1
    if item.rounds.test_fixes > limits.TEST_FIXES:
        halt(state, "test-fixes", item.id, listed(findings), job)


def report_of(result: Result) -> CaseReport:
    if result.tests is None:
        raise Unusable("The result holds no test report.")
    return result.tests


def key(case: CaseResult) -> str:
    return f"{case.suite}: {case.name}"


def has_passing_test(feature: Feature, report: CaseReport) -> bool:
    return any(is_test_of(feature, name) for name in _passed(report, UNIT_SUITES))


def features_passing(report: CaseReport, suites: Collection[str]) -> set[str]:
    return {feature for name in _passed(report, suites) for feature in features_named(name)}


def _passed(report: CaseReport, suites: Collection[str]) -> list[str]:
    return [case.name for case in report.cases if case.outcome == "passed" and case.suite in suites]


def no_test_ran(feature: Feature, source: Source, what: str = "test") -> MustFix:
    return must_fix(
        feature, source, f"No {what} of {feature.id} ran. One needs {feature.id} in its file or class name."
    )


def failures(item: WorkItem, source: Source, report: CaseReport, failed: list[CaseResult]) -> list[MustFix]:
    texts = [
        (fault.suite, f"The {fault.suite} tests did not run to the end:\n{fault.detail}") for fault in report.faults
    ]
    texts += [(case.suite, f"{key(case)} failed:\n{case.message}") for case in failed[:MAX_FAILURES_LISTED]]
    sides: dict[str, Side] = {"backend": "backend", "frontend": "frontend"}
    return [must_fix(item, source, text).model_copy(update={"side": sides.get(suite)}) for suite, text in texts]


def follow_head_tests(state: BuildState, report: CaseReport, suites: Collection[str]) -> None:
    """Send each test that has gone from the head, or gone quiet, to a reviewer."""
    first_look = not any(name.split(":")[0] in UNIT_SUITES for name in state.tests)
    seen = {key(case): case.outcome != "skipped" for case in report.cases}
    gone = _gone(state.tests, seen, suites, new_skips=not first_look)
    state.tests = {name: runs for name, runs in state.tests.items() if name not in gone} | seen
    for name in gone:
        add_removals(first_named(state, name) or state.build_items["repair"], [name])


def _gone(known: dict[str, bool], seen: dict[str, bool], suites: Collection[str], *, new_skips: bool) -> list[str]:
    missing = [name for name, ran in known.items() if ran and name.split(":")[0] in suites and not seen.get(name)]
    return missing + [name for name, runs in seen.items() if new_skips and not runs and name not in known]


def _follow_tests(state: BuildState, item: WorkItem, report: CaseReport, suites: Collection[str]) -> None:
    assert item.pending
    seen = {key(case): case.outcome != "skipped" for case in report.cases}
    known = state.tests | dict.fromkeys(item.pending.tests, True)
    if item.id == "architect" and not state.tests:
        state.tests = {name: False for name, runs in seen.items() if not runs}
    else:
        item.removals = [name for name in item.removals if not seen.get(name)]
        add_removals(item, _gone(known, seen, suites, new_skips=not state.head_unchecked))
    item.pending.tests = [name for name, runs in seen.items() if runs and not state.tests.get(name)]


def _take_head_tests(state: BuildState, outcome: Outcome) -> None:
    report, rounds = report_of(outcome.result), state.build_items["head"].rounds
    red = not report.green or outcome.result.problems
    faulted = [_start_repair(state, report, outcome.result.problems)] if red else _take_green_head(state, report)
    # Each fix passed its own run, so tests that fail by chance would go round for ever without this count.
    rounds.test_fixes = rounds.test_fixes + 1 if faulted else 0
    if rounds.test_fixes > limits.TEST_FIXES:
        rounds.test_fixes = 0
        for item in faulted:
            halt(state, "test-fixes", item.id, listed(item.open_findings), outcome.job)


def _take_green_head(state: BuildState, report: CaseReport) -> list[WorkItem]:
    """Returns the features of which no test ran."""
    follow_head_tests(state, report, UNIT_SUITES)
    state.head_unchecked = False
    untested: list[WorkItem] = []
    passing = features_passing(report, UNIT_SUITES)
    for feature in state.features.values():
        # A feature that is gated keeps the test run that goes with its verdict.
        awaits_tests = feature.developed and not (feature.done or feature.pending or feature.gated_as_tested)
        if awaits_tests and (feature.id in passing or has_passing_test(feature, report)):
            feature.tested = state.head
        elif awaits_tests:
            feature.tested = None
            add_findings(feature, [no_test_ran(feature, "tests")])
            untested.append(feature)
    return untested


def _start_repair(state: BuildState, report: CaseReport, problems: Sequence[str]) -> WorkItem:
    repair = state.build_items["repair"]
    if not repair.findings:
        reopen(repair)
    add_findings(repair, [must_fix(repair, "tests", problem) for problem in problems])
    add_findings(repair, failures(repair, "tests", report, report.failed))
    return repair
