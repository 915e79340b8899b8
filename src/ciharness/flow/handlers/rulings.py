"""What each ruling does."""

from collections.abc import Callable

from ciharness.flow import budget, scenarios
from ciharness.flow.handlers import loosening
from ciharness.flow.handlers.reviewing import JUDGED_BY_REVIEW, set_approval
from ciharness.flow.handlers.sprints import current_sprint
from ciharness.flow.ownership import first_named, owner_of_file, side_of
from ciharness.flow.work_items import add_findings, clear_findings, labelled, must_fix, note, overtake, recheck, reopen
from ciharness.messages import clipped, message, verbatim
from ciharness.model.app_file import Waiver
from ciharness.model.job import Stage
from ciharness.model.proof import ScenarioChange
from ciharness.model.ruling import Action, Command, Effect, Ruling, RulingRecord
from ciharness.model.state import BuildState, Halt, Note
from ciharness.model.work_item import Feature, Rounds, WorkItem

PLAN_HALTS = ("questions", "plan-approval")
PLANNING_STAGES: tuple[Stage, ...] = ("planner", "architect", "splitter")


class RulingRefused(Exception):
    def __init__(self, effect: Effect) -> None:
        self.effect = effect


def take_ruling(state: BuildState, ruling: Ruling) -> None:
    if any(record.id == ruling.id for record in state.rulings):
        return
    was_open = state.open_halts
    effect: Effect = "applied"
    try:
        ACTIONS[ruling.command.action](state, ruling)
    except RulingRefused as refusal:
        effect = refusal.effect
    command = ruling.command
    words = " ".join(str(part) for part in (command.target, command.amount, command.text) if part)
    state.rulings.append(
        RulingRecord(
            id=ruling.id,
            author=ruling.author,
            action=command.action,
            effect=effect,
            halts=[halt.id for halt in was_open if not halt.open],
            text=clipped(command.text if command.action == "invalid" else words, 1000),
        )
    )


def _answerable(state: BuildState, ruling: Ruling) -> list[Halt]:
    """A ruling can settle only a halt that its author could have seen."""
    return [halt for halt in state.open_halts if halt.at < ruling.at]


def _addressed(state: BuildState, ruling: Ruling) -> list[Halt]:
    halts, name = _answerable(state, ruling), ruling.command.halt
    if name and name != "all":
        halts = [halt for halt in halts if halt.id == name]
        if not halts:
            raise RulingRefused("unknown-halt")
    if len(halts) > 1 and not name:
        raise RulingRefused("which-halt")
    return halts


def _retry(state: BuildState, halt: Halt) -> None:
    halt.open = False
    for item in [state.item(halt.subject)] if halt.subject else []:
        item.rounds = Rounds()
        if halt.stage == "fix" and halt.kind in ("dispute", "failures"):
            # A test that failed by chance leaves a fixer nothing to mend, and cannot be waived.
            recheck(state, item, "tests", "sprint-tests")
    if halt.kind in ("sweeps", "rejections") and state.sprints:
        sprint = state.sprints[current_sprint(state)]
        sprint.sweeps = sprint.revert_count = 0
        sprint.needs_human_intervention = False
    elif halt.kind == "budget":
        budget.extend(state, call_stopped=halt.job is not None)
    elif halt.kind == "no-scenario":
        for feature in state.features.values():
            feature.redrafts = {}
    elif halt.kind == "rewritten":
        state.adopt_history = True
    elif halt.kind == "claims" and state.claim:
        state.claim.adoptions = 0


def _retriable(halts: list[Halt]) -> list[Halt]:
    return [halt for halt in halts if halt.kind not in ("guard", "money")]


def _approve(state: BuildState, ruling: Ruling) -> None:
    halts = _addressed(state, ruling)
    if not halts:
        raise RulingRefused("no-halt")
    if not _retriable(halts):
        raise RulingRefused("guard" if halts[0].kind == "guard" else "needs-budget")
    for halt in _retriable(halts):
        if halt.kind == "no-scenario":
            scenarios.give_up(state)
        _retry(state, halt)
        if halt.kind == "review-rounds" and halt.subject:
            _accept_open_findings(state, state.item(halt.subject))
        elif halt.kind == "loosened":
            loosening.accept(state, halt)
        elif halt.kind == "questions":
            planner = state.build_items["planner"]
            text = message("flow.assume", questions=halt.detail)
            add_findings(planner, [must_fix(planner, "person", text)])


def _accept_open_findings(state: BuildState, item: WorkItem) -> None:
    for finding in item.findings:
        if finding.source in (*JUDGED_BY_REVIEW, "scope"):
            note(state, Note(kind="accepted", subject=item.id, text=labelled(finding.id, finding.summary)))
    if isinstance(item, Feature) and any(finding.source == "scope" for finding in item.findings):
        item.specified = True
    clear_findings(item, *JUDGED_BY_REVIEW, "scope")
    for name in item.removals:
        note(state, Note(kind="accepted", subject=item.id, text=verbatim(name)))
    item.removals = []
    set_approval(item, approved=True)


