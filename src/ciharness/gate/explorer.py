"""Drives every control of a route, and confirms each suspect from a fresh context before it is reported."""

from collections.abc import Container
from dataclasses import dataclass, replace

from playwright.async_api import Error as BrowserError

from ciharness.browser import words
from ciharness.browser.addresses import matches, page_of
from ciharness.browser.effects import changed_language, data_rows
from ciharness.browser.forms import Forms
from ciharness.browser.gestures import Covered
from ciharness.browser.page import Stuck, Unreachable
from ciharness.browser.selectors import has_testid
from ciharness.browser.session import RELOAD_RETRIES
from ciharness.browser.snapshot import Observation, Screen, Widget
from ciharness.errors import StackFailed
from ciharness.gate.attempt import Attempt, DeadConfirmation, Judgement, RouteContext, accuse, unsure
from ciharness.gate.checks.faults import Fault, crash, garbage_faults, key_faults
from ciharness.gate.navigator import Navigator
from ciharness.gate.queue import LATE_TURN, ControlQueue, QueuedControl
from ciharness.gate.rules import ControlRole, Setting, chips, deleting, filters, page_state, results, role_of, searching
from ciharness.gate.rules.doubts import doubt
from ciharness.gate.rules.other_rows import OtherRows
from ciharness.gate.visit import Visit
from ciharness.messages import message

ROW_ROLES = ("button", "cancel", "delete", "toggle")
"""Of the controls that repeat in rows, those that are tried in more than one."""


@dataclass(frozen=True)
class AttemptResult:
    outcome: Judgement
    attempt: Attempt | None = None
    faults: tuple[Fault, ...] = ()


