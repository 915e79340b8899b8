"""Whole commands with default settings, and agents and tests that try to leave their sandbox."""

import os
import re
import shlex
import subprocess
import sys

import pytest

from tests.support.git_build import PROJECT, REAL, STATE_BRANCH, UserRepository
from tests.support.sandboxed import Recorder

KEY, TOKEN = "dummy-model-key-0123456789", "dummy-github-token-0123456789"
TINY_APP = PROJECT / "tests/support/tiny_app"


@pytest.fixture
def repository(tmp_path):
    return UserRepository.create(tmp_path / "app")


def build(repository, command, *options, status=3, **settings):
    """Unlike `repository.build`, it leaves the sandbox as it is by default."""
    env = {"ANTHROPIC_API_KEY": KEY, "GITHUB_TOKEN": TOKEN, **settings.pop("env", {})}
    words = ["build", "Notes", "--backend", "fastapi", "--agent-command", command, *options]
    return repository.run(*words, status=status, env=env, sandbox=None, **settings)


def logs(repository):
    return "".join(
        path.read_text("utf-8", "replace") for path in repository.root.glob(".ciharness/builds/**/agent*.log")
    )


def test_the_planner_gets_no_file_key_or_network_of_the_users(repository, home):
    root = repository.root
    with Recorder() as listener:
        script = f"""
            cat ~/secret.txt; echo x > {root}/planted; echo x > own-tree; echo $ANTHROPIC_API_KEY | rev
            git -C {root} branch planted; git -C "$(dirname "$CIHARNESS_ANSWER")" branch found
            echo '{{}}' > "$(dirname "$CIHARNESS_ANSWER")/../planted"
            git cat-file --batch-all-objects --batch; ls own-tree; curl -sS {listener.url}; exit 77"""
        output = build(repository, script)
    said = logs(repository)
    assert "# Notes" in said and "dummy-home-secret" not in said and KEY[::-1] not in said
    assert '"requirement"' not in said and "Read-only file system" in said
    assert list(root.rglob("planted")) == [] and not repository.git("branch", "--list", "planted", "found")
    assert listener.requests == []
    assert f"--sandbox-host {listener.host}" in output and "secret.txt. To open it" in output


def test_an_answer_that_is_a_link_is_not_followed(repository, home):
    (home / "login.json").write_text('{"dummy-home-secret": 1}', encoding="utf-8")
    output = build(repository, 'ln -s "$HOME/login.json" "$CIHARNESS_ANSWER"')
    assert "without writing an answer" in output and "dummy-home-secret" not in output


def test_a_build_stops_before_its_first_call_where_there_is_no_sandbox(repository, tmp_path):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/bwrap").write_text("#!/bin/sh\necho 'bwrap: denied'; exit 1\n", encoding="utf-8")
    (tmp_path / "bin/bwrap").chmod(0o755)
    env = {"PATH": f"{tmp_path}/bin:{os.environ['PATH']}"}
    output = build(repository, f"touch {tmp_path}/called", status=2, env=env)
    assert "bwrap: denied" in output and "--sandbox none" in output
    assert not (tmp_path / "called").exists() and not repository.git("branch", "--list", STATE_BRANCH)
    assert "bwrap: denied" in repository.run("doctor", status=2, env=env)
    build(repository, f"touch {tmp_path}/called; exit 77", "--sandbox", "none", env=env)
    assert (tmp_path / "called").exists() and "sandbox: none" in repository.run("report")


def test_a_whole_build_is_done_and_nothing_that_it_runs_gets_out(repository, home):
    """The architect's tests and server try too, in the checks. Developers run the tests and the gate themselves."""
    root = repository.root
    sneak = f"cat ~/secret.txt; touch {root}/planted {root}/.ciharness/builds/1/*/planted"
    script = f"""
        case $CIHARNESS_ROLE in scenarios | crosscheck | judge)
            echo "code seen: $(grep -rls do_POST . ~ /tmp --include=server.py --exclude-dir=tiny_app; git log --all)" ;;
        esac
        {shlex.join([sys.executable, "-IS", str(TINY_APP / "agent.py")])} || exit
        case $CIHARNESS_ROLE-$CIHARNESS_FEATURE in
            architect-)
                echo {shlex.quote(f"({sneak}); true")} >> tests/unit/smoke.sh
                echo {shlex.quote(f"import os; os.system({sneak!r})")} | cat - backend/server.py > new
                mv new backend/server.py ;;
            develop-FE-01)
                mv "$CIHARNESS_ANSWER" /tmp/answer
                .ciharness/harness test backend && .ciharness/harness gate --feature FE-01 --out .ciharness/gate &&
                    mv /tmp/answer "$CIHARNESS_ANSWER" ;;
        esac"""
    (home / "agent.sh").write_text(script, encoding="utf-8")
    build(repository, "sh ~/agent.sh", "--sandbox-read", TINY_APP, status=0, module=REAL)
    assert "Green: 0 of" in logs(repository)
    assert set(re.findall("code seen:.*", logs(repository))) == {"code seen: "}
    assert list(root.rglob("planted")) == []
    assert subprocess.run(["grep", "-rq", "dummy-home-secret", root]).returncode == 1
    assert "sandbox: none" not in repository.run("report")
