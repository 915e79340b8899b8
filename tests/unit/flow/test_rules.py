"""The fifteen rules, each under its number. What needs real git is in tests/integration/engine."""

import pytest

from ciharness.flow.contracts import Edit, refusal
from ciharness.model.agent_call import Failure, Usage
from ciharness.model.case_report import CaseReport, CaseResult
from ciharness.model.job import Job
from ciharness.model.policy import Budgets
from ciharness.model.verdict import Coverage, EnvError, Gap
from tests.support.pure_build import LAYOUT, PureBuild
from tests.support.scripted import (
    APPROVAL,
    RED_TESTS,
    changes_requested,
    dead_control,
    passing,
    red_gate,
    source_of,
    task,
    verdict,
)

TWO_PAGES = [task("FE-01"), task("FE-02", "FE-01")]


def broken(kind, path=None, *findings, feature="FE-01"):
    return {
        "verdicts": [verdict(feature, *findings, env_error=EnvError(kind=kind, detail="No.", root_cause_path=path))]
    }


def test_rule_01_a_tag_needs_tests_review_and_for_a_page_the_gate():
    build = PureBuild().run(until=("review", "REQ-01"))
    assert "req-done/1/REQ-01" not in build.state.tags
    checked = build.state.head.commit
    build.run(until=("gate", "FE-01"))
    assert build.state.tags["req-done/1/REQ-01"] == checked
    assert "req-done/1/FE-01" not in build.state.tags
    gated = build.state.head.commit
    assert build.run().state.tags["req-done/1/FE-01"] == gated


def test_rule_01_a_tag_never_moves():
    build = PureBuild().run()
    tags = build.state.tags
    build.rule("request-changes FE-01 needs a title.")
    assert build.run().state.status == "done"
    assert build.state.head.commit not in tags.values()
    assert build.state.tags == tags


def test_rule_02_the_gate_runs_once_the_reviewer_approves_and_never_for_the_back_end():
    build = PureBuild()
    build.script.on("review", "FE-01", answer=changes_requested(source_of("FE-01")))
    build.run()
    assert build.stages("FE-01") == ["spec", "develop", "verify", "review", "fix", "verify", "review", "gate"]
    assert build.stages("REQ-01") == ["spec", "develop", "verify", "review"]


@pytest.mark.parametrize(
    "change",
    [
        {"findings": [dead_control()]},
        {"findings": [dead_control(kind="stub-left")]},
        {"env_error": EnvError(kind="timeout", detail="Slow.")},
        {"coverage": Coverage(routes_planned=2, routes_reached=1)},
        {"coverage": Coverage()},
        {"feature": "FE-02"},
    ],
)
def test_rule_03_green_is_what_the_evidence_says_not_what_the_verdict_claims(change):
    build = PureBuild()
    build.script.on("gate", "FE-01", times=3, verdicts=[verdict("FE-01").model_copy(update=change)])
    assert build.run().halts == [("failures", "FE-01")]
    assert "req-done/1/FE-01" not in build.state.tags


def test_rule_04_a_hard_finding_goes_to_the_fixer_then_verify_the_gate_and_a_review_of_the_fix():
    build = PureBuild()
    build.script.on("gate", "FE-01", **red_gate())
    assert build.run().state.status == "done"
    assert build.stages("FE-01")[4:] == ["gate", "fix", "verify", "gate", "review"]


def test_rule_04_a_hard_finding_with_no_file_needs_a_ruling():
    build = PureBuild()
    build.script.on("gate", "FE-01", **red_gate(file=None))
    assert build.run().halts == [("no-file", "FE-01")]
    assert "fix" not in build.stages("FE-01")


def test_rule_04_a_disputed_finding_needs_a_ruling():
    build = PureBuild()
    build.script.on("gate", "FE-01", **red_gate())
    disputes = [{"finding": dead_control().id, "reason": "It prints."}]
    build.script.on("fix", "FE-01", answer={"summary": "No.", "disputes": disputes}, files={})
    assert build.run().halts == [("dispute", "FE-01")]
    assert "It prints." in build.state.halts[0].detail


