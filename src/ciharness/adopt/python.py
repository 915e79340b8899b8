"""Django and FastAPI."""

import posixpath
import re
import shlex
import shutil
from pathlib import Path
from string import Template

from ciharness.adopt.database import connect, engine_of
from ciharness.adopt.folder import Folder, Part
from ciharness.adopt.interpreter import interpreter
from ciharness.messages import message

# Not `.venv`, which is the user's own.
VENV = ".venv-ciharness"
PYTHON = f"{VENV}/bin/python"
PYTEST = f'{PYTHON} -m pytest --quiet --junitxml "$JUNIT_DIR/backend.xml"'
REQUIREMENTS = ("requirements.txt", "requirements/dev.txt", "requirements/local.txt", "requirements/base.txt")
SETTINGS_MODULE = "ciharness_settings"
DJANGO_SETTINGS = Path(__file__).with_name("django_settings.txt")
ADMIN = {"username": "admin", "password": "only-for-the-gate"}


def read(folder: Folder) -> Part | None:
    dependencies = folder.read("requirements*.txt", "requirements/*.txt", "pyproject.toml")
    if folder.has("manage.py") and "django" in folder.read("manage.py").lower():
        return _django(folder, dependencies)
    return (
        _fastapi(folder, dependencies) if re.search(r"(?im)^[\s\"']*fastapi\b|[\"']fastapi\b", dependencies) else None
    )


def _part(framework: str, folder: Folder, run: str, *tools: str) -> Part:
    python, pip = interpreter(folder), f"{PYTHON} -m pip install --quiet"
    steps = [f"{python} -m venv {VENV}", f"echo '*' > {VENV}/.gitignore"]
    if folder.has("pyproject.toml") and folder.nearest("uv.lock"):
        sync = f'UV_PROJECT_ENVIRONMENT="$PWD/{VENV}" {VENV}/bin/uv sync --quiet --frozen --inexact --python {PYTHON}'
        steps += [f"{pip} uv", sync]
        own = []
    elif requirements := folder.first(*REQUIREMENTS, "../requirements.txt"):
        own = ["-r", requirements]
    else:
        own = ["-e", "."] if folder.has("pyproject.toml") else []
    setup = " && ".join([*steps, f"{pip} {shlex.join([*own, *tools])}"])
    part = Part(framework, "backend", folder, {"cwd": folder.cwd, "setup": setup, "run": run, "keep": [VENV]})
    if not shutil.which(python):
        part.remarks.append(message("adopt.no_python", program=python))
    return part


def _django(folder: Folder, dependencies: str) -> Part:
    manage = f"{PYTHON} manage.py"
    steps = [f"{manage} migrate --no-input", f"{manage} runserver 127.0.0.1:$PORT --noreload"]
    part = _part("Django", folder, "", "pytest-django", "dj-database-url")
    part.engine = "postgres" if any(folder.search(r"django\.contrib\.postgres", ".py")) else "sqlite"
    part.process["env"] = {"DJANGO_SETTINGS_MODULE": SETTINGS_MODULE}
    part.tests = {"cwd": folder.cwd, "run": f"{PYTEST} -o 'python_files=tests.py test*.py *_tests.py'"}
    if login := _django_login(folder):
        variables = f"DJANGO_SUPERUSER_USERNAME={ADMIN['username']} DJANGO_SUPERUSER_PASSWORD={ADMIN['password']}"
        steps.insert(1, f"{variables} {manage} createsuperuser --no-input --email admin@example.com")
        by_email = any(folder.search(r"""USERNAME_FIELD\s*=\s*['"]email""", ".py"))
        account = ADMIN | ({"username": "admin@example.com"} if by_email else {})
        part.more = {"accounts": {"admin": account}, "login": {"form": {"route": login}}}
    part.process["run"] = " && ".join(steps)
    folders = {posixpath.dirname(name) for name in folder.files if re.search(r"(^|/)migrations/\d{4}_\w+\.py$", name)}
    part.migrations = folder.from_root(folders.pop()) if len(folders) == 1 else None
    if settings := re.search(r"""DJANGO_SETTINGS_MODULE['"]\s*,\s*['"]([\w.]+)""", folder.read("manage.py")):
        text = Template(DJANGO_SETTINGS.read_text(encoding="utf-8")).substitute(settings=settings[1])
        part.files[folder.from_root(f"{SETTINGS_MODULE}.py")] = text
        connect(part, dependencies, ["DATABASE_URL"])
    else:
        part.unsure = message("adopt.no_settings")
    return part


