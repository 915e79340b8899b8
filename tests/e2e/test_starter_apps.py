"""Each part of the starters at work, with one small feature. `benchmarks/stacks.py` runs every combination."""

import json
import os
import signal
import socket
import sqlite3
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

import pytest

from ciharness.app.install import install
from ciharness.app.tests import run_suites
from ciharness.browser.launch import find_browser
from ciharness.gate.run import gate_app
from ciharness.model.policy import Mirrors, Policy, Stack
from ciharness.sandbox.choice import Workplace, sandbox_for
from ciharness.starters.scaffold import check_stack, lay_starter, mirror_env
from ciharness.system.process import Child, base_env, run
from ciharness.system.sharing import free_port
from tests.support.databases import server_env
from tests.support.starter_app import lay_expenses_app

SPRING = Stack(backend="spring", frontend="react", database="sqlite")
FASTAPI = Stack(backend="fastapi", frontend="react", database="postgres")
WITH_LOGIN = [Stack(backend="spring", frontend="vue", database="mysql"), FASTAPI]
STACKS = [SPRING, *WITH_LOGIN]
LATE_MIGRATIONS = {
    "spring": ("V7__late.sql", "CREATE TABLE late (id ${id});"),
    "fastapi": (
        "0007_late.py",
        "from alembic import op\nrevision, down_revision, depends_on = '0007', None, ['0004']\n"
        "def upgrade():\n    op.execute('CREATE TABLE late (id INTEGER)')\n",
    ),
}


def label(stack):
    return f"{stack.backend}-{stack.frontend}-{stack.database}"


@pytest.fixture(scope="module")
def apps(tmp_path_factory):
    """Lays each stack once, so that its tests share the installs."""
    laid = {}

    def app_of(stack):
        if label(stack) not in laid:
            check_stack(stack)
            root = tmp_path_factory.mktemp("app") / "我的 应用"
            laid[label(stack)] = lay_expenses_app(stack, root, login=stack in WITH_LOGIN), root
        return laid[label(stack)]

    return app_of


@pytest.fixture
def app_and_root(apps, stack, monkeypatch):
    for name, value in server_env(stack.database).items():
        monkeypatch.setenv(name, value)
    return apps(stack)


@pytest.fixture
def as_in_a_build(app_and_root, stack):
    """In the sandbox, on the machine's caches. Other tests use SPRING's install outside it, so that one stays out."""
    caches = [Path.home() / name for name in (".m2/repository", ".npm/_cacache", ".cache/pip")]
    for cache in caches:
        cache.mkdir(parents=True, exist_ok=True)
    policy = Policy(sandbox="none" if stack == SPRING else "bubblewrap", sandbox_write=list(map(str, caches)))
    with sandbox_for(policy, app_and_root[1], Workplace(app_and_root[1], "check")):
        yield


def call(port, path, body=None):
    data = json.dumps(body).encode() if body else None
    request = Request(f"http://127.0.0.1:{port}/api{path}", data, {"Content-Type": "application/json"})
    with build_opener(ProxyHandler({})).open(request, timeout=120) as answer:
        return json.load(answer)


def wait_for_health(port, running, log):
    deadline = time.monotonic() + 900
    while True:
        try:
            return call(port, "/health")
        except OSError:
            assert running.poll() is None and time.monotonic() < deadline, log.read_text(encoding="utf-8")
            time.sleep(0.3)


@contextmanager
def backend_on(database, app, root):
    """The back end alone, on a SQLite file that outlives it."""
    with free_port() as port:
        addresses = {"DATABASE_URL": f"sqlite:///{database}", "JDBC_DATABASE_URL": f"jdbc:sqlite:{database}"}
        env, log = base_env({"PORT": str(port), **addresses}), database.with_suffix(".log")
        install("backend", app.backend, root, env, database.parent)
        with Child(app.backend.run, cwd=root / "backend", env=env, log=log) as child:
            wait_for_health(port, child, log)
            yield port


def tables(database):
    with closing(sqlite3.connect(database)) as connection:
        return {name for (name,) in connection.execute("SELECT name FROM sqlite_master")}


