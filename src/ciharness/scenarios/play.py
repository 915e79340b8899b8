"""Plays one scenario once, step by step."""

import asyncio
import logging
from dataclasses import dataclass
from datetime import date
from functools import partial
from typing import Any

from ciharness.browser.addresses import page_of, url_of
from ciharness.browser.effects import data_rows
from ciharness.browser.limits import Limits
from ciharness.browser.login import is_login_page
from ciharness.browser.snapshot import Exchange
from ciharness.gate.checks.persistence import RowChange, Tables
from ciharness.messages import joined, message
from ciharness.model.scenario import NOBODY, ApiRequest, PageValue, Step
from ciharness.scenarios import answers, rows, soundness
from ciharness.scenarios.api import Api, Credentials
from ciharness.scenarios.page_steps import PageSteps, as_press
from ciharness.scenarios.placeholders import built_in, substitute
from ciharness.scenarios.stops import Unbound, Wrong
from ciharness.scenarios.user_steps import Disabled, RefusedValue
from ciharness.scenarios.visitor import StartedApp, Visitor

log = logging.getLogger(__name__)


@dataclass
class _Action:
    """The last step that did something, for `expect_refused`."""

    step: Step
    stored: list[RowChange]
    disabled: bool = False


class Play:
    def __init__(self, site: StartedApp, visitor: Visitor | None, limits: Limits, *, skip_writes: bool) -> None:
        self._site = site
        self._visitor = visitor
        self._skip_writes = skip_writes
        self._api = Api(site.stack.backend_url or site.url, limits.hang)
        self._account = next(iter(site.app.accounts), None)
        self._credentials: dict[str | None, Credentials] = {None: Credentials()}
        self._remembered: dict[str, Any] = {}
        self._today = date.today()
        self._answers: list[Exchange] = []
        self._sendings: list[tuple[ApiRequest, Credentials]] = []
        self._sender: str | None = None
        self._status_checked = False
        self._action: _Action | None = None
        self._page: PageSteps | None = None
        self._browsing = self._used_form = False
        self.exchanges: list[Exchange] = []
        self.wrote = False
        self.route = ""

    def resolved(self, step: Step) -> Step:
        def value_of(name: str) -> Any:
            return self._remembered[name] if name in self._remembered else built_in(name, self._today)

        return Step.model_validate(substitute(step.model_dump(exclude_defaults=True), value_of))

    async def take(self, step: Step, later: list[Step]) -> None:
        log.debug("step %s", step.kind)
        if step.as_:
            self._account, self._browsing = self._named(step.as_), False
        elif step.remember:
            for name, source in step.remember.items():
                self._remembered[name] = await self._read(source)
        elif step.expect_refused:
            await self._expect_refused()
        elif step.reads_answer:
            self._expect_of_answer(step)
        elif step.is_expectation:
            await self._pages.expect(step)
        elif not (step.press and self._action and self._action.disabled):
            await self._act(step, later)

    @property
    def _pages(self) -> PageSteps:
        assert self._visitor, "A scenario that needs a page gets a browser."
        self._page = self._page or PageSteps(self._visitor)
        return self._page

    def _named(self, account: str) -> str | None:
        if account not in (*self._site.app.accounts, NOBODY):
            raise Unbound(message("scenarios.no_account", name=account))
        return account if account in self._site.app.accounts else None

    async def _read(self, source: str | PageValue) -> Any:
        if not isinstance(source, str):
            return await self._pages.read(source)
        value = answers.value_at(answers.body_of(self._answers[0]), source)
        if value is None or value == "" or isinstance(value, dict | list):
            raise Wrong(message("scenarios.value_is", name=source, value=answers.brief(value)))
        return value

    async def _act(self, step: Step, later: list[Step]) -> None:
        senders = [self._named(request.as_) if request.as_ else self._account for request in step.requests]
        sendings = [(each, await self._logged_in(sender)) for each, sender in zip(step.requests, senders, strict=True)]
        if step.open and not self._browsing:
            await self._start_browsing()
        before, disabled = self._dump(), False
        try:
            if sendings:
                await self._send(sendings, senders[0])
            else:
                await self._use_page(step, later)
        except Disabled as stop:
            is_sent_first = isinstance(stop, RefusedValue) and later and later[0].press
            if not any(each.expect_refused for each in (later[1:2] if is_sent_first else later[:1])):
                raise
            disabled = True
        data = self._site.stack.data
        self._action = _Action(step, rows.stored(data, before, self._dump()) if data else [], disabled)
        self.wrote |= bool(self._action.stored) if data else any(each.writes for each in self.exchanges)

    def _dump(self) -> Tables:
        return self._site.stack.data.dump() if self._site.stack.data else {}

    async def _send(self, sendings: list[tuple[ApiRequest, Credentials]], sender: str | None) -> None:
        self.route, self._sender, self._status_checked = page_of(sendings[0][0].path), sender, False
        if self._skip_writes and any(request.method != "GET" for request, _ in sendings):
            self._answers = [Exchange(each.method, each.path, failure="skipped") for each, _ in sendings]
        else:
            self._answers = await asyncio.to_thread(self._api.send_together, sendings)
        self._sendings = sendings
        self.exchanges += self._answers

    async def _use_page(self, step: Step, later: list[Step]) -> None:
        pages = self._pages
        following = next((each.press for each in later if not each.is_expectation), None)
        try:
            await pages.act(step, as_press(following) if following else None)
        finally:
            self.exchanges += pages.exchanges
            pages.exchanges = []
            self.route = page_of(pages.visitor.tab.page.url)

    async def _start_browsing(self) -> None:
        credentials = self._log_in_by_api(self._account)
        await self._pages.visitor.become(self._account, credentials)
        self._browsing, self._used_form = True, credentials is None
        if credentials:
            self._credentials[self._account] = credentials

    def _log_in_by_api(self, account: str | None) -> Credentials | None:
        """None if it takes the form."""
        app, logins = self._site.app, self._site.logins
        if account and app.login and app.login.api:
            return self._api.log_in(account, app.accounts[account], app.login.api)
        if not account or not (seen := logins.get(account)):
            return None
        if (credentials := self._api.log_in_again(seen)) is None:
            logins[account] = None
        return credentials

    async def _logged_in(self, account: str | None) -> Credentials:
        """Each account logs in afresh in each scenario, so that none meets a login which another has ended."""
        if account == self._account and self._browsing and self._used_form:
            return await self._pages.visitor.credentials()
        if account not in self._credentials and (credentials := self._log_in_by_api(account)):
            self._credentials[account] = credentials
        elif account not in self._credentials:
            assert self._visitor, "A login through the form gets a browser."
            aside = Visitor(self._visitor.chromium, self._site, self._visitor.limits)
            try:
                await aside.start()
                await aside.become(account, None)
                self._credentials[account] = await aside.credentials()
            finally:
                await aside.close()
        return self._credentials[account]

    def _expect_of_answer(self, step: Step) -> None:
        answer = self._answers[0]
        if step.expect_status:
            answers.expect_status(self._answers, step.expect_status)
            if "401" not in step.expect_status:
                self._require_login_accepted()
            self._require_endpoints(step.expect_status)
        elif step.expect_answer:
            answers.expect_values(answers.body_of(answer, refusal_too=self._status_checked), step.expect_answer)
        elif step.expect_item:
            answers.expect_item(answer, step.expect_item)
        elif step.expect_no_item:
            answers.expect_no_item(answer, step.expect_no_item)
        elif step.expect_count and step.expect_count.items:
            count = len(answers.list_at(answer, step.expect_count.items))
            if count != step.expect_count.is_:
                raise Wrong(message("scenarios.count_is", count=count))
        self._status_checked |= bool(step.expect_status)

    def _require_login_accepted(self) -> None:
        """A login that the API does not know is refused everything, which proves no rule."""
        if self._sender and any(answer.status == 401 for answer in self._answers):
            raise Unbound(message("scenarios.not_logged_in", account=self._sender))

    def _require_endpoints(self, wanted: str | list[str]) -> None:
        """But for a scenario that asks for just this answer, as after a deletion."""
        for answer, sending in zip(self._answers, self._sendings, strict=True):
            if wanted not in ("404", ["404"]) and not (answer.status == 405 and "405" in wanted):
                answers.require_endpoint(answer, self.exchanges, partial(self._ask_beside, *sending))

    def _ask_beside(self, request: ApiRequest, credentials: Credentials, method: str, ending: str) -> Exchange:
        path = request.path.partition("?")[0]
        changes = {"method": method, "path": path.rstrip("/") + ending if ending else path, "body": None}
        return self._api.send(request.model_copy(update=changes), credentials)

    async def _expect_refused(self) -> None:
        action = self._action
        assert action, "The file's check puts an action before this step."
        if action.stored:
            raise Wrong(message("scenarios.was_stored", rows=joined(map(rows.described, action.stored[:3]))))
        if action.step.request:
            if not answers.is_refusal(self._answers[0]):
                raise Wrong(answers.told(self._answers[0]))
            self._require_login_accepted()
            self._require_endpoints("4xx")
            self._status_checked = True
        elif not action.disabled:
            await self._expect_page_refused(action.step)
            self._pages.accept_refusal()
        action.disabled = False

    async def _expect_page_refused(self, step: Step) -> None:
        seen, view = self._pages.last, await self._pages.view()
        assert seen
        for call in seen.calls:
            accepted = call.writes and call.status and not self._site.stack.data and not answers.is_refusal(call)
            if (call.status or 0) >= 500 or accepted:
                raise Wrong(answers.told(call))
            if call.writes and answers.lacks_endpoint(call):
                raise Unbound(message("scenarios.no_endpoint", answer=answers.told(call)))
        if step.open:
            asks_login = page_of(seen.after.url) != page_of(step.open) and is_login_page(self._site, seen.after)
            if not asks_login and not soundness.was_turned_away(url_of(self._site.url, step.open), seen, view):
                raise Wrong(message("scenarios.was_let_in"))
        elif not self._site.stack.data and len(data_rows(seen.after)) > len(data_rows(seen.before)):
            raise Wrong(message("scenarios.list_grew"))
        elif not soundness.was_told_no(seen, view, self._pages.fixed):
            raise Wrong(message("scenarios.not_told"), seen.actor.ref if seen.actor else 0)
