"""The demo's time by stage, and how much of it and of memory is the harness's own.

    python benchmarks/demo.py
    python benchmarks/demo.py --overhead [--pairs N]

The harness's own time is all the wall time in which no install, test, app or browser runs: starting up, planning, git,
replaying and reports. Driving the browser also costs the harness CPU, so its process's CPU time is given too.

With --overhead it runs the demo with the sandbox and without, in turns, and compares the medians. Each run starts with
empty npm and pip caches, as a first one does. With --warm they keep what they normally keep between builds: without
the sandbox all of your caches, and in it npm's alone. The exit status is 1 when the sandbox adds over 10%.
"""

import argparse
import contextlib
import io
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

MOST_OVERHEAD = 0.10


def timed(function, spans):
    def call(*arguments, **options):
        began = time.monotonic()
        try:
            return function(*arguments, **options)
        finally:
            spans.append((began, time.monotonic()))

    return call


def covered(spans):
    total = reached = 0
    for began, ended in sorted(spans):
        total += max(0, ended - max(began, reached))
        reached = max(reached, ended)
    return total


def seconds_with(sandbox, *, warm):
    with tempfile.TemporaryDirectory() as folder:
        names = () if warm else ("XDG_CACHE_HOME", "NPM_CONFIG_CACHE", "PIP_CACHE_DIR")
        browsers = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "ms-playwright")
        env = {"PLAYWRIGHT_BROWSERS_PATH": str(browsers), **os.environ, **{name: f"{folder}/{name}" for name in names}}
        env["CIHARNESS_CACHE_KEY"] = "benchmarks"
        command = [sys.executable, "-m", "ciharness", "demo", "--dir", f"{folder}/demo", "--sandbox", sandbox]
        began = time.monotonic()
        done = subprocess.run(command, env=env, capture_output=True, text=True)
        if done.returncode:
            raise SystemExit(done.stdout + done.stderr)
        return time.monotonic() - began


def overhead(pairs, *, warm):
    runs = {"none": [], "bubblewrap": []}
    for _ in range(pairs):
        for sandbox, seconds in runs.items():
            seconds.append(seconds_with(sandbox, warm=warm))
            print(f"sandbox {sandbox:<11}{seconds[-1]:7.1f} s", flush=True)
    added = statistics.median(runs["bubblewrap"]) / statistics.median(runs["none"]) - 1
    print(f"the sandbox adds {added:.1%}")
    return int(added > MOST_OVERHEAD)


def by_stage():
    began, spans = time.monotonic(), []
    # Imported here, so that loading the harness counts as its own time.
    import typer

    from ciharness.cli.demo import demo
    from ciharness.jobs import checks
    from ciharness.model.job import RESULT_FILE, Result

    checks.run_tests, checks.gate_app = timed(checks.run_tests, spans), timed(checks.gate_app, spans)
    seconds, jobs = Counter(), Counter()
    with tempfile.TemporaryDirectory() as folder, contextlib.redirect_stdout(io.StringIO()) as output:
        try:
            demo(Path(folder))
        except typer.Exit as end:
            if end.exit_code:
                raise SystemExit(output.getvalue()) from None
        whole = time.monotonic() - began
        for path in Path(folder, "evidence").glob(f"*/*/{RESULT_FILE}"):
            result = Result.model_validate_json(path.read_bytes())
            stage = "gate" if result.verdicts else "agents, replayed" if result.answer else result.job.split("-")[-2]
            seconds[stage] += result.seconds
            jobs[stage] += 1

    for stage, spent in seconds.most_common():
        print(f"{stage:<18}{jobs[stage]:3} jobs {spent:7.1f} s")
    own, usage = whole - covered(spans), resource.getrusage(resource.RUSAGE_SELF)
    print(f"whole: {whole:.1f} s (jobs of one wave overlap)")
    print(f"the harness's own: {own:.1f} s, {own / whole:.1%}; its CPU: {usage.ru_utime + usage.ru_stime:.1f} s")
    print(f"its peak memory: {usage.ru_maxrss / 1024:.0f} MB")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--overhead", action="store_true")
    parser.add_argument("--warm", action="store_true")
    parser.add_argument("--pairs", type=int, default=1)
    chosen = parser.parse_args()
    return overhead(chosen.pairs, warm=chosen.warm) if chosen.overhead else by_stage()


if __name__ == "__main__":
    sys.exit(main())
