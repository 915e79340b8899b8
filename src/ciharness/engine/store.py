"""Where a build is kept: its state and waiting patches on one branch, the app on another, and its tags."""

import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from pydantic import ValidationError
from pydantic_core import from_json

from ciharness.errors import BadInput, GitFailed
from ciharness.messages import message
from ciharness.model.migrations import NewerFormat, migrate
from ciharness.model.state import BUILD_ITEMS, STATE_FILE, BuildState, build_branch, merge_branch, state_branch
from ciharness.system.git import Repository

HEADS, TAGS = "refs/seen/heads/", "refs/seen/tags/"
TAG_FAMILIES = ("req-done", "milestone", "fe-skeleton-done")
# Without the last option, git passes over the branches of a shallow clone.
FETCH = ("fetch", "--prune", "--no-tags", "--update-shallow")


@dataclass(frozen=True)
class Remote:
    url: str
    env: Mapping[str, str] = field(default_factory=dict)
    """Credentials travel in the environment of each command, and so are never written down."""
    pauses: Sequence[float] = ()
    """Seconds before each further attempt at a transfer that failed on the way."""


@dataclass(frozen=True)
class Stored:
    state: BuildState
    patches: Mapping[str, bytes] = field(default_factory=dict)
    """The waiting patch of each work item."""
    commit: str | None = None
    """Of the state branch. None until the first save."""


class Store:
    """Works in a private mirror. The remote is GitHub or the user's own repository, and is changed by pushes alone."""

    def __init__(self, repository: Repository, remote: Remote) -> None:
        self.repository = repository
        self.remote = remote
        self.branches: dict[str, str] = {}
        self.tags: dict[str, str] = {}

    def fetch(self) -> None:
        """Look at every build's branches and tags again."""
        families = [f"+refs/tags/{family}/*:{TAGS}{family}/*" for family in TAG_FAMILIES]
        self._transfer(*FETCH, specs=[f"+refs/heads/ciharness/*:{HEADS}ciharness/*", *families])
        self.branches, self.tags = self.repository.refs(HEADS), self.repository.refs(TAGS)

    def fetch_branch(self, branch: str) -> str | None:
        """The tip of a branch that is not ours, or None if there is no such branch."""
        # A pattern, because fetching a missing ref by its name is an error.
        self._transfer(*FETCH, specs=[f"+refs/heads/{branch}*:refs/seen/base/{branch}*"])
        return self.repository.refs("refs/seen/base/").get(branch)

    def builds(self) -> list[str]:
        """Oldest first."""
        prefix = state_branch("")
        names = (branch.removeprefix(prefix) for branch in self.branches if branch.startswith(prefix))
        return sorted(names, key=lambda name: (len(name), name))

    def load(self, build: str) -> Stored | None:
        commit = self.branches.get(state_branch(build))
        if commit is None:
            return None
        state = parse_state(self.repository.read(commit, STATE_FILE) or b"", state_branch(build))
        if state.build != build:
            raise _damaged(state_branch(build), "build", message("engine.state.other_build", build=state.build[:40]))
        patches = {}
        for name in (item.id for item in state.work_items if item.pending):
            if (patch := self.repository.read(commit, patch_path(name))) is None:
                raise _damaged(state_branch(build), name, message("engine.state.no_patch", path=patch_path(name)))
            patches[name] = patch
        return Stored(state, patches, commit)

    def save(self, stored: Stored, *, with_branch: bool) -> Stored:
        """Push the state, the app and new tags together or not at all. It fails if anyone else has moved either."""
        state, repository = stored.state, self.repository
        files = {patch_path(item.id): stored.patches.get(item.id, b"") for item in state.work_items if item.pending}
        tree = repository.with_files(None, {STATE_FILE: state.model_dump_json(indent=1).encode(), **files})
        subject = f"Wave {state.wave}: {'claimed' if state.claim else state.status}"
        commit = repository.commit(tree, subject, *filter(None, [stored.commit]))
        branches = {state_branch(state.build): commit}
        if with_branch and self.branches.get(build_branch(state.build)) != state.branch_tip:
            branches[build_branch(state.build)] = state.branch_tip
        tags = {tag: at for tag, at in state.tags.items() if tag not in self.tags and repository.has(at)}
        specs = [f"{at}:refs/heads/{name}" for name, at in branches.items()]
        if state.approved_tip:
            specs.append(f"+{state.head.commit}:refs/heads/{merge_branch(state.build)}")
        try:
            self._push(*specs, *(f"{at}:refs/tags/{name}" for name, at in tags.items()))
        except GitFailed as error:
            # A rule on tags or on workflow files may refuse a tag. That must not cost the wave's work.
            if not tags or "remote rejected" not in error.cause:
                raise
            self._push(*specs)
            tags = {}
        self.branches |= branches
        if not state.approved_tip and merge_branch(state.build) in self.branches:
            del self.branches[merge_branch(state.build)]
            # A rule may forbid it, and the branch does no harm.
            with suppress(GitFailed):
                self._push(f":refs/heads/{merge_branch(state.build)}")
        self.tags |= tags
        return Stored(state, stored.patches, commit)

    def push_branch(self, branch: str, commit: str) -> None:
        """It fails if anyone else has moved the branch."""
        self._push(f"{commit}:refs/heads/{branch}")
        self.branches[branch] = commit

    def repair_tags(self, state: BuildState) -> None:
        """Make the tags say what the state says. A ruleset may forbid that, and the state is the proof anyway."""
        earned = state.tags
        ours = [tag for tag in self.tags if tag.split("/")[1] == state.build]
        specs = [f":refs/tags/{tag}" for tag in ours if tag not in earned]
        specs += [f"+{commit}:refs/tags/{tag}" for tag, commit in earned.items() if self.tags.get(tag) != commit]
        if specs:
            with suppress(GitFailed):
                self._transfer("push", "--no-verify", specs=specs)

    def _push(self, *specs: str) -> None:
        try:
            self._transfer("push", "--atomic", "--no-verify", specs=list(specs))
        except GitFailed as error:
            if not self.branches and self.fetch_branch("ciharness"):
                raise BadInput(message("engine.branch_in_way"), message("engine.branch_in_way_next")) from error
            raise

    def _transfer(self, *words: str, specs: list[str]) -> None:
        for attempt, pause in enumerate([*self.remote.pauses, None]):
            try:
                self.repository.transfer(words, self.remote.url, specs, self.remote.env)
                return
            except GitFailed as error:
                # Sending the same commits again is safe. Even a first refusal by the remote may only mean that the
                # answer was lost, and that curl sent the push twice.
                if pause is None or ("rejected]" if attempt else "[rejected]") in error.cause:
                    raise
                time.sleep(pause)


