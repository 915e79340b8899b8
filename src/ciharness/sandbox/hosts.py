"""Which hosts a sandbox may reach."""

import ipaddress
import socket
from collections.abc import Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from urllib.parse import urlsplit

from ciharness.errors import BadInput
from ciharness.messages import message

WEB_PORTS = {"http": 80, "https": 443}


@dataclass(frozen=True)
class HostRule:
    host: str
    port: int | None
    """None for the web's two."""

    @property
    def wild(self) -> bool:
        return "*" in self.host

    def covers(self, host: str, port: int) -> bool:
        ports = [self.port] if self.port else WEB_PORTS.values()
        same = host == self.host or (is_loopback(host) and is_loopback(self.host))
        return port in ports and (same or (self.wild and fnmatchcase(host, self.host)))


def parse_rule(text: str) -> HostRule:
    """`HOST`, `HOST:PORT`, or an address as it is pasted from a browser."""
    try:
        parts = urlsplit(text.strip() if "://" in text else f"//{text.strip()}")
        host, port = (parts.hostname or "").rstrip("."), parts.port or WEB_PORTS.get(parts.scheme)
    except ValueError:
        host, port = "", None
    if not host or any(char.isspace() or char == "," for char in host):
        raise BadInput(message("sandbox.bad_host", host=text), message("sandbox.bad_host_remedy"))
    return HostRule(host, port)


def covering(rules: Iterable[HostRule], host: str, port: int) -> HostRule | None:
    """One that names the host comes before a pattern."""
    host = host.lower().rstrip(".")
    return min((rule for rule in rules if rule.covers(host, port)), key=lambda rule: rule.wild, default=None)


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def is_this_machine(address: str) -> bool:
    """Or its cloud's metadata service. A pattern never opens these, whatever name leads there."""
    parsed = ipaddress.ip_address(address)
    parsed = getattr(parsed, "ipv4_mapped", None) or parsed
    return parsed.is_loopback or parsed.is_link_local or parsed.is_unspecified


def remote_address(host: str, port: int) -> str | None:
    """None if the name leads to this machine. Raises OSError if it leads nowhere."""
    addresses = [str(address[0]) for *_, address in sorted(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))]
    return None if any(map(is_this_machine, addresses)) else addresses[0]


def spelled(host: str, port: int) -> str:
    """As the setting takes it."""
    name = f"[{host}]" if ":" in host else host
    return name if port in WEB_PORTS.values() else f"{name}:{port}"
