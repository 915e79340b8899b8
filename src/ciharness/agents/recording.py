"""A recorded build: a folder with `recording.json` and patch files. It holds no test result and no verdict."""

import threading
from pathlib import Path
from typing import Annotated, Literal

from pydantic import StringConstraints, ValidationError
from pydantic_core import from_json

from ciharness.agents.answer import Json
from ciharness.errors import BadInput
from ciharness.messages import message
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
        raise BadInput(
            message("agents.recording.newer", file=str(index)), message("agents.recording.upgrade")
        ) from error
    except (OSError, UnicodeDecodeError) as error:
        cause = message("agents.recording.unreadable", file=str(index), reason=str(error))
        raise BadInput(cause, message("agents.recording.name_folder")) from error
    except ValidationError as error:
        first = error.errors()[0]
        raise _damaged(index, ".".join(map(str, first["loc"])), first["msg"]) from error
    except ValueError as error:
        raise _damaged(index, "", str(error)) from error


def _damaged(index: Path, place: str, reason: str) -> BadInput:
    place = place or message("agents.recording.whole_file")
    cause = message("agents.recording.damaged", file=str(index), place=place, reason=reason)
    return BadInput(cause, message("agents.recording.mend"))


def start_recording(folder: Path, requirement: str, stack: Stack) -> None:
    """A recording of the same build is kept, so that a resumed build adds to it."""
    fresh = Recording(requirement=redact(requirement), stack=stack)
    with _writing:
        if not (folder / INDEX_FILE).exists():
            _save(folder, fresh)
        elif load_recording(folder).model_copy(update={"calls": []}) != fresh:
            raise BadInput(
                message("agents.recording.another", folder=str(folder)), message("agents.recording.choose_folder")
            )


def record(folder: Path, role: str, subject: str, answer: Json, patch: bytes) -> None:
    """Add a call. The patch is `git diff --binary` against the commit that the call started from."""
    if holds_secret(patch):
        raise BadInput(
            message("agents.recording.secret", role=role, subject=subject), message("agents.recording.replace_key")
        )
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
