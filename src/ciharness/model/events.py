"""What publish tells the flow. All but an outcome's `result` is worked out by publish itself, from git."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ciharness.messages import Message
from ciharness.model.answers import PlannedFeature
from ciharness.model.app_file import AppFile
from ciharness.model.job import Job, Result
from ciharness.model.proof import TrackedScenario
from ciharness.model.ruling import Ruling
from ciharness.model.scenario import Step
from ciharness.model.state import Layout
from ciharness.model.work_item import Snapshot


@dataclass(frozen=True)
class Change:
    """An agent's patch, after its path contract was applied."""

    files: list[str]
    """All that the work item's patch now changes."""
    refused: list[str] = field(default_factory=list)
    """Why each part that was left out was left out."""
    unresolved: list[str] = field(default_factory=list)
    """Files that still hold conflict markers."""
    runner_files: list[str] = field(default_factory=list)
    """Files in which it changes how the tests are run."""


@dataclass(frozen=True)
class Outcome:
    job: Job
    result: Result
    change: Change | None = None
    """None when the agent changed nothing."""
    steps: Mapping[str, list[Step] | Message] = field(default_factory=dict)
    """For each text of steps in the answer, what it says, or why it cannot be read."""


@dataclass(frozen=True)
class WaveEnded:
    outcomes: list[Outcome]


@dataclass(frozen=True)
class Landed:
    subject: str
    head: Snapshot
    layout: Layout
    lines: dict[str, list[tuple[int, int]]]
    """For each file that the commit changed, the ranges of its new lines."""


@dataclass(frozen=True)
class Conflicted:
    subject: str
    files: list[str]


@dataclass(frozen=True)
class PatchLost:
    """The commit that a waiting patch was made on went with rewritten history."""

    subject: str


@dataclass(frozen=True)
class Documented:
    """The harness committed documents, a scope or a waiver."""

    head: Snapshot


@dataclass(frozen=True)
class Pushed:
    """Someone else's code arrived, on the branch or by a merge of the base."""

    head: Snapshot
    layout: Layout
    base_commit: str
    scenarios: Mapping[str, TrackedScenario | None] = field(default_factory=dict)
    """Those that it adds or changes, and None for those that it deletes."""


@dataclass(frozen=True)
class AppFileArrived:
    """The app file before and after someone else's commits. None where it is absent or wrong."""

    before: AppFile | None
    after: AppFile | None


@dataclass(frozen=True)
class PlanEdited:
    """A person changed the files that say what is to be built."""

    features: list[PlannedFeature] | None = None
    """The feature list as it now reads, if it was changed and can be read."""
    refusals: list[Message] = field(default_factory=list)


@dataclass(frozen=True)
class BaseConflicted:
    base_commit: str
    files: list[str]


@dataclass(frozen=True)
class Rewritten:
    branch: str


@dataclass(frozen=True)
class Merged:
    """The base branch now holds the finished build."""


Event = (
    WaveEnded
    | Ruling
    | Landed
    | Conflicted
    | PatchLost
    | Documented
    | Pushed
    | AppFileArrived
    | PlanEdited
    | BaseConflicted
    | Rewritten
    | Merged
)
