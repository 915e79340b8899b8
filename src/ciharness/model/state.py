"""`build-state.json`: all that a build knows. Tags, statuses and comments are a view of it."""

from typing import Literal

from pydantic import AwareDatetime

from ciharness.messages import Language, Message
from ciharness.model.app_file import Waiver
from ciharness.model.attachment import Attachment
from ciharness.model.job import Job, Stage
from ciharness.model.plain_post import PlainPost
from ciharness.model.policy import Budgets, Stack
from ciharness.model.proof import Quote, Redraft, TrackedScenario
from ciharness.model.record import Record
from ciharness.model.ruling import RulingRecord
from ciharness.model.work_item import Feature, MustFix, Snapshot, Source, WorkItem

STATE_FILE = "build-state.json"
DOCUMENTS = "docs/ciharness"

BUILD_ITEMS = ("planner", "architect", "splitter", "skeleton", "head", "repair", "sprint", "scenarios")

BuildStatus = Literal["running", "halted", "stopped", "done", "closed"]

HaltKind = Literal[
    "questions",
    "plan-approval",
    "plan-edit",
    "failures",
    "auth",
    "usage-limit",
    "unpriced",
    "handbacks",
    "test-fixes",
    "review-rounds",
    "gate-rounds",
    "no-file",
    "dispute",
    "environment",
    "build-failed",
    "guard",
    "sweeps",
    "rejections",
    "money",
    "budget",
    "rewritten",
    "loosened",
    "claims",
    "no-scenario",
    "stuck",
    "conversation",
]


class Halt(Record):
    id: str
    kind: HaltKind
    subject: str | None
    """The work item that it holds. None holds the whole build."""
    stage: Stage | None
    detail: Message
    at: AwareDatetime
    job: str | None = None
    """The job whose result holds the evidence, and the run that it was part of."""
    run: str | None = None
    open: bool = True


class Layout(Record):
    """What the flow needs to know of the app file and the tree at the head."""

    backend: str | None = None
    frontend: str | None = None
    backend_extras: list[str] = []
    """More folders that belong to the back end."""
    has_app_file: bool = False
    has_specs: bool = True
    """The app has a suite of browser specs, so each new page owes one."""
    has_start_script: bool = True
    migrations: str | None = None
    last_migration: int = 0
    seeds: list[str] = []
    accounts: list[str] = []
    scenarios: str | None = None
    """The folder that holds them, or will."""

    @property
    def has_sides(self) -> bool:
        """False where the whole app lies at the root, as one that renders its pages on the server often does."""
        return bool(self.backend or self.frontend)


class Terms(Record):
    """What the app file demands of the gate, and what it excuses."""

    demands: list[str]
    waivers: dict[str, str]
    unseeded: list[str]


class Sprint(Record):
    revert_count: int = 0
    needs_human_intervention: bool = False
    sweeps: int = 0
    last_sweep_wave: int = 0
    tested: str | None = None
    """The fingerprint on which every test and Playwright spec passed."""
    tests_passed: int = 0
    accepted: Snapshot | None = None
    tag_commit: str | None = None


class Round(Record):
    """Must-fix findings that were raised together. On GitHub each is one review."""

    id: str
    subject: str
    source: Source
    commit: str
    job: str
    run: str
    findings: list[MustFix]


class Note(Record):
    """Something that blocks nothing and belongs in the reports."""

    kind: Literal[
        "decision", "soft", "advice", "accepted", "removal", "flaky", "gap", "shared", "old", "ignored", "path"
    ]
    subject: str
    text: Message


class Spent(Record):
    cost_usd: float = 0
    tokens: int = 0
    runs: int = 0
    runs_without_cost: int = 0
    runs_without_tokens: int = 0


class Claim(Record):
    run: str
    jobs: list[Job]
    adoptions: int = 0
    """How many later runs have set out to publish its results."""
    overtaken: list[str] = []
    """The jobs whose inputs a ruling has changed since."""


