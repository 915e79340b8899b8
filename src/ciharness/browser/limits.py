"""How long the gate waits. These are bounds for pages that misbehave: a sound page is never waited for."""

from dataclasses import dataclass

FEATURE_SECONDS = 600.0


@dataclass(frozen=True)
class Limits:
    feature: float = FEATURE_SECONDS
    load: float = 60
    """For a page to load, a cold compile included."""
    answer: float = 15
    """For the requests of one action."""
    hang: float = 30
    """For a page's own script to yield."""
    depth: int = 6
    """Controls in a chain of which each reveals the next."""
