"""A run that holds several waves: what its jobs are told, and a kill at each of its steps."""

import json
from collections import Counter

import pytest

from ciharness.model.policy import POLICY_FILE
from tests.support.github.pipeline import Pipeline, matrix_of, posts
from tests.support.scripted import APP_FILE

STEPS = 14
"""More than a run of two waves has."""


class Killed(Pipeline):
    """Its run dies after that many steps. A step is a write that GitHub takes, or the start or end of a matrix."""

    when, steps_left = "after", -1

    def step(self):
        self.steps_left -= 1
        return self.steps_left == 0

    def takes(self, exchange):
        return exchange.writes and self.step()

    def act(self):
        for token in self.github.tokens.values():
            if token.of_workflow:
                token.permissions = {}

    def job(self, *arguments, **inputs):
        ended = super().job(*arguments, **inputs)
        if self.steps_left == 0:
            ended.outputs = {}
        return ended

    def deliver(self, run, jobs):
        if not self.step():
            self.paid.update(job.stage for job in self.state().claim.jobs if job.role)
            super().deliver(run, jobs)
            self.step()

    def publish(self, done, **options):
        if self.steps_left:
            super().publish(done, **options)
        else:
            done.last.outputs = {}


@pytest.mark.parametrize("steps", range(1, STEPS + 1))
def test_a_kill_at_any_step_loses_nothing_and_pays_for_nothing_twice(at, steps):
    github, started = at("started")
    pipeline = Killed(github, started.folder, started.script)
    pipeline.steps_left, pipeline.paid = steps, Counter()
    github.faults.append(pipeline)
    pipeline.run(waves=2)
    assert steps < STEPS or pipeline.steps_left > 0, "The run has more steps than were tried."

    pipeline.steps_left = -1
    github.schedule()
    pipeline.run(pipeline.queued[-1])
    pipeline.run(pipeline.queued[-1])
    pipeline.settle(until=lambda: pipeline.paid["architect"])
    state = pipeline.state()
    assert pipeline.paid == {"planner": 1, "architect": 1}
    assert (state.status, state.claim, state.spent.cost_usd) == ("running", None, pytest.approx(0.2))
    assert state.architected or state.build_items["architect"].pending
    assert len(posts(github.pulls[2], "progress")) == 1 and pipeline.queued


def test_a_run_goes_from_wave_to_wave_and_a_ruling_is_heard_between_them(at):
    github, pipeline = at("started")
    github.before("git/push", lambda: github.person("rita").comment(2, "/ciharness stop"), skip=2)
    done = pipeline.run(waves=10)
    assert [[job["id"] for job in wave] for wave in done.waves] == [["planner-planner-w1"], ["architect-architect-w2"]]
    assert [job.outputs["ended"] for job in done.controls] == ["false", "false", "true"]
    assert pipeline.state().status == "stopped"


def test_a_job_gets_what_its_stage_and_the_apps_files_ask_for(at):
    github, pipeline = at("started")
    github.person("alice").push("main", {POLICY_FILE: "agent: codex\napp_secrets: [PAY]\n"})
    pom = "<properties><java.version>21</java.version></properties>"
    files = {"ciharness.app.yml": APP_FILE, "backend/pom.xml": pom, "frontend/.nvmrc": "v24.1.0\n"}
    pipeline.script.on("architect", "architect", files=files)
    done = pipeline.run(pipeline.queued[0], waves=3)
    planner, architect, check = done.jobs
    assert [job["toolchains"] for job in done.jobs] == ["node", "java node", "java node"]
    assert (planner["databases"], planner["packages_cache"], architect["java"]) == ("", "", "")
    assert (check["java"], check["node"], check["secrets"]) == ("21", "24.1.0", ["CIHARNESS_APP_SECRETS"])
    assert "OPENAI_API_KEY" in planner["secrets"]
    assert not {"ANTHROPIC_API_KEY", "CIHARNESS_APP_SECRETS"} & set(planner["secrets"])

    filled = json.loads(done.plan.outputs["missing-cache"])
    assert (filled["tools_cache"], filled["packages_cache"]) == (check["tools_cache"], check["packages_cache"])
    following = pipeline.run(pipeline.queued[-1], cancel_before="jobs").plan
    assert matrix_of(following) and "missing-cache" not in following.outputs


def test_by_default_a_check_holds_no_secret(at):
    _, pipeline = at("before the gate")
    assert [job["secrets"] for job in pipeline.run().jobs] == [[]]
