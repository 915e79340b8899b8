"""The agents that a policy can name. A new one is a module with `check` and `attempt`, and a line here."""

from collections.abc import Callable
from pathlib import Path

from ciharness.agents.call import Agent
from ciharness.agents.claude import Claude
from ciharness.agents.claude_providers import provider_of
from ciharness.agents.codex import CLI as CODEX
from ciharness.agents.codex import Codex
from ciharness.agents.command import CommandAgent
from ciharness.agents.recording import DEMO_RECORDING
from ciharness.agents.replay import Replay
from ciharness.errors import BadInput
from ciharness.messages import message
from ciharness.model.policy import Policy
from ciharness.system.secrets import CUSTOM_HEADERS, MODEL_KEY_VARIABLES

AGENTS: dict[str, Callable[[Policy, Path], Agent]] = {
    "claude": lambda policy, _: Claude(policy),
    "codex": lambda policy, _: Codex(policy),
    "replay": lambda policy, root: Replay(root / policy.recording if policy.recording else DEMO_RECORDING),
}


def choose_agent(policy: Policy, root: Path) -> Agent:
    """Relative paths in the policy start at `root`."""
    if policy.agent_command is not None:
        return CommandAgent(policy.agent_command, policy, root)
    if policy.agent not in AGENTS:
        raise BadInput(message("agents.unknown", name=policy.agent), message("agents.choose", names=list(AGENTS)))
    return AGENTS[policy.agent](policy, root)


def secrets_for(policy: Policy) -> tuple[str, ...]:
    """The variables whose secrets the policy's agent can use."""
    if policy.agent_command is not None:
        return MODEL_KEY_VARIABLES
    if policy.agent == "claude":
        return (*provider_of(policy).key_variables, CUSTOM_HEADERS)
    return CODEX.key_variables if policy.agent == "codex" else ()
