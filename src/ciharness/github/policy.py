"""The policy, which counts only as the default branch has it."""

from pathlib import Path

from ciharness.agents.choice import choose_agent
from ciharness.engine.policy_names import refuse_near_misses
from ciharness.github.workflow_run import WorkflowRun
from ciharness.model.policy import POLICY_FILE, Policy
from ciharness.starters.scaffold import toolchains
from ciharness.system.yaml_file import parse_record


def load_policy(run: WorkflowRun) -> Policy:
    tip = run.store.fetch_branch(run.default_branch)
    refuse_near_misses(run.store.repository.paths(tip) if tip else [])
    data = run.store.repository.read(tip, POLICY_FILE) if tip else None
    policy = Policy() if data is None else parse_record(Policy, data, POLICY_FILE)
    check_names(policy)
    return policy


def check_names(policy: Policy) -> None:
    """Refuse an agent or a stack that there is none of."""
    choose_agent(policy, Path())
    toolchains(policy.stack)
