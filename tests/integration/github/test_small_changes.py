from tests.support.github.pipeline import posts
from tests.support.scripted import SMALL, task


def test_a_small_change_that_is_done_holds_up_no_other(at):
    github, pipeline = at("done")
    alice = github.person("alice")
    alice.merge(2, "squash")
    pipeline.settle()
    pipeline.script.tasks, pipeline.script.small = [task("FE-02")], SMALL
    first, second = (str(alice.open_issue(f"[ciharness] {name}", "Mend it.")) for name in ("Count", "Sort"))
    pipeline.settle(until=lambda: pipeline.state(first), waves=0)
    pipeline.settle(until=lambda: pipeline.state(second))

    state = pipeline.state(first)
    assert (state.status, state.closed, state.spent.runs) == ("done", False, 5)
    assert f"#{first}" in posts(github.issues[int(second)], "queued")[0]
    assert "FE-02" in pipeline.state(second).earlier_ids
