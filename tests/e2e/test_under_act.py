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
from tests.support.isolation import call_isolated
from tests.support.paths import ROOT

TINY_APP = ROOT / "tests/support/tiny_app"


def a_build_with_every_ruling(folder, caches):
    agent = shlex.join([sys.executable, str(TINY_APP / "agent.py"), "--dead-button", "--useless-fixes=9"])
    policy = {"agent_command": f"echo $ANTHROPIC_API_KEY; {agent}", "approve_plan": True, "reviewers": ["rita"]}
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
        wake, ruling, fix = runner.run(), runner.run(), runner.run()
        assert (wake.job_ids, ruling.job_ids) == (["wake"], ["plan", "publish"]), ruling.log
        assert fix.job_ids == ["plan", "agent", "publish"], fix.log
        handed = zipfile.ZipFile(io.BytesIO(github.artifacts[-1].archive))
        prompt = handed.read("agent/prompt.md").decode()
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
        assert b"[redacted]" in kept and KEY.encode() not in kept


@pytest.mark.long
def test_an_issue_goes_through_halts_and_rulings_on_postgres(tmp_path):
    call_isolated(a_build_with_every_ruling, tmp_path, fill_caches(constraints=PINS), timeout=3600)


def a_dispatch_that_halts(folder, caches):
    # With no answer from the planner, the first halt comes after the fewest waves.
    policy = {"agent_command": "true", "reviewers": ["rita"], "stack": {"backend": "fastapi"}}
    with initialised(folder, policy) as github:
        runner, rita = Runner(github, folder, caches), github.person("rita")
        github.person("alice").dispatch("ciharness.yml", {"requirement": "Keep notes."})
        runner.settle()
        assert [halt.subject for halt in state_of(github).open_halts] == ["planner"]
        assert (github.pulls[2].draft, github.pulls[2].requested_reviewers) == (True, ["rita"])

        github.advance(seconds=2)
        rita.review(2, "APPROVE")
        runs = [runner.run().job_ids for _ in range(3)]
        assert runs == [["wake"], ["plan", "publish"], ["plan", "agent", "publish"]]
        assert [(ruling.author, ruling.effect) for ruling in state_of(github).rulings] == [("rita", "applied")]


def test_a_dispatch_halts_and_goes_on_after_an_approving_review(tmp_path):
    call_isolated(a_dispatch_that_halts, tmp_path, fill_caches(constraints=PINS), timeout=1800)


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
