"""The job that we are running in: what the runner tells it, and its two ways to the repository."""

import base64
import json
import os
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from ciharness.engine.store import Remote, Store
from ciharness.errors import BadInput
from ciharness.github.client import Client, Patience
from ciharness.github.names import BUILD_WORKFLOW
from ciharness.messages import message
from ciharness.system.git import Mirror


@dataclass(frozen=True)
class WorkflowRun:
    env: Mapping[str, str] = field(default_factory=lambda: os.environ, repr=False)
    patience: Patience = field(default_factory=Patience)
    outputs: dict[str, object] = field(default_factory=dict)
    """Those that the step has set."""

    def variable(self, name: str) -> str:
        if not self.env.get(name):
            raise BadInput(message("commands.unset", name=name), message("commands.only_in_actions"))
        return self.env[name]

    def input(self, name: str) -> str:
        """An input of the action."""
        return self.env.get(f"INPUT_{name.upper()}", "").strip()

    def dispatched(self, name: str) -> str:
        """An input of the dispatch. It is read from the event file, so that it passes through no shell and no log."""
        return str((self.event.get("inputs") or {}).get(name) or "")

    @property
    def id(self) -> str:
        return self.variable("GITHUB_RUN_ID")

    @property
    def attempt(self) -> int:
        return int(self.variable("GITHUB_RUN_ATTEMPT"))

    @property
    def repository_url(self) -> str:
        return f"{self.variable('GITHUB_SERVER_URL')}/{self.variable('GITHUB_REPOSITORY')}"

    @cached_property
    def event(self) -> dict[str, Any]:
        return dict(json.loads(Path(self.variable("GITHUB_EVENT_PATH")).read_bytes()))

    @property
    def default_branch(self) -> str:
        # A scheduled run may be told nothing of the repository, but it runs on that branch.
        told = self.event.get("repository", {}).get("default_branch")
        return str(told or self.variable("GITHUB_REF").removeprefix("refs/heads/"))

    @property
    def temp(self) -> Path:
        return Path(self.variable("RUNNER_TEMP"))

    @cached_property
    def scratch(self) -> Path:
        return Path(tempfile.mkdtemp(prefix="ciharness-", dir=self.temp))

    @cached_property
    def client(self) -> Client:
        token, api_url = self.variable("CIHARNESS_GITHUB_TOKEN"), self.variable("GITHUB_API_URL")
        return Client(token, api_url, self.variable("GITHUB_REPOSITORY"), self.patience)

    @cached_property
    def store(self) -> Store:
        self.mirror.fetch()
        return self.mirror

    @cached_property
    def mirror(self) -> Store:
        """The store, for a job that must not fetch the builds' branches."""
        password = base64.b64encode(f"x-access-token:{self.variable('CIHARNESS_GITHUB_TOKEN')}".encode()).decode()
        settings = {
            f"http.{self.variable('GITHUB_SERVER_URL')}/.extraheader": f"AUTHORIZATION: basic {password}",
            # Git has no other time-out, and a stalled transfer would hold the job for hours.
            "http.lowSpeedLimit": "1",
            "http.lowSpeedTime": str(4 * self.patience.timeout),
        }
        env = {"GIT_CONFIG_COUNT": str(len(settings))}
        for number, (key, value) in enumerate(settings.items()):
            env |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
        remote = Remote(f"{self.repository_url}.git", env, self.patience.pauses)
        return Store(Mirror(self.scratch / "mirror.git"), remote)

    def dispatch(self, build: str, requirement: str = "") -> None:
        """Queue a run of a build, always from the default branch. One too many finds nothing to do."""
        inputs = {"build": build} | ({"requirement": requirement} if requirement else {})
        workflow = self.client.repo.get_workflow(BUILD_WORKFLOW)
        self.client.write("dispatch", lambda: workflow.create_dispatch(self.default_branch, inputs, throw=True))
