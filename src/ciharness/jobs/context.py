"""All that a job is given."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from ciharness.agents.call import Agent
from ciharness.model.policy import Policy
from ciharness.model.state import BuildState
from ciharness.system.git import Repository


def _quiet(_line: str) -> None:
    pass


@dataclass(frozen=True)
class JobContext:
    repository: Repository
    state: BuildState
    patch: bytes
    """The waiting patch of the job's work item."""
    policy: Policy
    agent: Agent | None
    """A check has none."""
    tree: Path
    """The folder to work in. What it holds is replaced."""
    results: Path
    """Gets the job's result folder, named by its id. Evidence of earlier jobs that lies here is shown to agents."""
    progress: Callable[[str], None] = _quiet
    root: Path | None = None
    """Where the policy's relative paths start: the user's checkout, which the sandbox hides."""
    private: Sequence[Path] = ()
    """More that it hides, even where a toolchain's folder lies around it."""
    start: str = ""
    """The commit that `tree` holds: the job's own, with the waiting patch. `run_job` sets it."""
