"""The starters: the small running app from which a new build grows.

Each choice is one folder, `starters/<side>/<name>/`, holding `starter.yml`, `notes.md` and `files/`. Those files are
laid over the side's `_shared/` ones, if it has any.
"""

import re
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

import yaml
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from packaging.version import Version

from ciharness.errors import BadInput, MissingTool
from ciharness.messages import message
from ciharness.model.app_file import APP_FILE, AppFile, Database, Process, Tests
from ciharness.model.policy import Mirrors, Stack
from ciharness.model.record import Record
from ciharness.system.process import base_env, require, run
from ciharness.system.yaml_file import read_record

STARTERS = Path(__file__).parent
MANIFEST = "starter.yml"
START_SCRIPT = "start-dev.sh"

StarterSide = Literal["backend", "frontend"]

_ALWAYS_IGNORED = ["/.data/", "/ciharness-evidence/"]
_TEMPLATES = Environment(
    loader=FileSystemLoader(STARTERS, encoding="utf-8"),
    undefined=StrictUndefined,
    trim_blocks=True,
    keep_trailing_newline=True,
)


class Tool(Record):
    toolchain: str
    """What a workflow sets up to get it."""
    program: str
    """Prints its version when given `--version`."""
    minimum: str
    refused: tuple[str, str] | None = None
    """Later versions that will not do either: from the first, and before the second."""
    install: str
    """The name by which people know it."""


class Manifest(Record):
    tools: list[Tool]
    ignore: list[str]
    """Lines for `.gitignore`."""
    process: Process
    tests: Tests
    migrations: str | None = None


def choices(side: StarterSide) -> list[str]:
    return sorted(manifest.parent.name for manifest in (STARTERS / side).glob(f"*/{MANIFEST}"))


def check_stack(stack: Stack) -> None:
    """Refuses an unknown choice, and a tool that is missing or too old."""
    for tool in _tools(stack):
        _check_tool(tool)


def toolchains(stack: Stack) -> set[str]:
    """Which of `java`, `node` and `python` the stack needs."""
    return {tool.toolchain for tool in _tools(stack)}


def lay_starter(stack: Stack, root: Path) -> None:
    """Writes the starter into `root`. A `.gitignore` there is added to; no other file is ever replaced."""
    backend, frontend = _manifests(stack)
    script = _render(f"{START_SCRIPT}.j2", database=stack.database, backend=backend.process, frontend=frontend.process)
    files = _side_files(stack, "backend") | _side_files(stack, "frontend")
    files |= {Path(START_SCRIPT): script.encode(), Path(APP_FILE): _app_file(stack, backend, frontend).encode()}
    _refuse_clashes(root, files)
    for name, content in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        if path.suffix == ".sh":
            path.chmod(0o755)
    _ignore(root / ".gitignore", [*_ALWAYS_IGNORED, *backend.ignore, *frontend.ignore])


def starter_notes(stack: Stack) -> str:
    """The conventions of the chosen parts, as Markdown for the architect."""
    parts = [(_folder(stack, side) / "notes.md").read_text(encoding="utf-8") for side in ("backend", "frontend")]
    return "\n".join([_render("notes.md", database=stack.database), *parts])


def programs_of(stack: Stack) -> list[str]:
    return [tool.program for tool in _tools(stack)]


def mirror_env(mirrors: Mirrors) -> dict[str, str]:
    """The variables that send installs to the policy's mirrors. Maven has none, so the starter reads one of its own."""
    variables = {"NPM_CONFIG_REGISTRY": mirrors.npm, "PIP_INDEX_URL": mirrors.pip, "MAVEN_MIRROR_URL": mirrors.maven}
    return {name: url for name, url in variables.items() if url}


def _folder(stack: Stack, side: StarterSide) -> Path:
    name: str = getattr(stack, side)
    if name not in choices(side):
        raise BadInput(
            message("commands.no_starter", side=side, name=repr(name)), message("commands.choices", names=choices(side))
        )
    return STARTERS / side / name


def _manifests(stack: Stack) -> tuple[Manifest, Manifest]:
    backend, frontend = _folder(stack, "backend"), _folder(stack, "frontend")
    return read_record(Manifest, backend / MANIFEST), read_record(Manifest, frontend / MANIFEST)


def _tools(stack: Stack) -> list[Tool]:
    return [tool for manifest in _manifests(stack) for tool in manifest.tools]


def _check_tool(tool: Tool) -> None:
    next_step = message("commands.install_tool", tool=tool.install, version=tool.minimum)
    program = require(tool.program, next_step)
    with TemporaryDirectory() as scratch:
        log = Path(scratch) / "version.log"
        answer = run([program, "--version"], cwd=Path(scratch), env=base_env(), log=log, timeout=120)
    # A JVM announces $JAVA_TOOL_OPTIONS first, and those may hold numbers.
    version = re.search(r"^(?!Picked up).*?(\d+(?:\.\d+)+|(?<= )\d+$)", answer.tail, re.MULTILINE)
    if answer.status != 0 or version is None:
        raise MissingTool(
            message("commands.no_version", program=tool.program, said=answer.tail.strip()[-300:]), next_step
        )
    if Version(version[1]) < Version(tool.minimum):
        raise MissingTool(message("commands.too_old", program=tool.program, version=version[1]), next_step)
    if tool.refused and Version(tool.refused[0]) <= Version(version[1]) < Version(tool.refused[1]):
        raise MissingTool(
            message("commands.refused_version", program=tool.program, version=version[1]),
            message("commands.install_tool", tool=tool.install, version=tool.refused[1]),
        )


def _render(template: str, **values: object) -> str:
    return _TEMPLATES.get_template(template).render(values)


def _side_files(stack: Stack, side: StarterSide) -> dict[Path, bytes]:
    return {
        side / path.relative_to(source): path.read_bytes()
        for source in (STARTERS / side / "_shared", _folder(stack, side) / "files")
        for path in sorted(source.rglob("*"))
        if path.is_file() and path.suffix != ".pyc"  # pip compiles the starters' Python along with ours
    }


def _app_file(stack: Stack, backend: Manifest, frontend: Manifest) -> str:
    app = AppFile(
        database=Database(engine=stack.database, migrations=backend.migrations),
        backend=backend.process,
        frontend=frontend.process,
        tests=Tests(backend=backend.tests.backend, frontend=frontend.tests.frontend, e2e=frontend.tests.e2e),
    )
    return yaml.safe_dump(app.model_dump(exclude_unset=True, exclude_none=True), sort_keys=False, width=200)


def _refuse_clashes(root: Path, files: dict[Path, bytes]) -> None:
    for name, content in files.items():
        path = root / name
        if path.exists() and not (path.is_file() and path.read_bytes() == content):
            raise BadInput(message("commands.starter_replaces", name=str(name)), message("commands.move_file"))


def _ignore(gitignore: Path, patterns: list[str]) -> None:
    present = gitignore.read_bytes().splitlines() if gitignore.exists() else []
    added = [pattern.encode() for pattern in patterns if pattern.encode() not in present]
    gitignore.write_bytes(b"\n".join([*present, *added, b""]))
