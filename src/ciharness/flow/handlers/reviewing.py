"""Taking a review."""

from ciharness.flow import limits
from ciharness.flow.handlers.work import send_to_spec
from ciharness.flow.ownership import side_of
from ciharness.flow.work_items import Unusable, halt, labelled, listed, must_fix, note, raise_round
from ciharness.messages import joined, message, verbatim
from ciharness.model.answers import ReviewAnswer, ReviewFinding
from ciharness.model.events import Outcome
from ciharness.model.state import BuildState, Note
from ciharness.model.work_item import Feature, MustFix, Source, WorkItem

# The gate and the tests judge their own findings. The reviewer judges the rest.
JUDGED_BY_REVIEW: tuple[Source, ...] = ("review", "person", "acceptance", "sprint-tests", "build", "handover")


def take_review(state: BuildState, outcome: Outcome) -> None:
    answer = ReviewAnswer.model_validate(outcome.result.answer)
    item = state.item(outcome.job.subject)
    scope_wrong = answer.scope_wrong if isinstance(item, Feature) and item.frontend else None
    raised = [finding for finding in answer.findings if finding.must_fix]
    accepted = set(answer.accepted_removals)
    if answer.verdict == "request-changes" and not (raised or scope_wrong or {*item.removals} - accepted):
        raise Unusable(message("flow.review.no_finding"))

    blocking = [finding for finding in raised if _can_block(item, finding)]
    for finding in answer.findings:
        if finding not in blocking:
            note(state, Note(kind="advice", subject=item.id, text=labelled(finding.file, finding.summary)))
    waived = {waiver.id for waiver in state.waivers}
    findings = [made for finding in blocking if (made := _must_fix(state, item, finding)).id not in waived]
    missed = _judge_removals(state, item, accepted, waived)
    # A fixer cannot bring back what the scope has lost.
    narrowed = [name for name in missed if name.startswith("scope:")]
    if narrowed:
        scope_wrong = joined([scope_wrong or "", message("flow.review.scope_lost"), *narrowed])
    findings += [removal_finding(item, name) for name in missed if name not in narrowed]
    # What is still open came while the review ran. The gate has yet to judge its own.
    item.findings = [old for old in item.findings if not old.addressed or old.source == "gate"]
    item.reviewed_commits = len(item.commits)
    set_approval(item, approved=not findings and not scope_wrong)
    if item.approved:
        return

    if findings:
        raise_round(state, item, findings, outcome.job)
    if scope_wrong and isinstance(item, Feature):
        send_to_spec(item, scope_wrong)
    item.rounds.review += 1
    if item.rounds.review >= limits.REVIEW_ROUNDS:
        halt(state, "review-rounds", item.id, listed(item.open_findings), outcome.job)


def set_approval(item: WorkItem, *, approved: bool) -> None:
    item.approved = approved
    if isinstance(item, Feature):
        item.admitted = approved


def _can_block(item: WorkItem, finding: ReviewFinding) -> bool:
    if item.rounds.review < limits.OPEN_REVIEW_ROUNDS or any(finding.repeats == old.id for old in item.findings):
        return True
    if finding.line is None:
        return finding.file in item.last_change
    return any(first <= finding.line <= last for first, last in item.last_change.get(finding.file, []))


def _must_fix(state: BuildState, item: WorkItem, finding: ReviewFinding) -> MustFix:
    made = must_fix(item, "review", finding.summary, finding.file, finding.line)
    made.side = side_of(state.layout, finding.file)
    if any(finding.repeats == old.id and old.source in JUDGED_BY_REVIEW for old in item.findings):
        made.id = finding.repeats or made.id
    return made


def _judge_removals(state: BuildState, item: WorkItem, accepted: set[str], waived: set[str]) -> list[str]:
    """Record those that are accepted, and return those that must come back."""
    excused = [name for name in item.removals if name in accepted or removal_finding(item, name).id in waived]
    for name in excused:
        note(state, Note(kind="removal", subject=item.id, text=verbatim(name)))
    missed = [name for name in item.removals if name not in excused]
    # Only the sprint tests can tell that a Playwright spec is back, so they are made to look for it again.
    specs = [name for name in missed if name.startswith("e2e:")]
    state.tests |= dict.fromkeys(specs, True)
    for sprint in state.sprints.values() if specs else []:
        sprint.tested = None
    item.removals = [name for name in missed if name not in specs]
    # Only the gate can tell that a control or a page is back, and it comes after this review.
    awaits_gate = isinstance(item, Feature) and not item.gated
    return [name for name in missed if not (awaits_gate and name.startswith(("control:", "page:")))]


def removal_finding(item: WorkItem, name: str) -> MustFix:
    if name.startswith("runner: "):
        path = name.removeprefix("runner: ")
        finding = must_fix(item, "review", message("flow.review.runner_changed", path=path), path)
        finding.side = "app"
        return finding
    finding = must_fix(item, "review", message("flow.review.bring_back", name=name))
    finding.side = "backend" if name.startswith("backend:") else None
    return finding
