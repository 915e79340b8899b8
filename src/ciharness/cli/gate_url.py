"""`ciharness gate --url`: an app that is running already."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import SplitResult, urlsplit

from ciharness.browser.saved_login import Identity, read_saved_login
from ciharness.cli.gate import refusal
from ciharness.cli.terminal import note
from ciharness.gate.run import gate_url
from ciharness.messages import Language
from ciharness.model.app_file import WHOLE_APP, Account
from ciharness.model.verdict import Verdict
from ciharness.report.gate_report import clear_evidence, write_evidence
from ciharness.system.secrets import LOGIN_PASSWORD, scrub_folder


@dataclass(frozen=True)
class RunningApp:
    url: str
    routes: list[str]
    origins: list[str]
    allow_writes: bool
    crawl: bool
    user: str | None
    login: str | None
    storage_state: Path | None


def gate_running_app(app: RunningApp, out: Path, language: Language) -> Verdict:
    routes, login = _routes(app.url, app.routes), _login(app)
    for origin in app.origins:
        _address(origin)
    clear_evidence(out, [WHOLE_APP], others=False)
    verdict = gate_url(
        app.url,
        routes,
        out.resolve(),
        allow_writes=app.allow_writes,
        origins=app.origins,
        progress=note,
        crawl=app.crawl,
        login=login,
    )
    write_evidence(verdict, out / verdict.feature, language)
    scrub_folder(out / verdict.feature)
    return verdict


def _login(app: RunningApp) -> tuple[str, Account] | Identity | None:
    if app.storage_state:
        if app.user or app.login:
            raise refusal("two_logins")
        return read_saved_login(app.storage_state, app.url)
    if not (app.user or app.login):
        return None
    if not (app.user and os.environ.get(LOGIN_PASSWORD)):
        raise refusal("half_a_login")
    return _routes(app.url, [app.login or "/login"])[0], Account(username=app.user, password=os.environ[LOGIN_PASSWORD])


def _address(url: str) -> SplitResult:
    wrong = refusal("no_address", url=repr(url))
    try:
        parts = urlsplit(url)
        sound = parts.scheme in ("http", "https") and parts.port != 0 and not re.search(r"\s", url)
    except ValueError:
        raise wrong from None
    if not sound or not re.fullmatch(r"[\w.:-]+", parts.hostname or ""):
        raise wrong
    if parts.username is not None:
        raise refusal("login_in_address")
    return parts


def _routes(url: str, given: list[str]) -> list[str]:
    """The routes to check, once they and the address prove sound. With none given, the page that the address names."""
    parts = _address(url)
    for route in given:
        if not re.fullmatch(r"(/(?!/)|#)\S{0,499}", route):
            raise refusal("no_path", route=repr(route))
    return list(dict.fromkeys(given)) or [parts._replace(scheme="", netloc="", path=parts.path or "/").geturl()]
