"""Any program as an agent: the prompt is its input, and it writes its answer to a file."""

import json
import os
import re
import shlex
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ciharness.agents.answer import ANSWER_LIMIT, TOO_LARGE, BadAnswer, Json, parse_answer
from ciharness.agents.call import Call, Reply
from ciharness.agents.watch import OUTPUT_LOG, CallProgress, agent_env, exit_words, log_tail, watch
from ciharness.errors import BadInput, MissingTool
from ciharness.model.agent_call import Failure, FailureKind, Usage
from ciharness.model.policy import Policy
from ciharness.system import process
from ciharness.system.secrets import model_keys

ANSWER_FILE, USAGE_FILE, SCHEMA_FILE = "answer.json", "usage.json", "schema.json"
KIND_OF_STATUS: dict[int, FailureKind] = {os.EX_TEMPFAIL: "overloaded", os.EX_NOPERM: "auth-failed"}
NOT_FOUND = 127
WHERE_IT_RUNS = "The command runs in a fresh checkout, so a script that is not committed needs an absolute path."
# A first word that the shell would not expand, and that is no assignment.
PLAIN_WORD = re.compile(r"[\w./+@ -]+")


@dataclass(frozen=True)
class CommandAgent:
    command: str
    policy: Policy
    root: Path

    def check(self) -> None:
        if not self.command.strip():
            raise BadInput("The agent command is empty.", "Give a shell command, or leave the option out.")
        if (syntax := process.probe(["/bin/sh", "-n", "-c", self.command])).status != 0:
            raise BadInput(f"The agent command is not valid shell: {syntax.tail.strip()}", "Check its quoting.")
        with suppress(ValueError):
            program = shlex.shlex(self.command, posix=True, punctuation_chars=True)
            program.whitespace_split = True
            self._check_program(program.get_token() or "")

    def _check_program(self, word: str) -> None:
        if not PLAIN_WORD.fullmatch(word):
            return
        test = '[ -f "$0" ] && [ -x "$0" ]' if "/" in word else 'command -v -- "$0"'
        if process.probe(["/bin/sh", "-c", test, word], cwd=self.root).status != 0:
            raise MissingTool(
                f"The agent command's program `{word}` was not found, or is not executable.", WHERE_IT_RUNS
            )

    def attempt(self, call: Call) -> Reply:
        for name in (ANSWER_FILE, USAGE_FILE):
            (call.scratch / name).unlink(missing_ok=True)
        (call.scratch / SCHEMA_FILE).write_text(json.dumps(call.schema, indent=2), encoding="utf-8")
        return watch(call, self.command, agent_env(call, self._variables(call)), CommandProgress(call.scratch))

    def _variables(self, call: Call) -> dict[str, str]:
        return {
            **model_keys(),
            "CIHARNESS_ROLE": call.role,
            "CIHARNESS_FEATURE": call.subject,
            "CIHARNESS_SCHEMA": str(call.scratch / SCHEMA_FILE),
            "CIHARNESS_ANSWER": str(call.scratch / ANSWER_FILE),
            "CIHARNESS_USAGE": str(call.scratch / USAGE_FILE),
            "CIHARNESS_WRITES": "1" if call.writes else "0",
            "CIHARNESS_MODEL": self.policy.models.get(call.role, self.policy.model) or "",
            "CIHARNESS_BASE_URL": self.policy.base_url or "",
        }


class CommandProgress(CallProgress):
    # Generous, since a command may write its answer before it tidies up.
    linger_seconds = 30.0

    def __init__(self, scratch: Path) -> None:
        super().__init__()
        self.scratch = scratch

    def update(self) -> None:
        # Either file may be absent or half written.
        with suppress(BadAnswer, ValueError):
            self.usage = Usage.model_validate(self._read(USAGE_FILE))
        self.finished = False
        with suppress(BadAnswer):
            self._read(ANSWER_FILE)
            self.finished = True

    def outcome(self, status: int | None) -> Json | Failure:
        if self.usage == Usage() and (self.scratch / USAGE_FILE).exists():
            self.notes = ['CIHARNESS_USAGE was not understood; it takes {"cost_usd": 0.25, "tokens": 1200}.']
        if not status:
            return self._read(ANSWER_FILE)
        lines = [f"The agent command {exit_words(status)}.", *([WHERE_IT_RUNS] if status == NOT_FOUND else [])]
        if output := log_tail(self.scratch / OUTPUT_LOG):
            lines += ["The end of its output:", output]
        return Failure(kind=KIND_OF_STATUS.get(status, "crashed"), detail="\n".join(lines))

    def _read(self, name: str) -> Json:
        path = self.scratch / name
        if not path.is_file():
            raise BadAnswer("The agent command ended without writing an answer to the file CIHARNESS_ANSWER.")
        try:
            if path.stat().st_size > ANSWER_LIMIT:
                raise BadAnswer(TOO_LARGE)
            return parse_answer(path.read_bytes())
        except OSError as error:
            raise BadAnswer(f"The answer cannot be read: {error.strerror}.") from error
