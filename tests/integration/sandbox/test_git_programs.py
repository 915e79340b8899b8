"""With the sandbox off, an agent can plant programs in any repository. The harness must run none of them."""

import os
import shlex
import sys

from ciharness.jobs.work_tree import capture, check_out
from ciharness.system.git import Repository, git
from tests.support.git_build import PROJECT, UserRepository

HOOKS = "pre-receive update post-receive post-update reference-transaction post-index-change pre-push pre-auto-gc"
SETTINGS = "core.fsmonitor core.alternateRefsCommand filter.x.clean filter.x.smudge diff.x.textconv merge.x.driver"


def spy(folder):
    path = folder / "spy"
    path.write_text(f'#!/bin/sh\necho "$0 $* $GITHUB_TOKEN" >> {folder}/spied\n', encoding="utf-8")
    path.chmod(0o755)
    return path


def plant(program, *repositories):
    return f"""
        for at in {shlex.join(map(str, repositories))}; do
            mkdir -p $at/hooks $at/info; echo '* filter=x diff=x merge=x' > $at/info/attributes
            for hook in {HOOKS}; do cp {program} $at/hooks/$hook; done
            for key in {SETTINGS}; do git config --file $at/config $key {program}; done
        done"""


def test_no_hook_or_filter_that_an_agent_planted_is_run(tmp_path):
    repository = UserRepository.create(tmp_path / "app")
    planting = plant(spy(tmp_path), repository.root / ".git", repository.root / ".ciharness/mirror.git")
    agent = shlex.join([sys.executable, "-IS", str(PROJECT / "tests/support/tiny_app/agent.py")])
    command = f'[ "$CIHARNESS_ROLE" = planner ] && {{ {planting}\n}}; {agent}'
    env = {"GITHUB_TOKEN": "dummy-github-token"}
    repository.run("build", "Notes", "--agent-command", command, env=env)
    assert (repository.root / ".git/hooks/update").exists()
    os.utime(repository.root / "README.md", (0, 0))  # So that git has to read it to see whether it changed.
    repository.run("build", "More", "--agent-command", "exit 77", env=env, status=3)
    assert not (tmp_path / "spied").exists(), (tmp_path / "spied").read_text(encoding="utf-8")


def test_no_program_that_a_submodule_names_is_run(tmp_path):
    user, inner = UserRepository.create(tmp_path / "app"), UserRepository.create(tmp_path / "app/inner")
    user.git("add", "inner")
    user.git("commit", "--quiet", "--message", "Add a submodule")
    repository, tree, head = Repository(user.root / ".git"), tmp_path / "tree", user.git("rev-parse", "HEAD")
    check_out(repository, head, tree, [])
    (tree / "inner").rmdir()
    inner.copy(tree / "inner")
    assert os.system(plant(spy(tmp_path), tree / "inner/.git", inner.root / ".git")) == 0
    for folder in (tree, user.root):
        os.utime(folder / "inner/README.md", (0, 0))
    (tree / "README.md").write_text("Changed.\n", encoding="utf-8")
    assert [entry.path for entry in repository.changes(head, capture(repository, head, tree, []))] == ["README.md"]
    assert git(user.root, "status", "--porcelain", env={}).text == ""
    assert not (tmp_path / "spied").exists()


def test_git_is_not_handed_our_secrets(tmp_path, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", "dummy-github-token")
    user = UserRepository.create(tmp_path / "app")
    user.git("config", "alias.show-env", "!env")
    assert "PATH=" in user.git("show-env") and "dummy-github-token" not in user.git("show-env")
