"""A database of our own on a server. A session holds its name while it is in use, so a killed run's can be told."""

import logging
import re
import secrets
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress

import sqlalchemy as sa
from sqlalchemy.exc import DBAPIError

from ciharness.database.sql import Sql, connect, failing_as
from ciharness.messages import message

logger = logging.getLogger(__name__)

NAME = re.compile(r"ciharness_test_[0-9a-f]{12}")
_admins: dict[str, sa.URL] = {}
"""For each database in use, the account that made it."""


def on_server(url: sa.URL, action: str) -> AbstractContextManager[None]:
    return failing_as("stack-not-ready", message(f"scratch.{action}", url=str(url)), message("scratch.check_server"))


@contextmanager
def own_database(admin: sa.URL, *, own_account: bool) -> Iterator[sa.URL]:
    """With `own_account`, the address names an account that owns this database and may do nothing else."""
    name = f"ciharness_test_{secrets.token_hex(6)}"
    postgres = admin.drivername == "postgresql"
    if postgres and not admin.database:
        admin = admin.set(database="postgres")
    url, options = (
        admin.set(database=name),
        "TEMPLATE template0 ENCODING 'UTF8'" if postgres else "CHARACTER SET utf8mb4",
    )
    with ExitStack() as cleanup:
        with on_server(admin, "cannot_create"):
            sql = cleanup.enter_context(connect(admin))
            sql.run(f"SET application_name = '{name}'" if postgres else f"DO GET_LOCK('{name}', 0)")
            cleanup.callback(_remove_afresh, admin, name)
            _admins[name] = admin
            cleanup.callback(_admins.pop, name)
            _remove_abandoned(sql)
            sql.run(f"CREATE DATABASE {name} {options}")
        if own_account:
            password = secrets.token_hex(16)
            cause = message("scratch.cannot_create_account", url=str(admin))
            with failing_as("stack-not-ready", cause, message(f"scratch.allow_accounts_{admin.drivername}")):
                for statement in (_postgres_account if postgres else _mysql_account)(name, password):
                    sql.run(sql.verbatim(statement))
            url = url.set(username=name, password=password).difference_update_query(["user", "password", "passwd"])
            if postgres:
                with on_server(admin, "cannot_create"), connect(admin.set(database=name)) as inside:
                    _hand_over_schema(inside, name)
        yield url


def end_mysql_transactions(sql: Sql) -> None:
    """Only an account with PROCESS sees which sessions are in one. Without such an account, all of them end."""
    url = sql.connection.engine.url
    name = str(url.database)
    try:
        with connect(_admins.get(name, url)) as admin:
            _end_mysql_sessions(admin, name, "id IN (SELECT trx_mysql_thread_id FROM information_schema.innodb_trx)")
    except DBAPIError:
        _end_mysql_sessions(sql, name)


def _end_mysql_sessions(sql: Sql, database: str, condition: str = "TRUE") -> None:
    query = f"SELECT id FROM information_schema.processlist WHERE db = %s AND id <> CONNECTION_ID() AND {condition}"
    for (session,) in sql.run(query, database):
        with suppress(DBAPIError):  # it may have just ended
            sql.run(f"KILL {int(session)}")


def _postgres_account(name: str, password: str) -> list[str]:
    return [
        f"CREATE ROLE {name} LOGIN PASSWORD '{password}' ROLE CURRENT_USER",
        f"REVOKE ALL ON DATABASE {name} FROM PUBLIC",
        f"ALTER DATABASE {name} OWNER TO {name}",
    ]


def _hand_over_schema(sql: Sql, name: str) -> None:
    """Before PostgreSQL 15 it stays the superuser's, and tools that drop it to start afresh would fail."""
    with suppress(DBAPIError):
        sql.run(f"ALTER SCHEMA public OWNER TO {name}")


def _mysql_account(name: str, password: str) -> list[str]:
    # An account of `localhost` with no name would come before one of `%`.
    accounts = [f"'{name}'@'{host}'" for host in ("%", "localhost")]
    created = ", ".join(f"{account} IDENTIFIED BY '{password}'" for account in accounts)
    return [f"CREATE USER {created}", f"GRANT ALL ON `{name}`.* TO {', '.join(accounts)}"]


def _remove_abandoned(sql: Sql) -> None:
    postgres = sql.dialect == "postgresql"
    listing = "SELECT datname FROM pg_database UNION SELECT rolname FROM pg_roles" if postgres else "SHOW DATABASES"
    held = (
        "SELECT count(*) FROM pg_stat_activity WHERE application_name = %s" if postgres else "SELECT IS_USED_LOCK(%s)"
    )
    for (name,) in sql.run(listing):
        if NAME.fullmatch(name) and not sql.run(held, name)[0][0]:
            logger.debug("removing the database %s, which no run holds", name)
            _remove(sql, name)


def _remove_afresh(admin: sa.URL, name: str) -> None:
    # A server that went away must not hide the verdict, or the error that is on its way out.
    with suppress(DBAPIError), connect(admin) as sql:
        _remove(sql, name)


def _remove(sql: Sql, name: str) -> None:
    if sql.dialect == "postgresql":
        statements = [f"DROP DATABASE IF EXISTS {name} WITH (FORCE)", f"DROP ROLE IF EXISTS {name}"]
    else:
        _end_mysql_sessions(sql, name)
        statements = [f"DROP USER IF EXISTS '{name}'@'%%', '{name}'@'localhost'", f"DROP DATABASE IF EXISTS {name}"]
    for statement in statements:
        with suppress(DBAPIError):  # It may be another account's, and ours may have no say over accounts.
            sql.run(statement)
