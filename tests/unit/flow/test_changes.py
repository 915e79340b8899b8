"""Changes to an app that exists: the short path, the crawl, and faults that the base has too."""

import pytest

from ciharness.flow.reservations import with_reservations
from ciharness.messages import message
from ciharness.model.case_report import CaseReport, CaseResult, SuiteFault
from ciharness.model.verdict import Coverage
from ciharness.report.build_reports import final_report
from tests.support import scripted
from tests.support.pure_build import LAYOUT, PureBuild
from tests.support.scripted import RED_TESTS, SMALL, dead_control, ran, red_gate, task, verdict, written


def small_change(name="FE-01", **options):
    return PureBuild([task(name)], **{"existing": True, "small": SMALL} | options)


def waves(build):
    return [[job.stage for job in build.jobs if job.wave == wave] for wave in range(1, build.state.wave + 1)]


@pytest.mark.parametrize("name", ["FE-01", "REQ-01"])
def test_a_small_change_takes_five_calls_and_keeps_every_check(name):
    build = small_change(name).run()
    assert (build.state.status, build.state.spent.runs, build.state.features[name].passes) == ("done", 5, True)
    assert waves(build) == [
        ["survey", "planner"],
        ["verify", "scenarios"],
        ["crosscheck"],
        ["precheck", "develop"],
        ["verify"],
        ["review"],
        ["gate", "sprint-tests"],
    ]


@pytest.mark.parametrize(
    ("options", "why"),
    [
        ({"existing": False}, "no app with an app file"),
        ({"small": {"files": [f"{number}.txt" for number in range(13)]}}, "13 files"),
        ({"tasks": [task("REQ-01"), task("REQ-02")]}, "2 features"),
    ],
)
def test_a_claim_to_be_small_is_checked_and_costs_no_second_plan(options, why):
    build = PureBuild(**{"tasks": [task("REQ-01")], "existing": True, "small": SMALL} | options).run()
    assert (build.state.status, build.stages("planner")) == ("done", ["planner"])
    assert build.stages("architect") and why in build.notes("path")[0]


def test_a_patch_that_is_not_small_goes_on_down_the_full_path():
    build = small_change("REQ-01")
    build.script.on("develop", "REQ-01", files={f"backend/{number}.txt": "" for number in range(31)})
    assert build.run().state.status == "done" and "backend/30.txt" in build.code
    assert "spec" in build.stages("REQ-01") and "acceptance" in build.stages("sprint")


def test_a_small_change_needs_a_scenario_that_fails_on_the_base():
    build = small_change()
    build.script.on("scenarios", "scenarios", answer={"scenarios": [written("FE-01.1", holds_already=True)]})
    assert build.run().stages("scenarios").count("scenarios") == 2 and "precheck" in build.stages("scenarios")


def test_a_change_that_no_scenario_states_is_reported_as_judged_by_a_model():
    build = small_change()
    judged = [{"criterion": "FE-01.1", "reason": "A colour."}]
    build.script.on("scenarios", "scenarios", answer={"scenarios": [], "judged": judged})
    assert (build.run().state.status, build.state.spent.runs) == ("done", 4)
    assert "It works. · judged by a model" in final_report(build.state, None)


@pytest.mark.parametrize(("small", "subject"), [(SMALL, "REQ-01"), (None, "app")])
def test_a_back_end_change_that_breaks_a_page_is_red_and_goes_to_a_fixer(small, subject):
    build = small_change("REQ-01", small=small)
    build.script.on("gate", subject, times=3, **red_gate(subject, file=None))
    assert build.run().halts == [("gate-rounds", subject)]
    assert [job.side for job in build.jobs if job.stage == "fix"] == ["app", "app"]


def test_old_faults_are_listed_once_and_do_not_block():
    build = small_change(inherited={"FE-90": []})
    old_test = CaseResult(suite="backend", name="legacy::adds", outcome="failed", old=True)
    for stage, subject in [("verify", "head"), ("verify", "FE-01"), ("sprint-tests", "sprint")]:
        build.script.on(stage, subject, tests=CaseReport(cases=[old_test]))
    for subject in ("FE-01", "FE-90"):
        build.script.on("gate", subject, verdicts=[verdict(subject, dead_control("FE-90", old=True))])
    report = final_report(build.run().state, None)
    assert (build.state.status, build.state.spent.runs) == ("done", 5)
    assert (report.count("legacy::adds"), report.count("“export”")) == (1, 1)


def test_an_app_with_no_browser_suite_owes_no_spec_and_names_its_tests_as_it_likes(monkeypatch):
    build = small_change(small=None)
    own = [CaseResult(suite="backend", name="test_views::test_count", outcome="passed")]
    named = scripted.green_tests
    monkeypatch.setattr(
        scripted, "green_tests", lambda job, state: CaseReport(cases=own if "FE-01" in str(named(job, state)) else [])
    )
    build.run(until=("sprint-tests", "sprint")).state.layout = LAYOUT.model_copy(update={"has_specs": False})
    assert build.run().state.status == "done" and "fix" not in build.stages("FE-01")


