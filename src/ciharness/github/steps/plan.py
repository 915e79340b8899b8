"""The plan job. It claims the next wave and says which legs to run, or leaves the run to publish alone."""

import math

from ciharness.engine import publish
from ciharness.engine.store import Stored
from ciharness.errors import BadInput
from ciharness.github.policy import load_policy
from ciharness.github.pull_request.conversation import Conversation
from ciharness.github.pull_request.rulings import new_rulings
from ciharness.github.pull_request.view import is_current
from ciharness.github.runner import log, set_outputs
from ciharness.github.workflow_run import WorkflowRun
from ciharness.jobs.layout import app_at
from ciharness.model.job import WRITING_ROLES, Job
from ciharness.model.policy import Policy
from ciharness.model.state import BuildState
from ciharness.starters.scaffold import toolchains

LONGEST_JOB_MINUTES = 360
CHECK_MINUTES = 120
SPARE_MINUTES = 20
"""For installs before a job's work and the upload after it."""


def plan(run: WorkflowRun) -> None:
    outputs: dict[str, object] = {"agents": [], "checks": [], "wave": "", "runner": ""}
    try:
        build = run.dispatched("build")
        if build.isdecimal() and (stored := run.store.load(build)):
            outputs |= _next_step(run, stored)
    except BadInput as error:
        # Publish meets the same fault, and has the permission to say so where people will see it.
        log(str(error))
    set_outputs(run, **outputs)


def _next_step(run: WorkflowRun, stored: Stored) -> dict[str, object]:
    state, conversation = stored.state, Conversation(run.client, stored.state.build)
    rulings = new_rulings(run.store, conversation, state)
    if state.claim:
        log(f"Run {state.claim.run} claimed wave {state.wave}, and did not publish it.")
        if not _is_held(state):
            state = publish.adopt_claim(run.store, stored).state
        return {"wave": str(state.wave)} if rulings or not _is_held(state) else {}
    if not conversation.pull or conversation.pull.state != "open" or publish.has_news(run.store, state, rulings):
        log("There is something to publish before any more is spent.")
        return {}
    if state.wave == 0 and not is_current(conversation, run.store):
        log("Publish has yet to show that it has the permissions it needs.")
        return {}
    policy = load_policy(run)
    state = publish.claim_wave(run.store, stored, run.id).state
    if not state.claim:
        log(f"The build is {state.status}.")
        return {}
    log(f"Wave {state.wave}: {', '.join(job.id for job in state.claim.jobs)}")
    databases = _databases(run, state)
    legs = [(job, _leg(job, state, policy, databases)) for job in state.claim.jobs]
    return {
        "agents": [leg for job, leg in legs if job.role],
        "checks": [leg for job, leg in legs if not job.role],
        "wave": str(state.wave),
        "runner": policy.runner,
    }


def _is_held(state: BuildState) -> bool:
    return any(halt.subject is None for halt in state.open_halts)


def _databases(run: WorkflowRun, state: BuildState) -> str:
    """The policy's, and that of an app that was there before and uses another."""
    app = app_at(run.store.repository, state.head.commit)
    return " ".join(sorted({state.stack.database, *([app.database.engine] if app and app.database else [])}))


def _leg(job: Job, state: BuildState, policy: Policy, databases: str) -> dict[str, object]:
    """One row of a matrix. The app's own words must never get into it."""
    # The planner's leg makes sure of the database before anything is paid for.
    runs_the_app = not job.role or job.stage in (*WRITING_ROLES, "planner")
    tools = toolchains(state.stack) | ({policy.agent} if job.role and policy.agent_command is None else set())
    return {
        "id": job.id,
        "minutes": minutes_for(job, policy),
        "toolchains": " ".join(sorted(tools)),
        "databases": databases if runs_the_app else "",
    }


def minutes_for(job: Job, policy: Policy) -> int:
    """After this long the runner cancels the job."""
    work = math.ceil(policy.agent_timeout / 60) if job.role else CHECK_MINUTES
    return min(work + SPARE_MINUTES, LONGEST_JOB_MINUTES)
