"""What people do while a build runs, and runs that end early or come twice."""

import pytest

from ciharness.model.state import build_branch
from tests.support.github.pipeline import posts, required_status

BRANCH = build_branch("1")


def stages(pipeline):
    return [job["id"].rsplit("-w", 1)[0] for done in pipeline.runs for job in done.jobs]


def test_a_push_during_a_wave_is_kept_and_gated_again(at):
    github, pipeline = at("before acceptance")
    pushed = []
    github.before(
        "git/push", lambda: pushed.append(github.person("alice").push(BRANCH, {"frontend/a.txt": "a"})), skip=1
    )
    pipeline.run()
    assert github.git.is_ancestor(pushed[0], github.pulls[2].head_sha)
    assert (required_status(github), github.pulls[2].draft) == ("pending", True)
    pipeline.settle()
    assert "FE-01-behavior-r1-a1" in stages(pipeline) or "FE-01-behavior-r2-a1" in stages(pipeline), stages(pipeline)
    assert required_status(github) == "success"


def test_a_base_that_moves_and_conflicts_reopens_a_finished_build(at):
    github, pipeline = at("done")
    workflow = {".github/workflows/other.yml": "on: fork\njobs: {}\n"}
    github.person("alice").push("main", {"frontend/FE-01.txt": "theirs\n", **workflow})
    pipeline.settle(until=lambda: pipeline.runs, waves=0)
    assert (github.pulls[2].merge_sha, required_status(github)) == (None, "pending")
    pipeline.script.on("fix", "repair", files={"frontend/FE-01.txt": "both\n"})
    pipeline.run(), pipeline.run()
    assert stages(pipeline) == ["repair-fix", "repair-verify"]
    assert github.pulls[2].merge_sha and github.git.is_ancestor("main", BRANCH)


def test_the_sweep_hears_a_review_that_raised_no_event(at):
    github, pipeline = at("halted")
    github.person("rita").review(2, "APPROVE")
    pipeline.queued[0].status = "completed"
    github.schedule()
    pipeline.settle(until=lambda: pipeline.runs)
    assert pipeline.state().status == "running"


def test_rewritten_history_is_a_halt(at):
    github, pipeline = at("done")
    github.person("alice").push(BRANCH, {"a.txt": "a"}, onto="main")
    pipeline.settle()
    assert "rewritten" in posts(github.pulls[2], "H2")[0] and required_status(github) == "failure"


@pytest.mark.parametrize(("role", "status"), [("write", "running"), ("triage", "stopped")])
def test_closing_stops_the_build_and_a_writer_reopens_it(at, role, status):
    github, pipeline = at("started")
    github.person("alice").close(2)
    pipeline.settle()
    assert (pipeline.state().status, stages(pipeline)) == ("closed", [])

    github.pulls[2].author, opener = "tom", github.pulls[2].author
    github.person("tom", role).reopen(2)
    github.pulls[2].author, runs = opener, len(pipeline.runs)
    pipeline.settle(until=lambda: len(pipeline.runs) > runs, waves=0)
    assert pipeline.state().status == status and len(posts(github.pulls[2], "event-")) == 2


def test_a_reopened_build_waits_for_the_one_that_took_its_base(at):
    github, pipeline = at("started")
    alice = github.person("alice")
    alice.close(2)
    pipeline.settle()
    second = str(alice.open_issue("[ciharness] Tags", "More."))
    pipeline.settle(until=lambda: pipeline.state(second), waves=0)
    pipeline.queued[0].status = "completed"
    alice.reopen(2)
    pipeline.queued[0].status = "completed"
    alice.dispatch("ciharness.yml", {"build": "1"})
    pipeline.settle()
    assert pipeline.state().closed and f"#{second}" in posts(github.pulls[2], "queued")[0]


def test_a_merge_closes_the_issue_also_where_github_would_not(at):
    github, pipeline = at("done")
    github.pulls[2].body = "Edited."
    github.person("alice").merge(2)
    github.person("alice").set_ref(f"refs/heads/{BRANCH}", None)
    pipeline.settle()
    assert (github.issues[1].state, pipeline.state().closed, github.git.tip(BRANCH)) == ("closed", True, None)


def test_the_sweep_publishes_what_a_cancelled_run_paid_for(at):
    github, pipeline = at("started")
    pipeline.run(cancel_before="publish")
    assert not pipeline.queued
    github.schedule()
    pipeline.run(), pipeline.run(waves=0)
    state = pipeline.state()
    assert (state.planned, state.spent.runs, stages(pipeline), len(pipeline.queued)) == (
        True,
        1,
        ["planner-planner"],
        1,
    )


