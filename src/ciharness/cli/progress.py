"""A line for each thing that happens in a local build."""

import time
from collections.abc import Sized

from ciharness.cli.terminal import say
from ciharness.model.job import Job, Result
from ciharness.model.state import BuildState


class Progress:
    def __init__(self) -> None:
        self._began = time.monotonic()

    def job(self, job: Job, text: str) -> None:
        self._line(" ".join(dict.fromkeys([job.subject, job.stage])), text)

    def finished(self, job: Job, result: Result) -> None:
        self.job(job, f"{_summary(result)} ({result.seconds:.0f} s)")

    def published(self, before: BuildState, after: BuildState) -> None:
        for round_ in after.rounds[len(before.rounds) :]:
            for finding in round_.findings:
                place = ":".join(str(part) for part in (finding.file, finding.line) if part)
                self._line(f"{round_.subject} must fix", f"{_first_line(finding.summary)} {place}")
        for job in before.claim.jobs if before.claim else []:
            if feedback := after.item(job.subject).feedback:
                self.job(job, f"not taken: {_first_line(feedback)}")
        for tag in sorted(after.tags.keys() - before.tags.keys()):
            self._line("tag", tag)

    def _line(self, who: str, text: str) -> None:
        minutes, seconds = divmod(int(time.monotonic() - self._began), 60)
        say(f"{minutes:3}:{seconds:02}  {who:<20} {text}".rstrip())


def _summary(result: Result) -> str:
    if result.failure:
        return f"failed: {result.failure.kind}"
    if result.env_error:
        return result.env_error.kind
    if result.verdicts:
        return ", ".join(f"{verdict.status}, {_count(verdict.controls, 'control')}" for verdict in result.verdicts)
    if result.tests is None and result.scenarios:
        return f"{sum(run.status == 'passed' for run in result.scenarios)} of {len(result.scenarios)} pass unbuilt"
    if result.tests is None:
        return str((result.answer or {}).get("verdict", "answered"))
    faults = [
        *result.problems,
        *(fault.detail for fault in result.tests.faults),
        *(c.name for c in result.tests.failed),
        *(f"{run.id} {run.status}" for run in result.scenarios if run.status != "passed"),
    ]
    if faults:
        return f"red: {_first_line(faults[0])}"
    old = sum(case.old for case in result.tests.cases)
    tests = _count(result.tests.cases, "test") + (f" ({old} failed, as on the base)" if old else "")
    return f"green, {tests}" + (f", {_count(result.scenarios, 'scenario')}" if result.scenarios else "")


def _count(things: Sized, noun: str) -> str:
    return f"{len(things)} {noun}{'' if len(things) == 1 else 's'}"


def _first_line(text: str) -> str:
    return text.strip().partition("\n")[0][:160]
