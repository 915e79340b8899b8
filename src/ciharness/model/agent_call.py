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
    "usage-limit",
    "unpriced",
    "bad-result",
    "interrupted",
]


class Usage(Record):
    """None means that the agent did not say, which is never taken for zero."""

    cost_usd: float | None = Field(default=None, ge=0, allow_inf_nan=False)
    tokens: int | None = Field(default=None, ge=0)

    def plus(self, other: "Usage") -> "Usage":
        """All that was reported counts. A reported zero does not make an unknown amount known."""

        def add(one: float | None, two: float | None) -> float | None:
            return (one or two or None) if one is None or two is None else one + two

        tokens = add(self.tokens, other.tokens)
        return Usage(cost_usd=add(self.cost_usd, other.cost_usd), tokens=None if tokens is None else int(tokens))

    def at_least(self, other: "Usage") -> "Usage":
        """Of two reports on one call, the higher figures."""
        costs = [cost for cost in (self.cost_usd, other.cost_usd) if cost is not None]
        counts = [count for count in (self.tokens, other.tokens) if count is not None]
        return Usage(cost_usd=max(costs, default=None), tokens=max(counts, default=None))


class Allowance(Record):
    """The most that one call may use."""

    cost_usd: float
    tokens: int


class Failure(Record):
    kind: FailureKind
    detail: Message

    @property
    def cut_short(self) -> bool:
        """The agent did nothing wrong, so the files that it had changed are worth keeping."""
        return self.kind in ("timeout", "overloaded", "auth-failed", "over-budget", "usage-limit", "unpriced")
