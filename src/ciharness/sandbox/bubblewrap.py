"""The sandbox of one job, on bubblewrap: each command has its own files, processes and network."""

import os
import pwd
import re
import shutil
import socket
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import psutil

from ciharness.messages import Message, message
from ciharness.sandbox.blocked import blocked_in
from ciharness.sandbox.confined import Confined, LaunchOrder
from ciharness.sandbox.hosts import covering, is_loopback, parse_rule, remote_address
from ciharness.sandbox.mounts import Mounts, real, remove_links
from ciharness.sandbox.proxy import Proxy
from ciharness.sandbox.registries import registry_settings
from ciharness.sandbox.relay import forward_to
from ciharness.sandbox.seam import INSIDE_VARIABLE, Access, CommandLine, Sandbox
from ciharness.sandbox.toolchains import toolchain_paths
from ciharness.system.process import Child, argv_of, base_env

PROXY_PORT = 19128
"""On the sandbox's own loopback, and below the ports that apps are given."""
FIRST_OPEN_PORT = 1024
MAX_EXPLANATIONS = 8
OTHER_HOME = Path("/run/ciharness/home")
"""Where its own home is, if the place of the user's cannot be taken."""
CACHE_VARIABLES = ("NPM_CONFIG_CACHE", "PIP_CACHE_DIR", "UV_CACHE_DIR", "XDG_CACHE_HOME")
MAVEN_CACHE = re.compile(r"-Dmaven\.repo\.local=(\S+)")
_SETTINGS_VARIABLES = ("NPM_CONFIG_USERCONFIG", "PIP_CONFIG_FILE", "TMPDIR")
_PROXY_VARIABLES = {
    **dict.fromkeys(("http_proxy", "https_proxy"), f"http://127.0.0.1:{PROXY_PORT}"),
    "no_proxy": "localhost,127.0.0.1,::1",
}
_JAVA_PROXY = " ".join(f"-D{name}.proxyHost=127.0.0.1 -D{name}.proxyPort={PROXY_PORT}" for name in ("http", "https"))


@dataclass(frozen=True)
class SandboxLayout:
    folder: Path
    """For the sandbox's own files. Nothing confined sees it."""
    home: Path
    """Stands in for the user's."""
    caches: Mapping[str, Path] = field(default_factory=dict)
    """Folders by their place in the home."""
    private: Sequence[Path] = ()
    """Hidden even where a folder around them is shown."""


