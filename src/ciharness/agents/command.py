"""Any program as an agent: the prompt is its input, and it writes its answer to a file."""

import json
import os
import re
import shlex
import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ciharness.agents.answer import ANSWER_LIMIT, TOO_LARGE, BadAnswer, Json, parse_answer
from ciharness.agents.call import Call, Reply
from ciharness.agents.command_access import model_variables, program_paths
from ciharness.agents.running_usage import COMMAND_FOLDER, USAGE_FILE
from ciharness.agents.usage_limits import names_a_usage_limit, usage_limit
from ciharness.agents.watch import ERROR_LOG, OUTPUT_LOG, CallProgress, agent_env, exit_words, log_tail, watch
from ciharness.errors import BadInput, MissingTool
from ciharness.messages import joined, message
from ciharness.model.agent_call import Failure, FailureKind, Usage
from ciharness.model.policy import Policy
from ciharness.sandbox.seam import Access, current
from ciharness.system import process

ANSWER_FILE, SCHEMA_FILE = "answer.json", "schema.json"
KIND_OF_STATUS: dict[int, FailureKind] = {os.EX_TEMPFAIL: "overloaded", os.EX_NOPERM: "auth-failed"}
NOT_FOUND = 127
WHERE_IT_RUNS = message("agents.command.where_it_runs")
# A first word that the shell would not expand, and that is no assignment.
PLAIN_WORD = re.compile(r"[\w./+@ -]+")


@dataclass(frozen=True)
class CommandAgent:
    command: str
    policy: Policy
    root: Path

    def check(self) -> None:
        if not self.command.strip():
            raise BadInput(message("agents.command.empty"), message("agents.command.give"))
        if (syntax := process.probe(["/bin/sh", "-n", "-c", self.command])).status != 0:
            raise BadInput(
                message("agents.command.syntax", said=syntax.tail.strip()), message("agents.command.check_quoting")
            )
        with suppress(ValueError):
            program = shlex.shlex(self.command, posix=True, punctuation_chars=True)
            program.whitespace_split = True
            self._check_program(program.get_token() or "")

    def _check_program(self, word: str) -> None:
        if not PLAIN_WORD.fullmatch(word):
            return
        test = '[ -f "$0" ] && [ -x "$0" ]' if "/" in word else 'command -v -- "$0"'
        if process.probe(["/bin/sh", "-c", test, word], cwd=self.root).status != 0:
            raise MissingTool(message("agents.command.not_found", program=word), WHERE_IT_RUNS)

    def attempt(self, call: Call) -> Reply:
        folder = call.scratch / COMMAND_FOLDER
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        (folder / SCHEMA_FILE).write_text(json.dumps(call.schema, indent=2), encoding="utf-8")
        with current().granting(Access(program_paths(self.command), [folder])), model_variables(self.policy) as model:
            env = agent_env(call, {**self.policy.agent_env, **model, **self._variables(call, folder)})
            return watch(call, self.command, env, CommandProgress(call.scratch))

    def _variables(self, call: Call, folder: Path) -> dict[str, str]:
        return {
            "CIHARNESS_ROLE": call.role,
            "CIHARNESS_FEATURE": call.subject,
            "CIHARNESS_SCHEMA": str(folder / SCHEMA_FILE),
            "CIHARNESS_ANSWER": str(folder / ANSWER_FILE),
            "CIHARNESS_USAGE": str(folder / USAGE_FILE),
            "CIHARNESS_WRITES": "1" if call.writes else "0",
            "CIHARNESS_MODEL": self.policy.model_for(call.role) or "",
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
            self.usage = self.usage.at_least(Usage.model_validate(self._read(USAGE_FILE)))
        self.finished = False
        with suppress(BadAnswer):
            self._read(ANSWER_FILE)
            self.finished = True

    def outcome(self, status: int | None) -> Json | Failure:
        if self.usage == Usage() and (self.scratch / COMMAND_FOLDER / USAGE_FILE).exists():
            self.notes = [message("agents.command.bad_usage")]
        if not status:
            return self._read(ANSWER_FILE)
        output = log_tail(self.scratch / OUTPUT_LOG)
        if status in KIND_OF_STATUS:
            for line in [*output.splitlines(), *log_tail(self.scratch / ERROR_LOG).splitlines()]:
                if names_a_usage_limit(line):
                    return usage_limit(line)
        lines = [
            message("agents.command.ended", ending=exit_words(status)),
            WHERE_IT_RUNS if status == NOT_FOUND else "",
            output and message("agents.command.output", tail=output),
        ]
        return Failure(kind=KIND_OF_STATUS.get(status, "crashed"), detail=joined(lines))

    def _read(self, name: str) -> Json:
        path = self.scratch / COMMAND_FOLDER / name
        if not path.is_file() or path.is_symlink():
            raise BadAnswer(message("agents.command.no_answer"))
        try:
            if path.stat().st_size > ANSWER_LIMIT:
                raise BadAnswer(TOO_LARGE)
            # A link that was put there just now could name a file that only we may read.
            with os.fdopen(os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as file:
                return parse_answer(file.read(ANSWER_LIMIT) or b"")
        except OSError as error:
            raise BadAnswer(message("agents.answer.unreadable", reason=str(error.strerror))) from error
