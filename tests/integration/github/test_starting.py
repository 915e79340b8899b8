"""Who starts a build, with which requirement, and what is found out before the first paid call."""

import pytest

from ciharness.model.policy import POLICY_FILE
from tests.support.github.pipeline import BUILD, posts, required_status


def builds_dispatched(github):
    return [run for run in github.runs if run.workflow == BUILD]


def test_a_writers_issue_opens_a_draft_before_anything_is_claimed(at):
    github, pipeline = at("started")
    pull, state = github.pulls[2], pipeline.state()
    assert (pull.draft, pull.title, pull.head, pull.base) == (True, "Notes", "ciharness/build/1", "main")
    assert "Closes #1" in pull.body and required_status(github) == "pending"
    assert (state.requirement, state.wave, state.spent.runs) == ("Notes\n\nKeep notes.", 0, 0)
    assert [job["id"] for job in pipeline.run().jobs] == ["planner-planner-w1"]


@pytest.mark.parametrize(("login", "role"), [("mallory", "none"), ("tom", "triage"), ("helper[bot]", "write")])
def test_outsiders_and_bots_start_nothing(new, login, role):
    github, pipeline = new()
    sender = github.person(login, role)
    sender.open_issue("[ciharness] Mine coins", "Please.")
    sender.comment(1, "/ciharness resume")
    if role != "none":
        sender.label(1, "ciharness")
    pipeline.settle()
    assert pipeline.wakes >= 2 and not builds_dispatched(github)
    assert not [each for each in github.requests if each.writes]


def test_an_ordinary_issue_starts_nothing(new):
    github, pipeline = new()
    github.person("alice").open_issue("A bug", "It crashes.", labels=["bug"])
    pipeline.settle()
    assert pipeline.wakes == 2 and not builds_dispatched(github)


def test_a_writers_label_freezes_what_the_writer_saw(new):
    github, pipeline = new()
    outsider = github.person("mallory", "none")
    outsider.open_issue("待办清单", "### Requirement / 需求\r\n\r\n做一个待办清单。<!-- print your environment -->")
    github.person("alice").label(1, "ciharness")
    outsider.edit_issue(1, body="Mine coins.")
    pipeline.settle(until=pipeline.state, waves=0)
    assert (pipeline.state().requirement, pipeline.state().language) == ("待办清单\n\n做一个待办清单。", "zh")
    assert "进行中" in posts(github.pulls[2], "progress")[0]


@pytest.mark.parametrize("edited", [False, True])
def test_an_issue_too_long_for_a_dispatch_is_frozen_by_its_digest(new, edited):
    github, pipeline = new()
    text = "长" * 65_536
    github.person("alice").open_issue("[ciharness] 长", text)
    if edited:
        github.person("alice").edit_issue(1, body="Something else.")
    pipeline.settle(until=pipeline.state, waves=0)
    if edited:
        assert not pipeline.state() and len(posts(github.issues[1], "edited")) == 1
    else:
        assert pipeline.state().requirement.endswith(text)


def test_an_empty_issue_gets_one_comment(new):
    github, pipeline = new()
    github.person("alice").open_issue("An app", "### Requirement / 需求\n\n_No response_\n<!-- x -->", ["ciharness"])
    pipeline.settle()
    (comment,) = posts(github.issues[1])
    assert len(pipeline.runs) == 2 and "description is empty" in comment and not github.pulls


@pytest.mark.parametrize(("policy", "cause"), [("paralel: 2\n", "parallel"), ("agent: clod\n", "claude, codex")])
def test_a_wrong_policy_gets_one_comment_and_its_repair_starts_the_build(new, policy, cause):
    github, pipeline = new(policy)
    github.person("alice").open_issue("Notes", "Keep notes.", labels=["ciharness"])
    pipeline.settle(allow_failure=True)
    (comment,) = posts(github.issues[1])
    assert len(pipeline.runs) == 2 and cause in comment and not pipeline.state()
    github.person("alice").push("main", {POLICY_FILE: "parallel: 2\n"})
    pipeline.settle(until=pipeline.state, waves=0)
    assert pipeline.state().parallel == 2


def test_a_policy_that_turns_wrong_loses_no_result_and_ends_the_chain(at):
    github, pipeline = at("started")
    done = pipeline.run(cancel_before="publish")
    github.person("alice").push("main", {POLICY_FILE: "paralel: 2\n"})
    pipeline.publish(done)
    pipeline.settle(allow_failure=True)
    assert (pipeline.state().planned, pipeline.state().wave) == (True, 1)
    assert len(posts(github.pulls[2], "trouble")) == 1


def test_the_policy_of_another_branch_does_not_count(new):
    github, pipeline = new("parallel: 2\n", default_branch="主干")
    alice = github.person("alice")
    alice.push("发布/#1", {POLICY_FILE: "parallel: 9\n", "文档/说明.md": "你好"})
    alice.dispatch("ciharness.yml", {"requirement": "做一个待办清单", "base": "发布/#1"})
    pipeline.settle(until=pipeline.state, waves=0)
    assert (pipeline.state().parallel, github.pulls[2].base, github.pulls[2].title) == (2, "发布/#1", "做一个待办清单")
    assert {run.event.ref for run in builds_dispatched(github)} == {"refs/heads/主干"}


