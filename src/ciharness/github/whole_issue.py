"""What joins an issue's frozen text when its build starts: the comments of writers, and the attachments."""

from ciharness.flow.commands import find_commands
from ciharness.flow.plain_posts import is_thanks
from ciharness.flow.start import language_of
from ciharness.github.attachments import download_attachments
from ciharness.github.hidden_markup import strip_hidden
from ciharness.github.pull_request.conversation import Conversation, author_of
from ciharness.github.workflow_run import WorkflowRun
from ciharness.messages import localise, message
from ciharness.model.attachment import Enclosures


def whole_issue(run: WorkflowRun, conversation: Conversation, frozen: str) -> tuple[str, Enclosures]:
    """A comment with a command in it is left to be read as a ruling."""
    parts, routes, enclosures = [frozen], [f"issues/{conversation.build}"], Enclosures()
    for comment in filter(conversation.is_a_writers, conversation.comments):
        words = strip_hidden(comment.body or "")
        if words and not is_thanks(words) and not find_commands(words):
            heading = localise(message("conversation.comment_by", author=author_of(comment)), language_of(frozen))
            parts.append(f"### {heading}\n\n{words}")
            routes.append(f"issues/comments/{comment.id}")
            enclosures.posts.append(f"comment-{comment.id}")
    requirement = "\n\n".join(parts)
    download_attachments(run, requirement, routes, enclosures)
    return requirement, enclosures
