"""Installing what a runner's image lacks: the agent's program, and a browser."""

import os
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from ciharness.agents import claude, codex
from ciharness.browser.launch import find_browser
from ciharness.errors import MissingTool
from ciharness.model.policy import Policy
from ciharness.system import process

VENDOR_CLIS = {cli.program: cli for cli in (claude.CLI, codex.CLI)}
INSTALL_SECONDS = 600


def install_agent(policy: Policy, folder: Path) -> None:
    """The version that its adapter is tested with, unless the runner has one."""
    cli = VENDOR_CLIS.get(policy.agent) if policy.agent_command is None else None
    if cli and not shutil.which(cli.program):
        cli.key()
        options = ["--prefix", str(folder), "--no-audit", "--no-fund"]
        _install(cli.program, ["npm", "install", "--global", *options, f"{cli.package}@{cli.minimum}"], folder)
        os.environ["PATH"] = f"{folder / 'bin'}{os.pathsep}{os.environ['PATH']}"


def install_browser(folder: Path) -> None:
    try:
        find_browser()
    except MissingTool:
        _install("Chromium", [sys.executable, "-m", "playwright", "install", "chromium"], folder)
        find_browser()


def _install(name: str, command: Sequence[str], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    done = process.run(command, cwd=folder, env=process.base_env(), log=folder / "log", timeout=INSTALL_SECONDS)
    if done.status != 0:
        raise MissingTool(f"{name} could not be installed:\n{done.tail.strip()}", "Install it on the runner.")
