import json
import socket
import sys
from urllib.request import ProxyHandler, build_opener

import psutil
import pytest

from ciharness.app import install
from ciharness.app.server import start_stack
from ciharness.errors import StackFailed
from ciharness.model.app_file import AppFile

SERVER = """\
import http.server, json, os, sqlite3
db = sqlite3.connect(os.environ["DATABASE_URL"].removeprefix("sqlite:///"))
db.execute("CREATE TABLE IF NOT EXISTS notes (id INTEGER PRIMARY KEY, body TEXT)")
at_start = db.execute("SELECT body FROM notes").fetchall()
class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(404 if self.path == "/missing" else 200)
        self.end_headers()
        self.wfile.write(json.dumps({"env": dict(os.environ), "at_start": at_start, "pid": os.getpid()}).encode())
print("listening")
http.server.HTTPServer(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()
"""
RUN = f"'{sys.executable}' server.py"


@pytest.fixture
def root(tmp_path):
    folder = tmp_path / "我的 app"
    folder.mkdir()
    (folder / "server.py").write_text(SERVER, encoding="utf-8")
    return folder


def started(root, seed=True, **app):
    app = {"database": {"engine": "sqlite"}, "backend": {"run": RUN}} | app
    return start_stack(AppFile.model_validate(app), root, root.parent / "logs", seed=seed)


def failure(root, **process):
    with pytest.raises(StackFailed) as raised, started(root, backend={"run": RUN} | process):
        pass
    return raised.value


def ask(url):
    with build_opener(ProxyHandler({})).open(url) as answer:
        return json.load(answer)


def test_the_parts_start_in_order_with_a_minimal_environment_and_all_end(root, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", "dummy")
    (root / "seed.sql").write_text("\ufeffINSERT INTO notes (body) VALUES ('种子; 100%');", encoding="utf-8")
    database = {"engine": "sqlite", "seed": ["seed.sql"]}
    with started(root, database=database, frontend={"run": RUN, "env": {"B": "2"}}, env={"A": "1"}) as stack:
        back, front = ask(stack.backend_url), ask(stack.url)
        assert stack.alive() and "listening" in stack.log_tail("backend")
        assert {stack.url, stack.backend_url} <= set(stack.origins)
        sentinels = [[row["body"]] for row in stack.data.sentinels["notes"]]
    assert (back["at_start"], front["at_start"]) == ([], [["种子; 100%"], *sentinels])
    assert front["env"]["BACKEND_URL"] == f"http://127.0.0.1:{back['env']['PORT']}"
    assert (front["env"]["A"], front["env"]["B"]) == ("1", "2")
    assert not {"B", "GITHUB_TOKEN"} & set(back["env"])
    assert back["env"]["DATABASE_URL"].startswith("sqlite:////")
    assert not psutil.pid_exists(back["pid"]) and not psutil.pid_exists(front["pid"])


def test_a_lone_front_end_is_seeded_and_seeding_can_be_left_out(root):
    with started(root, backend=None, frontend={"run": RUN}) as stack:
        assert stack.backend_url is None and stack.data.sentinels["notes"]
    with started(root, seed=False, frontend={"run": RUN}) as stack:
        assert stack.data.sentinels == {} and ask(stack.url)["at_start"] == []


def test_a_front_end_that_fails_takes_the_back_end_with_it(root):
    with (
        pytest.raises(StackFailed),
        started(root, backend={"run": f"echo $$ > pid; exec {RUN}"}, frontend={"run": "false"}),
    ):
        pass
    assert not psutil.pid_exists(int((root / "pid").read_text(encoding="utf-8")))


def test_setup_runs_again_only_when_what_it_installs_changes(root):
    def runs(command="mkdir -p node_modules .venv; echo x >> runs; echo 1 > package-lock.json"):
        with started(root, seed=False, backend={"run": RUN, "setup": command}):
            return (root / "runs").read_text(encoding="utf-8").count("x")

    assert (runs(), runs()) == (1, 1)
    (root / "notes.py").touch()
    assert runs() == 1
    (root / "package.json").write_text("{}", encoding="utf-8")
    assert (runs(), runs()) == (2, 2)
    (root / ".venv").rename(root / ".gone")
    assert runs() == 3
    assert failure(root, setup="false").kind == "build-failed"
    assert runs() == 4


@pytest.mark.parametrize(
    ("files", "run", "blamed"),
    [
        ({"server.py": "import 订单.models", "订单/models.py": "def broken(:"}, RUN, "订单/models.py"),
        ({"server.py": "import db", "db.py": "import json\njson.loads('{')"}, RUN, "db.py"),
        ({"main.js": "require('./lib/a.js')", "lib/a.js": "null.x"}, "node main.js", "lib/a.js"),
        ({"main.mjs": "import './lib/a.mjs'", "lib/a.mjs": "let = = 1"}, "node main.mjs", "lib/a.mjs"),
        ({"main.mjs": "import './lib/a.mjs'", "lib/a.mjs": "import 'nothing'"}, "node main.mjs", "lib/a.mjs"),
        ({"package.json": "{}"}, "npm run dev", "package.json"),
        ({"src/Main.java": "class Main { int x = y; }"}, "javac src/Main.java", "src/Main.java"),
    ],
    ids=["syntax", "crash", "node", "module", "import", "npm", "javac"],
)
def test_a_fault_in_the_code_names_its_file(root, files, run, blamed):
    for name, text in files.items():
        (root / name).parent.mkdir(exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")
    error = failure(root, run=run)
    assert (error.kind, error.root_cause_path) == ("build-failed", blamed), error.detail


def test_a_taken_port_is_no_fault_of_the_code(root):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        error = failure(root, run=f"PORT={taken.getsockname()[1]} {RUN}")
    assert (error.kind, error.root_cause_path) == ("port-conflict", None)


def test_a_registry_that_is_down_is_no_fault_of_the_code(root):
    (root / "package.json").write_text('{"dependencies": {"anything": "1.0.0"}}', encoding="utf-8")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        registry = f"--registry http://127.0.0.1:{closed.getsockname()[1]} --noproxy 127.0.0.1"
        error = failure(root, setup=f"npm install {registry} --fetch-retries 0 --cache .cache --no-update-notifier")
    assert (error.kind, error.root_cause_path) == ("stack-not-ready", None), error.detail


@pytest.mark.parametrize(
    ("process", "kind", "said"),
    [
        ({"run": "no-such-program"}, "stack-not-ready", "status 127"),
        ({"run": "sleep 600", "timeout": 0.2}, "stack-not-ready", "nothing answered on $PORT"),
        ({"ready": "/missing", "timeout": 1}, "stack-not-ready", "not ready within 1 seconds"),
        ({"setup": "sleep 600", "timeout": 0.2}, "timeout", "did not end"),
    ],
)
def test_other_failures_go_by_their_kind(root, monkeypatch, process, kind, said):
    monkeypatch.setattr(install, "SETUP_SECONDS", 0)
    error = failure(root, **process)
    assert (error.kind, error.root_cause_path) == (kind, None)
    assert said in error.detail
