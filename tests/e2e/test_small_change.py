"""A bug report on a server-rendered app that lists no pages, with the real checks and browser."""

import shlex
import sys

import yaml

from ciharness.engine.local_repository import LocalRepository
from tests.support.git_build import BRANCH, PROJECT, REAL, UserRepository

SHELF = PROJECT / "tests/support/shelf"
APP = {
    "database": {"engine": "sqlite"},
    "backend": {"run": shlex.join([sys.executable, "server.py"])},
    "tests": {"backend": {"run": "sh tests/run.sh tests/unit"}},
    "checks": {"lint": {"run": "! grep -Hn 'import os' server.py"}},
}


def test_a_change_answers_for_what_it_broke_and_for_nothing_else(tmp_path):
    user = UserRepository.create(tmp_path / "shelf")
    files = {
        "ciharness.app.yml": yaml.safe_dump(APP),
        "server.py": (SHELF / "server.py").read_text(encoding="utf-8"),
        "tests/run.sh": (PROJECT / "tests/support/tiny_app/tests/run.sh").read_text(encoding="utf-8"),
        "tests/unit/sound.sh": "true\n",
        "tests/unit/long_red.sh": "false\n",
        "AGENTS.md": "Never use an ORM.\n",
        ".gitignore": "lib/\n",
    }
    user.commit("main", files)
    agent = shlex.join([sys.executable, "-IS", str(SHELF / "agent.py")])
    user.run("build", "The stock page counts one book too many.", "--agent-command", agent, module=REAL)

    state = LocalRepository(user.root).reader().load("1").state
    assert [run.status for run in state.features["FE-01"].gate_runs] == ["red", "green"]
    assert [finding.finding.name for round_ in state.rounds for finding in round_.findings] == ["Delete"]
    assert state.spent.runs == 5 + len(("fix", "review"))
    assert [path for path in user.tree() if path.startswith("docs/")] == ["docs/ciharness/1/final-report.md"]
    assert user.git("rev-list", "--count", f"main..{BRANCH}") == "5"
    report = user.read("docs/ciharness/1/final-report.md").decode()
    assert [report.count(old) for old in ("Export", "long_red.sh", "checks: lint")] == [1, 1, 1], report
    assert "checked 2" in report and "git ignores lib/counting.py" in report
