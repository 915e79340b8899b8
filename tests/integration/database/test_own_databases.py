"""The scratch database of a sandbox, and the one that a killed run leaves."""

import os
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest
import sqlalchemy as sa
from sqlalchemy.exc import DBAPIError

from ciharness.app.server import start_stack
from ciharness.database import sql as sql_module
from ciharness.database.scratch import check_account, empty_database, lend_database
from ciharness.database.seed.seeding import seed_sentinels
from ciharness.database.sql import connect
from ciharness.errors import MissingTool, StackFailed
from ciharness.model.app_file import AppFile, Database
from tests.support.databases import engine, server_url  # noqa: F401
from tests.support.sandboxed import sandboxed, shell

servers = pytest.mark.parametrize("engine", ["postgres", "mysql"], indirect=True)
OPEN_ONE = """
import sys, pathlib
from ciharness.database.scratch import empty_database
from ciharness.database.sql import connect
from ciharness.model.app_file import Database
with empty_database(Database(engine=sys.argv[1]), pathlib.Path()) as database, connect(database.url) as sql:
    sql.run("CREATE TABLE notes (id INTEGER)")
    print(database.url.database, flush=True)
    sys.stdin.read()
"""
SERVER = f"{shlex.quote(sys.executable)} -m http.server --bind 127.0.0.1 $PORT"


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


def exists(kind, name):
    if kind == "sqlite":
        return Path(name).exists()
    listing = "SELECT datname FROM pg_database UNION SELECT rolname FROM pg_roles"
    with connect(sa.make_url(server_url(kind))) as sql:
        return (name,) in sql.run(listing if kind == "postgres" else "SHOW DATABASES")


def test_a_killed_runs_database_is_removed_by_the_next_and_a_live_one_is_not(engine, tmp_path, monkeypatch):  # noqa: F811
    def next_run():
        with empty_database(Database(engine=engine), tmp_path):
            pass

    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    env = os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen([sys.executable, "-c", OPEN_ONE, engine], env=env, **streams) as run:
        name = run.stdout.readline().strip()
        next_run()
        assert exists(engine, name)
        run.kill()
    deadline = time.monotonic() + 20  # The server takes a moment to see that a session is gone.
    while exists(engine, name):
        assert time.monotonic() < deadline
        next_run()


@servers
def test_the_sandboxs_account_owns_one_database_and_nothing_else(engine, tmp_path):  # noqa: F811
    with (
        empty_database(Database(engine=engine), tmp_path) as other,
        sandboxed(tmp_path),
        empty_database(Database(engine=engine), tmp_path) as database,
        connect(sa.make_url(database.variables["DATABASE_URL"])) as sql,
    ):
        with connect(other.url) as admin:
            admin.run("CREATE TABLE private (id INTEGER)")
        sql.run("CREATE TABLE notes (id INTEGER)")
        for statement in ("CREATE DATABASE another", "CREATE USER another", f"DROP DATABASE {other.url.database}"):
            with pytest.raises(DBAPIError, match=r"denied|must be owner"):
                sql.run(statement)
        with pytest.raises(DBAPIError, match="denied"), connect(database.url.set(database=other.url.database)) as spy:
            spy.run("SELECT * FROM private")
    assert not exists(engine, database.url.database)
    with pytest.raises(DBAPIError), connect(database.url.set(database=None)):
        pass


@servers
def test_the_gate_can_put_rows_back_though_the_app_holds_a_lock(engine, tmp_path, monkeypatch):  # noqa: F811
    monkeypatch.setitem(sql_module._SESSION, "mysql", ["SET innodb_lock_wait_timeout = 1"])
    monkeypatch.setitem(sql_module._SESSION, "postgresql", ["SET lock_timeout = '200ms'"])
    app = AppFile.model_validate({"database": {"engine": engine}, "backend": {"run": "true"}})
    with (
        sandboxed(tmp_path),
        empty_database(app.database, tmp_path) as database,
        connect(database.url) as gate,
        connect(database.url) as busy,
        connect(database.url) as idle,
    ):
        gate.run("CREATE TABLE notes (id INTEGER PRIMARY KEY, title VARCHAR(40) NOT NULL)")
        data = seed_sentinels(gate, app)
        seeded = gate.run("SELECT * FROM notes ORDER BY id")
        idle.run("INSERT INTO notes VALUES (987654, 'added')")
        busy.run("BEGIN")
        busy.run("UPDATE notes SET title = 'never saved'")
        data.restore()
        assert idle.run("SELECT * FROM notes ORDER BY id") == seeded


@servers
def test_an_agent_runs_on_a_lent_database_that_is_empty_each_time(engine, tmp_path):  # noqa: F811
    with sandboxed(tmp_path) as tree, lend_database(engine):
        (tree / "open.py").write_text(OPEN_ONE, encoding="utf-8")
        first, second = shell(
            tree, f"for n in 1 2; do {shlex.quote(sys.executable)} open.py {engine}; done"
        ).splitlines()
    assert first == second and first.startswith("ciharness_test_") and not exists(engine, first)


@pytest.mark.parametrize("engine", ["postgres"], indirect=True)
def test_an_account_that_cannot_make_accounts_is_named_with_the_remedy(engine, tmp_path, monkeypatch):  # noqa: F811
    admin = sa.make_url(server_url(engine))
    with connect(admin) as sql:
        sql.run("CREATE ROLE maker LOGIN CREATEDB PASSWORD 'dummy'")
        monkeypatch.setenv("CIHARNESS_POSTGRES_URL", f"postgresql://maker:dummy@{admin.host}:{admin.port}/")
        with sandboxed(tmp_path), pytest.raises(MissingTool, match="CREATEROLE"):
            check_account(engine)
        sql.run("ALTER ROLE maker CREATEROLE")
        with sandboxed(tmp_path):
            check_account(engine)
        assert sql.run("SELECT datname FROM pg_database WHERE datdba = 'maker'::regrole") == []


@pytest.mark.parametrize(
    ("database", "setup", "cause"),
    [
        ({"url": "sqlite:///{outside}/test.db"}, "true", "sandbox_write"),
        ({"seed": ["seed.sql"]}, "ln -s {outside}/mine seed.sql", "hides"),
        ({}, 'ln -sf {outside}/mine "${{DATABASE_URL#sqlite:///}}"', "sandbox_write"),
        (
            {"seed": ["seed.sql"]},
            "echo \"ATTACH '{outside}/test.db' AS x; CREATE TABLE x.t (a)\" > seed.sql",
            "attached",
        ),
    ],
)
def test_the_app_cannot_have_the_harness_open_a_file_outside(tmp_path, database, setup, cause):
    (outside := tmp_path / "outside").mkdir()
    (outside / "mine").touch()
    database = {key: value.format(outside=outside) if key == "url" else value for key, value in database.items()}
    backend = {"setup": setup.format(outside=outside), "run": SERVER}
    app = AppFile.model_validate({"database": {"engine": "sqlite", **database}, "backend": backend})
    with (
        sandboxed(tmp_path) as tree,
        pytest.raises(StackFailed, match=cause),
        start_stack(app, tree, tmp_path / "logs"),
    ):
        pass
    assert [(path.name, path.stat().st_size) for path in outside.iterdir()] == [("mine", 0)]
