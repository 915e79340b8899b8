"""Calls of code-blind roles outside a build, within one budget. An answer that was paid for is not asked for again."""

import hashlib
import json
import shlex
import shutil
from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ciharness.agents.call import Agent, Call, Reply, ask
from ciharness.errors import HarnessError
from ciharness.messages import message
from ciharness.model.agent_call import Allowance, Usage
from ciharness.model.policy import Policy, Role
from ciharness.model.record import Record
from ciharness.sandbox.choice import sandbox_for
from ciharness.system.git import git
from ciharness.system.sharing import scratch_folder

WORTH_ANOTHER_TRY = ("bad-answer", "crashed", "timeout")
_ANSWER_SUFFIX = ".answer.json"


@dataclass
class BlindCalls:
    agent: Agent
    policy: Policy
    root: Path
    """The app's folder, which they must not see."""
    folder: Path
    """Gets their logs and answers."""
    progress: Callable[[str], None]
    usages: list[Usage] = field(default_factory=list)
    _asked: Counter[Role] = field(default_factory=Counter)

    def ask(self, role: Role, prompt: str, answer: type[Record], files: Mapping[str, str]) -> Reply:
        """Raises where another try could not help, as when the money is spent."""
        self._asked[role] += 1
        kept = self.folder / f"{role}-{hashlib.sha256(prompt.encode()).hexdigest()[:12]}-{self._asked[role]}"
        with suppress(OSError, ValueError):
            earlier: Any = json.loads(kept.with_suffix(_ANSWER_SUFFIX).read_bytes())
            return Reply(answer.model_validate(earlier).model_dump(), Usage())
        self.progress(message("app_scenarios.asking", role=role))
        with scratch_folder() as scratch, sandbox_for(self.policy, self.root, private=[self.root, self.folder]):
            tree = self._lay_out(scratch / "work", files)
            schema, timeout = answer.model_json_schema(), self.policy.agent_timeout
            call = Call(role, "", self._asked[role], prompt, schema, tree, kept, False, timeout, self._allowance())
            reply = ask(self.agent, call)
        self.usages.append(reply.usage)
        if reply.answer is not None:
            kept.with_suffix(_ANSWER_SUFFIX).write_text(json.dumps(reply.answer), encoding="utf-8")
        elif reply.failure and reply.failure.kind not in WORTH_ANOTHER_TRY:
            remedy = "more_money" if reply.failure.kind == "over-budget" else "run_again"
            raise HarnessError(reply.failure.detail, message(f"app_scenarios.{remedy}"))
        return reply

    def forget_answers(self, role: str = "") -> None:
        for path in self.folder.glob(f"{role}*{_ANSWER_SUFFIX}"):
            path.unlink()

    def _allowance(self) -> Allowance:
        caps = self.policy.budgets
        return Allowance(
            cost_usd=caps.cost_usd - sum(usage.cost_usd or 0 for usage in self.usages),
            tokens=caps.tokens - sum(usage.tokens or 0 for usage in self.usages),
        )

    def _lay_out(self, tree: Path, files: Mapping[str, str]) -> Path:
        tree.mkdir()
        for name, text in files.items():
            (tree / name).write_text(text, encoding="utf-8")
        # A script that the agent command names by a relative path comes along.
        with suppress(ValueError, OSError):
            for script in map(Path, shlex.split(self.policy.agent_command or "")):
                if not script.is_absolute() and ".." not in script.parts and (self.root / script).is_file():
                    (tree / script).parent.mkdir(parents=True, exist_ok=True)
                    shutil.copy(self.root / script, tree / script)
        git(tree, "init", "--quiet", "--template=", "--initial-branch=work")  # Agents' programs expect a repository.
        return tree
