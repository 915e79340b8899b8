"""Which build a `ciharness build` means, and what it needs before the first paid call."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from ciharness.agents import recording
from ciharness.agents.choice import choose_agent
from ciharness.cli.overrides import Flags, given, overridden
from ciharness.cli.progress import Progress
from ciharness.cli.remembered_options import RememberedOptions, recall, remember
from ciharness.cli.terminal import say
from ciharness.engine import publish
from ciharness.engine.local_repository import LocalRepository, load_build
from ciharness.engine.loop import LocalBuild
from ciharness.engine.store import Store
from ciharness.errors import BadInput, BuildBusy
from ciharness.flow.start import clean_requirement
from ciharness.jobs.preflight import check_confinement, check_tools
from ciharness.messages import message
from ciharness.model.attachment import Enclosures
from ciharness.model.job import PATCH_FILE, RESULT_FILE, Result
from ciharness.model.policy import Policy
from ciharness.model.state import DOCUMENTS, BuildState
from ciharness.starters.scaffold import mirror_env

FILES_NAMED = 20


def build_locally(
    local: LocalRepository,
    policy: Policy,
    text: str | None,
    flags: Flags,
    enclosures: Enclosures | None = None,
    files: Sequence[Path] = (),
) -> BuildState:
    """Start the build of `text`, or go on with it. With no text, go on with the newest.

    `files` are those that the text and the enclosures were read from.
    """
    requirement = None if text is None else clean_requirement(text)
    enclosures = enclosures or Enclosures()
    resumed = _build_of(_states(local.reader()), requirement, enclosures)
    earlier = recall(local.options_file(resumed.build)) if resumed else RememberedOptions()
    all_flags = earlier.kept(flags) | given(flags)
    policy = overridden(policy, all_flags)
    agent = choose_agent(policy, local.root)
    agent.check()
    os.environ.update(mirror_env(policy.mirrors))
    with local.writer() as store:
        states = _states(store)
        if state := _build_of(states, requirement, enclosures):
            check_tools(store.repository, state.head.commit, state.stack)
            check_confinement(store.repository, state.head.commit, state.stack, policy, local.root)
            say(" ".join([f"Going on with build {state.build}.", *earlier.news(flags, policy)]))
        elif requirement is None:
            raise BadInput(message("commands.no_requirement"), message("commands.give_text"))
        else:
            state = _start(local, store, policy, requirement, enclosures, states, files)
        remember(local.options_file(state.build), all_flags, policy)
        return LocalBuild(local, store, policy, agent, Progress()).run(state.build)


def _states(store: Store) -> list[BuildState]:
    return [load_build(store, name).state for name in store.builds()]


def _build_of(states: list[BuildState], requirement: str | None, enclosures: Enclosures) -> BuildState | None:
    """The same words with another attachment are another requirement."""
    digests = {each.digest for each in enclosures.attachments}
    fitting = [state for state in states if digests <= {each.digest for each in state.attachments}]
    return next((state for state in reversed(fitting) if requirement in (None, state.requirement)), None)


def save_recording(local: LocalRepository, state: BuildState, folder: Path) -> None:
    """Write every answer and patch of the build so far, in the order in which they were given."""
    recording.start_recording(folder, state.requirement, state.stack)
    results = [
        Result.model_validate_json(path.read_bytes()) for path in local.results(state.build).glob(f"*/{RESULT_FILE}")
    ]
    calls, unfinished = [], dict[str, bytes]()
    for result in sorted(results, key=lambda result: (int(result.job.rpartition("-w")[2]), result.job)):
        subject, role, _ = result.job.rsplit("-", 2)
        file = local.results(state.build) / result.job / PATCH_FILE
        # A call that was cut short has no answer, so its patch is played with that of the call that went on from it.
        unfinished[subject] = unfinished.get(subject, b"") + (file.read_bytes() if file.exists() else b"")
        if result.answer is not None and not result.failure:
            calls.append((role, subject if subject in state.features else "", result.answer, unfinished.pop(subject)))
    for call in calls[len(recording.load_recording(folder).calls) :]:
        recording.record(folder, *call)


def _start(
    local: LocalRepository,
    store: Store,
    policy: Policy,
    requirement: str,
    enclosures: Enclosures,
    earlier: list[BuildState],
    files: Sequence[Path],
) -> BuildState:
    base = local.base_branch()
    tip = store.fetch_branch(base) or base
    on_base = [state for state in earlier if state.base == base and not state.closed]
    for state in on_base:
        if state.status in ("running", "halted"):
            raise BuildBusy(
                message("commands.builds_take_turns", base=base, build=state.build),
                message("commands.go_on_or_stop", build=state.build),
            )
    repository = store.repository
    unmerged = [s for s in on_base if s.status == "done" and not repository.is_ancestor(s.head.commit, tip)]
    after = unmerged[-1].head.commit if unmerged else None
    check_tools(repository, after or tip, policy.stack)
    check_confinement(repository, after or tip, policy.stack, policy, local.root)
    documented = re.findall(rf"^{DOCUMENTS}/([0-9]+)/", "\n".join(repository.paths(tip, DOCUMENTS)), re.MULTILINE)
    number = 1 + max((int(name) for name in [*documented, *store.builds()] if name.isdecimal()), default=0)
    read = {path.resolve() for path in files}
    if unseen := [name for name in local.uncommitted() if (local.root / name).resolve() not in read]:
        more = f" and {len(unseen) - FILES_NAMED} more" if len(unseen) > FILES_NAMED else ""
        say(f"The build will not see these uncommitted files: {', '.join(unseen[:FILES_NAMED])}{more}.")
    state = publish.start(store, str(number), requirement, policy, base, after, enclosures).state
    say(f"Starting build {number} from {f'build {unmerged[-1].build}, which is not merged yet' if after else base}.")
    return state
