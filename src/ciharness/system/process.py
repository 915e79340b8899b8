"""Child processes: their environment, input, logs, deadline and end."""

import json
import logging
import os
import re
import shlex
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import translate
from pathlib import Path
from typing import Self

from ciharness.errors import MissingTool
from ciharness.messages import message
from ciharness.system import supervisor

logger = logging.getLogger(__name__)

GRACE_SECONDS = 5.0
PROBE_SECONDS = 60.0

INHERITED = (
    *("PATH", "HOME", "USER", "LOGNAME", "SHELL", "TMPDIR", "TZ", "LANG", "LANGUAGE", "LC_*", "XDG_CACHE_HOME"),
    *("LD_LIBRARY_PATH", "JAVA_HOME", "MAVEN_HOME", "M2_HOME", "MAVEN_OPTS", "MAVEN_ARGS", "JAVA_TOOL_OPTIONS"),
    *("SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "NODE_EXTRA_CA_CERTS", "GIT_SSL_CAINFO"),
    *("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY"),
    *("PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL", "PIP_TRUSTED_HOST", "PIP_CERT", "PIP_CONFIG_FILE", "PIP_CACHE_DIR"),
    *("PIP_FIND_LINKS", "PIP_NO_INDEX", "UV_INDEX_URL", "UV_DEFAULT_INDEX", "UV_CACHE_DIR", "UV_NATIVE_TLS"),
    *("NPM_CONFIG_REGISTRY", "NPM_CONFIG_CACHE", "NPM_CONFIG_CAFILE", "NPM_CONFIG_USERCONFIG", "NPM_CONFIG_*OFFLINE"),
    *("MAVEN_MIRROR_URL", "PLAYWRIGHT_BROWSERS_PATH", "PLAYWRIGHT_DOWNLOAD_HOST", "CIHARNESS_BROWSER"),
)
_IS_INHERITED = re.compile("|".join(map(translate, INHERITED)), re.IGNORECASE)

# Reentrant, because a signal handler may call stop_all() on a thread that holds it.
_registry_lock = threading.RLock()
_live: set["Child"] = set()
_interrupted = threading.Event()


def base_env(extra: Mapping[str, str] = {}) -> dict[str, str]:
    """What a toolchain needs of our environment, and so no token and no database address, with `extra` on top."""
    kept = {name: os.environ[name] for name in os.environ if _IS_INHERITED.match(name)}
    return {"PATH": os.defpath, **kept, **extra}


def require(program: str, next_step: str) -> str:
    path = shutil.which(program)
    if path is None:
        raise MissingTool(message("system.not_on_path", program=program), next_step)
    return path


def argv_of(command: str | Sequence[str]) -> list[str]:
    return ["/bin/sh", "-c", command] if isinstance(command, str) else [os.fspath(word) for word in command]


class Child:
    """A running command. Stopping it, leaving its context or our own death ends everything that it started.

    A string runs in `/bin/sh`. The logs are written afresh, and lose their middle beyond 16 MiB. A status is negative
    for a signal, and 127 for a command that could not start.
    """

    def __init__(
        self,
        command: str | Sequence[str],
        *,
        cwd: Path,
        env: Mapping[str, str],
        log: Path,
        stdin: bytes = b"",
        stderr: Path | None = None,
        grace: float = GRACE_SECONDS,
    ) -> None:
        self.log = log
        self._told: dict[str, int] = {}
        self._ended = threading.Event()
        self._stopped = threading.Event()
        logs = [log] if stderr is None else [log, stderr]
        for path in logs:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(b"")
        argv = argv_of(command)
        logger.debug("run in %s, with its log in %s: %s", cwd, log, shlex.join(argv))
        order = {
            "argv": argv,
            "cwd": str(cwd.absolute()),
            "env": dict(env),
            "logs": [str(path.absolute()) for path in logs],
            "grace": grace,
        }
        line = json.dumps(order).encode() + b"\n"
        with _registry_lock:
            _raise_if_interrupted()
            self._socket, self._supervisor = _start_supervisor(stdin)
            threading.Thread(target=self._listen, args=(line,), daemon=True).start()
            _live.add(self)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def poll(self) -> int | None:
        return self.wait(0)

    def wait(self, timeout: float | None = None) -> int | None:
        """The command's status, or None while it runs. What it left in the background lives until `stop`."""
        _raise_if_interrupted()
        self._ended.wait(timeout if timeout is None else min(timeout, threading.TIMEOUT_MAX))
        _raise_if_interrupted()
        return self._told.get("status")

    def interrupt(self) -> None:
        """Send SIGINT to the command itself, as Ctrl-C would."""
        if "pid" in self._told and not self._ended.is_set():
            with suppress(OSError):
                os.kill(self._told["pid"], signal.SIGINT)

    def stop(self) -> None:
        """Send SIGTERM to all that it started and, after the grace period, SIGKILL. Returns when they are gone."""
        self._hang_up()
        self._stopped.wait()

    def tail(self, chars: int = 4000) -> str:
        return read_tail(self.log, chars)

    def _hang_up(self) -> None:
        with _registry_lock, suppress(OSError):
            self._socket.shutdown(socket.SHUT_WR)

    def _listen(self, order: bytes) -> None:
        with suppress(OSError), self._socket.makefile("r", encoding="ascii") as lines:
            self._socket.sendall(order)
            for line in lines:
                name, value = line.split()
                self._told[name] = int(value)
                if name == "status":
                    logger.debug("ended with status %s: the process of %s", value, self.log)
                    self._ended.set()
        if self._supervisor.wait() != 0 and "pid" in self._told:
            supervisor.signal_group(self._told["pid"], signal.SIGKILL)
        self._told.setdefault("status", -signal.SIGKILL)
        self._ended.set()
        self._stopped.set()
        with _registry_lock:
            self._socket.close()
            _live.discard(self)


@dataclass(frozen=True)
class Finished:
    status: int | None
    """None when the command ran out of time."""
    tail: str


def run(
    command: str | Sequence[str], *, cwd: Path, env: Mapping[str, str], log: Path, timeout: float, stdin: bytes = b""
) -> Finished:
    with Child(command, cwd=cwd, env=env, log=log, stdin=stdin) as child:
        status = child.wait(timeout)
    return Finished(status, child.tail())


def probe(command: Sequence[str], *, cwd: Path | None = None, env: Mapping[str, str] = {}) -> Finished:
    """Run a short command whose log is not worth keeping, by default in an empty folder. `env` adds to `base_env`."""
    with tempfile.TemporaryDirectory(prefix="ciharness-") as folder:
        return run(command, cwd=cwd or Path(folder), env=base_env(env), log=Path(folder, "log"), timeout=PROBE_SECONDS)


def read_tail(log: Path, chars: int = 4000) -> str:
    try:
        with log.open("rb") as file:
            file.seek(max(0, file.seek(0, os.SEEK_END) - 4 * chars))
            return file.read().decode("utf-8", errors="replace")[-chars:]
    except FileNotFoundError:
        return ""


def pause(seconds: float) -> None:
    """Sleep, unless `stop_all` is called."""
    _interrupted.wait(seconds)
    _raise_if_interrupted()


def stop_all() -> None:
    """End every live child. Until `allow_children`, starting, polling or waiting for one raises KeyboardInterrupt."""
    with _registry_lock:
        _interrupted.set()
        children = list(_live)
    for child in children:
        child._hang_up()
    for child in children:
        child.stop()


def allow_children() -> None:
    """Undo `stop_all`, for a process that goes on after an interruption."""
    _interrupted.clear()


def _raise_if_interrupted() -> None:
    if _interrupted.is_set():
        raise KeyboardInterrupt


def _start_supervisor(stdin: bytes) -> tuple[socket.socket, "subprocess.Popen[bytes]"]:
    ours, theirs = socket.socketpair()
    # Input is a nameless file rather than a pipe, so a command that never reads it blocks nobody.
    with theirs, tempfile.TemporaryFile() as input_file:
        input_file.write(stdin)
        input_file.seek(0)
        started = subprocess.Popen(
            [sys.executable, "-P", supervisor.__file__, str(theirs.fileno())],
            stdin=input_file,
            stdout=subprocess.DEVNULL,
            pass_fds=[theirs.fileno()],
            env=base_env({name: value for name, value in os.environ.items() if name.startswith("PYTHON")}),
            start_new_session=True,
        )
    return ours, started
