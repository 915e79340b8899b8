"""How long a scenario of ten steps takes on a started app, and whether memory grows with the number of scenarios.

The app is the order desk of tests/support: a page, a login by API and SQLite. Memory is the peak proportional set size
of `ciharness gate` and all its descendants, browser and app included. The exit status is 1 when a target is missed.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

import psutil

from ciharness.scenarios.attempt import RunOptions
from ciharness.scenarios.run import open_runner
from tests.support.desk import TEN_STEPS, copy_desk, scenario, scenario_text

MOST_SECONDS = 2
MOST_GROWTH = 1.1
"""Two runs of the same size differ by some percent."""


def seconds_each(root: Path, runs: int) -> list[float]:
    """After one run that warms the browser up. None is repeated, so a flaky one shows."""
    with open_runner(copy_desk(root), root, root / "out") as runner:
        results = [runner.run(scenario(TEN_STEPS), RunOptions(root / "out", once=True)) for _ in range(runs + 1)]
    for result in results:
        if result.status != "passed":
            sys.exit(f"A sound scenario was {result.status} at step {result.step}: {result.actual}")
    return [result.seconds for result in results[1:]]


def peak_megabytes(root: Path, count: int) -> float:
    copy_desk(root, scenarios="scenarios", features={})
    (root / "scenarios").mkdir()
    (root / "scenarios" / "all.yml").write_text("".join(scenario_text(TEN_STEPS, f"S-{n}") for n in range(count)))
    command = psutil.Popen([sys.executable, "-m", "ciharness", "gate"], cwd=root, stderr=subprocess.DEVNULL)
    peak = 0
    while command.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, sum(each.memory_full_info().pss for each in [command, *command.children(recursive=True)]))
        time.sleep(0.5)
    if command.returncode:
        sys.exit(f"The gate ended with status {command.returncode}.")
    return peak / 2**20


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=10)
    parser.add_argument("--counts", type=int, nargs="*", default=[20, 200], help="give none to skip the memory")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        seconds = seconds_each(Path(folder, "timed"), arguments.runs)
        median = statistics.median(seconds)
        print(f"Ten steps: median {median:.2f} s, slowest {max(seconds):.2f} s, {len(seconds)} runs", flush=True)
        peaks = {count: peak_megabytes(Path(folder, str(count)), count) for count in arguments.counts}
    for count, peak in peaks.items():
        print(f"{count} scenarios: {peak:.0f} MiB")
    grew = bool(peaks) and peaks[max(peaks)] > MOST_GROWTH * peaks[min(peaks)]
    sys.exit(1 if median >= MOST_SECONDS or grew else 0)


if __name__ == "__main__":
    main()
