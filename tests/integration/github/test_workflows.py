"""What must hold of the shipped YAML and of what `init` writes."""

import re
import runpy
import subprocess
import sys
import tomllib
from importlib.metadata import distribution, packages_distributions

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from ciharness.cli import step as cli_step
from ciharness.github import caches, names, setup
from ciharness.github.steps import run
from ciharness.system.secrets import MODEL_KEY_VARIABLES
from tests.support.github import workflow_file
from tests.support.github.act import startup
from tests.support.github.pipeline import SOURCE, released_caller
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
        assert re.fullmatch(r"\$/action|\S+@[0-9a-f]{40}", step.get("uses", "$/action"))
        if "actions/checkout" in step.get("uses", ""):
            assert step["with"]["persist-credentials"] is False


def test_the_generated_files_are_up_to_date():
    for path, text in runpy.run_path(str(ROOT / "action/generate.py"))["generated"]().items():
        assert path.read_text(encoding="utf-8") == text, "Run python action/generate.py"


@pytest.mark.parametrize("workflow", ["pipeline.yml", "pipeline-oidc.yml"])
def test_each_job_gets_no_more_than_its_work_needs(workflow):
    document = workflow_file.parse(SHIPPED[workflow])
    oidc = {"id-token"} if "oidc" in workflow else set()
    writes = {"actions", "contents", "issues", "pull-requests", "statuses"}
    allowed = {
        **dict.fromkeys(("plan", "publish"), (writes, "none", set())),
        "alarm": ({"actions", "issues"}, "none", set()),
        "cache": (set(), "write-only", set()),
        "agent": (oidc, "read", {*MODEL_KEY_VARIABLES, names.APP_SECRETS}),
        "check": (set(), "read", {names.APP_SECRETS}),
    }
    for name, job in document["jobs"].items():
        written = {scope for scope, level in job["permissions"].items() if level == "write"}
        secrets = set(re.findall(r"secrets\.(\w+)", str(job)))
        assert (written, job.get("cache-mode", document["cache-mode"]), secrets) == allowed[name.split("-")[0]], name


def test_by_default_a_caller_passes_nothing_but_the_models_keys():
    assert set(re.findall(r"secrets\.(\w+)", WRITTEN[".github/workflows/ciharness.yml"])) <= set(MODEL_KEY_VARIABLES)
    assert "secrets." not in WRITTEN[".github/workflows/ciharness-wake.yml"]


def test_the_workflows_give_the_action_only_inputs_that_it_has():
    action = workflow_file.parse(SHIPPED["action.yml"])
    used = [step for text in SHIPPED.values() for step in steps_of(text) if step.get("uses") == "$/action"]
    assert {name for step in used for name in step["with"]} <= set(action["inputs"])
    assert set(JOBS["plan"]["outputs"]) <= set(action["outputs"])
    assert all(f"/{folder}" in SHIPPED["action.yml"] for folder in (caches.AGENT_FOLDER, caches.PACKAGES_FOLDER))


def test_a_control_job_installs_under_100_mb_and_imports_nothing_else():
    left_out = set((ROOT / "action/not-for-control.txt").read_text(encoding="utf-8").split())
    pinned = re.findall(r"(?m)^([\w-]+)==", (ROOT / "action/requirements.txt").read_text(encoding="utf-8"))
    here = {canonicalize_name(name) for owners in packages_distributions().values() for name in owners}
    files = [file for name in set(pinned) & here - left_out for file in distribution(name).files]
    assert sum(file.size or 0 for file in files) < 80e6

    steps = [cli_step.BUILD_STEPS[name].partition(":")[0] for name in ("wake", "plan", "publish", "trial")]
    script = f"import sys, ciharness.cli.main, {', '.join(steps)}; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], encoding="utf-8").split()
    owners = packages_distributions()
    assert not {canonicalize_name(name) for module in modules for name in owners.get(module, [])} & left_out


def test_agents_and_checks_get_the_same_services_and_upload_alike():
    agent, check = JOBS["agent-1"], JOBS["check-1"]
    assert agent["services"] == check["services"] and agent["steps"][-1] == check["steps"][-1]
    assert all("--health-cmd" in service["options"] for service in check["services"].values())
    assert f"/{run.RESULTS}/" in check["steps"][-1]["with"]["path"]


def test_a_full_quota_stops_an_agent_before_it_is_paid():
    probe, work = JOBS["agent-1"]["steps"][1:3]
    assert "upload-artifact" in probe["uses"] and not {"if", "continue-on-error"} & {*probe, *work}


@pytest.mark.parametrize("name", CALLERS)
def test_a_caller_grants_what_its_jobs_ask_for(name):
    def called(uses):
        return workflow_file.parse(SHIPPED[uses.partition("@")[0].rpartition("/")[2]])

    assert list(startup.jobs_of(workflow_file.parse(CALLERS[name]), called, {}))


def test_the_released_caller_still_starts_and_only_one_that_opts_in_gets_oidc():
    def start(caller):
        called = lambda uses: workflow_file.parse(SHIPPED[uses.partition("@")[0].rpartition("/")[2]])  # noqa: E731
        return {name: permissions for name, _, permissions in startup.jobs_of(workflow_file.parse(caller), called, {})}

    assert "id-token" not in str(start(released_caller()))
    with_oidc = released_caller().replace("pipeline.yml", "pipeline-oidc.yml")
    with pytest.raises(startup.StartupFailure, match="id-token"):
        start(with_oidc)
    jobs = start(with_oidc.replace("      issues: write", "      issues: write\n      id-token: write"))
    assert {name.split("-")[0] for name in jobs if "id-token" in jobs[name]} == {"wave", "agent"}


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


@pytest.mark.parametrize("linter", [["actionlint"], ["zizmor", "--offline", ".github", "action.yml", "action"]])
def test_the_linters_pass(linter, tmp_path):
    subprocess.run(["git", "init", "--quiet", tmp_path], check=True)
    for name, text in WRITTEN.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text, encoding="utf-8")
    for folder in (ROOT, tmp_path):
        command = [word for word in linter if word not in ("action.yml", "action") or folder == ROOT]
        done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")
        assert done.returncode == 0, done.stdout + done.stderr
