"""What each role answers. The docstrings become the descriptions in the schema that the agent is given."""

from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from ciharness.model.app_file import Duty, Scope
from ciharness.model.policy import Role
from ciharness.model.proof import Quote
from ciharness.model.record import FeatureId, Record, Route

MAX_FEATURES = 500

Text = Annotated[str, StringConstraints(min_length=1, max_length=20_000)]
Document = Annotated[str, StringConstraints(min_length=1, max_length=500_000)]
PlannedId = Annotated[str, StringConstraints(pattern=r"^(REQ|FE)-[0-9]{2,4}$")]


class PlannedFeature(Record):
    id: PlannedId
    """REQ-NN for the back end, FE-NN for the front end."""
    title: Annotated[str, StringConstraints(min_length=1, max_length=200)]
    description: Text
    criteria: list[Text] = Field(min_length=1, max_length=50)
    """Statements that someone using the app or its API can find true or false."""


class Retirement(Record):
    scenario: Text
    """The id of an earlier scenario."""
    quote: Text
    """The words of this requirement that overturn it, copied exactly."""


class SmallChange(Record):
    files: list[Text] = Field(min_length=1, max_length=500)
    """The files that it will add or change, tests aside."""
    pages: list[Route] = Field(default=[], max_length=50)
    """The paths of the pages on which it shows, as `/orders` or `/orders/:id`."""


class PlannerAnswer(Record):
    questions: list[Text] = []
    """Only when nothing can be built without the answers. The build then waits for a person."""
    product_spec: str = Field(default="", max_length=500_000)
    """Markdown."""
    features: list[PlannedFeature] = Field(default=[], max_length=MAX_FEATURES)
    quotes: list[Quote] = []
    """Every clause of the requirement, in order."""
    retired: list[Retirement] = []
    assumptions: list[Text] = Field(default=[], max_length=100)
    """What you decided where the requirement is silent, a sentence each."""
    small: SmallChange | None = None
    """Only for a bug report or a small change to an app that exists. Otherwise null."""


class ArchitectAnswer(Record):
    architecture: Document
    """Markdown."""


class Task(Record):
    id: PlannedId
    sprint: int = Field(ge=1, le=MAX_FEATURES)
    depends_on: list[PlannedId] = []
    routes: list[Route] = []
    """For an FE, the browser paths that it owns, as `/orders` or `/orders/:id`."""


class SplitterAnswer(Record):
    api_contract: Document
    """Markdown."""
    tasks: list[Task] = Field(max_length=MAX_FEATURES)


class RouteScope(Record):
    path: Route
    shows: list[Annotated[str, StringConstraints(pattern=r"^[^.\s]+\.[^.\s]+$")]] = []
    """Each `table.column` whose stored value is on the page as soon as it has loaded."""
    account: str | None = None
    """The account that opens the route, where the app has a login."""
    denied: list[str] = []
    """Accounts that must be turned away."""


class ScopeAnswer(Record):
    routes: list[RouteScope] = Field(min_length=1, max_length=50)
    texts: list[Text] = []
    """A few fixed words that are on the page once it has loaded, such as its heading."""
    controls: list[Duty] = []
    sources: list[Text] = Field(min_length=1)
    """The files or folders that this feature owns, from the repository's root."""

    def as_scope(self) -> Scope:
        return Scope(
            routes=[route.path for route in self.routes],
            shows={route.path: route.shows for route in self.routes if route.shows},
            texts=self.texts,
            controls=self.controls,
            accounts={route.path: route.account for route in self.routes if route.account},
            denies={route.path: route.denied for route in self.routes if route.denied},
            sources=self.sources,
        )


class SpecAnswer(Record):
    spec: Document
    """Markdown."""
    scope: ScopeAnswer | None = None
    """Required for an FE; null for a REQ."""


class WrittenScenario(Record):
    criterion: Text
    """The one that it proves, as `FE-01.2`."""
    covers: Annotated[str, StringConstraints(pattern=r"\S", max_length=2000)]
    """One sentence that says what it shows."""
    uses: list[PlannedId] = []
    """The other features whose pages or endpoints its steps need."""
    journey: bool = False
    """It follows one piece of work through several features."""
    holds_already: bool = False
    """Only where an app exists: it states behaviour that the app has today and must keep."""
    steps: Text
    """A YAML list."""


class Unstated(Record):
    criterion: Text
    reason: Text


class ScenariosAnswer(Record):
    scenarios: list[WrittenScenario] = Field(max_length=2000)
    judged: list[Unstated] = []
    """Criteria of which no scenario can state any part, such as looks. A model judges them. Usually none."""


class StatedScenario(Record):
    covers: Annotated[str, StringConstraints(pattern=r"\S", max_length=2000)]
    """One sentence that says what it shows."""
    steps: Text
    """A YAML list."""


