"""The local loop: claim a wave, run its jobs side by side, publish."""

import shutil
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from functools import partial

from ciharness.agents.call import Agent
from ciharness.cli.progress import Progress
from ciharness.forge import engine
from ciharness.forge.local import LocalForge
from ciharness.forge.store import Store, Stored
from ciharness.model.agent_call import Usage
from ciharness.model.job import RESULT_FILE, Job
from ciharness.model.policy import Policy
from ciharness.model.state import BuildState
from ciharness.stages.results import failed, write_result
from ciharness.stages.run import run_job
from ciharness.stages.work_tree import Slots
from ciharness.stages.workplace import Workplace
from ciharness.system import process

LOCAL_RUN = "local"


@dataclass(frozen=True)
class LocalBuild:
    forge: LocalForge
    store: Store
    policy: Policy
    agent: Agent
    progress: Progress

    def run(self, build: str) -> BuildState:
        results = self.forge.results(build)
        stored = catch_up(self.forge, self.store, build)
        while stored.state.status == "running":
            stored = engine.claim_wave(self.store, stored, LOCAL_RUN)
            self._run_wave(stored)
            before, stored = stored, engine.publish(self.store, build, results)
            self.progress.published(before.state, stored.state)
        if stored.state.status == "done":
            shutil.rmtree(self.forge.work_trees, ignore_errors=True)
        return stored.state

    def _run_wave(self, stored: Stored) -> None:
        jobs = stored.state.claim.jobs if stored.state.claim else []
        slots = Slots(self.forge.work_trees)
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
            results = self.forge.results(state.build)
            place = Workplace(self.store.repository, state, patch, self.policy, self.agent, tree, results, report)
            self.progress.finished(job, run_job(job, place))


def catch_up(forge: LocalForge, store: Store, build: str) -> Stored:
    """Publish what an interrupted command left, and what has happened in the repository since."""
    forge.refuse_if_checked_out(build)
    results, stored = forge.results(build), store.load(build)
    for job in stored.state.claim.jobs if stored and stored.state.claim else []:
        if not (results / job.id / RESULT_FILE).exists():
            usage = Usage() if (results / job.id).exists() else Usage(cost_usd=0, tokens=0)
            write_result(results / job.id, failed(job, "interrupted", "The command was stopped.", usage))
    return engine.publish(store, build, results)
