"""The cost of a wave and the size of the state, from 50 to 500 features.

The real flow runs a whole scripted build: half back end, half front end, five sprints, each feature depending on one
earlier one. At each wave of the last sprint, where the state is largest, it measures planning at the default `parallel`
(read the state's JSON, claim the wave, write the JSON) and folding that wave's results. Each figure is that of the
worst wave. Times are CPU times, the best of three; memory is Python's peak.

Growth is a figure's ratio between the largest and the smallest build, over the ratio of their features: 1 is linear
and 10 quadratic. The exit status is 1 above 1.5, which leaves room for noise.
"""

import copy
import gc
import sys
import time
import tracemalloc
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from ciharness.flow import claims
from ciharness.flow.handlers.sprints import current_sprint
from ciharness.flow.reduce import HANDLERS, reduce, settle
from ciharness.model.policy import Budgets, Policy
from ciharness.model.state import BuildState
from tests.support.pure_build import PureBuild
from tests.support.scripted import task

SIZES = (50, 150, 500)
SPRINTS = 5
NOISE = 1.5
AMPLE = Budgets(cost_usd=10**6, runs=10**6, waves=10**6)
COLUMNS = ("Planning, ms", "Planning, MB", "Folding, ms", "State, kB")


def tasks(size):
    names = [f"{kind}-{number:02}" for number in range(1, size // 2 + 1) for kind in ("REQ", "FE")]
    each = size // SPRINTS
    return [task(name, *([names[n - each]] if n >= each else []), sprint=n // each + 1) for n, name in enumerate(names)]


def milliseconds(work):
    times = []
    for _ in range(3):
        began = time.process_time()
        work()
        times.append(time.process_time() - began)
    return 1000 * min(times)


def megabytes(work):
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


class HastyBuild(PureBuild):
    """Only makes the states to sample, so it changes its own in place."""

    def _reduce(self, *happened):
        for event in happened:
            HANDLERS[type(event)](self.state, event)


def sample(build):
    probe = copy.copy(build)
    probe.commits, probe.patches, probe.jobs = dict(build.commits), dict(build.patches), []
    probe.state = build.state.model_copy(update={"parallel": Policy().parallel})
    stored = probe.state.model_dump_json(indent=1)
    jobs = probe.claim()
    claimed = probe.state.clone()
    ended = probe.deliver([(job, *probe.script.play(job, claimed)) for job in jobs])

    def plan():
        claims.claim(BuildState.model_validate_json(stored), "run").model_dump_json(indent=1)

    # The collector's pauses depend on what the scripted build has piled up, not on the wave.
    gc.disable()
    folding = milliseconds(lambda: settle(reduce(claimed, [ended], claimed.at)))
    figures = milliseconds(plan), megabytes(plan), folding, len(stored.encode()) / 1000
    gc.enable()
    return figures


def measure(size):
    build, samples = HastyBuild(tasks(size), budgets=AMPLE, parallel=size // SPRINTS), []
    while build.state.status == "running":
        if build.state.split and current_sprint(build.state) == SPRINTS:
            samples.append(sample(build))
        build.claim()
        build.finish_wave()
    assert build.state.status == "done", build.halts
    return [max(column) for column in zip(*samples, strict=True)]


def main():
    print(f"| Features | {' | '.join(COLUMNS)} |\n|---|---|---|---|---|")
    rows = []
    for size in SIZES:
        rows.append(measure(size))
        print(f"| {size} | {' | '.join(f'{figure:.1f}' for figure in rows[-1])} |", flush=True)
    growth = [large / small / (SIZES[-1] / SIZES[0]) for small, large in zip(rows[0], rows[-1], strict=True)]
    print(f"| Growth | {' | '.join(f'{ratio:.2f}' for ratio in growth)} |")
    return int(max(growth) > NOISE)


if __name__ == "__main__":
    sys.exit(main())
