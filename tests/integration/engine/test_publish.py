"""Publishing through real git: tags, other people's commits, conflicts, and results that cannot be trusted."""

import pytest

from ciharness.engine import publish
from ciharness.errors import GitFailed
from ciharness.model.job import PATCH_FILE
from ciharness.system.git import Repository
from tests.support.git_build import BRANCH, STATE_BRANCH, GitBuild
from tests.support.scripted import APP_FILE, RED_TESTS, dead_control, red_gate, source_of, task


def test_rule_01_a_tag_with_no_record_in_the_state_proves_nothing_and_tags_are_repaired(build_at):
    build = build_at(("develop", "FE-01"))
    earned = build.state.tags
    build.git("tag", "req-done/1/FE-01", BRANCH)
    build.git("tag", "--force", "req-done/1/REQ-01", "main")
    build.git("tag", "--delete", "fe-skeleton-done/1")
    assert not build.deliver().publish().state.features["FE-01"].done
    assert {tag: build.git("rev-parse", tag) for tag in build.tags()} == earned


def test_a_wave_that_is_published_twice_counts_once(build_at):
    build = build_at(("verify", "REQ-01")).deliver()
    wave = build.state.wave
    commit = build.publish().stored.commit
    assert build.publish().stored.commit == commit
    claimed = publish.claim_wave(build.store, build.stored, "next run")
    assert publish.publish(build.store, "1", build.results, wave=wave).commit == claimed.commit


def test_of_two_runs_that_claim_one_wave_only_the_first_gets_it(build_at):
    build = build_at(("verify", "REQ-01")).deliver().publish()
    publish.claim_wave(build.store, build.stored, "first")
    with pytest.raises(GitFailed):
        publish.claim_wave(build.store, build.stored, "second")


def test_two_claims_in_a_row_that_never_close_are_a_halt_that_keeps_the_results(build_at):
    build = build_at(("develop", "REQ-01")).deliver()
    for _ in range(2):
        build.stored = publish.adopt_claim(build.store, build.stored)
    assert [halt.kind for halt in build.state.open_halts] == ["claims"]
    assert build.publish().state.features["REQ-01"].pending and not build.state.open_halts


def test_rule_13_a_missing_result_or_a_patch_that_does_not_apply_is_a_failure(build_at):
    build = build_at(("develop", "FE-01"))
    assert build.publish().state.features["FE-01"].feedback == "The job left no result."
    build.play(until=("develop", "FE-01")).deliver()
    (build.results / build.state.claim.jobs[0].id / PATCH_FILE).write_text("Not a patch.", encoding="utf-8")
    assert "The patch does not apply" in build.publish().state.features["FE-01"].feedback


def test_an_agent_that_claims_success_and_writes_nothing_fails_with_what_hindered_it(build_at):
    build = build_at(("develop", "FE-01"))
    build.script.on("develop", "FE-01", times=3, files={}, problems=["The tool Write was denied."])
    halt = build.play().state.open_halts[0]
    assert (halt.stage, "changed no file" in halt.detail, "Write was denied" in halt.detail) == ("develop", True, True)


def test_a_commit_that_a_person_pushes_during_a_wave_is_kept_and_gated(build_at):
    build = build_at(("gate", "FE-01"))
    pushed = build.commit(BRANCH, {"frontend/style.css": "b {}"})
    assert "req-done/1/FE-01" not in build.deliver().publish().tags()
    assert build.play().state.status == "done"
    assert build.store.repository.is_ancestor(pushed, build.git("rev-parse", "req-done/1/FE-01"))


def test_a_fix_by_hand_and_an_approval_in_one_publish_pay_no_fixer(build_at):
    build = build_at(("gate", "FE-01"))
    build.script.on("gate", "FE-01", times=3, **red_gate())
    build.play().commit(BRANCH, {source_of("FE-01"): "mended"})
    assert build.publish("approve").play().state.status == "done"
    assert build.read(source_of("FE-01")) == b"mended"


def test_waive_reaches_the_app_file_and_the_report(build_at):
    build = build_at(("gate", "FE-01"))
    build.script.on("gate", "FE-01", **red_gate(file=None))
    assert build.play().publish(f"waive {dead_control().id} It prints.").play().state.status == "done"
    for path in ("ciharness.app.yml", "docs/ciharness/1/final-report.md"):
        assert b"It prints" in build.read(path)


def test_rule_09_a_rejection_is_written_to_the_feedback_file(build_at):
    build = build_at(("acceptance", "sprint"))
    criteria = [{"id": f"{name}.1", "met": name == "REQ-01", "evidence": "No total."} for name in build.state.features]
    build.script.on("acceptance", "sprint", answer={"criteria": criteria})
    build.deliver().publish()
    assert b"FE-01.1 is not met" in build.read("docs/ciharness/1/rejection-feedback.md")
    assert b'"passes": true' not in build.read("docs/ciharness/1/feature_list.json")


def test_rule_10_the_harnesss_own_documents_leave_a_verdict_standing(build_at):
    build = build_at(None)
    build.commit(BRANCH, {"docs/ciharness/1/product-spec.md": "# Reworded"})
    assert build.publish().state.status == "done"
    build.commit(BRANCH, {"docs/manual.md": "# Manual"})
    assert build.publish().state.status == "running"


