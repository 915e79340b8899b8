"""What a commit says about the app: its app file, its folders and the features of earlier builds."""

import posixpath
import re
from collections.abc import Iterator
from itertools import count

from ciharness.app.manifests import toolchains_of
from ciharness.errors import BadInput
from ciharness.flow.migration_files import migration_number
from ciharness.model.app_file import APP_FILE, AppFile
from ciharness.model.state import DOCUMENTS, Layout
from ciharness.system.git import Repository
from ciharness.system.yaml_file import parse_record

STARTERS_BACKEND_FOLDERS = ["backend", "sql", "scripts"]


def app_at(repository: Repository, tree: str) -> AppFile | None:
    """None where the file is absent or wrong. A check job is what reports that."""
    try:
        data = repository.read(tree, APP_FILE)
        return parse_record(AppFile, data, APP_FILE) if data else None
    except BadInput:
        return None


def holds_an_app(repository: Repository, tree: str) -> bool:
    paths = [path for path in repository.paths(tree) if not path.startswith(("docs/", "."))]
    return bool(toolchains_of(paths)) or any(posixpath.basename(path) in ("index.html", APP_FILE) for path in paths)


def kept_folders(app: AppFile | None) -> list[str]:
    processes = [process for process in (app.backend, app.frontend) if process] if app else []
    return [posixpath.normpath(posixpath.join(p.cwd, folder)) for p in processes for folder in p.keep]


def layout_at(repository: Repository, tree: str) -> Layout:
    app = app_at(repository, tree) or AppFile()
    migrations = _folder(app.database.migrations if app.database else None)
    numbers = [migration_number(path) or 0 for path in repository.paths(tree, migrations)] if migrations else []
    backend, frontend = (_folder(process.cwd if process else None) for process in (app.backend, app.frontend))
    return Layout(
        backend=backend,
        frontend=frontend,
        backend_extras=STARTERS_BACKEND_FOLDERS if backend or frontend else [],
        has_app_file=bool(app.backend or app.frontend),
        has_start_script=bool(repository.paths(tree, "start-dev.sh")),
        has_specs=bool(app.tests.e2e),
        migrations=migrations,
        last_migration=max(numbers, default=0),
        seeds=[posixpath.normpath(path) for path in app.database.seed] if app.database else [],
        accounts=list(app.accounts),
        scenarios=scenario_folder(app) or next(name for name in _new_folders() if not repository.paths(tree, name)),
    )


def scenario_folder(app: AppFile | None) -> str | None:
    return _folder(app.scenarios if app else None)


def _new_folders() -> Iterator[str]:
    yield "scenarios"
    yield from (f"scenarios-{number}" for number in count(2))


def specified_features(repository: Repository, tree: str) -> list[str]:
    names = (re.search(r"/specs/((?:REQ|FE)-[0-9]+)\.md$", path) for path in repository.paths(tree, DOCUMENTS))
    return [name[1] for name in names if name]


def _folder(path: str | None) -> str | None:
    """None for the root, which is no side's own."""
    folder = posixpath.normpath(path or ".")
    return None if folder in (".", "..") or folder.startswith(("/", "../")) else folder
