"""Reads the log of a process that failed: was it the app or the machine, and which file is to blame?"""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from ciharness.app.manifests import MANIFESTS
from ciharness.app.tree import source_files
from ciharness.errors import EnvErrorKind

_ESCAPES = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_PORT_TAKEN = re.compile(r"EADDRINUSE|Address already in use|Port \d+ (is|was) (already )?in use", re.IGNORECASE)
_MACHINE = re.compile(
    r"\b(ENOSPC|EMFILE)\b|No space left on device|Cannot allocate memory|heap out of memory"
    r"|too many (clients|connections)|Another Vite dev process|Retrying \(Retry\(",
    re.IGNORECASE,
)
_REFUSED = r"(40[1378]|429|5\d\d)"
_UNREACHED = r"(EAI_AGAIN|ECONN\w+|ENOTFOUND|E\w*TIMED?OUT|E(NET|HOST)UNREACH)"
# Each in a package manager's own words, since an app's tests may well print "Connection refused" or "429" too.
_REGISTRY_FAULTS = {
    "Maven": r"Could not transfer (artifact|metadata)|failed to transfer from \S+ during a previous attempt",
    "Maven's and Gradle's wrappers": r"(wget|curl): Failed to fetch |at org\.(gradle|apache\.maven)\.wrapper\.\w*Down",
    "Gradle": r"Could not (GET|HEAD) '",
    "npm": rf"npm (error|ERR!) (network|code (E{_REFUSED}|{_UNREACHED}|ENOTCACHED|FETCH_ERROR|\w*CERT\w*))",
    "pnpm": rf"ERR_PNPM_(FETCH_{_REFUSED}|META_FETCH_FAIL)",
    "Yarn": rf'Request failed \\?"{_REFUSED}|trouble with your network connection'
    rf"|YN0035:.*Response Code: {_REFUSED}|YN0001:.*RequestError",
    "Bun": rf"error: GET https?://\S+ - {_REFUSED}|error: \w+ downloading (package manifest|tarball)",
    "Corepack": r"when performing the request to https?://",
    "pip": rf"Could not fetch URL \S+ (?!404 )|HTTP error {_REFUSED} while getting|Retrying \(Retry\(.*/simple/"
    r"|Could not install packages due to an OSError: HTTPS?ConnectionPool|pip\._vendor\.urllib3\.exceptions",
    "uv": rf"Failed to fetch: `https?://(?!.*\n.*\(404 )|HTTP status (client|server) error \({_REFUSED} ",
    "Poetry": r"All attempts to connect to \S+ failed",
    "Go": rf"\bgo: .*(reading https?://\S+ {_REFUSED} |dial tcp|TLS handshake timeout)",
    "Cargo": r"spurious network error|failed to get successful HTTP response from",
    "Bundler": r"Bundler::(HTTPError|Fetcher::)|Could not fetch specs from|Gem::RemoteFetcher::",
    "Composer": rf"file could not be downloaded \(HTTP/\S+ {_REFUSED}|curl error \d+ while downloading",
    "NuGet": r"error NU1301",
    "Playwright": r"Error: Failed to download (Chrom|Firefox|Webkit)",
}
_REGISTRY = re.compile("|".join(_REGISTRY_FAULTS.values()))
_NETWORK = re.compile(
    r"\bE(AI_AGAIN|NOTFOUND|CONNREFUSED|CONNRESET|TIMEDOUT|(NET|HOST)UNREACH)\b"
    r"|Could not resolve (host|proxy)|dns error"
    r"|Temporary failure in name resolution|Name or service not known|Network is unreachable|Failed to connect"
    r"|Connection (refused|reset|timed out)|Read timed out|ProxyError|UnknownHostException|certificate.verify.failed"
    r"|SELF_SIGNED_CERT|Service Unavailable|Bad Gateway|Gateway Time-?out|Too Many Requests",
    re.IGNORECASE,
)
_BROKEN_BUILD = re.compile(
    r"COMPILATION ERROR|APPLICATION FAILED TO START|Application run failed|FlywayException|SyntaxError"
    r"|Error loading ASGI app"
)
_MANIFEST_FAULTS = {
    "node": r"npm (error|ERR!) (code (E404|ETARGET|ERESOLVE|EJSONPARSE|EUSAGE|EINVALID\w+)|Missing script)"
    r"|ERR_PNPM_(NO_MATCHING_VERSION|FETCH_404|OUTDATED_LOCKFILE)|ERR_INVALID_PACKAGE_CONFIG",
    "python": r"No matching distribution found|ResolutionImpossible|Invalid requirement"
    r"|No solution found when resolving",
    "java": r"Could not (resolve dependencies|find artifact)|Non-(parseable|resolvable) (parent )?POM|Malformed POM"
    r"|problems were encountered while processing the POMs",
}
_FILE_NAME = re.compile(r"(?<![\w.$+@\]-])[\w.$+@\]-]{1,200}\.[A-Za-z]{1,10}\b")
_POSITION = re.compile(r"(\?[\w=&.]*)?(:\[?\d+|\(\d+,\d+\)|: )")
_FAULT_WORDS = re.compile(r"error|fail|cannot|could not|unable|exception|\bfile: ", re.IGNORECASE)
_HARMLESS = re.compile(r"\bwarn(ing)?\b(?![./])|\wWarning: |^> |\"[A-Z]+ /\S* HTTP|\.main\(", re.IGNORECASE)
_JAVA_CLASS = re.compile(
    r"(?:constructor|method \w+|Field \w+) in ([\w.]+)[\w$]* required"
    r"|\bat ([\w.]+?)(?:\$[\w$]*)?\.(?!main\()[\w$<>]+\(\w+\.(?:java|kt):\d+\)"
    r"|(?:/classes/|class path resource \[)([\w/]+)[\w$]*\.class"
)


