"""The mechanical part of a review: the diffs, and what a plain search of them finds."""

import re
from collections import Counter
from collections.abc import Iterator

from ciharness.flow.ownership import is_test_of
from ciharness.jobs.context import JobContext
from ciharness.jobs.layout import app_at
from ciharness.jobs.work_tree import inputs_folder
from ciharness.model.app_file import Scope
from ciharness.model.job import Job
from ciharness.model.state import DOCUMENTS
from ciharness.model.work_item import Feature
from ciharness.system.git import Repository

MAX_OBSERVATIONS = 30
OUTSIDE_ADDRESS = re.compile(r"https?://(?!localhost|127\.0\.0\.1|www\.w3\.org|[\w.-]*example\.)[\w.-]+")
# A `>` in quotes or braces does not end a tag.
EXPRESSION = r'"[^"]{0,2000}+"|\{(?:[^{}]|\{[^{}]{0,2000}+\}){0,2000}+\}'
CONTROL_TAG = re.compile(rf'<(?:el-)?(?:button|input|select|textarea)\b(?:{EXPRESSION}|[^>"{{]){{0,2000}}+>', re.I)
LOCK_FILE = re.compile(r"([.-]lock\.(json|ya?ml)|\.lock(b|file)?|(^|/)npm-shrinkwrap\.json)$")
PAGE_ENDINGS = (".jsx", ".tsx", ".vue", ".html")


def lay_out_review(job: Job, place: JobContext) -> list[str]:
    """Write the diffs into the work tree, and return what deserves the reviewer's eye."""
    repository, item, inputs = place.repository, place.state.item(job.subject), inputs_folder(place.tree)
    (inputs / "change.diff").write_bytes(_shown(repository, item.commits))
    (inputs / "since-last-review.diff").write_bytes(_shown(repository, item.commits[item.reviewed_commits :]))
    feature, app = place.state.features.get(job.subject), app_at(repository, job.commit)
    base = place.state.base_commit
    found = [seen for path in item.files for seen in _in_file(repository, base, job.commit, path, feature)]
    if app and (scope := app.features.get(job.subject)):
        found += _in_scope(repository, job.commit, scope)
    return found[:MAX_OBSERVATIONS]


def _shown(repository: Repository, commits: list[str]) -> bytes:
    present = [commit for commit in commits if repository.has(commit)]
    return repository.run("show", "--format=# %B", "--first-parent", *present).data if present else b""


def _in_file(repository: Repository, base: str, commit: str, path: str, feature: Feature | None) -> Iterator[str]:
    if LOCK_FILE.search(path) or (feature and is_test_of(feature, path)):
        return
    old, text = ((repository.read(each, path) or b"").decode("utf-8", errors="replace") for each in (base, commit))
    for address in Counter(OUTSIDE_ADDRESS.findall(text)) - Counter(OUTSIDE_ADDRESS.findall(old)):
        yield f"{path} names the outside address {address}."
    if path.endswith(PAGE_ENDINGS) and not (feature and feature.crawled):
        yield from (f"{path}:{line} has a control with no data-testid." for line in unmarked_controls(text))


def unmarked_controls(page: str) -> list[int]:
    return [page.count("\n", 0, tag.start()) + 1 for tag in CONTROL_TAG.finditer(page) if "data-testid" not in tag[0]]


def _in_scope(repository: Repository, commit: str, scope: Scope) -> Iterator[str]:
    def is_written(word: str) -> bool:
        hits = repository.run("grep", "-lzF", "-e", word, commit, allow=(1,)).names
        return any(not re.match(rf"\w+:({DOCUMENTS}/|ciharness\.app\.yml)|.*\.(test|spec)\.", hit) for hit in hits)

    yield from (
        f"The scope's control {d.testid} is in no source file." for d in scope.controls if not is_written(d.testid)
    )
    yield from (f"The scope's route {route} is in no source file." for route in scope.routes if not is_written(route))
