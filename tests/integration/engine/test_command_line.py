"""`build`, `status`, `rule` and `report` as people use and misuse them."""

import json
import os
import shlex
import shutil
import signal
import time

import psutil
import pytest

from ciharness.flow.start import MAX_REQUIREMENT_BYTES
from ciharness.model.state import STATE_FILE
from tests.support.git_build import BRANCH, REAL, STATE_BRANCH, UserRepository

ASCII_LOCALE = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
REQUIREMENT = "做一个记事本：可以新增笔记。"


@pytest.fixture(scope="module")
def finished_once(tmp_path_factory):
    repository = UserRepository.create(tmp_path_factory.mktemp("finished") / "app")
    repository.build("Notes")
    return repository


@pytest.fixture
def finished(finished_once, tmp_path):
    return finished_once.copy(tmp_path / "app")


def assert_nothing_was_started(repository):
    assert repository.agent_calls() == [] and repository.git("branch", "--list", "ciharness/*") == ""


def test_a_whole_build_with_chinese_names_in_a_real_browser_leaves_uncommitted_changes_alone(tmp_path):
    repository = UserRepository.create(tmp_path / "我的 项目" / "记事 本", branch="主干#1")
    (repository.root / "README.md").write_text("Staged.\n", encoding="utf-8")
    repository.git("add", "README.md")
    (repository.root / "README.md").write_text("Not staged.\n", encoding="utf-8")
    (repository.root / "需求 一.md").write_text(REQUIREMENT, encoding="utf-8")
    before = [repository.git(*words) for words in (["status", "--short", "--branch"], ["diff"], ["diff", "--cached"])]

    output = repository.build("--file", "需求 一.md", agent=["--dead-button"], module=REAL)

    assert "dead-control" in output and "frontend/notes.js" in output
    page = repository.status()["features"][1]
    assert (page["gate_runs"], page["stage"], page["cost_usd"]) == (["red", "green"], "accepted", None)
    assert "req-done/1/FE-01" in repository.tags() and repository.read("README.md") == b"# Notes\n"
    assert REQUIREMENT in repository.run("report") and "未知" in repository.run("report")
    assert [
        repository.git(*words) for words in (["status", "--short", "--branch"], ["diff"], ["diff", "--cached"])
    ] == before


def test_a_branch_in_the_way_of_ours_is_named(repository):
    repository.git("branch", "ciharness")
    assert "Rename or delete that branch" in repository.build("Notes", status=2)
    assert repository.agent_calls() == []


def test_a_patch_that_holds_a_key_is_thrown_away(repository):
    key = "sk-dummy-0123456789abcdef"
    command = f"echo $ANTHROPIC_API_KEY > .env.production; {repository.agent()}"
    output = repository.run("build", "Notes", "--agent-command", command, env={"ANTHROPIC_API_KEY": key}, status=3)
    assert "held a key" in output and key not in output + repository.git("log", "--all", "--patch")


def test_a_chinese_requirement_folder_and_branch_work_under_an_ascii_locale(tmp_path):
    repository = UserRepository.create(tmp_path / "a b" / "记事 本", branch="主干")
    (tmp_path / "requirement").write_bytes(f"\ufeff{REQUIREMENT}\r\n".encode())
    repository.build("--file", tmp_path / "requirement", env=ASCII_LOCALE)
    assert repository.read("docs/ciharness/1/requirement.md") == f"{REQUIREMENT}\n".encode()
    assert REQUIREMENT in repository.run("report", env=ASCII_LOCALE)
    assert "Going on with build 1" in repository.build(REQUIREMENT, env={"LC_ALL": "C"})
    assert "Use a UTF-8 locale" in repository.build(REQUIREMENT, env=ASCII_LOCALE, status=2)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"\xef\xbb\xbf \r\n", "empty"),
        (b"a" * (MAX_REQUIREMENT_BYTES + 1), "1 MB|1,048,576|1024"),
        (REQUIREMENT.encode("gbk"), "UTF-8"),
    ],
    ids=["empty", "huge", "not UTF-8"],
)
def test_a_bad_requirement_is_refused_before_any_call(repository, tmp_path, data, cause):
    (tmp_path / "requirement").write_bytes(data)
    output = repository.build("--file", tmp_path / "requirement", status=2, module=REAL)
    assert any(word in output for word in cause.split("|")), output
    assert_nothing_was_started(repository)


