"""Taking the patches of the architect, the skeleton builder, developers and fixers."""

from ciharness.flow.landing import conflict_in
from ciharness.flow.lanes import Unusable, add_findings, clear_findings, halt, hand_back, must_fix, note
from ciharness.flow.ownership import own_side
from ciharness.model.answers import ArchitectAnswer, FixAnswer, WorkAnswer
from ciharness.model.events import Change, Outcome
from ciharness.model.job import Job, Side
from ciharness.model.lane import Feature, Lane, MustFix, Pending
from ciharness.model.state import BuildState, Note


def findings_for(job: Job, lane: Lane) -> list[MustFix]:
    """The open findings that this job's contract lets it mend."""
    if job.stage != "fix" or job.side == "app":
        return lane.open_findings
    return [finding for finding in lane.open_findings if (finding.side or own_side(lane)) == job.side]


def take_scaffold(state: BuildState, outcome: Outcome) -> None:
    """The architect and the skeleton builder may find nothing to add to an app that exists. Their checks decide."""
    if outcome.job.stage == "architect":
        ArchitectAnswer.model_validate(outcome.result.answer)
        summary = ""
    else:
        summary = WorkAnswer.model_validate(outcome.result.answer).summary
    lane = state.lane(outcome.job.subject)
    for finding in lane.findings:
        finding.addressed = True
    if outcome.change or not lane.pending:
        _keep(state, lane, outcome.job, outcome.change or Change(files=[]), summary)


def take_work(state: BuildState, outcome: Outcome) -> None:
    job, lane = outcome.job, state.lane(outcome.job.subject)
    model = FixAnswer if job.stage == "fix" else WorkAnswer
    answer = model.model_validate(outcome.result.answer)
    given = findings_for(job, lane)
    disputes = _disputes(answer, given)
    passes_on = isinstance(lane, Feature) and lane.frontend and bool(answer.other_side or answer.scope_wrong)
    if not outcome.change and not (job.stage == "fix" and (disputes or passes_on or _only_trimmed(lane, given))):
        raise Unusable("\n".join(["The agent reported success but changed no file.", *outcome.result.problems]))

    for finding in given:
        finding.addressed = finding.id not in disputes
    if outcome.change:
        _keep(state, lane, job, outcome.change, answer.summary)
    if isinstance(lane, Feature):
        lane.developed = True
        if passes_on:
            _pass_on(state, lane, job, answer)
    for decision in answer.decisions:
        note(state, Note(kind="decision", subject=lane.id, text=decision))
    if disputes:
        halt(state, "dispute", lane.id, "\n".join(f"{name}: {reason}" for name, reason in disputes.items()), job)


def send_to_spec(feature: Feature, reason: str) -> None:
    feature.specified = False
    add_findings(feature, [must_fix(feature, "scope", reason)])


def _only_trimmed(lane: Lane, given: list[MustFix]) -> bool:
    """The waiting patch may be whole without the paths that were refused. Its checks decide."""
    return bool(lane.pending and lane.pending.files) and all(finding.source == "contract" for finding in given)


def _disputes(answer: WorkAnswer, given: list[MustFix]) -> dict[str, str]:
    disputes = {dispute.finding: dispute.reason for dispute in answer.disputes} if isinstance(answer, FixAnswer) else {}
    if unknown := disputes.keys() - {finding.id for finding in given}:
        raise Unusable(f"You disputed {', '.join(sorted(unknown))}, which is not the id of a finding you were given.")
    return disputes


def _keep(state: BuildState, lane: Lane, job: Job, change: Change, summary: str) -> None:
    pending = lane.pending = lane.pending or Pending(base=job.commit)
    pending.base, pending.files, pending.unresolved = job.commit, change.files, change.unresolved
    pending.summary, pending.verified_on = pending.summary or summary, None
    clear_findings(lane, "conflict", "contract")
    if change.unresolved:
        hand_back(state, lane, [conflict_in(state, lane, change.unresolved)], job)
    if change.refused:
        text = "These changes were refused and left out; the rest is kept. Finish the work without them:\n"
        finding = must_fix(lane, "contract", text + "\n".join(change.refused[:50]))
        hand_back(state, lane, [finding.model_copy(update={"side": job.side})], job)


def _pass_on(state: BuildState, feature: Feature, job: Job, answer: WorkAnswer) -> None:
    other: Side = "frontend" if job.side == "backend" else "backend"
    requests = [must_fix(feature, "handover", text).model_copy(update={"side": other}) for text in answer.other_side]
    if answer.scope_wrong:
        send_to_spec(feature, answer.scope_wrong)
    hand_back(state, feature, [*requests, *(f for f in feature.findings if f.source == "scope")], job)
