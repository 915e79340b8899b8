"""Which plain posts need a model, and the few words that code understands by itself."""

import re
import unicodedata

from ciharness.model.plain_post import PlainPost
from ciharness.model.state import BuildState, HaltKind

POSTS_A_CALL = 20
# No agent can be called during these, or the commit that it would read may be gone.
NO_CALL_HALTS: tuple[HaltKind, ...] = ("auth", "usage-limit", "unpriced", "money", "budget", "claims", "rewritten")

THANKS = re.compile(
    r"(?:thanks|thankyou|thx|lgtm|looksgood(?:tome)?|(?:nice|great|good)(?:work|job)|谢谢|多谢|感谢|辛苦了)+"
)
YES = re.compile(
    r"(?:yes|yep|ok|okay|sure|goahead|是的?|好的?|对的?|可以|同意|确认)(?:please|goahead|doit|doso|thanks|谢谢)*"
)
NO = re.compile(r"(?:no|nope|否|不|不要|不用了?|不同意)(?:thanks|thankyou|谢谢)?")


def is_thanks(text: str) -> bool:
    """Nothing but thanks, which is not worth a run."""
    return bool(THANKS.fullmatch(_letters(text)))


def yes_or_no(text: str) -> bool | None:
    """None for anything but a bare yes or no. No model may find a yes."""
    return True if YES.fullmatch(_letters(text)) else False if NO.fullmatch(_letters(text)) else None


def _letters(text: str) -> str:
    """A question mark counts as one, since "OK?" is no yes."""
    return "".join(re.findall(r"[^\W_]|\?", unicodedata.normalize("NFKC", text).casefold()))


def unread(state: BuildState) -> list[PlainPost]:
    return [post for post in state.posts if not post.response]


def waiting(state: BuildState) -> list[PlainPost]:
    return [post for post in state.posts if post.waits]


def to_read(state: BuildState) -> list[PlainPost]:
    """Those for the next call, if there may be one."""
    held = state.stopped or state.closed or any(halt.kind in NO_CALL_HALTS for halt in state.open_halts)
    return [] if held else unread(state)[:POSTS_A_CALL]
