"""Taking the answers of the planner, the splitter and the spec writer."""

from collections import Counter
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from itertools import chain

from ciharness.flow import baseline, plan_review, scenarios, short_path
from ciharness.flow.criteria import criteria_of, feature_of
from ciharness.flow.quotes import is_quote, unquoted_clauses, whole_requirement
from ciharness.flow.work_items import Unusable, add_removals, clear_findings, close_halts, halt, reopen
from ciharness.messages import joined, message
from ciharness.model.answers import PlannedFeature, PlannerAnswer, ScopeAnswer, SpecAnswer, SplitterAnswer, Task
from ciharness.model.events import Outcome
from ciharness.model.proof import ScenarioChange
from ciharness.model.state import BuildState, Sprint
from ciharness.model.work_item import Feature


def take_plan(state: BuildState, outcome: Outcome) -> None:
    answer = PlannerAnswer.model_validate(outcome.result.answer)
    if answer.questions:
        halt(state, "questions", "planner", "\n".join(answer.questions), outcome.job)
        return
    if state.replayed and not state.planned and not state.quotes and not answer.quotes:
        state.with_scenarios = False
    _refuse(chain(_plan_faults(state, answer), _quote_faults(state, answer) if state.with_scenarios else ()))
    replace_features(state, answer.features)
    if state.with_scenarios:
        state.quotes = answer.quotes
        _retire(state, answer)
    state.build_items["planner"].findings = []
    state.planned = True
    short_path.choose_path(state, answer)
    if state.approve_plan:
        plan_review.ask_for_approval(state, answer.assumptions, outcome.job)


def replace_features(state: BuildState, plan: list[PlannedFeature]) -> None:
    inherited = {name: feature for name, feature in state.features.items() if feature.inherited}
    features = inherited | {planned.id: _replanned(state, planned) for planned in plan}
    for dropped in state.features.keys() - features.keys():
        close_halts(state, dropped)
        _forget_scenarios(state, state.features[dropped])
    state.features = features


def take_split(state: BuildState, outcome: Outcome) -> None:
    answer = SplitterAnswer.model_validate(outcome.result.answer)
    _refuse(_split_faults(state, answer.tasks))
    for task in answer.tasks:
        feature = state.features[task.id]
        # Work that has begun cannot move to a sprint that has not.
        feature.sprint = min(task.sprint, feature.sprint) if feature.developed else task.sprint
        feature.depends_on = task.depends_on
        feature.placed = feature.placed and set(task.routes) <= set(feature.routes)
        feature.routes = task.routes
    numbers = {task.sprint for task in answer.tasks} | {state.features[task.id].sprint for task in answer.tasks}
    tagged = {number for number, sprint in state.sprints.items() if sprint.tag_commit}
    state.sprints = {number: state.sprints.get(number) or Sprint() for number in sorted(numbers | tagged)}
    state.build_items["splitter"].findings = []
    state.split = True
    if state.extends_app:
        baseline.add_whole_app(state)
    if state.approve_plan and not state.plan_shown:
        plan_review.ask_for_approval(state, [], outcome.job)


def take_spec(state: BuildState, outcome: Outcome) -> None:
    answer = SpecAnswer.model_validate(outcome.result.answer)
    feature = state.features[outcome.job.subject]
    if feature.frontend:
        if not answer.scope:
            raise Unusable(message("flow.plan.needs_scope"))
        _refuse(_scope_faults(state, feature, answer.scope))
        duties = _duties(answer.scope)
        feature.removals = [name for name in feature.removals if name not in duties]
        add_removals(feature, [duty for duty in feature.duties if duty not in duties])
        feature.duties, feature.sources = duties, answer.scope.sources
    clear_findings(feature, "scope")
    feature.specified = True
    feature.approved = feature.admitted = False
    feature.gated = None


def _refuse(faults: Iterator[str]) -> None:
    if found := list(faults):
        raise Unusable(joined(found[:50]))


def _doubled(ids: list[str]) -> Iterator[str]:
    return (message("flow.plan.doubled", name=name, count=count) for name, count in Counter(ids).items() if count > 1)


def _plan_faults(state: BuildState, answer: PlannerAnswer) -> Iterator[str]:
    if not answer.features or not answer.product_spec.strip():
        yield message("flow.plan.empty")
    yield from id_faults(state, [planned.id for planned in answer.features])


def id_faults(state: BuildState, ids: list[str]) -> Iterator[str]:
    yield from _doubled(ids)
    for name in ids:
        kind, number = name.split("-")
        if name != f"{kind}-{int(number):02}":
            yield message("flow.plan.id_form", name=name, right=f"{kind}-{int(number):02}")
    for name in sorted(set(ids).intersection(state.earlier_ids)):
        yield message("flow.plan.earlier_id", name=name)
    for name in sorted({name for name, feature in state.features.items() if _begun(feature)}.difference(ids)):
        yield message("flow.plan.begun", name=name)


