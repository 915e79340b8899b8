"""Logs in the forms that the tools print, cut down to the lines that matter."""

import pytest

from ciharness.app.diagnose import classify, registry_failed, root_cause

JAVA = "backend/src/main/java/app/"
SCRIPT = "backend/src/main/resources/db/migration/V2__orders.sql"
FILES = [
    *(f"{JAVA}{name}.java" for name in ("Application", "Health", "Orders")),
    *(SCRIPT, "backend/target/classes/db/migration/V2__orders.sql", "backend/pom.xml"),
    *("backend/main.py", "backend/requirements.txt", "frontend/package.json", "frontend/node_modules/a/index.js"),
    *("frontend/index.js", "frontend/src/App.tsx", "frontend/src/订单 列表.vue", "frontend/src/[id].tsx"),
]
SPRING = """ERROR 1 --- [main] o.s.boot.SpringApplication : Application run failed
BeanCreationException: Error creating bean 'health' defined in file [ROOT/backend/target/classes/app/Health.class]
\tat app.Application.main(Application.java:9) ~[classes/:na]
"""
MAVEN = """[WARNING] ROOT/backend/src/main/java/app/Health.java:[3,1] old() has been deprecated
[ERROR] COMPILATION ERROR :
[ERROR] ROOT/backend/src/main/java/app/Orders.java:[12,5] cannot find symbol"""


@pytest.fixture
def root(tmp_path):
    for name in FILES:
        path = tmp_path / "我的 app" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    return tmp_path / "我的 app"


@pytest.mark.parametrize(
    ("log", "blamed"),
    [
        (MAVEN, f"{JAVA}Orders.java"),
        (SPRING + "Caused by: IllegalStateException\n\tat app.Orders.<init>(Orders.java:1)", f"{JAVA}Orders.java"),
        ("Parameter 0 of constructor in app.Orders required a bean of type 'X'", f"{JAVA}Orders.java"),
        (SPRING + "Location   : db/migration/V2__orders.sql (ROOT/backend/target/classes/db/migration/…)", SCRIPT),
        ("[ERROR] Failed to execute goal on project app: Could not resolve dependencies", "backend/pom.xml"),
        ("ERROR: No matching distribution found for fastapi==99", "backend/requirements.txt"),
        ('ERROR:    Error loading ASGI app. Attribute "app" not found in module "main".', "backend/main.py"),
        ("npm error code ETARGET", "frontend/package.json"),
        ('Internal server error: Failed to resolve import "./index.js" from "src/App.tsx".', "frontend/src/App.tsx"),
        ("\x1b[31m[PARSE_ERROR]\x1b[0m Unexpected token\n   ╭─[ src/[id].tsx:1:23 ]", "frontend/src/[id].tsx"),
        ("  Plugin: vue\n  File: ROOT/frontend/src/订单 列表.vue:1:11", "frontend/src/订单 列表.vue"),
        ("src/App.tsx(3,7): error TS2322: Type 'a' is not assignable", "frontend/src/App.tsx"),
        ("    at App (http://127.0.0.1:5173/src/App.tsx?t=17:9:3)", "frontend/src/App.tsx"),
    ],
    ids=lambda value: value[-30:],
)
def test_the_blamed_file_is_found(root, log, blamed):
    assert root_cause(log.replace("ROOT", str(root)), root, blamed.partition("/")[0]) == blamed


@pytest.mark.parametrize(
    ("log", "cwd"),
    [
        ('  File "/usr/lib/python3/site-packages/uvicorn/main.py", line 5, in run', "backend"),
        ("ROOT/backend/main.py:3: DeprecationWarning: on_event is deprecated", "backend"),
        ("\tat app.Application.main(Application.java:9)", "backend"),
        ("Error: x\n    at f (ROOT/frontend/node_modules/a/index.js:1:1)", "frontend"),
        ("> node index.js --fail-fast", "frontend"),
        ("Error: cannot open ../../index.js:1", "frontend"),
    ],
)
def test_a_namesake_or_a_bystander_is_not_blamed(root, log, cwd):
    assert root_cause(log.replace("ROOT", str(root)), root, cwd) is None


@pytest.mark.parametrize(
    ("log", "status", "kind"),
    [
        (
            "Retrying (Retry(total=0)) after connection broken\nERROR: No matching distribution found",
            1,
            "stack-not-ready",
        ),
        ("Could not resolve dependencies: Could not transfer artifact a:b:pom:1", 1, "stack-not-ready"),
        ("npm error code E503", 1, "stack-not-ready"),
        ("curl: (6) Could not resolve host: example.test", 6, "stack-not-ready"),
        ("OSError: No space left on device", 1, "stack-not-ready"),
        (MAVEN, 137, "stack-not-ready"),
        ("ModuleNotFoundError: No module named 'itemfile'", 1, "build-failed"),
        ("Web server failed to start. Port 8080 was already in use.", 1, "port-conflict"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_the_machine_is_told_from_the_app(root, log, status, kind):
    assert classify(log.replace("ROOT", str(root)), status, root, "backend", installing=True) == (kind, None)


@pytest.mark.parametrize(
    "log",
    [
        "ERR_PNPM_FETCH_{} GET https://registry.test/a",
        'error An unexpected error occurred: "https://registry.test/a.tgz: Request failed \\"{} Something\\"".',
        "YN0035: │   Response Code: {} (Something)",
        "error: GET https://registry.test/a - {}",
        "npm error code E{}",
        "ERROR: HTTP error {} while getting https://registry.test/a.whl",
        "error: Failed to fetch: `https://registry.test/a/`\n  Caused by: HTTP status client error ({} Something)",
        "go: example.test/a@v1.0.0: reading https://registry.test/a/@v/v1.0.0.mod: {} Something",
        'The "https://registry.test/a.json" file could not be downloaded (HTTP/2 {} )',
    ],
)
def test_a_registry_that_refuses_is_told_from_a_package_that_does_not_exist(log):
    assert [registry_failed(log.format(status)) for status in (429, 503, 404)] == [True, True, False]


def test_an_apps_own_network_errors_are_not_a_registrys():
    assert not registry_failed("AssertionError: 429 Too Many Requests\nconnect ECONNREFUSED 127.0.0.1:8080")
