"""The rig takes a toy project's workflows through act."""

import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.github import StandIn
from tests.support.github.act import Runner, fill_caches
from tests.support.isolation import call_isolated

TOY = Path(__file__).with_name("toy")
START = ".github/workflows/start.yml"


def toy_repository(folder):
    root = TOY / "repository"
    return StandIn(folder, {str(path.relative_to(root)): path.read_bytes() for path in root.rglob("*.yml")})


def from_an_issue_until_quiet(folder, caches):
    with toy_repository(folder) as github:
        github.secrets["KEY"] = "dummy"
        runner = Runner(github, folder, caches, services={"postgres": 6543})
        alice = github.person("alice")
        alice.open_issue("需求", labels=["starts nothing"])
        first, second = runner.settle()

        assert first.job_ids == ["part", "part", "publish"], first.log
        parts = {job.matrix["id"]: job for job in first.jobs[:2]}
        assert [parts[name].summary for name in "ab"] == ["main port=6543 key=5\n", "main port= key=5\n"], parts
        assert "answered 403" in parts["a"].log, first.log
        downloaded = first.job("publish").summary.split()
        assert downloaded == ["in/both/result-a/result", "in/both/result-b/result", "in/one/result"], downloaded

        (copy,) = [each for each in github.artifacts if each.run_id == second.run.id]
        assert [each.body for each in github.issues[1].comments] == [f"{copy.id} failure"], second.log
        assert list(github.tokens) == [alice.token]

        alice.rerun(first.run)
        cut_short = runner.run(skip={"publish"})
        assert (cut_short.job_ids, cut_short.run.conclusion, runner.queued) == (["part", "part"], "cancelled", [])


def runs_that_fail(folder, caches):
    with toy_repository(folder) as github:
        runner = Runner(github, folder, caches, real_installs=True)
        alice = github.person("alice")
        alice.push("main", {START: github.git.read("main", START).replace(b"actions: write", b"actions: read")})
        alice.open_issue("需求")
        refused = runner.run()
        assert refused.conclusion == "startup_failure" and "'actions: write'" in refused.log, refused.log

        alice.push("work", {"a.txt": "a"})
        number = alice.open_pull("work")
        pull = github.pulls[number]
        github.person("bob").review(number, "APPROVE")
        look = runner.run().job("look")
        assert look.summary.split() == ["bob", "approved", "refs/pull/2/merge", "1", pull.merge_sha], look.log
        assert look.result == "failure" and "denied to github-actions[bot]" in look.log, look.log


@pytest.mark.parametrize("scenario", [from_an_issue_until_quiet, runs_that_fail])
def test_toy_workflows(tmp_path, scenario):
    project = Path(shutil.copytree(TOY / "project", tmp_path / "toy"))
    subprocess.run(["git", "init", "--quiet", project], check=True)
    call_isolated(scenario, tmp_path, fill_caches(project=project))
