"""The registries that the package managers are set to, and their settings as a sandbox gets them."""

import configparser
import json
import os
import re
import shutil
import tomllib
from collections.abc import Callable, Iterator, Mapping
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
    *("binaries.prisma.sh", "services.gradle.org", "downloads.gradle.org"),
)
REDIRECTS = {"registry.npmmirror.com": "cdn.npmmirror.com"}
VARIABLES = (
    *("NPM_CONFIG_REGISTRY", "PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL", "PIP_FIND_LINKS"),
    *("UV_INDEX_URL", "UV_DEFAULT_INDEX", "MAVEN_MIRROR_URL"),
)
MAVEN_SETTINGS = ".m2/settings.xml"

_URL = re.compile(r"https?://(?:[^\s/\"'<]*@)?([\w.-]+(?::\d{1,5})?|\[[0-9a-fA-F:]+\](?::\d{1,5})?)")
_USER_IN_URL = re.compile(r"(?<=://)[^/\s]+@")
# The settings that are copied. The rest may be a credential, or a place or a proxy that exists only outside.
_NPM_SETTING = re.compile(
    r"""\s*"?(?:(?:@[\w.-]+:)?registry|[\w-]+[_-](?:mirror|binary[_-](?:site|host))|disturl|nodedir|cafile|ca(?:\[\])?
    |strict-ssl|replace-registry-host|omit-lockfile-registry-resolved|(?:prefer-)?offline|fetch-[a-z-]+|maxsockets
    |network-timeout|legacy-peer-deps|engine-strict|ignore-engines|ignore-scripts|min-release-age|before|save-exact
    |audit|fund|update-notifier|yes)"?[\s=]""",
    re.VERBOSE | re.IGNORECASE,
)
_PYTHON_SETTINGS = {
    *("index-url", "extra-index-url", "find-links", "no-index", "trusted-host", "cert", "timeout", "default-timeout"),
    *("retries", "prefer-binary", "only-binary", "no-binary", "break-system-packages", "disable-pip-version-check"),
    *("index-strategy", "allow-insecure-host", "native-tls", "exclude-newer", "python-install-mirror"),
    *("name", "url", "default", "explicit"),  # of an index of uv's
}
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
    files = {name: text for name, path in sources.items() if (text := _copy(path, name, whole=opened(path)))}
    maven = _maven(home / MAVEN_SETTINGS, whole=opened(home / MAVEN_SETTINGS))
    machine = [Path("/etc/pip.conf"), Path("/etc/npmrc"), _beside("node", "etc/npmrc")]
    texts = [*files.values(), *(_copy(path, path.name, whole=False) for path in machine)]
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


def _copy(path: Path, name: str, *, whole: bool) -> str:
    text = _COMMENT.sub("", _read(path))
    if whole:
        return _PROXY.sub("", text)
    allowed = {".conf": _pip_lines, ".toml": _uv_lines}.get(Path(name).suffix, _npm_lines)
    with suppress(configparser.Error, tomllib.TOMLDecodeError):
        return _USER_IN_URL.sub("", "".join(f"{line}\n" for line in allowed(text)))
    return ""


def _npm_lines(text: str) -> Iterator[str]:
    """Or Yarn's, which have a space for the `=`."""
    return filter(_NPM_SETTING.match, text.splitlines())


def _pip_lines(text: str) -> Iterator[str]:
    sections = configparser.RawConfigParser(strict=False)
    sections.read_string(text)
    for section in sections.sections():
        yield f"[{section}]"
        for key, value in sections.items(section):
            if key.replace("_", "-") in _PYTHON_SETTINGS:
                yield f"{key} = " + value.replace("\n", "\n    ")


def _uv_lines(text: str) -> Iterator[str]:
    top = tomllib.loads(text)
    for heading, table in [("", top), ("[pip]", top.get("pip", {})), *(("[[index]]", i) for i in top.get("index", []))]:
        yield heading
        if isinstance(table, dict):
            yield from (f"{key} = {json.dumps(table[key], default=str)}" for key in table if key in _PYTHON_SETTINGS)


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
