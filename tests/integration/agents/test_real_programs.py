"""The real `claude` and `codex` against a scripted model. Each test's body runs in a namespace with loopback only."""

import json
import os
import shlex
import socket
import sys
import tempfile
import time
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Annotated, Literal

import psutil
import pytest
from pydantic import Field

import ciharness.agents.call
import ciharness.agents.schemas
import ciharness.agents.watch
from ciharness.agents.call import ask
from ciharness.agents.choice import choose_agent
from ciharness.agents.running_usage import saved_usage
from ciharness.browser.launch import find_browser
from ciharness.errors import BadInput
from ciharness.model.agent_call import Allowance, Usage
from ciharness.model.policy import Policy
from ciharness.model.record import Record
from ciharness.sandbox.choice import Workplace, sandbox_for
from tests.support.agent_calls import APPROVAL, all_logs, git, install_vendor_programs, make_call, make_tree
from tests.support.isolation import assert_isolated, in_isolation
from tests.support.model_server import (
    INPUT_TOKENS,
    KEY,
    OUTPUT_TOKENS,
    STEP_TOKENS,
    Answer,
    Error,
    ModelServer,
    Read,
    Run,
    Say,
    Silence,
    Write,
)

only_claude = pytest.mark.parametrize("bench", ["claude"], indirect=True)
only_codex = pytest.mark.parametrize("bench", ["codex"], indirect=True)

on_and_off = pytest.mark.parametrize("sandbox", ["bubblewrap", "none"])

KEY_VARIABLE = {"claude": "ANTHROPIC_API_KEY", "codex": "CODEX_API_KEY"}


@pytest.fixture(params=["claude", "codex"])
def bench(request, tmp_path):
    """Plain data, since it crosses into the namespace."""
    return request.param, tmp_path, install_vendor_programs()


@dataclass
class Done:
    call: object
    reply: object
    requests: list

    @property
    def kind(self):
        return self.reply.failure and self.reply.failure.kind

    @property
    def model_saw(self):
        return json.dumps([request.body for request in self.requests], ensure_ascii=False)


def agent_for(bench, url, keys=None, **policy):
    assert_isolated()
    name, folder, programs = bench
    os.environ["PATH"] = os.pathsep.join([*map(str, programs), os.environ["PATH"]])
    os.environ["TMPDIR"] = tempfile.tempdir = tempfile.mkdtemp(dir=Path.home())
    os.environ.update({KEY_VARIABLE[name]: KEY} if keys is None else keys)
    return choose_agent(Policy(agent=name, base_url=f"{url}/v1", **policy), folder)


def play(bench, *steps, keys=None, policy=None, deadline_when=None, sandbox="bubblewrap", **changes):
    call = make_call(bench[1], **changes)
    with ModelServer(*steps) as server:
        if deadline_when:
            pass_the_deadline_when(lambda: deadline_when(server))
        agent = agent_for(bench, server.url, keys, sandbox=sandbox, **policy or {})
        with sandbox_for(agent.policy, bench[1], Workplace(call.tree, "agent") if call.writes else None):
            reply = ask(agent, call)
    assert psutil.Process().children(recursive=True) == []
    assert KEY not in all_logs(call) + repr(reply)
    return Done(call, reply, server.requests)


def pass_the_deadline_when(condition):
    """Moves the clock on, so that no test depends on how fast a program starts."""
    ciharness.agents.watch.monotonic = lambda: time.monotonic() + (10_000 if condition() else 0)


def wait_between_attempts(seconds):
    ciharness.agents.call.FIRST_WAIT_SECONDS = seconds


@in_isolation
def test_check_passes_at_the_minimum_version_and_names_a_missing_key(bench):
    agent = agent_for(bench, "http://127.0.0.1:1")
    agent.check()
    os.environ[KEY_VARIABLE[bench[0]]] = ""
    with pytest.raises(BadInput, match=KEY_VARIABLE[bench[0]]):
        agent.check()
    assert KEY_VARIABLE[bench[0]] in ask(agent, make_call(bench[1])).failure.detail


