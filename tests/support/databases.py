"""Real PostgreSQL and MySQL servers on loopback.

Import the fixtures that a test file needs, or call `server_url(engine)`. A server starts when it is first asked for,
is shared by the whole test process and ends with it.
"""

import atexit
import functools
import os
import pwd
import shutil
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest
import sqlalchemy as sa
from sqlalchemy.exc import DBAPIError

from ciharness.database.sql import connect
from ciharness.model.app_file import SERVER_VARIABLES
from ciharness.system.process import Child, base_env, require, run
from ciharness.system.sharing import free_port

ENGINES = ["sqlite", "postgres", "mysql"]
PASSWORD = "p@ss/word"
START_SECONDS = 300


def _program(name):
    return Path(require(name, "Run scripts/test, which installs it.")).resolve()


def _prepare(command, folder):
    finished = run(command, cwd=folder, env=base_env(), log=folder / "prepare.log", timeout=START_SECONDS)
    assert finished.status == 0, finished.tail


@contextmanager
def _serving(command, folder, url):
    with Child(command, cwd=folder, env=base_env(), log=folder / "server.log", grace=1) as server:
        deadline = time.monotonic() + START_SECONDS
        while True:
            try:
                with connect(url):
                    break
            except DBAPIError:
                assert server.wait(0.2) is None and time.monotonic() < deadline, server.tail()
        yield url.render_as_string(hide_password=False)


def _unprivileged(folder):
    """PostgreSQL refuses to run as root, so root runs it as `nobody`, from a place that `nobody` can read."""
    programs = _program("postgres").parent
    if os.geteuid() != 0:
        return [], programs
    nobody = pwd.getpwnam("nobody")
    os.chown(folder, nobody.pw_uid, nobody.pw_gid)
    prefix = [_program("setpriv"), f"--reuid={nobody.pw_uid}", f"--regid={nobody.pw_gid}", "--clear-groups"]
    probe = run(
        [*prefix, programs / "postgres", "-V"], cwd=folder, env=base_env(), log=folder / "probe.log", timeout=60
    )
    if probe.status != 0 or not all(parent.stat().st_mode & 0o001 for parent in (programs, *programs.parents)):
        programs = _copy_installation(programs.parent, folder / "installation") / "bin"
    return prefix, programs


def _copy_installation(prefix, target):
    for pattern in ("bin/postgres", "bin/initdb", "lib/*.so*", "lib/postgresql", "share"):
        for source in prefix.glob(pattern):
            copy = target / source.relative_to(prefix)
            copy.parent.mkdir(parents=True, exist_ok=True)
            if source.is_dir():
                shutil.copytree(source, copy, symlinks=True, ignore=shutil.ignore_patterns("doc", "man", "terminfo"))
            else:
                shutil.copy(source, copy, follow_symlinks=False)
    for path in (target, *target.rglob("*")):
        if not path.is_symlink():
            path.chmod(0o755)
    return target


@contextmanager
def postgres_server():
    with tempfile.TemporaryDirectory(prefix="ciharness-postgres-", dir="/tmp") as name, free_port() as port:
        folder = Path(name)
        prefix, programs = _unprivileged(folder)
        (folder / "password").write_text(PASSWORD, encoding="utf-8")
        (folder / "password").chmod(0o644)
        options = ["--username=postgres", "--pwfile=password", "--auth=scram-sha-256", "--no-locale", "-E", "UTF8"]
        _prepare([*prefix, programs / "initdb", "-D", "data", "--no-sync", *options], folder)
        settings = ["--listen_addresses=127.0.0.1", f"--port={port}", "--unix_socket_directories=", "--fsync=off"]
        url = sa.URL.create("postgresql", "postgres", PASSWORD, "127.0.0.1", port, "postgres")
        with _serving([*prefix, programs / "postgres", "-D", "data", *settings], folder, url) as address:
            yield address


@contextmanager
def mysql_server():
    with tempfile.TemporaryDirectory(prefix="ciharness-mysql-", dir="/tmp") as name, free_port() as port:
        folder = Path(name)
        command = [_program("mysqld"), "--no-defaults", f"--datadir={folder}/data", "--innodb-redo-log-capacity=8M"]
        command += ["--skip-log-bin", "--performance-schema=OFF", "--innodb-flush-log-at-trx-commit=0"]
        command += ["--innodb-doublewrite=OFF", "--innodb-flush-method=nosync", f"--tmpdir={folder}"]
        command += ["--user=root"] * (os.geteuid() == 0)
        _prepare([*command, "--initialize-insecure"], folder)
        (folder / "init.sql").write_text(f"ALTER USER root@localhost IDENTIFIED BY '{PASSWORD}';\n", encoding="utf-8")
        command += ["--bind-address=127.0.0.1", f"--port={port}", f"--socket={folder}/socket", "--mysqlx=OFF"]
        url = sa.URL.create("mysql", "root", PASSWORD, "127.0.0.1", port)
        with _serving([*command, f"--init-file={folder}/init.sql"], folder, url) as address:
            yield address


@functools.cache
def server_url(engine):
    """The admin URL of this process's `postgres` or `mysql` server."""
    cleanup = ExitStack()
    atexit.register(cleanup.close)
    return cleanup.enter_context({"postgres": postgres_server, "mysql": mysql_server}[engine]())


def server_env(engine):
    """The variable that tells the gate where that engine's server is."""
    return {} if engine == "sqlite" else {SERVER_VARIABLES[engine]: server_url(engine)}


@pytest.fixture(params=ENGINES)
def engine(request, monkeypatch):
    """Each engine in turn, with its server running and named in the environment."""
    for name, value in server_env(request.param).items():
        monkeypatch.setenv(name, value)
    return request.param
