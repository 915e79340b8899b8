"""Reads lists, ranges and lengths out of check constraints, in the forms that the three engines print them."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

_STRING = re.compile(r"(?:\b_[a-z0-9]+)?'((?:[^'\\]|''|\\.)*)'")
_CAST = re.compile(r"::\s*\"?[\w.]+\"?(?: varying| precision| with(?:out)? time zone)?(?:\([\d, ]+\))?(?:\[\])?")
_VALUE = r"(?:§\d+|-? ?\d+(?:\.\d+)?|true|false)"
_LIST = re.compile(rf"(?:(?:lower|upper) )?(\w+) (?:in|= any array|=) ({_VALUE}(?: ?, ?{_VALUE})*)")
_BOUND = re.compile(rf"((?:char_|character_)?length (?:b?trim (?:both from )?)?)?(\w+) (>=|<=|>|<|=) ({_VALUE})")
_REVERSED = re.compile(rf"({_VALUE}) (>=|<=|>|<) (\w+)")


class Rule(NamedTuple):
    column: str
    """In lower case."""
    operator: str
    """`in`, a comparison, or `length` and a comparison."""
    values: tuple[str, ...]


def rules(check: str) -> Iterator[Rule]:
    """What the check demands of single columns in every row. What it demands of several at once is left out."""
    strings = literals(check)
    numbers = iter(range(len(strings)))
    text = _CAST.sub("", _STRING.sub(lambda _: f" §{next(numbers)} ", check)).lower()
    text = re.sub(r"\s+", " ", re.sub(r'["`\[\]]', " ", text))
    text = re.sub(r"((?:\w+ ?\( ?)*\w+(?: ?\))*) between (.+?) and ", r"\1 >= \2 and \1 <= ", text)
    for rule in _rules(text):
        values = (strings[int(value[1:])] if value.startswith("§") else value.replace(" ", "") for value in rule.values)
        yield rule._replace(values=tuple(values))


def literals(check: str) -> list[str]:
    return [re.sub(r"['\\]'", "'", text) for text in _STRING.findall(check)]


def words(check: str) -> set[str]:
    return set(re.findall(r"\w+", _STRING.sub(" ", check).lower()))


def number(text: str) -> Decimal | None:
    return Decimal(text) if re.fullmatch(r"-?\d+(\.\d+)?", text) else None


def split(text: str, separator: str) -> list[str]:
    """The parts between the separators that stand outside all brackets."""
    text = text.strip()
    depths = _depths(text)
    if text.startswith("(") and 0 not in depths[:-1]:
        return split(text[1:-1], separator)
    cuts = [match.span() for match in re.finditer(separator, text) if depths[match.start()] == 0]
    starts, ends = [0, *(end for _, end in cuts)], [*(start for start, _ in cuts), len(text)]
    return [text[start:end].strip() for start, end in zip(starts, ends, strict=True)]


def _depths(text: str) -> list[int]:
    depths, depth = [], 0
    for character in text:
        depth += (character == "(") - (character == ")")
        depths.append(depth)
    return depths


def _rules(text: str) -> list[Rule]:
    if len(branches := split(text, r"\bor\b")) > 1:
        return _either(branches)
    if len(parts := split(text, r"\band\b")) > 1:
        return [rule for part in parts for rule in _rules(part)]
    atom = _bare(text)
    if match := _REVERSED.fullmatch(atom):
        atom = f"{match[3]} {match[2].translate(str.maketrans('<>', '><'))} {match[1]}"
    if match := _LIST.fullmatch(atom):
        return [Rule(match[1], "in", tuple(value.strip() for value in match[2].split(",")))]
    if match := _BOUND.fullmatch(atom):
        return [Rule(match[2], ("length" if match[1] else "") + match[3], (match[4],))]
    return []


def _either(branches: list[str]) -> list[Rule]:
    """Only `a IS NULL OR <rules on a>` and `a = 1 OR a = 2` say something of one column alone."""
    nulls = [match[1] for branch in branches if (match := re.fullmatch(r"(\w+) is null", _bare(branch)))]
    others = [_rules(branch) for branch in branches if not re.fullmatch(r"\w+ is null", _bare(branch))]
    found = [rule for branch in others for rule in branch]
    if not found or not all(others) or len({*nulls, *(rule.column for rule in found)}) != 1:
        return []
    if len(others) == 1:
        return found
    if all(rule.operator == "in" for rule in found):
        return [Rule(found[0].column, "in", tuple(value for rule in found for value in rule.values))]
    return []


def _bare(text: str) -> str:
    return " ".join(re.sub(r"([<>=!]+)", r" \1 ", re.sub(r"[()]", " ", text)).split())
