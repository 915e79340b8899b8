"""The beginning of a build: its issue, its frozen requirement, its turn on the base branch and its pull request."""

from datetime import UTC, datetime, timedelta
from http import HTTPStatus

from github.Issue import Issue
from github.PullRequest import PullRequest

from ciharness.engine import publish
from ciharness.engine.store import Stored
from ciharness.errors import BadInput, GitHubFailed
from ciharness.flow.start import clean_requirement, language_of
from ciharness.github import queue
from ciharness.github.client import Refused
from ciharness.github.hidden_markup import strip_hidden
from ciharness.github.names import START_LABEL
from ciharness.github.policy import load_policy
from ciharness.github.pull_request.conversation import Conversation, marked, ours
from ciharness.github.pull_request.left_out import name_hidden_text
from ciharness.github.requirement import DIGEST, digest_of, requirement_of
from ciharness.github.runner import log, summarise
from ciharness.github.steps.wake import sweep
from ciharness.github.whole_issue import whole_issue
from ciharness.github.workflow_run import WorkflowRun
from ciharness.messages import joined, message
from ciharness.model.state import BuildState, build_branch
from ciharness.report import github_texts

RERUN_WINDOW = timedelta(days=31)


def start_from_dispatch(run: WorkflowRun, typed: str) -> str:
    """Open the dispatch's issue and hand over to a run in that build's concurrency group. Returns the build."""
    requirement, base = clean_requirement(strip_hidden(typed)), _base(run)
    client, key = run.client, f"dispatch-{run.id}"

    def opened() -> Issue | None:
        return ours(client, client.repo.get_issues(state="all", since=datetime.now(UTC) - RERUN_WINDOW)).get(key)

    # The issue's author is the workflow, so the marker has to say who is to be asked for rulings.
    senders = [login for login in [run.event["sender"]["login"]] if not login.endswith("[bot]")]
    title, body = github_texts.title(requirement), marked(key, github_texts.issue(requirement, senders), senders)
    issue = client.read("list_issues", opened) or client.write(
        "open_an_issue", lambda: client.repo.create_issue(title, body, labels=[START_LABEL]), opened
    )
    build = str(issue.number)
    if not run.store.load(build):
        queue.join(run.store, queue.Ticket(build=build, base=base, requirement=requirement))
        name_hidden_text(Conversation(client, build), typed, language_of(requirement))
    run.dispatch(build)
    summarise(run, f"{run.repository_url}/issues/{build}")
    return build


def start(run: WorkflowRun, conversation: Conversation) -> Stored | None:
    """Create the build's state if it has a requirement and its turn has come. Otherwise say why not."""
    store, build, issue = run.store, conversation.build, conversation.issue
    title, body, is_open = run.client.read("show_the_issue", lambda: (issue.title, issue.body, issue.state == "open"))
    requirement = run.dispatched("requirement").strip()
    if DIGEST.fullmatch(requirement):
        if requirement != digest_of(requirement_of(title, body)):
            conversation.say("edited", github_texts.notice("edited", language_of(title)))
            return None
        requirement = requirement_of(title, body)
    if requirement and is_open:
        queue.join(store, queue.Ticket(build=build, base=_base(run), requirement=clean_requirement(requirement)))
        # After an edit, the body no longer shows what was removed from the frozen text.
        if requirement == requirement_of(title, body):
            name_hidden_text(conversation, body or "", language_of(requirement))
    ticket = queue.ticket_of(store, build)
    if not is_open:
        log(f"Issue {build} is closed, so it is not built.")
        if ticket:
            queue.leave(store, build)
            sweep(run)
    elif not ticket:
        conversation.say("empty", github_texts.notice("empty", language_of(title)))
    elif ahead := queue.ahead_of(store, ticket):
        conversation.say("queued", github_texts.notice("queued", language_of(ticket.requirement), ahead=ahead))
    else:
        policy = load_policy(run)
        whole, enclosures = whole_issue(run, conversation, ticket.requirement)
        return publish.start(store, build, whole, policy, ticket.base, enclosures=enclosures)
    return None


def open_pull(run: WorkflowRun, conversation: Conversation, state: BuildState) -> PullRequest:
    def create(*, draft: bool) -> PullRequest:
        title, body = github_texts.title(state.requirement), github_texts.pull_request(state)
        return run.client.write(
            "open_the_pull_request",
            lambda: run.client.repo.create_pull(
                state.base, build_branch(state.build), title=title, body=marked("pull", body), draft=draft
            ),
            conversation.find_pull,
        )

    try:
        return create(draft=True)
    except Refused as refusal:
        if refusal.status == HTTPStatus.UNPROCESSABLE_ENTITY and "draft" in refusal.said.lower():
            return create(draft=False)
        if "not permitted" in refusal.said:
            by_hand = message("github.remedy.pull_by_hand", branch=build_branch(state.build))
            raise GitHubFailed(
                refusal.cause, joined([message("github.remedy.pulls"), by_hand], "sentences")
            ) from refusal
        raise


def _base(run: WorkflowRun) -> str:
    base = run.dispatched("base").strip() or run.default_branch
    well_formed = run.store.repository.run("check-ref-format", f"refs/heads/{base}", allow=(1,)).status == 0
    if base.startswith("ciharness/") or not well_formed or not run.store.fetch_branch(base):
        raise BadInput(message("github.fault.no_base", base=base), message("github.remedy.no_base"))
    return base