def _request_changes(state: BuildState, ruling: Ruling) -> None:
    command = ruling.command
    if not command.text.strip() and not command.remarks:
        raise RulingRefused("needs-text")
    halts = [halt for halt in _retriable(_addressed(state, ruling)) if halt.kind not in ("loosened", "plan-edit")]
    raise_requests(state, command, halts)


def raise_requests(state: BuildState, command: Command, halts: list[Halt]) -> None:
    """Turn the changes that were asked for into findings, and try again what `halts` hold."""
    replan = not state.planned or any(halt.kind in PLAN_HALTS for halt in halts)
    held = [state.item(halt.subject) for halt in halts if halt.subject and _has_an_agent(halt)]
    for halt in halts:
        _retry(state, halt)
    for item in held:
        for finding in item.findings:
            finding.addressed = finding.addressed and bool(finding.file)

    requests = [(command.text, None, None)] if command.text.strip() else []
    for text, file, line in [*requests, *((remark.text, remark.file, remark.line) for remark in command.remarks)]:
        named = owner_of_file(state, file) if file else first_named(state, text)
        for item in _takers(state, named, held, replan=replan):
            if not item.findings:
                reopen(item)
            finding = must_fix(item, "person", text, file, line)
            finding.side = side_of(state.layout, file) if file else "app"
            add_findings(item, [finding])
            overtake(state, item.id, *PLANNING_STAGES)
    if replan:
        _plan_again(state)


def _has_an_agent(halt: Halt) -> bool:
    """Whether the halted work item has an agent to whom a request can go."""
    if halt.subject == scenarios.ITEM:
        return halt.kind == "no-scenario" or halt.stage not in ("survey", "precheck")
    return halt.subject not in ("head", "sprint")


def _plan_again(state: BuildState) -> None:
    state.planned = state.split = False
    for stage in PLANNING_STAGES:
        overtake(state, stage, stage)


def _takers(state: BuildState, named: Feature | None, held: list[WorkItem], *, replan: bool) -> list[WorkItem]:
    if replan:
        return [state.build_items["planner"]]
    if not state.split:
        return [state.build_items["splitter" if state.architected else "architect"]]
    return [named] if named and named.developed else held or [state.build_items["repair"]]


def _waive(state: BuildState, ruling: Ruling) -> None:
    target = ruling.command.target or ""
    work_items = [item for item in state.work_items if target in _waivable(item)]
    if not work_items:
        raise RulingRefused("unknown-finding")
    state.waivers.append(Waiver(id=target, reason=ruling.command.text, by=ruling.author))
    for name in {f.scenario for item in work_items for f in item.findings if f.id == target and f.scenario}:
        tracked = state.scenarios[name]
        scenarios.withdraw(state, tracked, ScenarioChange(kind="waived", reason=ruling.command.text))
        if tracked.criterion:
            scenarios.leave_to_a_model(state, tracked.criterion, message("flow.scenario.waived", id=name))
    for item in work_items:
        item.findings = [finding for finding in item.findings if finding.id != target]
        for finding in item.findings:
            finding.addressed = finding.addressed or finding.source == "gate"
        if isinstance(item, Feature):
            item.gated = None
            overtake(state, item.id, "gate")
        for halt in _answerable(state, ruling):
            if halt.subject == item.id or (halt.kind in ("sweeps", "rejections") and target in halt.detail):
                _retry(state, halt)


def _waivable(item: WorkItem) -> list[str]:
    """Red tests, a conflict and a refused path are facts, not judgements that could be a false alarm."""
    judgements = ("gate", "scenario", "review", "acceptance", "person")
    ids = [finding.id for finding in item.findings if finding.source in judgements]
    return ids + [gap.id for gap in item.gaps if not gap.waived] if isinstance(item, Feature) else ids


def amend(state: BuildState, ruling: Ruling) -> None:
    state.amendments.append(ruling.command.text)
    state.architected = False
    _plan_again(state)
    if (architect := state.build_items["architect"]).pending:
        add_findings(architect, [must_fix(architect, "person", message("flow.spec_changed"))])
    for halt in _answerable(state, ruling):
        if halt.kind in (*PLAN_HALTS, "plan-edit", "rejections", "no-scenario") or halt.subject in PLANNING_STAGES:
            _retry(state, halt)


def _budget(state: BuildState, ruling: Ruling) -> None:
    amount = ruling.command.amount or 0
    if amount <= state.spent.cost_usd:
        raise RulingRefused("budget-too-low")
    state.budgets.cost_usd = amount
    for halt in state.open_halts:
        if halt.kind == "money":
            halt.open = False


def _switch(state: BuildState, ruling: Ruling) -> None:
    action = ruling.command.action
    if action in ("stop", "resume"):
        state.stopped = action == "stop"
    else:
        state.closed = action == "close"


def _invalid(_state: BuildState, _ruling: Ruling) -> None:
    raise RulingRefused("invalid")


ACTIONS: dict[Action, Callable[[BuildState, Ruling], None]] = {
    "approve": _approve,
    "request-changes": _request_changes,
    "waive": _waive,
    "amend": amend,
    "budget": _budget,
    "stop": _switch,
    "resume": _switch,
    "close": _switch,
    "reopen": _switch,
    "invalid": _invalid,
    "say": lambda _state, _ruling: None,
}
