"""Whether quotes are the requirement's own words, and leave none of them out."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

from ciharness.model.state import BuildState

CLAUSE_END = re.compile(r"[\n。；！？，、：]|[.;!?,:](?=\s|$)")
CONJUNCTION = re.compile(r"^\s*(?:(?:and|or|but|so)\b|并且?|而且|且|或者?|但是?|以及)", re.IGNORECASE)
HEADING = re.compile(r"^ {0,3}#{1,6}\s.*\n(?=\s*\S)", re.MULTILINE)
LIST_MARK = re.compile(r"^\s*(?:[-*+]\s+\[[ xX]\]|[(（]?[0-9]{1,3}[.)）、](?![0-9]))", re.MULTILINE)
QUOTED_SHARE = 0.75
"""Of a clause's letters. The rest allows for an "and" between two quotes."""


def whole_requirement(state: BuildState) -> str:
    return "\n".join([state.requirement, *state.amendments])


def is_quote(text: str, requirement: str) -> bool:
    return bool(_letters(text)) and any(_letters(text) in _letters(form) for form in (requirement, _prose(requirement)))


def unquoted_clauses(requirement: str, quotes: Iterable[str]) -> list[str]:
    """A heading needs no quote, and nor does an issue's title that only repeats some words of one."""
    quoted_texts = {_letters(_prose(quote)) for quote in quotes} - {""}
    title, _, body = requirement.partition("\n\n")
    if "\n" not in title and any(_letters(title) in quote and quote in _letters(body) for quote in quoted_texts):
        requirement = body
    clauses = [(clause.strip(), _letters(clause)) for clause in CLAUSE_END.split(_prose(requirement))]
    letters = "".join(own for _, own in clauses)
    quoted = bytearray(len(letters))
    for quote in quoted_texts:
        for start in _places(quote, letters):
            quoted[start : start + len(quote)] = b"\1" * len(quote)
    missed, start = [], 0
    for clause, own in clauses:
        if quoted.count(1, start, start + len(own)) < QUOTED_SHARE * len(_letters(CONJUNCTION.sub("", clause))):
            missed.append(clause)
        start += len(own)
    return missed


def _places(part: str, text: str) -> Iterator[int]:
    start = text.find(part)
    while start >= 0:
        yield start
        start = text.find(part, start + len(part))


def _prose(text: str) -> str:
    return LIST_MARK.sub("", HEADING.sub("", text))


def _letters(text: str) -> str:
    """Spacing, case, markup and punctuation do not make a quote wrong. A decimal point or a comparison does."""
    return "".join(
        re.findall(r"[^\W_]|(?<=\d)\.(?=\d)|[<>≤≥](?= ?[=\d])", unicodedata.normalize("NFKC", text).casefold())
    )
