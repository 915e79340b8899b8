"""The rules for scenarios in a build, on the pure flow."""

import pytest

from ciharness.flow import limits
from ciharness.flow.criteria import all_criteria
from ciharness.flow.scenarios import in_repository
from ciharness.model import events
from ciharness.model.proof import TrackedScenario
from ciharness.model.scenario import Scenario
from ciharness.report.build_reports import final_report
from tests.support.pure_build import LAYOUT, PureBuild
from tests.support.scripted import ran, steps_of, task, written

FINDING_OF_S01 = {"scenarios": ran(["S-01"], "failed")}


def one_req(**options):
    return PureBuild([task("REQ-01")], **options)


def standings(build):
    return {each.id: each.standing for each in all_criteria(build.state)}


def changes(build):
    return [(each.id, change.kind) for each in build.state.scenarios.values() for change in each.changes]


def wave_of(build, stage, subject):
    return next(job.wave for job in build.jobs if (job.stage, job.subject) == (stage, subject))


def planned(build, **fields):
    answer = build.script.play(build.claim()[0], build.state)[0].answer | fields
    build.script.on("planner", "planner", answer=answer)
    build.finish_wave()
    return build.state.build_items["planner"].feedback


def earlier_scenario(feature="REQ-90"):
    scenario = Scenario(id="S-07", feature=feature, covers="Old.", steps=[{"open": "/"}, {"expect_text": "Old"}])
    return TrackedScenario(scenario=scenario, stage="frozen", file="scenarios/old.yml")


def disputed(**judgement):
    build = one_req()
    build.script.on("verify", "REQ-01", **FINDING_OF_S01)
    (finding,) = build.run(until=("fix", "REQ-01")).state.features["REQ-01"].open_findings
    disputes = [{"finding": finding.id, "reason": "It is 4."}]
    build.script.on("fix", "REQ-01", files={}, answer={"summary": "No.", "disputes": disputes})
    build.script.on("judge", "scenarios", times=3, answer={"scenarios": [{"id": "S-01", "reason": "So."} | judgement]})
    return build.run(), finding


@pytest.mark.parametrize(
    ("quotes", "complaint"),
    [
        ([], "No quote holds this clause of the requirement: A small app"),
        ([{"text": "A large app.", "criteria": ["REQ-01.1"]}], "not the requirement's exact words"),
        ([{"text": "A small app.", "criteria": ["REQ-01.2"]}], "REQ-01.2, which the plan does not have"),
        ([{"text": "A small app."}], "either `criteria` or `left_out`"),
    ],
)
def test_a_plan_must_quote_the_whole_requirement(quotes, complaint):
    build = one_req()
    assert complaint in planned(build, quotes=quotes)
    assert not build.state.planned


def test_a_clause_that_is_left_out_is_in_the_report():
    build = one_req()
    assert planned(build, quotes=[{"text": "A small app.", "left_out": "Too small."}]) is None
    assert "- A small app. · Too small." in final_report(build.run().state, None)


def test_scenarios_are_checked_before_development_and_cost_one_wave():
    build, without = PureBuild().run(), PureBuild()
    without.state.with_scenarios = False
    assert wave_of(build, "crosscheck", "scenarios") < wave_of(build, "develop", "REQ-01")
    assert build.state.wave == without.run().state.wave + 1
    assert standings(build) == {"REQ-01.1": "proved", "FE-01.1": "proved"}


def test_a_long_plan_is_written_in_parts_with_the_back_end_first(monkeypatch):
    monkeypatch.setattr(limits, "CRITERIA_A_CALL", 1)
    build = PureBuild([task("FE-01", "REQ-01"), task("REQ-01")]).run()
    assert [each.criterion for each in build.state.scenarios.values()] == ["REQ-01.1", "FE-01.1"]
    assert (build.state.status, build.stages("scenarios").count("scenarios")) == ("done", 2)


@pytest.mark.parametrize(
    ("faulty", "fault"),
    [
        ([], "It has no scenario"),
        ([written("REQ-01.1", steps="- opn: /")], "open"),
        ([written("REQ-01.1", steps=steps_of("FE-01"))], "only the API"),
    ],
)
def test_only_a_faulty_scenario_is_asked_for_again(faulty, fault):
    build = PureBuild()
    build.script.on("scenarios", "scenarios", answer={"scenarios": [written("FE-01.1"), *faulty]})
    (redraft,) = build.run(until=("crosscheck", "scenarios")).state.redrafts
    assert redraft.criterion == "REQ-01.1" and fault in redraft.fault
    assert [each.criterion for each in build.run().state.scenarios.values()] == ["FE-01.1", "REQ-01.1"]