class Explorer:
    def __init__(self, visit: Visit, context: RouteContext) -> None:
        self.visit = visit
        self.context = context
        self.navigator = Navigator(visit, context)
        self.queue = ControlQueue()
        self.queue.known |= visit.settled - self._listed_keys()
        self.causes: dict[str, QueuedControl] = {}
        """By key, what brought a control to the page behind a dialog. Closing the dialog only uncovers it."""
        self.searches: list[QueuedControl] = []
        self.pager: QueuedControl | None = None
        """With the fields that were seen to search, a control that was seen to lead to a later page."""
        self.stored = "\n".join(visit.session.site.texts)

    def _listed_keys(self) -> set[str]:
        """Listed controls that have yet to do their duty, which they may for this record."""
        feature = self.visit.feature
        open_duties = [duty.testid for duty in feature.scope.controls if not feature.duties.get(duty.testid)]
        widgets = self.navigator.screen.widgets
        return {widget.key for widget in widgets if any(has_testid(widget, testid) for testid in open_duties)}

    async def run(self) -> None:
        self._discover(self.navigator.screen, None, None)
        try:
            while task := self.queue.next(self.navigator.screen, self.navigator.last):
                await self._drive(task)
                self.queue.finish(task.id)
        finally:
            for task in self.queue.pending.values():
                self.visit.note(task.widget, "not-driven", message("explore.no_turn"))

    async def _drive(self, task: QueuedControl) -> None:
        if task.widget.disabled and not task.role.wakes:
            self.visit.note(task.widget, "not-driven", message("explore.disabled"))
            return
        try:
            result = await self._attempt(task)
            if not self.visit.session.site.alive():
                await self._report_dead_stack(result)
            collector = self.visit.feature.collector
            suspects = [fault for fault in result.faults if not collector.has(self.visit.route, fault)]
            if suspects or result.outcome.retry:
                result = await self._confirm(task, suspects)
        except Stuck as error:
            reason = message("explore.gap.stuck", name=task.widget.label, why=error.reason)
            self.visit.gap("stuck", reason, task.widget.selector, blocking=True)
            self.visit.note(task.widget, "inconclusive", error.reason)
            await self.visit.session.close()
            await self.navigator.reload()
            return
        await self._record(task, result)

    async def _report_dead_stack(self, result: AttemptResult) -> None:
        """A request that ends the server cannot be repeated, and needs no confirming."""
        for fault in result.faults:
            if fault.server_error and fault.control:
                await self.visit.report(fault)
                self.visit.note(fault.control, "dead", fault.actual)
        site = self.visit.session.site
        log = site.log_tail("backend") or site.log_tail("frontend")
        raise StackFailed("stack-not-ready", message("explore.app_ended", log=log[-2000:]))

    async def _attempt(self, task: QueuedControl, *, careful: bool = False) -> AttemptResult:
        """A reload by the development server would pass for the control's effect, or undo it."""
        for _ in range(1 + RELOAD_RETRIES):
            result = await self._try(task, careful=careful)
            if not self.visit.session.tab.traffic.take_reload():
                return result
            await self.navigator.reload()
        return AttemptResult(unsure(message("explore.keeps_reloading")))

    async def _try(self, task: QueuedControl, *, careful: bool) -> AttemptResult:
        try:
            widget = await self.navigator.reach(task)
        except Unreachable as error:
            return AttemptResult(
                Judgement("not-driven", error.reason, retry=task.parent is None and not task.widget.disabled)
            )
        attempt = Attempt(self.context, widget, careful, task.parent.widget if task.parent else None)
        self.navigator.last = task
        try:
            if not attempt.has_database:
                attempt.held = await self.visit.session.tab.call("held")
            outcome = await task.role.rule(attempt)
            if not task.is_repeat:
                outcome = await results.review(attempt, outcome)
                outcome = await page_state.review(attempt, task.role.name, outcome)
            if task.role.name == "button":
                outcome = await chips.review(attempt, outcome)
        except DeadConfirmation as dead:
            outcome = accuse(dead.button, "dead-control", message("explore.carries_out"), message("explore.nothing"))
        except BrowserError as error:
            raise Stuck(error.message.partition("\n")[0]) from error
        except Unreachable as error:
            outcome = Judgement("inconclusive" if attempt.seen else "not-driven", error.reason, retry=True)
            if careful and isinstance(error, Covered) and error.blank and error.ref == widget.ref:
                outcome = accuse(
                    widget,
                    "dead-control",
                    message("explore.takes_clicks"),
                    message("explore.takes_none", why=error.reason),
                )
        for seen in attempt.seen:
            await self.visit.session.check_build(seen)
        outcome = doubt(attempt, outcome, self.visit.missed_scripts)
        return AttemptResult(outcome, attempt, tuple(self._faults(task, attempt, outcome)))

    def _faults(self, task: QueuedControl, attempt: Attempt, outcome: Judgement) -> list[Fault]:
        # Fields that were filled only to help a button have turns of their own. Those of a form do not.
        answers_for = [seen for seen in attempt.seen if seen.is_direct or task.role.name == "save"]
        own = [seen for seen in answers_for if not self._is_judged_elsewhere(seen)]
        broken_link = outcome.fault if outcome.fault and outcome.fault.kind == "broken-link" else None
        first = broken_link or next(filter(None, map(crash, own)), outcome.fault)
        garbage = [] if broken_link else [fault for seen in own for fault in garbage_faults(seen, self.stored)]
        return [*([first] if first else []), *garbage, *attempt.elsewhere]

    def _is_judged_elsewhere(self, seen: Observation) -> bool:
        """What a declared route does as it loads is that route's affair, and not the fault of a link to it."""
        if self.navigator.is_home(seen.after) and self.navigator.is_home(seen.before):
            return False
        if any(call.writes for call in seen.calls):
            return False
        scopes = [self.visit.feature.scope, *self.visit.session.site.app.features.values()]
        return any(matches(route, seen.after.url) for scope in scopes for route in scope.routes)

    async def _confirm(self, task: QueuedControl, suspects: list[Fault]) -> AttemptResult:
        await self.navigator.reload(to_confirm=True)
        result = await self._attempt(task, careful=True)
        suspected = {fault.identity for fault in suspects}
        if any(fault.identity not in suspected for fault in result.faults):  # Seen once so far, which is not enough.
            suspected = {fault.identity for fault in result.faults}
            await self.navigator.reload(to_confirm=True)
            result = await self._attempt(task, careful=True)
        confirmed = [fault for fault in result.faults if fault.identity in suspected]
        for fault in confirmed:
            await self.visit.report(fault)
        await self.visit.end_confirmation()
        if result.attempt is None and suspects:
            return AttemptResult(unsure(message("explore.unconfirmed", why=suspects[0].actual)))
        if result.outcome.fault and all(fault.route for fault in confirmed):
            return AttemptResult(unsure(message("explore.erratic")), result.attempt)
        return replace(result, faults=tuple(confirmed))

    async def _record(self, task: QueuedControl, result: AttemptResult) -> None:
        result = replace(result, faults=tuple(fault for fault in result.faults if not fault.route))
        self._note_controls(task, result)
        for gap in () if result.faults else result.outcome.gaps:
            self.visit.gap(gap.sort, gap.reason, task.widget.selector, blocking=gap.blocking)
        if (attempt := result.attempt) is None:
            return
        translated = task.role.name != "tab" and any(map(changed_language, attempt.seen))
        for seen in attempt.seen:
            self.visit.feature.text += "".join(f"\n{line.text}" for line in seen.new_lines)
            if task.role.name == "tab":
                self.navigator.adopt_tab(task.widget, seen.after)
            if self.navigator.is_home(seen.after) and not translated:
                self._discover(seen.after, seen.before, task, attempt.borrowed)
            self.visit.note_stopped(seen)
        if attempt.seen and attempt.seen[-1].new_layers:
            for fault in key_faults(self.navigator.screen, self.stored):
                await self.visit.report(fault)
        self._note_duties(task, result, attempt)
        if result.outcome.verdict == "alive" and not result.faults:
            self._queue_other_rows(task, attempt)
            self._queue_deletes_after_a_sort(task, attempt)
            self._queue_searches_from_a_later_page(task, result.outcome)
        if translated or (result.faults and not self.navigator.is_home(self.navigator.screen)):
            await self.navigator.reload()

    def _queue_other_rows(self, task: QueuedControl, attempt: Attempt) -> None:
        used = [seen for seen in attempt.seen if seen.actor and seen.actor.key == task.widget.key]
        if task.role.name not in ROW_ROLES or task.widget.kind == "radio" or not (task.widget.row and used):
            return
        if used[-1].actor and len(used[-1].before.instances(task.widget.key)) > 1:
            rule, turn = OtherRows(used[-1].actor.slot).rule, max(task.role.turn, LATE_TURN) + 1
            role = ControlRole("other rows", lambda *_: True, rule, turn, task.role.reveal)
            self.queue.add(replace(task, role=role, is_repeat=True))

    def _queue_deletes_after_a_sort(self, task: QueuedControl, attempt: Attempt) -> None:
        """A page may find the row by its place in the list as it was before the sort."""
        reorders = any(data_rows(seen.before) != data_rows(seen.after) for seen in attempt.seen[:1])
        if task.role.name != "sort" or not reorders:
            return
        for other in list(self.queue.pending.values()):
            if other.role.name == "delete" and other.widget.row and other.parent is None:
                role = replace(other.role, name="delete after a sort", own_rule=deleting.delete_twice, per_opener=True)
                self.queue.add(QueuedControl(other.widget, role, task, is_repeat=True))

    def _queue_searches_from_a_later_page(self, task: QueuedControl, outcome: Judgement) -> None:
        """A search that stays on that page has too few rows to fill it."""
        widget = task.widget
        if task.role.name == "pager" and (widget.name.isdecimal() or words.says(widget, words.NEXT)):
            self.pager = self.pager or task
        elif outcome.detail == searching.PASSED and task.parent is None and widget.type in ("text", "search"):
            self.searches = self.searches or [task]
        for search in self.searches if self.pager else ():
            role = ControlRole("search after paging", lambda *_: True, filters.search_again, LATE_TURN, per_opener=True)
            self.queue.add(QueuedControl(search.widget, role, self.pager, is_repeat=True))

    def _note_controls(self, task: QueuedControl, result: AttemptResult) -> None:
        """Of several verdicts on one control, the collector keeps the weightiest."""
        note, outcome = self.visit.note, result.outcome
        accused = [fault for fault in result.faults if fault.kind != "binding-garbage"]
        for fault in result.faults:
            if fault.control:
                note(fault.control, "dead" if fault in accused else "inconclusive", fault.actual)
        if accused:
            note(task.widget, "inconclusive", message("explore.other_fails", why=accused[0].actual))
        else:
            note(task.widget, outcome.verdict, outcome.detail)
        others = list(outcome.others)
        if confirmer := result.attempt and result.attempt.confirmer:
            others.append(
                (confirmer, "inconclusive" if accused else "alive", message("explore.confirms", name=task.widget.label))
            )
        for widget, verdict, detail in others:
            note(widget, verdict, detail)
            self.queue.finish((widget.key, ""))
            self.queue.known.add(widget.key)
            # Another account would otherwise drive it without its save, and alone a field does nothing.
            if widget.is_field and task.widget.key in self.visit.settled:
                self.visit.settled.add(widget.key)

    def _note_duties(self, task: QueuedControl, result: AttemptResult, attempt: Attempt) -> None:
        """A listed control has done its duty when it, or a control that it revealed, changed the right table."""
        duties = self.visit.feature.duties
        others = [(widget, verdict == "alive") for widget, verdict, _ in result.outcome.others]
        driven = [(widget, result.outcome.verdict == "alive") for widget in (task.widget, attempt.confirmer) if widget]
        openers = [(step.widget, False) for step in task.chain[:-1]]
        accused = any(fault.kind != "binding-garbage" for fault in result.faults)
        for widget, is_alive in [*driven, *others, *openers]:
            if duty := attempt.duty_of(widget):
                wrote = any(change.table == duty.writes for change in attempt.written)
                deleted = any(change.table == duty.deletes and change.old for change in attempt.written)
                done = (wrote or deleted) if duty.writes or duty.deletes else is_alive
                duties[duty.testid] = duties.get(duty.testid, False) or done or accused

    def _discover(
        self, screen: Screen, before: Screen | None, parent: QueuedControl | None, borrowed: Container[str] = ()
    ) -> None:
        setting = Setting(Forms(screen), self.visit.feature.scope, bool(screen.rows))
        old = before.distinct if before else {}
        if before and parent and before.modal and screen.modal:
            behind = {w.key for w in screen.widgets if not w.layer} - {w.key for w in before.widgets}
            self.causes |= dict.fromkeys(behind - self.queue.known, parent)
        for widget in screen.distinct.values():
            was = old.get(widget.key)
            is_new = was is None or (was.disabled and not widget.disabled)
            refilled = before is not None and self._loads_form(parent, widget, before, setting)
            if is_new or refilled or (widget.key not in self.queue.known and widget.key not in borrowed):
                self._consider(widget, setting, self.causes.pop(widget.key, parent), refilled)

    def _loads_form(self, opener: QueuedControl | None, button: Widget, before: Screen, setting: Setting) -> bool:
        """Whether a row's “Edit” put its values into a form that was on the page all along."""
        if opener is None or button.is_field or not (opener.widget.row and words.says(opener.widget, words.EDIT)):
            return False
        values = {widget.ref: widget.value for widget in before.widgets}
        return any(values.get(field.ref) != field.value for field in setting.forms.fields(button))

    def _consider(self, widget: Widget, setting: Setting, parent: QueuedControl | None, refilled: bool) -> None:
        visit = self.visit
        shared = _on_every_page(widget, self.navigator.screen)
        if widget.toast or (shared in visit.feature.shell_driven and widget.key not in self.queue.known):
            return
        task = QueuedControl(widget, role_of(widget, setting), parent)
        again = parent and parent.role.name in ("button", "link") and (widget.layer or refilled or parent.widget.row)
        if parent and parent.role.name == "tab" and task.id in self.queue.pending:
            self.queue.pending[task.id] = task  # It was there at first because its tab was.
        if widget.key in self.queue.known and not (task.is_bound and again) and task.id not in self.queue.pending:
            return
        in_own_dialog = parent is not None and bool(widget.layer)
        if not in_own_dialog and visit.is_foreign(widget):
            owner = next(iter(visit.feature.sources.files(widget.files)), message("explore.other_feature"))
            visit.gap("foreign", message("explore.gap.foreign", name=widget.label, owner=owner), widget.selector)
        elif len(task.chain) > visit.session.limits.depth:
            visit.note(widget, "not-driven", message("explore.too_deep"))
        else:
            self.queue.add(task)
        self.queue.known.add(widget.key)
        if shared:
            visit.feature.shell_driven.add(shared)


def _on_every_page(widget: Widget, screen: Screen) -> str:
    """What a control is known by on other routes, if driving it there would tell nothing new."""
    if widget.shell or words.says(widget, words.LOGOUT):
        return widget.key
    leads_away = (
        widget.kind == "link" and widget.href.startswith("http") and page_of(widget.href) != page_of(screen.url)
    )
    return f"{widget.key} {page_of(widget.href)}" if leads_away and not (widget.layer or widget.testid) else ""
