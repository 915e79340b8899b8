"""Vite, Next.js and Express."""

import json
import re
import shlex
from typing import Any

from ciharness.adopt.database import connect, engine_of
from ciharness.adopt.folder import Folder, Part
from ciharness.errors import BadInput
from ciharness.messages import message

SOURCES = (".js", ".mjs", ".cjs", ".jsx", ".ts", ".tsx", ".vue", ".svelte", ".prisma")
INSTALLS = {
    "package-lock.json": "npm ci",
    "pnpm-lock.yaml": "npx --yes pnpm@{pnpm} install --frozen-lockfile",
    "yarn.lock": "npx --yes yarn install --frozen-lockfile",
    "bun.lock": "npx --yes bun install --frozen-lockfile",
    "bun.lockb": "npx --yes bun install --frozen-lockfile",
}
PNPM_OF_LOCK_FORMAT = {"5": "7", "6": "8", "9": "10"}
"""The newest pnpm refuses old lock files, and ignores the settings in package.json."""
# npm reads any package.json, where another manager's lock file would need that manager.
WITHOUT_LOCK = "npm install --no-package-lock"
MIGRATORS = {
    "prisma": ("npx prisma generate && npx prisma migrate deploy", "prisma/migrations"),
    "drizzle-kit": ("npx drizzle-kit migrate", "drizzle"),
    "knex": ("npx knex migrate:latest", "migrations"),
    "sequelize-cli": ("npx sequelize-cli db:migrate", "migrations"),
}
LOCAL_ADDRESS = r"https?://(?:localhost|127\.0\.0\.1):(\d{2,5})"
VITE_PORT = 5173
NEXT_AUTH_PORT = 3170
"""Not 3000, where the developer's own server may be running."""


def read(folder: Folder) -> Part | None:
    if not folder.has("package.json"):
        return None
    manifest = _manifest(folder)
    packages = {*manifest.get("dependencies", {}), *manifest.get("devDependencies", {})}
    process = {"cwd": folder.cwd, "setup": _install(folder)}
    if "next" in packages:
        part = _next(folder, packages, process)
    elif "vite" in packages and folder.has("index.html"):
        part = Part(
            "Vite", "frontend", folder, process | {"run": "npx vite --host 127.0.0.1 --port $PORT --strictPort"}
        )
    elif "express" in packages:
        part = _express(folder, manifest, process)
    else:
        return None
    if "vitest" in packages:
        run = 'npx vitest run --reporter=junit --outputFile="$JUNIT_DIR/unit.xml"'
        part.tests = {"cwd": folder.cwd, "run": run}
    _add_database(part, packages)
    return part


def join(front: Part, back: Part) -> None:
    """Lets a Vite app find its back end, by the variable that it reads or at the port that it names."""
    folder = front.folder
    config = folder.read("vite.config.*")
    if proxy := re.search(rf"proxy[\s\S]*?{LOCAL_ADDRESS}", config):
        if "BACKEND_URL" not in config:
            back.process["port"] = int(proxy[1])
        return
    in_source = (match for _, match in folder.search(LOCAL_ADDRESS, *SOURCES))
    named = re.search(rf"^VITE_\w+=\W?{LOCAL_ADDRESS}", folder.read(".env", ".env.dev*"), re.MULTILINE)
    own = re.search(r"\bport:\s*(\d+)", config)
    own_port = int(own[1]) if own else VITE_PORT
    address = named or next((match for match in in_source if int(match[1]) != own_port), None)
    if address:
        back.process["port"] = int(address[1])
    elif variable := next(folder.search(r"import\.meta\.env\.(VITE_\w*(?:API|BACKEND)\w*)", *SOURCES), None):
        front.process["run"] = f'{variable[1][1]}="$BACKEND_URL" {front.process["run"]}'
    else:
        return
    # The back end lets in only the origin that it knows.
    front.process["port"] = own_port


def _manifest(folder: Folder) -> dict[str, Any]:
    try:
        return dict(json.loads(folder.read("package.json")))
    except (ValueError, TypeError) as error:
        cause = message("adopt.bad_manifest", file=folder.from_root("package.json"), reason=str(error))
        raise BadInput(cause, message("adopt.mend")) from error


def _install(folder: Folder) -> str:
    if not (found := folder.nearest(*INSTALLS)):
        return WITHOUT_LOCK
    top, lock = found
    named = re.search(r'"packageManager"\s*:\s*"pnpm@([\d.]+)', top.read("package.json"))
    if named or lock != "pnpm-lock.yaml":
        return INSTALLS[lock].format(pnpm=named and named[1])
    written = re.search(rb"lockfileVersion: \W?(\d+)", (top.path / lock).read_bytes())
    return INSTALLS[lock].format(pnpm=PNPM_OF_LOCK_FORMAT.get(written[1].decode() if written else "", "latest"))


def _next(folder: Folder, packages: set[str], process: dict[str, Any]) -> Part:
    run, env = "npx next dev --hostname 127.0.0.1 --port $PORT", {"NEXT_TELEMETRY_DISABLED": "1"}
    if "next-auth" in packages:
        # The names of versions 4 and 5. A `.env` names the developer's own address, where a login would then lead.
        run = f"NEXTAUTH_URL=http://localhost:$PORT AUTH_URL=http://localhost:$PORT {run}"
        # Next.js redirects 127.0.0.1 to `localhost`, without the cookie. With a pinned port the gate starts there.
        process = process | {"port": NEXT_AUTH_PORT}
        env["NEXTAUTH_SECRET"] = env["AUTH_SECRET"] = "only-for-the-gate"
    return Part("Next.js", "backend", folder, process | {"run": run, "env": env, "keep": ["node_modules", ".next"]})


def _express(folder: Folder, manifest: dict[str, Any], process: dict[str, str]) -> Part:
    scripts = manifest.get("scripts", {})
    # `start` often runs a build's output, which a fresh clone lacks.
    script = "dev" if "dev" in scripts and ("build" in scripts or "start" not in scripts) else "start"
    entry = folder.first(manifest.get("main") or "server.js", "server.js", "app.js", "index.js", "src/index.js")
    run = f"npm run {script}" if script in scripts else f"node {shlex.quote(entry or 'server.js')}"
    part = Part("Express", "backend", folder, process | {"run": run})
    if script not in scripts and not entry:
        part.unsure = message("adopt.no_entry")
    reads_port = re.search(r"process\.env\.PORT", folder.read("bin/*")) or any(folder.search(r"env\.PORT\b", *SOURCES))
    if not reads_port and (fixed := next(folder.search(r"(?i)(?:listen\(|\bport\s*=)\s*(\d{4,5})", *SOURCES), None)):
        part.process["port"] = int(fixed[1][1])
    return part


def _add_database(part: Part, packages: set[str]) -> None:
    folder, names = part.folder, " ".join(sorted(packages))
    provider = re.search(r'datasource[^}]*provider\s*=\s*"(\w+)"', folder.read("prisma/*.prisma"))
    if part.side == "backend":
        part.engine = engine_of(provider[1] if provider else names)
    for package, (command, migrations) in MIGRATORS.items():
        if part.engine and package in packages and folder.has(migrations):
            part.process["run"], part.migrations = f"{command} && {part.process['run']}", folder.from_root(migrations)
            break
    variables = (match[1] for _, match in folder.search(r"""\benv(?:\.|\[['"]|\(['"])(\w+)""", *SOURCES))
    as_file = provider and part.engine == "sqlite"
    if part.side == "backend":
        connect(part, names, variables, "file:$CIHARNESS_DB_NAME" if as_file else "$DATABASE_URL")
