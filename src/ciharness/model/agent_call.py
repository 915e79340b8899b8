"""What an agent call used, and how it can fail."""

from typing import Literal

from pydantic import Field

from ciharness.messages import Message
from ciharness.model.record import Record

FailureKind = Literal[
    "crashed",
    "bad-answer",
    "timeout",
    "overloaded",
    "auth-failed",
    "over-budget",
    "bad-result",
    "interrupted",
]


class Usage(Record):
    """None means that the agent did not say, which is never taken for zero."""

    cost_usd: float | None = Field(default=None, ge=0, allow_inf_nan=False)
    tokens: int | None = Field(default=None, ge=0)


class Allowance(Record):
    """The most that one call may use."""

    cost_usd: float
    tokens: int


class Failure(Record):
    kind: FailureKind
    detail: Message
