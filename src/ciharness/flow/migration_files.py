"""Which files in the migrations' folder are migrations, and which number one has."""

import posixpath
import re
from fnmatch import fnmatchcase

# Not migrations: a tool rewrites them with each new one, or they are meant to be edited.
BOOKKEEPING = (
    *("env.py", "script.py.mako", "alembic.ini", "__init__.py", "max_migration.txt", "readme*", ".git*"),
    *("migration_lock.toml", "_journal.json", "atlas.sum", "*changelog*master*", "*modelsnapshot.cs", "r__*"),
)
# A counter or a timestamp. Alembic's hashes have twelve characters, and may start with digits too.
NUMBER = re.compile(r"[Vv]?([0-9]{1,11}|20[0-9]{10}|[0-9]{13,20})(?![0-9A-Za-z])")
FIRST_TIMESTAMP = 10**7


def is_migration(path: str) -> bool:
    return not any(fnmatchcase(posixpath.basename(path).lower(), name) for name in BOOKKEEPING)


def migration_number(path: str) -> int | None:
    """Prisma puts it in the name of the file's folder."""
    folder, name = posixpath.split(path)
    match = NUMBER.match(name) or NUMBER.match(posixpath.basename(folder))
    return int(match[1]) if match else None


def fits(number: int | None, handed_out: int | None) -> bool:
    """Counters must not collide. A timestamp only has to sort after the merged ones."""
    if number is None:
        return True
    return handed_out is not None and (number >= handed_out if number >= FIRST_TIMESTAMP else number == handed_out)
