"""SIGKILL at any point loses no finished work and changes no outcome."""

import re
import shlex
import subprocess
import sys

import pytest

from tests.support.git_build import BRANCH, PROJECT, STATE_BRANCH, UserRepository

KILLER = "tests.support.killer"
# They count the calls that were claimed, and a kill adds to those.
REPORTS = ("sprint-1.md", "final-report.md", "proof.md", "proof.html")


def outcome(repository):
    trees = {name: repository.tree(name) for name in [BRANCH, *repository.tags()]}
    return {
        name: {path: id_ for path, id_ in tree.items() if not path.endswith(REPORTS)} for name, tree in trees.items()
    }


def kills(output):
    return re.findall(r"^killed: (.*)$", output, re.MULTILINE)


def test_a_build_killed_at_every_stage_boundary_ends_the_same_and_repeats_no_agent_call(tmp_path):
    calm, killed = (UserRepository.create(tmp_path / name / "app") for name in ("calm", "killed"))
    calm.build("Notes", "--parallel", "1", agent=["--dead-button"])
    words = ["build", "Notes", "--parallel", "1", "--sandbox", "none", "--agent-command", killed.agent("--dead-button")]
    points = {tuple(point.split()[:3:2]) for point in kills(killed.run("stages", *words, module=KILLER))}

    stages = (
        "planner architect start splitter skeleton routes spec develop verify review gate fix sprint-tests acceptance"
        " scenarios crosscheck precheck"
    )
    assert points >= {
        (moment, stage) for stage in stages.split() for moment in ("claimed", "finished", "folded", "pushed")
    }
    assert killed.agent_calls() == calm.agent_calls()
    assert outcome(killed) == outcome(calm) and len(killed.tags()) == 4


@pytest.mark.parametrize("job", [("develop", "FE-01"), ("verify", "REQ-01"), ("acceptance", "sprint")])
def test_a_publish_killed_before_each_git_command_ends_the_same(build_at, tmp_path, job):
    """One that keeps a patch, one that lands it, and one that writes reports and a tag."""
    killed = build_at(job).deliver()
    calm = killed.copy(tmp_path / "calm").publish()
    points = kills(killed.run("publish", killed.root, module=KILLER))

    assert points[0] == "fetch" and points[-1] == "after the push" and "commit-tree" in points
    assert outcome(killed) == outcome(calm)
    assert killed.publish().state.spent == calm.state.spent
    assert killed.git("rev-list", "--count", STATE_BRANCH) == calm.git("rev-list", "--count", STATE_BRANCH)


def test_the_locks_of_a_git_that_was_killed_do_not_block_the_next_command(build_at, tmp_path):
    build = build_at(("acceptance", "sprint")).deliver()
    for name in (
        f".git/refs/heads/{STATE_BRANCH}",
        ".git/refs/tags/milestone/1/sprint-1",
        ".ciharness/mirror.git/config",
    ):
        (build.root / name).parent.mkdir(parents=True, exist_ok=True)
        (build.root / f"{name}.lock").touch()
    assert build.copy(tmp_path / "next").publish().state.status == "done"


FULL_DISK = """
mount -t tmpfs -o size=16m tmpfs disk && cp -a app disk/ || exit 99
ciharness() {{ {python} -P -m tests.support.scripted_cli "$@" --repo disk/app; echo "status $?"; }}
cat /dev/zero > disk/filler 2> /dev/null
ciharness build --agent-command false
rm disk/filler
ciharness build --agent-command false
"""


def test_a_full_disk_loses_no_finished_stage(build_at, tmp_path):
    build_at(("acceptance", "sprint")).deliver()
    (tmp_path / "disk").mkdir()
    command = [
        "unshare",
        "--map-root-user",
        "--mount",
        "sh",
        "-c",
        FULL_DISK.format(python=shlex.quote(sys.executable)),
    ]
    output = subprocess.run(
        ["env", f"PYTHONPATH={PROJECT}", *command], cwd=tmp_path, capture_output=True, encoding="utf-8", check=True
    )
    assert re.findall(r"status (\d)", output.stdout) in (["2", "0"], ["3", "0"]), output
    assert "No space left on device" in output.stderr and "Traceback" not in output.stderr
