"""A subscription's or workspace's usage limit. It lasts hours or days, so no retry outlasts it."""

import re
from datetime import UTC, datetime

from ciharness.messages import message
from ciharness.model.agent_call import Failure

WORDS = re.compile(
    r"(?:hit|reached|exceeded) (?:your|the|its) [\w' -]{0,50}?(?<!rate )(?:usage|spend|session|weekly|monthly) limit"
    r"|hit your limit|(?:usage|spend)[ _]limit[ _](?:reached|exceeded)",
    re.IGNORECASE,
)


def usage_limit(said: str, resets_at: float | None = None) -> Failure:
    """The service's own words are kept, since most name the time only there."""
    if resets_at is None:
        return Failure(kind="usage-limit", detail=message("agents.usage_limit", said=said))
    time = f"{datetime.fromtimestamp(resets_at, UTC):%Y-%m-%d %H:%M} UTC"
    return Failure(kind="usage-limit", detail=message("agents.usage_limit_until", said=said, time=time))


def names_a_usage_limit(text: str) -> bool:
    return bool(WORDS.search(text))
