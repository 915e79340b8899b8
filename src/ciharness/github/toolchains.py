"""Which of Node, Java and Python an app uses, and in which version, as its own files say."""

import codecs
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path, PurePosixPath

from ciharness.app.manifests import MANIFESTS
from ciharness.app.tree import source_files
from ciharness.system.git import Repository

Files = Mapping[str, Callable[[], bytes | None]]
"""How to read each file, by its path in the app."""

# An agent may have written these files, so nothing but a version gets through to the workflow.
_NUMBER = r"\d{1,3}(?:\.\d{1,3}){0,2}(?!\d)"
_GRADLE = r"(?:JavaLanguageVersion\.of\(|jvmToolchain\(|sourceCompatibility\s*=\s*\D{0,22})(?:1[._])?(\d\d?)"
# Java is asked for by its major version, since each vendor numbers the rest in its own way.
_JAVA = r"(?:[a-z][a-z0-9]*-)*(?:1\.)?(\d\d?)(?!\d)"
SOURCES = {
    "node": {
        ".nvmrc": rf"^\s*v?({_NUMBER}|lts/(?:\*|[a-z]{{1,20}}))",
        ".node-version": rf"^\s*v?({_NUMBER})",
        ".tool-versions": rf"^\s*node(?:js)?\s+v?({_NUMBER})",
    },
    "java": {
        ".java-version": rf"^\s*{_JAVA}",
        ".tool-versions": rf"^\s*java\s+{_JAVA}",
        ".sdkmanrc": rf"^\s*java\s*=\s*{_JAVA}",
        "pom.xml": r"<(?:java\.version|maven\.compiler\.(?:release|target|source)|release)>\s*(?:1\.)?(\d\d?)\s*<",
        "build.gradle": _GRADLE,
        "build.gradle.kts": _GRADLE,
    },
    "python": {".python-version": rf"^\s*({_NUMBER})", ".tool-versions": rf"^\s*python\s+({_NUMBER})"},
}
"""For each toolchain, the files that name its version. An earlier one wins, and of one name the nearest to the root."""


def tree_files(repository: Repository, tree: str) -> Files:
    return {path: partial(repository.read, tree, path) for path in repository.paths(tree)}


def folder_files(root: Path) -> Files:
    paths = [*source_files(root), *root.glob(".*"), *root.glob("*/.*")]
    return {path.relative_to(root).as_posix(): path.read_bytes for path in paths if path.is_file()}


def used_by(files: Files) -> set[str]:
    return {tool for tool in SOURCES if any(_named(files, [*MANIFESTS[tool], *list(SOURCES[tool])[:1]]))}


def versions_in(files: Files) -> dict[str, str]:
    """Empty where the app does not say, and the action's default holds."""
    return {tool: next(_versions(files, sources), "") for tool, sources in SOURCES.items()}


def _versions(files: Files, sources: Mapping[str, str]) -> Iterator[str]:
    for path in _named(files, sources):
        data = files[path]() or b""
        # `node -v > .nvmrc` in PowerShell writes UTF-16.
        text = data.decode("utf-16" if data.startswith(codecs.BOM_UTF16_LE) else "utf-8-sig", errors="replace")
        live = re.sub(r"(?s)<!--.*?-->", "", text)
        if match := re.search(sources[PurePosixPath(path).name], live, re.MULTILINE | re.ASCII):
            yield match[1]


def _named(files: Files, names: Iterable[str]) -> Iterator[str]:
    for name in names:
        paths = (path for path in files if f"/{path}".endswith(f"/{name}") and "node_modules/" not in path)
        yield from sorted(paths, key=lambda path: (path.count("/"), path))