def test_three_faulty_tries_halt_and_an_approval_leaves_the_criterion_to_a_model():
    build = one_req()
    build.script.on("scenarios", "scenarios", times=3, answer={"scenarios": [written("REQ-01.1", steps="nonsense")]})
    assert build.run().halts == [("no-scenario", "scenarios")]
    assert "develop" not in build.stages("REQ-01")
    build.rule("approve")
    assert standings(build.run()) == {"REQ-01.1": "judged"}


def test_the_second_agent_corrects_a_value_before_it_is_frozen():
    build = one_req()
    check = {"id": "S-01", "working": "2 + 2 = 4", "steps": steps_of("REQ-01", total=4)}
    build.script.on("crosscheck", "scenarios", answer={"scenarios": [check]})
    assert build.run().state.scenarios["S-01"].scenario.steps[1].expect_answer == {"total": 4}
    assert "**S-01** corrected · at the second check: 2 + 2 = 4" in final_report(build.state, None)


@pytest.mark.parametrize(
    ("stage", "subject", "field"), [("precheck", "scenarios", "scenarios"), ("verify", "REQ-01", "without_writes")]
)
def test_a_scenario_that_cannot_fail_is_replaced(stage, subject, field):
    build = one_req()
    build.script.on(stage, subject, **{field: ran(["S-01"])})
    assert build.run().state.status == "done"
    assert changes(build) == [("S-01", "vacuous")]
    assert build.state.scenarios["S-02"].needs_its_writes
    assert "fix" not in build.stages("REQ-01")


@pytest.mark.parametrize("status", ["failed", "unbound"])
def test_a_scenario_that_does_not_pass_goes_to_a_fixer_before_any_review(status):
    build = one_req()
    build.script.on("verify", "REQ-01", scenarios=ran(["S-01"], status))
    assert build.run().stages("REQ-01") == ["spec", "develop", "verify", "fix", "verify", "review"]
    assert "Expected: Total 3 · Actual: Total 4" in final_report(build.state, None)


def test_a_scenario_that_keeps_failing_halts_with_no_tag():
    build = one_req()
    build.script.on("verify", "REQ-01", times=99, **FINDING_OF_S01)
    assert build.run().halts == [("test-fixes", "REQ-01")]
    assert (build.state.tags, standings(build)) == ({}, {"REQ-01.1": "failed"})


def test_a_page_s_fixer_hands_a_scenario_to_the_back_end():
    build = PureBuild()
    build.script.on("verify", "FE-01", scenarios=ran(["S-02"], "failed"))
    build.script.on("fix", "FE-01", files={}, answer={"summary": "Not here.", "other_side": ["The sum is wrong."]})
    assert build.run().state.status == "done"
    assert [job.side for job in build.jobs if job.stage == "fix"] == ["frontend", "backend"]


@pytest.mark.parametrize("how", [{"journey": True}, {"uses": ["REQ-02"]}])
def test_a_journey_is_held_back_until_its_sprint_is_accepted(how):
    build = PureBuild([task("REQ-01"), task("REQ-02")])
    answer = {"scenarios": [written("REQ-01.1", **how), written("REQ-02.1")]}
    build.script.on("scenarios", "scenarios", answer=answer)
    build.script.on("sprint-tests", "sprint", scenarios=ran(["S-01"], "failed") + ran(["S-02"]))
    build.run(until=("acceptance", "sprint"))
    verifies = [job.scenarios.keys() for job in build.jobs if (job.stage, job.subject) == ("verify", "REQ-01")]
    assert verifies == [set(), {"S-01"}]
    assert not in_repository(build.state, build.state.scenarios["S-01"])
    assert in_repository(build.run().state, build.state.scenarios["S-01"])


def test_the_judge_corrects_a_scenario_by_quoting_the_requirement():
    build, _ = disputed(steps=steps_of("REQ-01", total=4), quote="a small app")
    assert (build.state.status, changes(build)) == ("done", [("S-01", "judge")])


def test_the_judge_may_put_a_scenario_off_until_the_sprint_s_end():
    build, _ = disputed(for_later=True)
    assert (build.state.status, changes(build)) == ("done", [])
    assert build.state.scenarios["S-01"].last_run.job.startswith("sprint-sprint-tests")


