"""A plan that cannot be built goes back to its agent with the reason."""

import pytest

from ciharness.errors import BadInput
from ciharness.model.answers import MAX_FEATURES
from tests.support.pure_build import PureBuild
from tests.support.scripted import task


@pytest.mark.parametrize(
    ("tasks", "item", "reason"),
    [
        ([task("REQ-01", "REQ-02"), task("REQ-02", "REQ-01")], "splitter", "cycle: REQ-01 -> REQ-02 -> REQ-01"),
        ([task("REQ-01", "REQ-01")], "splitter", "cycle"),
        ([task("REQ-01", "REQ-09")], "splitter", "REQ-09, which does not exist"),
        ([task("REQ-01", "REQ-02"), task("REQ-02", sprint=2)], "splitter", "in a later sprint"),
        ([task("FE-01") | {"routes": []}], "splitter", "needs at least one route"),
        ([task("REQ-01"), task("REQ-01")], "planner", "REQ-01 is listed 2 times"),
        ([task("REQ-001")], "planner", "Write REQ-001 as REQ-01"),
        ([task(f"REQ-{n:02}") for n in range(MAX_FEATURES + 1)], "planner", f"at most {MAX_FEATURES}"),
    ],
)
def test_a_faulty_plan_goes_back_with_the_reason_and_ends_in_a_halt(tasks, item, reason):
    build = PureBuild(tasks).run()
    assert reason in build.state.build_items[item].feedback
    assert (build.halts, len(build.stages(item))) == ([("failures", item)], 3)


def test_the_planners_questions_wait_for_an_answer_or_for_leave_to_assume():
    build = PureBuild()
    build.script.on("planner", "planner", answer={"questions": ["Which currency?"]})
    assert build.run().halts == [("questions", "planner")]
    build.rule("approve")
    assert "Which currency?" in build.state.build_items["planner"].findings[0].summary
    assert build.run().state.status == "done"


def test_a_feature_of_the_app_file_cannot_take_the_name_of_a_chore():
    with pytest.raises(BadInput, match="`repair`"):
        PureBuild(inherited={"repair": []})
