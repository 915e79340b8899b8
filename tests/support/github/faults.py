"""Failures that a test orders for chosen requests."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from fnmatch import fnmatchcase

from tests.support.github.refusal import Refusal

SECONDARY = "You have exceeded a secondary rate limit. Please wait a few minutes before you try again."
KINDS = ("500", "502", "timeout", "disconnect", "403", "403-primary", "429", "401")


class NoAnswer(Exception):
    """The connection is closed unanswered: at once, or when the client gives up."""

    def __init__(self, hang):
        self.hang = hang


def failure(kind):
    exhausted = {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": str(int(time.time()) + 1)}
    return {
        "500": Refusal(500, "Server Error"),
        "502": Refusal(502, "Server Error"),
        "timeout": NoAnswer(hang=True),
        "disconnect": NoAnswer(hang=False),
        "403": Refusal(403, SECONDARY, headers={"Retry-After": "1"}),
        "403-primary": Refusal(403, "API rate limit exceeded for installation.", headers=exhausted),
        "429": Refusal(429, SECONDARY, headers={"Retry-After": "1"}),
        "401": Refusal(401, "Bad credentials"),
    }[kind]


@dataclass
class Fault:
    operation: str
    """A pattern such as "pulls/*", or "write" for any request that changes something."""
    act: Callable[[], None]
    when: str = "before"
    skip: int = 0
    times: float = 1
    fired: int = 0

    def takes(self, exchange):
        wanted = exchange.writes if self.operation == "write" else fnmatchcase(exchange.operation, self.operation)
        if not wanted or self.fired >= self.times:
            return False
        if self.skip:
            self.skip -= 1
            return False
        self.fired += 1
        return True
