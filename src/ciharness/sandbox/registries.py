"""The registries that the package managers are set to, and their settings as a sandbox gets them."""

import os
import re
import shutil
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from ciharness.sandbox.mounts import real

PUBLIC = (
    *("registry.npmjs.org", "registry.yarnpkg.com", "pypi.org", "files.pythonhosted.org"),
    *("repo.maven.apache.org", "repo1.maven.org", "plugins.gradle.org", "plugins-artifacts.gradle.org"),
    *("proxy.golang.org", "sum.golang.org", "index.crates.io", "static.crates.io"),
    *("rubygems.org", "index.rubygems.org", "repo.packagist.org"),
)
REDIRECTS = {"registry.npmmirror.com": "cdn.npmmirror.com"}
VARIABLES = (
    *("NPM_CONFIG_REGISTRY", "PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL", "PIP_FIND_LINKS"),
    *("UV_INDEX_URL", "UV_DEFAULT_INDEX", "MAVEN_MIRROR_URL"),
)
MAVEN_SETTINGS = ".m2/settings.xml"

_URL = re.compile(r"https?://(?:[^\s/\"'<]*@)?([\w.-]+(?::\d{1,5})?|\[[0-9a-fA-F:]+\](?::\d{1,5})?)")
_USER_IN_URL = re.compile(r"(?<=://)[^/\s]+@")
# A credential, or a place or a proxy that exists only outside.
_LEFT_OUT = re.compile(r"^[^=\n]*(_auth|password|token|secret|key|proxy|cache|prefix)[^=\n]*=.*\n?", re.I | re.M)
_PROXY = re.compile(r"^[^=\n]*proxy[^=\n]*=.*\n?", re.I | re.M)
_COMMENT = re.compile(r"^\s*[#;].*\n?", re.M)


@dataclass(frozen=True)
class RegistrySettings:
    addresses: list[str]
    files: dict[str, str]
    """By their place in the sandbox's home."""


def registry_settings(
    env: Mapping[str, str], home: Path, proxy_port: int, opened: Callable[[Path], bool]
) -> RegistrySettings:
    """A file keeps its credentials only if the user has `opened` it."""
    env = {name.upper(): value for name, value in env.items()}
    sources = {
        ".npmrc": Path(env.get("NPM_CONFIG_USERCONFIG") or home / ".npmrc"),
        ".config/pip/pip.conf": Path(env.get("PIP_CONFIG_FILE") or home / ".config/pip/pip.conf"),
        ".pip/pip.conf": home / ".pip/pip.conf",
        ".config/uv/uv.toml": home / ".config/uv/uv.toml",
        ".yarnrc": home / ".yarnrc",
    }
    files = {name: _lines(text, whole=opened(path)) for name, path in sources.items() if (text := _read(path))}
    maven = _maven(home / MAVEN_SETTINGS, whole=opened(home / MAVEN_SETTINGS))
    machine = [Path("/etc/pip.conf"), Path("/etc/npmrc"), _beside("node", "etc/npmrc")]
    texts = [*files.values(), *(_lines(_read(path), whole=False) for path in machine)]
    for settings in (maven, _maven(_beside("mvn", "conf/settings.xml"), whole=False)):
        texts += [url.text or "" for url in settings.iter("url")]
    found = [match for text in (*texts, *(env.get(name, "") for name in VARIABLES)) for match in _URL.findall(text)]
    maven.append(_maven_proxies(proxy_port))
    files[MAVEN_SETTINGS] = ElementTree.tostring(maven, encoding="unicode")
    return RegistrySettings([*PUBLIC, *found, *(REDIRECTS[host] for host in found if host in REDIRECTS)], files)


def _read(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig", errors="replace")
    except OSError:
        return ""


def _beside(program: str, relative: str) -> Path:
    return real(shutil.which(program) or os.devnull).parent.parent / relative


def _lines(text: str, *, whole: bool) -> str:
    text = _COMMENT.sub("", text)
    return _PROXY.sub("", text) if whole else _USER_IN_URL.sub("", _LEFT_OUT.sub("", text))


def _maven(path: Path, *, whole: bool) -> ElementTree.Element:
    settings = ElementTree.Element("settings")
    with suppress(OSError, ElementTree.ParseError):
        settings.extend(ElementTree.parse(path).getroot())
    for element in settings.iter():
        element.tag = element.tag.rpartition("}")[2]
    for parent in list(settings.iter()):
        for child in list(parent):
            if child.tag in ("proxies", "localRepository") or (not whole and child.tag in ("servers", "properties")):
                parent.remove(child)
            elif child.tag == "url" and not whole:
                child.text = _USER_IN_URL.sub("", child.text or "")
    return settings


def _maven_proxies(port: int) -> ElementTree.Element:
    """Maven does not look at HTTPS_PROXY."""
    proxies = "".join(
        f"<proxy><id>sandbox-{protocol}</id><protocol>{protocol}</protocol><host>127.0.0.1</host><port>{port}</port>"
        "<nonProxyHosts>localhost|127.0.0.1</nonProxyHosts></proxy>"
        for protocol in ("http", "https")
    )
    return ElementTree.fromstring(f"<proxies>{proxies}</proxies>")
