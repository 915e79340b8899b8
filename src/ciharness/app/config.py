"""Loads the app file, and checks that its parts agree with each other and with the folder it lies in."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from ciharness.errors import BadInput
from ciharness.messages import message
from ciharness.model.app_file import AppFile, BrowserSuite, Database, Process, Scope, Suite
from ciharness.sandbox.mounts import real
from ciharness.sandbox.seam import current
from ciharness.system.yaml_file import KeyPath, Problem, read_document, suggest

RESERVED_VARIABLES = frozenset(
    {"PORT", "BACKEND_URL", "DATABASE_URL", "BASE_URL", "JUNIT_DIR"}
    | {"JDBC_DATABASE_URL", "JDBC_DATABASE_USERNAME", "JDBC_DATABASE_PASSWORD"}
)
_URL_SCHEMES = {"sqlite": ("sqlite",), "postgres": ("postgresql", "postgres"), "mysql": ("mysql",)}


def load_app(path: Path) -> AppFile:
    if not os.path.lexists(path):
        raise BadInput(*_fault("absent", path=str(path)))
    document = read_document(AppFile, path)
    for problem in _problems(document.record, path.parent):
        raise document.refusal(*problem)
    return document.record


def _fault(key: str, **values: str) -> tuple[str, str]:
    """The cause and the next step."""
    return message(f"app_file.{key}.cause", **values), message(f"app_file.{key}.next", **values)


def _problems(app: AppFile, root: Path) -> Iterator[Problem]:
    if not app.backend and not app.frontend:
        yield (), *_fault("no_process")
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
        yield ("login",), *_fault("two_logins")
    if app.login and not app.accounts:
        yield ("login",), *_fault("no_accounts")
    for feature, scope in app.features.items():
        yield from _routes(scope, ("features", feature))
        yield from _accounts(scope, app, ("features", feature))
        yield from _tables(scope, app, ("features", feature))


def _command(part: Process | Suite, root: Path, at: KeyPath) -> Iterator[Problem]:
    if not part.run.strip():
        yield (*at, "run"), *_fault("no_command")
    if not os.path.isdir(root / part.cwd):  # noqa: PTH112 - unlike Path.is_dir, it never raises
        yield (*at, "cwd"), *_fault("no_folder", value=repr(part.cwd))
    yield from _in_the_tree(part.cwd, root, (*at, "cwd"))


def _in_the_tree(folder: str, root: Path, at: KeyPath, start: str = ".") -> Iterator[Problem]:
    """In a build we look through these folders from outside the sandbox."""
    if current().confines and not real(root / start / folder).is_relative_to(real(root)):
        yield at, *_fault("out_of_tree", value=repr(folder))


def _process(process: Process, root: Path, at: KeyPath) -> Iterator[Problem]:
    yield from _command(process, root, at)
    yield from _variables(process.env, (*at, "env"))
    if not re.fullmatch(r"/\S*", process.ready):
        yield (*at, "ready"), *_fault("no_path", value=repr(process.ready))
    for index, folder in enumerate(process.keep):
        yield from _inside(folder, (*at, "keep", index))


def _suite(suite: Suite, root: Path, at: KeyPath) -> Iterator[Problem]:
    yield from _command(suite, root, at)
    if isinstance(suite, BrowserSuite):
        yield from _in_the_tree(suite.specs, root, (*at, "specs"), start=suite.cwd)
    if suite.reports is not None:
        yield from _inside(suite.reports, (*at, "reports"))
        if any("**" in part and part != "**" for part in Path(suite.reports).parts):
            yield (*at, "reports"), *_fault("stars")


def _inside(path: str, at: KeyPath) -> Iterator[Problem]:
    if Path(path).is_absolute() or ".." in Path(path).parts or not Path(path).parts:
        yield at, *_fault("outside", value=repr(path))


def _variables(variables: dict[str, str], at: KeyPath) -> Iterator[Problem]:
    for name in variables:
        if name in RESERVED_VARIABLES:
            yield (*at, name), *_fault("reserved")
        if not re.fullmatch(r"[^=\s]+", name):
            yield (*at, name), *_fault("no_variable")


def _database(database: Database, root: Path) -> Iterator[Problem]:
    schemes = _URL_SCHEMES[database.engine]
    if database.url is not None and not re.match(rf"({'|'.join(schemes)})(\+\w+)?://", database.url):
        yield ("database", "url"), *_fault("no_url", engine=database.engine, scheme=schemes[0])
    for name, values in database.values.items():
        yield from _column_name(name, ("database", "values", name))
        if not values:
            yield ("database", "values", name), *_fault("no_values")
    for name, target in database.relations.items():
        yield from _column_name(name, ("database", "relations", name))
        yield from _column_name(target, ("database", "relations", name))
    for index, script in enumerate(database.seed):
        if not os.path.isfile(root / script):  # noqa: PTH113 - unlike Path.is_file, it never raises
            yield ("database", "seed", index), *_fault("no_file", value=repr(script))


def _column_name(name: str, at: KeyPath) -> Iterator[Problem]:
    if not re.fullmatch(r"[^.]+\.[^.]+", name):
        yield at, *_fault("no_column", value=repr(name))


def _routes(scope: Scope, at: KeyPath) -> Iterator[Problem]:
    for index, route in enumerate(scope.routes):
        if route in scope.routes[:index]:
            yield (*at, "routes", index), *_fault("route_twice", route=route)
        if route.startswith("//") or re.search(r"[\s，]", route):
            yield (*at, "routes", index), *_fault("no_route", value=repr(route))
    for key, routes in (("shows", scope.shows), ("accounts", scope.accounts), ("denies", scope.denies)):
        for route in routes:
            if route not in scope.routes:
                yield (*at, key, route), message("app_file.foreign_route"), suggest(route, scope.routes)


def _accounts(scope: Scope, app: AppFile, at: KeyPath) -> Iterator[Problem]:
    named: list[tuple[KeyPath, str]] = [(("account",), scope.account)] if scope.account is not None else []
    named += [(("accounts", route), name) for route, name in scope.accounts.items()]
    named += [(("denies", route, i), name) for route, names in scope.denies.items() for i, name in enumerate(names)]
    for key, name in named:
        if name not in app.accounts:
            yield (*at, *key), message("app_file.no_account", name=repr(name)), suggest(name, app.accounts)
    for route, names in scope.denies.items():
        opener = scope.accounts.get(route) or scope.account or next(iter(app.accounts), None)
        if opener in names:
            yield (*at, "denies", route), *_fault("opens_and_denied", name=repr(opener))


def _tables(scope: Scope, app: AppFile, at: KeyPath) -> Iterator[Problem]:
    for route, columns in scope.shows.items():
        if columns and not app.database:
            yield (*at, "shows", route), *_fault("shows_no_database")
        for index, name in enumerate(columns):
            yield from _column_name(name, (*at, "shows", route, index))
    for index, duty in enumerate(scope.controls):
        if (duty.writes or duty.deletes) and not app.database:
            yield (*at, "controls", index), *_fault("duty_no_database")
