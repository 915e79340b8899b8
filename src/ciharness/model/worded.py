"""Records that users' scripts read. Their sentences stay plain English, with the ids and values beside them."""

from typing import Annotated, Any

from pydantic import (
    Field,
    PlainSerializer,
    SerializerFunctionWrapHandler,
    WithJsonSchema,
    model_serializer,
    model_validator,
)

from ciharness.messages import Message, dump
from ciharness.messages.stored import StoredMessage
from ciharness.model.record import Record

Sentence = Annotated[Message, PlainSerializer(str, return_type=Any), WithJsonSchema({"type": "string"})]


class Worded(Record):
    messages: dict[str, StoredMessage | list[str | StoredMessage]] = Field(default={}, exclude=True)
    """For each key that holds sentences of ciharness's own, their ids and values."""

    @model_validator(mode="before")
    @classmethod
    def _take_messages(cls, data: Any) -> Any:
        if not isinstance(data, dict) or not isinstance(messages := data.get("messages"), dict):
            return data
        return {key: value for key, value in data.items() if key != "messages"} | {
            key: stored for key, stored in messages.items() if key in data and _english(stored) == data[key]
        }

    @model_serializer(mode="wrap")
    def _add_messages(self, handler: SerializerFunctionWrapHandler) -> Any:
        data = handler(self)
        messages = {}
        for key in data:
            value = getattr(self, key)
            if _is_ours(value):
                messages[key] = dump(value)
            elif isinstance(value, list) and any(map(_is_ours, value)):
                messages[key] = [dump(item) for item in value]
        return {**data, "messages": messages} if messages else data


def _is_ours(value: object) -> bool:
    return isinstance(value, Message) and value.id is not None


def _english(stored: Any) -> Any:
    if isinstance(stored, list):
        return [_english(item) for item in stored]
    return stored.get("text") if isinstance(stored, dict) else stored
