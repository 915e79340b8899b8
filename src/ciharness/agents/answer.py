"""What makes an agent's answer acceptable."""

import json
from typing import Any

import jsonschema

from ciharness.system.secrets import redact

Json = dict[str, Any]

ANSWER_LIMIT = 2 * 2**20
TOO_LARGE = f"The answer is larger than the limit of {ANSWER_LIMIT // 2**20} MiB."
FAULTS_SHOWN = 10


class BadAnswer(Exception):
    pass


def parse_answer(text: str | bytes) -> Json:
    if not text.strip():
        raise BadAnswer("The answer is empty.")
    try:
        answer = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise BadAnswer(f"The answer is not JSON: {error}.") from error
    if not isinstance(answer, dict):
        raise BadAnswer("The answer is not a JSON object.")
    return answer


def checked_answer(answer: Json | None, schema: Json) -> Json:
    """The answer without secrets, if it can be stored and fits the schema."""
    if answer is None:
        raise BadAnswer("The agent reported success but gave no answer.")
    try:
        if len(json.dumps(answer, ensure_ascii=False, allow_nan=False).encode("utf-8")) > ANSWER_LIMIT:
            raise BadAnswer(TOO_LARGE)
        clean: Json = _redacted(answer)
        errors = list(jsonschema.Draft202012Validator(schema).iter_errors(clean))
    except (ValueError, RecursionError) as error:
        raise BadAnswer(f"The answer is not valid JSON: {error}.") from error
    if errors:
        faults = (_describe(jsonschema.exceptions.best_match([error])) for error in errors[:FAULTS_SHOWN])
        raise BadAnswer("\n".join(["The answer does not fit its schema.", *faults]))
    return clean


def _describe(error: jsonschema.ValidationError) -> str:
    # The message starts with the offending value, which may be a whole document.
    message = error.message if len(error.message) <= 300 else f"{error.message[:100]} ... {error.message[-200:]}"
    return f"{error.json_path}: {message}"


def _redacted(value: Any) -> Any:
    if isinstance(value, dict):
        return {redact(key): _redacted(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_redacted(item) for item in value]
    return redact(value) if isinstance(value, str) else value
