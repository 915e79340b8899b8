"""How stacks that run side by side share a machine: a port each, and turns on what cannot be shared."""

import fcntl
import hashlib
import os
import secrets
import socket
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from ciharness.errors import StackFailed
from ciharness.system.process import pause

TURN_SECONDS = 1800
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
                with socket.socket() as trial:
                    trial.bind(("127.0.0.1", port))
            except OSError:
                continue
            yield port
            return
    raise StackFailed("port-conflict", f"No port is free between {_PORTS.start} and {_PORTS.stop}.")


def wait_for_turn(take: Callable[[], bool], what: str) -> None:
    deadline = time.monotonic() + TURN_SECONDS
    while not take():
        if time.monotonic() > deadline:
            raise StackFailed("timeout", f"Another run has held {what} for over {TURN_SECONDS} seconds.")
        pause(0.2)


@contextmanager
def turn_on(path: Path) -> Iterator[None]:
    """Sole use of a file or folder. Unlike `filelock`, this leaves no file behind."""
    key = hashlib.sha256(os.fsencode(path.resolve())).hexdigest()[:16]
    lock = Path(tempfile.gettempdir(), f"ciharness-{os.getuid()}-{key}.lock")
    with ExitStack() as held:

        def take() -> bool:
            held.close()
            file = held.enter_context(lock.open("ab"))
            with suppress(BlockingIOError):
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                return os.fstat(file.fileno()).st_nlink > 0  # or the last holder removed it just now
            return False

        wait_for_turn(take, str(path))
        held.callback(lock.unlink, missing_ok=True)
        yield
