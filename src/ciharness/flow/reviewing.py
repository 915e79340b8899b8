"""Taking a review."""

from ciharness.flow import limits
from ciharness.flow.lanes import Unusable, clear_findings, halt, listed, must_fix, note, raise_round
from ciharness.flow.ownership import side_of
from ciharness.flow.work import send_to_spec
from ciharness.model.answers import ReviewAnswer, ReviewFinding
from ciharness.model.events import Outcome
from ciharness.model.lane import Feature, Lane, MustFix, Source
from ciharness.model.state import BuildState, Note

# The gate and the tests judge their own findings. The reviewer judges the rest.
JUDGED_BY_REVIEW: tuple[Source, ...] = ("review", "person", "acceptance", "sprint-tests", "build", "handover")


def take_review(state: BuildState, outcome: Outcome) -> None:
    answer = ReviewAnswer.model_validate(outcome.result.answer)
    lane = state.lane(outcome.job.subject)
    scope_wrong = answer.scope_wrong if isinstance(lane, Feature) and lane.frontend else None
    raised = [finding for finding in answer.findings if finding.must_fix]
    if answer.verdict == "request-changes" and not (raised or scope_wrong or lane.removals):
        raise Unusable("You requested changes but named no must-fix finding.")

    blocking = [finding for finding in raised if _can_block(lane, finding)]
    for finding in answer.findings:
        if finding not in blocking:
            note(state, Note(kind="advice", subject=lane.id, text=f"{finding.file}: {finding.summary}"))
    waived = {waiver.id for waiver in state.waivers}
    findings = [made for finding in blocking if (made := _must_fix(state, lane, finding)).id not in waived]
    findings += _unaccepted_removals(state, lane, answer.accepted_removals)
    clear_findings(lane, *JUDGED_BY_REVIEW)
    lane.reviewed_commits = len(lane.commits)
    set_approval(lane, approved=not findings and not scope_wrong)
    if lane.approved:
        return

    if findings:
        raise_round(state, lane, findings, outcome.job)
    if scope_wrong and isinstance(lane, Feature):
        send_to_spec(lane, scope_wrong)
    lane.rounds.review += 1
    if lane.rounds.review >= limits.REVIEW_ROUNDS:
        halt(state, "review-rounds", lane.id, listed(lane.open_findings), outcome.job)


def set_approval(lane: Lane, *, approved: bool) -> None:
    lane.approved = approved
    if isinstance(lane, Feature):
        lane.admitted = approved


def _can_block(lane: Lane, finding: ReviewFinding) -> bool:
    if lane.rounds.review < limits.OPEN_REVIEW_ROUNDS or any(finding.repeats == old.id for old in lane.findings):
        return True
    if finding.line is None:
        return finding.file in lane.last_change
    return any(first <= finding.line <= last for first, last in lane.last_change.get(finding.file, []))


def _must_fix(state: BuildState, lane: Lane, finding: ReviewFinding) -> MustFix:
    made = must_fix(lane, "review", finding.summary, finding.file, finding.line)
    made.side = side_of(state.layout, finding.file)
    if any(finding.repeats == old.id and old.source in JUDGED_BY_REVIEW for old in lane.findings):
        made.id = finding.repeats or made.id
    return made


def _unaccepted_removals(state: BuildState, lane: Lane, accepted: list[str]) -> list[MustFix]:
    for name in lane.removals:
        if name in accepted:
            note(state, Note(kind="removal", subject=lane.id, text=name))
    lane.removals = [name for name in lane.removals if name not in accepted]
    return [removal_finding(lane, name) for name in lane.removals]


def removal_finding(lane: Lane, name: str) -> MustFix:
    finding = must_fix(lane, "review", f"Deleting is not fixing. This is missing or skipped; bring it back: {name}")
    finding.side = "backend" if name.startswith("backend:") else None
    return finding
