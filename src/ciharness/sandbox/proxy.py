"""The sandbox's only way to other machines: an HTTP proxy that connects to the listed hosts and refuses the rest."""

import base64
import logging
import socket
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from urllib.parse import SplitResult, unquote, urlsplit
from urllib.request import getproxies, proxy_bypass

from ciharness.messages import message
from ciharness.sandbox.hosts import HostRule, covering, is_loopback, remote_address, spelled
from ciharness.sandbox.relay import CONNECT_SECONDS, join

logger = logging.getLogger(__name__)

MAX_HEAD_BYTES = 64 * 1024
HOP_HEADERS = ("connection:", "keep-alive:", "proxy-connection:", "proxy-authorization:", "host:")


@dataclass(frozen=True)
class Proxy:
    rules: Sequence[HostRule]
    on_refusal: Callable[[str], None]

    def __call__(self, client: socket.socket) -> None:
        first, *headers = _read_head(client)
        method, target, version = first.split(" ")
        tunnel = method == "CONNECT"
        url = urlsplit(f"//{target}" if tunnel else target)
        host, port = url.hostname or "", url.port or (443 if tunnel else 80)
        rule, onward = covering(self.rules, host, port), _next_proxy(host, tunnel=tunnel)
        try:
            far = _connect(rule, host, port, onward) if rule else None
        except OSError as error:
            _answer(client, "502 Bad Gateway", f"{spelled(host, port)}: {error}")
            return
        logger.debug("%s %s", "let through to" if far else "refused", spelled(host, port))
        if far is None:
            self.on_refusal(spelled(host, port))
            _answer(client, "403 Forbidden", message("sandbox.blocked_host", host=spelled(host, port)))
            return
        authority = f"{f'[{host}]' if ':' in host else host}:{port}"
        if tunnel and not onward:
            client.sendall(b"HTTP/1.1 200 Connection established\r\n\r\n")
        elif tunnel:
            far.sendall(_head([f"CONNECT {authority} {version}", f"Host: {authority}", *_credentials(onward)]))
        else:
            # One request a connection, since the next may be for another host.
            authority = authority.removesuffix(":80")
            path = (f"http://{authority}" if onward else "") + (url.path or "/") + (url.query and f"?{url.query}")
            kept = [line for line in headers if not line.lower().startswith(HOP_HEADERS)]
            own = [f"Host: {authority}", "Connection: close", *_credentials(onward)]
            far.sendall(_head([f"{method} {path} {version}", *own, *kept]))
        if onward and not tunnel:
            _one_exchange(client, far, headers)
        else:
            join(client, far)


def _one_exchange(client: socket.socket, far: socket.socket, headers: list[str]) -> None:
    """The next proxy would take whatever followed the request for another one, so nothing more is passed on."""
    lengths = [int(line.partition(":")[2]) for line in headers if line.lower().startswith("content-length:")]
    left = min(lengths, default=0)
    with far:
        far.settimeout(None)
        while left > 0 and (data := client.recv(min(left, MAX_HEAD_BYTES))):
            far.sendall(data)
            left -= len(data)
        while data := far.recv(MAX_HEAD_BYTES):
            client.sendall(data)


def _connect(rule: HostRule, host: str, port: int, onward: SplitResult | None) -> socket.socket | None:
    if rule.wild and is_loopback(host):
        return None
    if onward:
        return socket.create_connection((onward.hostname, onward.port or 80), CONNECT_SECONDS)
    if not rule.wild:
        return socket.create_connection((host, port), CONNECT_SECONDS)
    # Connected to by number, so that a second look-up cannot give another answer.
    address = remote_address(host, port)
    return socket.create_connection((address, port), CONNECT_SECONDS) if address else None


def _next_proxy(host: str, *, tunnel: bool) -> SplitResult | None:
    """The one that this machine itself is set to use."""
    proxies = getproxies()
    address = proxies.get("https" if tunnel else "http") or proxies.get("all")
    if not address or is_loopback(host) or proxy_bypass(host):
        return None
    return urlsplit(address if "://" in address else f"http://{address}")


def _credentials(proxy: SplitResult | None) -> list[str]:
    if not proxy or not proxy.username:
        return []
    pair = f"{unquote(proxy.username)}:{unquote(proxy.password or '')}"
    return [f"Proxy-Authorization: Basic {base64.b64encode(pair.encode()).decode()}"]


def _read_head(client: socket.socket) -> list[str]:
    """Its lines, and nothing of what follows."""
    head = b""
    while not head.endswith(b"\r\n\r\n"):
        ahead = client.recv(MAX_HEAD_BYTES, socket.MSG_PEEK)
        if not ahead or len(head) > MAX_HEAD_BYTES:
            raise ValueError("not an HTTP request")
        before, end, _ = (head + ahead).partition(b"\r\n\r\n")
        head += client.recv(len(before + end) - len(head))
    return [line.decode("latin-1") for line in head.splitlines() if line]


def _head(lines: list[str]) -> bytes:
    return "\r\n".join([*lines, "", ""]).encode("latin-1")


def _answer(client: socket.socket, status: str, text: str) -> None:
    body = f"{text}\n".encode()
    client.sendall(_head([f"HTTP/1.1 {status}", f"Content-Length: {len(body)}", "Connection: close"]) + body)
