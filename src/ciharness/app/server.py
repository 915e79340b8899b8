"""Starts an app on an empty database, in order, and ends all of it on every way out."""

import http.client
import os
import sqlite3
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote, urlsplit

from ciharness.app.diagnose import classify, plain, registry_failed
from ciharness.app.failures import failure
from ciharness.app.install import LOG_CHARS, install
from ciharness.database.data import Data, unseeded_data
from ciharness.database.scratch import ScratchDatabase, empty_database
from ciharness.database.seed.seeding import read_seed_scripts, run_seed_scripts, seed_sentinels
from ciharness.database.sql import connect, failing_as
from ciharness.errors import StackFailed
from ciharness.messages import joined, message
from ciharness.model.app_file import AppFile, Process
from ciharness.sandbox.hosts import parse_rule, spelled
from ciharness.sandbox.relay import forward_to
from ciharness.sandbox.seam import Access, current
from ciharness.system.process import Child, base_env
from ciharness.system.sharing import free_port, pinned_port

ANSWER_SECONDS = 120
"""A dev server compiles the page first. To ask again meanwhile would run a page that seeds the database twice."""
_LOOPBACK = ("127.0.0.1", "::1")
"""A server told to listen on `localhost` may take either."""


@dataclass
class RunningStack:
    url: str = ""
    """What a browser opens: the front end, or the back end where there is none. It has no final slash."""
    backend_url: str | None = None
    data: Data | None = None
    variables: dict[str, str] = field(default_factory=dict)
    """The addresses of the database and the back end, as the processes got them."""
    children: dict[str, Child] = field(default_factory=dict)

    @property
    def origins(self) -> list[str]:
        urls = [url for url in (self.url, self.backend_url) if url]
        return list(
            dict.fromkeys(
                urls + [f"http://{host}:{urlsplit(url).port}" for url in urls for host in ("localhost", "127.0.0.1")]
            )
        )

    def log_tail(self, side: str, chars: int = 4000) -> str:
        """The end of what `backend` or `frontend` printed, and the hosts that the sandbox has refused the app."""
        output = plain(self.children[side].tail(chars)) if side in self.children else ""
        return "\n".join([output, *current().blocked_hosts()])

    def alive(self) -> bool:
        return all(child.poll() is None for child in self.children.values())


@contextmanager
def start_stack(
    app: AppFile, root: Path, logs: Path, *, seed: bool = True, env: Mapping[str, str] = {}
) -> Iterator[RunningStack]:
    """Without `seed` there are no sentinels. The seed SQL still runs, since accounts may come from it."""
    stack, sandbox = RunningStack(), current()
    check_origins(app)
    with ExitStack() as cleanup:
        cleanup.enter_context(sandbox.granting(Access(write=[root])))
        database = cleanup.enter_context(empty_database(app.database, root)) if app.database else None
        stack.variables = database.variables if database else {}
        for side, process in processes(app).items():
            port = cleanup.enter_context(pinned_port(process.port, side) if process.port else free_port())
            if side == "backend":
                stack.variables["BACKEND_URL"] = f"http://127.0.0.1:{port}"
            variables = environment(app, process, {**env, **stack.variables, "PORT": str(port)})
            install(side, process, root, variables, logs)
            if not stack.children:  # The install may write them, and nothing of the app's is running yet.
                scripts = read_seed_scripts(app.database.seed if app.database else [], root)
            child = sandbox.start(
                process.run, cwd=root / process.cwd, env=variables, log=logs / f"{side}.log", serves=port
            )
            cleanup.enter_context(sandbox.granting(Access(ports={port: forward_to("127.0.0.1", port)})))
            stack.children[side] = cleanup.enter_context(child)
            stack.url = _wait_until_ready(side, process, child, port, root)
            if process.port:  # The settings that name a port name it on `localhost`.
                stack.url = f"http://localhost:{port}"
            if side == "backend":
                stack.backend_url = stack.variables["BACKEND_URL"] = stack.url
            if database and len(stack.children) == 1:  # the first process is the one that migrates
                stack.data = _fill(database, app, scripts, cleanup, seed=seed)
        yield stack