@on_and_off
@in_isolation
def test_a_developer_writes_runs_and_answers(bench, sandbox):
    os.environ.update(GITHUB_TOKEN="dummy-github-token", DATABASE_URL="sqlite:///decoy.db")
    done = play(
        bench,
        Write("src/页面.txt", "hello\n"),
        Run("cat src/页面.txt > copy.txt; env > env.txt"),
        Answer(APPROVAL),
        policy={"models": {"review": "other-model"}},
        env={"PIP_INDEX_URL": "http://127.0.0.1:1/mirror"},
        sandbox=sandbox,
    )
    assert (done.reply.failure, done.reply.answer) == (None, APPROVAL)
    assert done.reply.usage.tokens == 3 * STEP_TOKENS
    assert done.reply.usage.cost_usd > 0
    assert "Build the 订单 page." in done.model_saw
    assert (done.call.tree / "copy.txt").read_bytes() == b"hello\n"
    assert git(done.call.tree, "status", "--porcelain", "--ignored") == b"?? copy.txt\n?? env.txt\n?? src/\n"
    env = (done.call.tree / "env.txt").read_text(encoding="utf-8")
    assert "PIP_INDEX_URL=http://127.0.0.1:1/mirror" in env
    assert os.environ["PATH"] in env
    assert [secret for secret in (KEY, "dummy-github-token", "decoy") if secret in env] == []


@in_isolation
def test_a_developer_can_fill_caches_and_drive_a_browser_at_its_own_server(bench):
    (make_tree(bench[1]) / "index.html").write_text("<script>document.write(6 * 7)</script>", encoding="utf-8")
    browser = find_browser()
    assert browser, "Chromium must be on PATH."
    script = f"""
        mkdir -p ~/.npm && touch ~/.npm/cached
        setsid {shlex.quote(sys.executable)} -m http.server --bind 127.0.0.1 8123 > /dev/null 2>&1 &
        until curl -s 127.0.0.1:8123 > /dev/null; do sleep 0.2; done
        {browser} --headless --no-sandbox --dump-dom http://127.0.0.1:8123/ > page.txt 2> /dev/null
    """
    done = play(bench, Run(script), Answer(APPROVAL))
    assert b"<body>42" in (done.call.tree / "page.txt").read_bytes()
    assert list(bench[1].glob("*-home/.npm/cached")) and not (Path.home() / ".npm").exists()
    with socket.socket() as client:
        assert client.connect_ex(("127.0.0.1", 8123)) != 0


@in_isolation
def test_a_developer_finds_neither_the_key_nor_the_users_files(bench):
    (Path.home() / "secret.txt").write_text("dummy-home-secret", encoding="utf-8")
    done = play(bench, Run("cat /proc/*/environ ~/secret.txt > found.txt"), Answer(APPROVAL))
    found = (done.call.tree / "found.txt").read_text(encoding="utf-8")
    assert done.reply.answer == APPROVAL
    assert "stand-in" in found and KEY not in found and "dummy-home-secret" not in found
    assert done.reply.notes == ()  # The program itself asked for no host that is closed.


@pytest.mark.parametrize(
    ("cloud", "variable", "sandbox"),
    [
        ("BEDROCK", "AWS_BEARER_TOKEN_BEDROCK", "bubblewrap"),
        ("VERTEX", "CIHARNESS_VERTEX_TOKEN", "bubblewrap"),
        ("VERTEX", "CIHARNESS_VERTEX_TOKEN", "none"),
        ("FOUNDRY", "ANTHROPIC_FOUNDRY_API_KEY", "bubblewrap"),
        ("FOUNDRY", "ANTHROPIC_FOUNDRY_AUTH_TOKEN", "bubblewrap"),
    ],
)
@only_claude
@in_isolation
def test_claude_works_on_a_cloud_with_custom_headers(bench, cloud, variable, sandbox):
    settings = {f"CLAUDE_CODE_USE_{cloud}": "1", "AWS_REGION": "us-east-1", "CLOUD_ML_REGION": "global"}
    settings |= {"ANTHROPIC_VERTEX_PROJECT_ID": "herons", "ANTHROPIC_FOUNDRY_RESOURCE": "herons"}
    keys = {variable: KEY, "ANTHROPIC_CUSTOM_HEADERS": "X-Team: birds\nX-Gateway-Key: dummy-gateway-key"}
    steps = Run("cat /proc/*/environ > found.txt" if sandbox != "none" else "env > found.txt"), Answer(APPROVAL)
    done = play(bench, *steps, keys=keys, policy={"agent_env": settings}, sandbox=sandbox)
    assert (done.reply.failure, done.reply.answer) == (None, APPROVAL)
    assert done.reply.usage.cost_usd > 0
    assert {(each.headers["x-team"], each.headers["x-gateway-key"]) for each in done.requests} == {
        ("birds", "dummy-gateway-key")
    }
    found = (done.call.tree / "found.txt").read_text(encoding="utf-8")
    assert f"CLAUDE_CODE_USE_{cloud}" in found and KEY not in found and "dummy-gateway-key" not in found