def test_rule_05_a_soft_finding_never_blocks_and_is_recorded_once():
    build, soft = PureBuild(), dead_control(id="i18n-1", kind="i18n", severity="soft", selector=None)
    build.script.on("gate", "FE-01", verdicts=[verdict("FE-01", soft, dead_control())])
    build.script.on("gate", "FE-01", verdicts=[verdict("FE-01", soft)])
    assert build.run().state.status == "done"
    assert len(build.notes("soft")) == 1
    assert [finding.id for finding in build.state.rounds[0].findings] == [dead_control().id]


UNREACHED = {"verdicts": [verdict("FE-01", gaps=[Gap(id="gap-1", reason="No row.", route="/", blocking=True)])]}


@pytest.mark.parametrize(
    "fields", list(map(broken, ["port-conflict", "stack-not-ready", "seed-error", "auth-failed", "timeout"]))
)
def test_rule_06_the_environment_gets_a_second_attempt_then_a_ruling_and_never_a_fixer(fields):
    build = PureBuild()
    build.script.on("gate", "FE-01", times=2, **fields)
    assert build.run().halts == [("environment", "FE-01")]
    assert [(job.stage, job.round, job.attempt) for job in build.jobs[-2:]] == [("gate", 1, 1), ("gate", 1, 2)]


def test_rule_06_what_stays_unproved_goes_to_a_fixer_once_before_it_halts():
    build = PureBuild()
    build.script.on("gate", "FE-01", times=4, **UNREACHED)
    (finding,) = build.run(until=("fix", "FE-01")).state.features["FE-01"].open_findings
    assert (finding.id, finding.summary) == ("gap-1", "The gate could not prove /: No row.")
    assert build.run().halts == [("environment", "FE-01")]
    assert build.stages("FE-01")[-6:] == ["gate", "gate", "fix", "verify", "gate", "gate"]


def test_rule_06_a_fix_that_closes_the_gap_is_reviewed_and_done():
    build = PureBuild()
    build.script.on("gate", "FE-01", times=2, **UNREACHED)
    assert build.run().state.status == "done"
    assert build.stages("FE-01")[-4:] == ["fix", "verify", "gate", "review"]


def test_rule_06_an_attempt_lost_to_the_environment_is_recorded():
    build = PureBuild()
    build.script.on("gate", "FE-01", **broken("port-conflict"))
    assert build.run().state.status == "done"
    assert len(build.notes("flaky")) == 1


def test_rule_07_a_build_failure_in_the_features_own_file_is_a_must_fix_with_no_retry():
    build = PureBuild()
    build.script.on("gate", "FE-01", **broken("build-failed", source_of("FE-01")))
    assert build.run().stages("FE-01")[4:6] == ["gate", "fix"]


def test_rule_07_a_siblings_build_failure_is_waited_for_at_no_cost():
    build = PureBuild(TWO_PAGES)
    build.script.on("gate", "FE-02", **broken("build-failed", source_of("FE-01"), feature="FE-02"))
    build.run(until=("fix", "FE-01"))
    assert [job.subject for job in build.state.claim.jobs] == ["FE-01"]
    assert build.run().state.status == "done"
    assert not build.state.halts and len(build.notes("gap")) == 1
    assert {job.round for job in build.jobs if (job.stage, job.subject) == ("gate", "FE-02")} == {1}


@pytest.mark.parametrize("cause", [(None,), ("vite.config.js",), (source_of("FE-01"), dead_control("FE-02"))])
def test_rule_07_any_other_build_failure_needs_a_ruling(cause):
    build = PureBuild(TWO_PAGES)
    build.script.on("gate", "FE-02", **broken("build-failed", *cause, feature="FE-02"))
    assert build.run().halts == [("build-failed", "FE-02")]


