"""Finds, in the output of a command that failed, what the sandbox kept from it."""

import os
import re
from collections.abc import Callable, Collection, Iterator
from pathlib import Path

from ciharness.messages import Message, message
from ciharness.sandbox.mounts import Mounts, real

_PATH = re.compile(r"['\"‘`](/[^'\"’`\n]+)['\"’`]|(?<![\w/.:~-])(/[^\s'\"‘’`:,;()]+)")
_ABSENT = re.compile(
    r"no such file|not found|ENOENT|can(no|')t (open|find|create|access)|does not exist|nonexistent", re.I
)
_READ_ONLY = re.compile(r"read-only file system|EROFS", re.I)
_NO_ROUTE = re.compile(r"(?:EAI_AGAIN|ENOTFOUND|ENETUNREACH|UnknownHostException:|resolve host:) ([\w.-]+\w)")
_REFUSED = re.compile(r"ECONNREFUSED|connection refused|(failed|couldn't) to connect|can't connect", re.I)
_LOOPBACK_PORT = re.compile(r"(?:127\.0\.0\.1|localhost|::1)\W{1,3}(?:port\W)?(\d{2,5})\b")


def blocked_in(
    output: str, mounts: Mounts, ports: Collection[int], listens: Callable[[int], bool]
) -> Iterator[Message]:
    """`ports` are open already, and `listens` says whether this machine has a server on another."""
    for line in output.splitlines():
        paths = [Path(quoted or bare) for quoted, bare in _PATH.findall(line[:2000])]
        if _READ_ONLY.search(line):
            yield from (message("sandbox.blocked_write", path=str(path)) for path in paths[-1:])
        elif _ABSENT.search(line):
            yield from filter(None, (_absence(path, mounts) for path in paths))
        elif match := _NO_ROUTE.search(line):
            yield message("sandbox.no_proxy", host=match[1])
        elif _REFUSED.search(line):
            closed = [port for port in map(int, _LOOPBACK_PORT.findall(line)) if port not in ports and listens(port)]
            yield from (message("sandbox.blocked_host", host=f"127.0.0.1:{port}") for port in closed)


def _absence(path: Path, mounts: Mounts) -> Message | None:
    if "\0" in str(path) or mounts.shows(real(path)) or path.parts[1:2] in (("proc",), ("dev",)):
        return None
    if os.access(path, os.F_OK):
        return message("sandbox.blocked_read", path=str(path))
    if os.access(path.parent, os.F_OK) and len(path.parts) > 2 and not mounts.shows(real(path.parent)):
        return message("sandbox.blocked_write", path=str(path.parent))
    return None
