"""`verdict.json`: what the gate saw of one feature."""

import hashlib
from typing import Literal

from ciharness.errors import EnvErrorKind
from ciharness.messages import Message
from ciharness.model.record import Record
from ciharness.model.scenario_result import ScenarioResult
from ciharness.model.worded import Sentence, Worded

HardKind = Literal[
    "dead-control",
    "js-error",
    "request-failed",
    "not-persisted",
    "wrong-write",
    "wrong-result",
    "sentinel-mismatch",
    "binding-garbage",
    "broken-link",
    "stub-left",
    "access-not-denied",
    "scenario-failed",
]
SoftKind = Literal["i18n", "literal", "semantic"]
Status = Literal["green", "red", "blocked"]


def stable_id(kind: str, *place: str) -> str:
    """An id that survives a moved line: it comes from the kind, the route and the control."""
    return f"{kind}-{hashlib.sha256(chr(0).join(place).encode(errors='replace')).hexdigest()[:8]}"


class Finding(Worded):
    id: str
    kind: HardKind | SoftKind
    severity: Literal["hard", "soft"]
    route: str
    selector: str | None = None
    name: str | None = None
    file: str | None = None
    line: int | None = None
    expected: Sentence
    actual: Sentence
    waived: bool = False
    old: bool = False
    """The base had it too, so it does not block."""
    steps: list[Sentence] = []
    """How to repeat it."""
    screenshot: str | None = None
    """Relative to this file's folder."""
    side: Literal["frontend", "backend"] = "frontend"
    """Where the cause lies, as far as the gate can tell."""


class Control(Worded):
    route: str
    selector: str
    name: str
    verdict: Literal["alive", "dead", "inconclusive", "not-driven"]
    detail: Sentence = Message("")
    file: str | None = None


class Gap(Worded):
    id: str
    reason: Sentence
    route: str
    selector: str | None = None
    blocking: bool = False
    """Whether the feature cannot be green while this stands."""
    waived: bool = False
    old: bool = False


class Coverage(Record):
    routes_planned: int = 0
    routes_reached: int = 0
    gaps: list[Gap] = []
    unlisted: list[str] = []
    """Pages of the app that its routes link to, and that no feature lists."""


class EnvError(Worded):
    kind: EnvErrorKind
    detail: Sentence
    root_cause_path: str | None = None


class Verdict(Record):
    feature: str
    status: Status
    findings: list[Finding] = []
    controls: list[Control] = []
    coverage: Coverage = Coverage()
    scenarios: list[ScenarioResult] = []
    """Their pictures lie in the folder `scenarios` beside this file."""
    env_error: EnvError | None = None
    screenshots: dict[str, str] = {}
    """For each route reached, a picture of it, relative to this file's folder."""
    seconds: float = 0

    @property
    def hard_findings(self) -> list[Finding]:
        return [
            finding for finding in self.findings if finding.severity == "hard" and not (finding.waived or finding.old)
        ]

    @property
    def blocking_gaps(self) -> list[Gap]:
        return [gap for gap in self.coverage.gaps if gap.blocking and not (gap.waived or gap.old)]

    @property
    def earned_status(self) -> Status:
        """The status that the evidence supports, whatever `status` claims."""
        if self.hard_findings:
            return "red"
        coverage = self.coverage
        excused_routes = {gap.route for gap in coverage.gaps if gap.waived or gap.old}
        covered = 0 < coverage.routes_planned <= coverage.routes_reached + len(excused_routes)
        covered |= bool(self.scenarios) and not coverage.routes_planned  # A feature of the back end has no routes.
        return "green" if covered and not self.env_error and not self.blocking_gaps else "blocked"
