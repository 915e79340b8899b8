"""The files of an app that its authors wrote, as against those that tools fetched or made."""

import os
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

MAX_FILES = 50_000
_MADE = frozenset({"node_modules", "site-packages", "__pycache__", "venv", "target", "dist", "build", "vendor"})


def source_files(root: Path) -> list[Path]:
    return list(islice(_walk(root), MAX_FILES))


def _walk(root: Path) -> Iterator[Path]:
    for folder, folders, files in os.walk(root):
        in_sources = "src" in Path(folder).relative_to(root).parts  # where `build` or `vendor` is just a name
        skipped = {"node_modules", "__pycache__"} if in_sources else _MADE
        folders[:] = sorted(name for name in folders if name not in skipped and not name.startswith("."))
        yield from (Path(folder, name) for name in sorted(files))
