"""All of an app's pages are gated, and what was wrong with it before the build is listed and does not block."""

from ciharness.flow.work_items import Unusable, add_removals, note
from ciharness.messages import Message, clipped, message
from ciharness.model.app_file import WHOLE_APP
from ciharness.model.case_report import CaseReport
from ciharness.model.state import BuildState, Note
from ciharness.model.verdict import Verdict
from ciharness.model.work_item import Feature

FINISHED = dict.fromkeys(("inherited", "placed", "specified", "developed", "admitted", "approved", "done"), True)


def add_whole_app(state: BuildState) -> None:
    """The last sweep gates it like any earlier feature, and what it finds goes to a fixer."""
    state.features.setdefault(WHOLE_APP, Feature.model_validate({"id": WHOLE_APP, "crawled": True, **FINISHED}))


def follow_pages(state: BuildState, feature: Feature, verdict: Verdict) -> None:
    """A crawl that finds fewer pages is green all the same, so each that it lost goes to the reviewer."""
    met = {*verdict.screenshots, *(each.route for each in verdict.controls), *(g.route for g in verdict.coverage.gaps)}
    accepted = {entry.text for entry in state.notes.values() if entry.kind in ("removal", "accepted")}
    lost = [f"page: {route}" for route in state.surveyed_routes if route not in met]
    feature.removals = [name for name in feature.removals if not name.startswith("page: ")]
    add_removals(feature, [name for name in lost if name not in accepted])


def list_old_tests(state: BuildState, report: CaseReport) -> None:
    old = [message("change.old.test", suite=case.suite, name=case.name) for case in report.cases if case.old]
    old += [message("change.old.suite", suite=fault.suite) for fault in report.old_faults]
    _list(state, {text: text for text in old})


def list_old_findings(state: BuildState, verdict: Verdict) -> None:
    old: dict[str, Message] = {}
    for finding in verdict.findings:
        if finding.old and finding.severity == "hard" and not finding.waived:
            place = " ".join(filter(None, [finding.route, finding.name and f"“{finding.name}”"]))
            old[finding.id] = message("change.old.finding", kind=finding.kind, place=place, actual=finding.actual)
    for gap in verdict.coverage.gaps:
        if gap.old and gap.blocking and not gap.waived:
            old[gap.id] = message("flow.gate.unproved", place=gap.route, reason=gap.reason)
    _list(state, old)


def _list(state: BuildState, old: dict[str, Message]) -> None:
    if old and not state.extends_app:
        raise Unusable(message("change.old.no_base"))
    for key, text in old.items():
        note(state, Note(kind="old", subject="head", text=clipped(text, 500)), key=key)
