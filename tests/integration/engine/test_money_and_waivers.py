"""Spending that must be counted, paid work that must be kept, and waivers that need a ruling."""

import shlex

import pytest

from ciharness.jobs.layout import app_at
from ciharness.model.agent_call import Failure
from ciharness.report.build_reports import final_report
from tests.support.git_build import BRANCH, GitBuild
from tests.support.scripted import APP_FILE, source_of, task

APP = "ciharness.app.yml"
WAIVER = "waivers:\n- {id: dead-control-00000000, reason: Trust me.}\n"


def build_with(repository, script, *words, **options):
    return repository.run("build", *words, "--sandbox", "none", "--agent-command", script, **options)


@pytest.mark.parametrize("signal", ["TERM", "KILL"])
def test_what_an_interrupted_call_had_reported_is_counted(repository, tmp_path, signal):
    harness = shlex.quote(str(tmp_path / "pid"))
    script = f"""echo '{{"cost_usd": 60}}' > "$CIHARNESS_USAGE"; until [ -s {harness} ]; do sleep 0.1; done
        kill -{signal} $(cat {harness}); sleep 60"""
    with repository.start("build", "Notes", "--sandbox", "none", "--agent-command", script) as command:
        (tmp_path / "pid").write_text(str(command.pid), encoding="utf-8")
        command.communicate()
    build_with(repository, """echo '{"cost_usd": 41}' > "$CIHARNESS_USAGE"; sleep 60""", status=3)
    status = repository.status(3)
    assert (status["cost_usd"], [halt["kind"] for halt in status["halts"]]) == (101, ["money"])


def test_a_usage_limit_halts_at_once_and_the_next_call_goes_on_from_the_files(repository, tmp_path):
    limited = f"""if [ $CIHARNESS_ROLE = develop ] && mkdir {tmp_path / "once"}; then
        echo half > backend/half.txt; echo "You've hit your usage limit. It resets at 5pm." >&2; exit 75; fi
        {repository.agent()}"""
    assert "resets at 5pm" in build_with(repository, limited, "Notes", status=3)
    assert [halt["kind"] for halt in repository.status(3)["halts"]] == ["usage-limit"]
    repository.run("rule", "approve")
    repository.run("build", "--record", tmp_path / "recording")
    assert repository.read("backend/half.txt") == b"half\n"
    assert b"half.txt" in next((tmp_path / "recording").glob("*-develop-REQ-01.patch")).read_bytes()


def test_unfinished_work_does_not_land_and_may_turn_out_whole(build_at):
    build = build_at(("develop", "REQ-01"))
    build.script.on("develop", "REQ-01", answer=None, failure=Failure(kind="timeout", detail="Too slow."))
    build.script.on("develop", "REQ-01", files={})
    feature = build.deliver().publish().state.features["REQ-01"]
    assert (feature.developed, feature.commits, feature.pending.files) == (False, [], [source_of("REQ-01")])
    assert build.play().state.status == "done" and source_of("REQ-01") in build.tree()


def pushed(build, edit):
    build.commit(BRANCH, {APP: edit(build.read(APP).decode())})
    return build.publish().state


@pytest.mark.parametrize(
    ("edit", "shown"),
    [(lambda text: text + WAIVER, "Trust me."), (lambda text: text.replace("/fe-01", "/other"), "routes: /fe-01")],
)
def test_a_commit_that_loosens_the_gate_halts_until_it_is_taken_back(build_at, edit, shown):
    build = build_at(("gate", "FE-01")).deliver()
    before = build.read(APP).decode()
    (halt,) = pushed(build, edit).open_halts
    assert (build.state.status, halt.kind) == ("halted", "loosened") and shown in halt.detail
    assert build.publish("request-changes Go on.").state.status == "halted"
    assert pushed(build, lambda _: before).status == "running"


def test_breaking_the_app_file_first_does_not_smuggle_a_waiver_in(build_at):
    build = build_at(("gate", "FE-01")).deliver()
    before = build.read(APP).decode()
    pushed(build, lambda _: "{")
    assert [halt.kind for halt in pushed(build, lambda _: before + WAIVER).open_halts] == ["loosened"]


@pytest.mark.parametrize(("existing", "halts"), [(True, ["loosened"]), (False, [])])
def test_the_architect_may_leave_a_table_unseeded_only_in_the_first_app_file(tmp_path, existing, halts):
    build = GitBuild.create(tmp_path / "app")
    if existing:
        build.commit("main", {APP: APP_FILE})
    build.script.on("architect", "architect", files={APP: APP_FILE.replace("  seed:", "  unseeded: [notes]\n  seed:")})
    build.begin([task("REQ-01")]).play(("start", "architect")).deliver().publish()
    assert b"unseeded" in build.read(APP) and [halt.kind for halt in build.state.open_halts] == halts


def test_an_approved_waiver_is_in_the_report(build_at):
    build = build_at(("gate", "FE-01")).deliver()
    pushed(build, lambda text: text + WAIVER)
    assert build.publish("approve").play().state.status == "done"
    report = final_report(build.state, app_at(build.store.repository, build.state.head.commit))
    assert "dead-control-00000000" in report.partition("## Waivers")[2]
