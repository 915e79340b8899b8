"""`init`, `doctor` and the trial."""

import json
import re
import subprocess

import pytest
from typer.testing import CliRunner

from ciharness.cli.main import app
from ciharness.errors import BadInput, MissingTool
from ciharness.github import setup
from ciharness.github.names import RULESET_FILE
from ciharness.github.steps.trial import trial
from ciharness.model.policy import POLICY_FILE, Policy
from ciharness.system.secrets import MODEL_KEY_VARIABLES
from ciharness.system.yaml_file import parse_record
from tests.support.github.pipeline import released_caller

FIRST, SECOND = (f"makers/ciharness@{digit * 40}" for digit in "12")
BUILD, WAKE, _ = setup.WORKFLOWS


@pytest.fixture
def clone(tmp_path, monkeypatch):
    for name in ("GH_TOKEN", "GITHUB_TOKEN", *MODEL_KEY_VARIABLES):
        monkeypatch.delenv(name, raising=False)
    folder = tmp_path / "我的 项目"
    subprocess.run(["git", "init", "--quiet", folder], check=True)
    return folder


def ciharness(command, clone, *options):
    return CliRunner().invoke(app, [command, "--repo", str(clone), *options], catch_exceptions=False)


def test_init_writes_pinned_callers_and_says_what_is_left(clone):
    said = ciharness("init", clone, "--from", FIRST).output
    assert all((clone / name).is_file() for name in setup.FILES)
    assert f"makers/ciharness/.github/workflows/pipeline.yml@{'1' * 40}" in (clone / BUILD).read_text(encoding="utf-8")
    assert all(step in said for step in ("ANTHROPIC_API_KEY", "create and approve", RULESET_FILE, "doctor"))
    assert ciharness("init", clone).output.count("unchanged") == len(setup.FILES)


def test_the_command_that_a_trial_advises_gives_every_workflow_its_source(clone, monkeypatch):
    monkeypatch.setattr(setup, "installed_source", lambda: setup.ActionSource(setup.UNKNOWN_PROJECT, "0" * 40))
    advised = re.search(r"`ciharness init (.*)OWNER/REPO@COMMIT`", ciharness("init", clone, "--trial").output)[1]
    assert "ANTHROPIC_API_KEY" not in ciharness("init", clone, *advised.split(), FIRST).output
    assert not [name for name in setup.TRIAL_FILES if "YOUR_ACCOUNT" in (clone / name).read_text(encoding="utf-8")]


def test_init_keeps_edited_files_and_moves_the_others_to_a_new_commit(clone):
    ciharness("init", clone, "--from", FIRST)
    edited = {POLICY_FILE: b"agent: codex\n\xff", WAKE: (clone / WAKE).read_bytes() + b"# Ours.\n"}
    for name, content in edited.items():
        (clone / name).write_bytes(content)
    (clone / BUILD).write_bytes(b"\xef\xbb\xbf" + (clone / BUILD).read_bytes().replace(b"\n", b"\r\n"))
    assert ciharness("init", clone, "--from", SECOND).output.count("kept") == 2
    assert {name: (clone / name).read_bytes() for name in edited} == edited
    assert setup.source_in(clone / BUILD).ref == "2" * 40


@pytest.mark.parametrize("source", ["", "ciharness", "a/b", "a/b@", "a/b@v1\nrun: x", "https://example.com/a/b@v1"])
def test_init_refuses_a_wrong_source_and_writes_nothing(clone, source):
    with pytest.raises(BadInput, match="OWNER/REPO@REF"):
        ciharness("init", clone, "--from", source)
    assert not (clone / ".github").exists()


@pytest.mark.parametrize(
    ("noted", "called"),
    [
        ({"url": "https://github.com/makers/ciharness.git", "vcs_info": {"commit_id": "1" * 40}}, FIRST),
        ({"url": "ssh://git@github.com/makers/ciharness", "vcs_info": {"commit_id": "1" * 40}}, FIRST),
        ({"url": "https://notgithub.com/makers/ciharness", "vcs_info": {"commit_id": "1" * 40}}, "YOUR_ACCOUNT/"),
        ({}, "YOUR_ACCOUNT/"),
    ],
)
def test_init_calls_the_copy_that_was_installed_and_guesses_no_other(clone, monkeypatch, noted, called):
    class Installed:
        def read_text(self, _name):
            return json.dumps(noted)

    monkeypatch.setattr(setup, "distribution", lambda _: Installed())
    said = ciharness("init", clone).output
    assert f"uses: {called}" in (clone / WAKE).read_text(encoding="utf-8")
    assert ("--from" in said) == (called != FIRST)