def test_rule_08_the_guard_halts_at_once_and_no_ruling_passes_it():
    build = PureBuild()
    build.script.on("gate", "FE-01", **broken("testdb-guard"))
    assert build.run().stages("FE-01").count("gate") == 1
    assert build.rule("approve") == "guard"
    for words in ("approve all", "request-changes Go on.", "amend Go on.", "budget 500", "resume"):
        build.rule(words)
        assert (build.state.status, build.halts) == ("halted", [("guard", None)])
    build.push({"ciharness.app.yml": "another database"})
    assert build.run().state.status == "done"


def test_rule_08_a_database_that_the_architect_named_goes_back_to_the_architect():
    build = PureBuild()
    build.script.on("start", "architect", env_error=EnvError(kind="testdb-guard", detail="shop"))
    assert build.run().halts == [("guard", None)]
    build.push({"README.md": "Go on."})
    assert build.run().stages("architect") == ["architect", "start", "start"]


def test_rule_09_ten_review_rounds():
    build = PureBuild()
    build.script.on("review", "REQ-01", times=99, answer=changes_requested(source_of("REQ-01")))
    assert build.run().halts == [("review-rounds", "REQ-01")]
    assert build.stages("REQ-01").count("review") == 10


@pytest.mark.parametrize(("rounds_before", "fixes"), [(4, 5), (5, 5)])
def test_rule_09_after_five_rounds_a_finding_on_unchanged_lines_is_only_recorded(rounds_before, fixes):
    build = PureBuild()
    build.script.on("review", "REQ-01", times=rounds_before, answer=changes_requested(source_of("REQ-01")))
    build.script.on("review", "REQ-01", answer=changes_requested(source_of("REQ-01"), "Rename this.", line=40))
    assert build.run().stages("REQ-01").count("fix") == fixes
    assert len(build.notes("advice")) == (rounds_before == 5)


def test_rule_09_after_five_rounds_an_open_finding_still_blocks():
    build = PureBuild()
    build.script.on("review", "REQ-01", times=5, answer=changes_requested("backend/old.txt"))
    build.run(until=("fix", "REQ-01"))
    old = build.state.features["REQ-01"].findings[0].id
    build.script.on("review", "REQ-01", answer=changes_requested("backend/old.txt", "Still wrong.", repeats=old))
    assert build.run().stages("REQ-01").count("fix") == 6
    assert {finding.id for round_ in build.state.rounds for finding in round_.findings} == {old}


def test_rule_09_three_red_gate_rounds_with_no_fix_after_the_last():
    build = PureBuild()
    build.script.on("gate", "FE-01", times=99, **red_gate())
    assert build.run().halts == [("gate-rounds", "FE-01")]
    assert build.stages("FE-01")[4:] == ["gate", "fix", "verify", "gate", "fix", "verify", "gate"]


def test_rule_09_three_fixes_for_red_tests():
    build = PureBuild()
    build.script.on("verify", "REQ-01", times=99, tests=RED_TESTS)
    assert build.run().halts == [("test-fixes", "REQ-01")]
    assert build.stages("REQ-01").count("fix") == 3
    assert source_of("REQ-01") not in build.code


def test_rule_09_three_repairs_of_a_head_that_stays_red():
    build = PureBuild([task("REQ-01"), task("REQ-02")])
    build.script.on("verify", "head", times=99, tests=RED_TESTS)
    assert build.run().halts == [("test-fixes", "repair")]
    assert build.stages("repair").count("fix") == 3


def test_rule_09_three_sweeps_a_sprint():
    build = PureBuild(TWO_PAGES)
    while build.state.status == "running":
        for job in build.claim():
            if job.stage == "gate" and build.state.features[job.subject].done:
                build.script.on("gate", job.subject, **red_gate(job.subject))
        build.finish_wave()
    assert build.halts == [("sweeps", None)]
    assert [round_.subject for round_ in build.state.rounds] == ["FE-01", "FE-02", "FE-01"]


