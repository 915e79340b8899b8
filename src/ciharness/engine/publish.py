"""The steps that write: start a build, claim a wave, publish it. GitHub and the local loop call the same three."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from ciharness.engine import approved_branch, documents, plan_files
from ciharness.engine.patches import admit
from ciharness.engine.scenario_folder import scenario_updates
from ciharness.engine.store import Store, Stored, patch_path
from ciharness.engine.transaction import Transaction
from ciharness.errors import BadInput, GitFailed
from ciharness.flow import claims
from ciharness.flow.handlers.outcomes import was_taken
from ciharness.flow.reduce import reduce, settle
from ciharness.flow.reservations import with_reservations
from ciharness.flow.schedule import next_jobs
from ciharness.flow.start import Ground, first_state
from ciharness.jobs.layout import app_at, holds_an_app, layout_at, specified_features
from ciharness.jobs.results import failed, read_result
from ciharness.jobs.scenario_files import scenarios_at, steps_in
from ciharness.jobs.trees import snapshot
from ciharness.messages import message
from ciharness.model import events
from ciharness.model.attachment import Enclosures
from ciharness.model.job import CODE_BLIND_ROLES, WRITING_ROLES, Job
from ciharness.model.policy import Policy
from ciharness.model.ruling import Ruling, RulingRecord
from ciharness.model.state import BuildState, build_branch

PUSH_ATTEMPTS = 3
NAMING_ROLES = ("planner", "scenarios", *WRITING_ROLES)
"""They number features, scenarios or migrations."""
REFUSED_CONTENT = re.compile(r"\bGH0(01|09|13)\b")
"""GitHub's codes for a file that is too large, a secret, and any rule of the repository."""


def start(
    store: Store,
    build: str,
    requirement: str,
    policy: Policy,
    base: str,
    after: str | None = None,
    enclosures: Enclosures | None = None,
) -> Stored:
    """Freeze the requirement and create both branches. `after` is a commit to start from in place of the base's tip."""
    repository, now = store.repository, datetime.now(UTC)
    tip = store.fetch_branch(base)
    if tip is None:
        raise BadInput(message("engine.no_commit", branch=base), message("engine.no_commit_next"))
    commit = after or tip
    app = app_at(repository, commit)
    ground = Ground(
        base=base,
        base_commit=tip,
        head=snapshot(repository, commit),
        layout=layout_at(repository, commit),
        earlier_ids=specified_features(repository, commit),
        gated_sources={name: scope.sources for name, scope in app.features.items()} if app else {},
        has_app=holds_an_app(repository, commit),
        scenarios=scenarios_at(repository, commit),
    )
    state, given = first_state(build, requirement, policy, ground, now), enclosures or Enclosures()
    state.attachments, state.unread_attachments, state.requirement_posts = given.attachments, given.unread, given.posts
    files = {f"{state.attachment_folder}/{name}": content for name, content in given.contents.items()}
    transaction = Transaction(repository, Stored(state), now)
    transaction.write(documents.requirement_document(state) | files, "Record the requirement")
    return store.save(Stored(transaction.state), with_branch=True)


def has_news(store: Store, state: BuildState, rulings: Sequence[Ruling]) -> bool:
    """Whether the repository shows something that must be published before any more is spent."""
    seen = {record.id for record in state.rulings}
    if any(ruling.id not in seen for ruling in rulings):
        return True
    if state.closed:
        return False
    base_moved = store.fetch_branch(state.base) not in (None, state.base_commit) and _can_merge_base(state)
    return base_moved or state.adopt_history or store.branches.get(build_branch(state.build)) != state.branch_tip


def preview(state: BuildState, ruling: Ruling) -> RulingRecord:
    """What a new ruling would do."""
    return reduce(state, [ruling], ruling.at).rulings[-1]


def claim_wave(store: Store, stored: Stored, run: str) -> Stored:
    """Claim the next wave for `run`. The state comes back without a claim when there is nothing to do."""
    if stored.state.claim or not (jobs := next_jobs(stored.state)):
        return stored
    others = _other_builds(store, stored.state.build) if any(job.stage in NAMING_ROLES for job in jobs) else []
    state = claims.claim(with_reservations(stored.state, others), run)
    return store.save(replace(stored, state=state), with_branch=False)


