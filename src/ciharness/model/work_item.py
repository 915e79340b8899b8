"""A line of work that has at most one patch under way: a feature, or one of the build's own, such as the skeleton."""

from typing import Literal

from ciharness.messages import Message
from ciharness.model.job import Side
from ciharness.model.record import Record
from ciharness.model.verdict import Finding, Gap, Status

Source = Literal[
    "tests",
    "scenario",
    "review",
    "gate",
    "build",
    "conflict",
    "contract",
    "handover",
    "scope",
    "sprint-tests",
    "acceptance",
    "person",
]


class Snapshot(Record):
    commit: str
    fingerprint: str
    """Of the code at that commit, with the harness's own documents left out."""


class MustFix(Record):
    id: str
    source: Source
    summary: Message
    file: str | None = None
    line: int | None = None
    side: Side | None = None
    """Where the cause lies, if that is known."""
    control: str | None = None
    """The route and selector of a faulty control, so that its removal is noticed."""
    finding: Finding | None = None
    """What the gate saw."""
    scenario: str | None = None
    """The scenario that did not pass."""
    dispute: str | None = None
    """The fixer's objection to that scenario, while it waits for the judge."""
    addressed: bool = False
    """True while it waits for the next check rather than for a fixer."""


class Pending(Record):
    """A patch that has not landed. Its bytes lie beside the state."""

    base: str
    files: list[str] = []
    summary: str = ""
    merges: str | None = None
    """A commit of the base branch that landing this patch merges."""
    handed_back: bool = False
    unfinished: bool = False
    """The call that wrote it was cut short."""
    unresolved: list[str] = []
    """Files in which it still holds conflict markers."""
    verified_on: str | None = None
    """The fingerprint of the head on which it passed."""
    tests: list[str] = []
    """Tests that it brought, in any of its runs."""
    ignored: list[Message] = []
    """Source files that its agent wrote and git left out of it."""


class Rounds(Record):
    """What has been spent of each loop's cap."""

    review: int = 0
    gate: int = 0
    test_fixes: int = 0
    handbacks: int = 0
    failures: int = 0
    environment: int = 0
    unproved: int = 0


class WorkItem(Record):
    id: str
    findings: list[MustFix] = []
    pending: Pending | None = None
    rounds: Rounds = Rounds()
    feedback: str | None = None
    """Why the last answer was not taken."""
    answers: dict[str, int] = {}
    """How many answers each role has given."""
    migration: int | None = None
    commits: list[str] = []
    files: list[str] = []
    last_change: dict[str, list[tuple[int, int]]] = {}
    """The line ranges that the newest commit changed."""
    reviewed_commits: int = 0
    approved: bool = False
    """Whether the reviewer has approved everything that this work item has landed."""
    removals: list[str] = []
    """Tests, controls and duties that are gone, until the reviewer accepts each by name."""
    cost_usd: float = 0
    calls: int = 0
    calls_without_cost: int = 0

    @property
    def open_findings(self) -> list[MustFix]:
        return [finding for finding in self.findings if not finding.addressed]

    @property
    def disputing(self) -> bool:
        return any(finding.dispute for finding in self.findings)


class GateRun(Record):
    job: str
    run: str
    """The workflow run that holds its evidence."""
    status: Status
    alive: int
    controls: int
    findings: list[str]
    pages: int | None = None
    """How many it reached."""


class Feature(WorkItem):
    title: str = ""
    description: str = ""
    criteria: list[str] = []
    judged: dict[str, Message] = {}
    """The criteria that no scenario states, by id, and why. The acceptance agent judges them."""
    redrafts: dict[str, int] = {}
    """How often each criterion has gone back to the scenario writer."""
    sprint: int = 0
    depends_on: list[str] = []
    routes: list[str] = []
    sources: list[str] = []
    duties: list[str] = []
    """What its scope demands, one line each, so that a narrower scope is noticed."""
    inherited: bool = False
    """An earlier build made it. It is gated again and otherwise left alone."""
    crawled: bool = False
    """It has no scope. Its gate crawls the whole app."""
    tests: list[str] = []
    """Those that its patches brought to an app that existed."""
    placed: bool = False
    """The skeleton has given it routes."""
    specified: bool = False
    developed: bool = False
    admitted: bool = False
    """The reviewer's last word on it was an approval, which opens the gate."""
    tested: Snapshot | None = None
    gated: Snapshot | None = None
    touched: bool = False
    """Code that it may depend on has changed since it was gated."""
    waits_for: str | None = None
    """The feature whose code keeps this one from building."""
    gaps: list[Gap] = []
    gate_runs: list[GateRun] = []
    done: bool = False
    tag_commit: str | None = None
    passes: bool = False

    @property
    def frontend(self) -> bool:
        return not self.id.startswith("REQ-") and not self.crawled

    @property
    def has_gate(self) -> bool:
        return self.frontend or self.crawled

    @property
    def gated_as_tested(self) -> bool:
        """Its tests and the gate were green on the same code."""
        return bool(self.gated and self.tested and self.gated.fingerprint == self.tested.fingerprint)
