"""The policy, the work tree and the options: nothing that a user gave is dropped in silence."""

import pytest

from ciharness.cli.overrides import overridden
from ciharness.engine.local_repository import LocalRepository
from ciharness.model.policy import POLICY_FILE, Policy


def write(repository, name, text):
    (repository.root / name).parent.mkdir(exist_ok=True)
    (repository.root / name).write_text(text, encoding="utf-8")


@pytest.mark.parametrize("name", [".github/ciharness.yaml", ".github/CIHarness.yml", "CIHarness.yml", ".ciharness.yml"])
def test_a_policy_under_nearly_the_right_name_is_refused_by_name(repository, name):
    write(repository, name, "budgets: {cost_usd: 5}\n")
    said = repository.build("Notes", status=2)
    assert name in said and POLICY_FILE in said
    assert repository.agent_calls() == []


def test_the_app_file_and_a_workflow_are_no_near_misses(repository):
    write(repository, POLICY_FILE, "budgets: {cost_usd: 5}\n")
    write(repository, "ciharness.app.yml", "{}\n")
    write(repository, ".github/workflows/ciharness.yml", "{}\n")
    assert LocalRepository(repository.root).policy().budgets.cost_usd == 5


def test_uncommitted_files_are_named_first_without_running_the_repositorys_programs(repository, tmp_path):
    repository.commit("main", {".gitattributes": "*.md filter=planted\n", ".gitignore": "*.log\n"})
    for key in ("filter.planted.clean", "core.fsmonitor"):
        repository.git("config", key, f"touch {tmp_path / 'ran'}")
    for name in ("README.md", "docs/草稿.txt", "debug.log"):
        write(repository, name, "# Noted\n")
    write(repository, POLICY_FILE, "budgets: {runs: 1}\n")
    first = repository.build("Notes", status=3).splitlines()[0]
    assert first == "The build will not see these uncommitted files: README.md, docs/草稿.txt."
    assert not (tmp_path / "ran").exists()


def test_a_file_that_is_given_to_the_build_is_not_called_unseen(repository):
    for name in ("requirement.md", "draft.txt"):
        write(repository, name, "Notes\n")
    write(repository, POLICY_FILE, "budgets: {runs: 1}\n")
    first = repository.build("--file", str(repository.root / "requirement.md"), status=3).splitlines()[0]
    assert first == "The build will not see these uncommitted files: draft.txt."


def test_going_on_keeps_the_agent_and_names_a_changed_model(repository):
    write(repository, POLICY_FILE, "budgets: {runs: 1}\nmodel: small\n")
    repository.build("Notes", status=3)
    repository.run("rule", "approve", status=0)
    write(repository, POLICY_FILE, "model: large\n")
    said = repository.run("build", status=3)
    assert "As in its last run: --agent-command" in said and "`model` was small, and is now large." in said
    assert len(repository.agent_calls()) == 2


def test_flags_do_not_make_the_default_cap_on_tokens_a_chosen_one():
    policy = overridden(Policy(budgets={"runs": 5}), {"agent": "codex", "stack": {"backend": "fastapi"}})
    assert (policy.budgets.model_fields_set, policy.stack.backend) == ({"runs"}, "fastapi")
