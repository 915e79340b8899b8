"""What a step hands back to the runner: outputs, a summary and a log in which nobody else's text is a command."""

import json
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from ciharness.github.workflow_run import WorkflowRun
from ciharness.system.secrets import redact

MAX_SUMMARY_BYTES = 1000 * 1000


def set_outputs(run: WorkflowRun, **outputs: object) -> None:
    """Ids and numbers only: the runner drops an output that holds anything like a secret."""
    run.outputs.update(outputs)
    lines = (f"{name}={value if isinstance(value, str) else json.dumps(value)}\n" for name, value in outputs.items())
    _append(run.variable("GITHUB_OUTPUT"), "".join(lines))


def summarise(run: WorkflowRun, markdown: str) -> None:
    fitting = redact(markdown).encode()[:MAX_SUMMARY_BYTES].decode(errors="ignore")
    _append(run.variable("GITHUB_STEP_SUMMARY"), f"{fitting}\n")


def log(line: str) -> None:
    print(redact(line), flush=True)


@contextmanager
def commands_ignored() -> Iterator[None]:
    """The runner obeys `::name::` and `##[name]` in whatever is printed, except in here."""
    token = secrets.token_hex(16)
    print(f"::stop-commands::{token}", flush=True)
    try:
        yield
    finally:
        print(f"\n::{token}::", flush=True)


@dataclass(frozen=True)
class Annotation:
    message: str
    title: str | None = None
    file: str | None = None
    line: int | None = None


def annotate_error(annotation: Annotation) -> None:
    place = {"title": annotation.title, "file": annotation.file, "line": annotation.line}
    properties = ",".join(f"{key}={_escaped(str(value), ':,')}" for key, value in place.items() if value)
    print(f"{f'::error {properties}'.rstrip()}::{_escaped(annotation.message)}", flush=True)


def _escaped(text: str, also: str = "") -> str:
    return "".join(f"%{ord(char):02X}" if char in f"%\r\n{also}" else char for char in redact(text))


def _append(path: str, text: str) -> None:
    with Path(path).open("a", encoding="utf-8") as file:
        file.write(text)
