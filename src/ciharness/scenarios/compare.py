"""Compares a scenario's text with a page's, token by token: numbers, dates and times by value, and words whole."""

import contextlib
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import lru_cache
from typing import Literal

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_HAN = "\u3040-\u30ff\u3400-\u9fff"
_LETTER = rf"[^\W\d_{_HAN}]"
_CURRENCY = "[$€£¥₹]"
# The end of a name such as C++, C#, O+ or A-. A hyphen or plus between two things is not.
_NAME_END = rf"\+\+|\#(?![0-9a-z])|[+-](?![\w>+-]|{_CURRENCY})"
_TOKEN = re.compile(
    rf"""(?P<date>\d{{4}}(?:[-/.]\d\d?[-/.]\d\d?(?!\d)(?:t(?=\d))?|\ ?年\ ?\d\d?\ ?月\ ?\d\d?\ ?[日号])
        | \d\d?[-/.]\d\d?[-/.]\d{{4}}(?!\d)
        | {_MONTH}\.?\ \d\d?(?:st|nd|rd|th)?,?\ \d{{4}}(?!\d)
        | \d\d?(?:st|nd|rd|th)?\ {_MONTH}\.?,?\ \d{{4}}(?!\d))
      | (?P<time>\d\d?:\d\d(?::\d\d)?(?!\d)(?:\ ?[ap]m(?![a-z]))?)
      | (?P<code>\d+(?:\.\d+){{2,}} | 0\d+(?:\.\d+)?)
      | (?P<number>(?:(?<![0-9a-z])-{_CURRENCY}?)?(?:\d{{1,3}}(?:,\d{{3}})+(?!\d)|\d+)(?:\.\d+)?)
      | (?P<word>{_LETTER}(?:{_LETTER}|\d)*(?:{_NAME_END})?)
      | (?P<han>[{_HAN}])
      | (?P<sign>[^\s:\u200b-\u200f\ufe0f])""",
    re.VERBOSE,
)
_MULTIPLIERS = {"k", "m", "b", "千", "万", "亿"}
_NOT_A_UNIT = {"not", "no", "over", "under", "least", "most", "不", "未", "无", "<", ">", "≤", "≥", "-", "("}


@dataclass(frozen=True)
class Token:
    kind: Literal["date", "time", "number", "word", "han", "sign"]
    readings: frozenset[object]
    """More than one only for a date such as 3/4/2031."""
    joined: bool = False
    """No space stands between it and the token before."""

    def fits(self, other: "Token") -> bool:
        return self.kind == other.kind and not self.readings.isdisjoint(other.readings)


Tokens = tuple[Token, ...]


@lru_cache(maxsize=2048)
def tokens(text: str) -> Tokens:
    plain = unicodedata.normalize("NFKC", text).casefold().translate({0x2212: "-", 0x2019: "'"})
    return tuple(token for match in _TOKEN.finditer(plain) for token in _read(match))


def _read(match: re.Match[str]) -> Iterator[Token]:
    text, joined = match[0], bool(match.string[match.start() - 1 : match.start()].strip(" \n\t:"))
    if match["date"] and (days := _days(text)):
        yield Token("date", days, joined)
    elif match["time"]:
        hours, minutes, *seconds = map(int, re.findall(r"\d+", text))
        hours = hours % 12 + 12 * ("pm" in text) if "m" in text else hours
        yield Token("time", frozenset({(hours, minutes, sum(seconds))}), joined)
    elif match["number"]:
        yield from (Token("sign", frozenset(sign), joined) for sign in re.findall(_CURRENCY, text))
        yield Token("number", frozenset({Decimal(re.sub(rf"{_CURRENCY}|,", "", text))}), joined)
    else:
        yield Token("han" if match["han"] else "sign" if match["sign"] else "word", frozenset({text}), joined)


