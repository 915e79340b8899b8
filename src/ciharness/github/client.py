"""PyGithub, with retries that never post anything twice."""

import re
import time
from collections.abc import Callable
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any, TypeVar

from github import Auth, Github, GithubException, RateLimitExceededException
from requests import RequestException

from ciharness.errors import GitHubFailed
from ciharness.messages import message

API_VERSION = "2022-11-28"
# GraphQL answers these with 200, which PyGithub turns into 400.
PASSING_GRAPHQL_ERROR = re.compile("Something went wrong|respond to your request in time")
LONGEST_WAIT_SECONDS = 20 * 60
UNSTATED_WAIT_SECONDS = 60
# GitHub allows 80 writes a minute. A wave's few go at once, and a long series goes at one a second.
WRITES_AT_ONCE = 15

T = TypeVar("T")


class Refused(GitHubFailed):
    """GitHub understood the request and said no, so asking again is no use."""

    def __init__(self, purpose: str, error: GithubException) -> None:
        self.status, self.said = error.status, _words_of(error)
        advice = message("github.remedy.permissions") if "not accessible" in self.said else ""
        super().__init__(message("github.fault.refused", purpose=purpose, said=f"{self.status} {self.said}"), advice)

    @property
    def needs_a_paid_plan(self) -> bool:
        return self.status == HTTPStatus.FORBIDDEN and "Upgrade to GitHub" in self.said


@dataclass(frozen=True)
class Patience:
    timeout: int = 30
    pauses: tuple[float, ...] = (2, 10, 45)
    """Seconds before each further attempt."""
    sleep: Callable[[float], None] = time.sleep


class Client:
    """PyGithub's objects are lazy here: any attribute may cost a request, so touch them inside `read` or `write`."""

    def __init__(self, token: str, api_url: str, full_name: str, patience: Patience) -> None:
        self.patience = patience
        self.owner, self.name = full_name.split("/")
        self.api = Github(
            auth=Auth.Token(token),
            base_url=api_url,
            api_version=API_VERSION,
            timeout=patience.timeout,
            per_page=100,
            lazy=True,
            # Its own retry repeats a POST that may have taken effect.
            retry=None,
            seconds_between_requests=None,
            seconds_between_writes=None,
        )
        self.repo = self.api.get_repo(full_name)
        self._writes = 0
        self._writers: dict[str, bool] = {}

    def read(self, purpose: str, request: Callable[[], T]) -> T:
        """`purpose` is an entry of the messages' request.toml."""
        pauses, asked = iter(self.patience.pauses), message(f"request.{purpose}")
        while True:
            try:
                return request()
            except (GithubException, RequestException) as error:
                self.patience.sleep(_wait_after(error, asked, next(pauses, None)))

    def write(self, purpose: str, request: Callable[[], T], took_effect: Callable[[], T | None] = lambda: None) -> T:
        """After a failure, `took_effect` looks for what the request makes. Leave it out where twice does no harm."""
        attempts = 0

        def attempt() -> T:
            nonlocal attempts
            attempts += 1
            made = took_effect() if attempts > 1 else None
            return request() if made is None else made

        self._writes += 1
        if self._writes > WRITES_AT_ONCE:
            self.patience.sleep(1)
        return self.read(purpose, attempt)

    def get(self, path: str, **parameters: object) -> Any:
        """JSON from a route of the repository that PyGithub does not wrap."""
        return self.api.requester.requestJsonAndCheck("GET", f"{self.repo.url}/{path}", parameters)[1]

    def send(self, method: str, path: str, body: object) -> Any:
        return self.api.requester.requestJsonAndCheck(method, f"{self.repo.url}/{path}", input=body)[1]

    def graphql(self, query: str, **variables: object) -> Any:
        return self.api.requester.graphql_query(query, variables)[1]["data"]

    def is_writer(self, login: str) -> bool:
        """Whether this is a person with write access. `author_association` does not tell."""
        if login not in self._writers:
            self._writers[login] = bool(login) and not login.endswith("[bot]") and self._may_write(login)
        return self._writers[login]

    def _may_write(self, login: str) -> bool:
        try:
            role = self.read("show_a_permission", lambda: self.repo.get_collaborator_permission(login))
        except Refused as refusal:
            if refusal.status != HTTPStatus.NOT_FOUND:
                raise
            return False
        return role in ("admin", "write")


def _wait_after(error: GithubException | RequestException, purpose: str, pause: float | None) -> float:
    """The seconds until the next attempt. Raises when there is to be none."""
    said, go_on = type(error).__name__, message("github.remedy.go_on")
    if isinstance(error, GithubException):
        said = f"{error.status} {_words_of(error)}"
        if error.status == HTTPStatus.UNAUTHORIZED:
            raise GitHubFailed(message("github.fault.bad_token", purpose=purpose, said=said), go_on) from error
        if _is_rate_limit(error):
            pause = pause and _stated_wait(error.headers or {})
        elif error.status < HTTPStatus.INTERNAL_SERVER_ERROR and not PASSING_GRAPHQL_ERROR.search(said):
            raise Refused(purpose, error) from error
    if pause is None or pause > LONGEST_WAIT_SECONDS:
        raise GitHubFailed(message("github.fault.failed", purpose=purpose, said=said), go_on) from error
    return pause


def _is_rate_limit(error: GithubException) -> bool:
    by_status = isinstance(error, RateLimitExceededException) or error.status == HTTPStatus.TOO_MANY_REQUESTS
    return by_status or "rate limit" in _words_of(error).lower() or "submitted too quickly" in _words_of(error)


def _stated_wait(headers: dict[str, str]) -> float:
    if "retry-after" in headers:
        return float(headers["retry-after"])
    if headers.get("x-ratelimit-remaining") == "0":
        return max(float(headers["x-ratelimit-reset"]) - time.time(), 0) + 1
    return UNSTATED_WAIT_SECONDS


def _words_of(error: GithubException) -> str:
    data = error.data if isinstance(error.data, dict) else {}
    errors = data.get("errors") or []
    parts = [data, *(errors if isinstance(errors, list) else [errors])]
    return " ".join(str(part.get("message") or "") if isinstance(part, dict) else str(part) for part in parts).strip()
