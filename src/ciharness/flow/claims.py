"""A wave is claimed in the state before any of it runs, so that no run buys the same work again."""

from datetime import datetime

from ciharness.flow import limits
from ciharness.flow.schedule import next_jobs
from ciharness.flow.work_items import halt
from ciharness.messages import message
from ciharness.model.job import WRITING_ROLES
from ciharness.model.state import BuildState, Claim


def claim(before: BuildState, run: str) -> BuildState:
    """Claim the next wave, if there is one."""
    jobs = next_jobs(before)
    if before.claim or not jobs:
        return before
    state = before.clone()
    state.wave += 1
    state.spent.runs += sum(1 for job in jobs if job.role)
    for job in jobs:
        if job.stage in WRITING_ROLES and job.side != "frontend":
            item = state.item(job.subject)
            if item.migration is None:
                item.migration = state.last_migration = max(state.last_migration, state.layout.last_migration) + 1
            job.migration = item.migration
    state.claim = Claim(run=run, jobs=jobs)
    return state


def adopt(before: BuildState, now: datetime) -> BuildState:
    """Take over a claim that its run left open. It stays open through a halt, so that its results can still be had."""
    state = before.clone()
    if state.claim:
        state.claim.adoptions += 1
        if state.claim.adoptions > limits.CLAIM_ADOPTIONS:
            state.at = now
            halt(state, "claims", None, message("flow.claim", wave=state.wave, run=state.claim.run))
            state.status = "halted"
    return state
