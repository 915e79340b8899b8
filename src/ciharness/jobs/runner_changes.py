"""Which changes of a patch alter how the app's tests are run."""

import json
import posixpath
import re
import tomllib
from collections.abc import Iterable

from ciharness.jobs.layout import app_at
from ciharness.model.app_file import APP_FILE, AppFile
from ciharness.system.git import Repository

RUNNER_FILE = re.compile(
    r"conftest\.py|\.?pytest\.(ini|toml)|tox\.ini|setup\.cfg|(site|user)customize\.py|pytest\.py|\.npmrc|\.mocharc\..*"
    r"|(vite|vitest|jest|playwright|cypress|karma)\.(config|conf|setup|workspace)\.\w+|setupTests\.\w+"
    r"|junit-platform\.properties|(maven|jvm)\.config|mvnw|gradlew|build\.gradle(\.kts)?|phpunit\.xml.*|\.rspec"
)
SETUP_FILE = re.compile(r"(^|/)(tests?|e2e|__tests__)/(global[-_.]?)?setup\.\w+$", re.IGNORECASE)
# All of a pom but its dependencies can switch tests off.
MAVEN_DEPENDENCIES = re.compile(r"<dependencies>.*?</dependencies>|\s+", re.DOTALL)


def runner_changes(repository: Repository, old: str, new: str, paths: Iterable[str]) -> list[str]:
    """None while there is no app file, since there are no tests to hide yet."""
    app = app_at(repository, old)
    if not app:
        return []
    scripts = _named_by_suites(app)

    def alters(path: str) -> bool:
        name = posixpath.basename(path)
        if path == APP_FILE:
            after = app_at(repository, new) or AppFile()
            return (app.tests, app.checks, app.env) != (after.tests, after.checks, after.env)
        if name in ("package.json", "pyproject.toml", "pom.xml"):
            return _settings(name, repository.read(old, path)) != _settings(name, repository.read(new, path))
        return path in scripts or bool(RUNNER_FILE.fullmatch(name) or SETUP_FILE.search(path))

    return [path for path in paths if alters(path)]


def _named_by_suites(app: AppFile) -> set[str]:
    """Any word of a suite's command may be its script."""
    suites = [suite for suite in (app.tests.backend, app.tests.frontend, app.tests.e2e) if suite]
    named = {posixpath.normpath(posixpath.join(s.cwd, word)) for s in suites for word in re.findall(r"[\w./-]+", s.run)}
    return named | {posixpath.normpath(posixpath.join(s.cwd, "Makefile")) for s in suites if "make" in s.run.split()}


def _settings(name: str, data: bytes | None) -> object:
    """The part of a manifest that bears on tests, so that a new dependency is no such change."""
    text = (data or b"").decode("utf-8-sig", errors="replace")
    try:
        if name == "package.json":
            manifest = json.loads(text or "{}")
            return [manifest.get(key) for key in ("scripts", "jest", "mocha", "vitest")]
        if name == "pyproject.toml":
            return tomllib.loads(text).get("tool", {}).get("pytest")
    except (ValueError, AttributeError, RecursionError):
        return text
    return MAVEN_DEPENDENCIES.sub("", text)
