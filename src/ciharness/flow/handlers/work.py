"""Taking the patches of the architect, the skeleton builder, developers and fixers."""

from ciharness.flow import short_path
from ciharness.flow.handlers.landing import conflict_in
from ciharness.flow.ownership import own_side
from ciharness.flow.work_items import (
    Unusable,
    add_findings,
    add_removals,
    clear_findings,
    halt,
    hand_back,
    labelled,
    must_fix,
    note,
)
from ciharness.messages import joined, message, verbatim
from ciharness.model.answers import ArchitectAnswer, FixAnswer, WorkAnswer
from ciharness.model.events import Change, Outcome
from ciharness.model.job import Job, Side
from ciharness.model.state import BuildState, Note
from ciharness.model.work_item import Feature, MustFix, Pending, WorkItem


def findings_for(job: Job, item: WorkItem) -> list[MustFix]:
    """The open findings that this job's contract lets it mend."""
    if job.stage != "fix" or job.side == "app":
        return item.open_findings
    return [finding for finding in item.open_findings if (finding.side or own_side(item)) == job.side]


def take_scaffold(state: BuildState, outcome: Outcome) -> None:
    """The architect and the skeleton builder may find nothing to add to an app that exists. Their checks decide."""
    if outcome.job.stage == "architect":
        ArchitectAnswer.model_validate(outcome.result.answer)
        summary = ""
    else:
        summary = WorkAnswer.model_validate(outcome.result.answer).summary
    item = state.item(outcome.job.subject)
    for finding in item.findings:
        finding.addressed = True
    if outcome.change or not item.pending:
        _keep(state, item, outcome.job, outcome.change or Change(files=[]), summary)
    _note_ignored(state, item, outcome)
    _mark_finished(item)


def take_work(state: BuildState, outcome: Outcome) -> None:
    job, item = outcome.job, state.item(outcome.job.subject)
    model = FixAnswer if job.stage == "fix" else WorkAnswer
    answer = model.model_validate(outcome.result.answer)
    given = findings_for(job, item)
    disputes = _disputes(answer, given)
    passes_on = isinstance(item, Feature) and item.frontend and bool(answer.other_side or answer.scope_wrong)
    changed = outcome.change or (item.pending and item.pending.unfinished)
    if not changed and not (job.stage == "fix" and (disputes or passes_on or _only_trimmed(item, given))):
        raise Unusable(joined([message("flow.work.no_change"), *outcome.result.problems, *outcome.result.ignored]))

    for finding in given:
        finding.addressed = finding.id not in disputes
        if finding.scenario:
            finding.dispute = disputes.pop(finding.id, None)
    if outcome.change:
        _keep(state, item, job, outcome.change, answer.summary)
    _note_ignored(state, item, outcome)
    _mark_finished(item)
    if isinstance(item, Feature):
        item.developed = True
        if passes_on:
            _pass_on(state, item, job, answer)
        short_path.check_size(state, item)
    for decision in answer.decisions:
        note(state, Note(kind="decision", subject=item.id, text=verbatim(decision)))
    if disputes:
        halt(state, "dispute", item.id, joined(labelled(name, reason) for name, reason in disputes.items()), job)


def keep_unfinished(state: BuildState, job: Job, change: Change) -> None:
    """It was paid for. Its findings stay open, so the same role is called again, on these files."""
    item = state.item(job.subject)
    pending = item.pending = item.pending or Pending(base=job.commit)
    pending.base, pending.files, pending.unresolved = job.commit, change.files, change.unresolved
    pending.unfinished, pending.verified_on = True, None


def _note_ignored(state: BuildState, item: WorkItem, outcome: Outcome) -> None:
    """Such a file may be meant to stay out, so it goes to the agent only if a check then fails."""
    if item.pending:
        item.pending.ignored = outcome.result.ignored
    for text in outcome.result.ignored:
        note(state, Note(kind="ignored", subject=item.id, text=text))


def _mark_finished(item: WorkItem) -> None:
    if item.pending:
        item.pending.unfinished = False


def send_to_spec(feature: Feature, reason: str) -> None:
    feature.specified = False
    add_findings(feature, [must_fix(feature, "scope", reason)])


def _only_trimmed(item: WorkItem, given: list[MustFix]) -> bool:
    """The waiting patch may be whole without the paths that were refused. Its checks decide."""
    return bool(item.pending and item.pending.files) and all(finding.source == "contract" for finding in given)


def _disputes(answer: WorkAnswer, given: list[MustFix]) -> dict[str, str]:
    disputes = {dispute.finding: dispute.reason for dispute in answer.disputes} if isinstance(answer, FixAnswer) else {}
    if unknown := disputes.keys() - {finding.id for finding in given}:
        raise Unusable(message("flow.work.unknown_dispute", names=sorted(unknown)))
    return disputes


def _keep(state: BuildState, item: WorkItem, job: Job, change: Change, summary: str) -> None:
    pending = item.pending = item.pending or Pending(base=job.commit)
    pending.base, pending.files, pending.unresolved = job.commit, change.files, change.unresolved
    pending.summary, pending.verified_on = pending.summary or summary, None
    clear_findings(item, "conflict", "contract")
    if not state.old_recording:
        # A runner that was changed can hide a failure as well as a test that was deleted.
        add_removals(item, [f"runner: {path}" for path in change.runner_files])
    if change.unresolved:
        hand_back(state, item, [conflict_in(state, item, change.unresolved)], job)
    if change.refused:
        finding = must_fix(item, "contract", message("flow.work.refused", paths=change.refused[:50]))
        hand_back(state, item, [finding.model_copy(update={"side": job.side})], job)


def _pass_on(state: BuildState, feature: Feature, job: Job, answer: WorkAnswer) -> None:
    other: Side = "frontend" if job.side == "backend" else "backend"
    requests = [must_fix(feature, "handover", text).model_copy(update={"side": other}) for text in answer.other_side]
    if answer.scope_wrong:
        send_to_spec(feature, answer.scope_wrong)
    hand_back(state, feature, [*requests, *(f for f in feature.findings if f.source == "scope")], job)
