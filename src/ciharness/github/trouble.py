"""Telling people that a build cannot go on."""

import hashlib
import re
from contextlib import suppress

from ciharness.errors import BadInput, HarnessError
from ciharness.flow.start import language_of
from ciharness.github import queue
from ciharness.github.policy import load_policy
from ciharness.github.pull_request.conversation import Conversation
from ciharness.github.pull_request.people import starters
from ciharness.github.workflow_run import WorkflowRun
from ciharness.messages import Language
from ciharness.model.state import state_branch
from ciharness.report import github_texts


def report(run: WorkflowRun, conversation: Conversation, error: HarnessError) -> None:
    """One comment for a fault, however many runs meet it. Bad input that comes back later is told again."""
    moment = run.store.branches.get(state_branch(conversation.build)) if isinstance(error, BadInput) else None
    fault = f"{re.sub('[0-9a-f]{7,}', '', error.cause)} {moment}"
    run_url = f"{run.repository_url}/actions/runs/{run.id}"
    text = github_texts.trouble(error, _language(run, conversation), run_url, _people(run, conversation))
    conversation.say(f"trouble-{hashlib.sha256(fault.encode(errors='replace')).hexdigest()[:12]}", text)


def _people(run: WorkflowRun, conversation: Conversation) -> list[str]:
    """They are mentioned, since nobody follows a pull request that a workflow opened."""
    with suppress(HarnessError):
        if reviewers := load_policy(run).reviewers:
            return [login.removeprefix("@") for login in reviewers]
    with suppress(HarnessError):
        return starters(conversation)
    return []


def _language(run: WorkflowRun, conversation: Conversation) -> Language:
    with suppress(HarnessError):
        if stored := run.store.load(conversation.build):
            return stored.state.language
        if ticket := queue.ticket_of(run.store, conversation.build):
            return language_of(ticket.requirement)
    return language_of(run.dispatched("requirement"))
