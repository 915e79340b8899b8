"""What the workflow is told of each job of a wave: its time, toolchains, databases, caches and secrets."""

import math
from typing import Any

from ciharness.agents.choice import secrets_for
from ciharness.engine.store import Stored
from ciharness.github.caches import Keys
from ciharness.github.names import APP_SECRETS
from ciharness.github.toolchains import tree_files, used_by, versions_in
from ciharness.jobs.layout import app_at, holds_an_app
from ciharness.jobs.trees import combine
from ciharness.model.job import WRITING_ROLES, Job
from ciharness.model.policy import Policy
from ciharness.starters.scaffold import toolchains
from ciharness.system.git import Repository

LONGEST_JOB_MINUTES = 360
CHECK_MINUTES = 120
SPARE_MINUTES = 20
"""For installs before a job's work and the upload after it."""

MatrixRow = dict[str, Any]


def matrices(
    repository: Repository, stored: Stored, policy: Policy, keys: Keys
) -> tuple[list[MatrixRow], list[MatrixRow]]:
    """The agents and the checks of the claimed wave. The app's own words must never get into a row."""
    jobs = stored.state.claim.jobs if stored.state.claim else []
    rows = {
        job.id: {
            "id": job.id,
            "minutes": minutes_for(job, policy),
            "secrets": _secrets(job, policy),
            "tools_cache": keys.tools,
            "packages_cache": keys.packages if runs_the_app(job) else "",
            **_surroundings(repository, stored, job),
        }
        for job in jobs
    }
    return [rows[job.id] for job in jobs if job.role], [rows[job.id] for job in jobs if not job.role]


def runs_the_app(job: Job) -> bool:
    """The other jobs only read, and so get no Java, browser, database or service."""
    return not job.role or job.stage in WRITING_ROLES


def minutes_for(job: Job, policy: Policy) -> int:
    """After this long the runner cancels the job."""
    work = math.ceil(policy.agent_timeout / 60) if job.role else CHECK_MINUTES
    return min(work + SPARE_MINUTES, LONGEST_JOB_MINUTES)


def _secrets(job: Job, policy: Policy) -> list[str]:
    of_the_app = [APP_SECRETS] if policy.app_secrets and runs_the_app(job) else []
    return [*(secrets_for(policy) if job.role else []), *of_the_app]


def _surroundings(repository: Repository, stored: Stored, job: Job) -> MatrixRow:
    state = stored.state
    # The agents' programs come from npm.
    if not runs_the_app(job):
        return {"toolchains": "node", "databases": "", "node": "", "java": "", "python": ""}
    # The waiting patch may be the one that brings the app, or a newer Java.
    tree = combine(repository, job.commit, state.item(job.subject).pending, stored.patches.get(job.subject, b"")).tree
    files, app = tree_files(repository, tree), app_at(repository, tree)
    tools = {"node"} | (used_by(files) if holds_an_app(repository, tree) else toolchains(state.stack))
    databases = {state.stack.database, *([app.database.engine] if app and app.database else [])}
    return {"toolchains": " ".join(sorted(tools)), "databases": " ".join(sorted(databases)), **versions_in(files)}
