"""A recorded build: a folder with `recording.json` and patch files. It holds no test result and no verdict."""

import threading
from pathlib import Path
from typing import Annotated, Literal

from pydantic import StringConstraints, ValidationError
from pydantic_core import from_json

from ciharness.agents.answer import Json
from ciharness.errors import BadInput
from ciharness.model.migrations import NewerFormat, migrate
from ciharness.model.policy import Stack
from ciharness.model.record import Record
from ciharness.system.secrets import holds_secret, redact

INDEX_FILE = "recording.json"
DEMO_RECORDING = Path(__file__).parents[1] / "demo"

_writing = threading.Lock()


class RecordedCall(Record):
    role: str
    subject: str = ""
    answer: Json
    patch: Annotated[str, StringConstraints(pattern=r"^[\w-][\w.-]*$")] | None = None
    """The name of a file in the recording's folder."""


class Recording(Record):
    version: Literal[1] = 1
    requirement: str = ""
    stack: Stack = Stack()
    calls: list[RecordedCall] = []


def load_recording(folder: Path = DEMO_RECORDING) -> Recording:
    index = folder / INDEX_FILE
    try:
        return Recording.model_validate(migrate("recording", from_json(index.read_text(encoding="utf-8-sig"))))
    except NewerFormat as error:
        raise BadInput(f"{index} was made by another version of ciharness.", "Upgrade ciharness.") from error
    except (OSError, UnicodeDecodeError) as error:
        raise BadInput(f"Cannot read the recording {index}: {error}", "Name the folder of a recorded build.") from error
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"])) or "the file"
        raise BadInput(f"{index} is damaged at {where}: {first['msg']}.", "Mend it, or record again.") from error
    except ValueError as error:
        raise BadInput(f"{index} is damaged at the file: {error}.", "Mend it, or record again.") from error


def start_recording(folder: Path, requirement: str, stack: Stack) -> None:
    """A recording of the same build is kept, so that a resumed build adds to it."""
    fresh = Recording(requirement=redact(requirement), stack=stack)
    with _writing:
        if not (folder / INDEX_FILE).exists():
            _save(folder, fresh)
        elif load_recording(folder).model_copy(update={"calls": []}) != fresh:
            raise BadInput(f"{folder} holds the recording of another build.", "Choose another folder.")


def record(folder: Path, role: str, subject: str, answer: Json, patch: bytes) -> None:
    """Add a call. The patch is `git diff --binary` against the commit that the call started from."""
    if holds_secret(patch):
        raise BadInput(f"The patch of {role} {subject} holds a key or token, and was not recorded.", "Replace the key.")
    with _writing:
        recording = load_recording(folder) if (folder / INDEX_FILE).exists() else Recording()
        name = "-".join(filter(None, [f"{len(recording.calls) + 1:03}", role, subject])) + ".patch"
        recording.calls.append(RecordedCall(role=role, subject=subject, answer=answer, patch=name if patch else None))
        if patch:
            folder.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(patch)
        _save(folder, recording)


def _save(folder: Path, recording: Recording) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    draft = folder / f"{INDEX_FILE}.new"
    draft.write_text(recording.model_dump_json(indent=2) + "\n", encoding="utf-8")
    draft.replace(folder / INDEX_FILE)
