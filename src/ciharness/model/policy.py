"""`.github/ciharness.yml`: how a repository's builds are run. Every key has a default."""

from typing import Literal

from pydantic import Field

from ciharness.messages import Language
from ciharness.model.record import Engine, Record
from ciharness.model.runner_policy import Oidc, Service, VariableName

POLICY_FILE = ".github/ciharness.yml"

Role = Literal[
    "planner",
    "architect",
    "splitter",
    "skeleton",
    "spec",
    "develop",
    "review",
    "fix",
    "acceptance",
    "scenarios",
    "crosscheck",
    "judge",
    "reply",
]


class Stack(Record):
    backend: str = "spring"
    """`spring` or `fastapi`."""
    frontend: str = "react"
    """`react` or `vue`."""
    database: Engine = "sqlite"


class Budgets(Record):
    cost_usd: float = Field(default=100, gt=0, allow_inf_nan=False)
    tokens: int = Field(default=200_000_000, gt=0)
    runs: int = Field(default=300, gt=0)
    """Agent calls."""
    waves: int = Field(default=600, gt=0)
    """Turns of the loop."""


class Price(Record):
    """Dollars for a million tokens."""

    input: float = Field(ge=0, allow_inf_nan=False)
    output: float = Field(ge=0, allow_inf_nan=False)
    cached_input: float | None = Field(default=None, ge=0, allow_inf_nan=False)
    """The default is `input`."""


class Mirrors(Record):
    npm: str | None = None
    pip: str | None = None
    maven: str | None = None


class Policy(Record):
    version: Literal[1] = 1
    agent: str = "claude"
    """`claude`, `codex`, or `replay` for a recorded build."""
    agent_command: str | None = None
    """Any program that speaks the agent-command protocol. It takes the place of `agent`."""
    recording: str | None = None
    """The folder that `replay` plays. The default is the demo's."""
    agent_timeout: float = Field(default=2700, gt=0, allow_inf_nan=False)
    """Seconds for one agent call."""
    model: str | None = None
    models: dict[Role, str] = {}
    """A model for a role, in place of `model`."""
    prices: dict[str, Price] = {}
    """For a model that has no list price, or that you pay another price for."""
    base_url: str | None = None
    agent_env: dict[str, str] = {}
    """Variables for the agent that are no secret, such as `CLAUDE_CODE_USE_BEDROCK` and `AWS_REGION`."""
    conventions: dict[Role | Literal["all"], str] = {}
    """Your team's own rules, added to a role's prompt."""
    stack: Stack = Stack()
    budgets: Budgets = Budgets()
    parallel: int = Field(default=4, ge=1, le=256)
    """How many features are worked on side by side."""
    approve_plan: bool = False
    """Wait for a ruling on the plan, before the architect is paid."""
    reviewers: list[str] = []
    """Who is asked to settle a halt and to review the merge."""
    runner: str = "ubuntu-24.04"
    oidc: Oidc | None = None
    setup: list[str] = []
    """On GitHub: commands that prepare a runner for the app. They run in the default branch's files."""
    services: dict[VariableName, Service] = {}
    """On GitHub: containers that the app needs beside its database."""
    app_secrets: list[VariableName] = []
    """On GitHub: the secrets that the app gets as variables. The caller of the workflow must pass them."""
    mirrors: Mirrors = Mirrors()
    sandbox: Literal["bubblewrap", "none"] = "bubblewrap"
    """`none` runs agents, installs, tests and the app as you, with your files and your network."""
    sandbox_read: list[str] = []
    """More files and folders that they may read."""
    sandbox_write: list[str] = []
    """More files and folders that they may change."""
    sandbox_hosts: list[str] = []
    """More hosts that they may reach: `HOST` for ports 80 and 443, `HOST:PORT`, `*.DOMAIN`, or `*`."""
    sandbox_env: list[str] = []
    """More of your environment's variables that they get."""
    language: Language | None = None
    """For reports and comments. The default is the requirement's."""

    @property
    def named_models(self) -> set[str]:
        return {model for model in (self.model, *self.models.values()) if model}

    def model_for(self, role: Role) -> str | None:
        return self.models.get(role, self.model)
