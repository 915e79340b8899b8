"""An empty database for the length of one run: our own, or the user's once the guard has passed it."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import sqlalchemy as sa
from sqlalchemy.exc import ArgumentError, DBAPIError

from ciharness.database import guard
from ciharness.database.own import on_server, own_database
from ciharness.database.sql import Sql, connect
from ciharness.errors import BadInput, MissingTool, StackFailed
from ciharness.messages import joined, message
from ciharness.model.app_file import SERVER_VARIABLES, Database
from ciharness.sandbox.hosts import spelled
from ciharness.sandbox.relay import forward_to
from ciharness.sandbox.seam import Access, current
from ciharness.system.sharing import scratch_folder, turn_on, wait_for_turn

LENT_VARIABLES = {"postgres": "CIHARNESS_LENT_POSTGRES_URL", "mysql": "CIHARNESS_LENT_MYSQL_URL"}
_PORTS = {"postgresql": 5432, "mysql": 3306}
_HARMLESS_OPTIONS = {"sslmode", "charset", "client_encoding", "connect_timeout", "options"}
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
    inside: sa.URL | None = None
    """Its address in the sandbox."""

    @property
    def variables(self) -> dict[str, str]:
        url = self.inside or self.url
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
            "CIHARNESS_DB_HOST": url.host or "",
            "CIHARNESS_DB_PORT": str(url.port or _PORTS.get(url.drivername) or ""),
            "CIHARNESS_DB_NAME": url.database or "",
            "CIHARNESS_DB_USER": url.username or "",
            "CIHARNESS_DB_PASSWORD": url.password or "",
        }

    def mark(self, sql: Sql) -> None:
        """Comes after the migrations, since Flyway refuses a schema that already holds a table."""
        if self.borrowed:
            sql.run(f"CREATE TABLE IF NOT EXISTS {guard.MARK_TABLE} (id INTEGER PRIMARY KEY)")


def empty_database(database: Database, root: Path) -> AbstractContextManager[ScratchDatabase]:
    if database.engine != "sqlite" and (lent := os.environ.get(LENT_VARIABLES[database.engine])):
        return _borrowed_on_server(sa.make_url(lent), guarded=False)
    if database.url is None:
        return _own_file() if database.engine == "sqlite" else _own_on_server(_server_url(database.engine))
    url = _parse(database.url, database.engine, "`database.url`")
    if not url.database or url.database == ":memory:":
        raise guard.refusal(str(url), message("guard.no_database"))
    if database.engine == "sqlite":
        return _borrowed_file(root / url.database)
    check_address(database)
    return _borrowed_on_server(url, guarded=not guard.overridden())


def check_address(database: Database) -> None:
    """An agent may have written a server's `url`, and we connect to it from outside the sandbox."""
    if database.url is None or database.engine == "sqlite" or not current().confines:
        return
    url = _parse(database.url, database.engine, "`database.url`")
    host, port = _address(url)
    if url.query.keys() - _HARMLESS_OPTIONS or not current().may_reach(host, port):
        blocked = message("sandbox.blocked_host", host=spelled(host, port))
        raise StackFailed("testdb-guard", joined([message("scratch.outside"), blocked]))


@contextmanager
def lend_database(engine: str) -> Iterator[None]:
    """For an agent that runs the tests or the gate itself, in place of the account that may create databases."""
    if engine not in SERVER_VARIABLES or not os.environ.get(SERVER_VARIABLES[engine]):
        yield
        return
    with (
        _own_on_server(_server_url(engine)) as database,
        current().granting(Access(env={LENT_VARIABLES[engine]: database.variables["DATABASE_URL"]})),
    ):
        yield


def check_server(engine: str) -> None:
    """Refuses at once where no server is named for an engine that needs one."""
    if engine in SERVER_VARIABLES:
        _server_url(engine)


def check_account(engine: str) -> None:
    """Refuses where the server would not give the current sandbox a database of its own."""
    try:
        with lend_database(engine):
            pass
    except StackFailed as failure:
        raise MissingTool(failure.detail) from failure


