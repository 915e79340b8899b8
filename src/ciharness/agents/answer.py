"""What makes an agent's answer acceptable."""

import json
from typing import Any

import jsonschema

from ciharness.messages import Message, dump, load, message
from ciharness.system.secrets import redact

Json = dict[str, Any]

ANSWER_LIMIT = 2 * 2**20
TOO_LARGE = message("agents.answer.too_large", mebibytes=ANSWER_LIMIT // 2**20)
FAULTS_SHOWN = 10


class BadAnswer(Exception):
    def __init__(self, reason: Message) -> None:
        super().__init__(reason)
        self.reason = reason


def parse_answer(text: str | bytes) -> Json:
    if not text.strip():
        raise BadAnswer(message("agents.answer.empty"))
    try:
        answer = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise BadAnswer(message("agents.answer.not_json", reason=str(error))) from error
    if not isinstance(answer, dict):
        raise BadAnswer(message("agents.answer.not_object"))
    return answer


def checked_answer(answer: Json | None, schema: Json) -> Json:
    """The answer without secrets, if it can be stored and fits the schema."""
    if answer is None:
        raise BadAnswer(message("agents.answer.missing"))
    try:
        if len(json.dumps(answer, ensure_ascii=False, allow_nan=False).encode("utf-8")) > ANSWER_LIMIT:
            raise BadAnswer(TOO_LARGE)
        clean: Json = _redacted(answer)
        errors = list(jsonschema.Draft202012Validator(schema).iter_errors(clean))
    except (ValueError, RecursionError) as error:
        raise BadAnswer(message("agents.answer.invalid", reason=str(error))) from error
    if errors:
        faults = [_describe(jsonschema.exceptions.best_match([error])) for error in errors[:FAULTS_SHOWN]]
        raise BadAnswer(message("agents.answer.misfit", faults=faults))
    return clean


def without_secrets(text: str) -> Message:
    return load(_redacted(dump(text)))


def _describe(error: jsonschema.ValidationError) -> str:
    # The message starts with the offending value, which may be a whole document.
    said = error.message if len(error.message) <= 300 else f"{error.message[:100]} ... {error.message[-200:]}"
    return f"{error.json_path}: {said}"


def _redacted(value: Any) -> Any:
    if isinstance(value, dict):
        return {redact(key): _redacted(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_redacted(item) for item in value]
    return redact(value) if isinstance(value, str) else value
