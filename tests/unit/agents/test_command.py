"""The agent-command protocol, and through it the rules that `ask` holds every agent to."""

import json
import shlex

import psutil
import pytest

from ciharness.agents.answer import ANSWER_LIMIT
from ciharness.agents.call import ask
from ciharness.agents.choice import choose_agent
from ciharness.agents.command import CommandProgress
from ciharness.errors import BadInput
from ciharness.model.agent_call import Allowance, Usage
from ciharness.model.policy import Policy
from tests.support.agent_calls import APPROVAL, all_logs, make_call


def answers(text):
    return f'printf %s {shlex.quote(text)} > "$CIHARNESS_ANSWER"'


def reports(**usage):
    return f"echo '{json.dumps(usage)}' > \"$CIHARNESS_USAGE\""


APPROVES = answers(json.dumps(APPROVAL))


@pytest.fixture
def play(tmp_path):
    def play(command, **changes):
        play.call = make_call(tmp_path, **changes)
        policy = Policy(agent_command=command, model="usual", models={"develop": "strong"})
        return ask(choose_agent(policy, tmp_path), play.call)

    return play


def test_the_command_is_given_what_the_protocol_says(play, monkeypatch):
    for name in ("OPENAI_API_KEY", "CIHARNESS_POSTGRES_URL", "DATABASE_URL", "GITHUB_TOKEN", "CIHARNESS_GITHUB_TOKEN"):
        monkeypatch.setenv(name, f"dummy-{name}")
    reply = play(f'cat > prompt; cp "$CIHARNESS_SCHEMA" schema; env > env; {APPROVES}', env={"EXTRA": "yes"})
    assert (reply.answer, reply.failure, reply.usage) == (APPROVAL, None, Usage(cost_usd=None, tokens=None))
    seen = {name: (play.call.tree / name).read_text(encoding="utf-8") for name in ("prompt", "schema", "env")}
    assert (seen["prompt"], json.loads(seen["schema"])) == (play.call.prompt, play.call.schema)
    assert set(seen["env"].splitlines()) >= {
        *("CIHARNESS_ROLE=develop", "CIHARNESS_FEATURE=FE-01", "CIHARNESS_MODEL=strong", "CIHARNESS_WRITES=1"),
        *("EXTRA=yes", "OPENAI_API_KEY=dummy-OPENAI_API_KEY", "CIHARNESS_POSTGRES_URL=dummy-CIHARNESS_POSTGRES_URL"),
    }
    assert "DATABASE_URL" not in seen["env"]
    assert "GITHUB_TOKEN" not in seen["env"]


def test_an_earlier_answer_is_never_taken_for_this_one(play):
    play(f"{reports(tokens=5)}; {APPROVES}")
    reply = play("true")
    assert (reply.failure.kind, reply.usage) == ("bad-answer", Usage())


def test_an_answer_with_a_byte_order_mark_and_crlf_is_the_same_answer(play):
    assert play(answers("\ufeff" + json.dumps(APPROVAL) + "\r\n")).answer == APPROVAL


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (answers(""), "empty"),
        (answers("Looks good!"), "not JSON"),
        (answers("[]"), "not a JSON object"),
        (answers("[" * 50_000), "not JSON"),
        (answers("{}"), "'verdict' is a required property"),
        (answers('{"verdict": "approve", "passes": true}'), "'passes' was unexpected"),
        (answers('{"verdict": "approve", "others": [{"file": "a", "line": 0}]}'), "$.others[0].line: 0 is less than"),
        (answers('{"verdict": "approve", "main": {"file": "a", "line": NaN}}'), "not valid JSON"),
        (answers('{"verdict": "approve", "title": "\\ud800"}'), "not valid JSON"),
        ("printf '\\377' > \"$CIHARNESS_ANSWER\"", "not JSON"),
        (f'head -c {ANSWER_LIMIT + 1} /dev/zero > "$CIHARNESS_ANSWER"', "limit of 2 MiB"),
        ('mkfifo "$CIHARNESS_ANSWER"', "without writing an answer"),
    ],
    ids=lambda value: value[:30],
)
def test_a_malformed_answer_is_a_failure_that_names_its_cause(play, command, cause):
    reply = play(command)
    assert (reply.answer, reply.failure.kind) == (None, "bad-answer")
    assert cause in reply.failure.detail