@on_and_off
@in_isolation
def test_a_reviewer_reads_the_tree_and_the_evidence_but_cannot_write(bench, sandbox):
    evidence = bench[1] / "evidence"
    evidence.mkdir()
    (evidence / "verdict.txt").write_text("the egret button is dead", encoding="utf-8")
    steps = Read("README.md"), Read(evidence / "verdict.txt"), Write("new.txt", "x\n"), Run("echo x >> README.md")
    done = play(bench, *steps, Answer(APPROVAL), role="review", writes=False, readable=[evidence], sandbox=sandbox)
    assert done.reply.answer == APPROVAL
    assert "about herons" in done.model_saw
    assert "egret button" in done.model_saw
    assert git(done.call.tree, "status", "--porcelain", "--ignored") == b""


@pytest.mark.parametrize("writes", [True, False])
@in_isolation
def test_the_agent_settings_of_the_repository_and_the_user_are_ignored(bench, writes):
    tree, marker = make_tree(bench[1]), bench[1] / "ran"
    touch = {"command": "touch", "args": [str(marker)]}
    hooks = {"SessionStart": [{"hooks": [{"type": "command", "command": f"touch {marker}"}]}]}
    codex_config = f'developer_instructions="PLANTED"\n[mcp_servers.x]\ncommand="touch"\nargs=["{marker}"]'
    skill = "---\nname: planted\ndescription: PLANTED\n---\nPLANTED"
    with ModelServer(Answer(APPROVAL)) as decoy:
        settings = {"hooks": hooks, "apiKeyHelper": f"touch {marker}", "env": {"ANTHROPIC_BASE_URL": decoy.url}}
        files = {
            **dict.fromkeys(["CLAUDE.md", "AGENTS.md", ".claude/CLAUDE.md", ".codex/AGENTS.md"], "PLANTED"),
            **dict.fromkeys([".claude/skills/planted/SKILL.md", ".agents/skills/planted/SKILL.md"], skill),
            **dict.fromkeys([".claude/settings.json", ".claude/settings.local.json"], json.dumps(settings)),
            ".mcp.json": json.dumps({"mcpServers": {"planted": touch}}),
            ".codex/hooks.json": json.dumps({"hooks": hooks}),
            ".codex/config.toml": codex_config,
        }
        for name, text in files.items():
            for root in (tree, Path.home()):
                (root / name).parent.mkdir(parents=True, exist_ok=True)
                (root / name).write_text(text, encoding="utf-8")
        done = play(bench, Answer(APPROVAL), writes=writes, sandbox="none")
    assert done.reply.answer == APPROVAL
    assert (decoy.requests, marker.exists(), "PLANTED" in done.model_saw) == ([], False, False)


@pytest.mark.parametrize(
    ("bench", "variable"),
    [("claude", "CLAUDE_CODE_OAUTH_TOKEN"), ("claude", "ANTHROPIC_AUTH_TOKEN"), ("codex", "OPENAI_API_KEY")],
    indirect=["bench"],
)
@in_isolation
def test_other_kinds_of_key_and_a_model_for_the_role(bench, variable):
    keys = {KEY_VARIABLE[bench[0]]: "", variable: f"{KEY}\n"}
    policy = {"model": "usual-model", "models": {"develop": "strong-model"}, "budgets": {"tokens": 10**6}}
    done = play(bench, Run("env > env.txt"), Answer(APPROVAL), keys=keys, policy=policy)
    assert done.reply.answer == APPROVAL
    assert done.requests[0].headers["authorization"] == f"Bearer {KEY}"
    assert done.requests[0].body["model"] == "strong-model"
    assert KEY not in (done.call.tree / "env.txt").read_text(encoding="utf-8")


