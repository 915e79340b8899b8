"""Every kind of write fails, before and after it takes effect. Nothing is lost, and nothing is posted twice."""

from collections import Counter
from dataclasses import dataclass, field

import pytest

from ciharness.errors import GitHubFailed
from ciharness.github.client import Client, Patience
from ciharness.github.pull_request.conversation import Conversation
from tests.support.github import Refusal
from tests.support.github.faults import failure
from tests.support.github.pipeline import BUILD, posts, required_status
from tests.support.scripted import dead_control, verdict

WRITES = {
    *("git/push", "actions/create-workflow-dispatch", "repos/create-commit-status", "graphql"),
    *("issues/create", "issues/update", "issues/create-comment", "issues/update-comment"),
    *("issues/add-labels", "issues/remove-label"),
    *("pulls/create", "pulls/update", "pulls/create-review", "pulls/dismiss-review", "pulls/request-reviewers"),
}
# To the client, a time-out and a dropped connection are one error, and the second takes no time.
PASSING = ("500", "disconnect", "403", "429")


@dataclass
class EachWrite:
    """Fails the first attempts at each kind of write, one for each of `kinds`."""

    kinds: tuple
    when: str
    attempts: Counter = field(default_factory=Counter)

    def takes(self, exchange):
        if not exchange.writes or self.attempts[exchange.operation] >= len(self.kinds):
            return False
        self.kind = self.kinds[self.attempts[exchange.operation]]
        self.attempts[exchange.operation] += 1
        return True

    def act(self):
        raise failure(self.kind)


def run_through(pipeline, runs, fault, waves=0):
    """Does that many runs under the fault. A job that a bad token ends is run again, as a person would."""
    pipeline.github.faults.append(fault)
    fault.attempts.clear()
    for _ in range(runs):
        run = pipeline.queued[0]
        ended = pipeline.run(run, waves=waves)
        while error := (ended.last if run.workflow == BUILD else ended).error:
            assert fault.kinds == ("401",) and run.attempt < 20, error
            run.attempt += 1
            if run.workflow == BUILD and ended.jobs:
                pipeline.publish(ended)
            else:
                ended = pipeline.run(run, waves=waves)
        for doubled in pipeline.queued[:-1]:
            doubled.status = "completed"
    return set(fault.attempts)


def assert_nothing_twice(github):
    for subject in github.issues.values():
        markers = [text.split()[1] for text in posts(subject)]
        assert len(markers) == len(set(markers)), markers
    statuses = [(each.sha, each.context, each.state, each.description) for each in github.statuses]
    assert len(statuses) == len(set(statuses))


@pytest.mark.parametrize(
    ("kinds", "when"),
    [(PASSING, "before"), *(((kind,), "after") for kind in PASSING), (("401",), "before"), (("401",), "after")],
)
def test_each_write_fails_and_the_build_recovers(new, at, kinds, when):
    fault = EachWrite(kinds, when)
    github, pipeline = new()
    github.person("alice").dispatch("ciharness.yml", {"requirement": "Keep notes."})
    failed = run_through(pipeline, 2, fault)
    assert (len(github.issues), required_status(github), len(pipeline.queued)) == (2, "pending", 1)
    assert_nothing_twice(github)

    github, pipeline = at("before the gate")
    calls = pipeline.state().spent.runs
    pipeline.script.on(
        "gate", "FE-01", verdicts=[verdict("FE-01", dead_control(), dead_control(testid="s", file=None))]
    )
    failed |= run_through(pipeline, 1, fault, waves=1)
    pull = github.pulls[2]
    assert (len(pull.threads), pull.requested_reviewers, len(posts(pull, "H1"))) == (1, ["rita"], 1)
    github.advance(seconds=2)
    github.person("rita").review(2, "APPROVE")
    failed |= run_through(pipeline, 2, fault)
    assert (pull.reviews[-1].state, pull.labels, len(posts(pull, "review-"))) == ("DISMISSED", [], 1)
    assert (pipeline.state().status, pipeline.state().spent.runs, len(pipeline.queued)) == ("running", calls, 1)
    assert_nothing_twice(github)

    github, pipeline = at("before acceptance")
    pull = github.pulls[2]
    pull.body, pull.threads[0].resolved = "Edited.", False
    failed |= run_through(pipeline, 1, fault, waves=1)
    assert (pull.draft, pull.threads[0].resolved, required_status(github)) == (False, True, "success")
    github.person("alice").merge(2)
    failed |= run_through(pipeline, 2, fault)
    assert github.issues[1].state == "closed"
    assert_nothing_twice(github)
    assert failed == WRITES


def test_every_read_is_tried_again(at):
    github, pipeline = at("halted")

    class EachRead(EachWrite):
        def takes(self, exchange):
            self.kind, self.attempts[exchange.path] = "502", self.attempts[exchange.path] + 1
            return not exchange.writes and self.attempts[exchange.path] == 1

    github.faults.append(EachRead((), "before"))
    github.person("rita").review(2, "REQUEST_CHANGES", "Again.", [("frontend/FE-01.txt", 1, "Here.")])
    pipeline.settle(until=lambda: pipeline.runs)
    assert pipeline.state().features["FE-01"].pending


def test_when_the_token_dies_earlier_stages_are_safe_and_the_advice_loses_nothing(at):
    github, pipeline = at("started")
    pipeline.run()
    done = pipeline.run(cancel_before="publish")
    expired = github.fail("*", "401", times=1000)
    assert pipeline.publish(done).error and pipeline.state().planned and not pipeline.queued
    expired.times = 0
    github.person("alice").comment(2, "/ciharness resume")
    pipeline.run()
    assert not pipeline.run(waves=0).jobs
    state = pipeline.state()
    assert (
        state.build_items["architect"].pending and not state.build_items["architect"].findings and state.spent.runs == 2
    )


@pytest.fixture
def talk(new):
    github, _ = new()
    github.person("alice").open_issue("Notes")
    waits = []
    patience = Patience(timeout=2, pauses=(0.5,) * 20, sleep=waits.append)
    client = Client(github.workflow_token(issues="write", pull_requests="read"), github.api_url, "octo/demo", patience)
    return github, Conversation(client, "1"), waits


@pytest.mark.parametrize("when", ["before", "after"])
def test_a_real_time_out_posts_once(talk, when):
    github, conversation, _ = talk
    github.fail("issues/create-comment", "timeout", when=when)
    conversation.say("hello", "Hello.")
    assert len(github.issues[1].comments) == 1


@pytest.mark.parametrize(
    ("refusal", "wait"),
    [(Refusal(429, "Too many"), 60), (Refusal(403, "secondary rate limit", headers={"Retry-After": "7"}), 7)],
)
def test_a_rate_limit_is_waited_out_as_github_says(talk, refusal, wait):
    github, conversation, waits = talk

    def refuse():
        raise refusal

    github.before("issues/create-comment", refuse)
    conversation.say("hello", "Hello.")
    assert wait in waits and len(github.issues[1].comments) == 1


def test_a_long_rate_limit_ends_the_job_rather_than_idling(talk):
    github, conversation, waits = talk

    def refuse():
        raise Refusal(
            403, "API rate limit exceeded", headers={"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": "9" * 10}
        )

    github.before("issues/create-comment", refuse)
    with pytest.raises(GitHubFailed, match="sweep"):
        conversation.say("hello", "Hello.")
    assert max(waits, default=0) < 1