def test_rule_09_three_rejections_a_sprint():
    build = PureBuild([task("REQ-01")])
    build.script.on("sprint-tests", "sprint", tests=RED_TESTS)
    unmet = {"criteria": [{"id": "REQ-01.1", "met": False, "evidence": "It does not."}]}
    build.script.on("acceptance", "sprint", times=99, answer=unmet)
    assert build.run().halts == [("rejections", None)]
    sprint = build.state.sprints[1]
    assert (sprint.revert_count, sprint.needs_human_intervention, sprint.tag_commit) == (3, True, None)


@pytest.mark.parametrize(
    ("caps", "kind", "calls"),
    [
        ({"cost_usd": 1}, "money", 2),
        ({"tokens": 3000}, "budget", 3),
        ({"runs": 4}, "budget", 4),
        ({"waves": 2}, "budget", 2),
    ],
)
def test_rule_09_caps_on_money_tokens_runs_and_waves(caps, kind, calls):
    build = PureBuild(budgets=Budgets(**caps), usage=Usage(cost_usd=0.5, tokens=1000))
    assert build.run().halts == [(kind, None)]
    assert sum(1 for job in build.jobs if job.role) == calls


def test_rule_09_the_agents_of_a_wave_share_what_is_left_and_one_stopped_at_its_share_is_a_halt():
    build = PureBuild([task("REQ-01"), task("REQ-02")], budgets=Budgets(cost_usd=10), usage=Usage(cost_usd=1))
    build.script.on("spec", "REQ-02", failure=Failure(kind="over-budget", detail="Stopped."))
    assert build.run().halts == [("money", None)]
    assert [job.allowance.cost_usd for job in build.jobs[-2:]] == [7 / 3] * 2
    assert build.state.features["REQ-01"].specified


def test_rule_09_usage_that_is_not_reported_is_unknown_and_the_run_cap_still_binds():
    build = PureBuild(budgets=Budgets(runs=5), usage=Usage())
    assert build.run().halts == [("budget", None)]
    assert (build.state.spent.runs_without_cost, build.state.spent.runs_without_tokens) == (5, 5)


def test_rule_09_an_absurd_report_of_usage_leaves_a_state_that_can_be_stored():
    build = PureBuild([task("REQ-01"), task("REQ-02")])
    for name in ("REQ-01", "REQ-02"):
        build.script.on("spec", name, usage=Usage(cost_usd=1.7e308, tokens=10**400))
    assert build.run().halts == [("money", None)]
    assert type(build.state).model_validate_json(build.state.model_dump_json()) == build.state


def test_rule_10_a_sprint_gates_again_only_what_was_touched_and_the_last_gates_all():
    tasks = [task("FE-01"), task("FE-02"), task("REQ-01", sprint=2), task("REQ-02", sprint=3)]
    build = PureBuild(tasks, inherited={"FE-90": [source_of("FE-90")]}, parallel=1)
    build.run(until=("acceptance", "sprint"))
    assert [build.stages(name).count("gate") for name in ("FE-01", "FE-02", "FE-90")] == [1, 1, 0]
    build.script.on("develop", "REQ-01", files={"backend/shared.txt": "changed"})
    build.run(until=("spec", "REQ-02"))
    assert [build.stages(name).count("gate") for name in ("FE-01", "FE-02", "FE-90")] == [2, 2, 0]
    build.run()
    assert [build.stages(name).count("gate") for name in ("FE-01", "FE-02", "FE-90")] == [3, 3, 1]


def test_rule_10_a_push_undoes_done_and_a_red_sweep_re_enters_the_fix_loop():
    build = PureBuild().run()
    build.script.on("gate", "FE-01", **red_gate())
    build.push({"frontend/style.css": "button { display: none }"})
    assert build.state.status == "running"
    build.run(until=("fix", "FE-01"))
    assert not build.state.features["FE-01"].passes
    assert build.run().state.status == "done"
    assert build.stages("sprint")[2:] == ["sprint-tests", "sprint-tests", "acceptance"]