def _quote_faults(state: BuildState, answer: PlannerAnswer) -> Iterator[str]:
    requirement = whole_requirement(state)
    criteria = criteria_of(Feature(id=planned.id, criteria=planned.criteria) for planned in answer.features)
    for text in [*(quote.text for quote in answer.quotes), *(each.quote for each in answer.retired)]:
        if not is_quote(text, requirement):
            yield message("flow.plan.misquoted", text=text[:300])
    for quote in answer.quotes:
        if bool(quote.criteria) == bool(quote.left_out):
            yield message("flow.plan.quote_use", text=quote.text[:300])
        yield from (message("flow.plan.no_criterion", name=name) for name in quote.criteria if name not in criteria)
    for clause in unquoted_clauses(requirement, (quote.text for quote in answer.quotes)):
        yield message("flow.plan.unquoted", text=clause[:300])
    for each in answer.retired:
        if each.scenario not in state.scenarios or state.scenarios[each.scenario].criterion:
            yield message("flow.plan.no_scenario", name=each.scenario)


def _retire(state: BuildState, answer: PlannerAnswer) -> None:
    for each in answer.retired:
        if (tracked := state.scenarios[each.scenario]).live:
            change = ScenarioChange(kind="retired", reason=message("flow.scenario.retired"), quote=each.quote)
            scenarios.withdraw(state, tracked, change)


def _forget_scenarios(state: BuildState, feature: Feature) -> None:
    for tracked in scenarios.live(state):
        if tracked.criterion and tracked.scenario.feature == feature.id:
            change = ScenarioChange(kind="replanned", reason=message("flow.scenario.replanned"))
            scenarios.withdraw(state, tracked, change)
    state.redrafts = [each for each in state.redrafts if feature_of(each.criterion) != feature.id]
    feature.judged, feature.redrafts = {}, {}


def _begun(feature: Feature) -> bool:
    return not feature.inherited and bool(
        (feature.specified and not feature.crawled) or feature.commits or feature.pending
    )


def _replanned(state: BuildState, planned: PlannedFeature) -> Feature:
    feature = state.features.get(planned.id) or Feature(id=planned.id)
    if (feature.description, feature.criteria) != (planned.description, planned.criteria):
        reopen(feature)
        feature.specified = feature.developed = False
        close_halts(state, feature.id)
        _forget_scenarios(state, feature)
    feature.title, feature.description, feature.criteria = planned.title, planned.description, planned.criteria
    return feature


def _split_faults(state: BuildState, tasks: list[Task]) -> Iterator[str]:
    by_id = {task.id: task for task in tasks}
    planned = {name for name, feature in state.features.items() if not feature.inherited}
    yield from _doubled([task.id for task in tasks])
    yield from (message("flow.plan.no_task", name=name) for name in sorted(planned - by_id.keys()))
    yield from (message("flow.plan.unplanned", name=name) for name in sorted(by_id.keys() - planned))
    for task in tasks:
        if task.id.startswith("FE-") and not task.routes:
            yield message("flow.plan.no_route", name=task.id)
        for name in task.depends_on:
            if name not in by_id and name not in state.earlier_ids:
                yield message("flow.plan.needs_unknown", name=task.id, other=name)
            elif name in by_id and by_id[name].sprint > task.sprint:
                yield message("flow.plan.needs_later", name=task.id, other=name)
    try:
        TopologicalSorter({task.id: task.depends_on for task in tasks}).prepare()
    except CycleError as cycle:
        yield message("flow.plan.cycle", names=" -> ".join(cycle.args[1]))


def _scope_faults(state: BuildState, feature: Feature, scope: ScopeAnswer) -> Iterator[str]:
    paths = [route.path for route in scope.routes]
    yield from _doubled(paths)
    # A second spec answers a complaint about the scope, which may be about the routes.
    if not feature.duties:
        yield from (message("flow.plan.route_left_out", path=path) for path in feature.routes if path not in paths)
    accounts = {name for route in scope.routes for name in [route.account, *route.denied] if name}
    for name in sorted(accounts.difference(state.layout.accounts)):
        yield message("flow.plan.no_account", name=repr(name), accounts=state.layout.accounts or message("flow.none"))


def _duties(scope: ScopeAnswer) -> list[str]:
    duties = [f"scope: route {route.path}" for route in scope.routes]
    duties += [f"scope: {route.path} shows {column}" for route in scope.routes for column in route.shows]
    duties += [f"scope: {route.path} denies {account}" for route in scope.routes for account in route.denied]
    duties += [f"scope: control {duty.testid}" for duty in scope.controls]
    duties += [f"scope: {duty.testid} writes {duty.writes}" for duty in scope.controls if duty.writes]
    duties += [f"scope: {duty.testid} deletes {duty.deletes}" for duty in scope.controls if duty.deletes]
    return duties + [f"scope: owns {source}" for source in scope.sources]
