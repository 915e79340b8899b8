"""A change to an app that exists: what its agents are told, and its gate on an app with no pages."""

import pytest

from ciharness.jobs.briefing import brief
from ciharness.jobs.context import JobContext
from ciharness.jobs.run import run_job
from ciharness.model.policy import Policy
from ciharness.report.build_reports import final_report
from tests.support.git_build import GitBuild
from tests.support.scripted import SMALL, red_gate, task

API = """\
import os
from http.server import BaseHTTPRequestHandler, HTTPServer

class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200 if self.path == "/api/total" else 404)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(b"{}")

HTTPServer(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()
"""


@pytest.fixture
def build(tmp_path):
    build = GitBuild.create(tmp_path / "app")
    files = {"ciharness.app.yml": "backend: {run: python3 server.py}\n", "server.py": API}
    build.commit("main", files | {"AGENTS.md": "\ufeffNo ORM.\r\n", "CLAUDE.md": "@AGENTS.md\n"})
    return build


def place(build, tmp_path):
    (tmp_path / "tree").mkdir(exist_ok=True)
    return JobContext(build.store.repository, build.state, b"", Policy(), None, tmp_path / "tree", build.results)


@pytest.mark.parametrize("small", [SMALL, None])
def test_every_role_gets_the_teams_rules_once_and_none_is_asked_for_specs(build, tmp_path, small):
    script, prompts = build.script, []
    script.small = small
    script.on("gate", "FE-01" if small else "app", **red_gate("FE-01" if small else "app"))
    script.on("architect", "architect", files={})
    script.on(
        "scenarios", "scenarios", answer={"scenarios": [], "judged": [{"criterion": "FE-01.1", "reason": "Looks."}]}
    )
    play = script.play
    script.play = lambda job, state: (
        (job.role and prompts.append(brief(job, place(build, tmp_path)))) or play(job, state)
    )
    build.begin([task("FE-01")], approve_plan=True).play().publish("request-changes Less.").play()
    assert build.publish("approve").play().state.status == "done"
    assert {prompt.count("No ORM.") for prompt in prompts} == {1}
    assert not [prompt for prompt in prompts if "Playwright" in prompt]
    assert any("you alone judge them" in prompt for prompt in prompts) == bool(small)


def test_an_app_with_no_pages_is_done_and_its_report_says_so(build, tmp_path):
    build.script.small = SMALL
    build.begin([task("REQ-01")]).play(until=("gate", "REQ-01"))
    result = run_job(build.state.claim.jobs[0], place(build, tmp_path))
    build.script.on("gate", "REQ-01", verdicts=result.verdicts)
    assert build.play().state.status == "done", result
    assert "the gate found no page" in final_report(build.state, None)