def test_rule_10_passes_turns_true_only_at_acceptance():
    build = PureBuild().run(until=("acceptance", "sprint"))
    assert [(feature.done, feature.passes) for feature in build.state.features.values()] == [(True, False)] * 2
    assert all(feature.passes for feature in build.run().state.features.values())


def test_rule_10_acceptance_is_not_asked_while_the_tests_are_red():
    build = PureBuild()
    build.script.on("sprint-tests", "sprint", times=99, tests=RED_TESTS)
    assert build.run().stages("sprint") == ["sprint-tests"] * 3


@pytest.mark.parametrize(
    ("stage", "side", "path", "allowed"),
    [
        ("develop", "frontend", "frontend/src/a.js", True),
        ("develop", "frontend", "backend-notes.md", True),
        *(("develop", "frontend", path, False) for path in ("backend/a.py", "sql/a.sql", "scripts/a", "Backend/a.py")),
        ("develop", "backend", "frontend/src/a.js", False),
        *(("fix", "app", path, False) for path in ("ciharness.app.yml", "sql/seed.sql", ".gitmodules", "docs")),
        ("architect", "app", "ciharness.app.yml", True),
        ("architect", "app", ".github/workflows/ci.yml", False),
        ("architect", "app", "docs/ciharness/1/feature_list.json", False),
        ("develop", "backend", "backend/migrations/0007_orders.sql", True),
        ("develop", "backend", "backend/migrations/0008_orders.sql", False),
    ],
)
def test_rule_11_each_role_has_a_path_contract(stage, side, path, allowed):
    job = Job(wave=1, stage=stage, subject="FE-01", commit="0", side=side, migration=7)
    assert (refusal(job, LAYOUT, Edit(path)) is None) == allowed


def test_rule_11_a_finding_caused_by_the_back_end_gets_the_back_end_contract():
    build = PureBuild()
    findings = [dead_control(), dead_control(testid="save", file="backend/api.txt", side="backend")]
    build.script.on("gate", "FE-01", verdicts=[verdict("FE-01", *findings)])
    assert [job.side for job in build.run().jobs if job.stage == "fix"] == ["backend", "frontend"]


def test_rule_11_a_patch_that_is_whole_without_its_refused_paths_goes_on():
    build = PureBuild()
    build.script.on("develop", "FE-01", files={source_of("FE-01"): "page", "backend/stray.txt": ""})
    build.script.on("fix", "FE-01", files={})
    assert build.run().state.status == "done"
    assert "backend/stray.txt" not in build.code


@pytest.mark.parametrize("left", [[], [CaseResult(suite="backend", name="REQ-01::works", outcome="skipped")]])
@pytest.mark.parametrize("accepted", [False, True])
def test_rule_12_a_missing_or_skipped_test_blocks_unless_accepted_by_name(left, accepted):
    build, name = PureBuild(), "backend: REQ-01::works"
    build.script.on("verify", "FE-01", tests=CaseReport(cases=[*passing("FE-01").cases, *left]))
    build.script.on("review", "FE-01", answer=APPROVAL | {"accepted_removals": [name if accepted else "all"]})
    build.run(until=("gate", "FE-01"))
    assert ("fix" in build.stages("FE-01")) != accepted
    assert build.notes("removal") == [name] * accepted


def test_rule_12_a_skip_that_was_accepted_is_not_held_against_the_next_feature():
    build = PureBuild([task("REQ-01"), task("REQ-02", "REQ-01"), task("REQ-03", "REQ-02")])
    skipped = CaseResult(suite="backend", name="REQ-01::works", outcome="skipped")
    build.script.on("verify", "REQ-02", tests=CaseReport(cases=[skipped, *passing("REQ-02").cases]))
    build.script.on("verify", "REQ-03", tests=CaseReport(cases=[skipped, *passing("REQ-02", "REQ-03").cases]))
    build.script.on("review", "REQ-02", answer=APPROVAL | {"accepted_removals": ["backend: REQ-01::works"]})
    assert build.run().stages("REQ-03") == ["spec", "develop", "verify", "review"]


