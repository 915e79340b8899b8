"""The publish job, the only one that writes code or comments. It runs none of the project's code."""

import hashlib
import re
from contextlib import suppress

from ciharness.engine.publish import publish as publish_wave
from ciharness.engine.store import Stored
from ciharness.errors import BadInput, GitFailed, GitHubFailed, HarnessError
from ciharness.flow.start import language_of
from ciharness.github import queue
from ciharness.github.artifacts import fetch_results
from ciharness.github.policy import load_policy
from ciharness.github.pull_request.conversation import Conversation
from ciharness.github.pull_request.rulings import new_rulings
from ciharness.github.pull_request.view import View, is_current
from ciharness.github.runner import log, summarise
from ciharness.github.starting import open_pull, start, start_from_dispatch
from ciharness.github.steps.wake import sweep
from ciharness.github.workflow_run import WorkflowRun
from ciharness.messages import Language
from ciharness.model.state import state_branch
from ciharness.report import github_texts

WORKFLOW_FILES = (
    "A workflow's token may not push changed workflow files, and the base branch has some. "
    "Press “Update branch” on the pull request, or merge the base into it yourself."
)


def publish(run: WorkflowRun) -> None:
    build = run.dispatched("build")
    if not build:
        start_from_dispatch(run, run.dispatched("requirement"))
        return
    # Any other spelling of the number would be a concurrency group of its own.
    if not re.fullmatch(r"[1-9][0-9]{0,9}", build):
        raise BadInput(f"{build!r} is not a build.", "Give its issue's number in digits alone, or leave it empty.")
    conversation = Conversation(run.client, build)
    try:
        if before := run.store.load(build) or start(run, conversation):
            _publish(run, conversation, before)
    except HarnessError as error:
        with suppress(HarnessError):
            _report(run, conversation, error)
        raise


def _publish(run: WorkflowRun, conversation: Conversation, before: Stored) -> None:
    after = _fold(run, conversation, before)
    state = after.state
    log(f"Wave {state.wave}: the build is {state.status}.")
    summarise(run, github_texts.progress(state, run.repository_url))
    # Nothing on GitHub ends a chain of runs, so a run that got nowhere starts no other. A re-run is a person's doing.
    advanced = after.commit != before.commit or run.attempt > 1
    try:
        advanced |= _show(run, conversation, after)
    except GitHubFailed:
        if advanced and state.status == "running" and state.wave and conversation.pull:
            run.dispatch(state.build)
        raise
    if advanced and state.status == "running":
        run.dispatch(state.build)
    if advanced and state.closed:
        sweep(run)


def _fold(run: WorkflowRun, conversation: Conversation, before: Stored) -> Stored:
    state, results = before.state, None
    if state.claim and run.input("wave") == str(state.wave):
        results = run.scratch / "results"
        fetch_results(run, state.claim, results)
    rulings = new_rulings(run.store, conversation, state)
    try:
        return publish_wave(run.store, state.build, results, rulings, state.wave)
    except GitFailed as error:
        # A wave that can never be pushed must not keep a closed build at the head of the queue.
        if results and (closing := [each for each in rulings if each.command.action in ("close", "reopen")]):
            with suppress(GitFailed):
                publish_wave(run.store, state.build, None, closing)
        if "`workflows`" in error.cause:
            raise GitFailed(error.cause, WORKFLOW_FILES) from error
        raise


def _show(run: WorkflowRun, conversation: Conversation, stored: Stored) -> bool:
    """Bring the view up to date, and tell whether it was behind. A wrong policy is raised once that is done."""
    state, reviewers, fault = stored.state, [], None
    try:
        reviewers = load_policy(run).reviewers
    except BadInput as error:
        fault = error
    pull = conversation.pull = conversation.pull or open_pull(run, conversation, state)
    was_behind = not is_current(conversation, run.store)
    View(conversation, pull, run.store, state, reviewers, run.repository_url).repair()
    if state.closed and pull.state == "open" and (ahead := queue.at_work(run.store, state.base)):
        conversation.say(f"queued-{ahead}", github_texts.notice("queued", state.language, ahead=ahead))
    if fault:
        raise fault
    return was_behind


def _report(run: WorkflowRun, conversation: Conversation, error: HarnessError) -> None:
    """One comment for a fault, however many runs meet it. Bad input that comes back later is told again."""
    moment = run.store.branches.get(state_branch(conversation.build)) if isinstance(error, BadInput) else None
    fault = f"{re.sub('[0-9a-f]{7,}', '', error.cause)} {moment}"
    text = github_texts.trouble(
        error, _language(run, conversation.build), f"{run.repository_url}/actions/runs/{run.id}"
    )
    conversation.say(f"trouble-{hashlib.sha256(fault.encode(errors='replace')).hexdigest()[:12]}", text)


def _language(run: WorkflowRun, build: str) -> Language:
    with suppress(HarnessError):
        if stored := run.store.load(build):
            return stored.state.language
        if ticket := queue.ticket_of(run.store, build):
            return language_of(ticket.requirement)
    return "en"
