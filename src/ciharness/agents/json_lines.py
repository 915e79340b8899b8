"""Reads the events in a JSON Lines file while it grows."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ciharness.agents.answer import Json
from ciharness.system.regular_files import open_regular
from ciharness.system.supervisor import KEPT_AT_EACH_END


class JsonLines:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.offset = 0

    def new_events(self) -> Iterator[Json]:
        """The objects on the whole lines that were added since the last look. Other lines are passed over."""
        with suppress(OSError), open_regular(self.path) as file:
            if file.seek(0, os.SEEK_END) < self.offset:
                # The log lost its middle. Going back over the end that was kept repeats events rather than losing any.
                self.offset = KEPT_AT_EACH_END
            file.seek(self.offset)
            for line in file:
                if not line.endswith(b"\n"):
                    return
                self.offset += len(line)
                if (event := _event(line)) is not None:
                    yield event


def _event(line: bytes) -> Json | None:
    try:
        event = json.loads(line)
    except (ValueError, RecursionError):
        return None
    return event if isinstance(event, dict) else None
