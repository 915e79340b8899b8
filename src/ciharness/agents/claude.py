"""Claude Code, run as `claude -p`."""

import json
import re
from dataclasses import dataclass, replace
from pathlib import Path

from ciharness.agents import schemas
from ciharness.agents.answer import BadAnswer, Json
from ciharness.agents.call import Call, Reply
from ciharness.agents.claude_providers import ANTHROPIC, provider_variables, service_of
from ciharness.agents.json_lines import JsonLines
from ciharness.agents.prices import Meter, ResponseTokens, require_prices
from ciharness.agents.usage_limits import names_a_usage_limit, usage_limit
from ciharness.agents.vendor_cli import VendorCli, kind_of_status
from ciharness.agents.watch import OUTPUT_LOG, CallProgress, agent_env, exit_words, watch
from ciharness.messages import message
from ciharness.model.agent_call import Failure, FailureKind, Usage
from ciharness.model.policy import Policy
from ciharness.sandbox.seam import Access, current
from ciharness.system.secrets import MODEL_KEY_VARIABLES
from ciharness.system.sharing import scratch_folder

CLI = VendorCli(
    program="claude",
    package="@anthropic-ai/claude-code",
    minimum="2.1.358",
    key_variables=ANTHROPIC.key_variables,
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

# Claude Code knows what these cost. For any other model it guesses.
OWN_MODEL = re.compile(r".*claude.*|(?:default|best|opus|opusplan|sonnet|haiku|fable)(?:\[1m\])?", re.IGNORECASE)
TOKEN_BYTES = 4
MESSAGE_TOKENS = ("input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
RESULT_TOKENS = ("inputTokens", "outputTokens", "cacheReadInputTokens", "cacheCreationInputTokens")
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
        service_of(self.policy)
        require_prices(self.policy, filter(self._priced_here, self.policy.named_models))

    def attempt(self, call: Call) -> Reply:
        with (
            scratch_folder() as home,
            current().granting(Access(write=[home])),
            provider_variables(self.policy) as provider,
        ):
            env = agent_env(call, self._variables(home, provider))
            model = self.policy.model_for(call.role)
            progress = ClaudeProgress(
                call.scratch / OUTPUT_LOG, self.policy, model if self._priced_here(model) else None
            )
            return watch(call, self._command(call), env, progress)

    def _priced_here(self, model: str | None) -> bool:
        return model is not None and (model in self.policy.prices or not OWN_MODEL.fullmatch(model))

    def _command(self, call: Call) -> list[str]:
        model = self.policy.model_for(call.role)
        # Only the partial messages tell a response's output tokens while the call runs.
        budget = (
            "--include-partial-messages" if self._priced_here(model) else f"--max-budget-usd={call.allowance.cost_usd}"
        )
        return [
            CLI.program,
            *PRINT_MODE,
            *NO_OUTSIDE_SETTINGS,
            *(WRITER if call.writes else READER),
            "--permission-mode=dontAsk",
            f"--json-schema={json.dumps(schemas.for_claude(call.schema))}",
            budget,
            *([f"--model={model}"] if model else []),
            *(f"--add-dir={folder.absolute()}" for folder in call.readable),
        ]

    def _variables(self, home: Path, provider: dict[str, str]) -> dict[str, str]:
        before_each_command = home / "env.sh"
        before_each_command.write_text(f"unset {' '.join(MODEL_KEY_VARIABLES)}\n", encoding="utf-8")
        return {
            **SETTINGS,
            **provider,
            "CLAUDE_CONFIG_DIR": str(home / "config"),
            "CLAUDE_CODE_TMPDIR": str(home),
            "CLAUDE_ENV_FILE": str(before_each_command),
        }


def _written_bytes(block: Json) -> int:
    return len(str(block.get("text") or block.get("thinking") or block.get("input") or "").encode(errors="replace"))


class ClaudeProgress(CallProgress):
    reports_on_interrupt = True

    def __init__(self, log: Path, policy: Policy, priced_as: str | None) -> None:
        """`priced_as` is the model to charge for, where Claude Code's own figure is not to be used."""
        super().__init__()
        self.stream = JsonLines(log)
        self.meter = Meter(policy)
        self.estimate = Meter(policy)
        """Stands in for `meter` until the result comes, since a response's output tokens are not told before."""
        self.written = 0
        self.priced_as = priced_as
        self.response: Json = {}
        self.last_error = ""
        self.limit: Failure | None = None
        self.resets_at: float | None = None
        self.result: Json = {}

    def update(self) -> None:
        for event in self.stream.new_events():
            match event:
                case {"type": "assistant", "is_api_error_message": True}:
                    self._take_error(event)
                case {"type": "assistant", "message": dict(response)} | {"event": {"message": dict(response)}}:
                    self._take_response(response)
                case {"event": {"type": "message_delta", "usage": dict(usage)}}:
                    self._take_response({**self.response, "usage": usage})
                case {"type": "rate_limit_event", "rate_limit_info": {"status": "rejected", "resetsAt": int(time)}}:
                    self.resets_at = time
                case {"type": "system", "subtype": "api_retry"}:
                    self._take_retry(event.get("error_status"), event.get("error", ""))
                case {"type": "result"}:
                    self._take_result(event)

    def _take_response(self, response: Json) -> None:
        """A response is reported in parts, each with the counts that are known by then."""
        same = self.response.get("id") == response.get("id")
        earlier = self.response.get("usage", {}) if same else {}
        self.written = (self.written if same else 0) + sum(map(_written_bytes, response.get("content") or []))
        usage = {
            name: max(earlier.get(name, 0), (response.get("usage") or {}).get(name) or 0) for name in MESSAGE_TOKENS
        }
        self.trouble, self.response = None, {**response, "usage": usage}
        told = self._tokens(str(response.get("model")), usage, MESSAGE_TOKENS)
        self.meter.take(str(response.get("id")), told)
        self.estimate.take(str(response.get("id")), replace(told, output=max(told.output, self.written // TOKEN_BYTES)))
        # A model that is priced here has its partial messages, which tell them.
        self.usage = (self.meter if self.priced_as else self.estimate).usage

    def _tokens(self, model: str, usage: Json, names: tuple[str, ...]) -> ResponseTokens:
        fresh, output, read, written = (usage.get(name) or 0 for name in names)
        return ResponseTokens(self.priced_as or model, fresh + read + written, output, read, written)

    def _take_error(self, event: Json) -> None:
        self.last_error = event.get("error", "")
        said = " ".join(block.get("text", "") for block in event.get("message", {}).get("content", []))
        if names_a_usage_limit(f"{event.get('api_error')} {said}"):
            self.limit = usage_limit(said, self.resets_at)

    def _take_retry(self, status: int | None, error: str) -> None:
        kind = KIND_OF_ERROR.get(error) or (kind_of_status(status) if status else "overloaded")
        answered = message("agents.service_answered", status=status or 0, error=error)
        self.trouble = Failure(kind=kind, detail=answered if status else message("agents.service_unreachable"))

    def _take_result(self, result: Json) -> None:
        self.result, self.finished = result, True
        # The result's own `usage` is all zeros when the budget ends a run.
        by_model = result.get("modelUsage")
        totals = [self._tokens(model, usage, RESULT_TOKENS) for model, usage in (by_model or {}).items()]
        tokens = None if by_model is None else sum(total.input + total.output for total in totals)
        cost = None if self.priced_as and tokens else result.get("total_cost_usd")
        self.usage = (self.meter.usage if totals else self.usage).at_least(Usage(cost_usd=cost, tokens=tokens))
        if denied := sorted({denial["tool_name"] for denial in result.get("permission_denials", [])}):
            self.notes = [message("agents.claude.denied", tools=denied)]

    def outcome(self, status: int | None) -> Json | Failure:
        result, ending = self.result, exit_words(status)
        if not result:
            return Failure(kind="crashed", detail=message("agents.no_result", program="Claude Code", ending=ending))
        said = "\n".join(map(str, result.get("errors") or [result.get("result") or ""]))
        if result.get("is_error") or result.get("subtype") != "success":
            if self.limit or names_a_usage_limit(said):
                return self.limit or usage_limit(said, self.resets_at)
            return Failure(kind=self._failure_kind(), detail=message("agents.failed", program="Claude Code", said=said))
        if status:
            return Failure(kind="crashed", detail=message("agents.claude.success_but", ending=ending))
        if not isinstance(answer := result.get("structured_output"), dict):
            raise BadAnswer(message("agents.claude.no_answer", said=said))
        return answer

    def _failure_kind(self) -> FailureKind:
        if self.result.get("stop_reason") == "refusal":
            return "bad-answer"
        if kind := KIND_OF_SUBTYPE.get(self.result.get("subtype", "")) or KIND_OF_ERROR.get(self.last_error):
            return kind
        status = self.result.get("api_error_status")
        return kind_of_status(status) if status else "crashed"
