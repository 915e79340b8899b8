"""The whole `ciharness gate` command against a plain script, and against itself at ten times the controls.

The app is the lab's React 18 order desk. For each control the plain script loads the page afresh, waits for network
idle, clicks and waits one second. Its stack's start and its login are not counted; the gate's are. Both are divided
by the number of controls that they drove, and a control that the gate drove for several features counts once.

Memory is the peak proportional set size of the command and all its descendants, browser and app included.
The exit status is 1 when a target is missed.
"""

import argparse
import re
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

import psutil
from playwright.sync_api import sync_playwright

from ciharness.app.config import load_app
from ciharness.app.server import start_stack
from ciharness.browser.launch import find_browser
from ciharness.model.app_file import APP_FILE
from ciharness.model.verdict import Verdict
from tests.support import lab

SPEED_TARGET = 3
MEMORY_TARGET = 1.5
PAGES = {"orders": "Orders", "order": "Order", "customers": "Customers", "dashboard": "Dashboard"}
VISIBLE_CONTROLS = """() => [...new Set([...document.querySelectorAll("main [data-testid]")]
    .filter((element) => element.checkVisibility() && !element.disabled)
    .map((element) => element.dataset.testid))]"""


@dataclass
class Timing:
    seconds: float
    controls: int
    megabytes: float = 0

    @property
    def per_control(self):
        return self.seconds / self.controls

    def __str__(self):
        memory = f", peak {self.megabytes:.0f} MB" if self.megabytes else ""
        return f"{self.controls} controls in {self.seconds:.1f} s, {self.per_control:.2f} s each{memory}"


def copy_pages(root, number):
    """Adds the pages again, as features with routes, files and test ids of their own."""
    source = root / "frontend" / "src"
    app_file = lab.read_yaml(root / APP_FILE)
    for feature, page in PAGES.items():
        scope, copy = app_file["features"][feature], f"{page}{number}"
        route = f"/branch{number}{scope['routes'][0]}"
        code = (source / "pages" / f"{page}.jsx").read_text(encoding="utf-8")
        code = re.sub(r'data-testid="([\w-]+)"', rf'data-testid="\1-{number}"', code)
        (source / "pages" / f"{copy}.jsx").write_text(code, encoding="utf-8")
        for anchor, line in (
            ("import Users ", f'import {copy} from "./pages/{copy}";\n'),
            ('<Route path="*"', f'<Route path="{route}" element={{<{copy} />}} />\n'),
        ):
            lab.replace_once([source / "App.jsx"], anchor, line + anchor)
        app_file["features"][f"{feature}-{number}"] = {
            "routes": [route],
            "sources": [f"frontend/src/pages/{copy}.jsx"],
            "shows": {route: scope.get("shows", {}).get(scope["routes"][0], [])},
            "controls": [{**duty, "testid": f"{duty['testid']}-{number}"} for duty in scope.get("controls", [])],
        }
    lab.write_yaml(root / APP_FILE, app_file)


def megabytes_in_use(command):
    total = 0
    with suppress(psutil.Error):
        for process in (command, *command.children(recursive=True)):
            with suppress(psutil.Error):
                total += process.memory_full_info().pss
    return total / 1e6


def run_gate(root, out):
    peak = 0
    started = time.monotonic()
    arguments = [sys.executable, "-m", "ciharness", "gate", "--out", out]
    with psutil.Popen(arguments, cwd=root, stdout=subprocess.DEVNULL) as command:
        while command.poll() is None:
            peak = max(peak, megabytes_in_use(command))
            with suppress(psutil.TimeoutExpired):
                command.wait(timeout=1)
    seconds = time.monotonic() - started
    verdicts = [Verdict.model_validate_json(path.read_bytes()) for path in out.glob("*/verdict.json")]
    driven = {control.selector for verdict in verdicts for control in verdict.controls if control.verdict == "alive"}
    return Timing(seconds, len(driven), peak), verdicts


def time_gate(root, out):
    timing, verdicts = run_gate(root, out)
    if {verdict.status for verdict in verdicts} != {"green"}:
        sys.exit(f"The gate did not pass the sound app, so its time means nothing. See {out}")
    return timing


def log_in(page, account):
    page.request.post("/api/login", data=account.model_dump())


def click_every_control(page, route):
    """The seconds that each control on the route took."""
    page.goto(route, wait_until="networkidle")
    for testid in page.evaluate(VISIBLE_CONTROLS):
        started = time.monotonic()
        page.goto(route, wait_until="networkidle")
        page.get_by_test_id(testid).first.click()
        page.wait_for_timeout(1000)
        yield time.monotonic() - started


def time_plain_script(root, logs):
    app = load_app(root / APP_FILE)
    with start_stack(app, root, logs) as stack, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=find_browser()).new_page(base_url=stack.url)
        page.add_init_script("window.print = () => {}")
        log_in(page, app.accounts["admin"])
        order_id = str(stack.data.dump()["orders"][0]["id"])
        routes = [route.replace(":id", order_id) for scope in app.features.values() for route in scope.routes]
        times = [seconds for route in routes for seconds in click_every_control(page, route)]
    return Timing(sum(times), len(times))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--scale", type=int, default=10, help="the large app's size, in small apps; 1 leaves it out")
    scale = parser.parse_args().scale
    out = Path(tempfile.mkdtemp(prefix="gate-speed-"))
    with lab.lab_app("react18") as root:
        plain = time_plain_script(root, out / "plain")
        print(f"Plain script: {plain}", flush=True)
        small = time_gate(root, out / "small")
        speedup = plain.per_control / small.per_control
        print(f"Gate: {small}\n{speedup:.2f} times as fast (target {SPEED_TARGET})", flush=True)
        if scale == 1:
            return speedup >= SPEED_TARGET
        # The navigation bar is not copied, so one more copy makes up for its controls.
        for number in range(1, scale + 1):
            copy_pages(root, number)
        large = time_gate(root, out / "large")
    growth, memory = large.controls / small.controls, large.megabytes / small.megabytes
    print(f"Gate, large app: {large}")
    print(f"{growth:.1f} times the controls: {large.seconds / small.seconds:.1f} times the time (target: no more),")
    print(f"{memory:.2f} times the memory (target: at most {MEMORY_TARGET})")
    return speedup >= SPEED_TARGET and large.per_control <= small.per_control and memory <= MEMORY_TARGET


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
