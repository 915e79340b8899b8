"""The files in which an app names its packages."""

import posixpath
from collections.abc import Iterable

MANIFESTS = {
    "node": ("package.json",),
    "java": ("pom.xml", "build.gradle", "build.gradle.kts"),
    "python": ("requirements.txt", "pyproject.toml", "setup.py", "Pipfile"),
    "go": ("go.mod",),
    "rust": ("Cargo.toml",),
    "php": ("composer.json",),
    "ruby": ("Gemfile",),
}
"""By toolchain."""

INSTALL_INPUTS = (
    *(name for names in MANIFESTS.values() for name in names),
    *("package-lock.json", "npm-shrinkwrap.json", "pnpm-*.yaml", ".npmrc", "*.lock", "*.lockb", "go.sum"),
    *("requirements*.txt", "constraints*.txt", "setup.cfg", "*.gradle", "*.gradle.kts"),
)
"""Patterns of all that decides what gets installed: the manifests, their lock files and their settings."""


def toolchains_of(paths: Iterable[str]) -> list[str]:
    names = set(map(posixpath.basename, paths))
    return [toolchain for toolchain, manifests in MANIFESTS.items() if names.intersection(manifests)]
