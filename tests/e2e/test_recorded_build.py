"""The recorded build, from an issue to a ready pull request under act."""

from contextlib import ExitStack

import pytest

from ciharness.agents.recording import DEMO_RECORDING, load_recording
from ciharness.starters.scaffold import STARTERS
from tests.support.github.act import Runner, fill_caches
from tests.support.github.act.builds import PINS, initialised, services, state_of, statuses, verdicts
from tests.support.isolation import call_isolated

pytestmark = pytest.mark.long


def assert_ready(github):
    state, pull = state_of(github), github.pulls[2]
    assert (state.status, pull.draft, pull.requested_reviewers) == ("done", False, ["rita"]), state.halts
    done = {f"ciharness/req-done/{name}".lower(): "success" for name in state.features}
    assert statuses(github, pull.head_sha) == {"ciharness": "success", **done}
    for name, feature in state.features.items():
        assert github.git.refs()[f"refs/tags/req-done/1/{name}"] == feature.tag_commit
        assert statuses(github, feature.tag_commit)[f"ciharness/req-done/{name}".lower()] == "success"
    assert pull.threads and all(thread.resolved for thread in pull.threads)


def the_recorded_build(folder, caches, engine):
    recording = load_recording(DEMO_RECORDING)
    policy = {"agent": "replay", "reviewers": ["rita"], "stack": recording.stack.model_dump() | {"database": engine}}
    # Where the runner's stand-ins for Python and npm keep what they share between jobs.
    policy |= {"sandbox_read": [str(caches.app_site)], "sandbox_write": [str(folder / "runner/python")]}
    with ExitStack() as stack:
        github = stack.enter_context(initialised(folder, policy))
        runner = Runner(github, folder, caches, services=services(stack, engine))
        github.person("rita")
        github.person("alice").open_issue("待办清单", f"### Requirement / 需求\n\n{recording.requirement}")
        runner.settle()

        assert_ready(github)
        state, pull = state_of(github), github.pulls[2]
        (red,) = [each for each in state.rounds if each.source == "gate"]
        (thread,) = [each for each in pull.threads if red.findings[0].id in each.body]
        assert red.findings[0].id.startswith("dead-control") and thread.path == red.findings[0].file
        fixes = github.git.text("log", "--format=%s", f"{thread.commit}..{pull.head_sha}", "--", thread.path)
        assert f"Fix {red.subject}" in fixes
        assert verdicts(github, red.subject)[:2] == ["red", "green"]
        assert "已完成" in pull.comments[0].body
        assert f"engine: {engine}".encode() in github.git.read(pull.head_sha, "ciharness.app.yml")


def demo_caches():
    requirements, lock = "backend/fastapi/files/requirements.txt", "frontend/react/files/package-lock.json"
    return fill_caches(requirements=[STARTERS / requirements], package_locks=[STARTERS / lock], constraints=PINS)


@pytest.mark.parametrize("engine", ["sqlite", "postgres", "mysql"])
def test_an_issue_becomes_a_ready_pull_request(tmp_path, engine):
    call_isolated(the_recorded_build, tmp_path, demo_caches(), engine, timeout=3600)
