"""Paths in the app's repository, as the app file names them."""

from collections.abc import Iterable
from fnmatch import fnmatchcase


def within(path: str, folder: str | None) -> bool:
    # Case is folded because the file systems of macOS and Windows fold it.
    return folder is not None and f"{path}/".casefold().startswith(f"{folder.rstrip('/')}/".casefold())


def among(path: str, sources: Iterable[str]) -> bool:
    """Whether one of these files, folders or globs covers the path. `**/` also stands for no folder at all."""
    return any(
        within(path, source) or fnmatchcase(path, source) or fnmatchcase(path, source.replace("**/", ""))
        for source in (source.removeprefix("./") for source in sources)
    )


def is_scenario_file(path: str, folder: str | None) -> bool:
    name = path.rpartition("/")[2].lower()
    return within(path, folder) and name.endswith((".yml", ".yaml")) and not name.startswith(".")
