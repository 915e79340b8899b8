"""Passes an agent's requests on to the model's service, and puts in the key that the agent never holds."""

import logging
import os
import re
import socket
import ssl
import urllib.request
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from http import HTTPStatus
from http.client import HTTPException, HTTPResponse
from http.server import BaseHTTPRequestHandler
from typing import Any
from urllib.parse import unquote, urlsplit

from ciharness.sandbox.hosts import is_loopback
from ciharness.system.secrets import mask

logger = logging.getLogger(__name__)

# A stand-in is swapped in these alone: a service may quote another header back.
KEY_HEADERS = ("authorization", "x-api-key", "api-key", "x-goog-api-key")
HOP_HEADERS = ("host", "connection", "keep-alive", "transfer-encoding", "content-length", "upgrade", "accept-encoding")
CA_VARIABLES = ("NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE")
MAX_REQUEST_BYTES = 256 * 2**20
CHUNK_BYTES = 64 * 1024
SILENT_SECONDS = 1800


@dataclass(frozen=True)
class ModelProxy:
    url: str
    """Only what lies under it is reached, by the same path."""
    keys: Mapping[str, Callable[[], str]]
    """Each stand-in, and how to get its key."""
    headers: Mapping[str, str] = field(default_factory=dict)
    """Added to every request."""
    paths: str = ""
    """A pattern that every path must hold, where the key could do more than ask a model."""

    def __call__(self, connection: socket.socket) -> None:
        _Exchange(connection, self)

    def target(self, path: str) -> str | None:
        base, plain = urlsplit(self.url), unquote(path.partition("?")[0])
        inside = f"{plain}/".startswith(f"{unquote(base.path).rstrip('/')}/") and ".." not in re.split(r"[/\\;]", plain)
        fits = inside and path.startswith("/") and re.search(self.paths, plain)
        return f"{base.scheme}://{base.netloc}{path}" if fits else None

    def with_keys(self, sent: Mapping[str, str]) -> dict[str, str] | None:
        """None without a stand-in, so that nothing is sent to the service under someone else's account."""
        swapped = {
            name: sent[name].replace(stand_in, key())
            for name in sent.keys() & KEY_HEADERS
            for stand_in, key in self.keys.items()
            if sent[name] in (stand_in, f"Bearer {stand_in}")
        }
        kept = {name: value for name, value in sent.items() if name not in (*KEY_HEADERS, *HOP_HEADERS)}
        added = {name.lower(): value for name, value in self.headers.items()}
        return kept | swapped | added if swapped or not self.keys else None


class _Exchange(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def __init__(self, connection: socket.socket, proxy: ModelProxy) -> None:
        self.proxy = proxy
        no_server: Any = None
        super().__init__(connection, ("127.0.0.1", 0), no_server)

    def do_POST(self) -> None:
        body, url = self._body(), self.proxy.target(self.path)
        headers = self.proxy.with_keys({name.lower(): value for name, value in self.headers.items()})
        if url is None or headers is None:
            self.send_error(HTTPStatus.NOT_FOUND if url is None else HTTPStatus.UNAUTHORIZED)
            return
        request = urllib.request.Request(url, body or None, headers, method=self.command)
        try:
            with _opener(direct=is_loopback(urlsplit(url).hostname or "")).open(
                request, None, SILENT_SECONDS
            ) as answer:
                self._pass_back(answer)
        except (OSError, HTTPException) as error:
            # Hanging up tells the agent what happened to us, and it retries as it would have.
            logger.debug("the model's service failed: %r", error)
            self.close_connection = True

    do_GET = do_POST

    def _body(self) -> bytes:
        if "chunked" not in self.headers.get("transfer-encoding", "").lower():
            return self._read(int(self.headers.get("content-length", 0)), MAX_REQUEST_BYTES)
        body = bytearray()
        while size := int(self.rfile.readline(100).partition(b";")[0], 16):
            body += self._read(size, MAX_REQUEST_BYTES - len(body))
            self.rfile.readline(100)
        self.rfile.readline(100)
        return bytes(body)

    def _read(self, size: int, room: int) -> bytes:
        if not 0 <= size <= room:
            raise ValueError("the request is too large")
        return self.rfile.read(size)

    def _pass_back(self, answer: HTTPResponse) -> None:
        self.send_response_only(answer.status)
        for name, value in answer.getheaders():
            if name.lower() not in HOP_HEADERS:
                self.send_header(name, mask(value.encode("latin-1")).decode("latin-1"))
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        failed = answer.status >= HTTPStatus.BAD_REQUEST  # A refusal may quote the key.
        while data := mask(answer.read()) if failed else answer.read1(CHUNK_BYTES):
            self.wfile.write(b"%x\r\n%b\r\n" % (len(data), data))
        self.wfile.write(b"0\r\n\r\n")

    def log_message(self, format: str, *args: Any) -> None:
        logger.debug(format, *args)


def _opener(*, direct: bool) -> urllib.request.OpenerDirector:
    """It follows no redirect, which would take the key along."""
    opener = urllib.request.OpenerDirector()
    opener.add_handler(urllib.request.ProxyHandler({} if direct else None))
    opener.add_handler(urllib.request.HTTPHandler())
    opener.add_handler(urllib.request.HTTPSHandler(context=_trust(*map(os.environ.get, CA_VARIABLES))))
    return opener


@cache
def _trust(*bundles: str | None) -> ssl.SSLContext:
    context = ssl.create_default_context()
    for bundle in bundles:
        if bundle and os.access(bundle, os.R_OK):
            context.load_verify_locations(bundle)
    return context
