"""The demo's time by stage, and how much of it and of memory is the harness's own.

    python benchmarks/demo.py

The harness's own time is all the wall time in which no install, test, app or browser runs: starting up, planning, git,
replaying and reports. Driving the browser also costs the harness CPU, so its process's CPU time is given too.
"""

import contextlib
import io
import resource
import tempfile
import time
from collections import Counter
from pathlib import Path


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


def main():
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


if __name__ == "__main__":
    main()
