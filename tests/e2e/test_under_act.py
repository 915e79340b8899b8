"""The shipped YAML and what `init` writes, run by act against the stand-in. The app, browser and database are real."""

import io
import re
import shlex
import sys
import zipfile
from contextlib import ExitStack

import pytest

from tests.support.github.act import Runner, fill_caches
from tests.support.github.act.builds import KEY, PINS, initialised, services, state_of, statuses, verdicts
from tests.support.github.pipeline import BUILD, Pipeline, posts, released_caller
from tests.support.isolation import call_isolated
from tests.support.paths import ROOT

TINY_APP = ROOT / "tests/support/tiny_app"


def a_build_with_every_ruling(folder, caches):
    agent = shlex.join([sys.executable, str(TINY_APP / "agent.py"), "--dead-button", "--useless-fixes=9"])
    policy = {"agent_command": f"echo $ANTHROPIC_API_KEY; {agent}", "approve_plan": True, "reviewers": ["rita"]}
    policy["sandbox_read"] = [str(TINY_APP), sys.prefix]
    policy["stack"] = {"backend": "fastapi", "database": "postgres"}
    with ExitStack() as stack:
        github = stack.enter_context(initialised(folder, policy))
        runner = Runner(github, folder, caches, services=services(stack, "postgres"))
        rita = github.person("rita")
        github.person("alice").open_issue("[ciharness] Notes", "Keep notes, and count them.")
        runner.settle()
        pull = github.pulls[2]
        assert [halt.kind for halt in state_of(github).open_halts] == ["plan-approval"]
        assert (pull.draft, pull.requested_reviewers) == (True, ["rita"])

        github.advance(seconds=2)
        rita.review(2, "APPROVE")
        runner.settle()
        assert [halt.kind for halt in state_of(github).open_halts] == ["gate-rounds"], state_of(github).halts
        assert statuses(github, pull.head_sha)["ciharness"] == "failure"
        assert "refs/tags/req-done/1/FE-01" not in github.git.refs()
        assert verdicts(github, "FE-01") == ["red"] * 3
        (finding,) = state_of(github).features["FE-01"].findings

        rita.review(2, "REQUEST_CHANGES", "Try once more.")
        runner.settle()
        assert [halt.kind for halt in state_of(github).open_halts] == ["gate-rounds"], state_of(github).halts
        fix = [each for each in github.artifacts if each.name.startswith("FE-01-fix-")][2]
        prompt = zipfile.ZipFile(io.BytesIO(fix.archive)).read("agent/prompt.md").decode()
        assert "Try once more." in prompt and "FE-01-behavior-r3-a1" in prompt

        rita.comment(2, f"/ciharness waive {finding.id} Nobody needs the count.")
        runner.settle()
        state = state_of(github)
        assert (state.status, pull.draft, verdicts(github, "FE-01")[-1]) == ("done", False, "green"), state.halts
        assert statuses(github, pull.head_sha)["ciharness"] == "success"
        assert b"engine: postgres" in github.git.read(pull.head_sha, "ciharness.app.yml")

        rita.review(2, "APPROVE")
        rita.merge(2)
        assert github.issues[1].state == "closed"
        archives = [zipfile.ZipFile(io.BytesIO(each.archive)) for each in github.artifacts]
        kept = b"".join(archive.read(name) for archive in archives for name in archive.namelist())
        assert b"ciharness-stand-in-" in kept and KEY.encode() not in kept


@pytest.mark.long
def test_an_issue_goes_through_halts_and_rulings_on_postgres(tmp_path):
    call_isolated(a_build_with_every_ruling, tmp_path, fill_caches(constraints=PINS), timeout=3600)