def _other_builds(store: Store, build: str) -> list[BuildState]:
    """One that is damaged is its own run's to report."""
    found = []
    for name in (name for name in store.builds() if name != build and build_branch(name) in store.branches):
        with suppress(BadInput):
            found += [stored.state] if (stored := store.load(name)) else []
    return found


def adopt_claim(store: Store, stored: Stored) -> Stored:
    """Count one more try at publishing a claim that its own run left open. Too many are a halt."""
    return store.save(replace(stored, state=claims.adopt(stored.state, datetime.now(UTC))), with_branch=False)


def publish(
    store: Store,
    build: str,
    results: Path | None,
    rulings: Sequence[Ruling] = (),
    wave: int | None = None,
    *,
    approved: bool = False,
) -> Stored:
    """Fold results, rulings and other people's commits into the state, and push it with its commits and tags.

    `results` holds one folder a job, named by its id. Without it, or if the open claim is not `wave`, the claim stays.
    `approved` says that a push to the branch would cost a person's approval.
    """
    attempt, refusal = 1, ""
    while True:
        store.fetch()
        stored = store.load(build)
        if stored is None:
            raise BadInput(message("engine.no_build", build=build))
        ours = results if stored.state.claim and wave in (None, stored.state.wave) else None
        following, on_branch = _next(store, stored, ours, rulings, refusal, approved=approved)
        try:
            return _save(store, stored, following, on_branch=on_branch)
        except GitFailed as error:
            # Someone may have pushed since the fetch, or the push took effect and only its answer was lost.
            if attempt == PUSH_ATTEMPTS:
                raise
            refusal = refusal or (error.cause if REFUSED_CONTENT.search(error.cause) else "")
            attempt, wave = attempt + 1, stored.state.wave if wave is None else wave


def _save(store: Store, before: Stored, after: Stored, *, on_branch: bool) -> Stored:
    state = after.state
    branch_lost = on_branch and build_branch(state.build) not in store.branches
    changed = branch_lost or state != before.state.model_copy(update={"at": state.at})
    saved = store.save(after, with_branch=on_branch) if changed else before
    store.repair_tags(state)
    return saved


def _next(
    store: Store, stored: Stored, results: Path | None, rulings: Sequence[Ruling], refusal: str, *, approved: bool
) -> tuple[Stored, bool]:
    """The state that follows, and whether the build's branch is to follow it."""
    before, repository = stored.state, store.repository
    transaction = Transaction(repository, stored, datetime.now(UTC))
    tip = store.branches.get(build_branch(before.build), before.branch_tip)
    base_tip = store.fetch_branch(before.base) or before.base_commit
    rewritten = _rewritten_branch(store, before, tip, base_tip)
    kept = approved_branch.commit_to_keep(before, tip, approved=approved)
    taken = _take_results(transaction, stored, results, refusal) if results and not rewritten else []
    if before.finished and repository.is_ancestor(before.branch_tip, base_tip):
        transaction.reduce(events.Merged())
    transaction.reduce(*(ruling for ruling in rulings if ruling.command.action in ("close", "reopen")))

    # While a wave runs, the head must stay where its jobs expect it.
    free = not (transaction.state.claim or (transaction.state.closed and not taken))
    on_branch = free and not rewritten
    # Pushes come before rulings, since a person mends the code first and then approves.
    if on_branch:
        _move_head(transaction, transaction.head if kept else tip, base_tip)
    transaction.reduce(*rulings)
    if free and transaction.state.adopt_history:
        on_branch = True
        _move_head(transaction, tip if rewritten else transaction.head, base_tip)
    elif rewritten and not transaction.state.adopt_history and not transaction.state.closed:
        transaction.reduce(events.Rewritten(rewritten))

    if on_branch:
        amended = transaction.state.amendments and not (
            transaction.state.short or documents.edit_waits(transaction.state)
        )
        files = documents.requirement_document(transaction.state) if amended else {}
        answered = documents.outcome_documents(transaction.state, taken)
        transaction.reduce(*plan_files.overwritten(repository, before.head.commit, transaction.head, answered))
        files |= answered | plan_files.restored(before, transaction.state)
        files |= documents.pictures(transaction.state, taken, results)
        files |= documents.app_file_update(repository, transaction.state, taken)
        transaction.write(files, f"Record {', '.join(sorted({outcome.job.stage for outcome in taken})) or 'a ruling'}")
        transaction.write(scenario_updates(repository, transaction.state), "Record the scenarios")
        transaction.settle_patches()
    transaction.state = settle(transaction.state)
    if on_branch:
        if transaction.state.sprints != before.sprints:
            transaction.write(scenario_updates(repository, transaction.state), "Add the accepted sprint's journeys")
        transaction.write(documents.reports(repository, before, transaction.state), "Update the reports")
        transaction.state = approved_branch.keeping(before, transaction.state, kept)
    return Stored(transaction.state, transaction.patches, stored.commit), on_branch


