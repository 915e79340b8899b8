"""The policy, which counts only as the default branch has it."""

from pathlib import Path

from ciharness.agents import claude, codex
from ciharness.agents.choice import choose_agent
from ciharness.agents.vendor_cli import VendorCli
from ciharness.engine.policy_names import refuse_near_misses
from ciharness.github.workflow_run import WorkflowRun
from ciharness.model.policy import POLICY_FILE, Policy
from ciharness.starters.scaffold import toolchains
from ciharness.system.yaml_file import parse_record


def load_policy(run: WorkflowRun) -> Policy:
    tip = run.mirror.fetch_branch(run.default_branch)
    refuse_near_misses(run.mirror.repository.paths(tip) if tip else [])
    data = run.mirror.repository.read(tip, POLICY_FILE) if tip else None
    policy = Policy() if data is None else parse_record(Policy, data, POLICY_FILE)
    check_names(policy)
    return policy


def check_names(policy: Policy) -> None:
    """Refuse an agent or a stack that there is none of."""
    choose_agent(policy, Path())
    toolchains(policy.stack)


def vendor_cli(policy: Policy) -> VendorCli | None:
    programs = {cli.program: cli for cli in (claude.CLI, codex.CLI)}
    return programs.get(policy.agent) if policy.agent_command is None else None
