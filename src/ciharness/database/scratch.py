"""An empty database for the length of one run: our own, or the user's once the guard has passed it."""

import os
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import sqlalchemy as sa
from sqlalchemy.exc import ArgumentError, DBAPIError

from ciharness.database import guard
from ciharness.database.sql import Sql, connect, failing_as
from ciharness.errors import BadInput, MissingTool
from ciharness.model.app_file import Database
from ciharness.system.sharing import turn_on, wait_for_turn

SERVER_VARIABLES = {"postgres": "CIHARNESS_POSTGRES_URL", "mysql": "CIHARNESS_MYSQL_URL"}
_SCHEMES = {"sqlite": "sqlite", "postgres": "postgresql", "mysql": "mysql"}

# Kind, name and SQL identity of all that a database holds. Extensions and their members are the server's furniture.
_POSTGRES_OBJECTS = """
SELECT o.type, coalesce(o.name, o.identity), o.identity
FROM pg_depend d, pg_identify_object(d.classid, d.objid, 0) o
WHERE d.refclassid = 'pg_namespace'::regclass AND d.refobjid = to_regnamespace('public')
  AND o.type NOT IN ('extension', 'default acl')
  AND NOT EXISTS (SELECT FROM pg_depend e WHERE (e.classid, e.objid, e.deptype) = (d.classid, d.objid, 'e'))
UNION ALL
SELECT 'schema', nspname, quote_ident(nspname) FROM pg_namespace
WHERE nspname NOT IN ('public', 'information_schema') AND nspname !~ '^pg_'
"""
_MYSQL_OBJECTS = """
SELECT IF(table_type = 'VIEW', 'VIEW', 'TABLE'), table_name FROM information_schema.tables
WHERE table_schema = DATABASE()
UNION ALL SELECT routine_type, routine_name FROM information_schema.routines WHERE routine_schema = DATABASE()
UNION ALL SELECT 'EVENT', event_name FROM information_schema.events WHERE event_schema = DATABASE()
"""


@dataclass(frozen=True)
class ScratchDatabase:
    url: sa.URL
    borrowed: bool = False
    """It is the user's."""

    @property
    def variables(self) -> dict[str, str]:
        url = self.url
        if url.drivername == "sqlite":
            plain, jdbc = f"sqlite:///{url.database}", f"jdbc:sqlite:{url.database}"
        else:
            plain = url.render_as_string(hide_password=False)
            jdbc = f"jdbc:{sa.URL.create(url.drivername, None, None, url.host, url.port, url.database, url.query)}"
        return {
            "DATABASE_URL": plain,
            "JDBC_DATABASE_URL": jdbc,
            "JDBC_DATABASE_USERNAME": url.username or "",
            "JDBC_DATABASE_PASSWORD": url.password or "",
        }

    def mark(self, sql: Sql) -> None:
        """Comes after the migrations, since Flyway refuses a schema that already holds a table."""
        if self.borrowed:
            sql.run(f"CREATE TABLE IF NOT EXISTS {guard.MARK_TABLE} (id INTEGER PRIMARY KEY)")


def empty_database(database: Database, root: Path) -> AbstractContextManager[ScratchDatabase]:
    if database.url is None:
        return _own_file() if database.engine == "sqlite" else _own_on_server(_server_url(database.engine))
    url = _parse(database.url, database.engine, "`database.url`")
    if not url.database or url.database == ":memory:":
        raise guard.refusal(str(url), "the URL names no database")
    return _borrowed_file(root / url.database) if database.engine == "sqlite" else _borrowed_on_server(url)


def check_server(engine: str) -> None:
    """Refuses at once where no server is named for an engine that needs one."""
    if engine in SERVER_VARIABLES:
        _server_url(engine)


def _server_url(engine: str) -> sa.URL:
    variable = SERVER_VARIABLES[engine]
    if not os.environ.get(variable):
        raise MissingTool(
            f"The app needs a {engine} server, and ${variable} is not set.",
            f"Set it to an account that may create databases, as in {_SCHEMES[engine]}://user:password@127.0.0.1/",
        )
    return _parse(os.environ[variable].strip(), engine, f"${variable}")


def _parse(text: str, engine: str, source: str) -> sa.URL:
    wrong = BadInput(
        f"{source} is not a {engine} URL.", f"Write it as {_SCHEMES[engine]}://user:password@host:port/name"
    )
    try:
        url = sa.make_url(text)
    except (ArgumentError, ValueError):
        raise wrong from None
    if url.get_backend_name() not in (engine, _SCHEMES[engine]):
        raise wrong
    if hidden := {"dbname", "database", "db"} & set(url.query):
        raise guard.refusal(str(url), f"its `{hidden.pop()}` option would pick a database other than the one it names")
    return url.set(drivername=_SCHEMES[engine])


