"""From an issue to its requirement, and how that travels to the run that freezes it."""

import hashlib
import json
import re

from ciharness.github.hidden_markup import strip_hidden, visible
from ciharness.github.names import FORM_HEADING, START_TITLE

FORM_WORDS = re.compile(rf"^(?:### {re.escape(FORM_HEADING)}|_No response_)[ \t]*$", re.MULTILINE)
DIGEST = re.compile(r"sha256:[0-9a-f]{64}")
# A dispatch takes 65,535 characters in all, which is less than an issue can hold.
MAX_INPUT = 60_000


def requirement_of(title: str, body: str | None) -> str:
    """Empty if the issue has no description."""
    description = FORM_WORDS.sub("", strip_hidden(body or "")).strip()
    # A title is shown as plain text, so only blank characters can hide in it.
    heading = visible(title).strip()
    if heading.lower().startswith(START_TITLE):
        heading = heading[len(START_TITLE) :].strip()
    return f"{heading}\n\n{description}".strip() if description else ""


def is_meant_for_us(title: str, body: str | None) -> bool:
    return title.lower().startswith(START_TITLE) or (body or "").startswith(f"### {FORM_HEADING}")


def as_input(requirement: str) -> str:
    """The text itself or, if it is too long, a digest by which the run can tell that the issue still says it."""
    return requirement if len(json.dumps(requirement)) <= MAX_INPUT else digest_of(requirement)


def digest_of(requirement: str) -> str:
    return f"sha256:{hashlib.sha256(requirement.encode()).hexdigest()}"
