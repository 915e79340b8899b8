"""What must hold of the shipped YAML and of what `init` writes."""

import re
import subprocess
import tomllib

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from ciharness.github import names, setup
from ciharness.github.steps import run
from ciharness.system.secrets import MODEL_KEY_VARIABLES
from tests.support.github import workflow_file
from tests.support.github.act import startup
from tests.support.github.pipeline import SOURCE
from tests.support.paths import ROOT

SHIPPED = {
    path.name: path.read_text(encoding="utf-8") for path in [ROOT / "action.yml", *ROOT.glob(".github/workflows/*")]
}
WRITTEN = {name: setup.rendered(template, SOURCE) for name, template in setup.TRIAL_FILES.items()}
CALLERS = {name: text for name, text in WRITTEN.items() if "/workflows/" in name}
JOBS = workflow_file.parse(SHIPPED["pipeline.yml"])["jobs"]


def steps_of(text):
    document = workflow_file.parse(text)
    holders = [document["runs"]] if "runs" in document else document["jobs"].values()
    return [step for holder in holders for step in holder.get("steps", [holder])]


@pytest.mark.parametrize("name", [*SHIPPED, *CALLERS])
def test_no_expression_stands_in_a_script_and_actions_are_pinned(name):
    for step in steps_of((SHIPPED | CALLERS)[name]):
        assert "${{" not in step.get("run", "")
        assert re.fullmatch(r"\./ciharness|\S+@[0-9a-f]{40}", step.get("uses", "./ciharness"))
        if "actions/checkout" in step.get("uses", ""):
            assert step["with"]["persist-credentials"] is False


def test_legs_only_read_and_only_agents_see_secrets():
    assert {level for name in ("agent", "check") for level in JOBS[name]["permissions"].values()} == {"read"}
    assert [name for name, job in JOBS.items() if "secrets." in str(job)] == ["agent"]
    for text in (SHIPPED["pipeline.yml"], WRITTEN[".github/workflows/ciharness.yml"]):
        assert set(re.findall(r"secrets\.(\w+)", text)) == set(MODEL_KEY_VARIABLES)
    assert "secrets." not in WRITTEN[".github/workflows/ciharness-wake.yml"]


def test_agents_and_checks_get_the_same_services_and_upload_alike():
    agent, check = JOBS["agent"], JOBS["check"]
    assert agent["services"] == check["services"] and agent["steps"][-1] == check["steps"][-1]
    assert all("--health-cmd" in service["options"] for service in check["services"].values())
    assert f"/{run.RESULTS}/" in check["steps"][-1]["with"]["path"]


def test_a_full_quota_stops_an_agent_before_it_is_paid():
    probe, work = JOBS["agent"]["steps"][1:3]
    assert "upload-artifact" in probe["uses"] and not {"if", "continue-on-error"} & {*probe, *work}


@pytest.mark.parametrize("name", CALLERS)
def test_a_caller_grants_what_its_jobs_ask_for(name):
    def called(uses):
        return workflow_file.parse(SHIPPED[uses.partition("@")[0].rpartition("/")[2]])

    assert list(startup.jobs_of(workflow_file.parse(CALLERS[name]), called, {}))


def test_the_form_the_ruleset_and_the_code_agree():
    form = workflow_file.parse(WRITTEN[".github/ISSUE_TEMPLATE/ciharness.yml"])
    assert form["title"].strip() == names.START_TITLE
    assert form["body"][1]["attributes"]["label"] == names.FORM_HEADING
    assert f'"context": "{names.REQUIRED_STATUS}"' in WRITTEN[names.RULESET_FILE]
    assert f"|| '{names.REQUIRED_STATUS}'" in WRITTEN[".github/workflows/ciharness-pass.yml"]


def test_the_actions_pins_meet_every_dependency():
    lines = (ROOT / "action/requirements.txt").read_text(encoding="utf-8").splitlines()
    pins = dict(line.split("==") for line in lines if not line.startswith("#"))
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    for needed in map(Requirement, project["project"]["dependencies"] + project["build-system"]["requires"]):
        assert pins.get(canonicalize_name(needed.name), "0") in needed.specifier, f"Run action/pin.sh for {needed}"


@pytest.mark.parametrize("linter", [["actionlint"], ["zizmor", "--offline", ".github", "action.yml"]])
def test_the_linters_pass(linter, tmp_path):
    subprocess.run(["git", "init", "--quiet", tmp_path], check=True)
    for name, text in WRITTEN.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text, encoding="utf-8")
    for folder in (ROOT, tmp_path):
        command = [word for word in linter if word != "action.yml" or folder == ROOT]
        done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")
        assert done.returncode == 0, done.stdout + done.stderr
