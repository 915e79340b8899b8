"""Responding to plain posts. A model reads the intent, and code decides what that may change."""

from contextlib import suppress

from pydantic import ValidationError

from ciharness.flow import budget, plain_posts
from ciharness.flow.handlers import rulings
from ciharness.flow.work_items import add_findings, halt, labelled, must_fix
from ciharness.messages import clipped, joined, message, verbatim
from ciharness.model.answers import PostReading, ReplyAnswer
from ciharness.model.events import Outcome
from ciharness.model.plain_post import PlainPost, PostResponse
from ciharness.model.ruling import Command, Remark, Ruling
from ciharness.model.state import BuildState, HaltKind

# A request in plain words may send this work round again. Every other halt asks for a permission, or a cap.
RETRIED_BY_A_REQUEST: tuple[HaltKind, ...] = (
    "questions",
    "plan-approval",
    "failures",
    "handbacks",
    "test-fixes",
    "review-rounds",
    "gate-rounds",
    "no-file",
    "dispute",
    "build-failed",
    "stuck",
)


def take_ruling(state: BuildState, ruling: Ruling) -> None:
    """Any ruling, since a command may be the answer that a response waits for."""
    if any(record.id == ruling.id for record in state.rulings):
        return
    rulings.take_ruling(state, ruling)
    command, record = ruling.command, state.rulings[-1]
    if command.action == "say":
        _hear(state, ruling)
        return
    waved_on = any(each.kind == "conversation" and each.id in record.halts for each in state.halts)
    commanded = command.action in ("amend", "request-changes") and record.effect == "applied"
    for post in plain_posts.waiting(state):
        if (waved_on or (commanded and post.author == ruling.author)) and _could_see(ruling, post):
            post.waits = False


def _could_see(later: Ruling | PlainPost, post: PlainPost) -> bool:
    return post.response is not None and post.response.at < later.at


def _hear(state: BuildState, ruling: Ruling) -> None:
    command = ruling.command
    post = PlainPost(id=ruling.id, author=ruling.author, at=ruling.at, text=command.text, remarks=command.remarks)
    agreed = None if post.remarks else plain_posts.yes_or_no(post.text)
    if agreed is not None and (proposals := _proposals_before(state, post)):
        for each in proposals:
            each.waits = False
            if agreed and each.response:
                _amend(state, post, each.response.proposal)
        post.response = PostResponse(at=state.at, outcome="amended" if agreed else "declined")
    state.posts.append(post)


def _proposals_before(state: BuildState, post: PlainPost) -> list[PlainPost]:
    """What a bare yes can mean: its author's own proposals, or one that was the last thing said."""
    asked = [each for each in plain_posts.waiting(state) if _could_see(post, each)]
    meant = [each for each in asked if each.author == post.author] or [e for e in asked if e is state.posts[-1]]
    proposals = [each for each in meant if each.response and each.response.proposal]
    return proposals if proposals and proposals[-1] is meant[-1] else []


def _amend(state: BuildState, post: PlainPost, text: str) -> None:
    command = Command(action="amend", text=verbatim(text))
    rulings.amend(state, Ruling(id=post.id, author=post.author, at=post.at, command=command))


def take_reply(state: BuildState, outcome: Outcome) -> None:
    """There is no second try: a post that was not read is asked back."""
    job, result = outcome.job, outcome.result
    budget.charge(state, state.item(job.subject), result.usage)
    readings: dict[str, PostReading] = {}
    with suppress(ValidationError):
        readings = {} if result.failure else {each.id: each for each in ReplyAnswer.model_validate(result.answer).posts}
    for post in plain_posts.unread(state):
        if post.id in job.posts and post.id in readings:
            _respond(state, post, readings[post.id])
        elif post.id in job.posts:
            post.response, post.waits = PostResponse(at=state.at, outcome="failed"), True


def _respond(state: BuildState, post: PlainPost, reading: PostReading) -> None:
    response = PostResponse(at=state.at, reply=reading.reply.strip(), question=reading.question.strip())
    response.proposal = reading.amendment.strip()
    for earlier in plain_posts.waiting(state):
        earlier.waits = not (earlier.id in reading.settles and earlier.at <= post.at)
    questions = next((each for each in state.open_halts if each.kind == "questions" and each.at < post.at), None)
    if reading.answers_planner and questions:
        # These are the person's own words, given when asked, so they need no yes.
        _amend(state, post, post.words)
        planner, answer = state.build_items["planner"], clipped(post.words, 3000)
        said = message("conversation.answered", questions=clipped(questions.detail, 2500), answer=answer)
        add_findings(planner, [must_fix(planner, "person", said)])
        response.outcome, response.proposal = "answered", ""
    elif reading.answers_planner:
        response.proposal = response.proposal or post.words
    if reading.must_fix:
        _request_changes(state, post, reading)
        response.must_fix = [each.summary for each in reading.must_fix]
    post.response, post.waits = response, bool(response.proposal or response.question)


def _request_changes(state: BuildState, post: PlainPost, reading: PostReading) -> None:
    halts = [each for each in state.open_halts if each.kind in RETRIED_BY_A_REQUEST and each.at < post.at]
    remarks = [Remark(file=each.file, line=each.line, text=each.summary) for each in reading.must_fix if each.file]
    text = "\n".join(each.summary for each in reading.must_fix if not each.file)
    command = Command(action="request-changes", text=verbatim(text), remarks=remarks)
    rulings.raise_requests(state, command, halts if len(halts) == 1 else [])


def ask_back(state: BuildState) -> None:
    """For the posts that no model can be asked to read."""
    for post in plain_posts.unread(state):
        post.response, post.waits = PostResponse(at=state.at, outcome="unaffordable"), True


def hold_the_end(state: BuildState, *, complete: bool) -> None:
    """The work goes on while a response waits for its answer, but the build does not end over it."""
    waiting = plain_posts.waiting(state) if complete and not state.closed else []
    if not waiting:
        for each in state.open_halts:
            each.open = each.kind != "conversation"
    elif not plain_posts.unread(state):
        halt(state, "conversation", None, joined(labelled(post.author, clipped(post.words, 500)) for post in waiting))
