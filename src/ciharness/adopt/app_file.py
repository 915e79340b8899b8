"""Finds the parts of an app, and puts their app file together."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from ciharness.adopt import javascript, python, spring
from ciharness.adopt.folder import Folder, Part
from ciharness.app.tree import source_files
from ciharness.errors import BadInput
from ciharness.messages import message
from ciharness.model.app_file import APP_FILE

READERS = (python.read, spring.read, javascript.read)
DEEPEST = 2
NOT_THE_APP = re.compile(r"(^|/)(docs?|examples?|samples?|tests?|e2e|scripts|storybook)(/|$)")


@dataclass(frozen=True)
class Adoption:
    parts: list[Part]

    @property
    def files(self) -> dict[str, str]:
        return {APP_FILE: self._app_file()} | {name: text for part in self.parts for name, text in part.files.items()}

    def _app_file(self) -> str:
        keys: dict[str, Any] = {}
        guesses = ""
        for part in self.parts:
            if part.engine:
                keys["database"] = {"engine": part.engine} | (
                    {"migrations": part.migrations} if part.migrations else {}
                )
        for part in self.parts:
            keys[part.side] = _without_default_cwd(part.process)
            if part.unsure:
                # An empty command is refused, so the guess cannot start before someone has looked at it.
                guesses += f"# Fill in {part.side}.run. A guess: {' '.join(part.process['run'].splitlines())}\n"
                keys[part.side]["run"] = ""
        if tests := {part.side: _without_default_cwd(part.tests) for part in self.parts if part.tests}:
            keys["tests"] = tests
        for part in self.parts:
            keys |= part.more
        return guesses + yaml.dump(keys, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=1000)


class _Dumper(yaml.SafeDumper):
    """Lists of a word or two stay on their key's line."""

    def represent_sequence(self, tag: str, sequence: Any, flow_style: bool | None = None) -> yaml.SequenceNode:
        return super().represent_sequence(tag, sequence, flow_style=True)


def adopt(root: Path) -> Adoption:
    parts = [part for folder in _folders(root) for read in READERS if (part := read(folder))]
    if not parts:
        raise BadInput(message("adopt.unknown", folder=str(root)), message("adopt.by_hand", file=APP_FILE))
    # Next.js serves its own API, unless something else does.
    if any(part.side == "backend" and part.framework != "Next.js" for part in parts):
        for part in parts:
            part.side = "frontend" if part.framework == "Next.js" else part.side
    chosen = [part for side in ("backend", "frontend") if (part := _only([p for p in parts if p.side == side]))]
    if len(chosen) == 2:
        javascript.join(front=chosen[1], back=chosen[0])
    return Adoption(chosen)


def _folders(root: Path) -> list[Folder]:
    paths = {root, *(file.parent for file in source_files(root) if len(file.relative_to(root).parts) <= DEEPEST + 1)}
    return [folder for path in sorted(paths) if not NOT_THE_APP.search((folder := Folder(root, path)).cwd)]


def _only(parts: list[Part]) -> Part | None:
    """The one nearest the root."""
    depth = min((len(part.folder.path.parts) for part in parts), default=0)
    nearest = [part for part in parts if len(part.folder.path.parts) == depth]
    if len(nearest) > 1:
        names = [f"{part.folder.cwd} ({part.framework})" for part in nearest]
        raise BadInput(message("adopt.several", names=names), message("adopt.name_folder"))
    return next(iter(nearest), None)


def _without_default_cwd(command: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in command.items() if (key, value) != ("cwd", ".")}
