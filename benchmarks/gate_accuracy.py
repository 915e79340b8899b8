"""How many of the lab's defects the gate catches, and whether it leaves the sound apps alone.

    python benchmarks/gate_accuracy.py                     every defect, one at a time
    python benchmarks/gate_accuracy.py --app antd --kind not-persisted --defect 'date-*'
    python benchmarks/gate_accuracy.py --sound 10 --busy   the sound apps ten times, with every core loaded
    python benchmarks/gate_accuracy.py --compare           the same verdicts on the three databases?

The exit status is 1 when a target is missed. The expected kinds, controls and files are model-labelled.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections import Counter
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from ciharness.model.verdict import Verdict
from tests.support import lab
from tests.support.databases import server_env

CAUGHT_TARGET = 0.95
FILE_TARGET = 0.90


@dataclass
class Case:
    defect: lab.Defect
    verdict: Verdict
    evidence: Path

    @property
    def catches(self):
        return [finding for finding in self.verdict.hard_findings if self.defect.is_caught_by(finding)]

    @property
    def extras(self):
        """Further hard findings. Some are true consequences of the defect, so they are listed for reading."""
        return [finding for finding in self.verdict.hard_findings if not self.defect.is_caught_by(finding)]

    @property
    def located(self):
        return any(self.defect.is_located_by(finding) for finding in self.catches)


def describe(finding):
    return f"{finding.kind} {finding.name or ''} [{finding.selector}] in {finding.file}: {finding.actual:.160}"


def troubles(verdict):
    """Why a verdict is blocked."""
    error = [f"{verdict.env_error.kind}: {verdict.env_error.detail:.300}"] if verdict.env_error else []
    return error + [f"gap at {gap.route} [{gap.selector}]: {gap.reason}" for gap in verdict.blocking_gaps]


def say(headline, details=()):
    print(headline, *details, sep="\n         ", flush=True)


def share(part, whole):
    return f"{part}/{whole} ({part / whole:.1%})" if whole else "0/0"


def try_defect(defect, engine, out):
    out = out / engine / defect.app / defect.name
    with lab.lab_app(defect.app, [defect], engine) as root:
        verdict = lab.gate(root, [defect.feature], out)[defect.feature]
    return Case(defect, verdict, out / defect.feature)


def show(case):
    defect = case.defect
    details = [f"extra: {describe(finding)}" for finding in case.extras] + troubles(case.verdict)
    if not case.catches:
        details += [f"expected {defect.expect}, and the verdict is {case.verdict.status}", f"see {case.evidence}"]
    elif not case.located:
        details.append(f"names {case.catches[0].file}, not {defect.file}")
    say(f"{'caught' if case.catches else 'MISSED':8} {defect.id} ({case.verdict.seconds:.0f} s)", details)


def measure_defects(defects, engine, out):
    cases = []
    for defect in defects:
        cases.append(try_defect(defect, engine, out))
        show(cases[-1])
    caught = [case for case in cases if case.catches]
    in_frameworks = [case for case in caught if case.defect.app != "plain"]
    located = sum(case.located for case in in_frameworks)
    caught_kinds = Counter(case.defect.kind for case in caught)
    kinds = Counter(defect.kind for defect in defects)
    say(
        f"\nCaught with the right kind and control: {share(len(caught), len(cases))}",
        [f"{kind}: {caught_kinds[kind]}/{count}" for kind, count in kinds.most_common()],
    )
    say(f"Right file, of those caught in React and Vue: {share(located, len(in_frameworks))}")
    say(f"Extra accusations: {sum(len(case.extras) for case in cases)}")
    misses = [f"{case.defect.id}: {case.evidence}" for case in cases if not case.catches]
    say(f"Missed: {len(misses)}", misses)
    return len(caught) >= CAUGHT_TARGET * len(cases) and located >= FILE_TARGET * len(in_frameworks)


def gate_sound(app, features, engine, out):
    with lab.lab_app(app, engine=engine) as root:
        return lab.gate(root, features, out)


def measure_sound(scope, rounds, engine, out):
    verdicts = []
    for number in range(1, rounds + 1):
        for app, features in scope.items():
            folder = out / engine / app / f"sound-{number}"
            for feature, verdict in gate_sound(app, features, engine, folder).items():
                verdicts.append(verdict)
                details = [describe(finding) for finding in verdict.hard_findings] + troubles(verdict)
                size = f"{len(verdict.controls)} controls, {verdict.seconds:.0f} s"
                where = [f"see {folder / feature}"] if verdict.status != "green" else []
                say(f"{verdict.status:8} {app}/{feature}, round {number} ({size})", details + where)
    green = sum(verdict.status == "green" for verdict in verdicts)
    say(f"\nGreen: {share(green, len(verdicts))}")
    say(f"Controls: {dict(Counter(control.verdict for verdict in verdicts for control in verdict.controls))}")
    return green == len(verdicts)


def agree(subject, verdicts):
    outcomes = {engine: lab.outcome(verdict) for engine, verdict in verdicts.items()}
    same = all(outcome == outcomes["sqlite"] for outcome in outcomes.values())
    details = [] if same else [f"{engine}: {outcome}" for engine, outcome in outcomes.items()]
    say(f"{'same' if same else 'DIFFERS':8} {subject} ({verdicts['sqlite'].status})", details)
    # Three stacks that fail to start agree too, and prove nothing.
    return same and verdicts["sqlite"].status != "blocked"


def compare_engines(scope, defects, out):
    results = []
    for app, features in scope.items():
        runs = {engine: gate_sound(app, features, engine, out / engine / app / "sound") for engine in lab.ENGINES}
        for feature in features:
            results.append(agree(f"{app}/{feature}, sound", {engine: run[feature] for engine, run in runs.items()}))
    for defect in defects:
        results.append(agree(defect.id, {engine: try_defect(defect, engine, out).verdict for engine in lab.ENGINES}))
    say(f"\nThe same on all three databases: {share(sum(results), len(results))}. Evidence: {out}")
    return all(results)


@contextmanager
def busy_cores():
    # Each ends by itself if the benchmark is killed.
    spin = f"import os\nwhile os.getppid() == {os.getpid()}: sum(range(100_000))"
    spinners = [subprocess.Popen([sys.executable, "-c", spin]) for _ in os.sched_getaffinity(0)]
    try:
        yield
    finally:
        for spinner in spinners:
            spinner.kill()
            spinner.wait()


def make_parser():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--app", action="append", choices=lab.APPS)
    parser.add_argument("--feature", action="append")
    parser.add_argument("--defect", action="append", help="a name or app/name; * matches anything")
    parser.add_argument("--kind", action="append")
    parser.add_argument("--engine", choices=lab.ENGINES, default="sqlite")
    parser.add_argument("--busy", action="store_true", help="keep every core loaded meanwhile")
    parser.add_argument("--out", type=Path, help="the folder for evidence; by default a new temporary one")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--sound", type=int, metavar="N", help="gate the sound apps N times instead")
    mode.add_argument("--compare", action="store_true", help="gate sound features and defects on each database")
    mode.add_argument("--list", action="store_true", help="only list the chosen defects")
    return parser


def choose_defects(options):
    return [
        defect
        for app in options.app or lab.APPS
        for defect in lab.defects(app).values()
        if defect.kind in (options.kind or [defect.kind])
        and defect.feature in (options.feature or [defect.feature])
        and any(fnmatch(name, pattern) for name in (defect.id, defect.name) for pattern in options.defect or ["*"])
    ]


def features_of(defects):
    """The features that these defects are in, by app."""
    scope = {}
    for app, feature in dict.fromkeys((defect.app, defect.feature) for defect in defects):
        scope.setdefault(app, []).append(feature)
    return scope


def main():
    parser = make_parser()
    options = parser.parse_args()
    defects = choose_defects(options)
    if not defects:
        parser.error("no defect matches; --list shows them")
    if options.list:
        for defect in defects:
            say(f"{defect.id:45} {defect.feature:10} {defect.expect}")
        return True
    out = (options.out or Path(tempfile.mkdtemp(prefix="gate-accuracy-"))).resolve()
    for engine in lab.ENGINES if options.compare else [options.engine]:
        os.environ.update(server_env(engine))
    with busy_cores() if options.busy else nullcontext():
        if options.compare:
            return compare_engines(features_of(defects), defects, out)
        if options.sound:
            return measure_sound(features_of(defects), options.sound, options.engine, out)
        return measure_defects(defects, options.engine, out)


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
