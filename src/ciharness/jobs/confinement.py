"""What a job's sandbox holds."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from ciharness.database.scratch import lend_database
from ciharness.jobs.context import JobContext
from ciharness.jobs.layout import app_at
from ciharness.model.job import WRITING_ROLES, Job
from ciharness.sandbox.choice import Workplace, sandbox_for


@contextmanager
def confined(job: Job, place: JobContext, start: str) -> Iterator[None]:
    """A role that only reads has no cache or database, and a home in which no other job has been."""
    reads_only = job.role and job.stage not in WRITING_ROLES
    workplace = None if reads_only else Workplace(place.tree, "agent" if job.role else "check")
    private = [place.repository.folder, place.results, *place.private, *filter(None, [place.root])]
    with ExitStack() as stack:
        sandbox = stack.enter_context(sandbox_for(place.policy, place.root or place.tree, workplace, private))
        if sandbox.confines and job.stage in WRITING_ROLES:
            app = app_at(place.repository, start)
            stack.enter_context(
                lend_database(app.database.engine if app and app.database else place.state.stack.database)
            )
        yield