def _move_head(transaction: Transaction, tip: str, base_tip: str) -> None:
    if tip != transaction.head or transaction.state.adopt_history:
        known = transaction.state.base_commit
        transaction.adopt(tip, known if transaction.repository.is_ancestor(known, base_tip) else base_tip)
    # Landing comes first: a merge undoes every check, so on a busy base no patch would ever land.
    transaction.land_patches()
    if _can_merge_base(transaction.state):
        transaction.merge_base(base_tip)


def _can_merge_base(state: BuildState) -> bool:
    """A conflict needs the repair job, which exists once the work is split and takes one patch at a time."""
    return state.split and not state.build_items["repair"].pending


def _rewritten_branch(store: Store, state: BuildState, tip: str, base_tip: str) -> str | None:
    if state.adopt_history:
        return None
    if not store.repository.is_ancestor(state.branch_tip, tip) or not store.repository.has(tip):
        return build_branch(state.build)
    return None if store.repository.is_ancestor(state.base_commit, base_tip) else state.base


def _take_results(transaction: Transaction, stored: Stored, results: Path, refusal: str) -> list[events.Outcome]:
    """Fold the claim's results, and return those that the rules took. `refusal` is why they could not be pushed."""
    outcomes, patches = [], {}
    jobs = stored.state.claim.jobs if stored.state.claim else []
    paid = [job for job in jobs if job.role and refusal]
    blamed = [job for job in paid if patch_path(job.subject) in refusal] or paid
    for job in jobs:
        outcome, patches[job.subject] = _outcome(transaction, stored, job, results / job.id)
        if job in blamed:
            cause = message("engine.refused", detail=refusal)
            outcome = events.Outcome(job, failed(job, "bad-result", cause, outcome.result.usage).result)
        outcomes.append(outcome)
    transaction.reduce(events.WaveEnded(outcomes))
    taken = [outcome for outcome in outcomes if was_taken(transaction.state, outcome)]
    kept = [*taken, *(outcome for outcome in outcomes if outcome.result.failure)]
    transaction.patches |= {outcome.job.subject: patches[outcome.job.subject] for outcome in kept if outcome.change}
    return taken


def _outcome(transaction: Transaction, stored: Stored, job: Job, folder: Path) -> tuple[events.Outcome, bytes]:
    output = read_result(folder, job)
    if job.stage in CODE_BLIND_ROLES:
        return events.Outcome(
            job, output.result, steps=steps_in(output.result.answer, stored.state.layout.accounts)
        ), b""
    failure = output.result.failure
    if job.stage not in WRITING_ROLES or (failure and not (failure.cut_short and output.patch)):
        return events.Outcome(job, output.result), b""
    try:
        admitted = admit(transaction.repository, stored, job, output.patch)
    except GitFailed as error:
        # On a full disk this raises too, and the result waits for the next publish in place of being blamed.
        transaction.repository.with_files(None, {job.id: job.id.encode() + output.patch})
        unfit = failed(job, "bad-result", message("engine.patch_unfit", detail=error.cause), output.result.usage)
        return events.Outcome(job, unfit.result), b""
    if not admitted:
        return events.Outcome(job, output.result), b""
    return events.Outcome(job, output.result, admitted.change), admitted.patch
