"""Each ruling, and when one counts."""

import pytest

from ciharness.model.agent_call import Failure, Usage
from ciharness.model.policy import Budgets
from ciharness.model.ruling import Command, Remark
from ciharness.model.verdict import Gap
from tests.support.pure_build import PureBuild
from tests.support.scripted import RED_TESTS, changes_requested, dead_control, red_gate, source_of, task, verdict


def halted_at_the_gate(times=3):
    build = PureBuild()
    build.script.on("gate", "FE-01", times=times, **red_gate())
    assert build.run().halts == [("gate-rounds", "FE-01")]
    return build


def with_two_halts():
    build = PureBuild([task("REQ-01"), task("REQ-02")])
    for name in ("REQ-01", "REQ-02"):
        build.script.on("spec", name, times=3, answer=None)
    return build.run()


def test_approve_after_the_review_rounds_accepts_and_records_the_open_findings():
    build = PureBuild()
    build.script.on("review", "FE-01", times=10, answer=changes_requested(source_of("FE-01")))
    build.run().rule("approve")
    assert build.run().stages("FE-01")[-2:] == ["review", "gate"]
    assert build.state.status == "done" and "The total is wrong." in build.notes("accepted")[0]


def test_approve_is_a_retry_with_fresh_rounds_and_never_turns_a_red_gate_green():
    build = halted_at_the_gate(times=99)
    assert build.rule("approve") == "applied"
    assert build.run().halts == [("gate-rounds", "FE-01")]
    assert build.stages("FE-01").count("gate") == 6 and "req-done/1/FE-01" not in build.state.tags


def test_approve_after_a_fix_by_hand_checks_again_before_it_pays_a_fixer():
    build = halted_at_the_gate()
    build.push({source_of("FE-01"): "mended"})
    build.rule("approve")
    assert build.run().state.status == "done"
    assert build.stages("FE-01").count("fix") == 2


@pytest.mark.parametrize(("stage", "subject"), [("verify", "head"), ("verify", "REQ-01"), ("sprint-tests", "sprint")])
def test_approve_runs_a_test_again_that_failed_by_chance(stage, subject):
    build = PureBuild([task("REQ-01"), task("REQ-02")])
    build.script.on(stage, subject, tests=RED_TESTS)
    for item in ("repair", "REQ-01"):
        build.script.on("fix", item, times=99, files={})
    assert build.run().state.status == "halted"
    build.rule("approve")
    assert build.run().state.status == "done"


def test_approve_never_raises_the_cap_on_money_but_doubles_the_others():
    build = PureBuild(budgets=Budgets(cost_usd=3, runs=2), usage=Usage(cost_usd=1)).run()
    assert build.rule("approve") == "applied"
    assert build.run().halts == [("money", None)]
    assert build.rule("approve") == "needs-budget"
    assert (build.state.budgets.cost_usd, build.state.budgets.runs) == (3, 4)


def test_approve_with_no_halt_changes_nothing():
    assert PureBuild().rule("approve") == "no-halt"


def test_approve_plan_waits_before_the_architect_is_paid():
    build = PureBuild(approve_plan=True).run()
    assert (build.halts, build.jobs[-1].stage) == ([("plan-approval", None)], "planner")
    assert "about 13 agent calls" in build.state.halts[0].detail
    assert "- FE-01.1: It works." in build.state.halts[0].detail
    build.rule("request-changes Add a search.")
    assert build.run().stages("planner") == ["planner"] * 2
    build.rule("approve")
    assert (build.run().state.status, build.state.spent.runs) == ("done", 13 + 1)


def test_request_changes_settles_a_halt_and_its_text_is_a_must_fix():
    build = halted_at_the_gate()
    build.rule("request-changes Use the print dialog.")
    build.run(until=("fix", "FE-01"))
    assert "Use the print dialog." in [finding.summary for finding in build.state.features["FE-01"].open_findings]
    assert build.run().state.status == "done"


def test_request_changes_with_no_halt_sends_each_remark_to_the_owner_of_its_file():
    build = PureBuild().run()
    remark = Remark(file=source_of("REQ-01"), line=1, text="Round it.")
    build.rule(Command(action="request-changes", text="Tidy up.", remarks=[remark]))
    assert {item.id: item.findings[0].summary for item in build.state.work_items if item.findings} == {
        "repair": "Tidy up.",
        "REQ-01": "Round it.",
    }
    assert build.run().state.status == "done"


