"""The order desk: an app for scenarios to run against."""

import shlex
import shutil
import sys
from pathlib import Path

import yaml

from ciharness.app.config import load_app
from ciharness.model.app_file import APP_FILE
from ciharness.scenarios.files import parse_scenarios

APP = {
    "database": {"engine": "sqlite"},
    "backend": {"run": shlex.join([sys.executable, "server.py"])},
    "accounts": {name: {"username": name, "password": f"{name}-pass"} for name in ("admin", "clerk")},
    "login": {"api": {"path": "/api/login", "token": "token"}},
    "features": {"FE-01": {"routes": ["/orders"]}},
}
TEN_STEPS = """
    - open: /orders
    - press: New order
    - fill: {Customer: Ada, Quantity: 3, Unit price: 12.50}
    - press: Save
    - expect_row: {with: Ada, has: {Total: 37.50}}
    - reload: true
    - expect_value: {Revenue: 37.5}
    - press: {name: Cancel order, row: Ada}
    - expect_no_row: {with: Ada}
    - expect_count: {is: 0}
"""


def copy_desk(root, **changes):
    shutil.copytree(Path(__file__).with_name("order_desk"), root, dirs_exist_ok=True)
    (root / APP_FILE).write_text(yaml.safe_dump(APP | changes, sort_keys=False), encoding="utf-8")
    return load_app(root / APP_FILE)


def scenario_text(steps, name="S-1", feature="FE-01"):
    """`steps` is YAML: a step a line, with or without its dash."""
    lines = [line.strip().removeprefix("- ") for line in steps.splitlines() if line.strip()]
    head = f"- id: {name}\n  feature: {feature}\n  covers: A rule holds.\n  steps:\n"
    return head + "".join(f"    - {line}\n" for line in lines)


def scenario(steps, name="S-1", feature="FE-01"):
    return parse_scenarios(scenario_text(steps, name, feature).encode(), "test.yml")[0]
