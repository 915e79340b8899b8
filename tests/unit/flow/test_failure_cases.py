"""Ways in which users of similar tools have seen a loop misjudge its work."""

from typing import get_args

import pytest

from ciharness.engine.store import parse_state
from ciharness.model.agent_call import Failure
from ciharness.model.policy import Budgets
from ciharness.model.state import HaltKind
from ciharness.report.halts import describe_halt
from tests.support.pure_build import PureBuild
from tests.support.scripted import RED_TESTS, changes_requested, dead_control, red_gate, source_of, task, verdict


@pytest.mark.parametrize(
    ("stage", "failures", "fields"),
    [
        ("gate", 2, red_gate()),
        ("review", 9, {"answer": changes_requested(source_of("FE-01"))}),
        ("verify", 3, {"tests": RED_TESTS}),
    ],
)
def test_work_that_succeeds_in_the_last_allowed_round_is_tagged(stage, failures, fields):
    build = PureBuild([task("FE-01")])
    build.script.on(stage, "FE-01", times=failures, **fields)
    assert "req-done/1/FE-01" in build.run().state.tags and not build.state.halts


def test_a_build_that_ends_with_its_last_allowed_call_and_wave_is_done():
    free = PureBuild().run().state
    assert PureBuild(budgets=Budgets(runs=free.spent.runs, waves=free.wave)).run().state.status == "done"


def test_five_features_that_each_pass_at_once_are_no_stall():
    build = PureBuild([task(f"REQ-0{n}") for n in range(1, 6)], parallel=1).run()
    assert build.state.status == "done" and not build.state.halts


def test_a_reviewer_that_is_never_satisfied_is_stopped_across_restarts():
    build = PureBuild([task("REQ-01")])
    build.script.on("review", "REQ-01", times=99, answer=changes_requested(source_of("REQ-01")))
    while build.state.status == "running":
        build.claim()
        build.state = parse_state(build.state.model_dump_json().encode(), "the state's branch")
        build.finish_wave()
    assert build.stages("REQ-01").count("review") == 10


def test_a_save_that_fails_is_red_although_the_developers_tests_pass():
    build, finding = PureBuild(), dead_control(testid="save", kind="request-failed", actual="500")
    build.script.on("gate", "FE-01", times=3, verdicts=[verdict("FE-01", finding)])
    assert "req-done/1/FE-01" not in build.run().state.tags


def test_a_plan_cannot_tick_its_own_features_off():
    build, feature = PureBuild(), {"id": "REQ-01", "title": "A", "description": "A", "criteria": ["A"], "passes": True}
    build.script.on("planner", "planner", times=3, answer={"product_spec": "# A", "features": [feature]})
    assert build.run().state.features == {}


@pytest.mark.parametrize("kind", ["timeout", "overloaded"])
def test_an_agent_that_hangs_is_a_fault_of_the_environment(kind):
    build = PureBuild()
    build.script.on("develop", "REQ-01", times=9, failure=Failure(kind=kind, detail="No word."))
    assert build.run().halts == [("environment", "REQ-01")]
    assert build.stages("REQ-01") == ["spec", "develop", "develop"]


def test_a_bad_key_halts_at_once_and_goes_to_no_fixer():
    build = PureBuild()
    build.script.on("develop", "REQ-01", failure=Failure(kind="auth-failed", detail="401"))
    assert (build.run().halts, build.stages("REQ-01")) == ([("auth", None)], ["spec", "develop"])


@pytest.mark.parametrize("language", ["en", "zh"])
def test_every_halt_names_its_stage_cause_evidence_and_next_step(language):
    build = PureBuild([task("REQ-01")], language=language)
    build.script.on("verify", "REQ-01", times=4, tests=RED_TESTS)
    halt = build.run().state.halts[0]
    texts = [describe_halt(build.state, halt.model_copy(update={"kind": kind})) for kind in get_args(HaltKind)]
    assert len({text.cause for text in texts}) == len(texts)
    for text in texts:
        assert text.title == {"en": "H1: REQ-01 / verify", "zh": "H1：REQ-01 / 测试"}[language]
        assert "The runner crashed." in text.evidence and len(text.choices) > 1
