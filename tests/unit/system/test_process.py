import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from ciharness.errors import MissingTool
from ciharness.system import process
from ciharness.system.supervisor import CUT_MARK, LOG_LIMIT

# Each helper adds its id to `pids` once it has detached itself.
HELPER = "sh -c 'echo $$ >> pids; exec sleep 300'"
ESCAPES = f"{HELPER} & setsid {HELPER} & (env -i setsid nohup {HELPER} > /dev/null 2>&1 &);"


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def helpers(folder, count=3):
    pids = folder / "pids"
    eventually(lambda: pids.exists() and len(pids.read_bytes().split()) == count)
    return [psutil.Process(int(pid)) for pid in pids.read_bytes().split()]


def alive(processes):
    def lives(each):
        try:
            return each.is_running() and each.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return list(filter(lives, processes))


def start(folder, command, **options):
    return process.Child(command, cwd=folder, env=process.base_env(), log=folder / "log", **options)


def run(folder, command, timeout=60, **options):
    return process.run(command, cwd=folder, env=process.base_env(), log=folder / "log", timeout=timeout, **options)


def test_status_and_both_streams_come_back(tmp_path):
    folder = tmp_path / "我的 app"
    folder.mkdir()
    done = run(folder, r'basename "$PWD"; printf "bad \377" >&2; exit 3')
    assert done == process.Finished(3, "我的 app\nbad \ufffd")


def test_a_list_is_not_read_by_a_shell(tmp_path):
    assert run(tmp_path, ["echo", "$HOME; *"]).tail == "$HOME; *\n"


def test_standard_error_can_be_kept_apart(tmp_path):
    with start(tmp_path, "echo out; echo err >&2", stderr=tmp_path / "new/errors") as child:
        assert (child.wait(60), child.tail()) == (0, "out\n")
    assert (tmp_path / "new/errors").read_bytes() == b"err\n"


def test_a_command_that_cannot_start_says_why(tmp_path):
    done = run(tmp_path, ["no-such-program"])
    assert done.status == 127
    assert "Cannot start no-such-program" in done.tail


def test_a_command_that_kills_its_own_group_is_reported(tmp_path):
    assert run(tmp_path, "kill -KILL 0").status == -signal.SIGKILL


@pytest.mark.parametrize(("command", "output"), [("wc -c", "3000000"), ("echo unread", "unread")])
def test_large_input_is_fed_and_closed_and_need_not_be_read(tmp_path, command, output):
    assert run(tmp_path, command, stdin=b"x" * 3_000_000).tail.strip() == output


def test_running_out_of_time_has_no_status(tmp_path):
    assert run(tmp_path, "sleep 300", timeout=0.1).status is None


def test_a_flood_of_output_keeps_its_start_and_end(tmp_path):
    done = run(tmp_path, f"echo first; head -c {3 * LOG_LIMIT} /dev/zero; echo last")
    log = (tmp_path / "log").read_bytes()
    assert len(log) <= LOG_LIMIT
    assert (log[:5], log.count(CUT_MARK), done.tail[-5:]) == (b"first", 1, "last\n")


def test_what_a_finished_command_left_behind_lives_until_the_context_ends(tmp_path):
    with start(tmp_path, ESCAPES) as child:
        left = helpers(tmp_path)
        assert (child.wait(60), len(alive(left))) == (0, 3)
    assert alive(left) == []


def test_sigterm_comes_first_and_is_given_time(tmp_path):
    with start(tmp_path, f"trap 'sleep 0.2; echo tidied; exit 7' TERM; {HELPER} & wait", grace=60) as child:
        helpers(tmp_path, 1)
    assert (child.poll(), child.tail()) == (7, "tidied\n")


def test_processes_that_ignore_sigterm_and_keep_forking_are_killed(tmp_path):
    with start(
        tmp_path, f"trap '' TERM; {ESCAPES} while :; do setsid sleep 300 & sleep 0.02; done", grace=0.2
    ) as child:
        helpers(tmp_path)
    assert child.poll() == -signal.SIGKILL
    assert [each for each in psutil.process_iter(["cwd"]) if each.info["cwd"] == str(tmp_path)] == []


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_nothing_outlives_the_harness(tmp_path, number):
    script = (
        "import signal, sys; from pathlib import Path; from ciharness.system.process import base_env, run;"
        "signal.signal(signal.SIGINT, signal.default_int_handler);"
        "run(sys.argv[1], cwd=Path(), env=base_env(), log=Path('log'), timeout=300)"
    )
    command = [sys.executable, "-c", script, f"{ESCAPES} sleep 300"]
    with subprocess.Popen(command, cwd=tmp_path, start_new_session=True, stderr=subprocess.DEVNULL) as harness:
        left = helpers(tmp_path)
        os.killpg(harness.pid, number)
    eventually(lambda: not alive(left))


def test_the_process_group_is_ended_even_if_the_supervisor_is_killed(tmp_path):
    with start(tmp_path, f"{HELPER} & wait") as child:
        left = helpers(tmp_path, 1)
        left[0].parent().parent().kill()
        assert child.wait(60) == -signal.SIGKILL
    eventually(lambda: not alive(left))


def test_without_a_subreaper_descendants_are_still_ended(tmp_path, monkeypatch):
    refusal = "import ctypes, types; ctypes.CDLL = lambda _: types.SimpleNamespace(prctl=lambda *_: -1)"
    (tmp_path / "sitecustomize.py").write_text(refusal, encoding="utf-8")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    with start(tmp_path, f"({HELPER} &); setsid {HELPER} & wait", grace=0.2):
        left = helpers(tmp_path, 2)
    assert alive(left) == []


def test_stopping_one_child_leaves_another_alone(tmp_path):
    with start(tmp_path, HELPER) as other:
        left = helpers(tmp_path, 1)
        run(tmp_path, "sleep 300 &")
        assert (other.poll(), alive(left)) == (None, left)


def test_stop_all_ends_every_thread_s_child_and_refuses_new_ones(tmp_path):
    try:
        with ThreadPoolExecutor(4) as pool:
            jobs = [*(pool.submit(run, tmp_path, HELPER, 300) for _ in range(3)), pool.submit(process.pause, 300)]
            left = helpers(tmp_path)
            process.stop_all()
            assert alive(left) == []
        assert [type(job.exception()) for job in jobs] == [KeyboardInterrupt] * 4
        with pytest.raises(KeyboardInterrupt):
            run(tmp_path, "touch started")
    finally:
        process.allow_children()
    assert run(tmp_path, "test ! -e started").status == 0


def test_the_environment_is_an_allow_list(tmp_path, monkeypatch):
    withheld = {"DATABASE_URL", "GITHUB_TOKEN", "ANTHROPIC_API_KEY", "NPM_CONFIG__AUTH", "GIT_DIR", "ANYTHING"}
    passed = {"JAVA_HOME", "https_proxy", "npm_config_registry"}
    for name in withheld | passed:
        monkeypatch.setenv(name, "x")
    env = process.base_env({"PORT": "1"})
    assert env.keys() & (withheld | passed | {"PORT"}) == passed | {"PORT"}
    done = process.run(["/usr/bin/env"], cwd=tmp_path, env={"ONLY": "this"}, log=tmp_path / "log", timeout=60)
    assert done.tail == "ONLY=this\n"


def test_a_missing_program_comes_with_its_remedy():
    assert process.require("sh", "").endswith("/sh")
    with pytest.raises(MissingTool, match=r"no-such-program.*\nInstall it"):
        process.require("no-such-program", "Install it.")
