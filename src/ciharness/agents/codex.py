"""Codex, run as `codex exec`."""

import json
import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from string import Template

from ciharness.agents import schemas
from ciharness.agents.answer import Json, parse_answer
from ciharness.agents.call import Call, Reply
from ciharness.agents.json_lines import JsonLines
from ciharness.agents.vendor_cli import VendorCli, kind_of_status
from ciharness.agents.watch import OUTPUT_LOG, CallProgress, agent_env, exit_words, watch
from ciharness.errors import BadInput, MissingTool
from ciharness.model.agent_call import Failure, FailureKind, Usage
from ciharness.model.policy import Policy
from ciharness.system import process

ACCESS_TOKEN = "CODEX_ACCESS_TOKEN"
CLI = VendorCli(
    program="codex",
    package="@openai/codex",
    minimum="0.177.3",
    key_variables=("CODEX_API_KEY", "OPENAI_API_KEY", ACCESS_TOKEN),
)
DEFAULT_BASE_URL = "https://api.openai.com/v1"
CONFIG = Path(__file__).with_name("codex.toml")

# Codex's errors are sentences, with no field for the status.
STATUS = re.compile(r"\bstatus:? (\d{3})\b")
NO_ACCESS = re.compile(r"quota exceeded|usage limit|missing environment variable|access token", re.IGNORECASE)
PASSING = re.compile(
    r"high demand|at capacity|overloaded|rate limit|reconnecting|stream disconnected|connection failed|error sending",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Codex:
    policy: Policy

    def check(self) -> None:
        CLI.check()
        # Without its sandbox a reviewer can read nothing, and Codex still exits with 0.
        with _private_home() as home:
            sandboxed = process.probe([CLI.program, "sandbox", "true"], env={"CODEX_HOME": str(home)})
        if sandboxed.status != 0:
            raise MissingTool(
                f"Codex's sandbox, which keeps reviewers read-only, cannot start: {sandboxed.tail.strip()[-500:]}",
                "Allow user namespaces (on Ubuntu: `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`).",
            )

    def attempt(self, call: Call) -> Reply:
        name, key = CLI.key()
        with _private_home() as home:
            (home / "config.toml").write_text(self._config(call, name), encoding="utf-8")
            (home / "schema.json").write_text(json.dumps(schemas.for_codex(call.schema)), encoding="utf-8")
            env = agent_env(call, {name: key, "CODEX_HOME": str(home)})
            return watch(call, self._command(call, home), env, CodexProgress(call.scratch / OUTPUT_LOG, home))

    def _command(self, call: Call, home: Path) -> list[str]:
        model = self.policy.models.get(call.role, self.policy.model)
        # A writer's installs fill caches outside the tree, and its tests start servers and a browser.
        sandbox = "danger-full-access" if call.writes else "read-only"
        return [
            *(CLI.program, "exec", "--json", "--ignore-rules", "--skip-git-repo-check", f"--sandbox={sandbox}"),
            f"--output-schema={home / 'schema.json'}",
            *([f"--model={model}"] if model else []),
            "-",
        ]

    def _config(self, call: Call, key_variable: str) -> str:
        values = {
            # An access token works only with the built-in provider.
            "provider": "openai" if key_variable == ACCESS_TOKEN else "ciharness",
            "base_url": self.policy.base_url or os.environ.get("OPENAI_BASE_URL") or DEFAULT_BASE_URL,
            "key_variable": key_variable,
            "tree": str(call.tree.resolve()),
        }
        quoted = {name: json.dumps(value, ensure_ascii=False) for name, value in values.items()}
        return Template(CONFIG.read_text(encoding="utf-8")).substitute(quoted)


@contextmanager
def _private_home() -> Iterator[Path]:
    """In the user's cache, because Codex will not put its helper programs under the temporary folder."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "ciharness")
    try:
        cache.mkdir(parents=True, exist_ok=True)
        folder = tempfile.TemporaryDirectory(prefix="codex-", dir=cache, ignore_cleanup_errors=True)
    except OSError as error:
        raise BadInput(
            f"Cannot write to {cache}: {error.strerror}.", "Set XDG_CACHE_HOME to a folder of yours."
        ) from error
    with folder as home:
        yield Path(home)


class CodexProgress(CallProgress):
    def __init__(self, log: Path, home: Path) -> None:
        super().__init__()
        self.stream = JsonLines(log)
        self.home = home
        self.session: JsonLines | None = None
        self.last_message = ""
        self.failure: Failure | None = None

    def update(self) -> None:
        self._read_session()
        for event in self.stream.new_events():
            match event:
                case {"type": "error", "message": str(message)} if _failure(message).kind != "crashed":
                    self.trouble = _failure(message)
                case {"type": "item.started" | "item.completed", "item": dict(item)} if item.get("type") != "error":
                    self._take_item(item)
                case {"type": "turn.completed"}:
                    self.finished = True
                    self._take_tokens(event.get("usage") or {})
                case {"type": "turn.failed", "error": {"message": str(message)}}:
                    self.finished, self.failure = True, _failure(message)

    def _read_session(self) -> None:
        """The output tells tokens only after a successful turn; the session file does after every response."""
        if self.session is None:
            self.session = next(map(JsonLines, self.home.glob("sessions/**/rollout-*.jsonl")), None)
        for event in self.session.new_events() if self.session else ():
            match event:
                case {"type": "token_usage_record", "payload": {"thread_token_usage": dict(usage)}}:
                    self._take_tokens(usage)

    def _take_tokens(self, usage: Json) -> None:
        # Codex prints zeros for a service that reports no usage.
        if tokens := usage.get("input_tokens", 0) + usage.get("output_tokens", 0):
            self.usage = Usage(tokens=max(tokens, self.usage.tokens or 0))

    def _take_item(self, item: Json) -> None:
        self.trouble = None
        match item:
            case {"type": "agent_message", "text": str(text)}:
                self.last_message = text
            case {"type": "file_change", "status": "failed" | "declined"}:
                self.notes = ["Codex tried to change a file and could not."]
            case {"type": "command_execution", "status": "declined"}:
                self.notes = ["Codex was denied a command."]

    def outcome(self, status: int | None) -> Json | Failure:
        if self.failure:
            return self.failure
        if status or not self.finished:
            return Failure(kind="crashed", detail=f"Codex {exit_words(status)} and gave no result.")
        return parse_answer(self.last_message)


def _failure(message: str) -> Failure:
    kind: FailureKind = "crashed"
    if status := STATUS.search(message):
        kind = kind_of_status(int(status[1]))
    elif NO_ACCESS.search(message):
        kind = "auth-failed"
    elif PASSING.search(message):
        kind = "overloaded"
    return Failure(kind=kind, detail=f"Codex failed: {message}")
