"""All that ciharness says to people, looked up by id in `<language>/<topic>.toml`.

`message("guard.not_empty", name=name)` is the entry `not_empty` of `guard.toml`. An entry is a format string. A value
may be another message or a list, which `{items}` joins with commas, and `{items:lines}` by any other of SEPARATORS.
"""

import tomllib
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from importlib.resources import files
from string import Formatter
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from pydantic import GetCoreSchemaHandler
    from pydantic_core import CoreSchema

    from ciharness.messages.stored import StoredMessage

Language = Literal["en", "zh"]
Separator = Literal["commas", "lines", "sentences", "arrows"]
Value = str | int | float | Sequence[str]

SEPARATORS: dict[str, dict[Language, str]] = {
    "commas": {"en": ", ", "zh": "，"},
    "lines": {"en": "\n", "zh": "\n"},
    "sentences": {"en": " ", "zh": ""},
    "arrows": {"en": " → ", "zh": " → "},
}


class Message(str):
    """English text that remembers its id and values, so that it can be said again in another language.

    Scripts, logs and agents read it as the string that it is. Slicing or formatting it gives a plain string, which
    stays English: nest it in another message instead, or use `joined` and `clipped`.
    """

    id: str | None = None
    """None for text that is not ours, such as a log or an agent's words."""
    values: Mapping[str, Value] = {}

    @classmethod
    def __get_pydantic_core_schema__(cls, _source: Any, handler: "GetCoreSchemaHandler") -> "CoreSchema":
        # Imported late, as below: every command imports this module, and `--help` must answer at once.
        from pydantic_core import core_schema

        from ciharness.messages.stored import StoredMessage

        return core_schema.no_info_plain_validator_function(
            load,
            json_schema_input_schema=handler.generate_schema(str | StoredMessage),
            serialization=core_schema.plain_serializer_function_ser_schema(dump),
        )


def message(message_id: str, /, **values: Value) -> Message:
    return _made(_say(message_id, values, "en"), message_id, values)


def verbatim(text: str) -> Message:
    """Someone else's text, which is the same in every language. A message stays what it is."""
    return text if isinstance(text, Message) else Message(text)


def joined(parts: Iterable[str], separator: Separator = "lines") -> Message:
    """Empty parts are left out."""
    items = [part for part in parts if part]
    if len(items) > 1 and any(isinstance(item, Message) and item.id for item in items):
        return message(f"common.{separator}", items=items)
    return verbatim(items[0] if len(items) == 1 else SEPARATORS[separator]["en"].join(items))


def clipped(text: str, limit: int) -> Message:
    """At most `limit` characters. Of a message the longest value is cut, so that its own words survive."""
    if len(text) <= limit:
        return verbatim(text)
    if isinstance(text, Message) and text.id and text.values:
        name = max(text.values, key=lambda name: _size(text.values[name]))
        value = text.values[name]
        room = _size(value) - (len(text) - limit)
        if room > 0 and not isinstance(value, int | float):
            shorter = clipped(value, room) if isinstance(value, str) else _first_items(value, room)
            cut = _made("", text.id, {**text.values, name: shorter})
            return _made((localise(cut, "en") or text)[:limit], text.id, cut.values)
    return Message(text[:limit])


def localise(text: str, language: Language) -> str:
    if not isinstance(text, Message) or text.id is None:
        return text
    try:
        return _say(text.id, text.values, language)
    except (LookupError, TypeError, ValueError):
        return str(text)  # Stored by a release whose catalogue was different.


@cache
def catalogue(language: Language) -> dict[str, Any]:
    """Each topic's entries in one language."""
    topics = (files(__package__) / language).iterdir()
    return {file.name.removesuffix(".toml"): tomllib.loads(file.read_text(encoding="utf-8")) for file in topics}


def dump(text: str) -> Any:
    """The message as JSON data, in the form of StoredMessage. Text that is not ours is a plain string."""
    if not isinstance(text, Message) or text.id is None:
        return str(text)
    return {"id": text.id, "values": {name: _dump_value(each) for name, each in text.values.items()}, "text": str(text)}


def load(data: object) -> Message:
    from ciharness.messages.stored import StoredMessage

    return verbatim(data) if isinstance(data, str) else _from_stored(StoredMessage.model_validate(data))


def _made(text: str, message_id: str, values: Mapping[str, Value]) -> Message:
    made = Message(text)
    made.id, made.values = message_id, values
    return made


def _say(message_id: str, values: Mapping[str, Value], language: Language) -> str:
    entry: Any = catalogue(language)
    for key in message_id.split("."):
        entry = entry[key]
    said = ""
    for words, name, spec, _ in Formatter().parse(entry):
        said += words if name is None else words + _say_value(values[name], spec or "", language)
    return said


def _say_value(value: Value, spec: str, language: Language) -> str:
    if isinstance(value, str | int | float):
        return format(localise(value, language) if isinstance(value, str) else value, spec)
    return SEPARATORS[spec or "commas"][language].join(localise(item, language) for item in value)


def _size(value: Value) -> int:
    return len(_say_value(value, "lines" if isinstance(value, list | tuple) else "", "en"))


def _first_items(items: Sequence[str], room: int) -> list[str]:
    kept: list[str] = []
    for item in items:
        if room > 0:
            kept.append(clipped(item, room))
        room -= len(item) + 1
    return kept


def _dump_value(value: Value) -> Any:
    if isinstance(value, int | float):
        return value
    return dump(value) if isinstance(value, str) else [dump(item) for item in value]


def _from_stored(stored: "StoredMessage") -> Message:
    def restored(value: Any) -> Any:
        if isinstance(value, list):
            return [restored(item) for item in value]
        return value if isinstance(value, str | int | float) else _from_stored(value)

    return _made(stored.text, stored.id, {name: restored(value) for name, value in stored.values.items()})
