"""Expectations of an API's answers. Pure."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal
from typing import Any

from ciharness.browser.snapshot import Exchange
from ciharness.messages import joined, message
from ciharness.model.scenario import WHOLE_ANSWER, ExpectedItem, ItemPattern
from ciharness.scenarios.stops import Unbound, Wrong

_NUMBER = re.compile(r"-?(0|[1-9]\d*)(\.\d+)?", re.ASCII)
_DAY = re.compile(r"\d{4}-\d\d-\d\d", re.ASCII)
_MISSING = object()
_NO_ROUTE = re.compile(r"Cannot [A-Z]+ /|No static resource|No endpoint|The requested URL was not found")
NOWHERE = "/ciharness/no/such/path"


def brief(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)[:300]


def told(answer: Exchange) -> str:
    if answer.status is None:
        return message("scenarios.no_answer", request=str(answer), why=answer.failure)
    return message("scenarios.answered", request=str(answer), status=answer.status, text=answer.answer[:300].strip())


def expect_status(answers: Sequence[Exchange], wanted: str | list[str]) -> None:
    """One answer may have any of the statuses. Several have one each."""
    left = list(answers)
    for pattern in sorted([wanted] if isinstance(wanted, str) else wanted, key=lambda pattern: "x" in pattern):
        if fitting := [index for index, answer in enumerate(left) if _has_status(answer, pattern)]:
            del left[fitting[0]]
    if left:
        raise Wrong(joined(map(told, answers)))


def _has_status(answer: Exchange, pattern: str) -> bool:
    return bool(re.fullmatch(pattern.replace("x", r"\d"), str(answer.status)))


def body_of(answer: Exchange, *, refusal_too: bool = False) -> Any:
    if answer.status is None or (answer.status >= 300 and not refusal_too):
        raise Wrong(told(answer))
    try:
        return json.loads(answer.answer)
    except ValueError:
        raise Wrong(message("scenarios.not_json", answer=told(answer))) from None


def _find(data: Any, place: str) -> Any:
    if isinstance(data, dict) and place in data:
        return data[place]
    for key in re.findall(r"[^.\[\]]+", place):
        if isinstance(data, list) and re.fullmatch(r"-?\d+", key) and -len(data) <= int(key) < len(data):
            data = data[int(key)]
        elif isinstance(data, dict) and key in data:
            data = data[key]
        else:
            return _MISSING
    return data


def value_at(data: Any, place: str) -> Any:
    if (value := _find(data, place)) is _MISSING:
        raise Unbound(message("scenarios.no_place", place=place, answer=brief(data)))
    return value


def list_at(answer: Exchange, place: str) -> list[Any]:
    items = value_at(body_of(answer), place)
    if not isinstance(items, list):
        key = "not_a_list" if place == WHOLE_ANSWER else "no_list"
        raise Unbound(message(f"scenarios.{key}", place=place, answer=brief(items)))
    return items


def same(wanted: Any, got: Any) -> bool:
    """An object may have more keys than are wanted. A number equals its text, and a day any moment in it."""
    if isinstance(wanted, dict):
        return isinstance(got, dict) and all(same(value, _find(got, key)) for key, value in wanted.items())
    if isinstance(wanted, list):
        return isinstance(got, list) and len(wanted) == len(got) and all(map(same, wanted, got))
    if isinstance(wanted, str) and isinstance(got, str):
        moment = _DAY.fullmatch(wanted) and re.match(rf"{wanted}[T ]\d\d:", got)
        return wanted == got or bool(moment) or ("." in wanted and _same_number(wanted, got))
    if isinstance(wanted, bool) or isinstance(got, bool) or wanted is None:
        return wanted is got
    return _same_number(wanted, got)


def _same_number(wanted: Any, got: Any) -> bool:
    # Fifteen digits are all that a float holds, so 0.1 + 0.2 is 0.3 and a lost cent is still seen.
    texts = [f"{Decimal(f'{each:.15g}'):f}" if isinstance(each, float) else str(each) for each in (wanted, got)]
    return all(map(_NUMBER.fullmatch, texts)) and Decimal(texts[0]) == Decimal(texts[1])


def expect_values(data: Any, wanted: Mapping[str, Any]) -> None:
    for place, value in wanted.items():
        if not same(value, got := value_at(data, place)):
            raise Wrong(message("scenarios.value_is", name=place, value=brief(got)))


def _matching(items: list[Any], pattern: ItemPattern) -> list[Any]:
    for place in pattern.with_ if items else ():
        if all(_find(item, place) is _MISSING for item in items):
            value_at(items[0], place)
    return [item for item in items if all(same(value, _find(item, place)) for place, value in pattern.with_.items())]


def expect_item(answer: Exchange, wanted: ExpectedItem) -> None:
    items = list_at(answer, wanted.in_)
    found = _matching(items, wanted)
    if not found:
        raise Wrong(message("scenarios.no_item", count=len(items), items=brief(items)))
    if not any(all(same(value, _find(item, place)) for place, value in wanted.has.items()) for item in found):
        expect_values(found[0], wanted.has)


def expect_no_item(answer: Exchange, pattern: ItemPattern) -> None:
    if found := _matching(list_at(answer, pattern.in_), pattern):
        raise Wrong(message("scenarios.item_is_there", item=brief(found[0])))


def is_refusal(answer: Exchange) -> bool:
    """By its status or, in an API that always answers 200, by its envelope."""
    try:
        body = json.loads(answer.answer)
    except ValueError:
        body = None
    if answer.status != 200 or not isinstance(body, dict):
        return answer.refused
    code = body.get("code") if body.keys() & {"msg", "message"} else None
    failed = isinstance(code, int) and code not in (0, 1, 20000) and not 200 <= code < 300
    return failed or body.get("success") is False or body.get("ok") is False


def status_of(answer: Exchange) -> int | None:
    """The envelope's code, in an API that always answers 200."""
    code = json.loads(answer.answer).get("code") if answer.status == 200 and is_refusal(answer) else None
    return code if isinstance(code, int) else answer.status


