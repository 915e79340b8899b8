"""Codex, run as `codex exec`."""

import json
import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from string import Template
from typing import get_args

from ciharness.agents import schemas
from ciharness.agents.answer import Json, parse_answer
from ciharness.agents.call import Call, Reply
from ciharness.agents.json_lines import JsonLines
from ciharness.agents.model_access import ModelService, model_access
from ciharness.agents.prices import Meter, ResponseTokens, ask_for_price, caps_tokens, least_cost_of, require_prices
from ciharness.agents.usage_limits import names_a_usage_limit, usage_limit
from ciharness.agents.vendor_cli import VendorCli, kind_of_status
from ciharness.agents.watch import OUTPUT_LOG, CallProgress, agent_env, exit_words, watch
from ciharness.errors import BadInput, MissingTool
from ciharness.messages import joined, message
from ciharness.model.agent_call import Failure, FailureKind, Usage
from ciharness.model.policy import Policy, Role
from ciharness.sandbox.seam import Access, current
from ciharness.system import process
from ciharness.system.sharing import cache_folder

ACCESS_TOKEN = "CODEX_ACCESS_TOKEN"
CLI = VendorCli(
    program="codex",
    package="@openai/codex",
    minimum="0.177.3",
    key_variables=("CODEX_API_KEY", "OPENAI_API_KEY", ACCESS_TOKEN),
)
DEFAULT_BASE_URL = "https://api.openai.com/v1"
LOGIN_HOSTS = ("chatgpt.com", "auth.openai.com")
MOST_TOKENS = 10**12
CONFIG = Path(__file__).with_name("codex.toml")

# Codex's errors are sentences, with no field for the status.
STATUS = re.compile(r"\bstatus:? (\d{3})\b")
NO_ACCESS = re.compile(r"quota exceeded|missing environment variable|access token", re.IGNORECASE)
PASSING = re.compile(
    r"high demand|at capacity|overloaded|rate limit|reconnecting|stream disconnected|connection failed|error sending",
    re.IGNORECASE,
)


@dataclass
class Codex:
    policy: Policy
    default_model: str | None = None
    """`check` looks it up, if some role has no model named."""

    def check(self) -> None:
        CLI.check()
        name, _ = CLI.key()
        if not all(map(self.policy.model_for, get_args(Role))):
            self.default_model = _default_model()
        require_prices(self.policy, filter(None, [*self.policy.named_models, self.default_model]))
        if self.policy.sandbox != "none":
            if name == ACCESS_TOKEN and name not in self.policy.sandbox_env:
                raise BadInput(message("provider.no_stand_in", name=name), message("provider.hand_over", name=name))
            return
        # Without its sandbox a reviewer can read nothing, and Codex still exits with 0.
        with _private_home() as home:
            sandboxed = process.probe([CLI.program, "sandbox", "true"], env={"CODEX_HOME": str(home)})
        if sandboxed.status != 0:
            raise MissingTool(
                message("agents.codex.no_sandbox", said=sandboxed.tail.strip()[-500:]),
                message("agents.codex.allow_namespaces"),
            )

    def attempt(self, call: Call) -> Reply:
        name, _ = CLI.key()
        url = self.policy.base_url or os.environ.get("OPENAI_BASE_URL") or DEFAULT_BASE_URL
        with (
            _private_home() as home,
            current().granting(Access(write=[home], hosts=LOGIN_HOSTS if name == ACCESS_TOKEN else ())),
            model_access(ModelService(url, [name]), self.policy) as access,
        ):
            (home / "config.toml").write_text(self._config(call, name, access.url), encoding="utf-8")
            (home / "schema.json").write_text(json.dumps(schemas.for_codex(call.schema)), encoding="utf-8")
            env = agent_env(call, {**self.policy.agent_env, **access.keys, "CODEX_HOME": str(home)})
            model = self.policy.model_for(call.role) or self.default_model
            progress = CodexProgress(call.scratch / OUTPUT_LOG, home, self.policy, model)
            return watch(call, self._command(call, home), env, progress)

    def _command(self, call: Call, home: Path) -> list[str]:
        model = self.policy.model_for(call.role)
        # A writer's installs fill caches outside the tree, and its tests start servers and a browser. Inside our own
        # sandbox a reader's tree is read-only already, and Codex's could not always start.
        sandbox = "danger-full-access" if call.writes or current().confines else "read-only"
        return [
            *(CLI.program, "exec", "--json", "--ignore-rules", "--skip-git-repo-check", f"--sandbox={sandbox}"),
            f"--output-schema={home / 'schema.json'}",
            *([f"--model={model}"] if model else []),
            "-",
        ]

    def _config(self, call: Call, key_variable: str, url: str) -> str:
        values = {
            # An access token works only with the built-in provider.
            "provider": "openai" if key_variable == ACCESS_TOKEN else "ciharness",
            "base_url": url,
            "key_variable": key_variable,
            "tree": str(call.tree.resolve()),
        }
        quoted = {name: json.dumps(value, ensure_ascii=False) for name, value in values.items()}
        return Template(CONFIG.read_text(encoding="utf-8")).substitute(quoted)


