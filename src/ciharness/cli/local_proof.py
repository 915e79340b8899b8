"""A local build's proof page, which has the replays that the committed one lacks."""

from ciharness.engine.local_repository import LocalRepository
from ciharness.jobs.layout import app_at
from ciharness.messages import message
from ciharness.model.state import BuildState
from ciharness.report.build_proof import build_proof, committed_pictures
from ciharness.report.proof_page import PROOF_PAGE, proof_page


def write_proof(local: LocalRepository, state: BuildState) -> str:
    """Returns the lines that say how the build stands, and name the page."""
    repository, results = local.reader().repository, local.results(state.build)
    proof = build_proof(state, app_at(repository, state.head.commit), committed_pictures(repository, state), results)
    results.mkdir(parents=True, exist_ok=True)
    (results / PROOF_PAGE).write_text(proof_page(proof), encoding="utf-8", errors="replace")
    return f"{proof.headline}.\n{message('app_scenarios.page', path=str(results / PROOF_PAGE))}"
