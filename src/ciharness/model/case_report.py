"""What the app's own tests said."""

from typing import Literal

from ciharness.messages import Message
from ciharness.model.record import Record

SuiteName = Literal["backend", "frontend", "e2e", "checks"]


class CaseResult(Record):
    suite: SuiteName
    name: str
    """The class or file, then the test, as `a::b`. It is the same in every work tree."""
    outcome: Literal["passed", "failed", "skipped"]
    message: str = ""
    old: bool = False
    """It failed on the base too, so it does not block."""


class SuiteFault(Record):
    """A suite that did not get as far as a report, or that failed although its report shows no failure."""

    suite: SuiteName
    detail: Message


class CaseReport(Record):
    cases: list[CaseResult] = []
    faults: list[SuiteFault] = []
    old_faults: list[SuiteFault] = []
    """Of suites that did not run to the end on the base either."""

    @property
    def failed(self) -> list[CaseResult]:
        return [case for case in self.cases if case.outcome == "failed" and not case.old]

    @property
    def green(self) -> bool:
        return not self.failed and not self.faults