def test_rule_14_a_patch_lands_only_once_verify_has_passed(build_at):
    build = build_at(("verify", "REQ-01"))
    build.script.on("verify", "REQ-01", tests=RED_TESTS)
    build.play(until=("fix", "REQ-01"))
    assert source_of("REQ-01") not in build.tree() and "patches/REQ-01.patch" in build.tree(STATE_BRANCH)


def test_rule_14_a_conflict_is_handed_back_until_its_markers_are_gone(tmp_path):
    build = GitBuild.create(tmp_path / "app").begin([task("REQ-01"), task("REQ-02")])
    for name in ("REQ-01", "REQ-02"):
        build.script.on("develop", name, files={"backend/shared.txt": f"{name}\n"})
    build.script.on("fix", "REQ-02", times=2)
    build.script.on("fix", "REQ-02", files={"backend/shared.txt": "both\n"})
    assert build.play().state.status == "done"
    assert build.read("backend/shared.txt") == b"both\n"


def test_rule_14_a_conflict_over_a_deleted_file_may_stay_as_git_left_it(build_at):
    build = build_at(("develop", "FE-01"))
    build.script.on("develop", "FE-01", files={"frontend/routes.txt": "changed\n"})
    build.script.on("fix", "FE-01", files={})
    build.commit(BRANCH, {"frontend/routes.txt": None})
    build.play(until=("review", "FE-01"))
    assert build.read("frontend/routes.txt") == b"changed\n"


def test_rule_14_a_migration_number_that_a_person_took_is_handed_out_anew(build_at):
    build = build_at(("verify", "REQ-01"))
    number = build.state.features["REQ-01"].migration
    build.commit(BRANCH, {f"backend/migrations/{number:04}_by_hand.sql": ""})
    build.script.on("verify", "REQ-01", tests=RED_TESTS)
    build.play(until=("fix", "REQ-01"))
    assert next(job.migration for job in build.state.claim.jobs if job.stage == "fix") > number


def test_rule_15_a_verified_patch_lands_although_the_base_has_just_moved(build_at):
    build = build_at(("verify", "REQ-01"))
    build.commit("main", {"NEWS.md": "News."})
    assert {source_of("REQ-01"), "NEWS.md"} <= build.deliver().publish().tree().keys()
    assert build.state.head_unchecked


def test_rule_15_a_conflict_in_the_app_file_gives_the_fixer_no_say_over_the_scopes(build_at):
    build = build_at(None)
    build.commit("main", {"ciharness.app.yml": "env: {A: b}\n"})
    build.script.on("fix", "repair", files={"ciharness.app.yml": APP_FILE + "waivers: [{id: x, reason: Mine}]\n"})
    build.publish().play(until=("review", "repair"))
    assert b"/fe-01" in build.read("ciharness.app.yml") and b"Mine" not in build.read("ciharness.app.yml")


def test_rule_15_a_conflict_that_no_agent_may_touch_is_settled_by_a_merge_by_hand(build_at):
    build, workflow = build_at(None), ".github/workflows/ci.yml"
    build.commit(BRANCH, {workflow: "ours\n"})
    build.commit("main", {workflow: "theirs\n"})
    build.script.on("fix", "repair", times=5, files={workflow: "the agent's\n"})
    assert build.publish().play().state.status == "halted"
    merge = build.git("commit-tree", f"{BRANCH}^{{tree}}", "-p", BRANCH, "-p", "main", "-m", "Merge")
    build.git("branch", "--force", BRANCH, merge)
    assert build.publish("approve").play().state.status == "done"
    assert build.read(workflow) == b"ours\n"


def test_rule_15_a_base_rewritten_before_the_split_halts_once(tmp_path):
    build = GitBuild.create(tmp_path / "app").begin([task("REQ-01")])
    build.git("commit", "--amend", "--message", "Reworded")
    assert [halt.kind for halt in build.play().state.open_halts] == ["rewritten"]
    build.publish("approve").play(until=("spec", "REQ-01"))
    assert len(build.state.halts) == 1
    assert build.store.repository.is_ancestor(build.git("rev-parse", "main"), build.state.head.commit)


def test_a_deleted_build_branch_is_put_back(build_at):
    build = build_at(None)
    build.git("branch", "-D", BRANCH)
    assert build.publish().git("rev-parse", BRANCH) == build.state.head.commit


def test_a_shallow_clone_can_be_built_in(repository, tmp_path):
    repository.commit("main", {"NEWS.md": "News."})
    repository.git("clone", "--quiet", "--depth=1", repository.root.as_uri(), str(tmp_path / "shallow"))
    assert GitBuild(tmp_path / "shallow").begin([task("REQ-01")]).play().state.status == "done"


def test_a_disk_that_fills_while_a_patch_is_read_is_not_blamed_on_the_agent(build_at, monkeypatch):
    build, run, refusals = build_at(("develop", "FE-01")).deliver(), Repository.run, ["apply", "hash-object"]

    def full_for_a_moment(self, *words, **options):
        if refusals and words[0] == refusals[0]:
            raise GitFailed(f"git {refusals.pop(0)} failed: No space left on device")
        return run(self, *words, **options)

    monkeypatch.setattr(Repository, "run", full_for_a_moment)
    with pytest.raises(GitFailed):
        build.publish()
    assert build.publish().state.features["FE-01"].pending