@pytest.mark.parametrize("job", [("review", "REQ-01"), ("acceptance", "sprint")])
def test_request_changes_is_not_undone_by_a_job_that_was_running(job):
    build = PureBuild([task("REQ-01")]).run(until=job)
    build.rule("request-changes REQ-01 must round.")
    build.run(until=("fix", "REQ-01"))
    assert not build.state.features["REQ-01"].passes


def test_waive_records_a_false_alarm_and_the_gate_runs_again():
    build = halted_at_the_gate()
    assert build.rule(f"waive {dead_control().id} It opens the print dialog.") == "applied"
    assert build.run().state.status == "done"
    assert build.stages("FE-01")[-3:] == ["gate", "gate", "review"]
    assert [(waiver.reason, waiver.by) for waiver in build.state.waivers] == [("It opens the print dialog.", "owner")]


def test_waive_takes_a_gap():
    build, gap = PureBuild(), Gap(id="gap-1", reason="No row.", route="/fe-01", blocking=True)
    build.script.on("gate", "FE-01", times=4, verdicts=[verdict("FE-01", gaps=[gap])])
    assert build.run().rule("waive gap-1 It needs a card reader.") == "applied"
    assert build.run().state.status == "done"


def test_waive_refuses_red_tests_and_unknown_ids():
    build = PureBuild()
    build.script.on("verify", "REQ-01", times=99, tests=RED_TESTS)
    finding = build.run().state.features["REQ-01"].findings[0]
    assert build.rule(f"waive {finding.id} Fine.") == build.rule("waive nothing Fine.") == "unknown-finding"
    assert build.halts == [("test-fixes", "REQ-01")]


def test_amend_plans_again_and_reopens_only_the_features_affected():
    build = PureBuild().run()
    build.script.descriptions["FE-01"] = "It also prints."
    build.script.tasks.append(task("FE-02", sprint=2))
    build.rule("amend Print the page, and add a help page.")
    assert build.run().state.status == "done"
    assert [build.stages(name).count("develop") for name in ("REQ-01", "FE-01", "FE-02")] == [1, 2, 1]


@pytest.mark.parametrize(("stage", "subject"), [("planner",) * 2, ("start", "architect"), ("splitter",) * 2])
def test_amend_reaches_a_stage_that_was_running(stage, subject):
    build = PureBuild().run(until=(stage, subject))
    build.rule("amend Also print.")
    assert build.run().stages(subject).count(subject) == 2


def test_amend_may_drop_a_halted_feature_that_has_no_code():
    build = with_two_halts()
    build.script.tasks.pop()
    build.rule("amend Leave out the second.")
    assert build.run().halts == [("failures", "REQ-01")]


def test_amend_still_plans_once_an_earlier_builds_feature_was_fixed():
    build = PureBuild(inherited={"FE-90": [source_of("FE-90")]})
    build.script.on("gate", "FE-90", **red_gate("FE-90"))
    build.run().rule("amend Also print.")
    assert build.run().state.status == "done"


def test_budget_sets_the_cap_on_money():
    build = PureBuild(budgets=Budgets(cost_usd=2), usage=Usage(cost_usd=1)).run()
    assert build.rule("budget 2") == "budget-too-low"
    assert build.rule("budget $50") == "applied"
    assert build.run().state.status == "done"


@pytest.mark.parametrize(("off", "on", "status"), [("stop", "resume", "stopped"), ("close", "reopen", "closed")])
def test_stop_or_close_keeps_the_running_wave_and_resume_or_reopen_goes_on(off, on, status):
    build = PureBuild().run(until=("develop", "REQ-01"))
    build.rule(Command(action=off))
    build.finish_wave()
    assert build.state.status == status
    build.rule(Command(action=on))
    assert build.run().stages("REQ-01").count("develop") == 1


def test_a_ruling_counts_once():
    build = halted_at_the_gate(times=99)
    ruling = build.ruling("approve")
    build.rule(ruling)
    build.run().rule(ruling.model_copy(update={"at": build.ruling("approve").at}))
    assert build.halts and len(build.state.rulings) == 1


def test_a_ruling_from_before_a_halt_does_not_settle_it():
    build = PureBuild()
    early = build.ruling("approve")
    build.script.on("planner", "planner", failure=Failure(kind="auth-failed", detail="401"))
    assert build.run().rule(early) == "no-halt"


def test_with_several_halts_a_ruling_names_one_or_all():
    build = with_two_halts()
    assert [build.rule(words) for words in ("approve", "approve H9", "approve h2")] == [
        "which-halt",
        "unknown-halt",
        "applied",
    ]
    assert build.halts == [("failures", "REQ-01")]
    other = with_two_halts()
    other.rule("approve all")
    assert other.run().state.status == "done"
