"""From what writers did on the pull request and the issue to the rulings that the state has not seen."""

from collections.abc import Iterator
from datetime import datetime

from github.PullRequestComment import PullRequestComment
from github.PullRequestReview import PullRequestReview

from ciharness.engine.store import Store
from ciharness.flow.commands import COMMAND_START, find_commands, halt_named
from ciharness.flow.plain_posts import is_thanks
from ciharness.github import queue
from ciharness.github.hidden_markup import strip_hidden
from ciharness.github.pull_request.conversation import MARKER, Conversation, author_of
from ciharness.model.ruling import Command, Remark, Ruling
from ciharness.model.state import BuildState

NO_VERDICT = ("COMMENTED", "PENDING")


def new_rulings(store: Store, conversation: Conversation, state: BuildState) -> list[Ruling]:
    """Oldest first. A post is read once, so editing it later rules nothing."""
    seen = {post_of(record.id) for record in state.rulings} | set(state.requirement_posts)
    unseen = [ruling for ruling in _spoken(conversation) if post_of(ruling.id) not in seen]
    if conversation.pull and conversation.pull.state == "closed":
        unseen = [ruling for ruling in unseen if ruling.command.action != "say"]
    rulings = [ruling for ruling in unseen if conversation.client.is_writer(ruling.author)]
    return sorted([*rulings, *_closed_or_reopened(store, conversation, state)], key=lambda ruling: ruling.at)


def is_approved(conversation: Conversation) -> bool:
    """Whether some writer's last verdict on the pull request is an approval."""
    verdicts = {author_of(each): each.state for each in conversation.reviews if each.state not in NO_VERDICT}
    return any(state == "APPROVED" and conversation.client.is_writer(login) for login, state in verdicts.items())


def post_of(ruling_id: str) -> str:
    """The comment, review or event that a ruling came from, such as `review-12`."""
    return ruling_id.rpartition("-")[0]


def _spoken(conversation: Conversation) -> Iterator[Ruling]:
    for comment in conversation.comments:
        words = _words(comment.body) if conversation.is_a_writers(comment) else ""
        commands = [*find_commands(words), *_plain(_before_commands(words), [])]
        yield from _rulings(f"comment-{comment.id}", author_of(comment), comment.created_at, commands)
    for review in conversation.reviews:
        if review.state != "PENDING":
            inline = [each for each in conversation.inline_comments if each.pull_request_review_id == review.id]
            yield from _rulings(f"review-{review.id}", author_of(review), review.submitted_at, _meant(review, inline))


def _plain(text: str, remarks: list[Remark]) -> list[Command]:
    """What was said beside any command."""
    remarks = [remark for remark in remarks if not is_thanks(remark.text)]
    return [Command(action="say", text=text, remarks=remarks)] if remarks or (text and not is_thanks(text)) else []


def _rulings(post: str, author: str, at: datetime, commands: list[Command]) -> list[Ruling]:
    return [Ruling(id=f"{post}-{n}", author=author, at=at, command=command) for n, command in enumerate(commands, 1)]


def _words(body: str | None) -> str:
    """Our own posts quote commands, and on a person's token they are a writer's posts."""
    return "" if not body or MARKER.match(body) else strip_hidden(body)


def _meant(review: PullRequestReview, inline: list[PullRequestComment]) -> list[Command]:
    """A review's commands, and then its verdict. With a command in it, an approval says no more than the command."""
    body, said = _words(review.body), [(comment, _words(comment.body)) for comment in inline]
    commands = [command for text in (body, *(text for _, text in said)) for command in find_commands(text)]
    halt, text = halt_named(_before_commands(body))
    remarks = [
        Remark(file=comment.path, line=comment.original_line, text=remark)
        for comment, words in said
        if (remark := _before_commands(words))
    ]
    if review.state == "APPROVED" and not commands:
        return [Command(action="approve", halt=halt, text=text), *_plain(text, remarks)]
    if review.state == "DISMISSED":
        return commands
    if review.state != "CHANGES_REQUESTED":
        return [*commands, *_plain(_before_commands(body), remarks)]
    changes = Command(action="request-changes", halt=halt, text=text, remarks=remarks)
    # The request goes first, while the halt that it names is still open.
    return [changes, *commands] if text or remarks or not commands else commands


def _before_commands(text: str) -> str:
    return COMMAND_START.split(text)[0].strip() if find_commands(text) else text


def _closed_or_reopened(store: Store, conversation: Conversation, state: BuildState) -> list[Ruling]:
    pull, client = conversation.pull, conversation.client
    if not pull or (pull.state == "closed") == state.closed:
        return []
    if state.closed and queue.at_work(store, state.base):
        return []
    kinds = ("reopened",) if state.closed else ("closed", "merged")
    events = client.read("list_events", lambda: list(pull.get_issue_events()))
    event = next((event for event in reversed(events) if event.event in kinds), None)
    if not event or any(post_of(record.id) == f"event-{event.id}" for record in state.rulings):
        return []
    author = event.actor.login if event.actor else ""
    commands = [Command(action="reopen" if state.closed else "close")]
    if state.closed and not client.is_writer(author):
        # Triage access is enough to reopen, but not to spend.
        commands.append(Command(action="stop"))
    return _rulings(f"event-{event.id}", author, event.created_at, commands)