@pytest.mark.parametrize("comes_back", [False, True])
def test_rule_12_a_faulty_control_that_vanished_blocks_until_it_is_back(comes_back):
    build = PureBuild()
    build.script.on("gate", "FE-01", **red_gate())
    build.script.on("gate", "FE-01", times=1 if comes_back else 99, verdicts=[verdict("FE-01", testids=["save"])])
    assert build.run().halts == ([] if comes_back else [("review-rounds", "FE-01")])
    assert "[data-testid=export]" in build.state.rounds[1].findings[0].summary


@pytest.mark.parametrize("comes_back", [False, True])
def test_rule_12_a_playwright_spec_that_vanished_blocks_until_it_is_back(comes_back):
    build = PureBuild([task("FE-01"), task("REQ-01", sprint=2)])
    extra = CaseResult(suite="e2e", name="FE-01.spec::exports", outcome="passed")
    first, later = passing("FE-01", specs=True).cases, passing("FE-01", "REQ-01", specs=True).cases
    build.script.on("sprint-tests", "sprint", tests=CaseReport(cases=[*first, extra]))
    build.script.on("sprint-tests", "sprint", tests=CaseReport(cases=later))
    build.script.on("sprint-tests", "sprint", times=comes_back, tests=CaseReport(cases=[*later, extra]))
    assert build.run().halts == ([] if comes_back else [("review-rounds", "FE-01")])


def test_rule_12_a_narrowed_scope_goes_back_to_its_writer():
    build = PureBuild([task("FE-01")])
    scope = {"routes": [{"path": "/fe-01", "shows": ["orders.total"]}], "sources": [source_of("FE-01")]}
    wide = {"spec": "# Wide", "scope": scope}
    build.script.on("spec", "FE-01", answer=wide)
    build.script.on("spec", "FE-01")
    build.script.on("spec", "FE-01", answer=wide)
    build.script.on("develop", "FE-01", answer={"summary": "Done.", "scope_wrong": "The total is hard."})
    assert build.run().state.status == "done"
    assert build.stages("FE-01") == ["spec", "develop", "spec", "verify", "review", "spec", "review", "gate"]


def test_rule_12_a_test_that_the_skeleton_skips_goes_to_a_reviewer():
    build = PureBuild([task("FE-01")])
    skipped = CaseResult(suite="frontend", name="shell::renders", outcome="skipped")
    build.script.on("routes", "skeleton", tests=CaseReport(cases=[skipped]))
    build.run(until=("review", "repair"))
    assert build.state.build_items["repair"].commits == [build.state.skeleton_commit]


@pytest.mark.parametrize(
    ("stage", "subject", "fields"),
    [
        ("develop", "REQ-01", {"files": {}}),
        ("review", "REQ-01", {"answer": None}),
        ("review", "REQ-01", {"answer": {"verdict": "fine"}}),
        ("review", "REQ-01", {"answer": {"verdict": "request-changes", "summary": "No."}}),
        ("verify", "REQ-01", {"tests": None}),
        ("gate", "FE-01", {"verdicts": []}),
        ("sprint-tests", "sprint", {"tests": None}),
        ("sprint-tests", "sprint", {"scenarios": []}),
        ("verify", "REQ-01", {"scenarios": []}),
        ("verify", "REQ-01", {"without_writes": []}),
        ("scenarios", "scenarios", {"answer": {"scenarios": []}}),
        ("crosscheck", "scenarios", {"answer": {"scenarios": []}}),
        ("precheck", "scenarios", {"scenarios": []}),
        ("acceptance", "sprint", {"answer": {}}),
    ],
)
def test_rule_13_an_empty_or_malformed_result_is_a_failure(stage, subject, fields):
    build = PureBuild()
    build.script.on(stage, subject, times=3, **fields)
    assert build.run().halts == [("failures", subject)]
    assert build.state.halts[0].stage == stage