def parse_state(data: bytes, branch: str) -> BuildState:
    try:
        state = BuildState.model_validate(migrate("state", from_json(data)))
    except NewerFormat as error:
        raise BadInput(
            message("engine.state.newer", file=STATE_FILE, branch=branch), message("engine.state.newer_next")
        ) from error
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        raise _damaged(branch, ".".join(map(str, first["loc"])) or message("engine.state.top"), first["msg"]) from error
    except ValueError as error:
        raise _damaged(
            branch, message("engine.state.top"), message("engine.state.not_json", detail=str(error))
        ) from error
    if missing := _missing_work_items(state):
        raise _damaged(branch, missing[0], message("engine.state.dangling"))
    if state.split and not state.sprints:
        raise _damaged(branch, "sprints", message("engine.state.no_sprints"))
    return state


def _missing_work_items(state: BuildState) -> list[str]:
    named = [*BUILD_ITEMS, *(item.id for item in state.work_items), *(halt.subject for halt in state.open_halts)]
    named += [feature.waits_for for feature in state.features.values()]
    named += [job.subject for job in state.claim.jobs] if state.claim else []
    return [name for name in named if name and name not in state.features and name not in state.build_items]


def _damaged(branch: str, where: str, why: str) -> BadInput:
    return BadInput(
        message("engine.state.damaged", file=STATE_FILE, branch=branch, where=where, why=why),
        message("engine.state.damaged_next", branch=branch),
    )


def patch_path(item: str) -> str:
    return f"patches/{item}.patch"
