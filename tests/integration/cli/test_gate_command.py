import json
import subprocess
import sys

import pytest

from ciharness.app.server import start_stack
from ciharness.model.app_file import AppFile

APP = f"""\
frontend:
  run: "'{sys.executable}' -m http.server --bind 127.0.0.1 $PORT"
features:
  FE-01: {{routes: [/sound.html]}}
  FE-02: {{routes: [/faulty.html]}}
"""
PAGE = """<!doctype html><meta charset="utf-8"><link rel="icon" href="data:,"><h1>Greetings</h1><p id="said"></p>
<button data-testid="greet" onclick="{}">Greet</button>"""


@pytest.fixture
def root(tmp_path):
    folder = tmp_path / "我的 app"
    folder.mkdir()
    (folder / "ciharness.app.yml").write_text(APP, encoding="utf-8")
    (folder / "sound.html").write_text(PAGE.format("said.textContent += 'Hello'"), encoding="utf-8")
    (folder / "faulty.html").write_text(PAGE.format(""), encoding="utf-8")
    return folder


def gate(root, *arguments):
    command = [sys.executable, "-m", "ciharness", "gate", *arguments]
    return subprocess.run(command, cwd=root, capture_output=True, encoding="utf-8", timeout=600)


def statuses(out):
    return {file.parent.name: json.loads(file.read_bytes())["status"] for file in out.glob("*/verdict.json")}


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("--url http://127.0.0.1:1 --feature FE-01", "cannot go with"),
        ("--url http://127.0.0.1:1 --app ciharness.app.yml", "cannot go with"),
        ("--route /a", "need --url"),
        ("--allow-writes", "need --url"),
        ("--url localhost:5173", "not a web address"),
        ("--url http://127.0.0.1:port", "not a web address"),
        ("--url http://127.0.0.1:1 --route orders", "not a path"),
        ("--url http://127.0.0.1:1 --origin 8080", "not a web address"),
        ("--feature FE-1", "Did you mean `FE-01`?"),
        ("--app sound.html", "sound.html, line"),
        ("--language fr", "'en', 'zh'"),
    ],
)
def test_bad_usage_is_refused_and_changes_nothing(root, arguments, said):
    finished = gate(root, *arguments.split())
    assert finished.returncode == 2 and said in finished.stderr
    assert not (root / "ciharness-evidence").exists()


def test_the_command_loads_nothing_heavy_until_it_runs():
    heavy = "{'sqlalchemy', 'playwright', 'pydantic', 'jinja2'}"
    script = f"import sys, ciharness.cli.gate; sys.exit(len({heavy} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_a_red_feature_gives_1_and_a_refused_database_then_replaces_all_evidence(root):
    out = root / "ciharness-evidence"
    finished = gate(root, "--language", "zh")
    assert (finished.returncode, statuses(out)) == (1, {"FE-01": "green", "FE-02": "red"}), finished
    assert "dead-control" in finished.stdout and "FE-02/report.html" in finished.stdout
    assert "未通过" in (out / "FE-02" / "report.html").read_text(encoding="utf-8")

    with (root / "ciharness.app.yml").open("a", encoding="utf-8") as file:
        file.write("database: {engine: sqlite, url: 'sqlite:///shop.db'}\n")
    finished = gate(root)
    assert (finished.returncode, statuses(out)) == (3, {"FE-01": "blocked", "FE-02": "blocked"})
    assert "[TESTDB-GUARD]" in finished.stdout
    assert not list(out.rglob("*.zip")) and not (root / "shop.db").exists()


def test_a_running_app_is_checked_at_the_page_that_its_address_names(root, tmp_path):
    app = AppFile(frontend={"run": f"'{sys.executable}' -m http.server --bind 127.0.0.1 $PORT"})
    with start_stack(app, root, tmp_path / "logs") as stack:
        finished = gate(tmp_path, "--url", f"{stack.url}/sound.html", "--out", "证据")
    assert (finished.returncode, statuses(tmp_path / "证据")) == (0, {"app": "green"}), finished
    assert "1 of 1 controls alive" in finished.stdout


def test_a_running_app_reaches_another_origin_only_when_it_is_named(root, tmp_path):
    app = AppFile(frontend={"run": f"'{sys.executable}' -m http.server --bind 127.0.0.1 $PORT"})
    with start_stack(app, root, tmp_path / "logs") as stack, start_stack(app, root, tmp_path / "api") as api:
        call = f"fetch('{api.url}/sound.html', {{mode: 'no-cors'}}).catch(() => {{}})"
        (root / "split.html").write_text(PAGE.format(call), encoding="utf-8")
        gate(tmp_path, "--url", f"{stack.url}/split.html")
        assert "sound.html" not in api.log_tail("frontend")
        gate(tmp_path, "--url", f"{stack.url}/split.html", "--origin", api.url)
        assert "sound.html" in api.log_tail("frontend")
