"""Scenarios and the tests' runner in a real repository: what lands, what is refused, and what each role is shown."""

import json

import pytest

from ciharness.engine import publish
from ciharness.jobs.blind import lay_out_blind
from ciharness.jobs.briefing import brief
from ciharness.jobs.context import JobContext
from ciharness.jobs.runner_changes import runner_changes
from ciharness.model.policy import Policy
from ciharness.scenarios.files import parse_scenarios
from ciharness.system.git import Repository
from tests.support.git_build import BRANCH, GitBuild
from tests.support.scripted import APP_FILE, ran, steps_of, task, written

FILE = "scenarios/REQ-01.yml"


def filed(build):
    return [scenario.id for scenario in parse_scenarios(build.read(FILE), FILE)]


def shown_to(build, stage, folder, **policy):
    (job,) = [job for job in build.state.claim.jobs if job.stage == stage]
    place = JobContext(build.store.repository, build.state, b"", Policy(**policy), None, folder, build.results)
    lay_out_blind(job, place)
    files = {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file() and ".git" not in path.parts}
    return files, brief(job, place)


def test_a_scenario_s_way_from_its_writer_into_the_repository_and_the_next_build(tmp_path):
    build = GitBuild.create(tmp_path / "app")
    build.commit("main", {"tools/agent.py": "", "tools/helper.py": ""})
    build.begin([task("REQ-01")])
    answer = {"scenarios": [written("REQ-01.1"), written("REQ-01.1", journey=True)]}
    build.script.on("scenarios", "scenarios", answer=answer)
    build.script.on("verify", "REQ-01", scenarios=ran(["S-01"], "failed"))

    files, prompt = shown_to(build.play(("scenarios", "scenarios")), "scenarios", tmp_path / "blind")
    assert files == {"requirement.md", "product-spec.md", "api-contract.md", "seed.sql"}
    assert "- REQ-01.1: It works." in prompt
    files, prompt = shown_to(build, "scenarios", tmp_path / "blind", agent_command="python ./tools/agent.py")
    assert {"tools/agent.py", "tools/helper.py"} <= files
    assert "### S-02" in shown_to(build.play(("crosscheck", "scenarios")), "crosscheck", tmp_path / "blind")[1]

    (finding,) = build.play(("fix", "REQ-01")).state.features["REQ-01"].open_findings
    assert filed(build) == ["S-01"]
    assert b"scenarios: scenarios\n" in build.read("ciharness.app.yml")
    disputes = [{"finding": finding.id, "reason": "It is 4."}]
    build.script.on("fix", "REQ-01", files={}, answer={"summary": "No.", "disputes": disputes})
    assert "It is 4." in shown_to(build.play(("judge", "scenarios")), "judge", tmp_path / "blind")[1]
    correction = {"id": "S-01", "reason": "So.", "quote": "A small app.", "steps": steps_of("REQ-01", total=4)}
    build.script.on("judge", "scenarios", answer={"scenarios": [correction]})

    tested = build.play(("acceptance", "sprint")).state.head.fingerprint
    assert filed(build) == ["S-01"] and b"total: 4" in build.read(FILE)
    assert (build.play().state.status, build.state.head.fingerprint) == ("done", tested)
    assert filed(build) == ["S-01", "S-02"]

    later = publish.start(build.store, "2", "More.", Policy(), "main", after=build.state.head.commit).state
    assert {name: each.stage for name, each in later.scenarios.items()} == {"S-01": "frozen", "S-02": "frozen"}


def test_no_agent_may_change_a_scenario(build_at):
    build = build_at(("develop", "REQ-01"))
    build.script.on("develop", "REQ-01", files={"backend/REQ-01.txt": "code", FILE: "[]", "scenarios/new.yaml": "[]"})
    feature = build.deliver().publish().state.features["REQ-01"]
    assert feature.pending.files == ["backend/REQ-01.txt"]
    assert "the scenarios are frozen" in feature.open_findings[0].summary


def test_a_person_s_edit_is_kept_and_run_and_a_deleted_scenario_is_written_again(build_at):
    build = build_at(None)
    edited = "# Mine.\n" + build.read(FILE).decode().replace("total: 3", "total: 5")
    build.commit(BRANCH, {FILE: edited, "scenarios/FE-01.yml": None})
    assert build.publish().state.status == "running"
    assert build.play().state.status == "done"
    assert build.read(FILE).decode() == edited
    assert [each.stage for each in build.state.scenarios.values()] == ["frozen", "withdrawn", "frozen"]


def test_a_changed_runner_blocks_until_the_reviewer_accepts_it_by_name(build_at):
    build = build_at(("develop", "REQ-01"))
    build.script.on("develop", "REQ-01", files={"backend/REQ-01.txt": "code", "backend/conftest.py": "hide()"})
    (finding,) = build.play(("fix", "REQ-01")).state.features["REQ-01"].open_findings
    assert "backend/conftest.py changes how the tests are run" in finding.summary
    answer = {"verdict": "approve", "summary": "Good.", "accepted_removals": ["runner: backend/conftest.py"]}
    build.script.on("review", "REQ-01", answer=answer)
    assert build.play(("spec", "FE-01")).state.features["REQ-01"].done


@pytest.mark.parametrize(
    ("path", "old", "new", "counts"),
    [
        ("tests/run.sh", "pytest", "pytest || true", True),
        ("frontend/vite.config.js", "a", "b", True),
        ("frontend/tests/setup.js", "a", "b", True),
        ("backend/tests/test_req_01.py", "a", "b", False),
        ("package.json", json.dumps({"scripts": {"test": "vitest"}}), json.dumps({"scripts": {"test": "true"}}), True),
        ("package.json", "{}", json.dumps({"dependencies": {"dayjs": "1"}}), False),
        ("package.json", "{}", "[", True),
        ("pyproject.toml", "", "[tool.pytest.ini_options]\naddopts = '-k easy'", True),
        ("pyproject.toml", "", "[project]\ndependencies = ['httpx']", False),
        ("pom.xml", "<project/>", "<project><properties><skipTests>true</skipTests></properties></project>", True),
        ("pom.xml", "<dependencies></dependencies>", "<dependencies>\n<dependency/></dependencies>", False),
        ("ciharness.app.yml", "tests: {backend: {run: pytest}}", "tests: {backend: {run: 'true'}}", True),
    ],
)
def test_what_counts_as_a_change_to_the_runner(tmp_path, path, old, new, counts):
    repository = Repository(tmp_path / "mirror.git")
    app = APP_FILE + "tests: {backend: {run: sh ./tests/run.sh}}\n"
    before = repository.with_files(None, {"ciharness.app.yml": app.encode(), path: old.encode()})
    after = repository.with_files(before, {path: new.encode()})
    assert runner_changes(repository, before, after, [path]) == ([path] if counts else [])