def test_a_requirement_of_exactly_the_limit_reaches_the_planner(repository, tmp_path):
    (tmp_path / "requirement").write_text("汉a" * (MAX_REQUIREMENT_BYTES // 4), encoding="utf-8")
    command = f"wc -c > {shlex.quote(str(tmp_path / 'size'))}; exit {os.EX_NOPERM}"
    output = repository.run("build", "--file", tmp_path / "requirement", "--agent-command", command, status=3)
    assert int((tmp_path / "size").read_text(encoding="utf-8")) > MAX_REQUIREMENT_BYTES
    assert "Mend the key" in output and "Agent calls: 1." in output


def test_a_folder_that_is_no_repository_is_refused(repository):
    shutil.rmtree(repository.root / ".git")
    assert "git init" in repository.build("Notes", status=2, module=REAL)
    assert [path.name for path in repository.root.iterdir()] == ["README.md"]


@pytest.mark.parametrize("missing", ["node", "browser", "agent"])
def test_a_missing_tool_is_named_before_any_call(repository, tmp_path, missing):
    (tools := tmp_path / "bin").mkdir()
    for name in {"git", "python3", "node", "npm"} - {missing}:
        (tools / name).symlink_to(shutil.which(name))
    env = {"PATH": str(tools), "CIHARNESS_BROWSER": "", "PLAYWRIGHT_BROWSERS_PATH": str(tools)}
    agent = ["--agent", "claude"] if missing == "agent" else ["--agent-command", repository.agent()]
    output = repository.run("build", "Notes", "--backend", "fastapi", *agent, env=env, status=2, module=REAL)
    assert {"node": "node", "browser": "chromium", "agent": "claude"}[missing] in output.lower()
    assert_nothing_was_started(repository)


def test_an_agent_that_crashes_is_a_halt_that_keeps_the_finished_work_and_a_ruling_resumes_it(repository):
    crashing = f'[ "$CIHARNESS_ROLE" != splitter ] || {{ echo "Out of ideas."; exit 9; }}; {repository.agent()}'
    output = repository.run("build", "Notes", "--agent-command", crashing, status=3)
    for part in ("H1: splitter", "failed three times", "Out of ideas.", "Evidence: ", "ciharness rule approve H1"):
        assert part in output
    assert "Halt H1" in repository.build(status=3)
    assert "take turns" in repository.build("Another app", status=2)
    assert "No such halt" in repository.run("rule", "approve", "H2", status=2)
    assert "Recorded: approve H1." in repository.run("rule", "approve")
    repository.build()
    assert repository.agent_calls()[:3] == ["planner", "architect", "splitter"]


def test_a_silent_agent_is_held_to_its_deadline(repository):
    output = repository.run("build", "Notes", "--agent-command", "sleep 600", "--agent-timeout", "0.2", status=3)
    assert "timeout" in output


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_second_command_is_told_to_wait_and_no_process_outlives_the_first(repository, tmp_path, ending):
    pids = tmp_path / "pids"
    hanging = f"setsid sleep 600 & echo $! $$ > {shlex.quote(str(pids))}; exec sleep 600"
    with repository.start("build", "Notes", "--agent-command", hanging, start_new_session=True) as first:
        try:
            while not (pids.exists() and pids.read_bytes().endswith(b"\n")):
                assert first.poll() is None, first.stdout.read()
                time.sleep(0.1)
            started = [psutil.Process(int(pid)) for pid in pids.read_bytes().split()]
            if ending == signal.SIGINT:
                assert "Another ciharness command" in repository.build("Notes", status=2)
                assert repository.status()["status"] == "running"
        finally:
            os.killpg(first.pid, ending)
        output = first.communicate()[0]
    assert first.returncode == (-ending if ending == signal.SIGKILL else 130) and "Traceback" not in output
    assert psutil.wait_procs(started, timeout=30)[1] == []
    repository.run("rule", "stop")
    assert repository.status(status=3)["halts"] == []


def edited_state(text, **changes):
    return json.dumps(json.loads(text) | changes)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text[:500], "is damaged"),
        (lambda text: edited_state(text, build_items={}), "is damaged at planner"),
        (lambda text: edited_state(text, version=99, novelty=1), "from a newer ciharness"),
    ],
)
def test_a_damaged_or_newer_state_is_refused_and_left_as_it_is(finished, damage, cause):
    commit = finished.commit(STATE_BRANCH, {STATE_FILE: damage(finished.read(STATE_FILE, STATE_BRANCH).decode())})
    assert cause in finished.build(status=2)
    assert cause in finished.run("status", status=2, module=REAL)
    assert finished.git("rev-parse", STATE_BRANCH) == commit


