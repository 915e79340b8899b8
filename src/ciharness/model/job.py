"""One stage at one commit, and what it leaves behind."""

from typing import Any, Literal, cast, get_args

from ciharness.messages import Message
from ciharness.model.agent_call import Allowance, Failure, Usage
from ciharness.model.case_report import CaseReport, CaseResult
from ciharness.model.policy import Role
from ciharness.model.record import Record
from ciharness.model.scenario_result import ScenarioResult
from ciharness.model.verdict import EnvError, Verdict

CheckStage = Literal["start", "routes", "verify", "gate", "sprint-tests", "survey", "precheck"]
Stage = Role | CheckStage
Side = Literal["backend", "frontend", "app"]

WRITING_ROLES: frozenset[Stage] = frozenset({"architect", "skeleton", "develop", "fix"})
CODE_BLIND_ROLES: frozenset[Stage] = frozenset({"scenarios", "crosscheck", "judge"})

RESULT_FILE = "result.json"
PATCH_FILE = "change.patch"


class Job(Record):
    wave: int
    stage: Stage
    subject: str
    """A feature's id, or the name of a build item."""
    commit: str
    side: Side = "app"
    """Which path contract binds its patch."""
    round: int = 1
    """For an agent, which answer of this role on this subject is due. For the gate, its round."""
    attempt: int = 1
    allowance: Allowance | None = None
    migration: int | None = None
    """The number for a new migration."""
    scenarios: dict[str, str] = {}
    """Those that it runs, checks or judges, each with the digest of its steps."""
    posts: list[str] = []
    """The plain posts that it reads."""

    @property
    def role(self) -> Role | None:
        return cast("Role", self.stage) if self.stage in get_args(Role) else None

    @property
    def id(self) -> str:
        """Unique in a build. It names the job's result folder and its artifact."""
        if self.stage == "gate":
            return f"{self.subject}-behavior-r{self.round}-a{self.attempt}-w{self.wave}"
        return f"{self.subject}-{self.stage}-w{self.wave}"


class Result(Record):
    """Written where project code and agents have run, so nothing in it is believed unchecked."""

    job: str
    commit: str
    failure: Failure | None = None
    usage: Usage = Usage()
    answer: dict[str, Any] | None = None
    tests: CaseReport | None = None
    verdicts: list[Verdict] = []
    scenarios: list[ScenarioResult] = []
    without_writes: list[ScenarioResult] = []
    """Scenarios that passed, run again with their writes skipped."""
    pages: str = ""
    """What a survey saw."""
    routes: list[str] = []
    """Those that a survey's crawl reached."""
    specs: list[CaseResult] = []
    """The Playwright specs of an app that exists, run only to learn which there are."""
    problems: list[Message] = []
    """Faults that a check found outside any test or verdict, or what hindered an agent."""
    ignored: list[Message] = []
    """Source files that the agent wrote and git ignores, each with the rule."""
    unread_attachments: list[Message] = []
    env_error: EnvError | None = None
    seconds: float = 0
    unconfined: bool = False
    """It ran with the sandbox off."""