def a_whole_build(folder, caches):
    agent = shlex.join([sys.executable, str(TINY_APP / "agent.py")])
    policy = {"agent_command": agent, "approve_plan": True, "stack": {"backend": "fastapi"}}
    policy |= {"sandbox_read": [str(TINY_APP), sys.prefix], "setup": ["test -f .nvmrc"]}
    with initialised(folder, policy) as github:
        runner, alice = Runner(github, folder, caches, private=True), github.person("alice")
        alice.push("main", {".nvmrc": "v20.19.1\n", BUILD: released_caller()})
        alice.dispatch("ciharness.yml", {"requirement": "Keep notes, and count them."})
        runner.settle()
        pull = github.pulls[2]
        assert [halt.kind for halt in state_of(github).open_halts] == ["plan-approval"], state_of(github).halts
        assert (pull.draft, pull.requested_reviewers) == (True, ["alice"])

        github.advance(seconds=2)
        alice.review(2, "APPROVE")
        runner.settle()
        state = state_of(github)
        assert (state.status, pull.draft, verdicts(github, "FE-01")[-1]) == ("done", False, "green"), state.halts
        assert statuses(github, pull.head_sha)["ciharness"] == "success"

        jobs = [job for outcome in runner.outcomes for job in outcome.jobs]
        assert sum(job.id.startswith("publish-") for job in jobs) == state.wave
        assert "alarm" not in [job.id for job in jobs]
        gate = next(job for job in jobs if "-behavior-" in job.matrix.get("id", ""))
        assert gate.id.startswith("check-") and "Set up Node 20.19.1" in gate.log, gate.log
        assert "Cache restored from key: ciharness-tools-" in gate.log, gate.log
        assert not any("Cache restored" in job.log or "denied" in job.log for job in jobs if not job.matrix)


def test_a_private_copy_takes_a_dispatch_through_a_ruling_to_done(tmp_path):
    call_isolated(a_whole_build, tmp_path, fill_caches(constraints=PINS), timeout=3600)


def a_runner_that_gets_no_python(folder, caches):
    with initialised(folder, {}) as github:
        runner = Runner(github, folder, caches)
        github.person("alice").open_issue("[ciharness] 便签", "做一个便签应用。")
        pipeline = Pipeline(github, folder)
        pipeline.settle(until=pipeline.state, waves=0)
        runner.broken.touch()
        runs = runner.settle(allow_failure=True)
        assert [run.job_ids for run in runs] == [["plan", "alarm"]] * 2, runs[0].log
        (comment,) = posts(github.issues[1], "alarm")
        assert "自动重试" in comment and f"/actions/runs/{runs[0].run.id})" in comment

        github.person("alice").dispatch("ciharness.yml", {"build": str(github.person("alice").open_issue("Tags"))})
        runner.settle(allow_failure=True)
        assert "could not start" in posts(github.issues[3], "alarm")[0]


def test_a_job_that_fails_before_python_starts_is_reported_and_tried_once_more(tmp_path):
    call_isolated(a_runner_that_gets_no_python, tmp_path, fill_caches(constraints=PINS), timeout=1800)


def an_ordinary_pull_request(folder, caches):
    example = re.search(r"(?s)```yaml\n(name: gate\n.*?)```", (ROOT / "docs/github.md").read_text(encoding="utf-8"))[1]
    page = "<title>Page</title><h1>Hello</h1><button data-testid=greet onclick='{}'>Greet</button>"
    app_file = "frontend:\n  run: python3 -m http.server $PORT --bind 127.0.0.1\nfeatures:\n  FE-01: {routes: [/]}\n"
    with initialised(folder, {}) as github:
        runner, alice = Runner(github, folder, caches, real_installs=True), github.person("alice")
        files = {".github/workflows/gate.yml": example.replace("OWNER/ciharness@COMMIT", Runner.SOURCE)}
        alice.push("work", files | {"ciharness.app.yml": app_file, "index.html": page})
        alice.open_pull("work")
        jobs = {job.id: job for outcome in runner.settle(allow_failure=True) for job in outcome.jobs}

        assert {name: job.result for name, job in jobs.items()} == {"pass": "success", "gate": "failure"}
        assert "Greet" in jobs["gate"].summary, jobs["gate"].log
        assert re.search(r"::error title=FE-01%3A dead-control-\w+,file=index.html", jobs["gate"].log), jobs["gate"].log
        (evidence,) = github.artifacts
        assert "FE-01/report.html" in zipfile.ZipFile(io.BytesIO(evidence.archive)).namelist()


def test_the_action_installs_itself_and_gates_any_pull_request(tmp_path):
    call_isolated(an_ordinary_pull_request, tmp_path, fill_caches(constraints=PINS), timeout=1800)