class Bubblewrap(Sandbox):
    confines = True

    def __init__(self, layout: SandboxLayout, opened: Access, variables: Mapping[str, str]) -> None:
        """`opened` is what the user has added."""
        super().__init__(variables)
        self._layout, self._opened = layout, opened
        self._refused: dict[str, None] = {}
        self._ports: set[int] = set()
        self._last_mounts = Mounts()
        self._looked_up: dict[tuple[object, ...], Mounts] = {}
        ours, home = base_env(), Path(os.environ.get("HOME") or OTHER_HOME)
        self._users_home, self._keeps_home = home, self._is_opened(home)
        # At the usual place, version managers find their files where they expect them.
        self._home = OTHER_HOME if self._keeps_home or not _can_be_covered(home) else real(home)
        self._tools = toolchain_paths(ours, home, layout.private)
        settings = registry_settings(ours, home, PROXY_PORT, self._is_opened)
        self._rules = [parse_rule(host) for host in (*opened.hosts, *settings.addresses)]
        self._furnish(settings.files)
        # The home has copies of these, which also name the proxy.
        copied = {real(home / name) for name in settings.files}
        self._opened = replace(opened, read=[path for path in opened.read if real(path) not in copied])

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
        access, self._refused = self._access(), {}
        rules = [*self._rules, *map(parse_rule, access.hosts)]
        ports = {
            rule.port: forward_to(rule.host, rule.port)
            for rule in rules
            if rule.port and rule.port >= FIRST_OPEN_PORT and is_loopback(rule.host)
        }
        ports |= {**access.ports, PROXY_PORT: Proxy(rules, self._note_refusal)}
        ports.pop(serves or 0, None)
        self._ports |= {*ports, serves or 0}
        self._last_mounts = mounts = self._mounts(access)
        mounts.clear_ways(self._layout.home)
        order = LaunchOrder(
            argv_of(command), cwd.absolute(), self._environment({**env, **access.env}, mounts), ports, serves
        )
        bwrap = [shutil.which("bwrap") or "bwrap", *mounts.arguments()]
        return Confined(bwrap, order, self._layout.folder, log=log, stdin=stdin, stderr=stderr)

    def may_use(self, path: Path, *, write: bool = False) -> bool:
        access = self._access()
        if (key := (*access.read, None, *access.write)) not in self._looked_up:
            self._looked_up[key] = self._mounts(access)
        return self._looked_up[key].shows(real(path), write=write)

    def may_reach(self, host: str, port: int) -> bool:
        rule = covering(self._rules, host, port)
        with suppress(OSError, UnicodeError):
            return rule is not None and (not rule.wild or remote_address(host, port) is not None)
        return False

    def blocked_hosts(self) -> list[Message]:
        refused, self._refused = self._refused, {}
        return [message("sandbox.blocked_host", host=host) for host in refused]

    def explain(self, output: str) -> list[Message]:
        found = [*self.blocked_hosts(), *blocked_in(output, self._last_mounts, self._ports, _listens)]
        return list(dict.fromkeys(found))[:MAX_EXPLANATIONS]

    def _note_refusal(self, host: str) -> None:
        if len(self._refused) < MAX_EXPLANATIONS:
            self._refused[host[:300]] = None

    def _access(self) -> Access:
        access = Access()
        for grant in self.grants:
            access |= grant
        return access

    def _is_opened(self, path: Path) -> bool:
        return any(real(path).is_relative_to(real(each)) for each in (*self._opened.read, *self._opened.write))

    def _furnish(self, files: Mapping[str, str]) -> None:
        layout = self._layout
        for folder in (layout.home, *layout.caches.values()):
            folder.mkdir(parents=True, exist_ok=True)
        for name, text in files.items():
            remove_links(layout.home, Path(name))
            path = layout.home / name
            with suppress(OSError):  # An earlier job may have left anything here, to its own loss.
                path.parent.mkdir(parents=True, exist_ok=True)
                path.unlink(missing_ok=True)
                path.write_text(text, encoding="utf-8")
        # Java takes the home from the first, and fails on a host name that it cannot look up.
        uid, gid, user = os.getuid(), os.getgid(), "sandbox"
        with suppress(KeyError):
            user = pwd.getpwuid(uid).pw_name
        (layout.folder / "passwd").write_bytes(os.fsencode(f"{user}:x:{uid}:{gid}::{self._home}:/bin/sh\n"))
        (layout.folder / "hosts").write_text(f"127.0.0.1 localhost {socket.gethostname()}\n", encoding="utf-8")

    def _mounts(self, access: Access) -> Mounts:
        layout, mounts = self._layout, Mounts()
        for name in ("passwd", "hosts"):
            if (place := real(f"/etc/{name}")).exists():
                mounts.replace(place, layout.folder / name)
        mounts.replace(self._home, layout.home, write=True)
        if self._home != OTHER_HOME and not mounts.shows(self._users_home):
            mounts.replace(self._users_home, layout.home, write=True)
        for name, folder in layout.caches.items():
            mounts.replace(self._home / name, folder, write=True)
        mounts.hide(layout.private)
        for path in self._tools:
            mounts.show(path)
        self._show(mounts, self._opened)
        mounts.hide([*layout.private, layout.folder])
        self._show(mounts, access)
        return mounts

    def _show(self, mounts: Mounts, access: Access) -> None:
        for path in access.read:
            mounts.show(path)
        for path in access.write:
            mounts.show(path, write=True)

    def _environment(self, env: Mapping[str, str], mounts: Mounts) -> dict[str, str]:
        def leads_outside(name: str, value: str) -> bool:
            hidden_cache = name.upper() in CACHE_VARIABLES and not mounts.shows(real(value), write=True)
            inherited = value == os.environ.get(name) and (hidden_cache or name.upper() in _SETTINGS_VARIABLES)
            return inherited or name.lower() in ("all_proxy", *_PROXY_VARIABLES)

        kept = {name: value for name, value in {**self.variables, **env}.items() if not leads_outside(name, value)}
        for name in kept.keys() & {"MAVEN_OPTS", "MAVEN_ARGS"}:
            kept[name] = MAVEN_CACHE.sub(lambda m: m[0] if mounts.shows(real(m[1]), write=True) else "", kept[name])
        own = {"NPM_CONFIG_CACHE": f"{self._home}/.npm", "XDG_CACHE_HOME": f"{self._home}/.cache"}
        browsers = Path(os.environ.get("XDG_CACHE_HOME") or self._users_home / ".cache", "ms-playwright")
        return {
            **(own if self._keeps_home else {}),
            **({"PLAYWRIGHT_BROWSERS_PATH": str(browsers)} if os.access(browsers, os.R_OK) else {}),
            **kept,
            **_PROXY_VARIABLES,
            **{name.upper(): value for name, value in _PROXY_VARIABLES.items()},
            "GRADLE_OPTS": f"{kept.get('GRADLE_OPTS', '')} {_JAVA_PROXY}".strip(),
            "HOME": str(self._users_home if self._keeps_home else self._home),
            INSIDE_VARIABLE: "1",
        }


def _can_be_covered(home: Path) -> bool:
    if not home.is_absolute() or real(home) in (Path("/"), Path("/tmp"), Path("/usr")):
        return False
    return os.path.isdir(home) or not Mounts().shows(real(home))  # noqa: PTH112 (Path's raises where we may not look)


def _listens(port: int) -> bool:
    return any(
        each.status == psutil.CONN_LISTEN and each.laddr[1:] == (port,) for each in psutil.net_connections("tcp")
    )
