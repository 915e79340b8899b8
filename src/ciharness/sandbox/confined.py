"""One command under bubblewrap, and the harness's end of the talk with its launcher."""

import json
import logging
import os
import secrets
import shlex
import signal
import socket
import struct
import sys
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from ciharness.sandbox import launcher
from ciharness.sandbox.relay import CONNECT_SECONDS, Listener, join
from ciharness.sandbox.seam import Handler
from ciharness.system.process import Child

logger = logging.getLogger(__name__)

# No --die-with-parent, which would kill without a grace period: the supervisor ends every descendant.
ISOLATION = (
    *("--unshare-user-try", "--unshare-pid", "--unshare-ipc", "--unshare-net", "--unshare-cgroup-try"),
    *("--cap-drop", "ALL"),
)


@dataclass(frozen=True)
class LaunchOrder:
    argv: Sequence[str]
    cwd: Path
    env: Mapping[str, str]
    ports: Mapping[int, Handler]
    serves: int | None


class Confined(Child):
    """`bwrap` is the program with its mounts, and `folder` is ours alone."""

    def __init__(
        self, bwrap: Sequence[str], order: LaunchOrder, folder: Path, *, log: Path, stdin: bytes, stderr: Path | None
    ) -> None:
        self._listeners: list[Listener] = []
        self._control: socket.socket | None = None
        self._asking = threading.Lock()
        self._command_pid: int | None = None
        logger.debug("in the sandbox, in %s: %s", order.cwd, shlex.join(order.argv))
        with _control_socket(folder) as (listening, path):
            start = [os.path.realpath(sys.executable), "-IS", os.path.realpath(launcher.__file__)]
            command = [*bwrap, *ISOLATION, "--ro-bind", str(path), launcher.CONTROL, "--remount-ro", "/", "--", *start]
            env = {name: os.environ[name] for name in ("LD_LIBRARY_PATH", "LANG", "LC_ALL") if name in os.environ}
            super().__init__(command, cwd=folder, env=env, log=log, stdin=stdin, stderr=stderr)
            try:
                self._meet_launcher(listening, order)
            except BaseException:
                self.stop()
                raise

    def interrupt(self) -> None:
        if self._command_pid and not self._ended.is_set():
            with suppress(OSError):
                os.kill(self._command_pid, signal.SIGINT)

    def stop(self) -> None:
        super().stop()
        for listener in self._listeners:
            listener.close()
        if self._control:
            self._control.close()

    def _meet_launcher(self, listening: socket.socket, order: LaunchOrder) -> None:
        """Where bubblewrap fails there is no launcher, and the status and the log say why."""
        listening.settimeout(0.1)
        while not self._control and self.poll() is None:
            with suppress(TimeoutError):
                self._control, _ = listening.accept()
        if not self._control:
            return
        self._control.settimeout(CONNECT_SECONDS)
        self._command_pid, _, _ = struct.unpack(
            "3i", self._control.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)
        )
        told = {"argv": order.argv, "cwd": str(order.cwd), "env": dict(order.env), "serves": order.serves}
        self._control.sendall(json.dumps({**told, "ports": list(order.ports)}).encode() + b"\n")
        for handler in order.ports.values():
            if inside := self._receive():
                self._listeners.append(Listener(inside, handler))
        if order.serves:
            self._listeners.append(Listener(socket.create_server(("127.0.0.1", order.serves)), self._carry_in))

    def _receive(self) -> socket.socket | None:
        assert self._control
        _, descriptors, _, _ = socket.recv_fds(self._control, 1, 1)
        return socket.socket(fileno=descriptors[0]) if descriptors else None

    def _carry_in(self, connection: socket.socket) -> None:
        assert self._control
        with self._asking:
            self._control.sendall(b"?")
            inside = self._receive()
        if inside:
            join(connection, inside)


@contextmanager
def _control_socket(folder: Path) -> Iterator[tuple[socket.socket, Path]]:
    path = folder / f"control-{secrets.token_hex(4)}"
    handle = os.open(folder, os.O_RDONLY)
    try:
        with socket.socket(socket.AF_UNIX) as listening:
            # A socket's path holds 107 bytes at most, and the temporary folder's may be longer.
            listening.bind(f"/proc/self/fd/{handle}/{path.name}")
            listening.listen(1)
            yield listening, path
    finally:
        os.close(handle)
        path.unlink(missing_ok=True)
