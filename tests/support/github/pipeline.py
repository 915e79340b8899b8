"""The shipped workflows' jobs, called in this process: each with its own token, mirror and event file.

    with repository(tmp_path) as github:
        pipeline = Pipeline(github, tmp_path)
        github.person("alice").open_issue("[ciharness] Notes", "Keep notes.")
        pipeline.settle()

Matrix jobs do no work here: `pipeline.script` makes their results, which become their artifacts.
"""

import copy
import json
import shutil
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from ciharness.engine.store import Remote, Store
from ciharness.errors import HarnessError
from ciharness.github import setup
from ciharness.github.client import Patience
from ciharness.github.steps.control import control
from ciharness.github.steps.wake import wake
from ciharness.github.workflow_run import WorkflowRun
from ciharness.model.policy import POLICY_FILE
from ciharness.system.git import Repository
from tests.support.github import StandIn, workflow_file
from tests.support.github.access import BOT
from tests.support.paths import ROOT
from tests.support.scripted import Script

SOURCE = setup.ActionSource("makers/ciharness", "c1" * 20)
BUILD, WAKE = ".github/workflows/ciharness.yml", ".github/workflows/ciharness-wake.yml"
JOBS = {
    name.removesuffix("-1"): job
    for path in (".github/workflows/pipeline.yml", ".github/workflows/trial.yml")
    for name, job in workflow_file.parse((ROOT / path).read_bytes())["jobs"].items()
} | workflow_file.parse(setup.rendered("wake.yml", SOURCE))["jobs"]
"""By id. The first wave's go without their number."""
WAVES_A_RUN = sum(name.startswith("publish") for name in JOBS)


def released_caller():
    """`ciharness.yml` as the first release's `init` wrote it."""
    text = Path(__file__).with_name("released").joinpath("build.yml").read_text(encoding="utf-8")
    return text.replace("@PROJECT@", SOURCE.project).replace("@REF@", SOURCE.ref)


def repository(folder, policy="reviewers: [rita]\n", files=None, **options):
    """A repository as `init` leaves it, with the writers alice and rita."""
    written = {name: setup.rendered(template, SOURCE) for name, template in setup.FILES.items()}
    github = StandIn(folder, written | {POLICY_FILE: policy} | (files or {}), **options)
    github.roles |= {"alice": "write", "rita": "write"}
    return github


def fork(github, folder):
    """A copy of a stand-in that is not serving, so that many tests can start from one story."""
    copied = StandIn(folder, {}, full_name=github.full_name, default_branch=github.default_branch)
    shutil.copytree(github.git.path, copied.git.path, dirs_exist_ok=True)
    own = ("git", "lock", "_server", "_ids", "requests", "faults")
    vars(copied).update(copy.deepcopy({name: value for name, value in vars(github).items() if name not in own}))
    copied._ids = iter(range(github.next_id(), 2**40))
    return copied


@dataclass
class Ended:
    """What a job left."""

    error: HarnessError | None
    outputs: dict
    summary: str


@dataclass
class BuildRun:
    run: object
    controls: list[Ended] = field(default_factory=list)
    """`plan`, and then each `publish`."""
    waves: list[list[dict]] = field(default_factory=list)
    """The matrix jobs of each wave."""

    @property
    def plan(self):
        return self.controls[0]

    @property
    def last(self):
        return self.controls[-1]

    @property
    def jobs(self):
        return [job for wave in self.waves for job in wave]


