"""Taking a verdict of the behaviour gate."""

from ciharness.flow import baseline, limits
from ciharness.flow.handlers.sprints import sweep_found_fault
from ciharness.flow.ownership import owner_of_file, owns, side_of
from ciharness.flow.work_items import (
    MAX_DETAIL,
    Unusable,
    add_removals,
    clear_findings,
    current_run,
    environment_failed,
    halt,
    labelled,
    listed,
    must_fix,
    note,
    raise_round,
    reopen,
)
from ciharness.messages import clipped, joined, message, verbatim
from ciharness.model.events import Outcome
from ciharness.model.job import Job
from ciharness.model.state import BuildState, Note
from ciharness.model.verdict import EnvError, Finding, Gap, Verdict, stable_id
from ciharness.model.work_item import Feature, GateRun, MustFix


def take_verdict(state: BuildState, outcome: Outcome) -> None:
    job, feature = outcome.job, state.features[outcome.job.subject]
    verdict = _believable(outcome)
    baseline.list_old_findings(state, verdict)
    _record(state, feature, verdict, job)
    if verdict.coverage.unlisted and verdict.status == "green" and not (state.short or state.old_recording):
        baseline.add_whole_app(state)
    feature.gated = None
    error = verdict.env_error
    if error and error.kind == "testdb-guard":
        halt(state, "guard", None, error.detail, job)
    elif error and error.kind == "build-failed":
        _build_failed(state, feature, verdict, error, job)
    elif error and verdict.status == "blocked":
        environment_failed(state, feature, labelled(error.kind, error.detail), job)
    elif verdict.status == "blocked":
        _unproved(state, feature, [_gap_to_close(gap) for gap in verdict.blocking_gaps], job)
    else:
        _follow_controls(feature, verdict)
        if feature.crawled:
            baseline.follow_pages(state, feature, verdict)
        feature.rounds.environment = 0
        if verdict.status == "red":
            _red(state, feature, [_must_fix(state, verdict, finding) for finding in verdict.hard_findings], job)
        else:
            clear_findings(feature, "gate")
            feature.gated, feature.touched = state.head, False


def _believable(outcome: Outcome) -> Verdict:
    verdicts = outcome.result.verdicts
    if len(verdicts) != 1 or verdicts[0].feature != outcome.job.subject:
        raise Unusable(message("flow.gate.no_verdict"))
    if verdicts[0].status != verdicts[0].earned_status:
        raise Unusable(message("flow.gate.unearned", claimed=verdicts[0].status, earned=verdicts[0].earned_status))
    return verdicts[0]


def _record(state: BuildState, feature: Feature, verdict: Verdict, job: Job) -> None:
    feature.gaps = verdict.coverage.gaps
    feature.gate_runs.append(
        GateRun(
            job=job.id,
            run=current_run(state),
            status=verdict.status,
            alive=sum(1 for control in verdict.controls if control.verdict == "alive"),
            controls=len(verdict.controls),
            findings=[finding.id for finding in verdict.hard_findings],
            pages=verdict.coverage.routes_reached,
        )
    )
    # Every sprint may sweep it again, and the state must not grow with sprints times features.
    old_green = [run for run in feature.gate_runs if run.status == "green"][1 : -limits.GREEN_RUNS_KEPT]
    feature.gate_runs = [run for run in feature.gate_runs if run not in old_green]
    for finding in verdict.findings:
        if finding.severity == "soft" and not finding.old:
            text = message(
                "flow.gate.soft",
                kind=finding.kind,
                route=finding.route,
                expected=finding.expected,
                actual=finding.actual,
            )
            note(state, Note(kind="soft", subject=feature.id, text=clipped(text, 1000)), key=finding.id)


def _unproved(state: BuildState, feature: Feature, gaps: list[MustFix], job: Job) -> None:
    """A gap that a second attempt leaves too is no accident, so a fixer gets a try before a person is asked."""
    last_attempt = feature.rounds.environment + 1 >= limits.ENVIRONMENT_ATTEMPTS
    if not gaps or not last_attempt or feature.rounds.unproved >= limits.UNPROVED_FIXES:
        environment_failed(state, feature, listed(gaps), job)
        return
    if feature.done:
        reopen(feature)
        sweep_found_fault(state, job, listed(gaps))
    raise_round(state, feature, gaps, job)
    feature.rounds.environment = 0
    feature.rounds.unproved += 1


