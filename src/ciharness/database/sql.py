"""Plain SQL on any of the three engines. Values go to the driver as they are, with no type layer in between."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import sqlalchemy as sa
from sqlalchemy.exc import DBAPIError, SQLAlchemyError

from ciharness.errors import EnvErrorKind, StackFailed
from ciharness.messages import joined, message

LOCK_SECONDS = 5
"""How long a statement waits for a lock that the app holds."""

_DRIVERS = {"postgresql": "postgresql+psycopg", "mysql": "mysql+pymysql", "sqlite": "sqlite"}
_SESSION = {
    "postgresql": ["SET TIME ZONE 'UTC'", f"SET lock_timeout = '{LOCK_SECONDS}s'"],
    "mysql": [
        f"SET time_zone = '+00:00', foreign_key_checks = 0, innodb_lock_wait_timeout = {LOCK_SECONDS},"
        f" lock_wait_timeout = {LOCK_SECONDS}, sql_mode = CONCAT(@@sql_mode, ',NO_AUTO_VALUE_ON_ZERO')"
    ],
    "sqlite": [f"PRAGMA busy_timeout = {LOCK_SECONDS * 1000}", "PRAGMA synchronous = OFF"],
}


class Sql:
    """One connection, on which each statement commits unless it is inside `transaction`."""

    def __init__(self, connection: sa.Connection) -> None:
        self.connection = connection
        self.dialect = connection.dialect.name
        self.mark = "?" if self.dialect == "sqlite" else "%s"

    def run(self, statement: str, *values: Any) -> list[tuple[Any, ...]]:
        result = self.connection.exec_driver_sql(statement, [values])
        return [tuple(row) for row in result] if result.returns_rows else []

    def name(self, name: str) -> str:
        return self.connection.dialect.identifier_preparer.quote_identifier(name)

    def names(self, names: Iterable[str]) -> str:
        return ", ".join(map(self.name, names))

    def verbatim(self, fragment: str) -> str:
        """A piece of SQL in which the driver will find no placeholder."""
        return fragment if self.dialect == "sqlite" else fragment.replace("%", "%%")

    @property
    def driver(self) -> Any:
        return self.connection.connection.driver_connection

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self.run("BEGIN")
        try:
            yield
        except DBAPIError:
            self.driver.rollback()
            raise
        self.run("COMMIT")


@contextmanager
def connect(url: sa.URL) -> Iterator[Sql]:
    backend = url.get_backend_name()
    options: dict[str, Any] = {"check_same_thread": False} if backend == "sqlite" else {"connect_timeout": 30}
    if backend == "mysql":
        options["client_flag"] = 1 << 16  # MULTI_STATEMENTS, for seed scripts
    engine = sa.create_engine(
        url.set(drivername=_DRIVERS[backend]), poolclass=sa.NullPool, isolation_level="AUTOCOMMIT", connect_args=options
    )
    connection = engine.connect()
    try:
        sql = Sql(connection)
        if backend == "sqlite":
            sql.driver.text_factory = lambda data: data.decode("utf-8", errors="replace")
        for statement in _SESSION[backend]:
            sql.run(statement)
        yield sql
    finally:
        with suppress(DBAPIError):  # the server may have hung up first
            connection.close()


def reason(error: Exception) -> str:
    """The database's own words, without the statement."""
    return str(getattr(error, "orig", None) or error).strip()[:1000]


@contextmanager
def failing_as(kind: EnvErrorKind, cause: str, next_step: str = "") -> Iterator[None]:
    try:
        yield
    except SQLAlchemyError as error:
        raise StackFailed(
            kind, joined([message("scratch.because", cause=cause, reason=reason(error)), next_step])
        ) from error
