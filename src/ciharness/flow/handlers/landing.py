"""How patches reach the head, and what a moved head undoes."""

from ciharness.flow import scenarios
from ciharness.flow.handlers.verifying import UNIT_SUITES
from ciharness.flow.ownership import is_test_of, own_side, side_of
from ciharness.flow.work_items import add_findings, add_removals, halt, hand_back, must_fix, note, recheck, reopen
from ciharness.messages import message, verbatim
from ciharness.model.events import BaseConflicted, Conflicted, Landed, PatchLost, Pushed, Rewritten
from ciharness.model.paths import among
from ciharness.model.proof import ScenarioChange, TrackedScenario
from ciharness.model.state import BuildState, Note
from ciharness.model.work_item import Feature, MustFix, Pending, Source, WorkItem

# What a person who pushes during a halt may have mended.
MENDED_BY_HAND: tuple[Source, ...] = (
    "tests",
    "scenario",
    "review",
    "gate",
    "build",
    "conflict",
    "sprint-tests",
    "acceptance",
)


def ready_to_land(state: BuildState) -> list[str]:
    """Work items whose patch passed its check, those that were handed back first."""
    repair = state.build_items["repair"]
    repairing = state.split and (repair.open_findings or repair.pending)
    work_items = [
        item
        for item in ([repair] if repairing else state.work_items)
        if item.pending and item.pending.verified_on and not item.open_findings and not waits_its_turn(state, item)
    ]
    return [item.id for item in sorted(work_items, key=lambda item: not (item.pending and item.pending.handed_back))]


def waits_its_turn(state: BuildState, item: WorkItem) -> bool:
    """Whether a patch that was handed back earlier needs the same files, and would only conflict again."""
    if not item.pending or not isinstance(item, Feature):
        return False
    halted = {halt.subject for halt in state.open_halts}
    for other in state.features.values():
        if other.pending and other.pending.handed_back and other.specified and other.developed:
            if other.id in halted:
                continue
            if other is item:
                return False
            if not set(other.pending.files).isdisjoint(item.pending.files):
                return True
    return False


def landed(state: BuildState, event: Landed) -> None:
    item = state.item(event.subject)
    pending = item.pending
    assert pending, "only a waiting patch lands"
    as_verified = pending.verified_on == state.head.fingerprint
    state.head, state.layout = event.head, event.layout
    state.head_unchecked = not as_verified
    state.base_commit = pending.merges or state.base_commit
    state.tests |= dict.fromkeys(pending.tests, True)
    state.tests |= {name: False for name in item.removals if name.split(":")[0] in UNIT_SUITES}

    item.pending = item.migration = None
    item.rounds.test_fixes = item.rounds.handbacks = 0
    item.commits.append(event.head.commit)
    item.files = sorted({*item.files, *event.lines})
    item.last_change = event.lines
    item.approved = False
    _touch_features(state, item, list(event.lines))
    if isinstance(item, Feature):
        item.tested = event.head if as_verified else None
        item.gated = None
        item.tests += pending.tests if state.extends_app else []
    elif item.id != "repair":
        _scaffold_landed(state, item)


def _scaffold_landed(state: BuildState, item: WorkItem) -> None:
    if item.removals:
        # It has no review of its own, so the repair's reviewer answers for the tests that it took away.
        repair = state.build_items["repair"]
        add_removals(repair, item.removals)
        repair.commits.append(state.head.commit)
    item.findings, item.removals = [], []
    if item.id == "architect":
        state.architected = True
        return
    state.skeleton_commit = state.skeleton_commit or state.head.commit
    for feature in state.features.values():
        feature.placed = True


def conflicted(state: BuildState, event: Conflicted) -> None:
    item = state.item(event.subject)
    assert item.pending, "only a waiting patch conflicts"
    item.pending.verified_on = None
    item.pending.handed_back = True
    if not any(finding.source == "conflict" for finding in item.open_findings):
        hand_back(state, item, [conflict_in(state, item, event.files)])


