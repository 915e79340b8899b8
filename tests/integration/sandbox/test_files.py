"""What confined code sees of the machine, and that it ends as any other child does."""

import os
import sys
import tempfile
import time

import psutil
import pytest

from ciharness.errors import MissingTool
from ciharness.model.policy import Policy
from ciharness.sandbox.choice import check_sandbox
from ciharness.sandbox.seam import current
from ciharness.system.process import base_env
from tests.support.sandboxed import sandboxed, shell


def program(path, script):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n", encoding="utf-8")
    path.chmod(0o755)


def test_it_has_its_tree_and_a_home_of_its_own_and_nothing_of_ours(tmp_path, home, monkeypatch):
    monkeypatch.setenv("DUMMY_TOKEN", "dummy-token")
    with sandboxed(tmp_path) as tree:
        said = shell(tree, "cat ~/secret.txt; echo a > ~/own; echo b > made; echo c > ../beside; cat /proc/*/environ")
        assert shell(tree, "cat ~/own") == "a\n"
        assert shell(tree, "echo /proc/[0-9]*") == "/proc/1 /proc/2\n"
        assert shell(tree, "grep CapEff /proc/self/status").split() == ["CapEff:", "0" * 16]
    assert "dummy-" not in said
    assert (tree / "made").exists() and not (tree.parent / "beside").exists() and not (home / "own").exists()


def test_a_check_sees_no_home_or_cache_of_an_agent(tmp_path):
    places = "~ ~/.m2/repository ~/.cache/pip ~/.npm/_cacache"
    with sandboxed(tmp_path, "agent") as tree:
        assert shell(tree, f'for p in {places}; do touch "$p/planted"; done') == ""
    with sandboxed(tmp_path, "check") as tree:
        assert shell(tree, "find ~ -name planted") == ""


def test_a_toolchain_in_the_home_runs_but_what_lies_beside_it_is_hidden(tmp_path, home, monkeypatch):
    program(home / ".nvm/v22/bin/node", 'cat "$(dirname "$0")/../lib/version"')
    program(home / ".nvm/v22/lib/version", "# own node")
    program(home / ".cargo/bin/cargo", "echo own cargo")
    program(home / ".cargo/credentials.toml", "# dummy-cargo-token")
    monkeypatch.setenv("PATH", f"{home}/.nvm/v22/bin:{home}/.cargo/bin:{home}:{os.environ['PATH']}")
    with sandboxed(tmp_path) as tree:
        said = shell(tree, "node; cargo; cat ~/.cargo/credentials.toml ~/secret.txt; touch ~/.nvm/v22/bin/planted")
    assert "own node" in said and "own cargo" in said and "dummy-" not in said
    assert not (home / ".nvm/v22/bin/planted").exists()


def test_the_policy_opens_paths_and_variables_but_not_the_checkout_within(tmp_path, home, monkeypatch):
    checkout, out = tmp_path / "shared/checkout", tmp_path / "out"
    program(checkout / "private", "# dummy-checkout")
    program(tmp_path / "shared/notes", "# shared notes")
    out.mkdir()
    monkeypatch.setenv("TEAM_SETTING", "wanted")
    monkeypatch.setenv("GITHUB_TOKEN", "dummy-github-token")
    opened = {"sandbox_read": ["shared", "~/secret.txt"], "sandbox_write": [str(out)]}
    with sandboxed(tmp_path, private=[checkout], sandbox_env=["TEAM_SETTING", "GITHUB_TOKEN"], **opened) as tree:
        said = shell(tree, f"cd {tmp_path}; cat shared/notes shared/*/* ~/secret.txt; touch shared/x out/x; env")
        (explained,) = current().explain(shell(tree, f"touch {tmp_path}/shared/x"))
    assert all(text in said for text in ("shared notes", "dummy-home-secret", "TEAM_SETTING=wanted"))
    assert "dummy-checkout" not in said and "dummy-github-token" not in said
    assert (out / "x").exists() and not (tmp_path / "shared/x").exists()
    assert f"{tmp_path}/shared/x" in explained and "sandbox_write" in explained