class BuildState(Record):
    version: Literal[2] = 2
    build: str
    requirement: str
    amendments: list[str] = []
    requirement_posts: list[str] = []
    """The issue's comments that are part of the requirement."""
    attachments: list[Attachment] = []
    unread_attachments: list[Message] = []
    """Each names one, and says why."""
    language: Language
    base: str
    base_commit: str
    head: Snapshot
    at: AwareDatetime
    """When it was last published."""
    stack: Stack
    parallel: int
    approve_plan: bool
    budgets: Budgets
    spent: Spent = Spent()

    status: BuildStatus = "running"
    was_done: bool = False
    """It is done but for a post that has yet to be read or answered."""
    approved_tip: str | None = None
    """The approved commit on which the branch stays, while the head is its merge with a base that moved."""
    stopped: bool = False
    unconfined: bool = False
    """A job ran with the sandbox off."""
    closed: bool = False
    wave: int = 0
    claim: Claim | None = None

    planned: bool = False
    architected: bool = False
    split: bool = False
    short: bool = False
    """It takes the short path: one feature, and no architect, splitter, spec or acceptance."""
    short_plan: str = ""
    """The product spec of a change that was planned as small. It gets no file of its own."""
    plan_shown: bool = False
    """A person was asked to approve the plan as the planner gave it."""
    skeleton_commit: str | None = None
    earlier_ids: list[str] = []
    """Features of earlier builds."""
    features: dict[str, Feature] = {}
    build_items: dict[str, WorkItem] = {name: WorkItem(id=name) for name in BUILD_ITEMS}
    sprints: dict[int, Sprint] = {}

    with_scenarios: bool = False
    """False for a build or a recording from before there were any."""
    replayed: bool = False
    """A recording stands in for the agents."""
    extends_app: bool = False
    surveyed: bool = False
    """What a user sees on the pages of the app that it extends is written down."""
    pages: str = ""
    surveyed_routes: list[str] = []
    """Those that a crawl reached before the change."""
    quotes: list[Quote] = []
    scenarios: dict[str, TrackedScenario] = {}
    redrafts: list[Redraft] = []

    layout: Layout = Layout()
    last_migration: int = 0
    """The highest number handed out, by this build or another that is open."""
    last_scenario: int = 0
    """The highest number of a scenario in another build that is open."""
    head_unchecked: bool = False
    """The head holds a combination of changes that no test run has seen."""
    agreed_terms: Terms | None = None
    """Those of the app file before a commit loosened or broke it. None while the head's own count."""
    adopt_history: bool = False
    """A person has allowed the build to go on from rewritten history."""
    tests: dict[str, bool] = {}
    """The tests on the head: true for one that runs, false for one that is known to be skipped."""

    halts: list[Halt] = []
    rulings: list[RulingRecord] = []
    posts: list[PlainPost] = []
    waivers: list[Waiver] = []
    rounds: list[Round] = []
    notes: dict[str, Note] = {}

    def clone(self) -> "BuildState":
        """A deep copy, several times faster than pydantic's own."""
        return BuildState.model_validate(self.model_dump())

    def item(self, subject: str) -> WorkItem:
        return self.features.get(subject) or self.build_items[subject]

    @property
    def work_items(self) -> list[WorkItem]:
        return [*self.build_items.values(), *self.features.values()]

    @property
    def open_halts(self) -> list[Halt]:
        return [halt for halt in self.halts if halt.open]

    @property
    def finished(self) -> bool:
        return self.status == "done" or self.was_done

    @property
    def branch_tip(self) -> str:
        """The commit that the build's branch is to be on."""
        return self.approved_tip or self.head.commit

    @property
    def old_recording(self) -> bool:
        """Its answers were given before the newer rules, and cannot be asked for again."""
        return self.replayed and not self.with_scenarios

    @property
    def documents(self) -> str:
        return f"{DOCUMENTS}/{self.build}"

    @property
    def attachment_folder(self) -> str:
        return f"{self.documents}/attachments"

    @property
    def tags(self) -> dict[str, str]:
        """Every tag that the build has earned, with its commit."""
        commits = {f"req-done/{self.build}/{name}": feature.tag_commit for name, feature in self.features.items()}
        commits |= {f"milestone/{self.build}/sprint-{n}": sprint.tag_commit for n, sprint in self.sprints.items()}
        commits[f"fe-skeleton-done/{self.build}"] = self.skeleton_commit
        return {tag: commit for tag, commit in commits.items() if commit}


def build_branch(build: str) -> str:
    return f"ciharness/build/{build}"


def merge_branch(build: str) -> str:
    """Holds the head while the build's own branch stays on an approved commit."""
    return f"ciharness/merge/{build}"


def state_branch(build: str) -> str:
    return f"ciharness/state/{build}"
