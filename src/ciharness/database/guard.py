"""The guard on a database that the user names: nothing is written to it unless it is plainly disposable."""

import os
import re
import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from ciharness.errors import StackFailed
from ciharness.messages import message

MARK_TABLE = "ciharness_mark"
"""Stands in a user's database while the gate uses it, so that the next run may clear what a killed one left."""


def overridden() -> bool:
    return os.environ.get("ALLOW_NONTEST_DROP") == "1"


def refusal(name: str, cause: str) -> StackFailed:
    return StackFailed("testdb-guard", message("guard.refusal", name=name, cause=cause))


def check_name(name: str) -> None:
    if not {"test", "dev", "local"} & set(re.split(r"[\W_]+", name.lower())):
        raise refusal(name, message("guard.name"))


def check_contents(name: str, objects: list[str]) -> None:
    if objects and MARK_TABLE not in objects:
        raise refusal(name, message("guard.not_empty", first=objects[0]))


def check_sqlite(path: Path) -> None:
    check_name(path.stem)
    if not path.exists():
        return
    try:
        check_contents(path.name, _sqlite_objects(path))
    except (sqlite3.Error, OSError) as error:
        raise refusal(path.name, message("guard.unreadable", reason=str(error))) from error


def _sqlite_objects(path: Path) -> list[str]:
    """Even a read-only connection writes beside a database that has a journal, so that one is read from a copy."""
    journals = [file for suffix in ("-wal", "-journal") if (file := Path(f"{path}{suffix}")).exists()]
    with tempfile.TemporaryDirectory(prefix="ciharness-") as folder:
        address = f"{path.as_uri()}?mode=ro&immutable=1"
        if journals:
            for file in (path, *journals):
                shutil.copyfile(file, Path(folder, file.name))
            address = Path(folder, path.name).as_uri()
        with closing(sqlite3.connect(address, uri=True)) as connection:
            return [name for (name,) in connection.execute("SELECT name FROM sqlite_master")]
