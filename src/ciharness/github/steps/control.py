"""The jobs `plan` and `publish`, the only ones that write code or comments. They run none of the project's code.

Each publishes what there is, and then claims the next wave or leaves it to a new run.
"""

import re
from collections.abc import Sequence
from contextlib import suppress

from ciharness.engine import publish as engine
from ciharness.engine.store import Stored
from ciharness.errors import BadInput, GitFailed, GitHubFailed, HarnessError
from ciharness.github import caches, queue, trouble
from ciharness.github.artifacts import fetch_results
from ciharness.github.matrix import matrices
from ciharness.github.policy import load_policy
from ciharness.github.pull_request.conversation import Conversation
from ciharness.github.pull_request.rulings import is_approved, new_rulings
from ciharness.github.pull_request.view import PullRequestView, is_current
from ciharness.github.runner import log, set_outputs, summarise
from ciharness.github.starting import open_pull, start, start_from_dispatch
from ciharness.github.steps.wake import sweep
from ciharness.github.workflow_run import WorkflowRun
from ciharness.messages import message
from ciharness.model.policy import Policy
from ciharness.model.ruling import Ruling
from ciharness.model.state import BuildState
from ciharness.report import github_texts


def control(run: WorkflowRun) -> None:
    """The output `ended` says that the run needs no further job. A run that stops without it sets off the alarm."""
    build = run.dispatched("build")
    if not build:
        start_from_dispatch(run, run.dispatched("requirement"))
        set_outputs(run, ended=True)
        return
    # Any other spelling of the number would be a concurrency group of its own.
    if not re.fullmatch(r"[1-9][0-9]{0,9}", build):
        raise BadInput(message("github.fault.no_build", build=build), message("github.remedy.no_build"))
    conversation = Conversation(run.client, build)
    try:
        if before := run.store.load(build) or start(run, conversation):
            _take_turn(run, conversation, before)
    except HarnessError as error:
        with suppress(HarnessError):
            trouble.report(run, conversation, error)
            set_outputs(run, ended="wave" not in run.outputs)
        raise
    set_outputs(run, ended="wave" not in run.outputs)


def _take_turn(run: WorkflowRun, conversation: Conversation, before: Stored) -> None:
    after = _publish(run, conversation, before)
    state = after.state
    log(f"Wave {state.wave}: the build is {state.status}.")
    summarise(run, github_texts.progress(state, run.repository_url))
    # A re-run is a person's doing.
    advanced = after.commit != before.commit or run.attempt > 1
    try:
        advanced |= _show(run, conversation, after)
    except GitHubFailed:
        # Before the first wave, the view is the proof that this job has the permissions it needs.
        if state.wave:
            _go_on(run, conversation, after, advanced=advanced)
        raise
    _go_on(run, conversation, after, advanced=advanced)
    if advanced and not queue.holds_its_base(state):
        sweep(run)


def _publish(run: WorkflowRun, conversation: Conversation, stored: Stored) -> Stored:
    rulings, results = new_rulings(run.store, conversation, stored.state), None
    state = stored.state
    if state.claim and _takes_results(run, stored, rulings):
        results = run.scratch / "results"
        fetch_results(run, state.claim, results)
    try:
        return engine.publish(run.store, state.build, results, rulings, state.wave, approved=is_approved(conversation))
    except GitFailed as error:
        # A wave that can never be pushed must not keep a closed build at the head of the queue.
        if results and (closing := [each for each in rulings if each.command.action in ("close", "reopen")]):
            with suppress(GitFailed):
                engine.publish(run.store, state.build, None, closing)
        if "`workflows`" in error.cause:
            raise GitFailed(error.cause, message("github.remedy.workflow_files")) from error
        raise


def _takes_results(run: WorkflowRun, stored: Stored, rulings: Sequence[Ruling]) -> bool:
    """`publish` takes those of its own wave. `plan` takes those that an earlier run left, and counts the try."""
    state = stored.state
    if run.input("wave"):
        return run.input("wave") == str(state.wave)
    log(f"An earlier run claimed wave {state.wave}, and did not publish it.")
    if not _is_held(state):
        state = engine.adopt_claim(run.store, stored).state
    return bool(rulings) or not _is_held(state)


def _is_held(state: BuildState) -> bool:
    """A post is read even during a halt, unless it is that very wave which cannot be published."""
    reads_posts = bool(state.claim and any(job.posts for job in state.claim.jobs))
    return any(halt.subject is None and (halt.kind == "claims" or not reads_posts) for halt in state.open_halts)


def _show(run: WorkflowRun, conversation: Conversation, stored: Stored) -> bool:
    """Bring the view up to date, and tell whether it was behind. A wrong policy is raised once that is done."""
    state, reviewers, fault = stored.state, [], None
    try:
        reviewers = load_policy(run).reviewers
    except BadInput as error:
        fault = error
    pull = conversation.pull = conversation.pull or open_pull(run, conversation, state)
    was_behind = not is_current(conversation, run.store)
    PullRequestView(conversation, pull, run.store, state, reviewers, run.repository_url).repair()
    if state.closed and pull.state == "open" and (ahead := queue.at_work(run.store, state.base)):
        conversation.say(f"queued-{ahead}", github_texts.notice("queued", state.language, ahead=ahead))
    if fault:
        raise fault
    return was_behind


def _go_on(run: WorkflowRun, conversation: Conversation, stored: Stored, *, advanced: bool) -> None:
    state, pull = stored.state, conversation.pull
    if state.status != "running" or not pull or pull.state != "open":
        return
    if not state.claim and run.input("last") != "true":
        _claim(run, stored, load_policy(run))
    # Nothing on GitHub ends a chain of runs, so a job that got nowhere starts no other.
    elif advanced:
        run.dispatch(state.build)


def _claim(run: WorkflowRun, stored: Stored, policy: Policy) -> None:

    # Only a run's first job is followed by the one that fills the cache.
    missing = None if run.input("wave") else caches.missing(run, policy)
    claimed = engine.claim_wave(run.store, stored, run.id)
    if claim := claimed.state.claim:
        log(f"Wave {claimed.state.wave}: {', '.join(job.id for job in claim.jobs)}")
        agents, checks = matrices(run.store.repository, claimed, policy, caches.keys(run, policy))
        outputs = {"agents": agents, "checks": checks, "missing-cache": missing}
        # The workflow takes any text for a yes, so what is empty is left out.
        set_outputs(run, **{name: value for name, value in outputs.items() if value})
        set_outputs(run, runner=policy.runner, wave=str(claimed.state.wave))
