"""The moves that all rules share: raise findings, reopen, halt, take a note."""

from collections.abc import Iterable

from ciharness.flow import limits
from ciharness.messages import Message, clipped, joined, message
from ciharness.model.job import Job, Stage
from ciharness.model.state import BuildState, Halt, HaltKind, Note, Round
from ciharness.model.verdict import stable_id
from ciharness.model.work_item import Feature, MustFix, Rounds, Source, WorkItem

MAX_DETAIL = 6000


class Unusable(Exception):
    """An answer or a result that the rules cannot take. Its message goes back to the agent."""

    def __init__(self, said: Message) -> None:
        super().__init__(said)
        self.message = said


def current_run(state: BuildState) -> str:
    return state.claim.run if state.claim else ""


def halt(state: BuildState, kind: HaltKind, subject: str | None, detail: str, job: Job | None = None) -> None:
    if any(other.kind == kind and other.subject == subject for other in state.open_halts):
        return
    state.halts.append(
        Halt(
            id=f"H{len(state.halts) + 1}",
            kind=kind,
            subject=subject,
            stage=job.stage if job else None,
            detail=clipped(detail, MAX_DETAIL),
            at=state.at,
            job=job.id if job else None,
            run=current_run(state) if job else None,
        )
    )


def note(state: BuildState, entry: Note, key: str | None = None) -> None:
    """Record something once, however many rounds bring it up."""
    state.notes.setdefault(stable_id(entry.kind, entry.subject, key or entry.text), entry)


def must_fix(item: WorkItem, source: Source, summary: str, file: str | None = None, line: int | None = None) -> MustFix:
    finding_id = stable_id(source, item.id, file or "", summary)
    return MustFix(id=finding_id, source=source, summary=clipped(summary, MAX_DETAIL), file=file, line=line)


def clear_findings(item: WorkItem, *sources: Source) -> None:
    item.findings = [finding for finding in item.findings if finding.source not in sources]


def add_findings(item: WorkItem, findings: Iterable[MustFix]) -> None:
    item.findings = list({finding.id: finding for finding in [*item.findings, *findings]}.values())
    if isinstance(item, Feature) and item.findings:
        item.done = item.passes = False


def raise_round(state: BuildState, item: WorkItem, findings: list[MustFix], job: Job) -> None:
    """Add findings that the pull request shows as a review."""
    add_findings(item, findings)
    state.rounds.append(
        Round(
            id=f"round-{len(state.rounds) + 1}",
            subject=item.id,
            source=findings[0].source,
            commit=job.commit,
            job=job.id,
            run=current_run(state),
            findings=[finding.model_copy() for finding in findings],
        )
    )


def reopen(item: WorkItem) -> None:
    """Send a finished work item round again. The caps on sweeps and rejections bound how often."""
    item.rounds = Rounds()
    if isinstance(item, Feature):
        item.done = item.passes = False


def recheck(state: BuildState, item: WorkItem, *sources: Source) -> None:
    """Put findings before their judge again, where a fixer might find nothing left to mend."""
    for finding in item.findings:
        if finding.source in sources:
            finding.addressed, finding.dispute = True, None
    if "tests" in sources and not item.pending and any(finding.source == "tests" for finding in item.findings):
        clear_findings(item, "tests")
        state.head_unchecked = True


def overtake(state: BuildState, subject: str, *stages: Stage) -> None:
    """A job that is running has not seen the ruling, so its result must not undo it."""
    if state.claim:
        state.claim.overtaken += [job.id for job in state.claim.jobs if job.subject == subject and job.stage in stages]


def close_halts(state: BuildState, subject: str) -> None:
    for open_halt in state.open_halts:
        if open_halt.subject == subject:
            open_halt.open = False


def add_removals(item: WorkItem, names: Iterable[str]) -> None:
    item.removals = list(dict.fromkeys([*item.removals, *names]))
    if item.removals:
        item.approved = False
        if isinstance(item, Feature):
            item.done = item.passes = False


def hand_back(state: BuildState, item: WorkItem, findings: list[MustFix], job: Job | None = None) -> None:
    add_findings(item, findings)
    item.rounds.handbacks += 1
    if item.rounds.handbacks >= limits.HANDBACKS:
        halt(state, "handbacks", item.id, listed(findings), job)


def environment_failed(state: BuildState, item: WorkItem, detail: str, job: Job) -> None:
    item.rounds.environment += 1
    if item.rounds.environment >= limits.ENVIRONMENT_ATTEMPTS:
        halt(state, "environment", item.id, detail, job)
    else:
        note(state, Note(kind="flaky", subject=item.id, text=labelled(job.id, clipped(detail, 300))))


def listed(findings: Iterable[MustFix]) -> Message:
    return joined(labelled(finding.id, finding.summary) for finding in findings)


def labelled(label: str, text: str) -> Message:
    return message("flow.labelled", label=label, text=text)
