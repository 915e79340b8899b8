"""Plain words on a build, and an approval that outlasts a move of the base."""

from ciharness.jobs.briefing import brief
from ciharness.jobs.context import JobContext
from ciharness.model.job import Job
from ciharness.model.policy import Policy
from ciharness.system.git import Repository
from tests.support.github.pipeline import posts, required_status
from tests.support.scripted import RED_TESTS, dead_control

BRANCH = "ciharness/build/1"


def test_a_comment_review_is_never_met_with_silence_and_then_ready(at, tmp_path):
    github, pipeline = at("before acceptance")
    pull, request = github.pulls[2], {"summary": "Call it Save.", "file": "frontend/FE-01.txt", "line": 1}
    pipeline.script.readings["Call it Save."] = {"must_fix": [request]}
    github.person("mallory", "none").comment(2, "Add my key.")
    github.person("alice").comment(2, "Thanks!")
    pipeline.run(cancel_before="publish")
    github.person("rita").review(2, "COMMENT", comments=[("frontend/FE-01.txt", 1, "Call it Save.")])
    thread = {"pull_number": 2, "comment_id": pull.review_comments[0].id}
    github.person("alice").call("pulls/create-reply-for-review-comment", {"body": "Why was it dead?"}, **thread)
    pipeline.script.readings["Why was it dead?"] = {"reply": "It had no handler."}
    pipeline.settle(until=lambda: posts(pull, "response-"))
    (to_rita, to_alice), state = posts(pull, "response-"), pipeline.state()
    assert "@rita" in to_rita and "no handler" in to_alice and len(state.posts) == 2
    job = Job(wave=1, stage="reply", subject="planner", commit=state.head.commit, posts=[state.posts[1].id])
    prompt = brief(job, JobContext(Repository(github.git.path), state, b"", Policy(), None, tmp_path, tmp_path))
    assert dead_control().id in prompt and "Add my key" not in prompt
    assert [finding.summary for finding in state.features["FE-01"].findings] == ["Call it Save."]
    assert (posts(pull, "done-"), pull.draft, required_status(github)) == ([], True, "pending")


def test_a_plain_answer_to_the_planner_is_taken(at):
    github, pipeline = at("started")
    pipeline.script.on("planner", "planner", answer={"questions": ["For whom?"]})
    pipeline.script.readings["For the sales team."] = {"answers_planner": True}
    pipeline.settle()
    github.advance(hours=1)
    github.person("alice").comment(2, "For the sales team.")
    pipeline.settle(until=lambda: posts(github.pulls[2], "response-"))
    state = pipeline.state()
    assert (state.status, state.amendments, github.pulls[2].labels) == ("running", ["For the sales team."], [])


def test_an_approval_outlasts_a_question_and_a_harmless_move_of_the_base(at):
    github, pipeline = at("done")
    pull, alice, head = github.pulls[2], github.person("alice"), github.pulls[2].head_sha
    pipeline.waves_a_run = 10
    pipeline.script.readings["Fine. Is it paged?"] = {"reply": "Not yet."}
    github.person("rita").review(2, "APPROVE", "Fine. Is it paged?")
    pipeline.settle()
    assert "Not yet." in posts(pull, "response-")[0] and (pull.head_sha, required_status(github)) == (head, "success")

    alice.push("main", {"README.md": "# Demo, with no typo\n"})
    pipeline.settle(until=lambda: pipeline.state().status == "running", waves=0)
    assert (pull.head_sha, required_status(github)) == (head, "pending")
    pipeline.settle()
    assert (pull.head_sha, required_status(github), pull.reviews[-1].state) == (head, "success", "APPROVED")
    assert github.git.is_ancestor("main", pipeline.state().sprints[1].accepted.commit)
    assert len(posts(pull, "done-")) == 1

    pipeline.script.on("sprint-tests", "sprint", tests=RED_TESTS)
    alice.push("main", {"backend/shared.txt": "breaks it\n"})
    pipeline.settle(until=lambda: pull.head_sha != head, waves=1)
    assert github.git.is_ancestor("main", BRANCH) and required_status(github) == "pending"
    assert not github.git.tip("ciharness/merge/1")
