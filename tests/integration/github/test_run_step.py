"""A matrix job: its checks before a paid call, its deadline, and what it prints."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path
from unittest import mock

import psutil
import pytest

from ciharness.agents import claude
from ciharness.github.caches import AGENT_FOLDER
from ciharness.github.steps import run
from ciharness.github.workflow_run import WorkflowRun
from ciharness.model.job import Result
from ciharness.model.policy import POLICY_FILE
from ciharness.system import process

KEY = "sk-dummy-0123456789abcdef"


@pytest.fixture
def planner(at, monkeypatch):
    """Claims the planner's wave under a policy, and gives the environment of its job."""
    monkeypatch.setattr(run, "check_tools", lambda *_: None)

    def claim(**policy):
        github, pipeline = at("started")
        github.person("alice").push("main", {POLICY_FILE: json.dumps(policy)})
        done = pipeline.run(cancel_before="jobs")
        return pipeline, done, pipeline.environment(done.run, "agent", job="planner-planner-w1")

    with mock.patch.dict(os.environ):
        yield claim


def result_in(env):
    return Result.model_validate_json(
        Path(env["RUNNER_TEMP"], run.RESULTS, env["INPUT_JOB"], "result.json").read_bytes()
    )


def run_matrix_job(pipeline, env):
    run.run_matrix_job(WorkflowRun(env, pipeline.patience))


def put_on_path(folder, **scripts):
    """A PATH with these programs, git, a browser and the shell's tools, and so with no real agent."""
    folder.mkdir()
    for name in ("git", "sh", "mkdir", "chmod"):
        (folder / name).symlink_to(process.require(name, ""))
    for name, script in {"chromium": "", **scripts}.items():
        (folder / name).write_text(f"#!/bin/sh\n{script}\n", encoding="utf-8")
        (folder / name).chmod(0o755)
    os.environ["PATH"] = str(folder)


def test_a_missing_key_is_a_halt_with_nothing_spent(planner, tmp_path):
    pipeline, done, env = planner(agent="claude", sandbox="none")
    put_on_path(tmp_path / "bin")
    cached = Path(env["RUNNER_TEMP"], AGENT_FOLDER, "bin")
    cached.mkdir(parents=True)
    (cached / "claude").write_text(f"#!/bin/sh\necho {claude.CLI.minimum}\n", encoding="utf-8")
    (cached / "claude").chmod(0o755)
    run_matrix_job(pipeline, env)
    pipeline.github.add_artifact(
        done.run.id, "planner-planner-w1-t1", {"result.json": result_in(env).model_dump_json()}
    )
    pipeline.publish(done)
    (halt,), spent = pipeline.state().open_halts, pipeline.state().spent
    assert (halt.kind, spent.cost_usd, spent.runs_without_cost) == ("auth", 0, 0) and "ANTHROPIC_API_KEY" in halt.detail


def test_the_agent_is_installed_pinned_through_the_mirror_and_without_the_key(planner, tmp_path):
    pipeline, _, env = planner(agent="claude", sandbox="none", mirrors={"npm": "http://127.0.0.1/npm/"})
    fake_claude = 'mkdir "$4/bin"; echo "echo 0.0.1" > "$4/bin/claude"; chmod +x "$4/bin/claude"'
    put_on_path(
        tmp_path / "bin", npm=f'echo "$* $NPM_CONFIG_REGISTRY $ANTHROPIC_API_KEY" > {tmp_path}/said; {fake_claude}'
    )
    os.environ["ANTHROPIC_API_KEY"] = KEY
    run_matrix_job(pipeline, env)
    said = (tmp_path / "said").read_text(encoding="utf-8")
    assert re.search(r"claude-code@\d+\.\d+\.\d+ http://127.0.0.1/npm/ $", said)
    assert "claude" in result_in(env).failure.detail


def test_near_its_deadline_a_job_stops_cleanly_and_keeps_what_it_has(planner, tmp_path):
    # The alarm rings once the agent is at work, however slow the machine is.
    agent = f"echo thinking; echo $$ > {tmp_path}/pid; kill -ALRM {os.getpid()}; exec sleep 600"
    pipeline, _, env = planner(agent_command=agent, sandbox="none")
    run_matrix_job(pipeline, env)
    assert result_in(env).failure.kind == "timeout"
    assert not psutil.pid_exists(int((tmp_path / "pid").read_text(encoding="utf-8")))
    assert list(Path(env["RUNNER_TEMP"], run.RESULTS).glob("*/agent/prompt.md"))


def test_the_deadline_rings():
    with pytest.raises(run.OutOfTime), run.deadline(0.01):
        process.pause(600)


def test_a_job_that_is_run_again_after_its_wave_does_nothing(planner, tmp_path):
    pipeline, done, env = planner(agent_command=f"touch {tmp_path}/called", sandbox="none")
    pipeline.publish(done)
    run_matrix_job(pipeline, env)
    assert not (tmp_path / "called").exists() and not Path(env["RUNNER_TEMP"], run.RESULTS).exists()


def test_an_agents_words_are_no_workflow_commands_and_hold_no_secret(planner):
    agent = "echo '::add-mask::x'; echo 'a ##[error]b'; echo $ANTHROPIC_API_KEY token=$CIHARNESS_GITHUB_TOKEN.; exit 1"
    _, _, env = planner(agent_command=agent, sandbox="none")
    env |= {"PATH": os.environ["PATH"], "ANTHROPIC_API_KEY": KEY}
    done = subprocess.run([sys.executable, "-m", "ciharness", "step", "run"], env=env, capture_output=True, check=True)
    first, *inside, last = done.stdout.decode().splitlines()
    assert last == f"::{first.removeprefix('::stop-commands::')}::" and "::add-mask::x" in inside and not done.stderr
    assert "[redacted] token=." in inside
    assert not [
        path for path in Path(env["RUNNER_TEMP"]).rglob("*") if path.is_file() and KEY.encode() in path.read_bytes()
    ]
