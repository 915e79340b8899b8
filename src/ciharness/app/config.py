"""Loads the app file, and checks that its parts agree with each other and with the folder it lies in."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from ciharness.errors import BadInput
from ciharness.model.app_file import AppFile, Database, Process, Scope, Suite
from ciharness.system.yaml_file import KeyPath, Problem, read_document, suggest

RESERVED_VARIABLES = frozenset(
    {"PORT", "BACKEND_URL", "DATABASE_URL", "BASE_URL", "JUNIT_DIR"}
    | {"JDBC_DATABASE_URL", "JDBC_DATABASE_USERNAME", "JDBC_DATABASE_PASSWORD"}
)
_URL_SCHEMES = {"sqlite": ("sqlite",), "postgres": ("postgresql", "postgres"), "mysql": ("mysql",)}


def load_app(path: Path) -> AppFile:
    if not os.path.lexists(path):
        raise BadInput(
            f"{path}: there is no such app file.",
            "Name yours with --app, or check an app that is already running with --url.",
        )
    document = read_document(AppFile, path)
    for problem in _problems(document.record, path.parent):
        raise document.refusal(*problem)
    return document.record


def _problems(app: AppFile, root: Path) -> Iterator[Problem]:
    if not app.backend and not app.frontend:
        yield (), "the app has no process to start", "Add `backend:` or `frontend:`, with a `run` command."
    yield from _variables(app.env, ("env",))
    for side, process in (("backend", app.backend), ("frontend", app.frontend)):
        if process:
            yield from _process(process, root, (side,))
    for name, suite in app.tests:
        if suite:
            yield from _suite(suite, root, ("tests", name))
    if app.database:
        yield from _database(app.database, root)
    if app.login and app.login.form and app.login.api:
        yield ("login",), "both `form` and `api` are given", "Keep one."
    if app.login and not app.accounts:
        yield ("login",), "there is no account to log in with", "Add one under `accounts`."
    for feature, scope in app.features.items():
        yield from _routes(scope, ("features", feature))
        yield from _accounts(scope, app, ("features", feature))
        yield from _tables(scope, app, ("features", feature))


def _command(part: Process | Suite, root: Path, at: KeyPath) -> Iterator[Problem]:
    if not part.run.strip():
        yield (*at, "run"), "the command is empty", "Give a shell command."
    if not os.path.isdir(root / part.cwd):  # noqa: PTH112 - unlike Path.is_dir, it never raises
        yield (*at, "cwd"), f"there is no folder {part.cwd!r}", "Give a path relative to the app file's folder."


def _process(process: Process, root: Path, at: KeyPath) -> Iterator[Problem]:
    yield from _command(process, root, at)
    yield from _variables(process.env, (*at, "env"))
    if not re.fullmatch(r"/\S*", process.ready):
        yield (*at, "ready"), f"{process.ready!r} is not a path", "Give one such as /api/health, with no host."
    for index, folder in enumerate(process.keep):
        yield from _inside(folder, (*at, "keep", index))


def _suite(suite: Suite, root: Path, at: KeyPath) -> Iterator[Problem]:
    yield from _command(suite, root, at)
    if suite.reports is not None:
        yield from _inside(suite.reports, (*at, "reports"))
        if any("**" in part and part != "**" for part in Path(suite.reports).parts):
            yield (*at, "reports"), "`**` must stand alone between slashes", "Write it as in reports/**/*.xml."


def _inside(path: str, at: KeyPath) -> Iterator[Problem]:
    if Path(path).is_absolute() or ".." in Path(path).parts or not Path(path).parts:
        yield at, f"{path!r} does not lie under `cwd`", "Give a relative path with no `..`."


def _variables(variables: dict[str, str], at: KeyPath) -> Iterator[Problem]:
    for name in variables:
        if name in RESERVED_VARIABLES:
            yield (*at, name), "the harness sets this variable", "Remove it. Your own database goes in `database.url`."
        if not re.fullmatch(r"[^=\s]+", name):
            yield (*at, name), "this cannot be a variable's name", "Write it as `NAME: value`."


def _database(database: Database, root: Path) -> Iterator[Problem]:
    schemes = _URL_SCHEMES[database.engine]
    if database.url is not None and not re.match(rf"({'|'.join(schemes)})(\+\w+)?://", database.url):
        yield ("database", "url"), f"this is not a {database.engine} URL", f"Start it with {schemes[0]}://."
    for name, values in database.values.items():
        yield from _column_name(name, ("database", "values", name))
        if not values:
            yield ("database", "values", name), "the list is empty", "Give at least one value."
    for name, target in database.relations.items():
        yield from _column_name(name, ("database", "relations", name))
        yield from _column_name(target, ("database", "relations", name))
    for index, script in enumerate(database.seed):
        if not os.path.isfile(root / script):  # noqa: PTH113 - unlike Path.is_file, it never raises
            yield ("database", "seed", index), f"there is no file {script!r}", "Give a path relative to the app file."


def _column_name(name: str, at: KeyPath) -> Iterator[Problem]:
    if not re.fullmatch(r"[^.]+\.[^.]+", name):
        yield at, f"{name!r} does not name one column", "Write it as table.column."


def _routes(scope: Scope, at: KeyPath) -> Iterator[Problem]:
    for index, route in enumerate(scope.routes):
        if route in scope.routes[:index]:
            yield (*at, "routes", index), f"{route} is listed twice", "Keep one."
        if route.startswith("//") or re.search(r"[\s，]", route):
            yield (*at, "routes", index), f"{route!r} is not one path", "List routes as in [/orders, /customers]."
    for key, routes in (("shows", scope.shows), ("accounts", scope.accounts), ("denies", scope.denies)):
        for route in routes:
            if route not in scope.routes:
                yield (*at, key, route), "this is not one of the feature's routes", suggest(route, scope.routes)


def _accounts(scope: Scope, app: AppFile, at: KeyPath) -> Iterator[Problem]:
    named: list[tuple[KeyPath, str]] = [(("account",), scope.account)] if scope.account is not None else []
    named += [(("accounts", route), name) for route, name in scope.accounts.items()]
    named += [(("denies", route, i), name) for route, names in scope.denies.items() for i, name in enumerate(names)]
    for key, name in named:
        if name not in app.accounts:
            yield (*at, *key), f"there is no account {name!r} under `accounts`", suggest(name, app.accounts)
    for route, names in scope.denies.items():
        opener = scope.accounts.get(route) or scope.account or next(iter(app.accounts), None)
        if opener in names:
            cause = f"{opener!r} both opens this route and must be turned away"
            yield (*at, "denies", route), cause, "Name who opens it under the feature's `account` or `accounts`."


def _tables(scope: Scope, app: AppFile, at: KeyPath) -> Iterator[Problem]:
    needs_database = "Add a `database` section, or remove this."
    for route, columns in scope.shows.items():
        if columns and not app.database:
            yield (*at, "shows", route), "there is no database to take these values from", needs_database
        for index, name in enumerate(columns):
            yield from _column_name(name, (*at, "shows", route, index))
    for index, duty in enumerate(scope.controls):
        if (duty.writes or duty.deletes) and not app.database:
            yield (*at, "controls", index), "there is no database to check this control against", needs_database
