"""The stand-in as a test holds it: tokens, people, faults, and the way of each request."""

import base64
import io
import json
import re
import secrets
import threading
import traceback
import zipfile
from dataclasses import dataclass, field
from urllib.parse import unquote

from github import Auth, Github
from tests.support.github import (  # noqa: F401 (importing a rest_ module registers its handlers)
    artifacts,
    attachments,
    events,
    git_http,
    graphql_api,
    rest_actions,
    rest_issues,
    rest_pulls,
    rest_repository,
    rest_reviews,
)
from tests.support.github.access import BOT, LEVELS, ROLES, SCOPES, Token
from tests.support.github.faults import KINDS, Fault, NoAnswer, failure
from tests.support.github.people import Person
from tests.support.github.refusal import Refusal
from tests.support.github.routing import Answer, Call, perform, route
from tests.support.github.server import Server
from tests.support.github.state import State

API_VERSION = "2022-11-28"


@dataclass
class Exchange:
    operation: str
    method: str
    path: str
    writes: bool
    body: bytes = field(repr=False)
    actor: str | None = None
    status: int | None = None
    """None if no answer was sent."""


class StandIn(State):
    def __init__(self, folder, files=None, *, full_name="octo/demo", default_branch="main"):
        """`files` make the first commit; with `{}` the repository is empty."""
        super().__init__(folder, full_name, default_branch)
        self.lock = threading.RLock()
        self.requests: list[Exchange] = []
        self.faults: list[Fault] = []
        if files := {"README.md": "# Demo\n"} if files is None else files:
            self.git.text("update-ref", "HEAD", self.git.commit(None, files, "First commit", self.owner))

    def __enter__(self):
        self._server = Server(self._respond)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()
        assert not self.problems, "\n".join(self.problems)

    @property
    def api_requests(self):
        """The requests that count against the rate limit."""
        return [each for each in self.requests if each.path.startswith("/api/")]

    def person(self, login, role="write"):
        """Role "none" is an outsider. A login that ends in `[bot]` is an app, whose actions do raise events."""
        assert role in ROLES
        self.roles[login] = role
        token = f"ghp_{secrets.token_hex(18)}"
        self.tokens[token] = Token(login)
        return Person(self, login, token)

    def workflow_token(self, value=None, **permissions):
        """A GITHUB_TOKEN with these scopes. `del github.tokens[token]` expires it."""
        permissions = {scope.replace("_", "-"): level for scope, level in permissions.items()}
        assert all(scope in SCOPES and level in LEVELS for scope, level in permissions.items()), permissions
        value = value or f"ghs_{secrets.token_hex(18)}"
        self.tokens[value] = Token(BOT, permissions)
        return value

    def client(self, token, **options):
        """PyGithub, with no pauses and no retries."""
        quick = {"retry": None, "seconds_between_requests": 0, "seconds_between_writes": 0, "timeout": 120}
        return Github(auth=Auth.Token(token), base_url=self.api_url, **quick | options)

    def fail(self, operation, kind, *, when="before", skip=0, times=1):
        """Fails the next matching requests, after letting `skip` through. The result's `fired` counts them."""
        assert kind in KINDS and when in ("before", "after")

        def act():
            raise failure(kind)

        self.faults.append(Fault(operation, act, when, skip, times))
        return self.faults[-1]

    def before(self, operation, action, *, skip=0):
        """Calls `action` just ahead of the next matching request, to let a person get in first."""
        self.faults.append(Fault(operation, action, skip=skip))
        return self.faults[-1]

    def schedule(self):
        """The scheduled time comes for every workflow that has one. Returns the queued runs."""
        with self.lock:
            return events.emit(self, Token(self.owner), "schedule", {})

    def add_artifact(self, run_id, name, files, **options):
        archive = io.BytesIO()
        with zipfile.ZipFile(archive, "w") as packed:
            for path, content in files.items():
                packed.writestr(path, content)
        return artifacts.store(self, run_id, name, archive.getvalue(), **options)

    def _respond(self, request):
        with self.lock:
            exchange = Exchange("unknown", request.method, request.path, False, request.body)
            self.requests.append(exchange)
            try:
                answer = self._answer(request, exchange)
            except Refusal as refusal:
                answer = Answer(refusal.status, refusal.body, refusal.headers)
                if exchange.operation.startswith("git/") and not request.path.startswith("/api/"):
                    answer = Answer(answer.status, answer.body["message"].encode(), answer.headers)
                    answer.headers["Content-Type"] = "text/plain"
            except NoAnswer:
                raise
            except Exception:
                self.problems.append(traceback.format_exc())
                answer = Answer(501, {"message": self.problems[-1]})
            exchange.status = answer.status
            return answer

    def _answer(self, request, exchange):
        exchange.operation, exchange.writes, serve = self._route(request)
        token = self._authenticate(request)
        exchange.actor = token and token.login
        faults = [fault for fault in self.faults if fault.takes(exchange)]
        for fault in faults:
            if fault.when == "before":
                fault.act()
        try:
            return serve(token)
        finally:
            for fault in faults:
                if fault.when == "after":
                    fault.act()

    def _route(self, request):
        """The operation's name, whether it writes, and a function from the token to the answer."""
        if request.path.startswith("/_storage/"):
            name = "storage/upload" if request.method == "POST" else "storage/download"
            return name, False, lambda _: artifacts.serve(self, request)
        if request.path.startswith(("/user-attachments/", "/_images/")):
            return "attachment", False, lambda _: attachments.serve(self, request)
        if git := re.fullmatch(rf"/{re.escape(self.full_name)}(?:\.git)?(/.+)", unquote(request.path)):
            name = git_http.operation_of(request)
            return name, name == "git/push", lambda token: git_http.serve(self, token, request, git[1])
        if request.path == "/api/graphql":
            body = _json(request)
            writes = bool(re.match(r"\s*mutation\b", body["query"]))
            return "graphql", writes, lambda token: Answer(200, graphql_api.execute(self, token, body))
        return self._route_rest(request)

    def _route_rest(self, request):
        path = request.path.removeprefix("/api/v3")
        if request.method == "GET":
            # An older spelling that GitHub still serves and PyGithub still uses.
            path = re.sub(r"^(/repos/[^/]+/[^/]+)/statuses/(.+)", r"\1/commits/\2/statuses", path)
        name, parameters = route(request.method, path)
        if name is None:
            self.problems.append(f"{request.method} {request.path} is unknown to GitHub or not modelled")
            raise Refusal(404, "Not Found")
        if request.headers.get("X-GitHub-Api-Version", API_VERSION) != API_VERSION:
            raise Refusal(400, f"Only API version {API_VERSION} is modelled")
        body = _json(request)
        if name.endswith("-labels") and isinstance(body, list):
            body = {"labels": body}  # Likewise.
        call = {"path": parameters, "query": request.query, "body": body, "url": self.url + request.path}
        call["accept"] = request.headers.get("Accept", "")
        return name, request.method != "GET", lambda token: perform(name, Call(self, token, **call))

    def _authenticate(self, request):
        given = request.headers.get_all("Authorization", [])
        if len(given) > 1:
            raise Refusal(400, 'Duplicate header: "Authorization"')
        if not given:
            if request.path.startswith("/api/"):
                raise Refusal(401, "Requires authentication")
            return None
        scheme, _, value = given[0].partition(" ")
        if scheme.lower() == "basic":
            value = base64.b64decode(value).decode().partition(":")[2]
        elif not request.path.startswith("/api/"):
            value = None  # Git takes a token only as a password, and storage takes none.
        if value not in self.tokens:
            raise Refusal(401, "Bad credentials")
        return self.tokens[value]


def _json(request):
    try:
        return json.loads(request.body or b"{}")
    except ValueError:
        raise Refusal(400, "Problems parsing JSON") from None