def test_the_written_policy_is_the_default_and_its_comments_are_valid_keys():
    text = (setup.TEMPLATES / "policy.yml").read_text(encoding="utf-8")
    assert parse_record(Policy, text.encode(), POLICY_FILE) == Policy()
    every_key = parse_record(Policy, re.sub(r"(?m)^# (?= *[a-z_]+:)", "", text).encode(), POLICY_FILE)
    assert {"models", "oidc", "setup", "services", "app_secrets", "mirrors"} <= every_key.model_fields_set
    for key in ("agent_timeout", "parallel", "stack", "budgets", "runner", "approve_plan"):
        assert getattr(every_key, key) == getattr(Policy(), key)


@pytest.fixture
def examined(new, clone, monkeypatch):
    """Runs `doctor` with someone's token, and gives its exit status and its words on each subject."""
    github, _ = new()
    ciharness("init", clone, "--from", FIRST)
    (clone / POLICY_FILE).write_text("reviewers: [rita, tom]\n", encoding="utf-8")
    subprocess.run(["git", "-C", clone, "remote", "add", "origin", github.clone_url], check=True)
    monkeypatch.setenv("GITHUB_SERVER_URL", github.url)
    monkeypatch.setenv("GITHUB_API_URL", github.api_url)
    # No agent's program may be started from here.
    monkeypatch.setattr("ciharness.agents.claude.Claude.check", lambda _: None)
    monkeypatch.setattr("ciharness.starters.scaffold.check_stack", lambda _: None)

    def run(token):
        monkeypatch.setenv("GH_TOKEN", token)
        done = ciharness("doctor", clone)
        entries = re.findall(r"(?m)^(\w+) +(.+)\n((?: .*\n)*)", done.output)
        return done.exit_code, {
            subject: f"{verdict} {' '.join(more.split())}".strip() for verdict, subject, more in entries
        }

    return github, run


def test_doctor_gives_a_remedy_for_each_fault(examined, clone):
    github, run = examined
    github.actions_may_open_pulls = False
    admin = github.person("octo", "admin")
    status, said = run(admin.token)
    assert status == 2
    assert re.match("fault.*ANTHROPIC_API_KEY.*Secrets and variables", said["secrets"])
    assert re.match("fault.*Allow GitHub Actions", said["Actions may open pull requests"])
    assert re.match("fault.*: tom\\. Give them", said["reviewers"])
    assert re.match(f"fault.*{RULESET_FILE}", said["ruleset"])

    github.actions_may_open_pulls, github.organization_secrets["CLAUDE_CODE_OAUTH_TOKEN"] = True, "dummy"
    github.person("tom", "maintain")
    admin.add_ruleset(json.loads((clone / RULESET_FILE).read_bytes()))
    status, said = run(admin.token)
    assert (status, set(said.values())) == (0, {"ok"})


def test_doctor_says_what_it_could_not_check(examined, clone):
    github, run = examined
    said = run(github.person("alice").token)[1]
    assert said["secrets"].startswith("unchecked") and said["Actions may open pull requests"].startswith("unchecked")
    assert said["workflows on GitHub"] == "ok"

    (clone / POLICY_FILE).write_text("agnet: codex\n", encoding="utf-8")
    (clone / WAKE).unlink()
    status, said = run("")
    assert status == 2 and re.match("fault.*agent", said["policy"]) and "ciharness init" in said["workflow files"]
    assert any(words.startswith("unchecked There is no token") for words in said.values())


def test_doctor_knows_the_free_plan_and_a_user_who_builds_only_on_github(examined, clone, monkeypatch):
    def absent(_):
        raise MissingTool("`claude` was not found on PATH.")

    github, run = examined
    monkeypatch.setattr("ciharness.agents.claude.Claude.check", absent)
    github.private = github.free_plan = True
    github.secrets["ANTHROPIC_API_KEY"], github.roles["tom"] = "dummy", "write"
    status, said = run(github.person("octo", "admin").token)
    assert status == 0 and said["agent, for builds on this machine"].startswith("note `claude`")
    assert re.match("note.*Free plan", said["ruleset"]) and "admins" not in said["ruleset"]

    (clone / BUILD).unlink()
    assert run("")[1]["agent, for builds on this machine"].startswith("fault")


