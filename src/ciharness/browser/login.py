"""Logging an account in, through the app's form or its API."""

import json
from typing import Any

from playwright.async_api import Error as BrowserError

from ciharness.browser import words
from ciharness.browser.actions import Actions
from ciharness.browser.addresses import page_of, url_of
from ciharness.browser.effects import complaint
from ciharness.browser.forms import has_login_form, is_button, nearest
from ciharness.browser.page import Tab, Unreachable
from ciharness.browser.snapshot import Observation, Screen, Widget
from ciharness.browser.target import Target
from ciharness.errors import StackFailed
from ciharness.messages import joined, message
from ciharness.model.app_file import Account, ApiLogin, FormLogin

BLANK_PAGE = "/ciharness-blank"


def form_of(site: Target) -> FormLogin:
    return (site.app.login and site.app.login.form) or FormLogin()


def is_login_page(site: Target, screen: Screen) -> bool:
    asks = any(widget.type == "password" for widget in screen.reachable)
    named = page_of(screen.url).endswith(page_of(form_of(site).route).lstrip("/") or "//")
    return asks and (named or has_login_form(screen))


async def open_blank(tab: Tab, site: Target) -> None:
    """A page on the app's origin that runs none of its code, from which to reach its storage."""
    url = url_of(site.url, BLANK_PAGE)
    await tab.page.route(url, lambda route: route.fulfill(content_type="text/html", body=""), times=1)
    await tab.page.goto(url)


async def by_api(tab: Tab, site: Target, name: str, api: ApiLogin) -> None:
    account = site.app.accounts[name]
    body = {
        key: value.replace("{username}", account.username).replace("{password}", account.password)
        for key, value in api.body.items()
    }
    await open_blank(tab, site)
    answer = await tab.call("post", 0, url_of(site.url, api.path), body)
    request, text = f"POST {api.path}", answer["text"][:300]
    if not 200 <= answer["status"] < 400:
        raise _refused(name, _answered(request, answer["status"], text))
    if api.token:
        try:
            token: Any = json.loads(answer["text"])
            for part in api.token.split("."):
                token = token[part]
        except (ValueError, LookupError, TypeError):
            token = None
        if not token:
            raise _refused(name, message("browser.login.no_token", request=request, token=api.token, text=text))
        await tab.call("restoreStorage", 0, [{api.storage_key: str(token)}, {}])


async def by_form(tab: Tab, site: Target, name: str) -> Observation:
    """The login page is open in the tab."""
    try:
        seen = await _submit(tab, form_of(site), site.app.accounts[name])
    except Unreachable as error:
        raise _refused(name, message("browser.login.unusable", route=form_of(site).route, why=error.reason)) from error
    stayed = any(widget.type == "password" for widget in seen.after.reachable) and seen.after.url == seen.before.url
    # As at `/login?error`, or `/login?next=…` where the session did not hold.
    came_back = is_login_page(site, seen.after) and page_of(seen.after.url) == page_of(seen.before.url)
    if stayed or came_back:
        raise _refused(name, _why_refused(seen))
    return seen


def _why_refused(seen: Observation) -> str:
    answers = {
        _answered(str(call), call.status, (call.answer or call.failure)[:300]): call.status for call in seen.calls
    }
    broken = [answer for answer, status in answers.items() if status is None or status >= 404]
    thrown = [f"{error.name}: {error.message}" for error in seen.errors]
    reasons = [*broken, complaint(seen), *thrown, joined(answers, "commas")]
    return next(filter(None, reasons), message("browser.login.still_there"))


def _answered(request: str, status: int | None, text: str) -> str:
    if not status:
        return message("browser.login.no_answer", request=request, text=text)
    return message("browser.login.answered", request=request, status=status, text=text)


async def _submit(tab: Tab, form: FormLogin, account: Account) -> Observation:
    actions = Actions(tab)
    inputs = [widget for widget in tab.screen.reachable if widget.kind == "text"]
    secret = next((widget for widget in inputs if widget.type == "password"), None)
    password = await _find(tab, form.password, secret, "password")
    earlier = inputs[: inputs.index(password)] if password in inputs else inputs
    username = await _find(tab, form.username, earlier[-1] if earlier else None, "username")
    await actions.type(username, account.username)
    await actions.type(password, account.password)
    await tab.call("quiet", 0, 0)
    buttons = [widget for widget in (await tab.read()).reachable if is_button(widget)]
    named = [widget for widget in buttons if words.says(widget, words.LOGIN)]
    submit = nearest(password, named or [widget for widget in buttons if widget.type == "submit"])
    if submit or form.submit:
        return await actions.click(await _find(tab, form.submit, submit, "button"))
    return await actions.key("Enter", password)


async def _find(tab: Tab, selector: str | None, guess: Widget | None, what: str) -> Widget:
    if selector:
        try:
            ref = await tab.page.locator(selector).first.evaluate("element => __ciharnessRef(element)", timeout=2000)
        except BrowserError as error:
            raise Unreachable(message("browser.login.no_match", selector=selector)) from error
        return Widget(ref, "button", name=what, selector=selector, type="password" if "password" in what else "")
    if guess is None:
        raise Unreachable(message(f"browser.login.no_{what}"))
    return guess


def _refused(name: str, why: str) -> StackFailed:
    return StackFailed("auth-failed", message("browser.login.refused", account=name, why=why))
