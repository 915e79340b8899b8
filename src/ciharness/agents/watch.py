"""Runs an agent's process, holding it to the call's deadline and allowance while it works."""

import os
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from time import monotonic

from ciharness.agents.answer import BadAnswer, Json, without_secrets
from ciharness.agents.call import Call, Reply
from ciharness.agents.running_usage import save_usage
from ciharness.messages import Message, clipped, joined, message
from ciharness.model.agent_call import Failure, Usage
from ciharness.model.app_file import SERVER_VARIABLES
from ciharness.sandbox.seam import Access, current
from ciharness.system import process
from ciharness.system.secrets import holds_secret, redact

OUTPUT_LOG = "agent.log"
ERROR_LOG = "agent.stderr.log"
LOOK_EVERY_SECONDS = 0.2
LAST_WORDS_SECONDS = 10.0
TAIL_CHARS = 2000
NOT_WORTH_RETRYING = ("auth-failed", "usage-limit", "unpriced")


class CallProgress(ABC):
    """What a running agent has told so far. Each kind of agent tells it in its own way."""

    linger_seconds = 5.0
    """How long a process that has given its result may take to exit."""
    reports_on_interrupt = False
    """It answers SIGINT by saying what it has used."""

    def __init__(self) -> None:
        self.usage = Usage()
        self.finished = False
        self.trouble: Failure | None = None
        """An error from the model's service that the agent is retrying by itself."""
        self.notes: list[str] = []

    @abstractmethod
    def update(self) -> None:
        """Take in what is new."""

    @abstractmethod
    def outcome(self, status: int | None) -> Json | Failure:
        """The answer, or why there is none. `status` is None if we ended a finished agent. May raise BadAnswer."""


def agent_env(call: Call, own: Mapping[str, str]) -> dict[str, str]:
    ours = {name: value for name, value in os.environ.items() if name.startswith("CIHARNESS_")}
    harmless = {name: value for name, value in ours.items() if not holds_secret(os.fsencode(value))}
    if current().confines:
        harmless = {name: value for name, value in harmless.items() if name not in SERVER_VARIABLES.values()}
    return process.base_env({**harmless, **call.env, **own})


def watch(call: Call, command: str | Sequence[str], env: Mapping[str, str], progress: CallProgress) -> Reply:
    prompt = call.prompt.encode("utf-8", errors="replace")
    (call.scratch / "prompt.md").write_bytes(prompt)
    log, stderr = call.scratch / OUTPUT_LOG, call.scratch / ERROR_LOG
    sandbox = current()
    access = Access(call.readable, [call.tree]) if call.writes else Access([call.tree, *call.readable])
    try:
        with (
            sandbox.granting(access),
            sandbox.start(command, cwd=call.tree, env=env, log=log, stderr=stderr, stdin=prompt) as child,
        ):
            ending = _follow(child, call, progress)
            if isinstance(ending, Failure) and progress.reports_on_interrupt:
                child.interrupt()
                child.wait(LAST_WORDS_SECONDS)
    finally:
        _look(call, progress)
    try:
        outcome = ending if isinstance(ending, Failure) else progress.outcome(ending)
    except BadAnswer as error:
        outcome = Failure(kind="bad-answer", detail=error.reason)
    if not isinstance(outcome, Failure):
        return Reply(outcome, progress.usage, notes=(*progress.notes, *sandbox.blocked_hosts()))
    tail = log_tail(stderr)
    blocked = sandbox.explain(f"{log_tail(log)}\n{tail}")
    cause = clipped(without_secrets(outcome.detail), 2 * TAIL_CHARS)
    detail = joined([cause, tail and message("agents.standard_error", tail=tail), *blocked])
    return Reply(None, progress.usage, Failure(kind=outcome.kind, detail=detail), tuple(progress.notes))


def log_tail(log: Path) -> str:
    # Redacted before it is cut, so that the cut cannot leave half a secret.
    return redact(process.read_tail(log, 10 * TAIL_CHARS))[-TAIL_CHARS:].strip()


def exit_words(status: int | None) -> Message:
    if status and status < 0:
        return message("agents.killed", signal=-status)
    return message("agents.exited", status=status or 0)


def _look(call: Call, progress: CallProgress) -> None:
    before = progress.usage
    progress.update()
    if progress.usage != before:
        save_usage(call.scratch, progress.usage)


def _follow(child: process.Child, call: Call, progress: CallProgress) -> int | Failure | None:
    """The exit status, or why it must be stopped, or None if it finished but does not exit."""
    started = last_at_work = monotonic()
    while (status := child.wait(LOOK_EVERY_SECONDS)) is None:
        _look(call, progress)
        objection = _objection(call, progress, monotonic() - started)
        if not progress.finished:
            last_at_work = monotonic()
            if objection:
                return objection
        elif objection or monotonic() - last_at_work > progress.linger_seconds:
            return None
    return status


def _objection(call: Call, progress: CallProgress, seconds: float) -> Failure | None:
    used, allowed = progress.usage, call.allowance
    if progress.trouble and progress.trouble.kind in NOT_WORTH_RETRYING:
        return progress.trouble
    if used.cost_usd is not None and used.cost_usd > allowed.cost_usd:
        detail = message("agents.over_money", used=used.cost_usd, allowed=allowed.cost_usd)
        return Failure(kind="over-budget", detail=detail)
    if used.tokens is not None and used.tokens > allowed.tokens:
        detail = message("agents.over_tokens", used=used.tokens, allowed=allowed.tokens)
        return Failure(kind="over-budget", detail=detail)
    if seconds >= call.timeout:
        detail = message("agents.timeout", seconds=call.timeout)
        return progress.trouble or Failure(kind="timeout", detail=detail)
    return None