def test_doctor_demands_no_workflows_of_a_repository_with_no_remote(examined, clone):
    _, run = examined
    for name in setup.WORKFLOWS:
        (clone / name).unlink()
    assert run("")[1]["workflow files"].startswith("fault")

    subprocess.run(["git", "-C", clone, "remote", "remove", "origin"], check=True)
    status, said = run("")
    assert status == 0 and said["workflow files"].startswith("note")


def test_doctor_says_when_a_private_copy_cannot_be_called(examined):
    github, run = examined
    said = []
    for github.private, github.others["makers/ciharness"] in ((False, "user"), (True, "none"), (True, "user")):
        said.append(run(github.person("octo", "admin").token)[1]["access to ciharness"])
    assert "public repository cannot" in said[0] and "shares no workflows" in said[1] and said[2] == "ok"


@pytest.mark.parametrize(
    ("policy", "remedy"), [("oidc: {aws_role: arn}", "pipeline-oidc.yml"), ("app_secrets: [PAY]", "secrets.PAY")]
)
def test_doctor_says_what_the_caller_must_grant(examined, clone, policy, remedy):
    (clone / POLICY_FILE).write_text(policy, encoding="utf-8")
    assert re.match(f"fault.*{remedy}", examined[1]("")[1]["workflow files"])


def test_init_moves_a_caller_that_the_release_wrote(clone):
    (clone / BUILD).parent.mkdir(parents=True)
    (clone / BUILD).write_text(released_caller(), encoding="utf-8")
    assert f"updated   {BUILD}" in ciharness("init", clone, "--from", SECOND).output
    assert setup.source_in(clone / BUILD).ref == "2" * 40


def test_with_an_admins_token_init_shows_the_settings_and_then_makes_them(examined, clone, monkeypatch):
    github, doctor = examined
    github.actions_may_open_pulls, github.default_workflow_permissions, github.roles["tom"] = False, "write", "write"
    monkeypatch.setenv("ANTHROPIC_API_KEY", "sk-dummy-0123456789")
    monkeypatch.setenv("GH_TOKEN", github.person("alice").token)
    assert "not an admin's" in ciharness("init", clone, "--yes").output

    monkeypatch.setenv("GH_TOKEN", admin := github.person("octo", "admin").token)
    shown = ciharness("init", clone).output
    assert shown.count("to change") == 4 and not [each for each in github.requests if each.writes]

    said = ciharness("init", clone, "--yes").output
    assert "sk-dummy" not in shown + said and "Settings →" not in said
    assert "changed    the right of Actions to open pull requests" in said
    assert (github.secrets, list(github.labels)) == ({"ANTHROPIC_API_KEY": "sk-dummy-0123456789"}, ["ciharness"])
    assert (github.default_workflow_permissions, doctor(admin)[0]) == ("write", 0)
    assert "to change" not in ciharness("init", clone).output


def test_what_github_refuses_init_is_left_for_the_user_and_the_rest_is_made(examined, clone, monkeypatch):
    github, _ = examined
    github.private = github.free_plan = True
    github.actions_may_open_pulls = github.organization_allows_pulls = False
    monkeypatch.setenv("GH_TOKEN", github.person("octo", "admin").token)
    said, _, left = ciharness("init", clone, "--yes").output.partition("What is left")
    assert "organization does not allow" in said and "Free plan" in said and list(github.labels) == ["ciharness"]
    assert "create and approve" in left and "ANTHROPIC_API_KEY" in left and RULESET_FILE not in left


def test_the_trial_never_calls_a_model(new):
    github, pipeline = new("agent: claude\n")
    assert "model" in pipeline.job(github.person("alice").dispatch("ciharness.yml"), "build", trial).error.cause
    assert not github.issues


def test_the_trial_starts_the_recorded_build(new):
    github, pipeline = new((setup.TEMPLATES / "trial-policy.yml").read_text(encoding="utf-8"))
    run = github.person("alice").dispatch("ciharness.yml")
    run.status = "completed"
    assert not pipeline.job(run, "build", trial).error
    pipeline.run()
    assert (pipeline.state().stack.database, pipeline.state().language) == ("postgres", "zh")


def test_the_trial_reports_what_was_seen(at):
    github, pipeline = at("done")
    github.person("alice").push("main", {POLICY_FILE: "agent: replay\n"})
    summary = pipeline.job(github.person("alice").dispatch("ciharness.yml"), "build", trial).summary
    assert "waves, done" in summary and "| 1 of 1 |" in summary and "3 of 3 tags" in summary