def test_the_whole_home_can_be_opened(tmp_path, home):
    with sandboxed(tmp_path, sandbox_write=["~"]) as tree:
        assert shell(tree, "cat ~/secret.txt; touch ~/made") == "dummy-home-secret\n"
    assert (home / "made").exists()
    with sandboxed(tmp_path, sandbox_read=["~"]) as tree:
        assert (
            shell(tree, 'cat ~/secret.txt; touch "$NPM_CONFIG_CACHE/x" "$XDG_CACHE_HOME/pip/x"')
            == "dummy-home-secret\n"
        )


@pytest.mark.parametrize("odd", [None, "", "/", "/nonexistent", "/usr/nonexistent", "link"])
def test_it_works_under_any_home_and_a_long_temporary_folder(tmp_path, home, monkeypatch, odd):
    (tmp_path / "link").symlink_to(home)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("HOME", str(tmp_path / "link") if odd == "link" else odd or "")
    if odd is None:
        monkeypatch.delenv("HOME")
    (long := tmp_path / ("t" * 120)).mkdir()
    monkeypatch.setenv("TMPDIR", str(long))
    monkeypatch.setattr(tempfile, "tempdir", None)
    with sandboxed(tmp_path) as tree:
        assert shell(tree, "touch ~/own && mktemp > /dev/null && git init -q && ls ~") == "own\n"
    assert list(long.iterdir()) == []


def test_a_link_left_in_the_home_leads_no_write_outside(tmp_path, home):
    with sandboxed(tmp_path) as tree:
        shell(tree, "true")
    own = tree.with_name("agent-1-home")
    for name in (".m2", ".cache"):
        (own / name).rename(own / f"{name}.old")
        (own / name).symlink_to(home)
    with sandboxed(tmp_path) as tree:
        assert shell(tree, "echo ran") == "ran\n"
    assert sorted(path.name for path in home.iterdir()) == [".cache", "secret.txt"]


def test_the_commands_variables_do_not_reach_bubblewrap(tmp_path):
    with sandboxed(tmp_path) as tree:
        shell(tree, "true", LD_DEBUG="files", LD_DEBUG_OUTPUT=str(tmp_path / "loaded"))
    assert list(tmp_path.glob("loaded*")) == []


@pytest.mark.parametrize(("how", "heard"), [("interrupt", "INT"), ("stop", "TERM")])
def test_a_command_hears_its_signal_and_leaves_nothing_running(tmp_path, how, heard):
    script = 'for s in INT TERM; do trap "echo $s; exit" $s; done; setsid sleep 612 & echo ready; wait'
    with sandboxed(tmp_path) as tree, current().start(script, cwd=tree, env=base_env(), log=tmp_path / "log") as child:
        while "ready" not in child.tail():
            assert child.poll() is None, child.tail()
            time.sleep(0.02)
        started = psutil.Process(child._supervisor.pid).children(recursive=True)
        getattr(child, how)()
        child.wait(60)
    assert heard in child.tail() and not any(process.is_running() for process in started)


def test_where_there_is_no_sandbox_the_check_names_the_remedy(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    with pytest.raises(MissingTool, match=r"(?s)install bubblewrap.*--sandbox none"):
        check_sandbox(Policy(sandbox="bubblewrap"), tmp_path)
    program(tmp_path / "bin/bwrap", "echo 'bwrap: No permissions to create new namespace'; exit 1")
    with pytest.raises(MissingTool, match=r"(?s)No permissions.*namespace.*--sandbox none"):
        check_sandbox(Policy(sandbox="bubblewrap"), tmp_path)
    check_sandbox(Policy(sandbox="none"), tmp_path)


def test_a_tool_that_needs_a_hidden_file_is_named_before_anything_is_paid(tmp_path, home, monkeypatch):
    program(tmp_path / "tools/bin/node", f"exec cat '{home}/secret.txt'")
    monkeypatch.setenv("PATH", f"{tmp_path}/tools/bin:{os.environ['PATH']}")
    with pytest.raises(MissingTool, match=r"(?s)`node` does not run.*hides .*secret.txt.*sandbox_read"):
        check_sandbox(Policy(sandbox="bubblewrap"), tmp_path, ["node"])
    check_sandbox(Policy(sandbox="bubblewrap", sandbox_read=["~/secret.txt"]), tmp_path, ["node"])


def test_an_agent_can_run_the_harness(tmp_path):
    with sandboxed(tmp_path) as tree:
        assert shell(tree, [sys.executable, "-P", "-m", "ciharness", "--version"]).startswith("ciharness ")
