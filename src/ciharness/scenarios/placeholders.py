"""The `$(name)` in a step's values: remembered values, fresh words and dates."""

import re
from collections.abc import Callable, Iterator
from datetime import date, timedelta
from typing import Any

PLACEHOLDER = re.compile(r"\$\(([^()]*)\)")
_DATE = re.compile(r"today(?: *([+-]) *(\d{1,4}))?", re.ASCII)
_FRESH = re.compile(r"fresh(\d{0,2})", re.ASCII)
_SYLLABLES = ("ba", "ke", "mi", "no", "ru", "ta", "ve", "zi", "lo", "du")


def built_in(name: str, today: date) -> str | None:
    if match := _DATE.fullmatch(name):
        return (today + timedelta(int(match[1] + match[2]) if match[1] else 0)).isoformat()
    if match := _FRESH.fullmatch(name):
        # Letters only and all of one length, so that a name field takes it and none is part of another.
        return "Qz" + "".join(_SYLLABLES[int(digit)] for digit in match[1].zfill(2)) + "x"
    return None


def texts_in(data: Any) -> Iterator[str]:
    if isinstance(data, str):
        yield data
    elif isinstance(data, dict | list):
        for part in [*data, *data.values()] if isinstance(data, dict) else data:
            yield from texts_in(part)


def substitute(data: Any, value_of: Callable[[str], Any]) -> Any:
    """A value that is one placeholder and no more keeps its type, so that a remembered id stays a number."""
    if isinstance(data, dict):
        return {str(substitute(key, value_of)): substitute(value, value_of) for key, value in data.items()}
    if isinstance(data, list):
        return [substitute(item, value_of) for item in data]
    if not isinstance(data, str):
        return data
    if whole := PLACEHOLDER.fullmatch(data):
        return value_of(whole[1].strip())
    return PLACEHOLDER.sub(lambda match: str(value_of(match[1].strip())), data)
