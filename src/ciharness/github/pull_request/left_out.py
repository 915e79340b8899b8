"""Naming what people wrote or attached, and no agent gets."""

from collections.abc import Iterator

from ciharness.github.attachments import attached_in
from ciharness.github.hidden_markup import lines_that_lose_text
from ciharness.github.pull_request.conversation import Conversation, ours
from ciharness.github.pull_request.rulings import post_of
from ciharness.messages import Language, message
from ciharness.model.attachment import unread
from ciharness.model.state import BuildState
from ciharness.report import github_texts

UNREAD = "unread-"


def name_hidden_text(conversation: Conversation, source: str, language: Language) -> None:
    """Of the requirement. It is said on GitHub alone, since agents can read what is in the repository."""
    if lines := lines_that_lose_text(source):
        conversation.say("left-out", github_texts.left_out(language, lines, []))


def name_what_is_left_out(conversation: Conversation, state: BuildState, repository_url: str) -> None:
    named = ours(conversation.client, conversation.comments)
    shown = max((n for n in range(len(state.unread_attachments) + 1) if f"{UNREAD}{n}" in named), default=0)
    if files := state.unread_attachments[shown:]:
        key = f"{UNREAD}{len(state.unread_attachments)}"
        conversation.say(key, github_texts.left_out(state.language, [], files))
    for post, source in _taken_posts(conversation, state):
        late = [] if post in state.requirement_posts else attached_in(source, repository_url)
        files, lines = [unread(address, message("attachment.late")) for address in late], lines_that_lose_text(source)
        if files or lines:
            conversation.say(f"left-out-{post}", github_texts.left_out(state.language, lines, files))


def _taken_posts(conversation: Conversation, state: BuildState) -> Iterator[tuple[str, str]]:
    """Those whose words reach an agent, each as it was typed. Talk between people does not count."""
    taken = {post_of(each.id) for each in state.rulings if each.action in ("amend", "request-changes")}
    taken |= {post_of(each.id) for each in state.posts if each.response and not each.response.is_silent}
    for comment in conversation.comments:
        if (post := f"comment-{comment.id}") in taken or post in state.requirement_posts:
            yield post, comment.body or ""
    for review in conversation.reviews:
        if (post := f"review-{review.id}") in taken:
            inline = [each.body for each in conversation.inline_comments if each.pull_request_review_id == review.id]
            yield post, "\n\n".join([review.body or "", *inline])