def test_a_correction_with_no_true_quote_changes_nothing():
    build, _ = disputed(steps=steps_of("REQ-01", total=4), quote="Totals are 4.")
    assert (build.halts, changes(build)) == ([("failures", "scenarios")], [])


def test_a_scenario_that_stands_is_a_halt_and_a_waiver_leaves_its_criterion_to_a_model():
    build, finding = disputed()
    assert build.halts == [("dispute", "REQ-01")]
    assert build.rule(f"waive {finding.id} It is 4.") == "applied"
    assert (standings(build.run()), changes(build)) == ({"REQ-01.1": "judged"}, [("S-01", "waived")])


def test_acceptance_must_judge_what_no_scenario_states():
    build = one_req()
    build.script.on(
        "scenarios", "scenarios", answer={"scenarios": [], "judged": [{"criterion": "REQ-01.1", "reason": "Looks."}]}
    )
    build.script.on("acceptance", "sprint", times=3, answer={"criteria": []})
    assert build.run().halts == [("failures", "sprint")]


def test_acceptance_may_veto_what_a_scenario_proved():
    build = one_req()
    build.script.on("acceptance", "sprint", answer={"criteria": [{"id": "REQ-01.1", "met": False, "evidence": "No."}]})
    assert build.run().state.sprints[1].revert_count == 1


@pytest.mark.parametrize(
    ("evidence", "taken"),
    [
        ({"evidence": "S-01 shows it.", "cites": ["S-01", "REQ-01::works"]}, True),
        ({"evidence": "Seen.", "cites": ["REQ-01::work"]}, False),
        ({"evidence": "见S-09。"}, False),
        ({"evidence": "由test_refund_limit证明。"}, False),
        ({"evidence": "See RefundTest."}, False),
        ({"evidence": "See FE-03.spec.js."}, False),
    ],
)
def test_acceptance_may_cite_only_what_ran(evidence, taken):
    build = one_req()
    build.script.on("acceptance", "sprint", times=3, answer={"criteria": [{"id": "REQ-01.1", "met": True} | evidence]})
    assert (build.run().state.status == "done") is taken


def test_an_earlier_scenario_runs_again_and_its_failure_is_repaired():
    build = one_req()
    build.state.scenarios["S-07"] = earlier_scenario()
    build.script.on("sprint-tests", "sprint", scenarios=ran(["S-07"], "failed") + ran(["S-08"]))
    assert build.run().state.status == "done"
    assert build.stages("repair") == ["fix", "verify", "review"]


def test_a_plan_retires_an_earlier_scenario_by_name():
    build = one_req()
    build.state.scenarios["S-07"] = earlier_scenario()
    assert "S-70 is not a scenario" in planned(build, retired=[{"scenario": "S-70", "quote": "A small app"}])
    assert planned(build, retired=[{"scenario": "S-07", "quote": "A small app"}]) is None
    assert changes(build.run()) == [("S-07", "retired")]
    assert not any("S-07" in job.scenarios for job in build.jobs)


def test_a_scenario_that_a_person_changes_is_run_again_though_the_code_is_the_same():
    build = one_req().run()
    edited = build.state.scenarios["S-01"].model_copy(deep=True)
    edited.scenario.steps[1].expect_answer = {"total": 9}
    build.tell(events.Pushed(build.state.head, LAYOUT, build.state.base_commit, {"S-01": edited}))
    assert (build.state.status, standings(build)) == ("running", {"REQ-01.1": "open"})
    assert (build.run().state.status, changes(build)) == ("done", [("S-01", "edited")])


def test_a_recording_from_before_scenarios_runs_and_its_report_says_that_it_has_none():
    build = one_req(agent="replay")
    assert planned(build, quotes=[]) is None
    assert (build.run().state.status, build.stages("scenarios")) == ("done", [])
    assert "This build has no scenarios" in final_report(build.state, None)


def test_an_app_that_exists_is_surveyed_first():
    build = one_req()
    build.state.extends_app = True
    build.script.on("scenarios", "scenarios", answer={"scenarios": [written("REQ-01.1", holds_already=True)]})
    assert build.run().stages("scenarios") == ["survey", "scenarios", "crosscheck"]


def test_with_parallel_one_no_scenario_stage_shares_its_wave():
    build = PureBuild(parallel=1).run()
    waves = [job.wave for job in build.jobs if job.subject != "head"]
    assert (build.state.status, len(waves)) == ("done", len(set(waves)))
