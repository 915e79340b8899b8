"""Has the code-blind roles write scenarios for an app that exists, and checks their answers as a build would."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from ciharness.agents.call import Reply
from ciharness.agents.prompt import render_prompt
from ciharness.errors import HarnessError
from ciharness.flow.quotes import is_quote, unquoted_clauses
from ciharness.jobs.blind_calls import BlindCalls
from ciharness.jobs.scenario_files import steps_in
from ciharness.messages import Message, joined, message
from ciharness.model.answers import AppScenariosAnswer, CrosscheckAnswer, StatedCriterion
from ciharness.model.app_file import AppFile
from ciharness.model.policy import Role
from ciharness.model.proof import Quote
from ciharness.model.record import Record
from ciharness.model.scenario import Scenario, Step
from ciharness.scenarios.files import dump_scenarios

TRIES = 3
WHOLE_APP = "app"
"""The feature of every scenario, where the app file lists none."""


@dataclass
class Draft:
    criteria: list[StatedCriterion]
    quotes: list[Quote]
    scenarios: dict[str, list[Scenario]]
    """By criterion."""
    faults: list[Message]
    """What the writer's last answer still had wrong."""
    changes: list[Message] = field(default_factory=list)

    @property
    def all_scenarios(self) -> list[Scenario]:
        return [scenario for scenarios in self.scenarios.values() for scenario in scenarios]

    def withdraw(self, scenario: Scenario, kind: str, reason: str) -> None:
        self.scenarios = {name: [each for each in own if each is not scenario] for name, own in self.scenarios.items()}
        self.note(scenario, "withdrawn", kind, reason)

    def note(self, scenario: Scenario, verb: str, kind: str, reason: str) -> None:
        said = {"verb": message(f"build.report.{verb}"), "when": message(f"build.change.{kind}"), "reason": reason}
        self.changes.append(message("proof.change", id=scenario.id, quote="", **said))


@dataclass(frozen=True)
class ScenarioWriter:
    calls: BlindCalls
    app: AppFile
    requirement: str
    pages: str
    existing: Sequence[Scenario]

    def write(self) -> Draft:
        draft = self._draft()
        self._crosscheck(draft)
        return draft

    def _ask(self, role: Role, answer: type[Record], feedback: str, last: Any = None, **values: str) -> Reply:
        files = {"requirement.md": self.requirement, "pages.md": self.pages}
        files |= {"other-scenarios.yml": dump_scenarios(self.existing)} if self.existing else {}
        files |= {"last-answer.json": json.dumps(last, ensure_ascii=False, indent=1)} if last else {}
        conventions = self.calls.policy.conventions
        prompt = render_prompt(
            role,
            "existing_app",
            requirement=self.requirement,
            app=self.app,
            has_others=bool(self.existing),
            has_last_answer=bool(last),
            feedback=feedback,
            conventions="\n".join(filter(None, [conventions.get("all"), conventions.get(role)])),
            **values,
        )
        return self.calls.ask(role, prompt, answer, files)

    def _draft(self) -> Draft:
        """After the last try, what is sound is kept."""
        draft, last, feedback = None, None, Message("")
        for _ in range(TRIES):
            reply = self._ask("scenarios", AppScenariosAnswer, feedback, last)
            if reply.failure:
                feedback = reply.failure.detail
                continue
            draft, last = self._read(AppScenariosAnswer.model_validate(reply.answer)), reply.answer
            if not (feedback := joined(draft.faults)):
                break
        if draft is None or not draft.all_scenarios:
            self.calls.forget_answers()
            raise HarnessError(message("app_scenarios.no_answer", role="scenarios", why=feedback))
        return draft

    def _read(self, answer: AppScenariosAnswer) -> Draft:
        taken = (re.fullmatch(r"[Ss]-([0-9]{1,9})", scenario.id) for scenario in self.existing)
        numbers = count(1 + max((int(number[1]) for number in taken if number), default=0))
        quotes = [quote for quote in answer.quotes if is_quote(quote.text, self.requirement)]
        draft = Draft([], quotes, {}, list(self._quote_faults(answer, quotes)))
        for criterion in answer.criteria:
            if criterion.feature not in (self.app.features or [WHOLE_APP]) or criterion.id in draft.scenarios:
                draft.faults.append(message("app_scenarios.misfiled", id=criterion.id, feature=criterion.feature))
                continue
            draft.criteria.append(criterion)
            own, read = draft.scenarios.setdefault(criterion.id, []), self._steps(criterion)
            for written in criterion.scenarios:
                if isinstance(steps := read[written.steps], list):
                    name = f"S-{next(numbers):02}"
                    own.append(Scenario(id=name, feature=criterion.feature, covers=written.covers, steps=steps))
                else:
                    draft.faults.append(message("app_scenarios.unreadable", id=criterion.id, why=steps))
            if not criterion.scenarios and not criterion.unstated:
                draft.faults.append(message("app_scenarios.no_scenario", id=criterion.id))
        return draft

    def _steps(self, holder: Record) -> dict[str, list[Step] | Message]:
        return steps_in(holder.model_dump(), self.app.accounts)

    def _quote_faults(self, answer: AppScenariosAnswer, exact: list[Quote]) -> Iterator[Message]:
        known = {criterion.id for criterion in answer.criteria}
        for quote in answer.quotes:
            if quote not in exact:
                yield message("app_scenarios.misquoted", text=quote.text)
            if bool(quote.criteria) == bool(quote.left_out) or not known.issuperset(quote.criteria):
                yield message("app_scenarios.quote_use", text=quote.text)
        for clause in unquoted_clauses(self.requirement, (quote.text for quote in exact)):
            yield message("app_scenarios.unquoted", text=clause)

    def _crosscheck(self, draft: Draft) -> None:
        feedback = Message("")
        for _ in range(TRIES):
            reply = self._ask("crosscheck", CrosscheckAnswer, feedback, scenarios=dump_scenarios(draft.all_scenarios))
            if reply.failure:
                feedback = reply.failure.detail
                continue
            answer = CrosscheckAnswer.model_validate(reply.answer)
            checked = {each.id for each in answer.scenarios}
            if missing := [scenario.id for scenario in draft.all_scenarios if scenario.id not in checked]:
                feedback = message("flow.scenario.unanswered", scenarios=missing)
                continue
            self._correct(draft, answer)
            return
        self.calls.forget_answers("crosscheck")
        cause = message("app_scenarios.no_answer", role="crosscheck", why=feedback)
        raise HarnessError(cause, message("app_scenarios.run_again"))

    def _correct(self, draft: Draft, answer: CrosscheckAnswer) -> None:
        checks, read = {each.id: each for each in answer.scenarios}, self._steps(answer)
        for scenario in draft.all_scenarios:
            check = checks[scenario.id]
            steps = read[check.steps] if check.steps else scenario.steps
            if not isinstance(steps, list):
                draft.withdraw(scenario, "crosscheck", joined([check.working, steps], "sentences"))
            elif steps != scenario.steps:
                scenario.steps = steps
                draft.note(scenario, "corrected", "crosscheck", check.working)
