"""What the pull request shows of a build. Every publish compares it with the state, and posts what is missing."""

from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import groupby

from github.PullRequest import PullRequest

from ciharness.engine.store import Store
from ciharness.errors import GitHubFailed
from ciharness.github.client import Client, Refused
from ciharness.github.names import HALTED_LABEL
from ciharness.github.pull_request.conversation import Conversation, author_of, facts_of
from ciharness.github.pull_request.description import with_proof
from ciharness.github.pull_request.left_out import name_what_is_left_out
from ciharness.github.pull_request.people import starters
from ciharness.github.pull_request.reviews import Reviews
from ciharness.github.pull_request.rulings import post_of
from ciharness.github.pull_request.statuses import repair_statuses
from ciharness.jobs.layout import app_at
from ciharness.model.ruling import RulingRecord
from ciharness.model.state import BuildState, build_branch, state_branch
from ciharness.report import github_texts

PROGRESS = "progress"
"""The live comment. Its marker names the state that the whole view shows, then the features whose status is set."""
BEHIND = "behind"


def is_current(conversation: Conversation, store: Store) -> bool:
    return facts_of(conversation.comment_of(PROGRESS))[:1] == [store.branches[state_branch(conversation.build)]]


@dataclass(frozen=True)
class PullRequestView:
    conversation: Conversation
    pull: PullRequest
    store: Store
    state: BuildState
    reviewers: list[str]
    repository_url: str

    @property
    def client(self) -> Client:
        return self.conversation.client

    def repair(self) -> None:
        """A part that GitHub refuses holds up no other part, and is raised at the end."""
        state, shown = self.state, facts_of(self.conversation.comment_of(PROGRESS))[1:]
        tip = self.store.branches.get(build_branch(state.build))
        parts = (
            partial(repair_statuses, self.client, state, tip, self.pull.html_url, shown),
            self._dismiss_approvals_of_halts,
            self._acknowledge_rulings,
            self._respond,
            partial(name_what_is_left_out, self.conversation, state, self.repository_url),
            Reviews(self.conversation, self.pull, self.store.repository, state, self.repository_url).repair,
            self._announce_halts,
            self._label,
            self._announce_end,
        )
        refusals: list[GitHubFailed] = []
        for part in parts:
            try:
                part()
            except Refused as refusal:
                refusals.append(refusal)
        tagged = [feature.id for feature in state.features.values() if feature.tag_commit]
        facts = [BEHIND, *shown] if refusals else [self.store.branches[state_branch(state.build)], *tagged]
        self.conversation.keep(PROGRESS, github_texts.progress(state, self.repository_url), facts)
        if refusals:
            raise refusals[0]

    def _answered(self) -> dict[str, list[RulingRecord]]:
        """The rulings of each post. An approval with no halt open is the approval to merge, and no ruling."""
        records = [
            record
            for record in self.state.rulings
            if record.action != "say"
            if (record.action, record.effect) != ("approve", "no-halt") or not self._is_approval(post_of(record.id))
        ]
        return {post: list(group) for post, group in groupby(records, key=lambda record: post_of(record.id))}

    def _is_approval(self, post: str) -> bool:
        reviews = self.conversation.reviews
        return any(post == f"review-{review.id}" and review.state in ("APPROVED", "DISMISSED") for review in reviews)

    def _dismiss_approvals_of_halts(self) -> None:
        answered = self._answered()
        for review in self.conversation.reviews:
            post = f"review-{review.id}"
            if review.state == "APPROVED" and post in answered and not self.conversation.comment_of(post):
                # A branch rule may reserve this for admins. The ruleset then dismisses it at the next commit.
                with suppress(Refused):
                    self.client.write("dismiss_a_review", partial(review.dismiss, github_texts.dismissal(self.state)))

    def _acknowledge_rulings(self) -> None:
        for post, records in self._answered().items():
            if not (self.pull.merged_at and records[0].action == "close"):
                self.conversation.say(post, github_texts.acknowledgement(self.state, records))

    def _respond(self) -> None:
        for post in self.state.posts:
            if post.response and not post.response.is_silent:
                self.conversation.say(f"response-{post.id}", github_texts.response(self.state, post))

    def _announce_halts(self) -> None:
        new = [halt for halt in self.state.open_halts if not self.conversation.comment_of(halt.id)]
        if new:
            self._request_reviews()
        for halt in new:
            self.conversation.say(halt.id, github_texts.halt(self.state, halt, self.repository_url))

    def _label(self) -> None:
        labelled = any(label.name.lower() == HALTED_LABEL for label in self.pull.labels)
        if labelled != bool(self.state.open_halts):
            change = self.pull.remove_from_labels if labelled else self.pull.add_to_labels
            with suppress(Refused):
                self.client.write("change_a_label", lambda: change(HALTED_LABEL))

    def _announce_end(self) -> None:
        pull, state, key = self.pull, self.state, f"done-{self.state.branch_tip}"
        if pull.merged_at:
            self._close_issue()
        elif state.status == "done" and pull.state == "open" and not self.conversation.comment_of(key):
            body = with_proof(pull.body or "", self.store.repository, state, self.repository_url)
            if body != pull.body:
                self.client.write("edit_the_pull_request", lambda: pull.edit(body=body))
            if pull.draft:
                self.client.write("mark_the_pull_request_ready", pull.mark_ready_for_review)
            self._request_reviews()
            app = app_at(self.store.repository, state.head.commit)
            self.conversation.say(key, github_texts.done(state, app, self.repository_url))

    def _close_issue(self) -> None:
        """GitHub does it only for a merge into the default branch, of a pull request that still names the issue."""
        issue = self.conversation.issue
        with suppress(Refused):
            if self.client.read("show_the_issue", lambda: issue.state) == "open":
                self.client.write("close_the_issue", lambda: issue.edit(state="closed", state_reason="completed"))

    def _request_reviews(self) -> None:
        """One at a time, since one name that GitHub refuses fails a request for all."""
        asked = {user.login.lower() for user in self.pull.requested_reviewers} | {self.pull.user.login.lower()}
        for login in self._reviewers():
            if login.lower() not in asked:
                asked.add(login.lower())
                with suppress(Refused):
                    self.client.write("request_a_review", partial(self.pull.create_review_request, [login]))

    def _reviewers(self) -> list[str]:
        """Also those who requested changes, which block a merge until they look again."""
        named = [login.removeprefix("@") for login in self.reviewers]
        others = [author_of(review) for review in self.conversation.reviews if review.state == "CHANGES_REQUESTED"]
        if not named:
            with suppress(Refused):
                others += starters(self.conversation)
        return [*named, *filter(self.client.is_writer, others)]
