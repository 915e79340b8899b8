"""Which Python an app needs."""

import re
import subprocess

from packaging.specifiers import InvalidSpecifier, SpecifierSet

from ciharness.adopt.folder import Folder

MINORS = range(8, 40)


def interpreter(folder: Folder) -> str:
    """`python3`, unless `requires-python` refuses it. Then the version in `.python-version`, or the oldest allowed."""
    required = re.search(r"""(?m)^requires-python\s*=\s*['"]([^'"]+)""", folder.read("pyproject.toml"))
    try:
        allowed = SpecifierSet(required[1] if required else "")
    except InvalidSpecifier:
        return "python3"  # The install says what is wrong with it.
    if not required or allowed.contains(_default_version(), prereleases=True):
        return "python3"
    pin = folder.nearest(".python-version")
    pinned = re.findall(r"\b3\.(\d+)", pin[0].read(pin[1])) if pin else []
    fitting = (m for m in [*pinned, *MINORS] if any(f"3.{m}.{patch}" in allowed for patch in range(40)))
    return next((f"python3.{minor}" for minor in fitting), "python3")


def _default_version() -> str:
    said = subprocess.run("python3 --version", shell=True, capture_output=True, encoding="utf-8", check=False).stdout
    return next(iter(re.findall(r"\d+\.\d+\.\d+", said)), "0")
