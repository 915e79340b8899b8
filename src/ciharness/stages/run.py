"""Running one job: one stage at one commit, which leaves one result."""

import shutil
import time

from ciharness.errors import HarnessError
from ciharness.model.job import Job, Result
from ciharness.stages.agent_stage import run_agent
from ciharness.stages.checks import run_check
from ciharness.stages.layout import app_at, kept_folders
from ciharness.stages.results import failed, write_result
from ciharness.stages.trees import combine
from ciharness.stages.work_tree import check_out
from ciharness.stages.workplace import Workplace

# The gate, the sprint tests and those who read finished work see the head alone.
ON_WAITING_PATCH = ("architect", "start", "skeleton", "routes", "develop", "fix", "verify")


def run_job(job: Job, place: Workplace) -> Result:
    """A fault of the agent or the app ends up in the result. It is never raised."""
    began, folder, repository = time.monotonic(), place.results / job.id, place.repository
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    pending = place.state.lane(job.subject).pending if job.stage in ON_WAITING_PATCH else None
    tree = combine(repository, job.commit, pending, place.patch).tree
    start = repository.commit(tree, "Work so far", job.commit, timeless=True) if pending else job.commit
    check_out(repository, start, place.tree, kept_folders(app_at(repository, start)))
    try:
        delivery = run_agent(job, place, start) if job.role else run_check(job, place)
    except HarnessError as error:
        delivery = failed(job, "crashed", str(error))
    delivery.result.seconds = round(time.monotonic() - began, 2)
    write_result(folder, delivery)
    return delivery.result
