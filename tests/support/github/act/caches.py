"""Wheels and npm packages, fetched once while there is a network."""

import hashlib
import shutil
import subprocess
import sys
import tempfile
import tomllib
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from tests.support.github import description
from tests.support.paths import ROOT, cache_dir

PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]


@dataclass(frozen=True)
class Caches:
    project: Path
    project_site: Path
    """The project's dependencies, installed."""
    app_site: Path
    """pip and the given requirements, installed."""
    env: dict[str, str]


def fill_caches(*, requirements=(), package_locks=(), project=ROOT, constraints=None):
    """`requirements` and `package_locks` are the files of the app to be built; `constraints` pins the project's."""
    description.prepare()
    folder = cache_dir("offline")
    settings = tomllib.loads((project / "pyproject.toml").read_text(encoding="utf-8"))
    pins = [Path(constraints)] if constraints else []
    with FileLock(folder / "lock"):
        _wheels(folder, settings["build-system"]["requires"], "--constraint", pins)
        project_site = _wheels(folder, settings["project"].get("dependencies", []), "--constraint", pins)
        app_site = _wheels(folder, ["pip"], "--requirement", [Path(each) for each in requirements])
        env = {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": (folder / "wheels").as_uri(), "npm_config_offline": "true"}
        for lock in package_locks:
            env |= _npm_packages(folder, Path(lock))
    return Caches(project, project_site, app_site, env)


def _once(folder, inputs, fill):
    """A folder named for its inputs, which exists only when it is complete."""
    target = folder / hashlib.sha256(repr([sys.version, *inputs]).encode()).hexdigest()[:16]
    if not target.exists():
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            Path(scratch, "new").mkdir()
            fill(Path(scratch, "new"))
            Path(scratch, "new").rename(target)
    return target


def _wheels(folder, names, flag=None, files=()):
    def fill(site):
        wanted = [*names, *(f"{flag}={file}" for file in files)]
        if names:
            subprocess.run([*PIP, "wheel", "--wheel-dir", folder / "wheels", *wanted], check=True)
            offline = ["--no-index", "--find-links", folder / "wheels"]
            subprocess.run([*PIP, "install", *offline, "--no-warn-conflicts", "--target", site, *wanted], check=True)

    return _once(folder, [*names, *(file.read_bytes() for file in files)], fill)


def _npm_packages(folder, lock):
    # The cache is keyed by address, so the offline npm has to believe in the same registry.
    registry = subprocess.check_output(["npm", "config", "get", "registry"], encoding="utf-8").strip()

    def fill(scratch):
        for file in (lock, lock.with_name("package.json")):
            shutil.copy(file, scratch)
        options = ["--cache", folder / "npm", "--ignore-scripts", "--no-audit", "--no-fund"]
        subprocess.run(["npm", "ci", "--silent", *options], cwd=scratch, check=True)
        shutil.rmtree(scratch / "node_modules", ignore_errors=True)

    _once(folder, [registry, lock.read_bytes()], fill)
    return {"npm_config_cache": str(folder / "npm"), "npm_config_offline": "true", "npm_config_registry": registry}