def test_a_finished_build_run_again_calls_no_agent_and_moves_nothing(finished):
    before = finished.git("show-ref")
    finished.build("Notes \n")
    assert (finished.agent_calls(), finished.git("show-ref")) == ([], before)


def test_a_checked_out_build_branch_is_not_moved_under_its_user(finished):
    finished.git("switch", "--quiet", BRANCH)
    assert "is checked out" in finished.build(status=2)


@pytest.mark.parametrize("merged", [False, True])
def test_rule_15_a_second_requirement_extends_the_app_and_gates_its_pages_again(finished, merged):
    if merged:
        finished.git("merge", "--quiet", BRANCH)
    finished.build("Also count the notes.", agent=["--extend", "REQ-02"])
    features = {feature["id"]: feature["gate_runs"] for feature in finished.status()["features"]}
    assert features == {"FE-01": ["green"], "REQ-02": [], "app": ["green"]}
    assert {"tests/unit/REQ-01.sh", "tests/unit/REQ-02.sh"} <= finished.tree("ciharness/build/2").keys()


def test_rule_15_a_moved_base_is_merged_and_checked_again(finished):
    finished.commit("main", {"NEWS.md": "News."})
    output = finished.build()
    assert "FE-01 gate" in output and "sprint-tests" in output
    assert "NEWS.md" in finished.tree() and finished.agent_calls() == []


def test_rule_15_a_conflict_with_the_base_goes_to_the_repair_job_and_a_reviewer(finished):
    tip = finished.commit("main", {"tests/unit/smoke.sh": "true\n"})
    finished.build()
    assert finished.agent_calls() == ["fix", "review"]
    assert finished.read("tests/unit/smoke.sh") == b"test -f backend/server.py\ntrue\n"
    assert finished.git("merge-base", "main", BRANCH) == tip


def test_rule_15_rewritten_history_is_a_halt_and_an_approval_goes_on_from_it(finished):
    finished.git(
        "branch", "--force", BRANCH, finished.git("commit-tree", f"{BRANCH}^{{tree}}", "-p", "main", "-m", "All")
    )
    squashed = finished.commit(BRANCH, {"NEWS.md": "News."})
    assert "was rewritten" in finished.build(status=3)
    assert finished.git("rev-parse", BRANCH) == squashed
    finished.run("rule", "approve")
    assert finished.status()["status"] == "running"
    assert "FE-01 gate" in finished.build()


def test_a_merged_build_takes_no_ruling(finished):
    finished.git("merge", "--quiet", BRANCH)
    assert "is merged or closed" in finished.run("rule", "amend", "Also print.", status=2)
