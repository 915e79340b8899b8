"""A step as a sentence, and a scenario as Given, When and Then. Pure."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, Literal

from ciharness.messages import Message, Value, joined, message
from ciharness.model.scenario import NOBODY, WHOLE_ANSWER, ApiRequest, ItemPattern, Press, Step, Texts

Phase = Literal["given", "when", "then"]


def phases(steps: Sequence[Step]) -> list[Phase]:
    """What comes before the action that the first expectation is about is given."""
    first = next((index for index, step in enumerate(steps) if step.is_expectation), len(steps))
    arrivals = [index for index, step in enumerate(steps[:first]) if step.as_ or step.open or step.requests]
    start = arrivals[-1] if arrivals else 0
    if not steps[start].requests and start + 1 < first:
        start += 1
    return ["then" if step.is_expectation else "given" if i < start else "when" for i, step in enumerate(steps)]


def say_step(step: Step) -> Message:
    return _say_page_action(step) or _say_page_expectation(step) or _say_api(step) or _say(step.kind)


def _say(key: str, **values: Value) -> Message:
    return message(f"steps.{key}", **values)


def _quoted(texts: Texts) -> list[str]:
    return [_say("quoted", text=text) for text in ([texts] if isinstance(texts, str) else texts)]


def _pairs(values: Mapping[str, Any], *, as_json: bool = False) -> list[str]:
    return [
        _say("pair", name=name, value=json.dumps(value, ensure_ascii=False) if as_json else _quoted(value))
        for name, value in values.items()
    ]


def _control(press: str | Press) -> str:
    if isinstance(press, str) or not press.row:
        return _quoted(press if isinstance(press, str) else press.name)[0]
    return _say("in_row", name=_quoted(press.name), row=_quoted(press.row))


def _say_page_action(step: Step) -> Message | None:
    if step.as_:
        return _say("as_nobody") if step.as_ == NOBODY else _say("as", account=step.as_)
    if step.open:
        return _say("open", path=step.open)
    if isinstance(step.press, Press) and step.press.answer is not None:
        return _say("press_and_answer", control=_control(step.press), answer=_quoted(step.press.answer))
    if step.press:
        declines = isinstance(step.press, Press) and not step.press.confirm
        return _say("press_and_decline" if declines else "press", control=_control(step.press))
    if step.fill:
        return _say("fill", values=_pairs(step.fill))
    if step.upload:
        return _say("upload", name=step.upload.name, field=_quoted(step.upload.field))
    if step.remember:
        sources = {name: each if isinstance(each, str) else each.label for name, each in step.remember.items()}
        return joined((_say("remember", source=_quoted(each), name=name) for name, each in sources.items()), "commas")
    return None


def _say_page_expectation(step: Step) -> Message | None:
    if text := step.expect_text or step.expect_no_text or step.expect_order:
        return _say(step.kind, text=_quoted(text))
    if step.expect_row and step.expect_row.has:
        return _say("expect_row_has", row=_quoted(step.expect_row.with_), values=_pairs(step.expect_row.has))
    if row := step.expect_row or step.expect_no_row:
        return _say(step.kind, row=_quoted(row.with_))
    if step.expect_value:
        return _say("expect_value", values=_pairs(step.expect_value))
    if step.expect_path:
        return _say("expect_path", path=step.expect_path)
    if step.expect_no_control:
        return _say("expect_no_control", control=_control(step.expect_no_control))
    if (count := step.expect_count) and count.items is None:
        return _say("count_rows_with" if count.rows else "count_rows", count=count.is_, row=_quoted(count.rows or []))
    if download := step.expect_download:
        parts = [_say("download_named", name=download.name) if download.name else _say("download")]
        parts += [_say("download_has", text=_quoted(download.has))] if download.has else []
        parts += [_say("download_lacks", text=_quoted(download.lacks))] if download.lacks else []
        return joined(parts, "commas")
    return None


def _request(request: ApiRequest) -> str:
    body = "" if request.body is None else f" {json.dumps(request.body, ensure_ascii=False)}"
    line = f"{request.method} {request.path}{body}"
    if request.as_ is None:
        return line
    return _say("request_as", request=line, account=_say("nobody") if request.as_ == NOBODY else request.as_)


def _list(place: str) -> str:
    return _say("answer") if place == WHOLE_ANSWER else _say("answer_at", place=place)


def _item(key: str, pattern: ItemPattern, has: Mapping[str, Any]) -> Message:
    item, values = _pairs(pattern.with_, as_json=True), _pairs(has, as_json=True)
    return _say(f"{key}_has" if has else key, list=_list(pattern.in_), item=item, values=values)


def _say_api(step: Step) -> Message | None:
    if step.requests:
        return _say(step.kind, requests=[_request(request) for request in step.requests])
    if step.expect_status:
        statuses = step.expect_status
        return _say("expect_status", status=statuses if isinstance(statuses, str) else " / ".join(statuses))
    if step.expect_answer:
        return _say("expect_answer", values=_pairs(step.expect_answer, as_json=True))
    if step.expect_item:
        return _item("expect_item", step.expect_item, step.expect_item.has)
    if step.expect_no_item:
        return _item("expect_no_item", step.expect_no_item, {})
    if step.expect_count and step.expect_count.items:
        return _say("count_items", list=_list(step.expect_count.items), count=step.expect_count.is_)
    return None
