"""A folder with a manifest, and what a framework's reader makes of it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from ciharness.app.tree import source_files
from ciharness.messages import Message
from ciharness.model.record import Engine

LARGEST_SOURCE = 500_000
TEST_PATH = re.compile(r"(^|/)(tests?|__tests__|e2e)/|(^|/)test_|\.(test|spec)\.")


@dataclass(frozen=True)
class Folder:
    root: Path
    path: Path

    @property
    def cwd(self) -> str:
        return self.path.relative_to(self.root).as_posix()

    @cached_property
    def files(self) -> list[str]:
        """Its own source, the shallowest first."""
        names = (file.relative_to(self.path).as_posix() for file in source_files(self.path))
        return sorted((name for name in names if not TEST_PATH.search(name)), key=lambda name: name.count("/"))

    def has(self, name: str) -> bool:
        return (self.path / name).exists()

    def first(self, *names: str) -> str | None:
        return next(filter(self.has, names), None)

    def nearest(self, *names: str) -> "tuple[Folder, str] | None":
        """It or a folder above it, with the file that it has, as a workspace has one lock file for all its packages."""
        folders = (
            Folder(self.root, path) for path in (self.path, *self.path.parents) if path.is_relative_to(self.root)
        )
        return next(((folder, name) for folder in folders if (name := folder.first(*names))), None)

    def read(self, *patterns: str) -> str:
        """The text of the files that match, one after the other."""
        files = [file for pattern in patterns for file in sorted(self.path.glob(pattern)) if file.is_file()]
        small = (file for file in files if file.stat().st_size <= LARGEST_SOURCE)
        return "\n".join(file.read_text(encoding="utf-8-sig", errors="replace") for file in small)

    def search(self, pattern: str, *suffixes: str) -> Iterator[tuple[str, re.Match[str]]]:
        for name in self.files:
            file = self.path / name
            if name.endswith(suffixes) and file.is_file() and file.stat().st_size <= LARGEST_SOURCE:
                text = file.read_text(encoding="utf-8-sig", errors="replace")
                yield from ((name, match) for match in re.finditer(pattern, text, re.MULTILINE))

    def from_root(self, name: str) -> str:
        return (self.path / name).relative_to(self.root).as_posix()


@dataclass
class Part:
    """One process of the app."""

    framework: str
    side: Literal["backend", "frontend"]
    folder: Folder
    process: dict[str, Any]
    engine: Engine | None = None
    migrations: str | None = None
    tests: dict[str, Any] | None = None
    more: dict[str, Any] = field(default_factory=dict)
    """Top-level keys of the app file, such as `accounts`."""
    files: dict[str, str] = field(default_factory=dict)
    """Further files that it needs, by their paths from the root."""
    unsure: Message | None = None
    """Why `run` is only a guess, which must not be started."""
    remarks: list[Message] = field(default_factory=list)
