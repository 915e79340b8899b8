"""From the requirement's own words to scenarios that ran: what a build keeps of each link."""

from typing import Any, Literal

from pydantic import field_serializer

from ciharness.messages import Message
from ciharness.model.record import Record
from ciharness.model.scenario import Scenario, digest
from ciharness.model.scenario_result import ScenarioStatus

ChangeKind = Literal["crosscheck", "judge", "vacuous", "waived", "replanned", "retired", "edited"]


class Quote(Record):
    text: str
    """Copied exactly from the requirement or an amendment."""
    criteria: list[str] = []
    """The criteria that make it true, as `FE-01.2`: a feature's id and the criterion's number in it, from 1."""
    left_out: str | None = None
    """In place of criteria: why it will not be built."""


class ScenarioChange(Record):
    kind: ChangeKind
    reason: Message
    quote: str | None = None
    """The requirement's words that justify it."""
    withdrew: bool = False


class ScenarioRun(Record):
    status: ScenarioStatus
    fingerprint: str
    """Of the head when it ran."""
    job: str
    """Its result has the details, and its folder `scenarios/` the pictures."""
    run: str


class TrackedScenario(Record):
    scenario: Scenario
    stage: Literal["written", "checked", "frozen", "withdrawn"] = "written"
    """`checked` by the second agent, and `frozen` once it was also seen not to pass without its feature."""
    criterion: str | None = None
    """None for one that an earlier build or a person wrote."""
    file: str
    """Where it lies in the repository, or will."""
    journey: bool = False
    """It crosses features. Developers do not see it, and it first runs at the sprint's end."""
    holds_already: bool = False
    """It states what the app did before this build."""
    needs_its_writes: bool = False
    """It was seen not to pass with its writes skipped."""
    changes: list[ScenarioChange] = []
    last_run: ScenarioRun | None = None
    """Of the steps as they are now."""

    @field_serializer("scenario")
    def _without_defaults(self, scenario: Scenario) -> dict[str, Any]:
        return scenario.model_dump(mode="json", exclude_defaults=True)

    @property
    def id(self) -> str:
        return self.scenario.id

    @property
    def live(self) -> bool:
        return self.stage != "withdrawn"

    @property
    def digest(self) -> str:
        return digest([self.scenario])[:16]


class Redraft(Record):
    """A criterion that goes back to the scenario writer."""

    criterion: str
    fault: Message
    steps: str = ""
    """What was written for it, where that helps to understand the fault."""
