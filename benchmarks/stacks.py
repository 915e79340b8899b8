"""Every back end with every front end on every database: does it pass its tests and the gate, and how soon?

Each app is the starter with one small feature, and with login on for MySQL. It runs in the sandbox, as in a build. The
time to a first verdict runs from the laid files to the gate's answer. Cold is a new folder and empty npm, pip and Maven
caches, as on a fresh runner. Warm is the same folder again, as for the next job of a local build. The database servers'
own start is not counted.

The exit status is 1 when a stack fails, or when its warm time is over half its cold time.
"""

import argparse
import os
import sys
import tempfile
import time
from itertools import product
from pathlib import Path
from typing import get_args

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from ciharness.app.tests import run_suites
from ciharness.browser.launch import find_browser
from ciharness.gate.run import gate_app
from ciharness.model.policy import Policy, Stack
from ciharness.model.record import Engine
from ciharness.sandbox.choice import Workplace, sandbox_for, with_named_caches
from ciharness.starters.scaffold import check_stack, choices
from tests.support.databases import server_env
from tests.support.starter_app import lay_expenses_app

WARM_SHARE = 0.5


def use_empty_caches(folder):
    os.environ["NPM_CONFIG_CACHE"] = str(folder / "npm")
    os.environ["PIP_CACHE_DIR"] = str(folder / "pip")
    os.environ["MAVEN_OPTS"] = f"-Dmaven.repo.local={folder / 'maven'}"


def timed_gate(app, root, out):
    """The seconds to a verdict, and what is wrong with it."""
    start = time.monotonic()
    (verdict,) = gate_app(app, root, ["FE-01"], out)
    causes = verdict.model_dump_json(include={"status", "findings", "coverage", "env_error"})
    return time.monotonic() - start, [] if verdict.status == "green" else [causes]


def measure(stack, folder):
    check_stack(stack)
    os.environ.update(server_env(stack.database))
    use_empty_caches(folder)
    root = folder / "app"
    app = lay_expenses_app(stack, root, login=stack.database == "mysql")
    with sandbox_for(with_named_caches(Policy(sandbox="bubblewrap")), folder, Workplace(root, "check")):
        cold, cold_faults = timed_gate(app, root, folder / "cold")
        warm, warm_faults = timed_gate(app, root, folder / "warm")
        browser = {"CIHARNESS_BROWSER": find_browser() or ""}
        report = run_suites(app, root, folder, ["backend", "frontend", "e2e"], env=browser)
    return cold, warm, [*cold_faults, *warm_faults, *report.faults, *report.failed]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parts = {"backend": choices("backend"), "frontend": choices("frontend"), "database": get_args(Engine)}
    for part, names in parts.items():
        parser.add_argument(f"--{part}", nargs="+", choices=names, default=names)
    chosen = parser.parse_args()

    met = True
    print("| Back end | Front end | Database | Tests and gate | Cold | Warm | Share |\n|---|---|---|---|---|---|---|")
    for backend, frontend, database in product(chosen.backend, chosen.frontend, chosen.database):
        with tempfile.TemporaryDirectory(prefix="ciharness-stacks-") as folder:
            cold, warm, faults = measure(Stack(backend=backend, frontend=frontend, database=database), Path(folder))
        cells = [backend, frontend, database, "failed" if faults else "green"]
        print(f"| {' | '.join(cells)} | {cold:.0f} s | {warm:.0f} s | {warm / cold:.0%} |", flush=True)
        for fault in faults:
            print(fault, file=sys.stderr)
        met = met and not faults and warm <= WARM_SHARE * cold
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
