"""Builds that the first release left unfinished go on to done. The samples are from `git fast-export`."""

import pytest

from ciharness.system.git import git
from tests.support.git_build import GitBuild
from tests.support.paths import ROOT


@pytest.mark.parametrize(("status", "rulings"), [("running", []), ("halted", ["approve"])])
def test_it_goes_on_to_done_and_says_that_it_has_no_scenarios(tmp_path, status, rulings):
    git(tmp_path, "init", "--quiet", "--initial-branch=main")
    git(tmp_path, "fast-import", "--quiet", stdin=(ROOT / f"tests/formats/1-builds/{status}.export").read_bytes())
    build = GitBuild(tmp_path)
    assert build.state.status == status
    calls, tags = build.state.spent.runs, build.state.tags
    if rulings:
        build.publish(*rulings)

    assert build.play().state.status == "done"
    assert tags.items() <= build.state.tags.items()
    assert build.state.features["REQ-01"].answers == {"spec": 1, "develop": 1, "review": 1}, "paid work is not redone"
    assert build.state.spent.runs > calls
    assert b"This build has no scenarios" in build.read("docs/ciharness/1/final-report.md")
