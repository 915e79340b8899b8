"""The job that fills the caches. It installs the starters as ciharness ships them, and fetches no build's branch."""

import os

from ciharness.app.config import load_app
from ciharness.app.tests import run_suites
from ciharness.errors import HarnessError
from ciharness.github import tools
from ciharness.github.policy import load_policy
from ciharness.github.runner import log, set_outputs
from ciharness.github.workflow_run import WorkflowRun
from ciharness.model.app_file import APP_FILE
from ciharness.model.policy import Stack
from ciharness.starters.scaffold import lay_starter, mirror_env


def fill_caches(run: WorkflowRun) -> None:
    """A cache cannot be changed once it is saved, so each is saved only if it is whole."""
    policy = load_policy(run)
    os.environ.update(mirror_env(policy.mirrors))
    try:
        tools.install_agent(policy, run.temp)
        set_outputs(run, tools=True)
        tools.use_package_caches(run.temp)
        set_outputs(run, packages=_starter_passes(run, policy.stack))
    except HarnessError as error:
        log(f"The next run tries again. {error}")


def _starter_passes(run: WorkflowRun, stack: Stack) -> bool:
    """Its tests are run too, since Maven fetches their plugins only then."""
    root = run.scratch / "starter"
    lay_starter(stack.model_copy(update={"database": "sqlite"}), root)
    report = run_suites(load_app(root / APP_FILE), root, run.scratch / "logs", ["backend", "frontend"])
    for fault in report.faults:
        log(fault.detail)
    return not report.faults
