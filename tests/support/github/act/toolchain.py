"""The Python and npm that jobs find, on which repeated installs cost next to nothing.

`python -m venv` in one of an action's own steps yields an environment where the project is already installed, once
for the whole test, and `pip install` does nothing. Anywhere else it yields one that already sees the app's
requirements (without their console scripts), so that a real pip finds them satisfied. `npm ci` is real the first time
for a lock file, and then copies what that installed. `real_installs` turns all three off: then everything is installed
from the caches each time, which a test should do at least once.
"""

import shlex
import shutil
import subprocess
import sysconfig
import venv

from tests.support.github.act.caches import PIP

SITE = sysconfig.get_path("purelib", "venv", {"base": "."})
PYTHON = """#!/bin/sh
if [ "$1 $2" = "-m venv" ]; then
    for target; do :; done
    if [ -n "$GITHUB_ACTION_PATH" ]; then
        mkdir -p "$(dirname "$target")" && rm -rf "$target" && exec ln -sfn {installed} "$target"
    fi
    {python} "$@" --without-pip || exit
    echo {app_site} > "$target/{site}/shared.pth"
    exec cp {pip} "$target/bin/pip"
fi
[ "$1 $2 $3 $4" = "-I -m pip --python" ] && [ -n "$GITHUB_ACTION_PATH" ] && exit
exec {python} "$@"
"""
NPM = """#!/bin/sh
[ "$1" = ci ] && [ -f package-lock.json ] || exec {npm} "$@"
kept={folder}/modules-$(echo "$@" | cat - package.json package-lock.json | sha256sum | cut -c1-16)
[ -d "$kept" ] && rm -rf node_modules && exec cp -a "$kept" node_modules
{npm} "$@" || exit
cp -a node_modules "$kept.$$" 2>/dev/null && mv -T "$kept.$$" "$kept" 2>/dev/null || rm -rf "$kept.$$"
"""
PIP_SCRIPT = '#!/bin/sh\nexec "$(dirname "$0")/python" -m pip "$@"\n'


def make(folder, caches, export, *, real_installs):
    """Returns the folder to put first on PATH."""
    base = _environment(folder / "base", caches.app_site if not real_installs else None)
    if real_installs:
        subprocess.run([base / "python", "-m", "ensurepip"], check=True, stdout=subprocess.DEVNULL)
        return base
    installed = _environment(folder / "installed", caches.project_site)
    install = [*PIP, "--python", installed / "python", "install", "--no-deps", export]
    subprocess.run(install, env={"PATH": str(base), **caches.env}, check=True)
    (installed.parent / SITE / "pip.py").write_text("", encoding="utf-8")
    paths = {"python": base / "python", "pip": base / "pip", "installed": installed.parent, "app_site": caches.app_site}
    script = PYTHON.format(site=SITE, **{key: shlex.quote(str(path)) for key, path in paths.items()})
    for name in ("python", "python3"):
        _script(folder / "bin" / name, script)
    _script(folder / "bin" / "pip", PIP_SCRIPT)
    _script(folder / "bin" / "npm", NPM.format(npm=shlex.quote(shutil.which("npm")), folder=shlex.quote(str(folder))))
    return folder / "bin"


def _environment(folder, shared_site):
    venv.create(folder, symlinks=True)
    if shared_site:
        (folder / SITE / "shared.pth").write_text(f"{shared_site}\n", encoding="utf-8")
    _script(folder / "bin" / "pip", PIP_SCRIPT)
    return folder / "bin"


def _script(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(text, encoding="utf-8")
    path.chmod(0o755)
