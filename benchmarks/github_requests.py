"""Counts the API requests, workflow runs and jobs that a build costs on GitHub.

    python benchmarks/github_requests.py [--features 5 50]

The real wake, plan and publish steps run against the stand-in, with scripted results. Half of the features are
front-end ones. Every feature needs one fix after its review, and each front-end feature one more after a red gate.
The evidence that fixers and acceptance download is counted too. Git's transfers do not count against the API's limit.
"""

import argparse
import contextlib
import io
import sys
import tempfile
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from ciharness.github.artifacts import fetch_evidence
from ciharness.jobs.briefing import gated_features_for
from tests.support.github.pipeline import Pipeline, repository
from tests.support.scripted import Script, changes_requested, dead_control, source_of, task, verdict

TARGET = 25
FEATURES_A_SPRINT = 10


def script_for(features):
    names = [f"{'REQ' if number % 2 else 'FE'}-{number // 2 + 1:02}" for number in range(features)]
    script = Script(tasks=[task(name, sprint=at // FEATURES_A_SPRINT + 1) for at, name in enumerate(names)])
    for name in names:
        script.on("review", name, answer=changes_requested(source_of(name)))
        if name.startswith("FE"):
            script.on("gate", name, verdicts=[verdict(name, dead_control(name))])
    return script


class WithEvidence(Pipeline):
    def deliver(self, run, legs):
        state = self.state()
        gated = [feature for job in state.claim.jobs for feature in gated_features_for(job, state)]

        def fetch(leg):
            for feature in gated:
                fetch_evidence(leg, feature.gate_runs[-1], leg.scratch)

        assert not self.job(run, "agent", fetch).error
        super().deliver(run, legs)


def measure(features):
    with tempfile.TemporaryDirectory() as name, repository(Path(name), "budgets: {runs: 9999}\n") as github:
        pipeline = WithEvidence(github, Path(name), script_for(features))
        github.person("alice").open_issue("[ciharness] An app", "With many features.")
        with contextlib.redirect_stdout(io.StringIO()):
            pipeline.settle(limit=1000)
        state, requests = pipeline.state(), github.api_requests
        assert state.status == "done", state.halts
    runs = len(pipeline.waves) + pipeline.wakes
    jobs = pipeline.wakes + sum(2 + len(wave.legs) for wave in pipeline.waves)
    writes = sum(each.writes for each in requests)
    print(
        f"{features} features: {state.wave} waves; {len(requests) / state.wave:.1f} requests a wave"
        f" (target {TARGET}), of which {writes / state.wave:.1f} write;"
        f" {runs / features:.1f} runs and {jobs / features:.1f} jobs a feature"
    )
    for operation, count in Counter(each.operation for each in requests).most_common(6):
        print(f"  {count / state.wave:5.1f}  {operation}")
    return len(requests) / state.wave


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--features", type=int, nargs="+", default=[5, 50])
    averages = [measure(count) for count in parser.parse_args().features]
    sys.exit(max(averages) > TARGET)
