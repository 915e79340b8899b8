"""The front end's source files: which one wrote an element, on which line, and which feature owns it."""

import os
import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path, PurePosixPath
from urllib.parse import unquote, urlsplit

from ciharness.app.tree import source_files
from ciharness.browser.selectors import VARYING
from ciharness.browser.snapshot import Widget
from ciharness.model.paths import among
from ciharness.sandbox.seam import Access, current

SUFFIXES = (".vue", ".jsx", ".tsx", ".svelte", ".js", ".ts", ".mjs", ".html", ".htm", ".jinja", ".j2", ".ejs")
NOT_THE_APP = re.compile(r"(^|/)(e2e|tests?|__tests__|dist|build|coverage|vendor)/|\.(spec|test|min|config|d)\.")
WRAPPER = re.compile(
    r"(^|/)components/ui/(button|input|textarea|label|select|checkbox|switch|radio-group|slider|toggle|tabs|badge|card"
    r"|(alert-)?dialog|sheet|drawer|popover|command|calendar|form|field|table|pagination|accordion|collapsible|sidebar"
    r"|(dropdown|context|navigation)-menu|menubar|breadcrumb|tooltip|carousel|scroll-area|avatar|alert)\b"
)
"""The components that shadcn/ui copies into an app. What they are given is written elsewhere."""
LARGEST = 500_000


def marks_of(widget: Widget) -> list[str]:
    """Patterns for what its source may hold, the most telling first."""
    testid = max(VARYING.split(widget.testid), key=len) if widget.row else widget.testid
    end = "" if testid != widget.testid else r"[\"'`]"
    quoted = [rf"[\"'`]{re.escape(testid)}{end}"] if testid else []
    quoted += [rf"[\"'`#]{re.escape(name)}[\"'`]" for name in (widget.id, widget.field, widget.placeholder) if name]
    named = widget.name and not widget.named_by_data
    if widget.icon and not widget.name:
        quoted.append(rf"<{widget.icon.title().replace('-', '')}(?:Icon)?\b")
    return quoted + ([rf"(?:[>\"'`]|^)\s*{re.escape(widget.name)}\s*(?:[<\"'`]|$)"] if named else [])


def _text(data: bytes) -> str:
    return re.sub(r"\r\n?", "\n", data.decode("utf-8", errors="replace"))


class Sources:
    def __init__(self, root: Path | None, folder: str) -> None:
        self._root = root.resolve() if root else None
        self._folder = folder
        self._sandbox = current()
        self._names: dict[str, str | None] = {}

    @cached_property
    def _texts(self) -> dict[str, str]:
        if self._root is None:
            return {}
        front = (self._root / self._folder).resolve()
        paths = [
            path
            for path in source_files(front)
            if path.suffix in SUFFIXES
            and not (NOT_THE_APP.search(path.relative_to(front).as_posix()) or WRAPPER.search(path.as_posix()))
        ]
        with self._sandbox.granting(Access(read=[self._root])):
            return {
                PurePosixPath(os.path.relpath(path, self._root)).as_posix(): _text(data)
                for path in sorted(paths, key=lambda path: (SUFFIXES.index(path.suffix), path))
                if (data := self._sandbox.read(path, LARGEST)) is not None
            }

    def file(self, name: str) -> str | None:
        """A path or URL as a framework or a stack trace spells it, relative to the app's folder."""
        if name not in self._names:
            self._names[name] = self._file(name)
        return self._names[name]

    def _file(self, name: str) -> str | None:
        path = unquote(urlsplit(name).path).removeprefix("/@fs") if name.startswith("http") else name
        if self._root is None:
            return path[path.find("/src/") + 1 :] if PurePosixPath(path).suffix else None
        for candidate in (Path(path), self._root / self._folder / path.lstrip("/")):
            if candidate.is_absolute() and candidate.resolve().is_relative_to(self._root) and candidate.is_file():
                return candidate.resolve().relative_to(self._root).as_posix()
        tails = [f"/{path.strip('/')}{suffix}".replace("//", "/") for suffix in ("", ".html", "/index.html")]
        return next((file for tail in tails for file in self._texts if f"/{file}".endswith(tail)), None)

    def files(self, names: Iterable[str]) -> list[str]:
        """Without the wrappers of a component library, unless there is nothing else."""
        found = list(dict.fromkeys(filter(None, map(self.file, names))))
        return [file for file in found if not WRAPPER.search(file)] or found

    def search(self, marks: Sequence[str], among: Sequence[str] | None = None) -> tuple[str, int] | None:
        """The first place that holds the most telling mark."""
        for mark in marks:
            for file in self._texts if among is None else among:
                text = self._texts.get(file, "")
                if match := re.search(mark, text, re.MULTILINE):
                    return file, text.count("\n", 0, match.end() - 1) + 1
        return None

    def search_sole(self, marks: Sequence[str]) -> tuple[str, int] | None:
        """The place of a mark, if only one file holds any."""
        places = [place for file in self._texts if (place := self.search(marks, [file]))]
        return places[0] if len(places) == 1 else None

    def owned(self, patterns: Sequence[str]) -> list[str]:
        return [file for file in self._texts if among(file, patterns)]