@contextmanager
def _own_file() -> Iterator[ScratchDatabase]:
    with tempfile.TemporaryDirectory(prefix="ciharness-") as folder:
        path = Path(folder, "ciharness_test.db").resolve()
        path.touch()
        yield ScratchDatabase(sa.URL.create("sqlite", database=str(path)))


@contextmanager
def _borrowed_file(path: Path) -> Iterator[ScratchDatabase]:
    path = Path(os.path.realpath(path))  # a link called test.db may lead anywhere
    if not guard.overridden():
        guard.check_name(path.stem)
    if not path.parent.is_dir() or path.is_dir() or not os.access(path.parent, os.W_OK):
        raise BadInput(f"`database.url`: no file can be written at {path}.", "Name a file in a folder that exists.")
    with turn_on(path):
        if not guard.overridden():
            guard.check_sqlite(path)
        existed = path.exists()
        try:
            _erase_file(path, keep=True)
            yield ScratchDatabase(sa.URL.create("sqlite", database=str(path)), borrowed=True)
        finally:
            _erase_file(path, keep=existed)


def _erase_file(path: Path, *, keep: bool) -> None:
    for suffix in ("-wal", "-shm", "-journal", ""):
        Path(f"{path}{suffix}").unlink(missing_ok=True)
    if keep:
        path.touch()


def _on_server(url: sa.URL, action: str) -> AbstractContextManager[None]:
    return failing_as(
        "stack-not-ready", f"Could not {action} at {url}", "Check that the server runs, and the account's rights."
    )


@contextmanager
def _own_on_server(admin: sa.URL) -> Iterator[ScratchDatabase]:
    name = f"ciharness_test_{secrets.token_hex(6)}"
    postgres = admin.drivername == "postgresql"
    if postgres and not admin.database:
        admin = admin.set(database="postgres")
    options = "TEMPLATE template0 ENCODING 'UTF8'" if postgres else "CHARACTER SET utf8mb4"
    reached = False
    try:
        with _on_server(admin, "create a database"), connect(admin) as sql:
            reached = True
            sql.run(f"CREATE DATABASE {name} {options}")
        yield ScratchDatabase(admin.set(database=name))
    finally:
        # A server that went away must not hide the verdict, or the error that is on its way out.
        if reached:
            with suppress(DBAPIError), connect(admin) as sql:
                if not postgres:
                    end_mysql_sessions(sql, name)
                sql.run(f"DROP DATABASE IF EXISTS {name}" + (" WITH (FORCE)" if postgres else ""))


def end_mysql_sessions(sql: Sql, database: str, condition: str = "TRUE") -> None:
    query = f"SELECT id FROM information_schema.processlist WHERE db = %s AND id <> CONNECTION_ID() AND {condition}"
    for (session,) in sql.run(query, database):
        with suppress(DBAPIError):  # it may have just ended
            sql.run(f"KILL {int(session)}")


@contextmanager
def _borrowed_on_server(url: sa.URL) -> Iterator[ScratchDatabase]:
    name = str(url.database)
    if not guard.overridden():
        guard.check_name(name)
    postgres = url.drivername == "postgresql"
    claim = "SELECT pg_try_advisory_lock(hashtext(%s))" if postgres else "SELECT GET_LOCK(LEFT(%s, 64), 0)"
    with _on_server(url, "use the database"), connect(url) as sql:
        wait_for_turn(lambda: bool(sql.run(claim, f"ciharness:{name}")[0][0]), f"the database {name}")
        if not guard.overridden():
            guard.check_contents(name, [object_name for object_name, _ in _objects(sql)])
        _erase(sql)
        try:
            yield ScratchDatabase(url, borrowed=True)
        finally:
            with suppress(DBAPIError):
                _erase(sql)


def _objects(sql: Sql) -> list[tuple[str, str]]:
    """The name of each thing in the database, and the statement that drops it."""
    if sql.dialect == "mysql":
        return [(name, f"DROP {kind} IF EXISTS {sql.name(name)}") for kind, name in sql.run(_MYSQL_OBJECTS)]
    return [
        (name, f"DROP {kind.removesuffix(' object')} IF EXISTS {sql.verbatim(identity)} CASCADE")
        for kind, name, identity in sql.run(_POSTGRES_OBJECTS)
    ]


def _erase(sql: Sql) -> None:
    for _, statement in sorted(_objects(sql), key=lambda entry: entry[0] == guard.MARK_TABLE):
        sql.run(statement)
