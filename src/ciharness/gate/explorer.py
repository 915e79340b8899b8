"""Drives every control of a route, and confirms each suspect from a fresh context before it is reported."""

from collections.abc import Container
from dataclasses import dataclass, replace

from playwright.async_api import Error as BrowserError

from ciharness.errors import StackFailed
from ciharness.gate import words
from ciharness.gate.addresses import matches
from ciharness.gate.agenda import Agenda, Task
from ciharness.gate.effects import changed_language
from ciharness.gate.faults import Fault, crash, garbage_faults, key_faults
from ciharness.gate.forms import Forms
from ciharness.gate.hands import Covered
from ciharness.gate.identity import has_testid
from ciharness.gate.navigator import Navigator
from ciharness.gate.observation import Observation, Screen, Widget
from ciharness.gate.rules import Setting, role_of
from ciharness.gate.session import RELOAD_RETRIES
from ciharness.gate.tab import Stuck, Unreachable
from ciharness.gate.trial import DeadConfirmation, Outcome, Stage, Trial, accuse, unsure
from ciharness.gate.visit import Visit


@dataclass(frozen=True)
class Attempt:
    outcome: Outcome
    trial: Trial | None = None
    faults: tuple[Fault, ...] = ()


class Explorer:
    def __init__(self, visit: Visit, stage: Stage) -> None:
        self.visit = visit
        self.stage = stage
        self.navigator = Navigator(visit, stage)
        self.agenda = Agenda()
        self.agenda.known |= visit.settled - self._listed_keys()
        self.causes: dict[str, Task] = {}
        """By key, what brought a control to the page behind a dialog. Closing the dialog only uncovers it."""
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
            while task := self.agenda.next(self.navigator.screen, self.navigator.last):
                await self._drive(task)
                self.agenda.finish(task.id)
        finally:
            for task in self.agenda.pending.values():
                self.visit.note(task.widget, "not-driven", "the gate stopped before its turn")

    async def _drive(self, task: Task) -> None:
        if task.widget.disabled and not task.role.wakes:
            self.visit.note(task.widget, "not-driven", "it stayed disabled")
            return
        try:
            attempt = await self._attempt(task)
            if not self.visit.session.site.alive():
                await self._report_dead_stack(attempt)
            ledger = self.visit.feature.ledger
            suspects = [fault for fault in attempt.faults if not ledger.has(self.visit.route, fault)]
            if suspects or attempt.outcome.retry:
                attempt = await self._confirm(task, suspects)
        except Stuck as error:
            reason = f"The page stopped answering after “{task.widget.label}”: {error}."
            self.visit.gap("stuck", reason, task.widget.selector, blocking=True)
            self.visit.note(task.widget, "inconclusive", str(error))
            await self.visit.session.close()
            await self.navigator.reload()
            return
        await self._record(task, attempt)

    async def _report_dead_stack(self, attempt: Attempt) -> None:
        """A request that ends the server cannot be repeated, and needs no confirming."""
        for fault in attempt.faults:
            if fault.server_error and fault.control:
                await self.visit.report(fault)
                self.visit.note(fault.control, "dead", fault.actual)
        site = self.visit.session.site
        log = site.log_tail("backend") or site.log_tail("frontend")
        raise StackFailed("stack-not-ready", f"The app ended while the gate was driving it.\n{log[-2000:]}")

    async def _attempt(self, task: Task, *, careful: bool = False) -> Attempt:
        """A reload by the development server would pass for the control's effect, or undo it."""
        for _ in range(1 + RELOAD_RETRIES):
            attempt = await self._try(task, careful=careful)
            if not self.visit.session.tab.traffic.take_reload():
                return attempt
            await self.navigator.reload()
        return Attempt(unsure("the development server kept reloading the page"))

    async def _try(self, task: Task, *, careful: bool) -> Attempt:
        try:
            widget = await self.navigator.reach(task)
        except Unreachable as error:
            return Attempt(Outcome("not-driven", str(error), retry=task.parent is None and not task.widget.disabled))
        trial = Trial(self.stage, widget, careful, task.parent.widget if task.parent else None)
        self.navigator.last = task
        try:
            outcome = await task.role.rule(trial)
        except DeadConfirmation as dead:
            outcome = accuse(dead.button, "dead-control", "It carries out what was asked about.", "Nothing happens.")
        except BrowserError as error:
            raise Stuck(error.message.partition("\n")[0]) from error
        except Unreachable as error:
            outcome = Outcome("inconclusive" if trial.seen else "not-driven", str(error), retry=True)
            if careful and isinstance(error, Covered) and error.blank and error.ref == widget.ref:
                outcome = accuse(widget, "dead-control", "It takes clicks.", f"It takes none: {error}.")
        for seen in trial.seen:
            await self.visit.session.check_build(seen)
        return Attempt(outcome, trial, tuple(self._faults(trial, outcome)))

    def _faults(self, trial: Trial, outcome: Outcome) -> list[Fault]:
        own = [seen for seen in trial.seen if not self._is_judged_elsewhere(seen)]
        broken_link = outcome.fault if outcome.fault and outcome.fault.kind == "broken-link" else None
        first = broken_link or next(filter(None, map(crash, own)), outcome.fault)
        garbage = [] if broken_link else [fault for seen in own for fault in garbage_faults(seen, self.stored)]
        return [*([first] if first else []), *garbage]

    def _is_judged_elsewhere(self, seen: Observation) -> bool:
        """What a declared route does as it loads is that route's affair, and not the fault of a link to it."""
        if self.navigator.is_home(seen.after) and self.navigator.is_home(seen.before):
            return False
        if any(call.writes for call in seen.calls):
            return False
        scopes = [self.visit.feature.scope, *self.visit.session.site.app.features.values()]
        return any(matches(route, seen.after.url) for scope in scopes for route in scope.routes)

    async def _confirm(self, task: Task, suspects: list[Fault]) -> Attempt:
        await self.navigator.reload(to_confirm=True)
        attempt = await self._attempt(task, careful=True)
        suspected = {fault.identity for fault in suspects}
        if any(fault.identity not in suspected for fault in attempt.faults):  # Seen once so far, which is not enough.
            suspected = {fault.identity for fault in attempt.faults}
            await self.navigator.reload(to_confirm=True)
            attempt = await self._attempt(task, careful=True)
        confirmed = [fault for fault in attempt.faults if fault.identity in suspected]
        for fault in confirmed:
            await self.visit.report(fault)
        await self.visit.end_confirmation()
        if attempt.trial is None and suspects:
            return Attempt(unsure(f"a suspicion could not be confirmed: {suspects[0].actual}"))
        if attempt.outcome.fault and not confirmed:
            return Attempt(unsure("it behaves differently from one time to the next"), attempt.trial)
        return replace(attempt, faults=tuple(confirmed))

    async def _record(self, task: Task, attempt: Attempt) -> None:
        self._note_controls(task, attempt)
        if (trial := attempt.trial) is None:
            return
        translated = task.role.name != "tab" and any(map(changed_language, trial.seen))
        for seen in trial.seen:
            self.visit.feature.text += "".join(f"\n{line.text}" for line in seen.new_lines)
            if task.role.name == "tab":
                self.navigator.adopt_tab(task.widget, seen.after)
            if self.navigator.is_home(seen.after) and not translated:
                self._discover(seen.after, seen.before, task, trial.borrowed)
            self._note_outside_calls(seen)
        if trial.seen and trial.seen[-1].new_layers:
            for fault in key_faults(self.navigator.screen, self.stored):
                await self.visit.report(fault)
        self._note_duties(task, attempt, trial)
        if translated or (attempt.faults and not self.navigator.is_home(self.navigator.screen)):
            await self.navigator.reload()

    def _note_controls(self, task: Task, attempt: Attempt) -> None:
        """Of several verdicts on one control, the ledger keeps the weightiest."""
        note, outcome = self.visit.note, attempt.outcome
        accused = [fault for fault in attempt.faults if fault.kind != "binding-garbage"]
        for fault in attempt.faults:
            if fault.control:
                note(fault.control, "dead" if fault in accused else "inconclusive", fault.actual)
        if accused:
            note(task.widget, "inconclusive", f"another control fails first: {accused[0].actual}")
        else:
            note(task.widget, outcome.verdict, outcome.detail)
        others = list(outcome.others)
        if confirmer := attempt.trial and attempt.trial.confirmer:
            others.append((confirmer, "inconclusive" if accused else "alive", f"confirms “{task.widget.label}”"))
        for widget, verdict, detail in others:
            note(widget, verdict, detail)
            self.agenda.finish((widget.key, ""))
            self.agenda.known.add(widget.key)

    def _note_outside_calls(self, seen: Observation) -> None:
        session = self.visit.session
        for call in seen.calls:
            if call.stopped and not session.tab.traffic.is_ours(call.url):
                host = call.url.split("/")[2]
                self.visit.gap(f"outside {host}", f"The page calls {host}, which the gate does not let it reach.")
            elif call.stopped:
                self.visit.gap("withheld", "Requests that write were withheld, so no save or delete was checked.")

    def _note_duties(self, task: Task, attempt: Attempt, trial: Trial) -> None:
        """A listed control has done its duty when it, or a control that it revealed, changed the right table."""
        duties = self.visit.feature.duties
        others = [(widget, verdict == "alive") for widget, verdict, _ in attempt.outcome.others]
        driven = [(widget, attempt.outcome.verdict == "alive") for widget in (task.widget, trial.confirmer) if widget]
        openers = [(step.widget, False) for step in task.chain[:-1]]
        accused = any(fault.kind != "binding-garbage" for fault in attempt.faults)
        for widget, is_alive in [*driven, *others, *openers]:
            if duty := trial.duty_of(widget):
                wrote = any(change.table == duty.writes for change in trial.written)
                deleted = any(change.table == duty.deletes and change.old for change in trial.written)
                done = (wrote or deleted) if duty.writes or duty.deletes else is_alive
                duties[duty.testid] = duties.get(duty.testid, False) or done or accused

    def _discover(
        self, screen: Screen, before: Screen | None, parent: Task | None, borrowed: Container[str] = ()
    ) -> None:
        setting = Setting(Forms(screen), self.visit.feature.scope, bool(screen.rows))
        old = before.distinct if before else {}
        if before and parent and before.modal and screen.modal:
            behind = {w.key for w in screen.widgets if not w.layer} - {w.key for w in before.widgets}
            self.causes |= dict.fromkeys(behind - self.agenda.known, parent)
        for widget in screen.distinct.values():
            was = old.get(widget.key)
            is_new = was is None or (was.disabled and not widget.disabled)
            refilled = before is not None and self._loads_form(parent, widget, before, setting)
            if is_new or refilled or (widget.key not in self.agenda.known and widget.key not in borrowed):
                self._consider(widget, setting, self.causes.pop(widget.key, parent), refilled)

    def _loads_form(self, opener: Task | None, button: Widget, before: Screen, setting: Setting) -> bool:
        """Whether a row's “Edit” put its values into a form that was on the page all along."""
        if opener is None or button.is_field or not (opener.widget.row and words.says(opener.widget, words.EDIT)):
            return False
        values = {widget.ref: widget.value for widget in before.widgets}
        return any(values.get(field.ref) != field.value for field in setting.forms.fields(button))

    def _consider(self, widget: Widget, setting: Setting, parent: Task | None, refilled: bool) -> None:
        visit = self.visit
        if widget.toast or (
            widget.shell and widget.key in visit.feature.shell_driven and widget.key not in self.agenda.known
        ):
            return
        task = Task(widget, role_of(widget, setting), parent)
        again = parent and parent.role.name in ("button", "link") and (widget.layer or refilled or parent.widget.row)
        if parent and parent.role.name == "tab" and task.id in self.agenda.pending:
            self.agenda.pending[task.id] = task  # It was there at first because its tab was.
        if widget.key in self.agenda.known and not (task.is_bound and again) and task.id not in self.agenda.pending:
            return
        in_own_dialog = parent is not None and bool(widget.layer)
        if not in_own_dialog and visit.is_foreign(widget):
            owner = next(iter(visit.feature.sources.files(widget.files)), "another feature")
            visit.gap("foreign", f"“{widget.label}” was not driven: it belongs to {owner}.", widget.selector)
        elif len(task.chain) > visit.session.limits.depth:
            visit.note(widget, "not-driven", "it lies behind too many other controls")
        else:
            self.agenda.add(task)
        self.agenda.known.add(widget.key)
        if widget.shell:
            visit.feature.shell_driven.add(widget.key)
