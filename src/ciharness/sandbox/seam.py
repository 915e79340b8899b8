"""The one way in which an agent, an install, a test or the app is started."""

import socket
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path

from ciharness.messages import Message
from ciharness.system.process import Child, Finished
from ciharness.system.regular_files import open_regular

INSIDE_VARIABLE = "CIHARNESS_SANDBOXED"
"""Set for all that runs in a sandbox."""

CommandLine = str | Sequence[str]
Handler = Callable[[socket.socket], None]
"""Serves one connection, outside the sandbox."""


@dataclass(frozen=True)
class Access:
    """What a command gets beside the toolchains and a home of its own."""

    read: Sequence[Path] = ()
    write: Sequence[Path] = ()
    ports: Mapping[int, Handler] = field(default_factory=dict)
    """What answers on the sandbox's own loopback."""
    hosts: Sequence[str] = ()
    env: Mapping[str, str] = field(default_factory=dict)

    def __or__(self, other: "Access") -> "Access":
        return Access(
            [*self.read, *other.read],
            [*self.write, *other.write],
            {**self.ports, **other.ports},
            [*self.hosts, *other.hosts],
            {**self.env, **other.env},
        )


class Sandbox:
    """This one holds nothing back. It serves `sandbox: none`, and the commands that are no part of a build."""

    confines = False

    def __init__(self, variables: Mapping[str, str] = {}) -> None:
        self.variables = variables
        """Those of the user's own that every command gets."""
        self.grants: list[Access] = []

    @contextmanager
    def granting(self, access: Access) -> Iterator[None]:
        """For every command that starts meanwhile."""
        self.grants.append(access)
        try:
            yield
        finally:
            self.grants.remove(access)

    def start(
        self,
        command: CommandLine,
        *,
        cwd: Path,
        env: Mapping[str, str],
        log: Path,
        stdin: bytes = b"",
        stderr: Path | None = None,
        serves: int | None = None,
    ) -> Child:
        """`serves` is a port of the command's that we will connect to."""
        return Child(command, cwd=cwd, env={**self.variables, **env}, log=log, stdin=stdin, stderr=stderr)

    def run(self, command: CommandLine, *, cwd: Path, env: Mapping[str, str], log: Path, timeout: float) -> Finished:
        with self.start(command, cwd=cwd, env=env, log=log) as child:
            status = child.wait(timeout)
        return Finished(status, child.tail())

    def may_use(self, path: Path, *, write: bool = False) -> bool:
        """Ask before following a path or a link that confined code may have chosen."""
        return True

    def read(self, path: Path, limit: int) -> bytes | None:
        """A regular file of at most `limit` bytes that confined code could read too. Safe while that code runs."""
        with suppress(OSError), open_regular(path) as file:
            if not self.confines or self.may_use(Path(f"/proc/self/fd/{file.fileno()}")):
                data = file.read(limit + 1)
                return data if len(data) <= limit else None
        return None

    def may_reach(self, host: str, port: int) -> bool:
        return True

    def blocked_hosts(self) -> list[Message]:
        """Each host that was refused since the last call, with the setting that opens it."""
        return []

    def explain(self, output: str) -> list[Message]:
        """What the sandbox kept from a command that failed with this output, each with the setting that opens it."""
        return []


_current: ContextVar[Sandbox] = ContextVar("sandbox")
_confining: set[Sandbox] = set()


def current() -> Sandbox:
    """The sandbox of this thread's job."""
    if sandbox := _current.get(None):
        return sandbox
    if _confining:
        raise RuntimeError("A thread has lost its job's sandbox. Start it with contextvars.copy_context().run.")
    return Sandbox()


@contextmanager
def using(sandbox: Sandbox) -> Iterator[Sandbox]:
    token = _current.set(sandbox)
    if sandbox.confines:
        _confining.add(sandbox)
    try:
        yield sandbox
    finally:
        _confining.discard(sandbox)
        _current.reset(token)
