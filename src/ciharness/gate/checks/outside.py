"""What the gate's own stopping of a request explains, and what it does not."""

import re
from collections.abc import Iterable
from urllib.parse import urlsplit

from ciharness.browser.snapshot import Observation, PageError

BUGS = ("TypeError", "ReferenceError", "RangeError", "SyntaxError")
NETWORK = re.compile(r"Failed to fetch|Network ?Error|Load failed|Loading (CSS )?chunk|ERR_|Unable to preload", re.I)
UNDEFINED = re.compile(r"([\w$]+) is not (defined|a function|a constructor)")
ONLOOKER = re.compile(r"analytics|gtag|tagmanager|hm\.baidu|plausible|umami|sentry|clarity|hotjar|gpteng|/collect\b")
"""The addresses of what only watches a page. No control depends on it."""
GLOBALS = {
    "$": "jquery",
    "_": "lodash|underscore",
    "L": "leaflet",
    "hljs": "highlight",
    "saveAs": "filesaver",
    **dict.fromkeys(("gtag", "ga", "dataLayer"), "google"),
}
"""Names that scripts define, where their addresses do not hold them."""


def needed(scripts: Iterable[str]) -> list[str]:
    return [url for url in scripts if not ONLOOKER.search(url)]


def origin_of(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc}"


def missing_script(error: PageError, seen: Observation) -> str:
    """The stopped script that would have defined what the exception misses."""
    if not (match := UNDEFINED.search(error.message)):
        return ""
    name = match[1]
    mark = GLOBALS.get(name) or rf"(?<![a-z]){re.escape(name)}(?:js)?(?![a-z])"
    named = [url for url in seen.kept_out if re.search(mark, url, re.IGNORECASE)]
    # A library's own name is capitalised, and a slip in the app's code seldom is.
    is_library = error.name == "ReferenceError" and name[0].isupper()
    return next(iter(named or (needed(seen.kept_out) if is_library else [])), "")


def is_the_gate_s_doing(error: PageError, seen: Observation) -> bool:
    if missing_script(error, seen):
        return True
    stopped = [each for each in seen.exchanges if each.stopped and each.kind != "stylesheet"]
    if stopped and NETWORK.search(error.message):
        return True
    calls = [each for each in stopped if each.is_call and not ONLOOKER.search(each.url)]
    # The app may pass the failure on in words of its own, or go on without the answer to a write.
    lacks_answer = "of undefined" in error.message and any(call.writes for call in calls)
    return bool(calls) and (error.name not in BUGS or lacks_answer)
