"""Claude Code, run as `claude -p`."""

import json
import os
import tempfile
from dataclasses import dataclass
from pathlib import Path

from ciharness.agents import schemas
from ciharness.agents.answer import BadAnswer, Json
from ciharness.agents.call import Call, Reply
from ciharness.agents.json_lines import JsonLines
from ciharness.agents.vendor_cli import VendorCli, kind_of_status
from ciharness.agents.watch import OUTPUT_LOG, CallProgress, agent_env, exit_words, watch
from ciharness.model.agent_call import Failure, FailureKind, Usage
from ciharness.model.policy import Policy

CLI = VendorCli(
    program="claude",
    package="@anthropic-ai/claude-code",
    minimum="2.1.358",
    key_variables=("ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_API_KEY", "CLAUDE_CODE_OAUTH_TOKEN"),
)
PRINT_MODE = ("-p", "--output-format", "stream-json", "--verbose", "--no-session-persistence")
# --safe-mode alone still applies a repository's `env`, which can send the key to another server.
NO_OUTSIDE_SETTINGS = ("--safe-mode", "--strict-mcp-config", "--setting-sources", "")
READER = ("--restricted", "--tools", "Read,Grep,Glob")
WRITER = ("--tools", "Read,Grep,Glob,Edit,Write,Bash", "--allowedTools", "Read,Grep,Glob,Edit(./**),Bash")
SETTINGS = {
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "DISABLE_TELEMETRY": "1",
    "DISABLE_ERROR_REPORTING": "1",
    "DISABLE_AUTOUPDATER": "1",
    # A first install or build can take longer than the default of two minutes.
    "BASH_DEFAULT_TIMEOUT_MS": "600000",
    "BASH_MAX_TIMEOUT_MS": "1800000",
}

MESSAGE_TOKENS = ("input_tokens", "output_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
RESULT_TOKENS = ("inputTokens", "outputTokens", "cacheCreationInputTokens", "cacheReadInputTokens")
KIND_OF_SUBTYPE: dict[str, FailureKind] = {
    "error_max_budget_usd": "over-budget",
    "error_max_turns": "over-budget",
    "error_max_structured_output_retries": "bad-answer",
}
KIND_OF_ERROR: dict[str, FailureKind] = {
    "authentication_failed": "auth-failed",
    "billing_error": "auth-failed",
    "rate_limit": "overloaded",
    "overloaded": "overloaded",
    "server_error": "overloaded",
}


@dataclass(frozen=True)
class Claude:
    policy: Policy

    def check(self) -> None:
        CLI.check()

    def attempt(self, call: Call) -> Reply:
        with tempfile.TemporaryDirectory(prefix="ciharness-", ignore_cleanup_errors=True) as home:
            env = agent_env(call, self._variables(Path(home)))
            return watch(call, self._command(call), env, ClaudeProgress(call.scratch / OUTPUT_LOG))

    def _command(self, call: Call) -> list[str]:
        model = self.policy.models.get(call.role, self.policy.model)
        return [
            CLI.program,
            *PRINT_MODE,
            *NO_OUTSIDE_SETTINGS,
            *(WRITER if call.writes else READER),
            "--permission-mode=dontAsk",
            f"--json-schema={json.dumps(schemas.for_claude(call.schema))}",
            f"--max-budget-usd={call.allowance.cost_usd}",
            *([f"--model={model}"] if model else []),
            *(f"--add-dir={folder.absolute()}" for folder in call.readable),
        ]

    def _variables(self, home: Path) -> dict[str, str]:
        name, key = CLI.key()
        before_each_command = home / "env.sh"
        before_each_command.write_text(f"unset {name}\n", encoding="utf-8")
        base_url = self.policy.base_url or os.environ.get("ANTHROPIC_BASE_URL")
        return {
            **SETTINGS,
            **({"ANTHROPIC_BASE_URL": base_url.rstrip("/").removesuffix("/v1")} if base_url else {}),
            name: key,
            "CLAUDE_CONFIG_DIR": str(home / "config"),
            "CLAUDE_CODE_TMPDIR": str(home),
            "CLAUDE_ENV_FILE": str(before_each_command),
        }


class ClaudeProgress(CallProgress):
    reports_on_interrupt = True

    def __init__(self, log: Path) -> None:
        super().__init__()
        self.stream = JsonLines(log)
        self.tokens_by_message: dict[str, int] = {}
        self.last_error = ""
        self.result: Json = {}

    def update(self) -> None:
        for event in self.stream.new_events():
            match event:
                case {"type": "assistant", "is_api_error_message": True}:
                    self.last_error = event.get("error", "")
                case {"type": "assistant", "message": {"id": str(message), "usage": dict(usage)}}:
                    self.trouble = None
                    self.tokens_by_message[message] = _total(usage, MESSAGE_TOKENS)
                    self.usage = Usage(tokens=sum(self.tokens_by_message.values()))
                case {"type": "system", "subtype": "api_retry"}:
                    self._take_retry(event.get("error_status"), event.get("error", ""))
                case {"type": "result"}:
                    self._take_result(event)

    def _take_retry(self, status: int | None, error: str) -> None:
        kind = KIND_OF_ERROR.get(error) or (kind_of_status(status) if status else "overloaded")
        detail = f"answered {status} ({error})" if status else "could not be reached"
        self.trouble = Failure(kind=kind, detail=f"The model's service {detail}.")

    def _take_result(self, result: Json) -> None:
        self.result, self.finished = result, True
        # The result's own `usage` is all zeros when the budget ends a run.
        by_model = result.get("modelUsage")
        tokens = None if by_model is None else sum(_total(usage, RESULT_TOKENS) for usage in by_model.values())
        self.usage = Usage(cost_usd=result.get("total_cost_usd"), tokens=tokens or self.usage.tokens or tokens)
        if denied := sorted({denial["tool_name"] for denial in result.get("permission_denials", [])}):
            self.notes = [f"Claude Code was denied the use of: {', '.join(denied)}."]

    def outcome(self, status: int | None) -> Json | Failure:
        result = self.result
        if not result:
            return Failure(kind="crashed", detail=f"Claude Code {exit_words(status)} and gave no result.")
        said = "\n".join(map(str, result.get("errors") or [result.get("result") or ""]))
        if result.get("is_error") or result.get("subtype") != "success":
            return Failure(kind=self._failure_kind(), detail=f"Claude Code failed: {said}")
        if status:
            return Failure(kind="crashed", detail=f"Claude Code reported success but {exit_words(status)}.")
        if not isinstance(answer := result.get("structured_output"), dict):
            raise BadAnswer(f"Claude Code reported success but gave no answer. It said: {said}")
        return answer

    def _failure_kind(self) -> FailureKind:
        if self.result.get("stop_reason") == "refusal":
            return "bad-answer"
        if kind := KIND_OF_SUBTYPE.get(self.result.get("subtype", "")) or KIND_OF_ERROR.get(self.last_error):
            return kind
        status = self.result.get("api_error_status")
        return kind_of_status(status) if status else "crashed"


def _total(usage: Json, names: tuple[str, ...]) -> int:
    return sum(usage.get(name) or 0 for name in names)