class StatedCriterion(Record):
    id: Annotated[str, StringConstraints(pattern=r"^C-[0-9]{1,4}$")]
    feature: FeatureId
    text: Text
    """A statement that someone using the app can find true or false."""
    scenarios: list[StatedScenario] = Field(default=[], max_length=10)
    unstated: Text | None = None
    """In place of scenarios: why no step can show any part of it."""


class AppScenariosAnswer(Record):
    """For an app that exists and has no plan, the scenario writer states the criteria too."""

    criteria: list[StatedCriterion] = Field(min_length=1, max_length=500)
    quotes: list[Quote]
    """Every clause of the requirement, in order. Here a criterion is named as `C-1`."""


class CheckedScenario(Record):
    id: Text
    working: Text
    """How the expected values follow from the requirement and the steps. For a correction, what was wrong."""
    steps: Text | None = None
    """Null if the scenario is right. Otherwise all its steps, corrected, as a YAML list."""
    for_later: bool = False
    """It needs a feature that its own is not built after, so it must wait for the sprint's end."""


class CrosscheckAnswer(Record):
    scenarios: list[CheckedScenario]


class JudgedScenario(Record):
    id: Text
    reason: Text
    quote: Text | None = None
    """For a correction: the words of the requirement that the corrected scenario follows, copied exactly."""
    steps: Text | None = None
    """Null if the scenario stands. Otherwise all its steps, corrected, as a YAML list."""
    for_later: bool = False
    """It needs a feature that its own is not built after, so it must wait for the sprint's end."""


class JudgeAnswer(Record):
    scenarios: list[JudgedScenario]


class WorkAnswer(Record):
    summary: Text
    """What you changed, in a sentence or two."""
    decisions: list[Text] = Field(default=[], max_length=20)
    """Choices that the owner of the app would want to know about. Usually none."""
    other_side: list[Text] = Field(default=[], max_length=20)
    """For an FE only: changes that are needed on the side (back end or front end) that you may not touch."""
    scope_wrong: Text | None = None
    """For an FE only: why no correct code could satisfy the gate's scope."""


class Dispute(Record):
    finding: Text
    """Its id."""
    reason: Text


class FixAnswer(WorkAnswer):
    disputes: list[Dispute] = []
    """Findings that are wrong. A judge then reads a disputed scenario again. For any other, a person decides."""


class ReviewFinding(Record):
    repeats: str | None = None
    """The id of the open finding that this repeats; null for a new one."""
    file: Annotated[str, StringConstraints(min_length=1, max_length=500)]
    """From the repository's root."""
    line: int | None = Field(default=None, ge=1)
    summary: Text
    """What is wrong, what it causes, and what would be right."""
    must_fix: bool


class ReviewAnswer(Record):
    verdict: Literal["approve", "request-changes"]
    summary: Text
    findings: list[ReviewFinding] = Field(default=[], max_length=100)
    scope_wrong: Text | None = None
    """Why the gate's scope disagrees with the router, the database or the spec."""
    accepted_removals: list[Text] = []
    """The exact names of the listed removals that are justified."""


class CriterionResult(Record):
    id: Text
    """As `FE-01.2`."""
    met: bool
    evidence: Text
    cites: list[Text] = []
    """The tests and scenarios that show it, by their exact names and ids. Only those that ran."""


class Issue(Record):
    feature: PlannedId
    file: str | None = Field(default=None, max_length=500)
    summary: Text


class AcceptanceAnswer(Record):
    criteria: list[CriterionResult]
    blocking: list[Issue] = Field(default=[], max_length=100)
    wording: list[Issue] = Field(default=[], max_length=100)
    """Text on a page that misleads or reads badly. It is recorded and never blocks."""


class RequestedFix(Record):
    summary: Annotated[str, StringConstraints(min_length=1, max_length=5000)]
    file: str | None = Field(default=None, max_length=500)
    line: int | None = Field(default=None, ge=1)


class PostReading(Record):
    id: Text
    """That of a new post."""
    must_fix: list[RequestedFix] = Field(default=[], max_length=30)
    amendment: str = Field(default="", max_length=5000)
    answers_planner: bool = False
    reply: str = Field(default="", max_length=5000)
    question: str = Field(default="", max_length=2000)
    settles: list[Text] = []
    """The ids of earlier posts that no longer wait for an answer."""


class ReplyAnswer(Record):
    posts: list[PostReading]


ANSWERS: dict[Role, type[Record]] = {
    "planner": PlannerAnswer,
    "architect": ArchitectAnswer,
    "splitter": SplitterAnswer,
    "skeleton": WorkAnswer,
    "spec": SpecAnswer,
    "develop": WorkAnswer,
    "review": ReviewAnswer,
    "fix": FixAnswer,
    "acceptance": AcceptanceAnswer,
    "scenarios": ScenariosAnswer,
    "crosscheck": CrosscheckAnswer,
    "judge": JudgeAnswer,
    "reply": ReplyAnswer,
}