def _server_url(engine: str) -> sa.URL:
    variable = SERVER_VARIABLES[engine]
    if not os.environ.get(variable):
        raise MissingTool(
            message("scratch.no_server", engine=engine, variable=variable),
            message("scratch.name_server", scheme=_SCHEMES[engine]),
        )
    return _parse(os.environ[variable].strip(), engine, f"${variable}")


def _parse(text: str, engine: str, source: str) -> sa.URL:
    wrong = BadInput(
        message("scratch.bad_url", source=source, engine=engine), message("scratch.write_url", scheme=_SCHEMES[engine])
    )
    try:
        url = sa.make_url(text)
    except (ArgumentError, ValueError):
        raise wrong from None
    if url.get_backend_name() not in (engine, _SCHEMES[engine]):
        raise wrong
    if hidden := {"dbname", "database", "db"} & set(url.query):
        raise guard.refusal(str(url), message("guard.other_database", option=hidden.pop()))
    return url.set(drivername=_SCHEMES[engine])


@contextmanager
def _own_file() -> Iterator[ScratchDatabase]:
    with scratch_folder() as folder, current().granting(Access(write=[folder])):
        path = folder / "ciharness_test.db"
        path.touch()
        yield ScratchDatabase(sa.URL.create("sqlite", database=str(path)))


@contextmanager
def _borrowed_file(path: Path) -> Iterator[ScratchDatabase]:
    path = Path(os.path.realpath(path))  # a link called test.db may lead anywhere
    if not current().may_use(path.parent, write=True):
        blocked = message("sandbox.blocked_write", path=str(path.parent))
        raise StackFailed("testdb-guard", joined([message("scratch.outside"), blocked]))
    if not guard.overridden():
        guard.check_name(path.stem)
    if not path.parent.is_dir() or (path.exists() and not path.is_file()) or not os.access(path.parent, os.W_OK):
        raise BadInput(message("scratch.cannot_write", path=str(path)), message("scratch.name_a_file"))
    with turn_on(path):
        if not guard.overridden():
            guard.check_sqlite(path)
        existed = path.exists()
        try:
            _erase_file(path, keep=True)
            yield ScratchDatabase(sa.URL.create("sqlite", database=str(path)), borrowed=True)
        finally:
            # The app has ended by now, and may have left a link in the place of a folder on the way.
            if os.path.realpath(path.parent) == str(path.parent) and path.parent.is_dir():
                _erase_file(path, keep=existed)


def _erase_file(path: Path, *, keep: bool) -> None:
    for suffix in ("-wal", "-shm", "-journal", ""):
        Path(f"{path}{suffix}").unlink(missing_ok=True)
    if keep:
        path.touch()


@contextmanager
def _own_on_server(admin: sa.URL) -> Iterator[ScratchDatabase]:
    with own_database(admin, own_account=current().confines) as url, _reachable(url) as database:
        yield database


@contextmanager
def _reachable(url: sa.URL, *, borrowed: bool = False) -> Iterator[ScratchDatabase]:
    """In a sandbox the server is on loopback, wherever it really is."""
    if not current().confines:
        yield ScratchDatabase(url, borrowed)
        return
    host, port = _address(url)
    inside = url.set(host="127.0.0.1", port=port).difference_update_query(["host", "port", "unix_socket"])
    with current().granting(Access(ports={port: forward_to(host, port)})):
        yield ScratchDatabase(url, borrowed, inside)


def _address(url: sa.URL) -> tuple[str, int]:
    return url.host or "localhost", url.port or _PORTS[url.drivername]


@contextmanager
def _borrowed_on_server(url: sa.URL, *, guarded: bool) -> Iterator[ScratchDatabase]:
    name = str(url.database)
    if guarded:
        guard.check_name(name)
    postgres = url.drivername == "postgresql"
    claim = "SELECT pg_try_advisory_lock(hashtext(%s))" if postgres else "SELECT GET_LOCK(LEFT(%s, 64), 0)"
    with on_server(url, "cannot_use"), connect(url) as sql:
        wait_for_turn(lambda: bool(sql.run(claim, f"ciharness:{name}")[0][0]), name)
        if guarded:
            guard.check_contents(name, [object_name for object_name, _ in _objects(sql)])
        _erase(sql)
        try:
            with _reachable(url, borrowed=guarded or guard.overridden()) as database:
                yield database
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
