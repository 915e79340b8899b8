"""Where this machine keeps the programs that a build needs, wherever they were installed."""

import os
import re
import site
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import ciharness
from ciharness.sandbox.mounts import real

PROGRAMS = (
    *("python3", "python", "uv", "poetry", "node", "npm", "pnpm", "yarn", "bun", "java", "javac", "mvn", "gradle"),
    *("go", "cargo", "ruby", "bundle", "php", "composer", "dotnet", "git", "claude", "codex"),
    *("chromium-headless-shell", "chrome-headless-shell", "chromium", "google-chrome", "chrome"),
)
PATH_VARIABLES = (
    *("LD_LIBRARY_PATH", "JAVA_HOME", "MAVEN_HOME", "M2_HOME", "PLAYWRIGHT_BROWSERS_PATH", "PIP_FIND_LINKS"),
    *("SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "NODE_EXTRA_CA_CERTS", "GIT_SSL_CAINFO"),
    *("PIP_CERT", "NPM_CONFIG_CAFILE"),
)
IN_HOME = (
    *(".rustup", ".tool-versions", ".config/mise", ".local/share/mise/installs", ".local/share/uv/python"),
    *(".local/share/fonts", ".fonts"),
)
SHARED_PREFIXES = (".local", ".cargo", ".config", ".cache", ".local/share")
"""Folders of a home that hold programs, and credentials or documents beside them."""
_LONGEST_CHAIN = 20


def harness_paths() -> list[Path]:
    """Our own Python, for the launcher and for an agent that runs the gate."""
    packages = [*site.getsitepackages(), *([site.getusersitepackages()] if site.ENABLE_USER_SITE else [])]
    return [Path(path) for path in (sys.prefix, sys.base_prefix, sys.executable, *packages, *ciharness.__path__)]


def toolchain_paths(env: Mapping[str, str], home: Path, private: Sequence[Path]) -> list[Path]:
    """None of them is, or holds, the home or a `private` folder."""
    wide = _wide_folders(home, private)
    folders = [Path(entry) for entry in env.get("PATH", "").split(os.pathsep) if entry.startswith("/")]
    programs = [folder / name for folder in folders for name in PROGRAMS if os.access(folder / name, os.X_OK)]
    programs += [Path(path) for path in (env.get("CIHARNESS_BROWSER"), sys.executable) if path]
    named = [part for name in PATH_VARIABLES for part in re.split(r"(?:[\s:]|^)(?=/)", env.get(name, ""))]
    cache = Path(env.get("XDG_CACHE_HOME") or home / ".cache")
    paths = [
        *harness_paths(),
        *folders,
        *(path for program in programs for link in _chain(program) for path in _installation(link, wide)),
        *(Path(part) for part in named if part.startswith("/")),
        *(home / name for name in IN_HOME),
        cache / "ms-playwright",
    ]
    found = {path for path in paths if path.is_absolute() and real(path) not in wide}
    return sorted(found, key=lambda path: (len(path.parts), path))


def installation_of(program: Path) -> list[Path]:
    """A script that lies among other files comes alone."""
    wide = _wide_folders(Path(os.environ.get("HOME") or "/"), [Path.cwd()])
    packaged = [link for link in _chain(program) if "node_modules" in link.parts or _is_in_venv(link)]
    return [*(path for link in packaged for path in _installation(link, wide) if real(path) not in wide), program]


def _is_in_venv(program: Path) -> bool:
    return os.access(program.parent.parent / "pyvenv.cfg", os.F_OK)


def _wide_folders(home: Path, private: Sequence[Path]) -> set[Path]:
    wide = {folder for path in (home, *private) for folder in (real(path), *real(path).parents)}
    return wide | {real(home / name) for name in SHARED_PREFIXES} | {Path("/tmp"), Path("/var"), Path("/run")}


def _chain(program: Path) -> Iterator[Path]:
    """The program, and each place that its links lead through."""
    for _ in range(_LONGEST_CHAIN):
        yield program
        if not os.path.islink(program):  # noqa: PTH114 (Path's raises where we may not look)
            return
        program = Path(os.path.normpath(real(program.parent) / program.readlink()))


def _installation(program: Path, wide: set[Path]) -> list[Path]:
    if "node_modules" in program.parts:
        return [Path(*program.parts[: program.parts.index("node_modules") + 1])]
    folder = program.parent
    if folder.name not in ("bin", "shims"):
        return [program if real(folder) in wide else folder]
    # A project's own `bin` is no reason to show the project.
    shared = real(folder.parent) in wide or (folder.name == "bin" and os.access(folder.parent / ".git", os.F_OK))
    return [folder, folder.parent / "lib"] if shared else [folder.parent]