def _default_model() -> str | None:
    """The first of the catalogue that comes with Codex. None if this version does not print it so."""
    with _private_home() as home:
        command, env = [CLI.program, "debug", "models", "--bundled"], process.base_env({"CODEX_HOME": str(home)})
        with process.Child(command, cwd=home, env=env, log=home / "models", stderr=home / "errors") as child:
            child.wait(process.PROBE_SECONDS)
        with suppress(ValueError, LookupError, TypeError):
            models = json.loads((home / "models").read_bytes())["models"]
            return str(min((each["priority"], each["slug"]) for each in models if each["visibility"] == "list")[1])
    return None


@contextmanager
def _private_home() -> Iterator[Path]:
    """In the user's cache, because Codex will not put its helper programs under the temporary folder."""
    cache = cache_folder()
    try:
        cache.mkdir(parents=True, exist_ok=True)
        folder = tempfile.TemporaryDirectory(prefix="codex-", dir=cache, ignore_cleanup_errors=True)
    except OSError as error:
        cause = message("agents.codex.cannot_write", folder=str(cache), reason=str(error.strerror))
        raise BadInput(cause, message("agents.codex.set_cache")) from error
    with folder as home:
        yield Path(home)


class CodexProgress(CallProgress):
    def __init__(self, log: Path, home: Path, policy: Policy, model: str | None) -> None:
        super().__init__()
        self.model = model
        self.meter = Meter(policy)
        self.stream = JsonLines(log)
        self.home = home
        self.session: JsonLines | None = None
        self.last_message = ""
        self.failure: Failure | None = None

    def update(self) -> None:
        self._read_session()
        for event in self.stream.new_events():
            match event:
                case {"type": "error", "message": str(said)} if _failure(said).kind != "crashed":
                    self.trouble = _failure(said)
                case {"type": "item.started" | "item.completed", "item": dict(item)} if item.get("type") != "error":
                    self._take_item(item)
                case {"type": "turn.completed"}:
                    self.finished = True
                    self._take_tokens(event.get("usage") or {})
                case {"type": "turn.failed", "error": {"message": str(said)}}:
                    self.finished, self.failure = True, _failure(said)
        # A service's own catalogue may give Codex another default than the one that was checked.
        if (model := self.meter.unpriced) and not caps_tokens(self.meter.policy):
            detail = joined([message("agents.unpriced", model=model), ask_for_price(model)])
            self.trouble = Failure(kind="unpriced", detail=detail)

    def _read_session(self) -> None:
        """The output tells tokens only after a successful turn; the session file does after every response."""
        if self.session is None:
            self.session = next(map(JsonLines, self.home.glob("sessions/**/rollout-*.jsonl")), None)
        for event in self.session.new_events() if self.session else ():
            match event:
                case {"type": "token_usage_record", "payload": {"usage": dict(usage)} as payload}:
                    self.meter.take(str(payload.get("response_id")), _tokens(str(payload.get("model")), usage))
                    self.usage = self.usage.at_least(self.meter.usage)

    def _take_tokens(self, usage: Json) -> None:
        """The agent's commands can change the session file, so the turn's totals set a floor."""
        total = _tokens(self.model or "", usage)
        # Codex prints zeros for a service that reports no usage.
        if tokens := total.input + total.output:
            cost = least_cost_of(self.meter.policy, total) if self.model else None
            self.usage = self.usage.at_least(Usage(cost_usd=cost, tokens=tokens))

    def _take_item(self, item: Json) -> None:
        self.trouble = None
        match item:
            case {"type": "agent_message", "text": str(text)}:
                self.last_message = text
            case {"type": "file_change", "status": "failed" | "declined"}:
                self.notes = [message("agents.codex.change_failed")]
            case {"type": "command_execution", "status": "declined"}:
                self.notes = [message("agents.codex.denied")]

    def outcome(self, status: int | None) -> Json | Failure:
        if self.failure:
            return self.failure
        if status or not self.finished:
            return Failure(
                kind="crashed", detail=message("agents.no_result", program="Codex", ending=exit_words(status))
            )
        return parse_answer(self.last_message)


def _tokens(model: str, usage: Json) -> ResponseTokens:
    names = ("input_tokens", "output_tokens", "cached_input_tokens", "cache_write_input_tokens")
    counts = map(usage.get, names)
    return ResponseTokens(model, *(n if isinstance(n, int) and 0 < n < MOST_TOKENS else 0 for n in counts))


def _failure(said: str) -> Failure:
    if names_a_usage_limit(said):
        return usage_limit(said)
    kind: FailureKind = "crashed"
    if status := STATUS.search(said):
        kind = kind_of_status(int(status[1]))
    elif NO_ACCESS.search(said):
        kind = "auth-failed"
    elif PASSING.search(said):
        kind = "overloaded"
    return Failure(kind=kind, detail=message("agents.failed", program="Codex", said=said))