def test_a_new_app_is_crawled_only_if_it_links_to_a_page_that_no_feature_lists():
    assert "app" not in PureBuild().run().state.features
    build, linking = PureBuild(), verdict("FE-01")
    linking.coverage = Coverage(routes_planned=1, routes_reached=1, unlisted=["/about"])
    build.script.on("gate", "FE-01", verdicts=[linking])
    assert (build.run().state.status, build.stages("app")) == ("done", ["gate"])


def test_a_file_that_git_ignores_is_named_when_the_check_fails():
    build = PureBuild()
    ignored = message("change.ignored.file", path="src/lib/api.js", rule="lib/", place=".gitignore:3")
    build.script.on("architect", "architect", ignored=[ignored])
    build.script.on("start", "architect", tests=RED_TESTS)
    build.run(until=("start", "architect")).finish_wave()
    assert ignored in build.state.build_items["architect"].open_findings[0].summary


def test_names_are_reserved_across_open_builds():
    finished = small_change().run()
    finished.state.layout = LAYOUT.model_copy(update={"last_migration": 7})
    build = small_change()
    build.state = with_reservations(build.state, [finished.state])
    build.run(until=("planner", "planner")).finish_wave()
    assert "FE-01 belongs to an earlier build" in build.state.build_items["planner"].feedback
    build.script.tasks = [task("FE-02")]
    assert [job.migration for job in build.run().jobs if job.stage == "develop"] == [8]
    assert list(build.state.scenarios) == ["S-02"]


def test_the_reviewer_judges_a_criterion_whose_scenario_is_waived_after_the_review():
    build = small_change()
    build.script.on("sprint-tests", "sprint", scenarios=ran(["S-01"], "failed"))
    build.run(until=("sprint-tests", "sprint")).finish_wave()
    assert build.rule(f"waive {build.state.features['FE-01'].findings[0].id} It is right.") == "applied"
    assert (build.run().state.status, build.stages("FE-01").count("review")) == ("done", 2)


def test_a_suite_that_crashes_on_the_base_owes_no_test(monkeypatch):
    crashed = [SuiteFault(suite=suite, detail="It crashed.") for suite in ("frontend", "e2e")]
    monkeypatch.setattr(scripted, "green_tests", lambda job, state: CaseReport(old_faults=crashed))
    build = small_change(small=None).run()
    assert build.state.status == "done" and "fix" not in build.stages("FE-01") and len(build.notes("old")) == 2


@pytest.mark.parametrize(("small", "subject"), [(SMALL, "FE-01"), (None, "app")])
@pytest.mark.parametrize("accepted", [[], ["page: /about"]])
def test_a_page_that_lost_its_link_comes_back_or_is_accepted(small, subject, accepted):
    build = small_change(small=small)
    build.script.on("survey", "scenarios", routes=["/about"])
    build.run(until=("review", "FE-01")).finish_wave()
    build.run(until=("review", subject))
    assert build.state.features[subject].removals == ["page: /about"]
    build.script.on("review", subject, answer=scripted.APPROVAL | {"accepted_removals": accepted})
    build.script.on(
        "gate", subject, verdicts=[verdict(subject).model_copy(update={"screenshots": {"/about": "1.png"}})]
    )
    assert (build.run().state.status, build.notes("removal")) == ("done", accepted)
    assert ("fix" in build.stages(subject)) == (not accepted)


@pytest.mark.parametrize(("small", "first"), [(SMALL, ("verify", "head")), (None, ("start", "architect"))])
def test_specs_are_listed_before_the_change(small, first):
    build = small_change(small=small)
    deleted, skipped = (CaseResult(suite="e2e", name=name, outcome=name) for name in ("passed", "skipped"))
    build.script.on(*first, specs=[deleted, skipped])
    after = scripted.passing("FE-01", "app", specs=True).cases
    build.script.on("sprint-tests", "sprint", tests=CaseReport(cases=[*after, skipped]))
    build.run(until=("sprint-tests", "sprint")).finish_wave()
    assert build.state.build_items["repair"].removals == ["e2e: passed"]


@pytest.mark.parametrize("failing", [("verify", "FE-01"), ("sprint-tests", "sprint")])
def test_a_corrected_scenario_that_passes_without_the_change_is_replaced(failing):
    build = small_change()
    build.script.on(*failing, scenarios=ran(["S-01"], "failed"))
    build.run(until=failing).finish_wave()
    dispute = {"finding": build.state.features["FE-01"].findings[0].id, "reason": "It is 4."}
    build.script.on("fix", "FE-01", files={}, answer={"summary": "No.", "disputes": [dispute]})
    correction = {"id": "S-01", "reason": "4.", "steps": scripted.steps_of("FE-01", total=4), "quote": "a small app"}
    build.script.on("judge", "scenarios", answer={"scenarios": [correction]})
    build.script.on("precheck", "scenarios", scenarios=ran(["S-01"]))
    assert build.run().state.status == "done" and build.stages("scenarios").count("precheck") == 3
    assert [tracked.stage for tracked in build.state.scenarios.values()] == ["withdrawn", "frozen"]
