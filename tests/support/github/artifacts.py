"""The runner's side of artifacts, which is no part of the public API and needs no scope."""

import re

from tests.support.github import views
from tests.support.github.refusal import Refusal, found
from tests.support.github.routing import Answer
from tests.support.github.state import Artifact


def store(hub, run_id, name, archive, *, days=90, overwrite=False):
    if not name or re.search(r'["\:<>|*?\r\n\\/]', name):
        raise Refusal(400, f"The artifact name is not valid: {name!r}")
    others = [each for each in hub.artifacts if (each.run_id, each.name) != (run_id, name)]
    if len(others) < len(hub.artifacts) and not overwrite:
        raise Refusal(409, "an artifact with this name already exists on the workflow run")
    hub.artifacts[:] = [*others, Artifact(hub.next_id(), run_id, name, archive, hub.now(), hub.now(days=min(days, 90)))]
    return hub.artifacts[-1]


def serve(hub, request):
    """`/_storage/<artifact id>` is the zip file; `/_storage/runs/<run id>` lists a run's artifacts or adds one."""
    number = int(request.path.rpartition("/")[2])
    if "/runs/" not in request.path:
        return Answer(200, found(next((each for each in hub.artifacts if each.id == number), None)).archive)
    if request.method == "GET":
        return Answer(200, [views.artifact(hub, each) for each in hub.artifacts[::-1] if each.run_id == number])
    options = {"days": int(request.query.get("days") or 0) or 90, "overwrite": request.query.get("overwrite") == "true"}
    return Answer(201, views.artifact(hub, store(hub, number, request.query.get("name"), request.body, **options)))
