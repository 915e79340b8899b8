"""A build's issue and pull request, and all that was said on them. Our posts open with a marker, and appear once."""

import re
from collections.abc import Iterable
from functools import cached_property
from http import HTTPStatus
from typing import TypeVar

from github import GithubException
from github.Issue import Issue
from github.IssueComment import IssueComment
from github.PullRequest import PullRequest
from github.PullRequestComment import PullRequestComment
from github.PullRequestReview import PullRequestReview

from ciharness.github.client import Client
from ciharness.github.names import WORKFLOW_BOT
from ciharness.model.state import build_branch
from ciharness.system.secrets import redact

MARKER = re.compile(r"<!-- ciharness:(?P<key>\S+)(?P<facts>(?: [\w-]+)*) -->")
MAX_BODY = 60_000

Post = Issue | IssueComment | PullRequestReview | PullRequestComment
P = TypeVar("P", bound=Post)


def marked(key: str, text: str, facts: Iterable[str] = ()) -> str:
    body = f"<!-- {' '.join([f'ciharness:{key}', *facts])} -->\n{redact(text).strip()}"
    # Cut at a line's end, so that no half of an escaped text is left to be read as markup.
    return body if len(body) <= MAX_BODY else body[:MAX_BODY].rpartition("\n")[0] + "\n\n…"


def facts_of(post: Post | None) -> list[str]:
    marker = MARKER.match(post.body or "") if post else None
    return marker["facts"].split() if marker else []


def author_of(post: Post) -> str:
    """Empty for an account that was deleted."""
    return post.user.login if post.user else ""


def key_of(client: Client, author: str, body: str | None) -> str | None:
    """The marker of a post of ours. Anyone can type one, so it counts only from the workflow or a writer."""
    marker = MARKER.match(body or "")
    return marker["key"] if marker and (author == WORKFLOW_BOT or client.is_writer(author)) else None


def ours(client: Client, posts: Iterable[P]) -> dict[str, P]:
    return {key: post for post in posts if (key := key_of(client, author_of(post), post.body))}


class Conversation:
    """Each part is read when it is first needed, and once."""

    def __init__(self, client: Client, build: str) -> None:
        self.client = client
        self.build = build
        self.issue = client.repo.get_issue(int(build))

    def find_pull(self) -> PullRequest | None:
        head = f"{self.client.owner}:{build_branch(self.build)}"
        pulls = list(self.client.repo.get_pulls(state="all", head=head))
        return max(pulls, key=lambda pull: (pull.state == "open", pull.number), default=None)

    @cached_property
    def pull(self) -> PullRequest | None:
        return self.client.read("list_pull_requests", self.find_pull)

    @cached_property
    def comments(self) -> list[IssueComment]:
        return self.client.read("list_comments", self._list_comments)

    @cached_property
    def reviews(self) -> list[PullRequestReview]:
        pull = self.pull
        return self.client.read("list_reviews", lambda: list(pull.get_reviews())) if pull else []

    @cached_property
    def inline_comments(self) -> list[PullRequestComment]:
        """Those of people. Each belongs to a review, so without such a review there is no need to look."""
        pull = self.pull
        if not pull or all(author_of(review) == WORKFLOW_BOT for review in self.reviews):
            return []
        comments = self.client.read("list_review_comments", lambda: list(pull.get_review_comments()))
        return [comment for comment in comments if not MARKER.match(comment.body)]

    def is_a_writers(self, comment: IssueComment) -> bool:
        """On a person's token our own posts have a writer for their author too."""
        return not MARKER.match(comment.body or "") and self.client.is_writer(author_of(comment))

    def comment_of(self, key: str) -> IssueComment | None:
        return ours(self.client, self.comments).get(key)

    def say(self, key: str, text: str, facts: Iterable[str] = ()) -> None:
        """Comment on the pull request, or on the issue while there is none, unless `key` has been said."""
        if self.comment_of(key):
            return
        body, create = (
            marked(key, text, facts),
            self.pull.create_issue_comment if self.pull else self.issue.create_comment,
        )
        found_again = lambda: ours(self.client, self._list_comments()).get(key)  # noqa: E731
        self.comments.append(self.client.write("post_a_comment", lambda: create(body), found_again))

    def keep(self, key: str, text: str, facts: Iterable[str]) -> None:
        """Make the one comment called `key` read like this."""
        comment, body = self.comment_of(key), marked(key, text, facts)
        if comment is None:
            self.say(key, text, facts)
        elif comment.body != body:
            self.client.write("edit_a_comment", lambda: comment.edit(body))

    def _list_comments(self) -> list[IssueComment]:
        on_pull = list(self.pull.get_issue_comments()) if self.pull else []
        return [*self._issue_comments(), *on_pull]

    def _issue_comments(self) -> list[IssueComment]:
        try:
            return list(self.issue.get_comments())
        except GithubException as error:
            # A build outlives an issue that was deleted or moved.
            if not self.pull or error.status not in (HTTPStatus.NOT_FOUND, HTTPStatus.GONE):
                raise
            return []