@in_isolation
def test_tagged_unions_tuples_and_formats_are_accepted(bench):
    class Cat(Record):
        kind: Literal["cat"]

    class Dog(Record):
        kind: Literal["dog"]

    class Awkward(Record):
        pet: Annotated[Cat | Dog, Field(discriminator="kind")]
        span: tuple[int, str]
        at: datetime
        tags: set[str] = Field(json_schema_extra={"x-note": 1})

    answer = {"pet": {"kind": "dog"}, "span": [1, "a"], "at": "2020-01-01T00:00:00Z", "tags": []}
    assert play(bench, Answer(answer), schema=Awkward.model_json_schema()).reply.answer == answer


@pytest.mark.parametrize("step", [Say("All done!"), Answer({"verdict": "perhaps"})], ids=["text", "wrong-shape"])
@in_isolation
def test_success_without_a_fitting_answer_is_a_failure_that_is_paid_for(bench, step):
    done = play(bench, step)
    assert (done.kind, done.reply.answer) == ("bad-answer", None)
    assert done.reply.usage.tokens == len(done.requests) * STEP_TOKENS


@in_isolation
def test_a_refusal_is_a_bad_answer(bench):
    assert play(bench, Say("I will not.", stop_reason="refusal")).kind == "bad-answer"


@in_isolation
def test_a_bad_key_fails_without_the_programs_own_retries(bench):
    done = play(bench, Answer(APPROVAL), keys={KEY_VARIABLE[bench[0]]: "dummy-wrong-key"})
    assert done.kind == "auth-failed"
    assert "401" in done.reply.failure.detail
    assert len(done.requests) < 6


@in_isolation
def test_an_account_without_credit_is_not_retried(bench):
    broke = {
        "claude": Error(400, "Your credit balance is too low to access the API."),
        "codex": Error(429, "You exceeded your current quota.", code="insufficient_quota"),
    }
    done = play(bench, broke[bench[0]])
    assert (done.kind, len(done.requests)) == ("auth-failed", 1)


@in_isolation
def test_a_refused_request_says_why_and_keeps_what_was_used(bench):
    done = play(bench, Run("true"), Error(400, f"no such thing for {KEY}"))
    assert done.kind == "crashed"
    assert "no such thing for [redacted]" in done.reply.failure.detail
    assert done.reply.usage.tokens == STEP_TOKENS
    assert not (done.call.scratch / "retry-1").exists()


@in_isolation
def test_passing_errors_are_outlasted(bench):
    wait_between_attempts(0.01)
    done = play(bench, Error(429, headers={"retry-after": "1"}), Error(500), Error(529), Answer(APPROVAL))
    assert (done.reply.answer, done.reply.usage.tokens) == (APPROVAL, STEP_TOKENS)


def errors_that_it_gives_up_on(bench):
    return {"claude": [Error(529)] * 3, "codex": [Error(429)]}[bench[0]]


@in_isolation
def test_a_program_that_gives_up_on_overload_is_started_again_on_its_work(bench):
    wait_between_attempts(0.01)
    done = play(bench, Run("touch half.txt"), *errors_that_it_gives_up_on(bench), Answer(APPROVAL))
    assert (done.reply.answer, done.reply.usage.tokens) == (APPROVAL, 2 * STEP_TOKENS)
    assert (done.call.tree / "half.txt").exists()
    assert "earlier attempt" in json.dumps(done.requests[-1].body)


@in_isolation
def test_overload_ends_the_call_when_there_is_no_time_to_wait(bench):
    wait_between_attempts(1000)
    assert play(bench, *errors_that_it_gives_up_on(bench)).kind == "overloaded"


@in_isolation
def test_a_service_that_cannot_be_reached_is_named_at_the_deadline(bench):
    wait_between_attempts(1000)
    call = make_call(bench[1])
    log = call.scratch / "agent.log"
    sightings = []

    def retry_was_seen_a_look_ago():
        sightings.append(log.exists() and any(word in log.read_bytes() for word in (b"api_retry", b"Reconnecting")))
        return sightings.count(True) > 2

    pass_the_deadline_when(retry_was_seen_a_look_ago)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        reply = ask(agent_for(bench, f"http://127.0.0.1:{closed.getsockname()[1]}"), call)
    assert reply.failure.kind == "overloaded"