def _days(text: str) -> frozenset[object]:
    numbers = [int(digits) for digits in re.findall(r"\d+", text)]
    if month := re.search(_MONTH, text):
        orders = [(numbers[1], _MONTHS.index(month[0][:3]) + 1, numbers[0])]
    elif re.match(r"\d{4}", text):
        orders = [(numbers[0], numbers[1], numbers[2])]
    else:
        orders = [(numbers[2], numbers[1], numbers[0]), (numbers[2], numbers[0], numbers[1])]
    days = set()
    for order in orders:
        with contextlib.suppress(ValueError):
            days.add(date(*order))
    return frozenset(days)


def _same(wanted: Tokens, shown: Tokens) -> bool:
    return len(wanted) == len(shown) and all(map(Token.fits, wanted, shown))


def places(wanted: str, shown: str, *, whole: bool = False) -> Iterator[int]:
    """Where the text stands, counted in tokens.

    Chinese has no spaces, so any run of its characters matches, unless `whole` asks that none adjoin it.
    """
    needle, hay = tokens(wanted), tokens(shown)
    for start in range(len(hay) - len(needle) + 1 if needle else 0):
        end = start + len(needle)
        if needle[0].fits(hay[start]) and _same(needle, hay[start:end]):
            glued = _runs_on(hay, start, whole) or _runs_on(hay, end, whole)
            if not glued:
                yield start


def _runs_on(hay: Tokens, edge: int, whole: bool) -> bool:
    """Whether the tokens on both sides of an edge are parts of one name: 张三丰, or the 12 of SO-12."""
    if not 0 < edge < len(hay) or not hay[edge].joined:
        return False
    before, after = hay[edge - 1], hay[edge]
    if before.kind == after.kind == "han":
        return whole
    is_suffix = after.kind == "number" and "-" in before.readings and before.joined
    return is_suffix and hay[edge - 2].kind == "word"


def contains(wanted: str, shown: str, *, whole: bool = False) -> bool:
    return next(places(wanted, shown, whole=whole), None) is not None


def _trimmed(text: str) -> Tokens:
    """Without the icons, arrows and required marks at its ends. Text of signs alone keeps them."""
    found = tokens(text)
    inner = [index for index, token in enumerate(found) if token.kind != "sign"]
    return found[inner[0] : inner[-1] + 1] if inner else found


def is_named(wanted: str, shown: str) -> bool:
    return _same(_trimmed(wanted), _trimmed(shown))


def without_note(label: str) -> str:
    """`Price (USD)` as `Price`, and `Open 3` as `Open`."""
    return re.sub(r"\s*(?:[(（][^()（）]*[)）]|\s\d+)[\s*:：]*$", "", label)


def after_label(label: str, shown: str) -> str | None:
    """The value in `Total: 37.50`, `Total $37.50` or `3 orders`."""
    for pattern in (r"(?P<label>.+?)\s*[:：]\s*(?P<value>\S.*)", rf"(?P<label>\D+?)\s*(?P<value>-?{_CURRENCY}?\d.*)"):
        if (match := re.fullmatch(pattern, shown)) and is_named(label, without_note(match["label"])):
            return match["value"]
    match = re.fullmatch(r"(\S*\d\S*) (\D+)", shown)
    return match[1] if match and is_named(label, match[2]) else None


def figures(text: str) -> int:
    return sum(token.kind in ("number", "date", "time") for token in tokens(text))


def equals(wanted: str, shown: str) -> bool:
    """Whether a cell has this value. A number may carry a currency or unit there, and a date a time of day."""
    needle, hay = tokens(wanted), tokens(shown)
    if not needle:
        return all(token.readings <= set("-–—") for token in hay)
    if not figures(wanted):
        return _same(needle, hay) or _same(needle, _trimmed(shown))
    if (start := next(places(wanted, shown), None)) is None:
        return False
    rest = hay[:start] + hay[start + len(needle) :]
    if needle[0].kind == "date":
        return all(token.kind != "date" for token in rest)
    is_amount = sum(token.kind != "sign" for token in needle) == 1 and needle[-1].kind != "word"
    words = [token for token in rest if token.kind != "sign"]
    units = all(token.kind in ("word", "han") for token in words) and len(words) <= (3 if is_amount else 0)
    return units and all(token.readings.isdisjoint(_MULTIPLIERS | _NOT_A_UNIT) for token in rest)