class Pipeline:
    def __init__(self, github, folder, script=None, waves_a_run=1):
        """With one wave a run, a test can step in between any two. The shipped workflow has WAVES_A_RUN."""
        self.github, self.folder, self.script, self.waves_a_run = github, folder, script or Script(), waves_a_run
        self.waits = []
        self.patience = Patience(timeout=120, pauses=(0.001,) * 6, sleep=self.waits.append)
        self.runs: list[BuildRun] = []
        self.wakes = 0

    @property
    def queued(self):
        return [run for run in self.github.runs if run.status == "queued" and run.workflow in (BUILD, WAKE)]

    def stored(self, build="1"):
        store = Store(Repository(self.github.git.path), Remote(str(self.github.git.path)))
        store.branches = store.repository.refs("refs/heads/")
        return store.load(build)

    def state(self, build="1"):
        stored = self.stored(build)
        return stored and stored.state

    def settle(self, *, until=lambda: False, limit=60, allow_failure=False, waves=None):
        """Does queued runs, oldest first, until there is none or `until` holds."""
        for _ in range(limit):
            if not self.queued or until():
                return
            ended = self.run(waves=waves)
            errors = [job.error for job in (ended.controls if isinstance(ended, BuildRun) else [ended])]
            assert allow_failure or not any(errors), errors
        raise AssertionError(f"Still not quiet after {limit} runs.")

    def run(self, run=None, *, waves=None, cancel_before=None):
        """One run, of at most `waves` waves. `cancel_before` is "jobs" or "publish", of its first wave."""
        run, waves = run or self.queued[0], self.waves_a_run if waves is None else waves
        run.status, run.conclusion = "completed", "cancelled" if cancel_before else "success"
        if run.workflow == WAKE:
            self.wakes += 1
            return self.job(run, "wake", wake)
        done = BuildRun(run)
        self.runs.append(done)
        done.controls.append(self.job(run, "plan", control, last=json.dumps(not waves)))
        if filling := done.plan.outputs.get("missing-cache"):
            self.github.caches |= {key: None for name, key in json.loads(filling).items() if name.endswith("_cache")}
        while done.last.outputs.get("wave") and cancel_before != "jobs":
            done.waves.append(matrix_of(done.last))
            self.deliver(run, done.waves[-1])
            if cancel_before:
                break
            self.publish(done, last=len(done.waves) == waves)
        return done

    def publish(self, done, *, last=True):
        """Of the run's newest wave, also if it has been published before."""
        wave = next(job.outputs["wave"] for job in reversed(done.controls) if "wave" in job.outputs)
        done.controls.append(self.job(done.run, "publish", control, wave=wave, last=json.dumps(last)))
        return done.last

    def job(self, run, name, step, **inputs):
        env, error = self.environment(run, name, **inputs), None
        try:
            step(WorkflowRun(env, self.patience))
        except HarnessError as raised:
            error = raised
        del self.github.tokens[env["CIHARNESS_GITHUB_TOKEN"]]
        self.temp = Path(env["RUNNER_TEMP"])
        outputs, summary = ((self.temp / name).read_text(encoding="utf-8") for name in ("output", "summary"))
        return Ended(error, dict(line.split("=", 1) for line in outputs.splitlines()), summary)

    def environment(self, run, job, /, **inputs):
        github, temp = self.github, Path(tempfile.mkdtemp(prefix=f"{job}-", dir=self.folder))
        (temp / "event").write_text(json.dumps(run.event.payload), encoding="utf-8")
        (temp / "output").touch()
        (temp / "summary").touch()
        return {
            "CIHARNESS_GITHUB_TOKEN": github.workflow_token(**self.permissions(job)),
            "GITHUB_SERVER_URL": github.url,
            "GITHUB_API_URL": github.api_url,
            "GITHUB_REPOSITORY": github.full_name,
            "GITHUB_REF": run.event.ref,
            "GITHUB_RUN_ID": str(run.id),
            "GITHUB_RUN_ATTEMPT": str(run.attempt),
            "GITHUB_EVENT_NAME": run.event.name,
            "GITHUB_EVENT_PATH": str(temp / "event"),
            "GITHUB_OUTPUT": str(temp / "output"),
            "GITHUB_STEP_SUMMARY": str(temp / "summary"),
            "CIHARNESS_PINS": str(ROOT / "action/requirements.txt"),
            "RUNNER_TEMP": str(temp),
            **{f"INPUT_{name.upper()}": value for name, value in inputs.items()},
        }

    def permissions(self, job):
        return JOBS[job]["permissions"]

    def deliver(self, run, jobs):
        results = Path(tempfile.mkdtemp(dir=self.folder))
        self.script.deliver(
            Repository(self.github.git.path), self.stored(run.event.payload["inputs"]["build"]), results
        )
        for job in jobs:
            files = {path.name: path.read_bytes() for path in (results / job["id"]).iterdir()}
            self.github.add_artifact(run.id, f"{job['id']}-t{run.attempt}", files)


def matrix_of(ended):
    return [job for name in ("agents", "checks") for job in json.loads(ended.outputs.get(name, "[]"))]


def posts(subject, key=""):
    """The text of what ciharness posted on an issue or pull request, under a marker that starts with `key`."""
    records = [*subject.comments, *getattr(subject, "reviews", []), *getattr(subject, "review_comments", [])]
    return [each.body for each in records if each.author == BOT and each.body.startswith(f"<!-- ciharness:{key}")]


def required_status(github, number=2):
    status = github.latest_statuses(github.pulls[number].head_sha).get("ciharness")
    return status and status.state
