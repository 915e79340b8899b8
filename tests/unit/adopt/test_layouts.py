"""From an app's files to its app file."""

import json
import subprocess
import sys

import pytest
import yaml

from ciharness.adopt.app_file import adopt
from ciharness.app.config import load_app
from ciharness.errors import BadInput
from ciharness.github.gate_workflow import render
from ciharness.github.setup import ActionSource
from ciharness.model.app_file import APP_FILE


def package(*names, **more):
    return json.dumps({"dependencies": dict.fromkeys(names, "*"), **more})


VITE = {"web/package.json": package("vite"), "web/index.html": ""}
FASTAPI = {"api/requirements.txt": "fastapi\n", "api/app/main.py": "api = FastAPI()\n"}
SPRING = {"pom.xml": "spring-boot", "src/main/java/A.java": ""}


def adopted(root, files, encoding="utf-8"):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, encoding=encoding)
    for name, text in adopt(root).files.items():
        (root / name).write_text(text, encoding="utf-8")
    return load_app(root / APP_FILE)


def test_a_proxy_that_names_a_port_pins_the_back_end(tmp_path):
    config = {"web/vite.config.ts": "server: {proxy: {'/api': 'http://localhost:8123'}}"}
    app = adopted(tmp_path, VITE | FASTAPI | config, encoding="utf-8-sig")
    assert (app.backend.port, app.frontend.port, app.database) == (8123, None, None)
    assert "uvicorn app.main:api" in app.backend.run


def test_a_front_end_that_calls_across_origins_keeps_both_ports(tmp_path):
    app = adopted(tmp_path, VITE | FASTAPI | {"web/.env": "VITE_API=http://localhost:8000\n"})
    assert (app.backend.port, app.frontend.port) == (8000, 5173)


def test_django_gets_settings_of_its_own_and_an_account(tmp_path):
    files = {
        "manage.py": "import django\nos.environ.setdefault('DJANGO_SETTINGS_MODULE', 'club.settings')",
        "club/urls.py": "path('members/', include('django.contrib.auth.urls'))",
    }
    app = adopted(tmp_path, files)
    assert (app.database.engine, app.login.form.route, list(app.accounts)) == ("sqlite", "/members/login/", ["admin"])
    assert "from club.settings import *" in (tmp_path / "ciharness_settings.py").read_text(encoding="utf-8")


def test_the_variables_that_name_the_apps_database_get_the_scratch_one(tmp_path):
    source = "listen(process.env.PORT); new Pool({host: process.env.DB_HOST, database: process.env['DB_NAME']})"
    app = adopted(tmp_path, {"package.json": package("express", "pg"), "server.js": source})
    assert app.database.engine == "postgres"
    assert app.backend.run == 'export DB_HOST="$CIHARNESS_DB_HOST" DB_NAME="$CIHARNESS_DB_NAME" && node server.js'


@pytest.mark.parametrize(
    "files",
    [
        {"package.json": package("express", "better-sqlite3"), "server.js": "new Database('real.db')"},
        {"package.json": package("next", "mongoose")},
        FASTAPI | {"api/app/db.py": "create_engine('sqlite:///real.db')"},
    ],
)
def test_an_app_that_would_keep_its_own_data_cannot_start_until_someone_has_looked(tmp_path, files):
    with pytest.raises(BadInput, match=r"backend\.run"):
        adopted(tmp_path, files)
    assert adopt(tmp_path).parts[0].unsure


def test_spring_is_pointed_at_the_scratch_database(tmp_path):
    settings = {"src/main/resources/application.properties": "spring.datasource.url=jdbc:mysql://db/shop"}
    app = adopted(tmp_path, SPRING | settings)
    assert app.database.engine == "mysql" and 'SPRING_DATASOURCE_URL="$JDBC_DATABASE_URL"' in app.backend.run


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"README.md": ""}, "holds no app"),
        ({"a/package.json": package("next"), "b/package.json": package("next")}, r"several apps here: a \(Next"),
        ({"package.json": "{,}"}, r"package\.json is not a JSON object"),
    ],
)
def test_what_cannot_be_told_is_named(tmp_path, files, said):
    with pytest.raises(BadInput, match=said):
        adopted(tmp_path, files)


def test_the_workflow_has_the_apps_toolchains_its_database_and_the_base(tmp_path):
    adopted(tmp_path / "shop", VITE | FASTAPI)
    job = yaml.safe_load(render(ActionSource("us/ciharness", "a" * 40), tmp_path, f"shop/{APP_FILE}", "postgres"))[
        "jobs"
    ]["gate"]
    checkout, gate = job["steps"]
    assert (checkout["with"]["fetch-depth"], list(job["services"])) == (2, ["postgres"])
    assert gate == {
        "uses": f"us/ciharness@{'a' * 40}",
        "with": {"toolchains": "node python", "app": f"shop/{APP_FILE}"},
    }