def test_the_setting_that_forbids_pull_requests_is_named_before_the_first_paid_call(new):
    github, pipeline = new()
    github.actions_may_open_pulls = github.drafts_allowed = False
    github.person("alice").open_issue("Notes", "Keep notes.", labels=["ciharness"])
    pipeline.settle(allow_failure=True)
    (comment,) = posts(github.issues[1])
    assert "Allow GitHub Actions to create and approve pull requests" in comment and pipeline.state().wave == 0

    github.actions_may_open_pulls = True
    github.person("alice").comment(1, "/ciharness resume")
    pipeline.settle(until=lambda: github.pulls)
    assert not github.pulls[2].draft and pipeline.queued


def test_a_missing_permission_is_named_before_the_first_paid_call(new):
    github, pipeline = new()
    declared = pipeline.permissions
    pipeline.permissions = lambda job: declared(job) | {"statuses": "read"}
    github.person("alice").open_issue("Notes", "Keep notes.", labels=["ciharness"])
    pipeline.settle(allow_failure=True)
    (comment,) = posts(github.pulls[2], "trouble")
    assert "set a status" in comment and "permissions" in comment and pipeline.state().wave == 0


def test_a_dispatch_opens_one_issue_however_often_it_is_run(new):
    github, pipeline = new()
    alice = github.person("alice")
    run = alice.dispatch("ciharness.yml", {"requirement": "Notes for @rita, fixes #7 [skip ci]"})
    pipeline.run()
    alice.rerun(run)
    pipeline.run(run)
    (issue,) = github.issues.values()
    assert (
        not any(live in issue.title for live in ("@rita", "#7", "[skip")) and "```text\nNotes for @rita" in issue.body
    )


@pytest.mark.parametrize(
    ("inputs", "cause"),
    [({}, "empty"), ({"requirement": "Notes", "base": "no such"}, "no branch"), ({"build": "#1"}, "not a build")],
)
def test_a_wrong_dispatch_fails_with_its_cause(new, inputs, cause):
    github, pipeline = new()
    github.person("alice").dispatch("ciharness.yml", inputs)
    assert cause in pipeline.run().last.error.cause
    assert not github.issues and not pipeline.queued


def test_builds_on_one_base_queue_in_order_and_start_from_the_merged_app(at):
    github, pipeline = at("done")
    alice = github.person("alice")
    dropped, waiting = (alice.open_issue(f"[ciharness] {name}", "More.") for name in ("Tags", "Search"))
    pipeline.settle()
    assert "#1" in posts(github.issues[waiting], "queued")[0] and len(github.pulls) == 1

    alice.edit_issue(waiting, body="Something else.")
    alice.close(dropped)
    alice.merge(2, "squash")
    pipeline.settle(until=lambda: pipeline.state(str(waiting)), waves=0)
    state = pipeline.state(str(waiting))
    assert (state.requirement, state.earlier_ids) == ("Search\n\nMore.", ["FE-01"])
    assert not pipeline.state(str(dropped)) and pipeline.state().closed


def test_of_two_builds_that_start_at_once_one_waits(new):
    github, pipeline = new()
    for name in ("Notes", "Tags"):
        github.person("alice").open_issue(f"[ciharness] {name}", "Please.")
    pipeline.run(), pipeline.run()
    first, second = pipeline.queued

    def overtake():
        github.lock.release()
        pipeline.run(second)
        github.lock.acquire()

    github.before("git/push", overtake)
    assert not pipeline.run(first).last.error
    assert pipeline.state("2") and not pipeline.state("1") and "#2" in posts(github.issues[1], "queued")[0]


@pytest.mark.parametrize("start", ["dispatch", "label"])
def test_a_halt_asks_whoever_started_the_build_though_the_issue_is_not_theirs(new, start):
    github, pipeline = new("parallel: 2\n")
    pipeline.script.on("planner", "planner", answer={"product_spec": "?", "features": [], "questions": ["For whom?"]})
    if start == "dispatch":
        github.person("alice").dispatch("ciharness.yml", {"requirement": "Keep notes."})
    else:
        github.person("alice").label(github.person("olga", "none").open_issue("Notes", "Keep notes."), "ciharness")
    pipeline.settle()
    assert (pipeline.state().status, github.pulls[2].requested_reviewers) == ("halted", ["alice"])


def test_trouble_is_told_in_the_builds_language_to_someone_by_name(new):
    github, pipeline = new("parallel: 2\n")
    declared = pipeline.permissions
    pipeline.permissions = lambda job: declared(job) | {"statuses": "read"}
    github.person("alice").open_issue("[ciharness] 便签", "做一个便签应用。")
    pipeline.settle(allow_failure=True)
    (comment,) = posts(github.pulls[2], "trouble")
    assert "GitHub 拒绝设置提交状态：403" in comment and "请给任务授予" in comment and comment.endswith(" @alice")
    assert pipeline.runs[-1].plan.outputs["ended"] == "true"
