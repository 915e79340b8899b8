"""The local loop: claim a wave, run its jobs side by side, publish."""

import shutil
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, replace
from functools import partial
from typing import Protocol

from ciharness.agents.call import Agent
from ciharness.engine import publish
from ciharness.engine.local_repository import LocalRepository
from ciharness.engine.store import Store, Stored
from ciharness.jobs.context import JobContext
from ciharness.jobs.results import failed, write_result
from ciharness.jobs.run import run_job
from ciharness.jobs.work_tree import Slots
from ciharness.messages import message
from ciharness.model.agent_call import Usage
from ciharness.model.job import RESULT_FILE, Job, Result
from ciharness.model.policy import Policy
from ciharness.model.state import BuildState
from ciharness.system import process

LOCAL_RUN = "local"


class BuildObserver(Protocol):
    """Hears what a local build does, as it happens."""

    def job(self, job: Job, text: str) -> None: ...

    def finished(self, job: Job, result: Result) -> None: ...

    def published(self, before: BuildState, after: BuildState) -> None: ...


@dataclass(frozen=True)
class LocalBuild:
    local: LocalRepository
    store: Store
    policy: Policy
    agent: Agent
    progress: BuildObserver

    def run(self, build: str) -> BuildState:
        results = self.local.results(build)
        stored = catch_up(self.local, self.store, build)
        while stored.state.status == "running":
            stored = publish.claim_wave(self.store, stored, LOCAL_RUN)
            self._run_wave(stored)
            before, stored = stored, publish.publish(self.store, build, results)
            self.progress.published(before.state, stored.state)
        if stored.state.status == "done":
            shutil.rmtree(self.local.work_trees, ignore_errors=True)
        return stored.state

    def _run_wave(self, stored: Stored) -> None:
        jobs = stored.state.claim.jobs if stored.state.claim else []
        slots = Slots(self.local.work_trees)
        # One more than `parallel`, for the run on the head or the skeleton beside the features.
        with ThreadPoolExecutor(stored.state.parallel + 1) as pool:
            try:
                for future in as_completed([pool.submit(self._run_job, stored, job, slots) for job in jobs]):
                    future.result()
            except KeyboardInterrupt:
                pool.shutdown(wait=False, cancel_futures=True)
                process.stop_all()
                raise

    def _run_job(self, stored: Stored, job: Job, slots: Slots) -> None:
        state, patch = stored.state, stored.patches.get(job.subject, b"")
        report = partial(self.progress.job, job)
        with slots.take(job) as tree:
            report("started")
            results = self.local.results(state.build)
            place = JobContext(self.store.repository, state, patch, self.policy, self.agent, tree, results, report)
            place = replace(place, root=self.local.root)
            self.progress.finished(job, run_job(job, place))


def catch_up(local: LocalRepository, store: Store, build: str) -> Stored:
    """Publish what an interrupted command left, and what has happened in the repository since."""
    local.refuse_if_checked_out(build)
    results, stored = local.results(build), store.load(build)
    for job in stored.state.claim.jobs if stored and stored.state.claim else []:
        if not (results / job.id / RESULT_FILE).exists():
            usage = Usage() if (results / job.id).exists() else Usage(cost_usd=0, tokens=0)
            write_result(results / job.id, failed(job, "interrupted", message("engine.interrupted"), usage))
    return publish.publish(store, build, results)