def _gap_to_close(gap: Gap) -> MustFix:
    summary = message("flow.gate.unproved", place=f"{gap.route} {gap.selector or ''}".strip(), reason=gap.reason)
    return MustFix(id=gap.id, source="gate", summary=clipped(summary, MAX_DETAIL))


def _red(state: BuildState, feature: Feature, findings: list[MustFix], job: Job) -> None:
    if feature.done:
        reopen(feature)
        sweep_found_fault(state, job, listed(findings))
    clear_findings(feature, "gate")
    raise_round(state, feature, findings, job)
    feature.rounds.gate += 1
    # In an app that existed the cause lies in this build's change, wherever the fault shows.
    if unplaced := [finding for finding in findings if not (finding.file or state.extends_app)]:
        for finding in unplaced:
            finding.addressed = True
        halt(state, "no-file", feature.id, listed(unplaced), job)
    elif feature.rounds.gate >= limits.GATE_ROUNDS:
        halt(state, "gate-rounds", feature.id, listed(findings), job)


def _build_failed(state: BuildState, feature: Feature, verdict: Verdict, error: EnvError, job: Job) -> None:
    path = error.root_cause_path
    if feature.crawled:
        summary = message("flow.gate.build_failed", detail=error.detail)
        _red(state, feature, [must_fix(feature, "gate", summary, path)], job)
        return
    owner = path and (feature if owns(feature, path) else owner_of_file(state, path))
    if not path or not owner or not owner.developed or (owner is not feature and verdict.hard_findings):
        halt(state, "build-failed", feature.id, joined([path or "", error.detail]), job)
        return
    summary = message("flow.gate.build_failed", detail=error.detail)
    finding = must_fix(owner, "gate" if owner is feature else "build", summary, path)
    finding.id, finding.side = stable_id("build-failed", path), side_of(state.layout, path)
    if owner is feature:
        _red(state, feature, [finding, *(_must_fix(state, verdict, hard) for hard in verdict.hard_findings)], job)
        return
    feature.waits_for = owner.id
    note(state, Note(kind="gap", subject=feature.id, text=verbatim(f"build-failed: {path} ({owner.id})")))
    if not any(other.id == finding.id and (not other.addressed or owner.pending) for other in owner.findings):
        raise_round(state, owner, [finding], job)
        owner.rounds.gate += 1
        if owner.rounds.gate >= limits.GATE_ROUNDS:
            halt(state, "gate-rounds", owner.id, listed([finding]), job)


def _control_name(route: str, selector: str | None) -> str:
    return f"control: {route} {selector}"


def _follow_controls(feature: Feature, verdict: Verdict) -> None:
    present = {_control_name(control.route, control.selector) for control in verdict.controls}
    feature.removals = [name for name in feature.removals if name not in present]
    add_removals(feature, [old.control for old in feature.findings if old.control and old.control not in present])


def _must_fix(state: BuildState, verdict: Verdict, finding: Finding) -> MustFix:
    place = " ".join(filter(None, [finding.route, finding.selector, finding.name and f"“{finding.name}”"]))
    lines = [
        message("flow.finding.headline", kind=finding.kind, place=place, title=message(f"gate.kinds.{finding.kind}")),
        message("flow.finding.expected", text=finding.expected),
        message("flow.finding.actual", text=finding.actual),
    ]
    if finding.steps:
        lines.append(message("flow.finding.steps", steps=finding.steps))
    is_control = any(
        (control.route, control.selector) == (finding.route, finding.selector) for control in verdict.controls
    )
    return MustFix(
        id=finding.id,
        source="gate",
        summary=clipped(joined(lines), MAX_DETAIL),
        finding=finding,
        file=finding.file,
        line=finding.line,
        side="backend" if finding.side == "backend" else side_of(state.layout, finding.file or ""),
        control=_control_name(finding.route, finding.selector) if is_control else None,
    )
