"""Faults that the real programs cannot be made to show, played by shell scripts under their names."""

import json
import os
import shlex

import pytest

from ciharness.agents.call import ask
from ciharness.agents.choice import choose_agent
from ciharness.agents.json_lines import JsonLines
from ciharness.agents.prices import ResponseTokens, cost_of
from ciharness.agents.watch import CallProgress
from ciharness.errors import BadInput, MissingTool
from ciharness.model.policy import Policy
from ciharness.system import process
from ciharness.system.supervisor import LOG_LIMIT
from tests.support.agent_calls import APPROVAL, make_call

SUCCESS = {"type": "result", "subtype": "success", "is_error": False, "structured_output": APPROVAL}
FINISHED = {
    "claude": [SUCCESS],
    "codex": [
        {"type": "item.completed", "item": {"type": "agent_message", "text": json.dumps(APPROVAL)}},
        {"type": "turn.completed", "usage": {"input_tokens": 0, "output_tokens": 0}},
    ],
}
both = pytest.mark.parametrize("name", ["claude", "codex"])


def prints(*events):
    return "printf '%s\\n' " + shlex.join(map(json.dumps, events))


@pytest.fixture
def impostor(tmp_path, monkeypatch):
    def impostor(name, script):
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n", encoding="utf-8")
        (tmp_path / name).chmod(0o755)
        return choose_agent(Policy(agent=name, sandbox="none"), tmp_path)

    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy-key-0123456789")
    monkeypatch.setenv("CODEX_API_KEY", "dummy-key-0123456789")
    return impostor


def test_an_unknown_agent_lists_the_choices(tmp_path):
    with pytest.raises(BadInput, match="claude, codex, replay"):
        choose_agent(Policy(agent="clod"), tmp_path)


@both
def test_a_missing_program_says_how_to_install_it(tmp_path, monkeypatch, name):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(MissingTool, match=f"`{name}` was not found.*\n.*npm install"):
        choose_agent(Policy(agent=name, sandbox="none"), tmp_path).check()


@pytest.mark.parametrize(
    ("name", "script", "cause"),
    [
        ("claude", "echo '2.1.99 (Claude Code)'", "is version 2.1.99"),
        ("codex", "echo 'codex-cli 0.99.0'", "is version 0.99.0"),
        ("claude", "echo 'needs Node 30.0.0' >&2; exit 1", "gave no version: needs Node"),
        ("codex", '[ $1 = sandbox ] && echo "bwrap: denied" && exit 1; echo 10.0.0', "sandbox.*bwrap: denied"),
    ],
)
def test_an_old_or_broken_program_is_named_by_check(impostor, name, script, cause):
    with pytest.raises(MissingTool, match=cause):
        impostor(name, script).check()


@both
def test_a_result_is_kept_when_the_program_never_exits(impostor, tmp_path, monkeypatch, name):
    monkeypatch.setattr(CallProgress, "linger_seconds", 0.1)
    reply = ask(impostor(name, f"echo noise; {prints([], *FINISHED[name])}; sleep 300"), make_call(tmp_path))
    assert (reply.answer, reply.usage.cost_usd, reply.usage.tokens) == (APPROVAL, None, None)


@both
def test_a_program_that_hangs_in_silence_runs_out_of_time(impostor, tmp_path, name):
    reply = ask(impostor(name, "exec sleep 300"), make_call(tmp_path, timeout=0.5))
    assert (reply.failure.kind, reply.usage.cost_usd, reply.usage.tokens) == ("timeout", None, None)


@pytest.mark.parametrize(
    ("name", "script", "kind"),
    [
        ("claude", prints({**SUCCESS, "is_error": True, "total_cost_usd": 0}), "crashed"),
        ("claude", prints({**SUCCESS, "is_error": True, "subtype": "error_max_turns"}), "over-budget"),
        ("claude", f"{prints(SUCCESS)}; exit 1", "crashed"),
        ("claude", "exit 0", "crashed"),
        ("codex", prints(FINISHED["codex"][0]), "crashed"),
        ("codex", prints(FINISHED["codex"][1]), "bad-answer"),
    ],
    ids=["success-and-error", "max-turns", "success-and-exit-1", "no-result", "turn-not-completed", "no-message"],
)
def test_half_a_success_is_a_failure_with_the_end_of_standard_error(impostor, tmp_path, name, script, kind):
    reply = ask(impostor(name, f"echo 'the real cause' >&2; {script}"), make_call(tmp_path))
    assert (reply.answer, reply.failure.kind) == (None, kind)
    assert reply.failure.detail.endswith("the real cause")


def test_a_failure_mentions_denied_tools(impostor, tmp_path):
    result = {**SUCCESS, "structured_output": None, "permission_denials": [{"tool_name": "Edit"}]}
    assert "denied the use of: Edit" in ask(impostor("claude", prints(result)), make_call(tmp_path)).failure.detail


def test_events_are_still_read_after_the_log_lost_its_middle(tmp_path):
    flood = f"yes {'x' * 1000} | head -n {LOG_LIMIT // 1500}"
    script = f"{flood}; {prints({'n': 1})}; until [ -e go ]; do sleep 0.05; done; {flood}; {prints({'n': 2})}"
    stream = JsonLines(tmp_path / "log")
    with process.Child(script, cwd=tmp_path, env=process.base_env(), log=stream.path) as child:
        while not list(stream.new_events()):
            assert child.wait(0.05) is None
        (tmp_path / "go").touch()
        child.wait(60)
    assert list(stream.new_events()) == [{"n": 2}]


def codex_with_default(impostor, model, script=":"):
    models = [
        {"slug": "hidden", "priority": 0, "visibility": "hide"},
        {"slug": model, "priority": 1, "visibility": "list"},
    ]
    return impostor("codex", f"case $1 in debug) {prints({'models': models})};; exec) {script};; *) echo 10.0.0;; esac")


def test_a_default_model_with_no_price_is_refused_before_the_start(impostor):
    with pytest.raises(BadInput, match="`house-model` has no known price"):
        codex_with_default(impostor, "house-model").check()


@pytest.mark.parametrize("spoil", [":", "mkfifo", "mkdir"])
def test_codex_is_charged_at_the_lowest_tier_without_its_session_file(impostor, tmp_path, spoil):
    total = {"type": "turn.completed", "usage": {"input_tokens": 900_000, "output_tokens": 0}}
    script = (
        f'cd "$CODEX_HOME"; mkdir sessions; {spoil} sessions/rollout-1.jsonl; {prints(FINISHED["codex"][0], total)}'
    )
    agent = codex_with_default(impostor, "gpt-6.3-astra", script)
    agent.check()
    each = cost_of(agent.policy, ResponseTokens("gpt-6.3-astra", 9000))
    assert ask(agent, make_call(tmp_path)).usage.cost_usd == pytest.approx(100 * each)


@pytest.mark.parametrize(
    ("ending", "tokens"), [([], 2010), ([{**SUCCESS, "modelUsage": {"m": {"outputTokens": 50}}}], 50)]
)
def test_claudes_output_is_estimated_until_its_result_tells(impostor, tmp_path, ending, tokens):
    usage, content = {"input_tokens": 10, "output_tokens": 1}, [{"type": "text", "text": "x" * 4000}]
    part = {"type": "assistant", "message": {"id": "1", "model": "m", "usage": usage, "content": content}}
    assert ask(impostor("claude", prints(part, part, *ending)), make_call(tmp_path)).usage.tokens == tokens
