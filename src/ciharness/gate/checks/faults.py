"""Faults that any action or page load can show: failed requests, exceptions, garbage and untranslated keys."""

import html
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from ciharness.browser.effects import claims_success, complaint, messages, standing_complaint
from ciharness.browser.snapshot import NO_ANSWER, Exchange, Observation, PageError, Screen, Widget
from ciharness.browser.words import LOGOUT, REFUSAL, says
from ciharness.gate.checks.outside import BUGS, is_the_gate_s_doing
from ciharness.gate.checks.persistence import sent_pairs
from ciharness.messages import message, verbatim
from ciharness.model.verdict import HardKind, SoftKind

GARBAGE = re.compile(
    r"(?<![A-Za-z_./-])(?:undefined|NaN|null|Invalid [Dd]ate)(?![A-Za-z_]|-[a-z])"
    r"|\[object \w+\]|\{\{\s*[\w.$]+\s*\}\}|\$\{[\w.]+\}|^[¥￥$]?-?Infinity%?$"
)
PROSE = re.compile(r"(?:[A-Za-z']+[ ,.;:]+){7}")
RAW_KEY = re.compile(r"[a-z][a-zA-Z_]+(?:\.[a-zA-Z][a-zA-Z_]+)+")
NOT_A_KEY = re.compile(r"^www\.|\.(?:com|org|net|cn|io|dev|js|ts|py|md|txt|csv|png|jpg|pdf|xlsx?|json|html|zip|local)$")
UNBOUND = re.compile(r"[/=](undefined|null|NaN|\[object[ %].*|:\w+)(?=$|[/?&#])")
"""In an address, where a value should be."""
MESSAGE_KEY = re.compile(r"message|msg|detail|err|reason", re.IGNORECASE)
UNREADABLE = re.compile(
    r'"type": ?"(literal_error|enum|\w+_parsing)"|invalid_enum_value|is not a valid choice'
    r"|Failed to (convert|read request)|JSON parse error"
)
"""How Pydantic, Zod, Django and Spring turn down a value of the wrong sort."""
HARMLESS = re.compile(r"^(cancel|close)$|ResizeObserver loop|^canceled$|AbortError|WebSocket closed without opened")
UNANSWERED = re.compile(f"{NO_ANSWER}|ERR_(CONNECTION|EMPTY_RESPONSE|TIMED_OUT|INVALID_HTTP|TOO_MANY_REDIRECTS|FAILED)")


@dataclass(frozen=True)
class Fault:
    """A finding that is not yet confirmed or located."""

    kind: HardKind | SoftKind
    expected: str
    actual: str
    control: Widget | None = None
    subject: str = ""
    """What it is about, where no control tells it apart from others of its kind."""
    ref: int = 0
    """The element that shows it."""
    stack: str = ""
    side: Literal["frontend", "backend"] = "frontend"
    server_error: bool = False
    route: str = ""
    """The route that it belongs to, where that is another than the one being driven."""

    @property
    def identity(self) -> tuple[str, str]:
        return self.kind, self.subject or (self.control.selector if self.control else "")


def _is_refusal(exchange: Exchange, seen: Observation) -> bool:
    """A 4xx that turns down made-up input or applies a business rule, and of which the user is told."""
    if exchange.status == 401:  # Rightly so for a stranger or a wrong password, but not for a forgotten token.
        return not (seen.logged_in and seen.actor) or says(seen.actor, LOGOUT) or bool(exchange.writes and seen.typed)
    if exchange.status == 429:
        return True
    standing = standing_complaint(seen.shown)  # Any red text will not do: it must read as a refusal.
    told = messages(seen) or seen.still_told or (standing and (REFUSAL.search(standing) or standing in exchange.answer))
    told = told or _shows_answer(exchange, seen.shown)
    if not told or _denies_refusal(exchange, seen) or exchange.status in (405, 415) or UNBOUND.search(exchange.url):
        return False
    typed = any(exchange.carries(value) for value in seen.typed)
    if not seen.typed and _is_malformed(exchange):
        return False
    if exchange.status == 404:  # A missing endpoint, unless the server says which of our values it did not find.
        specific = bool(re.search(r"不存在|\w+ not found", exchange.answer)) and "URL" not in exchange.answer
        return typed and (not exchange.writes or specific)
    return seen.actor is not None and (exchange.writes or typed or exchange.status in (403, 409))


def _is_malformed(exchange: Exchange) -> bool:
    """The server cannot read what the page put in. A longer body may repeat a seeded value, or an empty field."""
    values = [value for _, value in sent_pairs([exchange])]
    return len(values) <= 1 and all(values) and bool(UNREADABLE.search(exchange.answer))


def _shows_answer(exchange: Exchange, screen: Screen) -> bool:
    """Whether the server's own sentence is on the page, where an earlier refusal may have left it."""
    said = [line.text for line in screen.lines if line.zone in ("", "toast") and len(line.text.encode()) > 14]
    if exchange.kind == "document":  # The answer is the page.
        return any(text in exchange.answer for text in said)
    sentences = [text for text in _sentences(exchange.answer) if len(text.encode()) > 14 and not exchange.carries(text)]
    return any(sentence in text for sentence in sentences for text in said)


def _sentences(answer: str) -> list[str]:
    """What an answer says to the user, without the data that it repeats, such as a record's title."""
    try:
        return list(_texts_in(json.loads(answer), is_said=True))
    except ValueError:
        texts = _page_texts(answer)
        return [text for text in texts if len(texts) == 1 or REFUSAL.search(text)]