def processes(app: AppFile) -> dict[str, Process]:
    return {side: process for side, process in (("backend", app.backend), ("frontend", app.frontend)) if process}


def environment(app: AppFile, process: Process | None, extra: Mapping[str, str]) -> dict[str, str]:
    """`CI` keeps dev servers and test runners from waiting on a keyboard. The other two keep logs whole and plain."""
    variables = base_env({"CI": "true", "NO_COLOR": "1", "PYTHONUNBUFFERED": "1"})
    if any(name.lower().endswith("_proxy") for name in variables):
        direct = [variables.get("no_proxy") or variables.get("NO_PROXY"), "localhost", *_LOOPBACK]
        variables["no_proxy"] = variables["NO_PROXY"] = ",".join(filter(None, direct))
    return variables | app.env | (process.env if process else {}) | dict(extra)


def check_origins(app: AppFile) -> None:
    """The browser runs outside the sandbox, and an agent may have written the list of what else it reaches."""
    for rule in map(parse_rule, app.allow_origins):
        if rule.port and not current().may_reach(rule.host, rule.port):
            blocked = message("sandbox.blocked_host", host=spelled(rule.host, rule.port))
            raise StackFailed("stack-not-ready", joined([message("running.origin_closed"), blocked]))


def _fill(
    database: ScratchDatabase, app: AppFile, scripts: list[tuple[str, str]], cleanup: ExitStack, *, seed: bool
) -> Data:
    assert app.database
    exposed = database.url.drivername == "sqlite" and current().confines
    if exposed:
        _check_database_file(database.url.database or "")
    with failing_as("seed-error", message("running.cannot_open_database")):
        sql = cleanup.enter_context(connect(database.url))
        if exposed:
            # The app is running, and may have swapped the file since. SQLite tells where the links led.
            _check_database_file(sql.run("PRAGMA database_list")[0][2])
            sql.driver.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)  # Or the app's seed SQL could open any file.
        database.mark(sql)
        run_seed_scripts(sql, scripts)
    return seed_sentinels(sql, app) if seed else unseeded_data(sql, app.database.engine)


def _check_database_file(path: str) -> None:
    """We open it from outside the sandbox."""
    if not current().may_use(Path(path), write=True):
        raise StackFailed("seed-error", message("sandbox.blocked_write", path=os.path.realpath(path)))


def _wait_until_ready(side: str, process: Process, child: Child, port: int, root: Path) -> str:
    deadline = time.monotonic() + process.timeout
    answer = message("running.no_answer", port=port)
    interval = 0.02
    while (status := child.wait(interval)) is None and (left := deadline - time.monotonic()) > 0:
        # Into a sandbox leads the first alone, and the other may be someone else's server.
        for host in _LOOPBACK[:1] if current().confines else _LOOPBACK:
            code = _ask(host, port, process.ready, min(left, ANSWER_SECONDS))
            if code is None:
                continue
            # A login wall is an answer too, and an API need have nothing at its root.
            if code < 400 or code in (401, 403) or (process.ready == "/" and code < 500):
                return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
            answer = message("running.answered", path=process.ready, status=code)
        interval = min(interval * 1.2, 0.25)
    kind, blamed = classify(child.tail(LOG_CHARS), status, root, process.cwd, installing=False)
    if status is None:
        cause = message("running.not_ready", side=side, seconds=process.timeout, answer=answer)
    else:
        cause = message("running.ended_early", side=side, status=status)
    raise failure(kind, cause, child.tail(), blamed, offline=registry_failed(child.tail(LOG_CHARS)))


def _ask(host: str, port: int, path: str, timeout: float) -> int | None:
    try:
        with closing(http.client.HTTPConnection(host, port, timeout=timeout)) as connection:
            connection.request("GET", quote(path, safe="/?&=%:"), headers={"Accept": "text/html, */*"})
            return connection.getresponse().status
    except (OSError, http.client.HTTPException):
        return None
