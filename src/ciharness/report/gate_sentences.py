"""The gate's English sentences in the reader's language, from `sentences/<language>.toml`.

The verdict and the state stay English, for scripts and fixers, so a sentence is recognised again when it is shown.
"""

import re
import tomllib
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from string import Formatter

from ciharness.messages import Language

NESTED = "why"
"""The placeholder that holds another sentence."""
DEEPEST = 4
LONGEST_LIST = 5


def translate(text: str, language: Language) -> str:
    """A sentence that the catalogue lacks stays as it is."""
    return _translated(text, language, DEEPEST) or text


def catalogue(language: Language) -> dict[str, dict[str, str]]:
    if language == "en":
        return {"shapes": {}, "sentences": {}}
    return tomllib.loads((Path(__file__).parent / "sentences" / f"{language}.toml").read_text(encoding="utf-8"))


def _translated(text: str, language: Language, depth: int) -> str | None:
    if not depth:
        return None
    for pattern, translation in _patterns(language):
        if match := pattern.match(text):
            values = match.groupdict()
            if inner := values.get(NESTED):
                values[NESTED] = _translated(inner, language, depth - 1) or inner
            return translation.format_map(values)
    # A control's effects come as a list.
    parts = text.split(", ")
    if 1 < len(parts) <= LONGEST_LIST:
        known = [found for part in parts if (found := _translated(part, language, depth - 1))]
        return "，".join(known) if len(known) == len(parts) else None
    return None


@cache
def _patterns(language: Language) -> list[tuple[re.Pattern[str], str]]:
    """Those with the most words of their own come first, so that a general sentence hides no particular one."""
    entries = catalogue(language)
    order = sorted(entries["sentences"], key=lambda english: -len(re.sub(r"\{\w+\}", "", english)))
    return [(_pattern(english, entries["shapes"]), entries["sentences"][english]) for english in order]


def _pattern(english: str, shapes: Mapping[str, str]) -> re.Pattern[str]:
    """Each value and the words after it are an atomic group, so matching takes linear time whatever an app wrote."""
    source = "(?>"
    for words, name, _, _ in Formatter().parse(english):
        source += re.escape(words) + (f")(?>(?P<{name}>{shapes.get(name, '.*?')})" if name else "")
    return re.compile(source + r"\Z)", re.DOTALL)
