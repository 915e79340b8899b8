"""The two caches of Actions: ciharness with the agent's program, and the starters' downloaded packages."""

import hashlib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ciharness.errors import GitHubFailed
from ciharness.github.policy import vendor_cli
from ciharness.github.workflow_run import WorkflowRun
from ciharness.model.policy import Policy
from ciharness.starters.scaffold import STARTERS, toolchains

PREFIX = "ciharness-"
# Under the runner's temp folder, where action.yml looks for them.
AGENT_FOLDER, PACKAGES_FOLDER = "ciharness-agent", "ciharness-packages"


@dataclass(frozen=True)
class Keys:
    tools: str
    packages: str


def keys(run: WorkflowRun, policy: Policy) -> Keys:
    """Of nothing but ciharness and the policy, so that no build can choose what another is given."""
    cli, stack = vendor_cli(policy), policy.stack
    folders = (STARTERS / "backend" / stack.backend / "files", STARTERS / "frontend" / stack.frontend / "files")
    pins = [path.read_bytes() for folder in folders for path in sorted(folder.iterdir()) if path.is_file()]
    installed = Path(run.variable("CIHARNESS_PINS")).read_bytes()
    return Keys(
        _key("tools", policy.runner, installed, cli and (cli.package, cli.minimum)),
        _key("packages", policy.runner, policy.mirrors, pins),
    )


def missing(run: WorkflowRun, policy: Policy) -> dict[str, str] | None:
    """The inputs of the job that fills the caches, if one of them is not there. A build does well enough without."""
    wanted, client = keys(run, policy), run.client
    with suppress(GitHubFailed):
        ref = f"refs/heads/{run.default_branch}"
        found = client.read("list_caches", lambda: client.get("actions/caches", key=PREFIX, ref=ref, per_page=100))
        if not {wanted.tools, wanted.packages} <= {each["key"] for each in found["actions_caches"]}:
            tools = " ".join(sorted(toolchains(policy.stack) | {"node"}))
            return {"toolchains": tools, "tools_cache": wanted.tools, "packages_cache": wanted.packages}
    return None


def _key(name: str, *inputs: object) -> str:
    return f"{PREFIX}{name}-{hashlib.sha256(repr(inputs).encode()).hexdigest()[:16]}"