IN_MEMORY = {
    "pom.xml": "spring-boot-starter-cache h2database spring-boot-docker-compose maven-checkstyle-plugin",
    "src/test/java/ATest.java": "",
    "src/main/resources/application-postgres.properties": "spring.datasource.url=${URL:jdbc:postgresql://db/shop}",
    "src/main/resources/application-prod.properties": "spring.datasource.url=jdbc:mysql://real/shop",
}


def test_spring_in_memory_takes_its_profile_for_the_server_that_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("CIHARNESS_POSTGRES_URL", "postgresql://127.0.0.1/postgres")
    app = adopted(tmp_path, IN_MEMORY)
    assert app.database.engine == "postgres"
    for word in (
        "ACTIVE=postgres",
        "CACHE_TYPE=none",
        "$JDBC_DATABASE_URL",
        "COMPOSE_ENABLED=false",
        "checkstyle.skip",
    ):
        assert word in app.backend.run and word not in app.tests.backend.run


def test_spring_stays_in_memory_rather_than_take_a_profile_for_production(tmp_path, monkeypatch):
    monkeypatch.delenv("CIHARNESS_POSTGRES_URL", raising=False)
    monkeypatch.setenv("CIHARNESS_MYSQL_URL", "mysql://127.0.0.1/")
    assert adopted(tmp_path, IN_MEMORY).database is None
    assert "CIHARNESS_POSTGRES_URL" in adopt(tmp_path).parts[0].remarks[0]


@pytest.mark.parametrize(
    ("files", "command"),
    [
        ({"bun.lock": ""}, "bun install"),
        ({"package-lock.json": "", "web/pnpm-lock.yaml": "lockfileVersion: '9.0'"}, "pnpm@10 install"),
        ({"pnpm-lock.yaml": "lockfileVersion: 5.4"}, "pnpm@7 install"),
        ({"pnpm-lock.yaml": "", "package.json": package(packageManager="pnpm@8.7.0+sha1.a")}, "pnpm@8.7.0 install"),
    ],
)
def test_the_nearest_lock_file_chooses_the_package_manager_and_its_version(tmp_path, files, command):
    assert command in adopted(tmp_path, VITE | files).frontend.setup


@pytest.mark.parametrize(
    ("required", "pin", "program"),
    [(">=3.8", "3.30", "python3"), (">=3.30.2,<4", "", "python3.30"), (">=3.30", "3.31.1", "python3.31")],
)
def test_a_python_that_the_app_refuses_is_not_used(tmp_path, required, pin, program):
    files = {"api/pyproject.toml": f'requires-python = "{required}"', ".python-version": pin, "uv.lock": ""}
    setup = adopted(tmp_path, FASTAPI | files).backend.setup
    assert setup.startswith(f"{program} -m venv") and "uv sync" in setup
    assert bool(adopt(tmp_path).parts[0].remarks) == (program != "python3")


def test_next_auth_gets_a_secret_and_the_gates_address(tmp_path):
    backend = adopted(tmp_path, {"package.json": package("next", "next-auth")}).backend
    assert "NEXTAUTH_SECRET" in backend.env and " AUTH_URL=http://localhost:$PORT" in backend.run and backend.port


def test_an_api_that_serves_its_unbuilt_front_end_is_asked_for_another_page(tmp_path):
    backend = adopted(tmp_path, VITE | FASTAPI | {"api/app/site.py": "api.frontend('/', directory='dist')"}).backend
    assert (backend.ready, backend.env["FASTAPI_ENV"]) == ("/docs", "development")


@pytest.mark.parametrize(
    "setting", ["STORAGES = {'staticfiles': {'BACKEND': 'Manifest'}}", "STATICFILES_STORAGE = 'Manifest'"]
)
def test_djangos_tests_need_no_collected_static_files(tmp_path, setting):
    manage = "import django\nos.environ.setdefault('DJANGO_SETTINGS_MODULE', 'club_settings')"
    adopted(tmp_path, {"manage.py": manage, "club_settings.py": setting, "dj_database_url.py": "parse = str"})
    script = f"from ciharness_settings import *; print({setting.split()[0]})"
    shown = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, env={"DATABASE_URL": ""}, text=True)
    assert ".StaticFilesStorage" in shown and "Manifest" not in shown