@pytest.mark.parametrize("stack", STACKS, ids=label)
def test_the_suites_pass_and_name_their_features(app_and_root, as_in_a_build, tmp_path):
    browser = {"CIHARNESS_BROWSER": str(find_browser() or "")}
    report = run_suites(*app_and_root, tmp_path, ["backend", "frontend", "e2e"], env=browser)

    assert not report.faults and not report.failed
    for suite, feature in [("backend", "req01"), ("frontend", "fe-01"), ("e2e", "fe-01")]:
        names = [case.name.lower().replace("_", "") for case in report.cases if case.suite == suite]
        assert {feature in name for name in names} == {True, False}


@pytest.mark.parametrize("stack", STACKS, ids=label)
def test_the_gate_is_green(app_and_root, as_in_a_build, tmp_path):
    (verdict,) = gate_app(*app_and_root, ["FE-01"], tmp_path)

    assert verdict.status == "green", verdict.model_dump_json(indent=1)
    assert [control.verdict for control in verdict.controls if "save" in control.selector] == ["alive"]


@pytest.mark.parametrize("stack", [SPRING, FASTAPI], ids=label)
def test_a_lower_migration_applies_late_and_goes_with_its_source(apps, stack, tmp_path):
    app, root = apps(stack)
    name, text = LATE_MIGRATIONS[stack.backend]
    late = root / app.database.migrations / name

    with backend_on(tmp_path / "kept.db", app, root):
        assert "expenses" in tables(tmp_path / "kept.db")
    late.write_text(text, encoding="utf-8")
    try:
        with backend_on(tmp_path / "kept.db", app, root):
            assert "late" in tables(tmp_path / "kept.db")
    finally:
        late.unlink()
    with backend_on(tmp_path / "new.db", app, root):
        assert "late" not in tables(tmp_path / "new.db")


def test_a_deleted_java_class_does_not_outlive_its_source(apps, tmp_path):
    app, root = apps(SPRING)
    source = root / "backend/src/main/java/app/expenses/ExpenseController.java"

    with backend_on(tmp_path / "app.db", app, root) as port:
        assert call(port, "/expenses") == []
    aside = source.rename(tmp_path / source.name)
    try:
        with backend_on(tmp_path / "app.db", app, root) as port, pytest.raises(OSError, match="404"):
            call(port, "/expenses")
    finally:
        aside.rename(source)


def test_start_dev_serves_many_writers_and_ends_on_ctrl_c(apps, tmp_path):
    _, root = apps(SPRING)
    log = tmp_path / "dev.log"
    with free_port() as front, free_port() as back, log.open("wb") as output:
        env = base_env({"FRONTEND_PORT": str(front), "BACKEND_PORT": str(back)})
        script = subprocess.Popen(root / "start-dev.sh", env=env, stdout=output, stderr=output, start_new_session=True)
        try:
            wait_for_health(front, script, log)
            expenses = [{"title": f"no. {n}", "amount": n, "spentOn": "2026-12-03"} for n in range(40)]
            with ThreadPoolExecutor(8) as pool:
                assert len({saved["id"] for saved in pool.map(lambda e: call(front, "/expenses", e), expenses)}) == 40
        finally:
            os.killpg(script.pid, signal.SIGINT)
            script.wait(120)

        assert "expenses" in tables(root / ".data/dev.db")
        for port in (front, back):
            with pytest.raises(ConnectionRefusedError):
                socket.create_connection(("127.0.0.1", port))


def test_maven_asks_the_policys_mirror(tmp_path):
    asked = []

    class EmptyMirror(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(404)

    lay_starter(SPRING, tmp_path)
    with HTTPServer(("127.0.0.1", 0), EmptyMirror) as mirror:
        threading.Thread(target=mirror.serve_forever, daemon=True).start()
        env = base_env(mirror_env(Mirrors(maven=f"http://127.0.0.1:{mirror.server_port}/maven")))
        env["MAVEN_OPTS"] = f"-Duser.home={tmp_path}"
        finished = run("bash dev.sh setup", cwd=tmp_path / "backend", env=env, log=tmp_path / "log", timeout=300)
        mirror.shutdown()

    assert finished.status == 1
    assert asked[0].startswith("/maven/org/springframework/boot/spring-boot-starter-parent/"), finished.tail
