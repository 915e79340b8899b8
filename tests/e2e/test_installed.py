"""The package as users get it: in a fresh virtual environment, away from the checkout."""

import json
import shutil
import subprocess
import sys
import zipfile

import pytest

from ciharness.system.process import base_env
from tests.support.paths import ROOT


def run(*command, cwd, status=0):
    done = subprocess.run(command, cwd=cwd, env=base_env(), capture_output=True, encoding="utf-8", timeout=1500)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """A repository with the checkout's files as they are now."""
    folder = tmp_path_factory.mktemp("project")
    for name in run("git", "ls-files", "-z", "-co", "--exclude-standard", cwd=ROOT).split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(ROOT / name, folder / name)
    run("git", "init", "--quiet", cwd=folder)
    run("git", "add", "--all", cwd=folder)
    run("git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "-qm", "All", cwd=folder)
    return folder


@pytest.fixture(scope="module")
def home(tmp_path_factory, project):
    folder = tmp_path_factory.mktemp("installed") / "我的 项目"
    folder.mkdir()
    run(sys.executable, "-m", "venv", "venv", cwd=folder)
    pins = ROOT / "action/requirements.txt"
    run("venv/bin/python", "-m", "pip", "install", "--no-compile", "-c", pins, f"git+{project.as_uri()}", cwd=folder)
    return folder


@pytest.fixture(scope="module")
def demo(home):
    return run("venv/bin/ciharness", "demo", "--dir", "演示 1", cwd=home)


def test_the_wheel_holds_every_file_of_the_package(project, tmp_path):
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", tmp_path, project, cwd=tmp_path)
    with zipfile.ZipFile(next(tmp_path.glob("ciharness-*.whl"))) as wheel:
        packed = {name for name in wheel.namelist() if name.startswith("ciharness/")}
    assert packed == set(run("git", "ls-files", cwd=project / "src").splitlines())


def test_the_demo_says_what_is_replayed_and_how_to_go_on(demo):
    for said in ("replayed", "planted", "report.html", "start-dev.sh"):
        assert said in demo


def test_the_demo_finds_and_mends_the_planted_defect(home, demo):
    app = home / "演示 1/app"
    status = json.loads(run(home / "venv/bin/ciharness", "status", "--json", cwd=app))
    assert status["status"] == "done"
    assert all(feature["passes"] for feature in status["features"])
    tags = run("git", "tag", "--list", "req-done/*", cwd=app).split()
    assert tags == ["req-done/1/FE-01", "req-done/1/FE-02", "req-done/1/REQ-01"]

    verdicts = [json.loads(path.read_bytes()) for path in home.glob("演示 1/evidence/1/*-behavior-*/*/verdict.json")]
    (red,) = [verdict for verdict in verdicts if verdict["status"] != "green"]
    (finding,) = [finding for finding in red["findings"] if finding["severity"] == "hard"]
    assert finding["kind"] == "dead-control"
    testid = finding["selector"].removeprefix("[data-testid=").removesuffix("]")
    assert testid in run("git", "show", f"req-done/1/{red['feature']}:{finding['file']}", cwd=app)


def test_a_scenario_catches_the_wrong_count(home, demo):
    state = json.loads(run("git", "show", "ciharness/state/1:build-state.json", cwd=home / "演示 1/app"))
    (caught,) = [each for each in state["rounds"] if each["source"] == "scenario"]
    assert (caught["subject"], [finding["scenario"] for finding in caught["findings"]]) == ("REQ-01", ["S-07"])
    assert {each["last_run"]["status"] for each in state["scenarios"].values()} == {"passed"}


def test_the_gate_runs_alone_on_the_demo_s_app(home, demo):
    run(home / "venv/bin/ciharness", "gate", "--feature", "FE-02", "--out", home / "证据", cwd=home / "演示 1/app")
    assert json.loads((home / "证据/FE-02/verdict.json").read_bytes())["status"] == "green"


def test_init_writes_its_templates(home):
    run("git", "init", "--quiet", "新 仓库", cwd=home)
    run("venv/bin/ciharness", "init", "--repo", "新 仓库", "--from", f"octo/ciharness@{'a' * 40}", cwd=home)
    assert "a" * 40 in (home / "新 仓库/.github/workflows/ciharness.yml").read_text(encoding="utf-8")
