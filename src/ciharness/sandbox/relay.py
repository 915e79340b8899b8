"""Carries connections across the sandbox's edge."""

import logging
import socket
import threading
from contextlib import suppress

from ciharness.sandbox.seam import Handler

logger = logging.getLogger(__name__)

CONNECT_SECONDS = 30
CHUNK_BYTES = 256 * 1024
MAX_CONNECTIONS = 256
"""At a time on one port. Further ones wait, so that confined code cannot use up our threads."""


class Listener:
    """Hands each connection to `handler`, in a thread of its own. Closing it ends them all."""

    def __init__(self, listening: socket.socket, handler: Handler) -> None:
        self._listening = listening
        self._handler = handler
        self._open: set[socket.socket] = set()
        self._room = threading.Semaphore(MAX_CONNECTIONS)
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self) -> None:
        for each in (self._listening, *self._open.copy()):
            _shut(each, socket.SHUT_RDWR)

    def _accept(self) -> None:
        with self._listening, suppress(OSError):
            while self._room.acquire():
                connection, _ = self._listening.accept()
                self._open.add(connection)
                threading.Thread(target=self._serve, args=(connection,), daemon=True).start()

    def _serve(self, connection: socket.socket) -> None:
        try:
            with connection:
                self._handler(connection)
        except (OSError, ValueError) as error:
            logger.debug("a connection across the sandbox's edge ended: %r", error)
        finally:
            self._open.discard(connection)
            self._room.release()


def forward_to(host: str, port: int) -> Handler:
    def forward(connection: socket.socket) -> None:
        join(connection, socket.create_connection((host, port), CONNECT_SECONDS))

    return forward


def join(near: socket.socket, far: socket.socket) -> None:
    """Copy both ways until both have ended, and close `far`."""
    with far:
        for each in (near, far):
            each.settimeout(None)
            each.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        back = threading.Thread(target=_copy, args=(far, near), daemon=True)
        back.start()
        _copy(near, far)
        back.join()


def _copy(source: socket.socket, target: socket.socket) -> None:
    try:
        while data := source.recv(CHUNK_BYTES):
            target.sendall(data)
        target.shutdown(socket.SHUT_WR)
    except OSError:
        _shut(source, socket.SHUT_RDWR)
        _shut(target, socket.SHUT_RDWR)


def _shut(connection: socket.socket, how: int) -> None:
    with suppress(OSError):
        connection.shutdown(how)