def lacks_endpoint(answer: Exchange) -> bool:
    """As far as the answer alone tells."""
    return status_of(answer) == 405 or (status_of(answer) == 404 and bool(_NO_ROUTE.search(answer.answer)))


def require_endpoint(answer: Exchange, earlier: Sequence[Exchange], ask: Callable[[str, str], Exchange]) -> None:
    """An endpoint that does not exist refuses everything. One that does may answer 404 for another user's record."""
    if lacks_endpoint(answer) or (status_of(answer) == 404 and not _is_routed(answer, earlier, ask)):
        raise Unbound(message("scenarios.no_endpoint", answer=told(answer)))


def _is_routed(answer: Exchange, earlier: Sequence[Exchange], ask: Callable[[str, str], Exchange]) -> bool:
    """`ask` sends a method to the same address with an ending added."""
    accepted = [each for each in earlier if each.status and each.status < 300 and not is_refusal(each)]
    if _endpoint(answer) in map(_endpoint, accepted):
        return True
    nowhere = ask(answer.method, NOWHERE)
    if status_of(nowhere) == 404 and (_words(answer.answer) ^ _words(nowhere.answer)) - _words(NOWHERE):
        return True
    return ask("OPTIONS", "").status not in (404, None) and ask("OPTIONS", NOWHERE).status == 404


def _endpoint(answer: Exchange) -> tuple[str, str]:
    return answer.method, re.sub(r"(?<=/)(?:\d+|[0-9a-f-]{24,})(?=/|$)", ":id", answer.path)


def _words(text: str) -> set[str]:
    """Without times and ids, which differ from one answer to the next."""
    return {word for word in re.findall(r"[\w-]+", text) if not re.search(r"\d", word)}
