"""Commit statuses. They, not check runs, are what a ruleset can require of a dispatched run."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from functools import partial

from github.Commit import Commit
from github.CommitStatus import CommitStatus

from ciharness.github.client import Client
from ciharness.github.names import REQUIRED_STATUS
from ciharness.model.state import BuildState
from ciharness.report import github_texts

DONE_PREFIX = f"{REQUIRED_STATUS}/req-done/"
MAX_DESCRIPTION = 140


@dataclass(frozen=True)
class WantedStatus:
    state: str
    description: str


def repair_statuses(client: Client, state: BuildState, tip: str | None, link: str, shown: Collection[str]) -> None:
    """`shown` are the features whose checked commit is known to carry its status, and so is not looked at again."""
    passed = WantedStatus("success", github_texts.feature_done(state))
    finished = state.status == "done" and tip == state.branch_tip
    wanted: dict[str, dict[str, WantedStatus]] = defaultdict(dict)
    for feature in state.features.values():
        if feature.tag_commit and feature.id not in shown:
            wanted[feature.tag_commit][f"{DONE_PREFIX}{feature.id}"] = passed
        if feature.tag_commit and finished:
            wanted[state.branch_tip][f"{DONE_PREFIX}{feature.id}"] = passed
    if tip:
        outcome = "success" if finished else "failure" if state.open_halts or state.closed else "pending"
        wanted[tip][REQUIRED_STATUS] = WantedStatus(
            outcome, github_texts.build_status(state, finished)[:MAX_DESCRIPTION]
        )
    # The tip goes first, since nothing else holds a merge.
    for sha in sorted(wanted, key=lambda sha: sha != tip):
        _post(client, client.repo.get_commit(sha), wanted[sha], link)


def _post(client: Client, commit: Commit, wanted: dict[str, WantedStatus], link: str) -> None:
    def posted(context: str, latest: dict[str, CommitStatus] | None = None) -> CommitStatus | None:
        status = (_latest(commit) if latest is None else latest).get(context.lower())
        return status if status and WantedStatus(status.state, status.description) == wanted[context] else None

    latest = client.read("list_statuses", lambda: _latest(commit))
    for context, status in wanted.items():
        if not posted(context, latest):
            create = partial(commit.create_status, status.state, link, status.description, context)
            client.write("set_a_status", create, partial(posted, context))


def _latest(commit: Commit) -> dict[str, CommitStatus]:
    # GitHub lists the newest first.
    return {status.context.lower(): status for status in reversed(list(commit.get_statuses()))}
