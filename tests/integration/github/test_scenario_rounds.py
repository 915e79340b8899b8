"""The scenario stages take the same way through GitHub as any other."""

from tests.support.github.pipeline import posts
from tests.support.scripted import ran


def test_a_failed_scenario_is_a_review_and_a_dispute_that_stands_is_a_halt_that_a_waiver_ends(at):
    github, pipeline = at("started")
    pull = github.pulls[2]
    pipeline.script.on("verify", "FE-01", scenarios=ran(["S-01"], "failed"))
    pipeline.settle(until=lambda: pipeline.state().rounds, waves=1)
    (finding,) = pipeline.state().rounds[0].findings
    assert "The scenario S-01 failed at step 2" in pull.reviews[0].body

    disputes = [{"finding": finding.id, "reason": "It is 4."}]
    pipeline.script.on("fix", "FE-01", files={}, answer={"summary": "No.", "disputes": disputes})
    pipeline.settle()
    assert "The judge says: 1 + 2 = 3" in posts(pull, "H1")[0]

    github.advance(hours=1)
    github.person("rita").comment(2, f"/ciharness waive {finding.id} It is 4.")
    pipeline.settle()
    assert (pipeline.state().status, pull.draft) == ("done", False)
    assert pipeline.state().scenarios["S-01"].stage == "withdrawn"
    assert "Closes #1" in pull.body and "judged by a model" in pull.body and "/proof.html" in pull.body
