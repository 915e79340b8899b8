"""Calls, work trees and the vendors' programs for the agents' tests."""

import json
import platform
import subprocess
import sys
from typing import Literal

from filelock import FileLock
from pydantic import Field

from ciharness.agents import claude, codex
from ciharness.agents.call import Call
from ciharness.model.agent_call import Allowance
from ciharness.model.record import Record
from tests.support.paths import cache_dir


class Place(Record):
    file: str = Field(min_length=1)
    line: int | None = Field(default=None, ge=1)


class Review(Record):
    verdict: Literal["approve", "request-changes"]
    title: str = ""
    """Shares its name with a schema keyword."""
    main: Place = Place(file="README.md")
    others: list[Place] = []


APPROVAL = {"verdict": "approve", "title": "很好", "main": {"file": "a.py", "line": None}, "others": []}


def git(tree, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    return subprocess.run(["git", *identity, *arguments], cwd=tree, check=True, capture_output=True).stdout


def make_tree(folder):
    tree = folder / "工作 tree"
    if not tree.exists():
        tree.mkdir(parents=True)
        (tree / "README.md").write_text("An app about herons.\n", encoding="utf-8")
        git(tree, "init", "-q")
        git(tree, "add", ".")
        git(tree, "commit", "-qm", "Start")
    return tree


def make_call(folder, **changes):
    usual = {
        "role": "develop",
        "subject": "FE-01",
        "number": 1,
        "prompt": "Build the 订单 page.",
        "schema": Review.model_json_schema(),
        "tree": make_tree(folder),
        "scratch": folder / "日志 logs",
        "writes": True,
        "timeout": 120,
        "allowance": Allowance(cost_usd=5, tokens=1_000_000),
    }
    return Call(**usual | changes)


def all_logs(call):
    return "".join(path.read_text(encoding="utf-8") for path in call.scratch.rglob("*") if path.is_file())


def install_vendor_programs():
    """The folders to put on PATH for `claude` and `codex`, at the oldest versions that the adapters accept."""
    folder = cache_dir("agent-clis")
    wanted = {cli.package: cli.minimum for cli in (claude.CLI, codex.CLI)}
    stamp = folder / "installed.json"
    with FileLock(folder / "install.lock"):
        if not stamp.exists() or json.loads(stamp.read_bytes()) != wanted:
            (folder / "package.json").write_text(json.dumps({"dependencies": wanted}), encoding="utf-8")
            options = ["--ignore-scripts", "--no-audit", "--no-fund", "--no-package-lock"]
            subprocess.run(["npm", "install", *options], cwd=folder, check=True)
            stamp.write_text(json.dumps(wanted), encoding="utf-8")
    # With install scripts off, `.bin/claude` is only a placeholder for the platform's own binary.
    processor = {"x86_64": "x64", "aarch64": "arm64"}[platform.machine()]
    modules = folder / "node_modules"
    return [modules / f"{claude.CLI.package}-{sys.platform}-{processor}", modules / ".bin"]
