"""Sends a scenario's requests to the app, as one of its accounts."""

import json
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urljoin

import requests

from ciharness.browser.addresses import url_of
from ciharness.browser.snapshot import Exchange
from ciharness.errors import StackFailed
from ciharness.messages import message
from ciharness.model.app_file import Account, ApiLogin
from ciharness.model.scenario import ApiRequest
from ciharness.scenarios.answers import body_of, told, value_at
from ciharness.scenarios.stops import Stop, Wrong


@dataclass
class Credentials:
    cookies: dict[str, str] = field(default_factory=dict)
    headers: dict[str, str] = field(default_factory=dict)
    token: str | None = None


@dataclass(frozen=True)
class SeenLogin:
    """The request by which a login form got its cookies, where those are all that the app's pages need."""

    request: ApiRequest
    cookies: frozenset[str]


@dataclass(frozen=True)
class Api:
    url: str
    timeout: float

    def send(self, request: ApiRequest, credentials: Credentials) -> Exchange:
        sent = "" if request.body is None else json.dumps(request.body, ensure_ascii=False)
        exchange = Exchange(request.method, url_of(self.url, request.path), sent=sent)
        try:
            response = self._ask(exchange, exchange.url, credentials)
            moved = urljoin(exchange.url, response.headers.get("location", ""))
            # Frameworks answer so to a final slash too many or too few. Any other redirect is the answer.
            if response.status_code in (307, 308) and moved.startswith(url_of(self.url, "/")):
                response = self._ask(exchange, moved, credentials)
        except requests.RequestException as error:
            exchange.failure = type(error).__name__
            return exchange
        credentials.cookies |= {cookie.name: cookie.value or "" for cookie in response.cookies}
        exchange.status, exchange.answer = response.status_code, response.content.decode("utf-8-sig", errors="replace")
        return exchange

    def send_together(self, sendings: Sequence[tuple[ApiRequest, Credentials]]) -> list[Exchange]:
        start = threading.Barrier(len(sendings))

        def send(sending: tuple[ApiRequest, Credentials]) -> Exchange:
            start.wait()
            return self.send(*sending)

        with ThreadPoolExecutor(len(sendings)) as pool:
            return list(pool.map(send, sendings))

    def log_in(self, name: str, account: Account, login: ApiLogin) -> Credentials:
        credentials = Credentials()
        body: Any = {
            key: value.replace("{username}", account.username).replace("{password}", account.password)
            for key, value in login.body.items()
        }
        answer = self.send(ApiRequest(method="POST", path=login.path, body=body), credentials)
        try:
            if answer.status is None or answer.status >= 400:
                raise Wrong(told(answer))
            if login.token:
                credentials.token = str(value_at(body_of(answer), login.token))
                header, _, value = login.header.partition(":")
                credentials.headers[header.strip()] = value.strip().replace("{token}", credentials.token)
        except Stop as stop:
            why = message("browser.login.refused", account=name, why=stop.actual)
            raise StackFailed("auth-failed", why) from None
        return credentials

    def log_in_again(self, seen: SeenLogin) -> Credentials | None:
        """None if the request alone does not get what the form got."""
        credentials = Credentials()
        status = self.send(seen.request, credentials).status
        return credentials if status and status < 300 and seen.cookies <= credentials.cookies.keys() else None

    def _ask(self, exchange: Exchange, url: str, credentials: Credentials) -> requests.Response:
        headers = {"Accept": "application/json, */*"} | ({"Content-Type": "application/json"} if exchange.sent else {})
        with requests.Session() as session:
            session.trust_env = False  # No proxy and no .netrc: this goes to the app alone.
            return session.request(
                exchange.method,
                url,
                data=exchange.sent.encode() or None,
                headers=headers | credentials.headers,
                cookies=credentials.cookies,
                timeout=self.timeout,
                allow_redirects=False,
            )