def test_a_crash_outweighs_an_answer_and_keeps_usage_and_last_words(play):
    reply = play(f"{APPROVES}; {reports(cost_usd=0.5)}; seq 9999 >&2; echo 磁盘已满 >&2; exit 9")
    assert (reply.answer, reply.failure.kind, reply.usage) == (None, "crashed", Usage(cost_usd=0.5))
    assert "status 9" in reply.failure.detail
    assert reply.failure.detail.endswith("9999\n磁盘已满")
    assert len(reply.failure.detail) < 3000


def test_nonsense_usage_is_unknown_and_mentioned(play):
    reply = play(f"{reports(cost_usd=-3)}; {APPROVES}")
    assert (reply.answer, reply.usage) == (APPROVAL, Usage())
    assert "CIHARNESS_USAGE" in reply.notes[0]


def test_a_silent_agent_that_reads_nothing_is_held_to_its_deadline(play):
    assert play("sleep 300", prompt="需求" * 500_000, timeout=0.2).failure.kind == "timeout"


def test_an_agent_that_answers_and_never_exits_keeps_its_answer(play, monkeypatch):
    monkeypatch.setattr(CommandProgress, "linger_seconds", 0.1)
    assert play(f"echo $$ > pid; {APPROVES}; sleep 300").answer == APPROVAL
    assert not psutil.pid_exists(int((play.call.tree / "pid").read_bytes()))


@pytest.mark.parametrize("usage", [{"cost_usd": 5.5}, {"tokens": 2_000_000}])
def test_the_allowance_binds_during_the_call(play, usage):
    reply = play(f"{reports(**usage)}; sleep 300")
    assert (reply.failure.kind, reply.usage) == ("over-budget", Usage(**usage))


def test_an_answer_that_was_paid_for_is_kept_though_it_passed_the_allowance(play):
    reply = play(f"{APPROVES}; {reports(cost_usd=9)}; sleep 300")
    assert (reply.answer, reply.usage.cost_usd) == (APPROVAL, 9)


def test_overload_is_retried_and_every_attempt_is_counted(play, monkeypatch):
    monkeypatch.setattr("ciharness.agents.call.FIRST_WAIT_SECONDS", 0.01)
    reply = play(f"{reports(cost_usd=1, tokens=10)}; echo >> tries; [ $(wc -l < tries) = 3 ] || exit 75; {APPROVES}")
    assert (reply.answer, reply.usage) == (APPROVAL, Usage(cost_usd=3, tokens=30))


def test_retries_share_one_allowance(play, monkeypatch):
    monkeypatch.setattr("ciharness.agents.call.FIRST_WAIT_SECONDS", 0.01)
    reply = play(f"{reports(tokens=10)}; exit 75", allowance=Allowance(cost_usd=1, tokens=20))
    assert (reply.failure.kind, reply.usage) == ("over-budget", Usage(cost_usd=None, tokens=20))


def test_a_bad_key_is_not_retried(play):
    assert play("echo >> tries; exit 77").failure.kind == "auth-failed"
    assert (play.call.tree / "tries").read_bytes() == b"\n"


@pytest.mark.parametrize("status", [0, 1])
def test_no_secret_stays_in_a_reply_or_a_log(play, monkeypatch, status):
    key = "dummy-key-0123456789"
    monkeypatch.setenv("ANTHROPIC_API_KEY", key)
    reply = play(f"env; env >&2; {answers(json.dumps({**APPROVAL, 'title': key}))}; exit {status}", prompt=key)
    assert key not in repr(reply) + all_logs(play.call)
    assert "ANTHROPIC_API_KEY=[redacted]" in all_logs(play.call)
    assert reply.failure if status else reply.answer["title"] == "[redacted]"


@pytest.mark.parametrize("command", ["cat;true", "A=1 sh -c true", "(cd x && y)", "'./我的 agent' --fast", "$HOME/x"])
def test_check_accepts_shell_commands_without_running_them(tmp_path, command):
    (tmp_path / "我的 agent").write_text("#!/bin/sh\ntouch ran\n", encoding="utf-8")
    (tmp_path / "我的 agent").chmod(0o755)
    choose_agent(Policy(agent_command=command), tmp_path).check()
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("command", "cause"),
    [(" ", "empty"), ("sh 'x", "not valid shell"), ("no-such-agent -x", "`no-such-agent`"), ("./plain", "executable")],
)
def test_check_names_a_command_that_cannot_run(tmp_path, command, cause):
    (tmp_path / "plain").touch()
    with pytest.raises(BadInput, match=cause):
        choose_agent(Policy(agent_command=command), tmp_path).check()