def _django_login(folder: Folder) -> str | None:
    """The route of the login form, if the app has one."""
    patterns = {
        r"""^LOGIN_URL\s*=\s*['"]/([\w/-]*)['"]""": "",
        r"""path\(\s*r?['"]\^?([\w/-]*)['"],\s*include\(\s*['"](?:django\.contrib\.auth|allauth)\.urls""": "login/",
        r"""path\(\s*['"]([\w/-]*)['"],\s*[\w.]*LoginView""": "",
        r"""path\(\s*['"]([\w/-]*)['"],\s*admin\.site\.urls""": "login/",
    }
    routes = (f"/{match[1]}{end}" for pattern, end in patterns.items() for _, match in folder.search(pattern, ".py"))
    return next(routes, None)


def _fastapi(folder: Folder, dependencies: str) -> Part:
    found = next(folder.search(r"^(\w+)(?:\s*:\s*\w+)?\s*=\s*(?:(?:fastapi\.)?FastAPI|create_app)\(", ".py"), None)
    module, name = (found[0].removesuffix(".py").removeprefix("src/"), found[1][1]) if found else ("main", "app")
    source = " --app-dir src" if found and found[0].startswith("src/") else ""
    target = shlex.quote(f"{module.replace('/', '.')}:{name}")
    run = f"{PYTHON} -m uvicorn {target}{source} --host 127.0.0.1 --port $PORT"
    part = _part("FastAPI", folder, run, "uvicorn", "pytest")
    # As `fastapi dev` sets it. Without it an app that serves its built front end refuses to start before a build.
    part.process["env"] = {"FASTAPI_ENV": "development"}
    if any(folder.search(r"\.frontend\(", ".py")) and not any(folder.search(r"docs_url|openapi_url\s*=\s*None", ".py")):
        part.process["ready"] = "/docs"  # Until then its first page fails, too.
    part.tests = {"cwd": folder.cwd, "run": PYTEST} if folder.first("tests", "app/tests") else None
    uses_sqlite = any(folder.search(r"sqlite(?:\+\w+)?://|import sqlite3", ".py"))
    part.engine = engine_of(dependencies) or ("sqlite" if uses_sqlite else None)
    prepare = f"{PYTHON} -m alembic upgrade head" if folder.has("alembic.ini") else None
    if script := folder.first("prestart.sh", "scripts/prestart.sh"):
        prepare = f'PATH="$PWD/{VENV}/bin:$PATH" bash {script}'
    for command in filter(None, (part.process, part.tests) if prepare else ()):
        command["run"] = f"{prepare} && {command['run']}"
    versions = (posixpath.dirname(file) for file in folder.files if re.search(r"(^|/)versions/[^/]+\.py$", file))
    part.migrations = next(map(folder.from_root, versions), None)
    # A field of pydantic's settings is a variable too, in either case.
    reads = r"""(?:environ(?:\.get\(|\[)|getenv\()\s*['"](\w+)|^ {4}(\w+)\s*:\s*[\w\[]"""
    variables = ((match[1] or match[2]).upper() for _, match in folder.search(reads, ".py"))
    driver = next(folder.search(r"\b((?:postgresql|mysql|sqlite)\+\w+)", ".py"), None)
    connect(part, dependencies, variables, f"{driver[1][1]}:${{DATABASE_URL#*:}}" if driver else "$DATABASE_URL")
    if not found:
        part.unsure = message("adopt.no_entry")
    return part
