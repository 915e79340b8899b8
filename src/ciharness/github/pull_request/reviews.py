"""One review for each round of must-fix findings, and one thread for each finding."""

import re
from contextlib import suppress
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any

from github.GithubObject import NotSet
from github.PullRequest import PullRequest, ReviewComment

from ciharness.github.client import Client, Refused
from ciharness.github.pull_request.conversation import Conversation, key_of, marked, ours
from ciharness.model.state import BuildState, Round
from ciharness.model.work_item import MustFix
from ciharness.report import github_texts
from ciharness.system.git import Repository

MAX_INLINE = 30
FINDING = "finding-"
HUNK = re.compile(rb"^@@ -\S+ \+([0-9]+)(?:,([0-9]+))? @@", re.MULTILINE)

THREADS = """
query($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) {
    pullRequest(number: $number) {
      reviewThreads(first: 100, after: $after) {
        pageInfo { hasNextPage endCursor }
        nodes { id isResolved comments(first: 1) { nodes { body author { __typename login } } } }
      }
    }
  }
}"""
RESOLVE = "mutation($id: ID!) { resolveReviewThread(input: {threadId: $id}) { thread { id } } }"
UNRESOLVE = "mutation($id: ID!) { unresolveReviewThread(input: {threadId: $id}) { thread { id } } }"


@dataclass(frozen=True)
class Thread:
    id: str
    resolved: bool


@dataclass(frozen=True)
class Reviews:
    conversation: Conversation
    pull: PullRequest
    repository: Repository
    state: BuildState
    repository_url: str

    @property
    def client(self) -> Client:
        return self.conversation.client

    def repair(self) -> None:
        if not self.state.rounds:
            return
        posted, threads = ours(self.client, self.conversation.reviews), finding_threads(self.client, self.pull)
        threaded = set(threads)
        for round_ in self.state.rounds:
            if round_.id not in posted:
                threaded |= self._post(round_, threaded)
        still_open = {finding.id for item in self.state.work_items for finding in item.findings}
        if threaded - set(threads) - still_open:
            threads = finding_threads(self.client, self.pull)
        for finding_id, thread in threads.items():
            if thread.resolved == (finding_id in still_open):
                self._toggle(thread)

    def _post(self, round_: Round, threaded: set[str]) -> set[str]:
        """Returns the findings that got a thread."""
        fresh = {finding.id: finding for finding in round_.findings if finding.id not in threaded}
        inline = [finding for finding in fresh.values() if self._in_diff(round_.commit, finding)][:MAX_INLINE]
        try:
            self._create(round_, inline, threaded)
        except Refused as refusal:
            # One anchor that GitHub cannot place fails the whole review, and it does not say which.
            if refusal.status != HTTPStatus.UNPROCESSABLE_ENTITY or not inline:
                raise
            inline = []
            self._create(round_, inline, threaded)
        return {finding.id for finding in inline}

    def _create(self, round_: Round, inline: list[MustFix], threaded: set[str]) -> None:
        state, client = self.state, self.client
        text = github_texts.review(state, round_, inline, threaded, self.repository_url)
        comments = [
            ReviewComment(
                path=finding.file or "",
                line=finding.line or 0,
                side="RIGHT",
                body=marked(f"{FINDING}{finding.id}", github_texts.finding(state, finding)),
            )
            for finding in inline
        ]
        commit = client.repo.get_commit(round_.commit) if inline else NotSet
        client.write(
            "post_a_review",
            # The author of a pull request may neither approve it nor request changes.
            lambda: self.pull.create_review(commit, marked(round_.id, text), "COMMENT", comments),
            lambda: ours(client, self.pull.get_reviews()).get(round_.id),
        )

    def _in_diff(self, commit: str, finding: MustFix) -> bool:
        repository = self.repository
        fork = repository.run("merge-base", self.state.base_commit, commit, allow=(1, 128)).text
        if not (fork and finding.file and finding.line and finding.file.isprintable()):
            return False
        # GitHub shows only the changed lines of a file that was renamed.
        renames = repository.run("diff-tree", "-r", "-z", "-M", "--diff-filter=R", "--name-status", fork, commit).names
        paths = [
            finding.file,
            *(old for old, new in zip(renames[1::3], renames[2::3], strict=True) if new == finding.file),
        ]
        diff = repository.run("diff-tree", "-r", "-p", "-M", "-U3", fork, commit, "--", *paths, allow=(128,)).data
        return any(0 <= finding.line - int(first) < int(count or 1) for first, count in HUNK.findall(diff))

    def _toggle(self, thread: Thread) -> None:
        # Some repositories do not let a workflow do this, and the state is the record of findings anyway.
        with suppress(Refused):
            mutation = UNRESOLVE if thread.resolved else RESOLVE
            self.client.write("resolve_a_thread", lambda: self.client.graphql(mutation, id=thread.id))


def finding_threads(client: Client, pull: PullRequest) -> dict[str, Thread]:
    """The thread of each finding that has one."""
    threads = {}
    for node in client.read("list_review_threads", lambda: _thread_nodes(client, pull)):
        for first in node["comments"]["nodes"]:
            key = key_of(client, _login(first["author"]), first["body"]) or ""
            if key.startswith(FINDING):
                threads[key.removeprefix(FINDING)] = Thread(node["id"], node["isResolved"])
    return threads


def _thread_nodes(client: Client, pull: PullRequest) -> list[Any]:
    nodes, after = [], None
    while True:
        data = client.graphql(THREADS, owner=client.owner, name=client.name, number=pull.number, after=after)
        page = data["repository"]["pullRequest"]["reviewThreads"]
        nodes += page["nodes"]
        if not page["pageInfo"]["hasNextPage"]:
            return nodes
        after = page["pageInfo"]["endCursor"]


def _login(author: dict[str, str] | None) -> str:
    """As REST spells it. GraphQL leaves the suffix off a bot's name."""
    return f"{author['login']}{'[bot]' if author['__typename'] == 'Bot' else ''}" if author else ""