@pytest.mark.parametrize("report", [CaseReport(), passing("REQ-011"), passing("PREREQ-01")])
def test_rule_13_verify_is_red_unless_a_test_of_the_feature_ran(report):
    build = PureBuild()
    build.script.on("verify", "REQ-01", times=99, tests=report)
    assert build.run().halts == [("test-fixes", "REQ-01")]


def test_rule_13_a_pages_playwright_spec_must_run_in_the_sprint_tests():
    build = PureBuild()
    build.script.on("sprint-tests", "sprint", tests=passing("REQ-01", "FE-01"))
    build.run(until=("fix", "FE-01"))
    assert "Playwright spec" in build.state.features["FE-01"].findings[0].summary


@pytest.mark.parametrize(("parallel", "widest"), [(1, 1), (2, 2), (4, 3)])
def test_rule_14_independent_features_run_side_by_side(parallel, widest):
    tasks = [task("REQ-01"), task("REQ-02"), task("REQ-03"), task("REQ-04", "REQ-01", "REQ-02", "REQ-03")]
    waves = [job.wave for job in PureBuild(tasks, parallel=parallel).run().jobs if job.subject.startswith("REQ")]
    assert max(map(waves.count, waves)) == widest


def test_rule_14_a_conflict_is_handed_back_and_goes_first():
    build = PureBuild([task("REQ-01"), task("REQ-02"), task("REQ-03")], parallel=2)
    for name in ("REQ-01", "REQ-02"):
        build.script.on("develop", name, files={"backend/shared.txt": name})
    build.run(until=("fix", "REQ-02"))
    first = next(job for job in build.state.claim.jobs if job.role)
    assert (first.subject, first.side, build.commits[first.commit]["backend/shared.txt"]) == (
        "REQ-02",
        "backend",
        "REQ-01",
    )
    assert build.run().state.status == "done"


def test_rule_14_a_red_head_gets_one_repair_job_while_the_others_wait():
    build = PureBuild([task("REQ-01"), task("REQ-02"), task("REQ-03")])
    build.script.on("verify", "head", tests=RED_TESTS)
    build.run(until=("fix", "repair"))
    assert len(build.state.claim.jobs) == 1
    assert build.run().stages("repair") == ["fix", "verify", "review"]


def test_rule_14_migration_numbers_are_handed_out_once_each():
    build = PureBuild([task("REQ-01"), task("REQ-02"), task("REQ-03", "REQ-01")]).run()
    numbers = [job.migration for job in build.jobs if job.stage == "develop"]
    assert numbers == sorted(set(numbers)) and len(numbers) == 3


def test_rule_14_a_halted_feature_holds_up_its_dependants_and_the_sprints_end_only():
    build = PureBuild([task("REQ-01"), task("REQ-02", "REQ-01"), task("REQ-03"), task("REQ-04", "REQ-03")])
    build.script.on("spec", "REQ-01", times=3, answer=None)
    assert build.run().halts == [("failures", "REQ-01")]
    assert set(build.state.tags) == {"req-done/1/REQ-03", "req-done/1/REQ-04"}
    assert build.stages("REQ-02") == build.stages("sprint") == []


def test_rule_14_no_page_is_gated_again_and_again_while_the_run_on_the_head_is_halted():
    build = PureBuild([task("FE-01"), task("FE-02")])
    build.script.on("verify", "head", times=3, tests=None)
    assert build.run().halts == [("failures", "head")]
    assert build.stages("FE-02").count("gate") <= 2


def test_rule_15_a_later_build_continues_the_feature_ids():
    build = PureBuild([task("FE-01")], inherited={"FE-01": []})
    assert build.run().halts == [("failures", "planner")]
    assert "belongs to an earlier build" in build.state.halts[0].detail


def test_rule_15_a_push_sends_a_verified_feature_through_its_checks_again():
    build = PureBuild().run(until=("review", "REQ-01"))
    build.finish_wave()
    build.run(until=("review", "FE-01")).finish_wave()
    build.push({"README.md": "Hello."})
    assert {(job.stage, job.subject) for job in build.claim()} == {("verify", "head"), ("gate", "FE-01")}
