"""Pointing an app at the gate's scratch database. The gate deletes rows, so the app must never keep its own."""

import re
from collections.abc import Iterable

from ciharness.adopt.folder import Part
from ciharness.messages import message
from ciharness.model.record import Engine

DRIVERS: dict[Engine, str] = {
    "postgres": r"psycopg|asyncpg|postgres|\bpg\b|neondatabase",
    "mysql": r"mysql|mariadb|asyncmy",
    "sqlite": r"sqlite",
}
OTHER_STORES = re.compile(r"mongo|\bmotor\b|firebase|supabase|dynamodb|mssql|oracle|ojdbc", re.IGNORECASE)
PREFIX = r"(?:\w+_)?(?:POSTGRES(?:QL)?|PG|MYSQL|DB|DATABASE|SQLITE)_?"
ROLES = {
    "DATABASE_URL": rf"{PREFIX}(?:PRISMA_)?(?:URL|URI|DSN|CONNECTION_STRING)(?:_NON_POOLING)?",
    "CIHARNESS_DB_HOST": rf"{PREFIX}(?:HOST|HOSTNAME|SERVER)",
    "CIHARNESS_DB_PORT": rf"{PREFIX}PORT",
    "CIHARNESS_DB_USER": rf"{PREFIX}(?:USER|USERNAME)",
    "CIHARNESS_DB_PASSWORD": rf"{PREFIX}(?:PASS|PASSWORD)",
    "CIHARNESS_DB_NAME": rf"{PREFIX}(?:DB|NAME|DATABASE|PATH|FILE)",
}


def engine_of(text: str) -> Engine | None:
    return next((engine for engine, names in DRIVERS.items() if re.search(names, text, re.IGNORECASE)), None)


def connect(part: Part, dependencies: str, variables: Iterable[str], url: str = "$DATABASE_URL") -> None:
    """Sets the variables, of those that the app reads, which name its database. `url` is the form that it wants."""
    if store := OTHER_STORES.search(dependencies):
        part.unsure = message("adopt.other_store", store=store[0])
        return
    if not part.engine:
        return
    settings = {
        name: url if ours == "DATABASE_URL" else f"${ours}"
        for name in sorted(set(variables))
        for ours, pattern in ROLES.items()
        if re.fullmatch(pattern, name)
    }
    if url not in settings.values() and "$CIHARNESS_DB_NAME" not in settings.values():
        part.unsure = message("adopt.fixed_database", engine=part.engine)
        return
    if words := " ".join(f'{name}="{value}"' for name, value in settings.items() if value != f"${name}"):
        for command in filter(None, (part.process, part.tests)):
            command["run"] = f"export {words} && {command['run']}"
