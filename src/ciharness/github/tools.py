"""Installing what a runner's image lacks: the agent's program, a browser, and a font for Chinese."""

import os
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from ciharness.browser.launch import find_browser
from ciharness.errors import MissingTool
from ciharness.github.caches import AGENT_FOLDER, PACKAGES_FOLDER
from ciharness.github.policy import vendor_cli
from ciharness.github.runner import log
from ciharness.messages import message
from ciharness.model.policy import Policy
from ciharness.system import process

INSTALL_SECONDS = 600
FONT = "fonts-wqy-microhei"
"""It covers simplified and traditional Chinese in a fraction of Noto's size."""
FONT_FOLDER = "/usr/local/share/fonts/ciharness"


def install_agent(policy: Policy, temp: Path) -> None:
    """The version that its adapter is tested with, unless the runner or the cache has one."""
    cli, folder = vendor_cli(policy), temp / AGENT_FOLDER
    if not cli or shutil.which(cli.program):
        return
    if not (folder / "bin" / cli.program).exists():
        options = ["--prefix", str(folder), "--no-audit", "--no-fund"]
        _install(cli.program, ["npm", "install", "--global", *options, f"{cli.package}@{cli.minimum}"], folder)
    os.environ["PATH"] = f"{folder / 'bin'}{os.pathsep}{os.environ['PATH']}"


def use_package_caches(temp: Path) -> None:
    """Make npm, pip and Maven keep their downloads where the cache is restored, unless the runner has its own place."""
    folders = {name: temp / PACKAGES_FOLDER / name for name in ("npm", "pip", "maven")}
    for folder in folders.values():
        folder.mkdir(parents=True, exist_ok=True)
    named = {name.upper() for name in os.environ}
    variables = {"NPM_CONFIG_CACHE": str(folders["npm"]), "PIP_CACHE_DIR": str(folders["pip"])}
    os.environ.update({name: value for name, value in variables.items() if name not in named})
    if "-Dmaven.repo.local=" not in (options := os.environ.get("MAVEN_OPTS", "")):
        os.environ["MAVEN_OPTS"] = f"{options} -Dmaven.repo.local={folders['maven']}".strip()


def install_browser(folder: Path) -> None:
    try:
        find_browser()
    except MissingTool:
        _install("Chromium", [sys.executable, "-m", "playwright", "install", "chromium"], folder)
        find_browser()
    install_font(folder)


def install_font(folder: Path) -> None:
    """Without one, screenshots show boxes. That spoils no verdict, so a failure is only logged."""
    listed = process.probe(["fc-list", ":lang=zh", "family"])
    if listed.status == 0 and listed.tail.strip():
        return
    # Only a throw-away machine is changed.
    if os.environ.get("RUNNER_ENVIRONMENT") != "github-hosted":
        log(f"This runner has no Chinese font, so screenshots may show boxes. Install one, such as {FONT}.")
        return
    # Unpacking is much quicker than installing. The image's list of packages may be out of date.
    download, sudo = f"apt-get --quiet download {FONT}", "sudo --non-interactive"
    unpack = f"{sudo} mkdir -p {FONT_FOLDER} && {sudo} dpkg-deb --extract {FONT}_*.deb {FONT_FOLDER}"
    try:
        _install(FONT, f"{{ {download} || {{ {sudo} apt-get --quiet update && {download}; }}; }} && {unpack}", folder)
    except MissingTool as error:
        log(error.cause)


def _install(name: str, command: str | Sequence[str], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    done = process.run(command, cwd=folder, env=process.base_env(), log=folder / "log", timeout=INSTALL_SECONDS)
    if done.status != 0:
        cause = message("github.fault.not_installed", name=name, log=done.tail.strip())
        raise MissingTool(cause, message("github.remedy.not_installed"))