def test_an_expired_artifact_is_a_failure_and_the_job_runs_again(at):
    github, pipeline = at("started")
    pipeline.run(cancel_before="publish")
    github.advance(days=91)
    github.schedule()
    pipeline.run(), pipeline.run(waves=0)
    assert "expired" in pipeline.state().build_items["planner"].feedback
    assert [job["id"] for job in pipeline.run().jobs] == ["planner-planner-w2"]


def test_publishing_an_old_wave_again_takes_nothing_of_the_new_one(at):
    github, pipeline = at("started")
    old = pipeline.run()
    pipeline.run(cancel_before="jobs")
    before = pipeline.state()
    github.person("alice").rerun(old.run)
    pipeline.publish(old)
    assert pipeline.state() == before


def test_a_publish_that_keeps_failing_halts_and_buys_nothing_twice(at):
    github, pipeline = at("started")
    outage = github.fail("actions/list-workflow-run-artifacts", "500", times=1000)
    for _ in range(3):
        pipeline.settle(allow_failure=True)
        github.schedule()
    pipeline.settle()
    assert "could not publish" in posts(github.pulls[2], "H1")[0] and stages(pipeline) == ["planner-planner"]

    outage.times = 0
    github.advance(seconds=2)
    github.person("rita").review(2, "APPROVE")
    pipeline.run(), pipeline.run(waves=0)
    assert (pipeline.state().planned, pipeline.state().status, stages(pipeline)) == (
        True,
        "running",
        ["planner-planner"],
    )


def test_a_plan_that_keeps_failing_starts_no_chain(at):
    github, pipeline = at("started")
    declared = pipeline.permissions
    pipeline.permissions = lambda job: declared(job) | ({"contents": "read"} if job == "plan" else {})
    pipeline.settle(allow_failure=True)
    assert [bool(done.plan.error) for done in pipeline.runs] == [True] and github.pulls[2].state == "open"


def test_a_workflow_file_in_a_patch_is_caught_before_the_push(at):
    github, pipeline = at("started")
    pipeline.script.on("architect", "architect", files={".github/workflows/ci.yml": "on: push\n", "a.txt": "a"})
    pipeline.run()
    assert not pipeline.run().last.error
    item = pipeline.state().build_items["architect"]
    assert item.pending.files == ["a.txt"] and ".github/workflows/ci.yml" in item.findings[0].summary
    assert all(each.status == 200 for each in github.requests if each.operation == "git/push")


def test_a_refused_tag_costs_no_work(at):
    github, pipeline = at("before the gate")
    (github.git.path / "hooks/update").write_text(
        "#!/bin/sh\ncase $1 in refs/tags/*) exit 1 ;; esac\n", encoding="utf-8"
    )
    assert not pipeline.run().last.error
    assert pipeline.state().features["FE-01"].done and "refs/tags/req-done/1/FE-01" not in github.git.refs()


def refuse_pushes(github, test):
    """As push protection and rulesets do. `test` prints what is wrong with the commit $3."""
    hook = (
        f'#!/bin/sh\nfound=$({test}) || exit 0\necho "error: GH013: Repository rule violations: $found" >&2\nexit 1\n'
    )
    (github.git.path / "hooks/update").write_text(hook, encoding="utf-8")


def test_work_that_the_repository_refuses_goes_back_to_its_agent(at):
    github, pipeline = at("started")
    refuse_pushes(github, "git grep -l sk_live_ $3")
    pipeline.script.on("architect", "architect", files={"pay.txt": "sk_live_1"})
    pipeline.run()
    assert not pipeline.run().last.error
    state = pipeline.state()
    assert (state.claim, state.build_items["architect"].pending, state.spent.runs) == (None, None, 2)
    assert "GH013" in state.build_items["architect"].feedback and len(pipeline.queued) == 1


def test_a_build_whose_wave_can_never_be_pushed_can_still_be_closed(at):
    github, pipeline = at("started")
    refuse_pushes(github, "git ls-tree $3 | grep pay.txt")
    pipeline.script.on("architect", "architect", files={"pay.txt": "a"})
    pipeline.settle(allow_failure=True)
    assert "GH013" in posts(github.pulls[2], "trouble")[0]
    github.person("alice").close(2)
    pipeline.settle(allow_failure=True)
    assert pipeline.state().closed
