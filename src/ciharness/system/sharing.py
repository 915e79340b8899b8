"""How stacks that run side by side share a machine: a port each, and turns on what cannot be shared."""

import hashlib
import logging
import os
import secrets
import shutil
import socket
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from ciharness.errors import StackFailed
from ciharness.messages import message
from ciharness.system.process import pause

log = logging.getLogger(__name__)

TURN_SECONDS = 1800
QUIET_SECONDS = 10
_PORTS = range(20000, 32000)
"""Below the ports that systems hand to outgoing connections, and above those that browsers block."""


@contextmanager
def free_port() -> Iterator[int]:
    """A free TCP port. Holding its UDP twin keeps other stacks off it while a slow app has yet to listen."""
    for _ in range(200):
        port = secrets.choice(_PORTS)
        with socket.socket(type=socket.SOCK_DGRAM) as claim:
            try:
                claim.bind(("127.0.0.1", port))
                with socket.socket() as probe:
                    probe.bind(("127.0.0.1", port))
            except OSError:
                continue
            yield port
            return
    raise StackFailed("port-conflict", message("system.no_port", first=_PORTS.start, last=_PORTS.stop))


@contextmanager
def pinned_port(port: int, side: str) -> Iterator[int]:
    """Whatever listens there already may be the user's own server, with their own data, and must not be gated."""
    with turn_on(Path(f"/port/{port}")):
        with suppress(OSError), socket.create_connection(("localhost", port), timeout=2):
            raise StackFailed("port-conflict", message("crawl.port_taken", port=str(port), side=side))
        yield port


def wait_for_turn(take: Callable[[], bool], what: str) -> None:
    started, told = time.monotonic(), False
    while not take():
        waited = time.monotonic() - started
        if waited > TURN_SECONDS:
            raise StackFailed("timeout", message("system.held", what=what, seconds=TURN_SECONDS))
        if waited > QUIET_SECONDS and not told:
            log.warning("%s", message("system.waiting", what=repr(what)))
            told = True
        pause(0.2)


@contextmanager
def turn_on(path: Path) -> Iterator[None]:
    """Sole use of a file or folder."""
    key = hashlib.sha256(os.fsencode(path.resolve())).hexdigest()[:16]
    lock = Path(tempfile.gettempdir(), f"ciharness-{os.getuid()}-{key}.lock")
    with ExitStack() as held:
        wait_for_turn(lambda: _take(lock, held), str(path))
        yield


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A temporary folder. Those that a killed run left are removed first."""
    parent, prefix = Path(tempfile.gettempdir()).resolve(), f"ciharness-{os.getuid()}-scratch-"
    for lock in parent.glob(f"{prefix}*.lock"):
        with suppress(OSError), ExitStack() as abandoned:
            if _take(lock, abandoned):
                shutil.rmtree(lock.with_suffix(""), ignore_errors=True)
    folder = parent / f"{prefix}{secrets.token_hex(6)}"
    with ExitStack() as held:
        wait_for_turn(lambda: _take(folder.with_suffix(".lock"), held), str(folder))
        folder.mkdir(mode=0o700)
        held.callback(shutil.rmtree, folder, ignore_errors=True)
        yield folder


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "ciharness")


def _take(lock: Path, held: ExitStack) -> bool:
    """If the lock is free, `held` keeps it, and removes its file at the end."""
    try:
        held.enter_context(FileLock(lock, thread_local=False).acquire(timeout=0))
    except Timeout:
        return False
    held.callback(lock.unlink, missing_ok=True)
    return True
