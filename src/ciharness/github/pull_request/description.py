"""The proof in a finished pull request's description. What people wrote around it stays."""

from urllib.parse import quote

from ciharness.github.pull_request.conversation import MAX_BODY
from ciharness.jobs.layout import app_at
from ciharness.model.state import BuildState
from ciharness.report.build_proof import build_proof, committed_pictures, picture_path
from ciharness.report.proof_page import PROOF_PAGE, proof_table
from ciharness.system.git import Repository
from ciharness.system.secrets import redact

START, END = "<!-- ciharness proof -->", "<!-- end of ciharness proof -->"


def with_proof(body: str, repository: Repository, state: BuildState, repository_url: str) -> str:
    """Where the description has no room for each criterion it gets a row a feature, or else stays as it is."""
    proof = build_proof(state, app_at(repository, state.head.commit), committed_pictures(repository, state))
    files = f"{repository_url}/blob/{state.head.commit}"
    pictures = {name: f"{files}/{quote(picture_path(state, name))}?raw=true" for name in proof.pictures}
    page = "" if state.short else f"{files}/{quote(state.documents)}/{PROOF_PAGE}"
    before, _, rest = body.partition(START)
    for criteria in (True, False):
        table = redact(proof_table(proof, pictures, page, criteria=criteria))
        whole = f"{before.rstrip()}\n\n{START}\n\n{table}\n{END}{rest.partition(END)[2]}"
        if len(whole) <= MAX_BODY:
            return whole
    return body
