"""One question to an agent, and the rules that hold whichever agent answers it."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path
from typing import Protocol

from ciharness.agents.answer import BadAnswer, Json, checked_answer, without_secrets
from ciharness.errors import HarnessError
from ciharness.messages import joined, message
from ciharness.model.agent_call import Allowance, Failure, Usage
from ciharness.model.policy import Role
from ciharness.system import process
from ciharness.system.secrets import scrub_folder

FIRST_WAIT_SECONDS = 5.0
LONGEST_WAIT_SECONDS = 300.0
RETRY_NOTE = (
    "\n\nAn earlier attempt at this task was cut off. The work tree may hold part of the work: go on from it.\n"
)


@dataclass(frozen=True)
class Call:
    role: Role
    subject: str
    """A feature's id, or empty."""
    number: int
    """Which call this is for this role and subject, from 1."""
    prompt: str
    schema: Json
    tree: Path
    scratch: Path
    """This call's own folder for logs, outside the tree."""
    writes: bool
    timeout: float
    allowance: Allowance
    env: Mapping[str, str] = field(default_factory=dict)
    readable: Sequence[Path] = ()
    """Folders outside the tree that the prompt points to, such as evidence."""


@dataclass(frozen=True)
class Reply:
    """Has either an answer or a failure."""

    answer: Json | None
    usage: Usage
    failure: Failure | None = None
    notes: tuple[str, ...] = ()
    """What hindered the agent, such as a denied tool. It may explain an empty patch. A failure's detail repeats it."""


class Agent(Protocol):
    def check(self) -> None:
        """Raise BadInput if no call could work. Costs nothing."""

    def attempt(self, call: Call) -> Reply:
        """Try once. Use `ask`, which retries, checks the answer and removes secrets."""


def ask(agent: Agent, call: Call) -> Reply:
    """Whatever the agent does wrong comes back as the reply's failure."""
    call = replace(call, tree=call.tree.absolute(), scratch=call.scratch.absolute())
    try:
        reply = _outlast_overload(agent, call)
    finally:
        scrub_folder(call.scratch)
    notes = tuple(map(without_secrets, reply.notes))
    failure = reply.failure
    if failure is None:
        try:
            return Reply(checked_answer(reply.answer, call.schema), reply.usage, notes=notes)
        except BadAnswer as error:
            failure = Failure(kind="bad-answer", detail=error.reason)
    detail = joined([without_secrets(failure.detail), *notes])
    return Reply(None, reply.usage, Failure(kind=failure.kind, detail=detail), notes)


def _outlast_overload(agent: Agent, call: Call) -> Reply:
    deadline = time.monotonic() + call.timeout
    wait = FIRST_WAIT_SECONDS
    reply = _attempt(agent, call)
    retries = count(1)
    while reply.failure and reply.failure.kind == "overloaded" and time.monotonic() + wait < deadline:
        process.pause(wait)
        wait = min(2 * wait, LONGEST_WAIT_SECONDS)
        spent = reply.usage
        retry = replace(
            call,
            prompt=call.prompt + (RETRY_NOTE if call.writes else ""),
            scratch=call.scratch / f"retry-{next(retries)}",
            timeout=deadline - time.monotonic(),
            allowance=_less(call.allowance, spent),
        )
        reply = _attempt(agent, retry)
        reply = replace(reply, usage=spent.plus(reply.usage))
    return reply


def _attempt(agent: Agent, call: Call) -> Reply:
    if call.allowance.cost_usd <= 0 or call.allowance.tokens <= 0:
        spent = Failure(kind="over-budget", detail=message("agents.no_allowance"))
        return Reply(None, Usage(cost_usd=0, tokens=0), spent)
    call.scratch.mkdir(parents=True, exist_ok=True)
    try:
        return agent.attempt(call)
    except HarnessError as error:
        return Reply(None, Usage(), Failure(kind="crashed", detail=joined([error.cause, error.next_step])))


def _less(allowance: Allowance, spent: Usage) -> Allowance:
    return Allowance(cost_usd=allowance.cost_usd - (spent.cost_usd or 0), tokens=allowance.tokens - (spent.tokens or 0))