def base_conflicted(state: BuildState, event: BaseConflicted) -> None:
    repair = state.build_items["repair"]
    reopen(repair)
    repair.pending = Pending(base=event.base_commit, merges=event.base_commit, files=event.files)
    add_findings(repair, [conflict_in(state, repair, event.files)])


def patch_lost(state: BuildState, event: PatchLost) -> None:
    item = state.item(event.subject)
    item.pending = None
    item.findings = [
        finding for finding in item.findings if finding.source not in ("tests", "scenario", "conflict", "contract")
    ]
    for finding in item.findings:
        finding.addressed = False
    if isinstance(item, Feature) and not item.commits and not item.inherited:
        item.developed = False


def pushed(state: BuildState, event: Pushed) -> None:
    changed = event.head.fingerprint != state.head.fingerprint
    numbers_taken = range(state.layout.last_migration + 1, event.layout.last_migration + 1)
    state.head, state.layout, state.base_commit = event.head, event.layout, event.base_commit
    state.adopt_history = False
    for name, filed in event.scenarios.items():
        _edited_by_hand(state, name, filed)
    if not changed:
        return
    state.head_unchecked = True
    # People may delete tests. The next run on the head says which there are.
    state.tests = {}
    for feature in state.features.values():
        feature.touched = True
        feature.waits_for = None
        if not feature.done:
            feature.tested = feature.gated = None
    halted = {open_halt.subject for open_halt in state.open_halts}
    for item in state.work_items:
        if item.pending:
            item.pending.verified_on = None
        if item.migration in numbers_taken:
            item.migration = None
        if item.id in halted or None in halted:
            recheck(state, item, *MENDED_BY_HAND)
    for open_halt in state.open_halts:
        # No ruling passes the guard, but a changed app file may satisfy it.
        if open_halt.kind == "guard":
            open_halt.open = False


def _edited_by_hand(state: BuildState, name: str, filed: TrackedScenario | None) -> None:
    """People may change a scenario that agents may not. It is in the report all the same."""
    tracked, change = state.scenarios.get(name), ScenarioChange(kind="edited", reason=message("flow.scenario.edited"))
    if tracked and tracked.live and not filed:
        scenarios.withdraw(state, tracked, change)
    elif tracked and tracked.live and filed and tracked.scenario.feature == filed.scenario.feature:
        tracked.file = filed.file
        if tracked.scenario != filed.scenario:
            tracked.scenario = filed.scenario
            scenarios.correct(state, tracked, filed.scenario.steps, change)
    elif filed:
        if tracked:
            scenarios.void_evidence(state, tracked)
        state.scenarios[name] = filed
        scenarios.void_evidence(state, filed)


def rewritten(state: BuildState, event: Rewritten) -> None:
    halt(state, "rewritten", None, event.branch)


def conflict_in(state: BuildState, item: WorkItem, files: list[str]) -> MustFix:
    """It widens the fixer's contract only where it lies on the other side."""
    finding = must_fix(item, "conflict", message("flow.conflict", files=files))
    if any(side_of(state.layout, path) not in (None, own_side(item)) for path in files):
        finding.side = "app"
    return finding


def _touch_features(state: BuildState, lander: WorkItem, files: list[str]) -> None:
    own = lander.sources if isinstance(lander, Feature) else []
    shared = [path for path in files if not among(path, own) and not _is_own_test(lander, path)]
    for feature in state.features.values():
        feature.touched = feature.touched or bool(shared) or any(among(path, feature.sources) for path in files)
        if feature.waits_for == lander.id:
            feature.waits_for = None
    if isinstance(lander, Feature):
        earlier = {path for item in state.work_items if item is not lander for path in item.files}
        for path in sorted(earlier.intersection(shared)):
            note(state, Note(kind="shared", subject=lander.id, text=verbatim(path)))


def _is_own_test(lander: WorkItem, path: str) -> bool:
    return isinstance(lander, Feature) and is_test_of(lander, path)