def _page_texts(markup: str) -> list[str]:
    parts = re.split(r"(?is)<style.*?</style>|<script.*?</script>|<nav.*?</nav>|<[^>]*>", markup)
    return [text for part in parts if (text := html.unescape(part).strip())]


def _texts_in(value: object, *, is_said: bool) -> Iterator[str]:
    if isinstance(value, str) and (is_said or REFUSAL.search(value)):
        yield value
    elif isinstance(value, list):  # As in a field's list of complaints.
        for each in value:
            yield from _texts_in(each, is_said=True)
    elif isinstance(value, dict):
        for key, each in value.items():
            yield from _texts_in(each, is_said=bool(MESSAGE_KEY.search(key)))


def _denies_refusal(exchange: Exchange, seen: Observation) -> bool:
    """Whether the page reports success all the same, in words that are not the server's."""
    return claims_success(seen) and not complaint(seen) and not any(text in exchange.answer for text in messages(seen))


def _has_failed(exchange: Exchange, seen: Observation) -> bool:
    if exchange.stopped or exchange.path.endswith("favicon.ico"):
        return False
    if exchange.status is None:
        return bool(UNANSWERED.search(exchange.failure))
    if exchange.kind == "document" and exchange.status == 404 and not exchange.writes:
        return False  # A page that does not exist is a broken link, or an unreached route.
    return exchange.status >= 500 or (exchange.refused and not _is_refusal(exchange, seen))


def request_fault(seen: Observation) -> Fault | None:
    failed = next((exchange for exchange in seen.exchanges if _has_failed(exchange, seen)), None)
    if failed is None:
        return None
    crashed = failed.status is None or failed.status >= 500
    if failed.status:
        said = " ".join(_page_texts(failed.answer)) if failed.answer.lstrip().startswith("<") else failed.answer
        actual = message("fault.answered", request=str(failed), answer=f"{failed.status} {said[:300]}".strip())
    elif failed.failure == NO_ANSWER:
        actual = message("fault.unanswered", request=str(failed))
    else:
        actual = message("fault.failed", request=str(failed), why=failed.failure)
    return Fault(
        "request-failed",
        message("fault.expected.request"),
        actual,
        seen.actor,
        subject="" if seen.actor else re.sub(r"\d+", "0", str(failed)),
        side="backend" if crashed else "frontend",
        server_error=crashed,
    )


def is_harmless(error: PageError) -> bool:
    return bool(HARMLESS.search(error.message) or HARMLESS.search(error.name))


def _is_fault(error: PageError, seen: Observation) -> bool:
    if is_harmless(error) or is_the_gate_s_doing(error, seen):
        return False
    if error.caught:  # A bug that the page passes off as a failure, though no server turned anything down.
        return bool(seen.actor and complaint(seen)) and not any(call.writes or call.refused for call in seen.calls)
    # A rejection that only carries a refusal further, after the user was told, harms nobody.
    told = complaint(seen) or standing_complaint(seen.shown)
    from_server = any(call.refused or (told and told in call.answer) for call in seen.calls)
    from_form = told and not error.stack.strip()
    return error.name in BUGS or not (from_server or from_form or (seen.calls and complaint(seen)))


def error_fault(seen: Observation) -> Fault | None:
    error = next((error for error in seen.errors if _is_fault(error, seen)), None)
    if error is None:
        return None
    actual = verbatim(f"{error.name}: {error.message}".strip(": "))
    subject = "" if seen.actor else "load"
    expected = message("fault.expected.no_exception" if error.caught else "fault.expected.no_uncaught")
    return Fault("js-error", expected, actual, seen.actor, subject, stack=error.stack)


def _garbage(screen: Screen) -> list[tuple[str, str, int]]:
    texts = [(line.text, line.ref) for line in screen.lines if line.zone != "code"]
    texts += [
        (widget.value, widget.ref) for widget in screen.widgets if widget.kind == "text" and widget.tag != "textarea"
    ]
    return [(match[0], text, ref) for text, ref in texts if (match := GARBAGE.search(text)) and not PROSE.search(text)]


def garbage_faults(seen: Observation, stored: str = "") -> list[Fault]:
    """Garbage that this action brought to the page. `stored` is the database's text, which may hold any word."""
    old = {word for word, _, _ in _garbage(seen.before)}
    alerts = [(match[0], text, 0) for text in seen.details("alert", "confirm") if (match := GARBAGE.search(text))]
    found = {
        word: (text, ref)
        for word, text, ref in reversed(_garbage(seen.after) + _garbage(seen.shown) + alerts)
        if word not in old and not (text != word and text in stored) and not _is_error_report(text, seen)
    }
    return [
        Fault(
            "binding-garbage",
            message("fault.expected.value"),
            message("fault.shows", text=text[:200]),
            seen.actor,
            word,
            ref,
        )
        for word, (text, ref) in found.items()
    ]


def _is_error_report(text: str, seen: Observation) -> bool:
    return any(error.message and error.message in text for error in seen.errors) or "NOT NULL" in text.upper()


def key_faults(screen: Screen, stored: str = "") -> list[Fault]:
    texts = [(line.text, line.ref) for line in screen.lines if line.zone != "code" and not line.row]
    texts += [(widget.placeholder, widget.ref) for widget in screen.widgets]
    return [
        Fault(
            "i18n", message("fault.expected.translated"), message("fault.shows_key", text=text), subject=text, ref=ref
        )
        for text, ref in texts
        if RAW_KEY.fullmatch(text) and not NOT_A_KEY.search(text) and text not in stored
    ]


def crash(seen: Observation) -> Fault | None:
    """The first cause: an exception that follows a failed request is that request's doing."""
    return request_fault(seen) or error_fault(seen)
