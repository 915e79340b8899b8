"""What a person decides."""

from typing import Literal

from pydantic import AwareDatetime

from ciharness.messages import Message
from ciharness.model.record import Record

Action = Literal[
    "approve", "request-changes", "waive", "amend", "budget", "stop", "resume", "close", "reopen", "invalid", "say"
]
"""`say` is a post with no command in it."""

Effect = Literal[
    "applied",
    "invalid",
    "no-halt",
    "which-halt",
    "unknown-halt",
    "unknown-finding",
    "needs-budget",
    "needs-text",
    "guard",
    "budget-too-low",
]


class Remark(Record):
    """An inline comment of a review."""

    file: str
    line: int | None = None
    text: str


class Command(Record):
    action: Action
    halt: str | None = None
    """The id of a halt, or `all`."""
    target: str | None = None
    """The finding or gap to waive."""
    text: Message = Message("")
    """The reason, the amendment or the changes asked for. For `invalid`, what is wrong with the command."""
    amount: float | None = None
    remarks: list[Remark] = []


class Ruling(Record):
    """A command from someone who was found to have write access."""

    id: str
    """The same each time it is read, so that it counts once."""
    author: str
    at: AwareDatetime
    command: Command


class RulingRecord(Record):
    id: str
    author: str
    action: Action
    effect: Effect
    halts: list[str] = []
    """Those that it settled."""
    text: Message = Message("")
