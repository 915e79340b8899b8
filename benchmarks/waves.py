"""How many waves a build takes side by side, and how much time it loses waiting for each wave's slowest job.

The real flow plans 12 features in three layers of four, each depending on the whole layer before it. Agents and
checks are scripted and all pass at once. The critical path is a build of a chain of three features.

For the time lost, each job gets a length drawn evenly from 1 to 10. A build's time is the sum of its waves' slowest
jobs. It is set beside the same jobs with no waves: each starts once its feature's last job and its dependencies have
ended. That bound leaves out the runs on the head, which only side-by-side landing makes necessary.

The exit status is 1 when the target is missed.
"""

import statistics
import sys
from collections import defaultdict
from pathlib import Path
from random import Random

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from tests.support.pure_build import PureBuild
from tests.support.scripted import task

TARGET = 1.15
DRAWS = 1000
SHAPES = {"back end": ("REQ", "REQ", "REQ"), "mixed": ("REQ", "FE", "FE"), "front end": ("FE", "FE", "FE")}


def built(kinds, width, parallel):
    layers = [[f"{kind}-{depth * width + n + 1:02}" for n in range(width)] for depth, kind in enumerate(kinds)]
    tasks = [task(name, *before) for before, layer in zip([[], *layers], layers, strict=False) for name in layer]
    build = PureBuild(tasks, parallel=parallel).run()
    assert build.state.status == "done", build.halts
    return build


def time_in_waves(build, lengths):
    slowest = defaultdict(float)
    for job in build.jobs:
        slowest[job.wave] = max(slowest[job.wave], lengths[job.id])
    return sum(slowest.values())


def time_without_waves(build, lengths):
    features, ended = build.state.features, defaultdict(float)
    sprint_end = next(job.wave for job in build.jobs if job.stage == "sprint-tests")
    for job in build.jobs:
        if job.subject == "head":
            continue
        if job.wave == sprint_end:
            ended["features"] = ended["features"] or max(ended.values())
            awaited = ["features"]
        elif feature := features.get(job.subject):
            awaited = [job.subject, "splitter", *feature.depends_on, *(["skeleton"] if feature.frontend else [])]
        else:
            awaited = list(ended) if job.stage == "acceptance" else [job.subject, "planner", "architect", "splitter"]
        ended[job.subject] = max(ended[name] for name in awaited) + lengths[job.id]
    return max(ended.values())


def share_lost(build):
    random, shares = Random(1), []
    for _ in range(DRAWS):
        lengths = {job.id: random.uniform(1, 10) for job in build.jobs}
        shares.append(1 - time_without_waves(build, lengths) / time_in_waves(build, lengths))
    return statistics.mean(shares)


def main():
    print("| Layers | Critical path | parallel: 4 | Ratio | parallel: 1 | Time lost to the slowest job |")
    print("|---|---|---|---|---|---|")
    ratios = []
    for shape, kinds in SHAPES.items():
        chain, wide, serial = built(kinds, 1, 4), built(kinds, 4, 4), built(kinds, 4, 1)
        ratios.append(wide.state.wave / chain.state.wave)
        waves = f"{chain.state.wave} | {wide.state.wave} | {ratios[-1]:.2f} | {serial.state.wave}"
        print(f"| {shape} | {waves} | {share_lost(wide):.0%} |")
    print(f"\nThe target is a ratio of at most {TARGET}.")
    return int(max(ratios) > TARGET)


if __name__ == "__main__":
    sys.exit(main())
