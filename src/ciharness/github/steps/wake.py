"""The wake job. It checks who caused an event, and dispatches the builds that have something to do."""

from datetime import UTC, datetime, timedelta
from typing import Any

from ciharness.engine import publish
from ciharness.flow.commands import find_commands
from ciharness.flow.plain_posts import is_thanks
from ciharness.github import queue
from ciharness.github.names import START_LABEL
from ciharness.github.pull_request.conversation import MARKER, Conversation
from ciharness.github.pull_request.rulings import new_rulings
from ciharness.github.pull_request.view import is_current
from ciharness.github.requirement import as_input, is_meant_for_us, requirement_of
from ciharness.github.runner import log
from ciharness.github.workflow_run import WorkflowRun
from ciharness.model.state import BuildState, build_branch

# After this, a closed build is looked at again only if its pull request is open.
CLOSED_LATELY = timedelta(days=2)


def wake(run: WorkflowRun) -> None:
    name, event = run.variable("GITHUB_EVENT_NAME"), run.event
    if name not in ("issues", "issue_comment", "pull_request_review"):
        sweep(run)
        return
    asks = {"issues": _asks_to_start, "issue_comment": _is_a_persons_comment}.get(name, _is_a_persons_review)
    sender = event["sender"]["login"]
    if not asks(event):
        log("Nothing is asked of ciharness.")
    elif not run.client.is_writer(sender):
        log(f"{sender} is not a person with write access, so nothing starts.")
    elif name == "issues":
        issue = event["issue"]
        _dispatch(run, str(issue["number"]), as_input(requirement_of(issue["title"], issue["body"])))
    elif (build := _build_spoken_of(run)) and not _is_talk_elsewhere(run, build):
        _dispatch(run, build)


def _asks_to_start(event: dict[str, Any]) -> bool:
    issue = event["issue"]
    if event["action"] == "labeled":
        return bool(event["label"]["name"].lower() == START_LABEL and issue["state"] == "open")
    labelled = any(label["name"].lower() == START_LABEL for label in issue.get("labels", []))
    return event["action"] == "opened" and (labelled or is_meant_for_us(issue["title"], issue["body"]))


def _is_a_persons_comment(event: dict[str, Any]) -> bool:
    body = event["comment"]["body"] or ""
    return not MARKER.match(body) and not is_thanks(body)


def _is_talk_elsewhere(run: WorkflowRun, build: str) -> bool:
    """A plain comment where no build is open."""
    if "comment" not in run.event or find_commands(run.event["comment"]["body"] or ""):
        return False
    return not any(state.build == build and not state.closed for state in queue.states(run.store))


def _is_a_persons_review(event: dict[str, Any]) -> bool:
    """Even one with no text, since a command may stand in one of its inline comments."""
    return not MARKER.match(event["review"]["body"] or "")


def _build_spoken_of(run: WorkflowRun) -> str | None:
    subject = run.event.get("pull_request") or run.event["issue"]
    if "head" not in subject and "pull_request" not in subject:
        return str(subject["number"])
    # A comment's event does not name the branch.
    pull = subject if "head" in subject else run.client.read("show_the_pull_request", lambda: _pull(run, subject))
    in_this_repository = (pull["head"]["repo"] or {}).get("full_name") == run.variable("GITHUB_REPOSITORY")
    return _build_on(pull["head"]["ref"]) if in_this_repository else None


def _pull(run: WorkflowRun, issue: dict[str, Any]) -> Any:
    return run.client.get(f"pulls/{issue['number']}")


def _build_on(branch: str) -> str | None:
    build = branch.removeprefix(build_branch(""))
    return build if build != branch and build.isdecimal() else None


def sweep(run: WorkflowRun) -> None:
    """Events get lost: a conflicted pull request raises none, and a cancelled run dispatches no successor."""
    store, client, now = run.store, run.client, datetime.now(UTC)
    states = queue.states(store)
    closed = [state for state in states if state.closed]
    heads = client.read("list_pull_requests", lambda: [p.head.ref for p in client.repo.get_pulls()]) if closed else []
    for state in states:
        worth_a_look = not state.closed or now - state.at < CLOSED_LATELY or build_branch(state.build) in heads
        if worth_a_look and _has_work(run, state):
            _dispatch(run, state.build)
    for ticket in queue.waiting(store):
        if not queue.ahead_of(store, ticket):
            _dispatch(run, ticket.build)


def _has_work(run: WorkflowRun, state: BuildState) -> bool:
    # If a run is under way, this one waits behind it and is replaced by that run's own dispatch.
    if state.status == "running" or (state.claim and not state.open_halts):
        return True
    conversation = Conversation(run.client, state.build)
    news = publish.has_news(run.store, state, new_rulings(run.store, conversation, state))
    return news or not is_current(conversation, run.store)


def _dispatch(run: WorkflowRun, build: str, requirement: str = "") -> None:
    run.dispatch(build, requirement)
    log(f"Woke build {build}.")