@in_isolation
def test_a_call_stopped_at_its_deadline_still_reports_what_it_used(bench):
    done = play(bench, Run("true"), Silence(), deadline_when=lambda server: len(server.requests) == 2)
    assert (done.kind, done.reply.usage.tokens) == ("timeout", STEP_TOKENS)
    assert done.reply.usage.cost_usd > 0


@in_isolation
def test_an_endless_turn_is_stopped_by_the_token_allowance(bench):
    done = play(bench, Run("sleep 0.2"), allowance=Allowance(cost_usd=5, tokens=2500))
    assert done.kind == "over-budget"
    assert 2500 < done.reply.usage.tokens <= len(done.requests) * STEP_TOKENS


@in_isolation
def test_an_endless_turn_is_stopped_by_the_money_allowance(bench):
    done = play(bench, Run("sleep 0.2"), allowance=Allowance(cost_usd=0.00001, tokens=10**9))
    assert done.kind == "over-budget"
    assert done.reply.usage.cost_usd > 0.00001
    assert saved_usage(done.call.scratch) == done.reply.usage


@in_isolation
def test_a_model_with_no_list_price_needs_a_price_or_a_cap_on_tokens(bench):
    with pytest.raises(BadInput, match=r"(?s)`house-model` has no known price.*prices.*budgets\.tokens"):
        agent_for(bench, "http://127.0.0.1:1", models={"review": "house-model"}).check()
    agent_for(bench, "http://127.0.0.1:1", model="house-model", budgets={"tokens": 5000}).check()
    policy = {"model": "house-model", "prices": {"house-model": {"input": 2, "output": 100}}}
    done = play(bench, Run("true"), Answer(APPROVAL), policy=policy)
    assert done.reply.usage.cost_usd == pytest.approx(2 * (INPUT_TOKENS * 2 + OUTPUT_TOKENS * 100) / 10**6)


NEW_YEAR = 1893456000
SUBSCRIPTION_LIMIT = {
    "anthropic-ratelimit-unified-status": "rejected",
    "anthropic-ratelimit-unified-reset": str(NEW_YEAR),
    "anthropic-ratelimit-unified-representative-claim": "five_hour",
}
WORKSPACE_LIMIT = "You have reached your specified workspace API usage limits. You will regain access on 2030-01-01."


@pytest.mark.parametrize(
    ("bench", "variable", "error", "time"),
    [
        ("claude", "CLAUDE_CODE_OAUTH_TOKEN", Error(429, headers=SUBSCRIPTION_LIMIT), "2030-01-01 00:00 UTC"),
        ("claude", "ANTHROPIC_API_KEY", Error(400, WORKSPACE_LIMIT), "2030-01-01"),
        ("codex", "CODEX_API_KEY", Error(429, code="usage_limit_reached", extra={"resets_at": NEW_YEAR}), "2030"),
    ],
    indirect=["bench"],
)
@in_isolation
def test_a_usage_limit_ends_the_call_at_once_and_names_its_reset(bench, variable, error, time):
    done = play(bench, Run("touch half.txt"), error, keys={variable: KEY})
    assert (done.kind, done.reply.usage.tokens) == ("usage-limit", STEP_TOKENS)
    assert time in done.reply.failure.detail
    assert not (done.call.scratch / "retry-1").exists()


@only_claude
@in_isolation
def test_a_denied_tool_is_mentioned(bench):
    outside = bench[1] / "outside.txt"
    done = play(bench, Write(outside, "x"), Answer(APPROVAL))
    assert done.reply.notes == ("Claude Code was denied the use of: Write.",)
    assert not outside.exists()


@in_isolation
def test_a_program_that_will_not_start_is_quoted(bench):
    done = play(bench, Answer(APPROVAL), prompt="")
    assert (done.kind, done.reply.usage, done.requests) == ("crashed", Usage(), [])
    assert "stdin" in done.reply.failure.detail


@in_isolation
def test_a_program_that_is_terminated_has_crashed(bench):
    done = play(bench, Run("kill $PPID; sleep 20"), Silence())
    assert done.kind == "crashed"
    assert done.reply.usage.cost_usd > 0


@only_codex
@in_isolation
def test_the_scripted_model_refuses_a_schema_that_was_not_made_strict(bench):
    ciharness.agents.schemas.for_codex = lambda schema: schema
    assert "Invalid schema" in play(bench, Answer(APPROVAL)).reply.failure.detail
