import sys

import pytest

from ciharness.model.app_file import AppFile
from ciharness.scenarios.run import run_scenarios
from tests.support.desk import scenario

SERVER = """
import json, os
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

FORM = '''<form onsubmit="fetch('/api/login', {method: 'POST', headers: {'Content-Type': 'application/json'},
  body: JSON.stringify({username: this[0].value, password: this[1].value})}).then(() => location = '/'); return false">
  <label>Username <input></label><label>Password <input type=password></label><button>Log in</button></form>'''

class Handler(BaseHTTPRequestHandler):
    def answer(self, status, text, cookie=None):
        self.send_response(status)
        self.send_header("Content-Type", "text/html")
        if cookie:
            self.send_header("Set-Cookie", f"user={cookie}; Path=/")
        self.end_headers()
        self.wfile.write(text.encode())

    def do_POST(self):
        user = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["username"]
        from_page = "Origin" in self.headers
        with open("logins.txt", "a") as log:
            print("form" if from_page else "request", file=log)
        self.answer(200, "{}", user) if from_page or not os.environ["PAGES_ONLY"] else self.answer(403, "{}")

    def do_GET(self):
        user = self.headers.get("Cookie", "").removeprefix("user=")
        if self.path == "/api/me":
            return self.answer(200 if user else 401, json.dumps({"name": user}))
        self.answer(200, f"<h1>Hello {user}</h1>" if user and self.path == "/" else FORM)

ThreadingHTTPServer(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()
"""
BY_API = "request: {path: /api/me}\nexpect_answer: {name: ada}"


@pytest.mark.parametrize(
    ("pages_only", "logins"), [("", ["form", "request", "request"]), ("1", ["form", "request", "form", "form"])]
)
def test_a_form_is_filled_once_if_its_request_can_be_sent_again(tmp_path, pages_only, logins):
    (tmp_path / "server.py").write_text(SERVER, encoding="utf-8")
    app = AppFile.model_validate(
        {
            "backend": {"run": f"PAGES_ONLY={pages_only} '{sys.executable}' server.py"},
            "accounts": {"ada": {"username": "ada", "password": "secret"}},
            "login": {"form": {"route": "/login"}},
        }
    )
    played = [scenario(BY_API), scenario(BY_API, "S-2"), scenario("open: /\nexpect_text: Hello ada", "S-3")]
    assert [each.status for each in run_scenarios(app, tmp_path, played, tmp_path / "out")] == ["passed"] * 3
    assert (tmp_path / "logins.txt").read_text().split() == logins