def plain(log: str) -> str:
    return _ESCAPES.sub("", log)


def registry_failed(log: str) -> bool:
    """Whether a package manager could not reach its registry, or was turned away. No change to the app mends that."""
    return bool(_REGISTRY.search(plain(log)))


def download_failed(log: str, *, installing: bool) -> bool:
    """An install has no other business on the network, so there any client's complaint counts."""
    return registry_failed(log) or (installing and bool(_NETWORK.search(log)))


def may_hide_a_refusal(log: str) -> bool:
    """Unless it is verbose, pip says the same of a misspelt package and of a registry that answers 429 or 503."""
    return "(from versions: none)" in log and not registry_failed(log)


def classify(
    log: str, status: int | None, root: Path, cwd: str, *, installing: bool
) -> tuple[EnvErrorKind, str | None]:
    """The kind of a failure and its root-cause file. `status` is None for a process that still runs."""
    log = plain(log)
    if _PORT_TAKEN.search(log):
        return "port-conflict", None
    killed_or_absent = status in (-9, -15, 126, 127, 137, 143)
    surroundings = _MACHINE.search(log) or download_failed(log, installing=installing)
    if killed_or_absent or status == 0 or surroundings:
        return "stack-not-ready", None
    blamed = root_cause(log, root, cwd)
    if blamed or installing or _BROKEN_BUILD.search(log):
        return "build-failed", blamed
    return "stack-not-ready", None


def root_cause(text: str, root: Path, cwd: str) -> str | None:
    """The app's file that a compiler's message, a traceback or a failed migration blames, relative to `root`."""
    lines = [line[:2000] for line in unquote(plain(text)).splitlines()]
    app = _AppFiles(root, cwd)
    for suspects in (_manifest, _migration, _python_frames, _java_classes, _named_files):
        for file in suspects(lines, app):
            return file.relative_to(app.root).as_posix()
    return None


class _AppFiles:
    """Paths may hold spaces, so they are not cut out of a line: the app's own files are looked for in it."""

    def __init__(self, root: Path, cwd: str) -> None:
        self.root = root.resolve()
        self.cwd = (self.root / cwd).resolve()
        self._given = root.absolute()
        self._by_name: dict[str, list[Path]] = {}
        for file in sorted(source_files(self.root), key=lambda file: not file.is_relative_to(self.cwd)):
            if names := _FILE_NAME.findall(file.name):
                self._by_name.setdefault(names[-1], []).append(file)

    def ending_in(self, tail: str) -> list[Path]:
        return [file for file in self._by_name.get(Path(tail).name, []) if file.as_posix().endswith(f"/{tail}")]

    def mentioned(self, line: str) -> Iterator[tuple[Path, str]]:
        """Each file that the line names, with the rest of the line."""
        for match in _FILE_NAME.finditer(line):
            before = line[: match.end()]
            for file in self._by_name.get(match[0], []):
                if self._ends_in(before, file):
                    yield file, line[match.end() :]
                    break

    def _ends_in(self, text: str, file: Path) -> bool:
        inside = file.relative_to(self.root)
        if text.endswith((str(file), str(self._given / inside))):
            return True
        return any(
            re.search(rf"(^|[\s\"'`(\[]|:\d+(?=/))(\./|/)?{re.escape(relative)}$", text)
            for relative in (os.path.relpath(file, self.cwd), str(inside))
        )


def _manifest(lines: list[str], app: _AppFiles) -> Iterator[Path]:
    for toolchain, fault in _MANIFEST_FAULTS.items():
        if any(re.search(fault, line) for line in lines):
            yield from (file for name in MANIFESTS[toolchain] for file in app.ending_in(name))


def _migration(lines: list[str], app: _AppFiles) -> Iterator[Path]:
    """Flyway names the script, but by its copy among the built classes."""
    for line in reversed(lines):
        if _FAULT_WORDS.search(line) or line.startswith(("Location", "-> ")):
            yield from (
                file for name in _FILE_NAME.findall(line) if name.endswith(".sql") for file in app.ending_in(name)
            )


def _python_frames(lines: list[str], app: _AppFiles) -> Iterator[Path]:
    """The innermost frame of the app's own, in the last traceback."""
    for line in reversed(lines):
        if re.search(r'File ".+", line \d+', line):
            yield from (file for file, _ in app.mentioned(line))
    for line in lines:
        if match := re.search(r'Error loading ASGI app.* module "([\w.]+)"', line):
            yield from app.ending_in(match[1].replace(".", "/") + ".py")


def _java_classes(lines: list[str], app: _AppFiles) -> Iterator[Path]:
    """The first class of the app's own under the last `Caused by`. Every trace ends in `main`, which says nothing."""
    for cause in reversed(re.split(r"^Caused by: ", "\n".join(lines), flags=re.MULTILINE)):
        for match in _JAVA_CLASS.finditer(cause):
            name = (match[1] or match[2] or match[3]).replace(".", "/")
            yield from app.ending_in(f"{name}.java") + app.ending_in(f"{name}.kt")


def _named_files(lines: list[str], app: _AppFiles) -> Iterator[Path]:
    """Compilers, Vite and Node name the culprit first."""
    for line in lines:
        if _HARMLESS.search(line):
            continue
        # In "cannot resolve X from Y", the fault is Y's.
        for file, rest in app.mentioned(re.sub(r'resolve import "[^"]*"', "", line)):
            if _POSITION.match(rest) or _FAULT_WORDS.search(line):
                yield file
