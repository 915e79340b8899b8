"""What becomes of a person's edit to the plan's files."""

import json

import pytest

from tests.support.git_build import BRANCH, GitBuild
from tests.support.scripted import task

FEATURES, SPEC = "docs/ciharness/1/feature_list.json", "docs/ciharness/1/product-spec.md"


@pytest.fixture
def build(tmp_path):
    return GitBuild.create(tmp_path / "app").begin([task("REQ-01"), task("REQ-02")], approve_plan=True).play()


def halts(build):
    return [halt.kind for halt in build.state.open_halts]


def test_an_edit_is_used(build):
    first, _ = json.loads(build.read(FEATURES))
    text = "\ufeff" + json.dumps([first | {"criteria": ["It is fast.", "It works."]}], indent=4).replace("\n", "\r\n")
    build.commit(BRANCH, {FEATURES: text, SPEC: "Mine.\n"})
    build.publish("approve")
    assert [(f.id, f.criteria) for f in build.state.features.values()] == [("REQ-01", ["It is fast.", "It works."])]
    assert build.state.quotes[0].criteria == ["REQ-01.2"]
    assert (build.state.status, build.read(SPEC)) == ("running", b"Mine.\n")


def test_an_edit_that_cannot_be_used_is_refused_and_stays_until_it_is_given_up(build):
    shown = build.read(FEATURES).decode()
    for text, cause in [(shown[:-9], "cannot be read"), (shown.replace("false", "true"), "`passes` of REQ-01")]:
        build.commit(BRANCH, {FEATURES: text})
        assert halts(build.publish()) == ["plan-approval", "plan-edit"] and cause in build.state.halts[-1].detail
        assert build.read(FEATURES).decode() == text
    assert (halts(build.publish("approve all")), build.read(FEATURES).decode()) == ([], shown)


def test_an_edit_that_an_agent_has_not_seen_is_not_overwritten_in_silence(build):
    build.publish("request-changes Add a search.").play(until=("planner", "planner"))
    commit = build.commit(BRANCH, {SPEC: "Mine.\n"})
    assert "plan-edit" in halts(build.deliver().publish()) and commit[:12] in build.state.halts[-1].detail
