"""Logging an account in, through the app's form or its API."""

import json
from typing import Any

from playwright.async_api import Error as BrowserError

from ciharness.browser import words
from ciharness.browser.actions import Actions
from ciharness.browser.addresses import page_of, url_of
from ciharness.browser.effects import complaint
from ciharness.browser.forms import is_button, nearest
from ciharness.browser.page import Tab, Unreachable
from ciharness.browser.snapshot import Observation, Screen, Widget
from ciharness.errors import StackFailed
from ciharness.gate.checks.faults import crash
from ciharness.gate.site import Site
from ciharness.model.app_file import Account, ApiLogin, FormLogin

BLANK_PAGE = "/ciharness-blank"


def form_of(site: Site) -> FormLogin:
    return (site.app.login and site.app.login.form) or FormLogin()


def is_login_page(site: Site, screen: Screen) -> bool:
    asks = any(widget.type == "password" for widget in screen.reachable)
    named = page_of(screen.url).endswith(page_of(form_of(site).route).lstrip("/") or "//")
    return asks and (named or any(words.says(widget, words.LOGIN) for widget in screen.reachable if is_button(widget)))


async def open_blank(tab: Tab, site: Site) -> None:
    """A page on the app's origin that runs none of its code, from which to reach its storage."""
    url = url_of(site.url, BLANK_PAGE)
    await tab.page.route(url, lambda route: route.fulfill(content_type="text/html", body=""), times=1)
    await tab.page.goto(url)


async def by_api(tab: Tab, site: Site, name: str, api: ApiLogin) -> None:
    account = site.app.accounts[name]
    body = {
        key: value.replace("{username}", account.username).replace("{password}", account.password)
        for key, value in api.body.items()
    }
    await open_blank(tab, site)
    answer = await tab.call("post", 0, url_of(site.url, api.path), body)
    if not 200 <= answer["status"] < 400:
        raise _refused(name, f"POST {api.path} answered {answer['status'] or 'nothing'} {answer['text'][:300]}")
    if api.token:
        try:
            token: Any = json.loads(answer["text"])
            for part in api.token.split("."):
                token = token[part]
        except (ValueError, LookupError, TypeError):
            token = None
        if not token:
            raise _refused(name, f"the answer to POST {api.path} has no `{api.token}`: {answer['text'][:300]}")
        await tab.call("restoreStorage", 0, [{api.storage_key: str(token)}, {}])


async def by_form(tab: Tab, site: Site, name: str) -> Observation:
    """The login page is open in the tab."""
    try:
        seen = await _submit(tab, form_of(site), site.app.accounts[name])
    except Unreachable as error:
        raise _refused(name, f"the form on {form_of(site).route} could not be used: {error}") from error
    if any(widget.type == "password" for widget in seen.after.reachable) and seen.after.url == seen.before.url:
        fault = crash(seen)
        statuses = ", ".join(f"{call} answered {call.status}" for call in seen.calls)
        raise _refused(name, (fault and fault.actual) or complaint(seen) or statuses or "the form is still there")
    return seen


async def _submit(tab: Tab, form: FormLogin, account: Account) -> Observation:
    actions = Actions(tab)
    inputs = [widget for widget in tab.screen.reachable if widget.kind == "text"]
    secret = next((widget for widget in inputs if widget.type == "password"), None)
    password = await _find(tab, form.password, secret, "password field")
    earlier = inputs[: inputs.index(password)] if password in inputs else inputs
    username = await _find(tab, form.username, earlier[-1] if earlier else None, "user name field")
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
            raise Unreachable(f"nothing matches `{selector}`") from error
        return Widget(ref, "button", name=what, selector=selector, type="password" if "password" in what else "")
    if guess is None:
        raise Unreachable(f"it has no {what}")
    return guess


def _refused(name: str, why: str) -> StackFailed:
    return StackFailed("auth-failed", f"The account `{name}` could not log in: {why}")
