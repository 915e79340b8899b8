"""Counts the API requests, workflow runs and jobs that a build costs on GitHub, and estimates its idle time.

    python benchmarks/github_requests.py [--features 5 50] [--json]

The real wake, plan and publish steps run against the stand-in, with scripted results. Half of the features are
front-end ones. Every feature needs one fix after its review, and each front-end feature one more after a red gate.
The evidence that fixers and acceptance download is counted too. Git's transfers do not count against the API's limit.
Control jobs are all that run no stage: wake, plan, publish and the one that fills the caches.

The minutes are estimates from the seconds below, none of which was measured on github.com. A build is idle while no
agent or check works: in each wave, during its control jobs and while its slowest job is being set up.
"""

import argparse
import contextlib
import io
import json
import math
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from ciharness.github.artifacts import fetch_evidence
from ciharness.github.matrix import runs_the_app
from ciharness.jobs.briefing import gated_features_for
from tests.support.github.pipeline import WAVES_A_RUN, Pipeline, repository
from tests.support.scripted import Script, changes_requested, dead_control, source_of, task, verdict

TARGET = 25
FEATURES_A_SPRINT = 10

# Assumed seconds.
START_RUN, START_JOB, CONTROL_STEP, UPLOAD, TOOLCHAINS = 10, 10, 8, 5, 4
FULL_INSTALL, SMALL_INSTALL, CACHED_INSTALL, AGENT_INSTALL = 25, 12, 8, 10
COLD_PACKAGES, CACHED_PACKAGES, BUBBLEWRAP, FONT = 40, 12, 8, 2
WORK = {"r": 120, "w": 360, "c": 90}
"""Of an agent that reads, an agent that writes, and a check."""


@dataclass
class Shape:
    runs: int
    """Those of the build's workflow. One wake comes before them."""
    control_jobs: int
    """Those that a wave waits for."""
    waves: list[str]
    """A letter of WORK for each job."""
    cached: bool


# What this script counted for five features on the first release, which had no scenarios and no sandbox.
FIRST_WAVES = "r w c r rrw wwc cc rrc ww cc rrc rrr www ccc rrrc www ccc rrrc ccc www ccc cccc rrr c r"
FIRST_RELEASE = Shape(runs=26, control_jobs=52, waves=FIRST_WAVES.split(), cached=False)


def estimate(shape):
    def set_up(kind, wave):
        cold = FULL_INSTALL + (AGENT_INSTALL if kind != "c" else 0)
        if not shape.cached:
            installs = cold + (COLD_PACKAGES if kind != "r" else 0)
        else:
            # The caches are filled during the first wave.
            installs = (CACHED_INSTALL if wave else cold) + BUBBLEWRAP + (CACHED_PACKAGES + FONT if kind != "r" else 0)
        return START_JOB + TOOLCHAINS + installs + UPLOAD

    control = START_JOB + (SMALL_INSTALL if shape.cached else FULL_INSTALL) + CONTROL_STEP
    idle = (shape.runs + 1) * START_RUN + (shape.control_jobs + 1) * control
    idle += sum(max(set_up(kind, number) for kind in wave) for number, wave in enumerate(shape.waves))
    jobs = [control] * (shape.control_jobs + 1)
    jobs += [set_up(kind, number) + WORK[kind] for number, wave in enumerate(shape.waves) for kind in wave]
    if shape.cached:
        jobs.append(START_JOB + TOOLCHAINS + FULL_INSTALL + AGENT_INSTALL + COLD_PACKAGES + WORK["c"])
    # GitHub rounds each job up to a whole minute.
    return {"idle_minutes": round(idle / 60, 1), "billed_minutes": sum(math.ceil(seconds / 60) for seconds in jobs)}


def script_for(features):
    names = [f"{'REQ' if number % 2 else 'FE'}-{number // 2 + 1:02}" for number in range(features)]
    script = Script(tasks=[task(name, sprint=at // FEATURES_A_SPRINT + 1) for at, name in enumerate(names)])
    for name in names:
        script.on("review", name, answer=changes_requested(source_of(name)))
        if name.startswith("FE"):
            script.on("gate", name, verdicts=[verdict(name, dead_control(name))])
    return script


def kind_of(job):
    return "c" if not job.role else "w" if runs_the_app(job) else "r"


class WithEvidence(Pipeline):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.kinds = []

    def deliver(self, run, jobs):
        state = self.state()
        self.kinds.append("".join(kind_of(job) for job in state.claim.jobs))
        gated = [feature for job in state.claim.jobs for feature in gated_features_for(job, state)]

        def fetch(job):
            for feature in gated:
                fetch_evidence(job, feature.gate_runs[-1], job.scratch)

        assert not self.job(run, "agent", fetch).error
        super().deliver(run, jobs)


def measure(features):
    with tempfile.TemporaryDirectory() as name, repository(Path(name), "budgets: {runs: 9999}\n") as github:
        pipeline = WithEvidence(github, Path(name), script_for(features), WAVES_A_RUN)
        github.person("alice").open_issue("[ciharness] An app", "With many features.")
        with contextlib.redirect_stdout(io.StringIO()):
            pipeline.settle(limit=1000)
        state, requests = pipeline.state(), github.api_requests
        assert state.status == "done", state.halts
    awaited = sum(len(run.controls) for run in pipeline.runs)
    control_jobs = pipeline.wakes + awaited + sum("missing-cache" in run.plan.outputs for run in pipeline.runs)
    commonest = Counter(each.operation for each in requests).most_common(6)
    return {
        "features": features,
        "scenarios": len(state.scenarios),
        "waves": state.wave,
        "runs": len(pipeline.runs) + pipeline.wakes,
        "jobs": control_jobs + sum(len(run.jobs) for run in pipeline.runs),
        "control_jobs": control_jobs,
        "requests_a_wave": round(len(requests) / state.wave, 1),
        "writes_a_wave": round(sum(each.writes for each in requests) / state.wave, 1),
        "commonest_requests": {operation: round(count / state.wave, 1) for operation, count in commonest},
        **estimate(Shape(len(pipeline.runs), awaited, pipeline.kinds, cached=True)),
        **({"first_release": estimate(FIRST_RELEASE)} if features == 5 else {}),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--features", type=int, nargs="+", default=[5, 50])
    parser.add_argument("--json", action="store_true", help="one object on a line, for each number of features")
    options, missed = parser.parse_args(), False
    for figures in map(measure, options.features):
        lines = [f"{name.replace('_', ' ')}: {value}\n" for name, value in figures.items()]
        print(json.dumps(figures) if options.json else "".join(lines), flush=True)
        missed |= figures["requests_a_wave"] > TARGET
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
