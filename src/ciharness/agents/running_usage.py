"""What a call has used so far, kept on disk, so that it is counted even if the harness is killed."""

from contextlib import suppress
from pathlib import Path

from ciharness.model.agent_call import Usage

COMMAND_FOLDER = "command"
"""All of a call's folder that an agent command sees."""
USAGE_FILE = "usage.json"
"""An agent command writes this one."""
SEEN_FILE = "usage.seen.json"
"""The harness writes this one, for any agent."""
LARGEST_FILE = 4096


def save_usage(scratch: Path, usage: Usage) -> None:
    draft = scratch / f"{SEEN_FILE}.part"
    # The agent may have left a link under this name.
    draft.unlink(missing_ok=True)
    with draft.open("x", encoding="utf-8") as file:
        file.write(usage.model_dump_json())
    draft.replace(scratch / SEEN_FILE)


def saved_usage(scratch: Path) -> Usage:
    """Over all of the call's attempts."""
    total = _of_attempt(scratch)
    for retry in scratch.glob("retry-*"):
        total = total.plus(_of_attempt(retry))
    return total


def _of_attempt(folder: Path) -> Usage:
    """The command's own file may be newer than the last look at it, or half written."""
    usage = Usage()
    for path in (folder / SEEN_FILE, folder / COMMAND_FOLDER / USAGE_FILE, folder / USAGE_FILE):
        with suppress(OSError, ValueError):
            if path.is_file() and path.stat().st_size <= LARGEST_FILE:
                usage = usage.at_least(Usage.model_validate_json(path.read_text(encoding="utf-8-sig")))
    return usage
