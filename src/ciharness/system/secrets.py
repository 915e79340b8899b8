"""Finds and removes the keys and tokens of our own environment, as they are or in base64."""

import base64
import os
from collections.abc import Iterable
from pathlib import Path

CUSTOM_HEADERS = "ANTHROPIC_CUSTOM_HEADERS"
MODEL_KEY_VARIABLES = (
    "ANTHROPIC_API_KEY",
    "ANTHROPIC_AUTH_TOKEN",
    "CLAUDE_CODE_OAUTH_TOKEN",
    "CODEX_API_KEY",
    "CODEX_ACCESS_TOKEN",
    "OPENAI_API_KEY",
    "CIHARNESS_MODEL_KEY",
    "AWS_BEARER_TOKEN_BEDROCK",
    "CIHARNESS_VERTEX_TOKEN",
    "ANTHROPIC_FOUNDRY_API_KEY",
    "ANTHROPIC_FOUNDRY_AUTH_TOKEN",
    CUSTOM_HEADERS,
)
GITHUB_TOKEN_VARIABLES = (
    "GITHUB_TOKEN",
    "GH_TOKEN",
    "GH_ENTERPRISE_TOKEN",
    "CIHARNESS_GITHUB_TOKEN",
    "ACTIONS_RUNTIME_TOKEN",
    "ACTIONS_ID_TOKEN_REQUEST_TOKEN",
)
LOGIN_PASSWORD = "CIHARNESS_LOGIN_PASSWORD"
MASK = b"[redacted]"
# Anything shorter is a placeholder for a server that wants no key, and would match ordinary text.
SHORTEST_SECRET = 8
# A shorter value of a header is more likely a team's name than a key.
SHORTEST_HEADER_SECRET = 20

_kept: set[str] = set()


def model_keys() -> dict[str, str]:
    """The model-key variables that are set. GitHub passes a secret that does not exist as an empty string."""
    return {name: value for name in MODEL_KEY_VARIABLES if (value := os.environ.get(name, "").strip())}


def custom_headers() -> dict[str, str]:
    pairs = (line.partition(":") for line in os.environ.get(CUSTOM_HEADERS, "").splitlines())
    return {name.strip(): value.strip() for name, colon, value in pairs if colon}


def keep_secret(values: Iterable[str]) -> None:
    """Treat these as the keys are treated, from now on."""
    _kept.update(values)


def holds_secret(data: bytes) -> bool:
    return any(form in data for form in _forms())


def redact(text: str) -> str:
    return mask(text.encode("utf-8", errors="replace")).decode("utf-8")


def scrub_folder(path: Path) -> None:
    """Redact every file under `path` in place. Links are not followed, and archives are not opened."""
    if not _forms():
        return
    for folder, _, names in os.walk(path):
        for file in (Path(folder, name) for name in names):
            if file.is_file() and not file.is_symlink() and holds_secret(data := file.read_bytes()):
                # A new file, since the old one may be read-only or a hard link to one elsewhere.
                file.unlink()
                file.write_bytes(mask(data))


def mask(data: bytes) -> bytes:
    for form in _forms():
        data = data.replace(form, MASK)
    return data


def _forms() -> list[bytes]:
    """Longest first, so that a secret that contains another goes whole."""
    values = [
        os.environ.get(name, "").strip() for name in (*MODEL_KEY_VARIABLES, *GITHUB_TOKEN_VARIABLES, LOGIN_PASSWORD)
    ]
    values += [
        word for value in custom_headers().values() for word in value.split() if len(word) >= SHORTEST_HEADER_SECRET
    ]
    secrets = {os.fsencode(value) for value in (*values, *_kept) if len(value) >= SHORTEST_SECRET}
    return sorted(secrets.union(*map(_base64_forms, secrets)), key=len, reverse=True)


def _base64_forms(secret: bytes) -> set[bytes]:
    """For each of the three places where it can start in a longer text, the characters that depend on it alone."""
    forms = set()
    for offset in range(3):
        first, last = (offset * 8 + 5) // 6, (offset + len(secret)) * 8 // 6
        for encode in (base64.b64encode, base64.urlsafe_b64encode):
            forms.add(encode(bytes(offset) + secret)[first:last])
    return forms
