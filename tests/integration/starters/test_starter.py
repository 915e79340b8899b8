import json
import os
import re
import subprocess
import sys
import zipfile
from itertools import product

import pytest

from ciharness.app.config import load_app
from ciharness.errors import BadInput, MissingTool
from ciharness.model.app_file import APP_FILE
from ciharness.model.policy import Mirrors, Stack
from ciharness.starters.scaffold import (
    STARTERS,
    check_stack,
    choices,
    lay_starter,
    mirror_env,
    starter_notes,
    toolchains,
)
from ciharness.system.process import base_env
from tests.support.paths import ROOT

VERSIONS = {
    "javac": "Picked up JAVA_TOOL_OPTIONS: -Dproxy=10.0.0.1\njavac 21",
    "mvn": "\x1b[1mApache Maven 3.9.9\x1b[m (8e8579a9)\nJava version: 21.0.1",
    "node": "v22.12.0",
    "npm": "10.9.0",
    "python3": "Python 3.12.3",
}


@pytest.fixture
def tools(tmp_path, monkeypatch):
    """A PATH that holds nothing but programs that print their version."""

    def install(**changes):
        for program, version in (VERSIONS | changes).items():
            if version:
                (tmp_path / program).write_text(f"#!/bin/sh\necho '{version}'\n", encoding="utf-8")
                (tmp_path / program).chmod(0o755)
        monkeypatch.setenv("PATH", str(tmp_path))

    return install


@pytest.mark.parametrize(
    ("backend", "frontend", "database"),
    list(product(choices("backend"), choices("frontend"), ["sqlite", "mysql", "postgres"])),
)
def test_every_combination_is_a_whole_app(tmp_path, backend, frontend, database):
    lay_starter(Stack(backend=backend, frontend=frontend, database=database), tmp_path)

    app = load_app(tmp_path / APP_FILE)
    assert app.database.engine == database
    assert list((tmp_path / app.database.migrations).iterdir())
    assert app.backend and app.frontend and app.tests.backend and app.tests.frontend
    assert list((tmp_path / app.tests.e2e.cwd / app.tests.e2e.specs).iterdir())
    assert not app.features and not app.login
    assert os.access(tmp_path / "start-dev.sh", os.X_OK)
    subprocess.run(["bash", "-n", tmp_path / "start-dev.sh"], check=True)
    ignored = (tmp_path / ".gitignore").read_text(encoding="utf-8")
    assert all(f"{folder}/" in ignored for folder in app.backend.keep + app.frontend.keep)


def test_the_repositorys_own_files_are_kept(tmp_path):
    (tmp_path / ".gitignore").write_bytes("私人/\r\nnode_modules/".encode("gbk"))
    lay_starter(Stack(), tmp_path)
    lay_starter(Stack(), tmp_path)

    lines = (tmp_path / ".gitignore").read_bytes().splitlines()
    assert lines[0] == "私人/".encode("gbk")
    assert lines.count(b"node_modules/") == lines.count(b"/backend/target/") == 1


def test_a_file_in_the_way_is_named_and_nothing_is_written(tmp_path):
    (tmp_path / "start-dev.sh").write_text("mine", encoding="utf-8")

    with pytest.raises(BadInput, match=r"would replace start-dev\.sh"):
        lay_starter(Stack(), tmp_path)
    assert [file.read_text(encoding="utf-8") for file in tmp_path.iterdir()] == ["mine"]


@pytest.mark.parametrize(
    ("stack", "listed"),
    [(Stack(backend="django"), "fastapi, spring"), (Stack(frontend="_shared"), "react, vue")],
)
def test_an_unknown_choice_lists_the_choices(stack, listed):
    with pytest.raises(BadInput, match=f"The choices are: {listed}"):
        check_stack(stack)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"javac": None}, "Install JDK 17 or later"),
        ({"javac": "javac 11.0.22"}, r"`javac` is version 11\.0\.22"),
        ({"javac": "Unable to locate a Java Runtime."}, "gave no version: Unable to locate"),
        ({"mvn": None}, "Install Maven"),
        ({"node": "v20.9.0"}, r"Install Node\.js 20\.19 or later"),
        ({"node": "v21.7.3"}, r"Install Node\.js 22\.12 or later"),
        ({"node": "v22.11.0"}, "packages refuse"),
    ],
)
def test_a_missing_or_old_tool_is_named(tools, changes, message):
    tools(**changes)
    with pytest.raises(MissingTool, match=message):
        check_stack(Stack())


def test_a_stack_needs_only_its_own_tools(tools):
    tools(python3=None, node="v22.12.0")
    check_stack(Stack())
    with pytest.raises(MissingTool, match="Install Python"):
        check_stack(Stack(backend="fastapi"))
    assert toolchains(Stack()) == {"java", "node"}
    assert toolchains(Stack(backend="fastapi", frontend="vue")) == {"python", "node"}


@pytest.mark.parametrize("stack", [Stack(database="mysql"), Stack(backend="fastapi", frontend="vue")])
def test_the_notes_name_files_that_exist(tmp_path, stack):
    lay_starter(stack, tmp_path)
    notes = starter_notes(stack)

    laid = [str(path) for path in tmp_path.rglob("*")]
    named = re.findall(r"`\.?/?([\w/.-]+(?:/|\.(?:py|jsx?|vue|sql|java|sh|txt|json|html|css|properties)))`", notes)
    examples = re.compile(r"FE-01|orders")
    missing = [n for n in named if not examples.search(n) and not any(p.endswith(n.rstrip("/")) for p in laid)]
    assert named and not missing
    assert f"The database is {stack.database}." in notes


def test_the_mirrors_that_policy_names_reach_child_processes(monkeypatch):
    variables = mirror_env(Mirrors(npm="n", pip="p", maven="m"))
    monkeypatch.setattr(os, "environ", variables)
    assert base_env().items() >= variables.items()
    assert mirror_env(Mirrors()) == {}
    assert mirror_env(Mirrors(npm="n", pip="p")) == {"NPM_CONFIG_REGISTRY": "n", "PIP_INDEX_URL": "p"}


@pytest.mark.parametrize("frontend", choices("frontend"))
def test_packages_are_pinned_for_any_mirror_and_platform(frontend):
    files = STARTERS / "frontend" / frontend / "files"
    wanted = json.loads((files / "package.json").read_bytes())
    locked = json.loads((files / "package-lock.json").read_bytes())["packages"]

    for name, version in (wanted["dependencies"] | wanted["devDependencies"]).items():
        assert locked[f"node_modules/{name}"]["version"] == version
    assert not any("resolved" in package for package in locked.values())
    assert "node_modules/@rolldown/binding-darwin-arm64" in locked


def test_the_wheel_holds_every_starter_file(tmp_path):
    subprocess.run([sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", tmp_path, ROOT], check=True)

    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        shipped = set(wheel.namelist())
    files = [file for file in STARTERS.rglob("*") if file.is_file() and file.suffix != ".pyc"]
    assert {str(file.relative_to(STARTERS.parents[1])) for file in files} <= shipped
    assert any(name.endswith("/.npmrc") for name in shipped)
