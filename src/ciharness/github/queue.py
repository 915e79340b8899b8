"""Requirements that are frozen but not yet begun. One branch holds them in order, so a push settles any race."""

from contextlib import suppress

from pydantic import TypeAdapter, ValidationError

from ciharness.engine.store import Store
from ciharness.errors import BadInput, GitFailed
from ciharness.messages import message
from ciharness.model.record import Record
from ciharness.model.state import BuildState, state_branch

QUEUE_BRANCH = "ciharness/queue"
QUEUE_FILE = "queue.json"
PUSH_ATTEMPTS = 5


class Ticket(Record):
    build: str
    base: str
    requirement: str


TICKETS = TypeAdapter(list[Ticket])


def waiting(store: Store) -> list[Ticket]:
    """First come, first. A ticket is spent once its build has a state."""
    commit = store.branches.get(QUEUE_BRANCH)
    try:
        tickets = TICKETS.validate_json(store.repository.read(commit, QUEUE_FILE) or b"") if commit else []
    except ValidationError as error:
        cause = message("github.fault.queue", file=QUEUE_FILE, branch=QUEUE_BRANCH)
        raise BadInput(cause, message("github.remedy.queue")) from error
    return [ticket for ticket in tickets if state_branch(ticket.build) not in store.branches]


def ticket_of(store: Store, build: str) -> Ticket | None:
    return next((ticket for ticket in waiting(store) if ticket.build == build), None)


def join(store: Store, ticket: Ticket) -> None:
    """A build that is waiting already keeps its place, and takes the new requirement."""
    _put(store, ticket.build, ticket)


def leave(store: Store, build: str) -> None:
    _put(store, build, None)


def states(store: Store) -> list[BuildState]:
    """Of every build. One that is damaged is its own run's to report, and holds up no other."""
    found = []
    for build in filter(str.isdecimal, store.builds()):
        with suppress(BadInput):
            found += [stored.state] if (stored := store.load(build)) else []
    return found


def at_work(store: Store, base: str) -> str | None:
    """The build that has this base branch."""
    return next((state.build for state in states(store) if state.base == base and holds_its_base(state)), None)


def holds_its_base(state: BuildState) -> bool:
    """Until it is done. One that makes the app holds it until it is merged, or the next would make another app."""
    return not state.closed and not (state.finished and state.extends_app)


def next_in_line(store: Store, base: str) -> str | None:
    return next((ticket.build for ticket in waiting(store) if ticket.base == base), None)


def ahead_of(store: Store, ticket: Ticket) -> str | None:
    """The build that this one has to wait for."""
    first = at_work(store, ticket.base) or next_in_line(store, ticket.base)
    return None if first == ticket.build else first


def _put(store: Store, build: str, ticket: Ticket | None) -> None:
    repository = store.repository
    for attempt in range(1, PUSH_ATTEMPTS + 1):
        before = waiting(store)
        after = list(filter(None, ({each.build: each for each in before} | {build: ticket}).values()))
        if after == before:
            return
        tree = repository.with_files(None, {QUEUE_FILE: TICKETS.dump_json(after, indent=1)})
        parents = filter(None, [store.branches.get(QUEUE_BRANCH)])
        commit = repository.commit(tree, f"{'Queue' if ticket else 'Drop'} build {build}", *parents)
        try:
            store.push_branch(QUEUE_BRANCH, commit)
            return
        except GitFailed:
            if attempt == PUSH_ATTEMPTS:
                raise
            store.fetch()
