"""One build is played once, and kept at several moments. Each test goes on from a copy of one of them."""

from contextlib import ExitStack

import pytest

from ciharness.flow.schedule import next_jobs
from tests.support.github.pipeline import Pipeline, fork, repository
from tests.support.scripted import Script, dead_control, task, verdict


def one_page():
    return Script(tasks=[task("FE-01")])


def next_stage(pipeline, stage):
    return lambda: any(job.stage == stage for job in next_jobs(pipeline.state()))


def story(pipeline):
    """Yields the name of each moment as it is reached. The issue is 1, and the pull request 2."""
    github = pipeline.github
    github.person("alice").open_issue("[ciharness] Notes", "Keep notes.")
    pipeline.settle(until=pipeline.state, waves=0)
    yield "started"
    pipeline.settle(until=next_stage(pipeline, "gate"))
    yield "before the gate"
    pipeline.script.on(
        "gate", "FE-01", verdicts=[verdict("FE-01", dead_control(), dead_control(testid="save", file=None))]
    )
    pipeline.settle()
    github.advance(hours=1)
    yield "halted"
    github.person("rita").review(2, "APPROVE")
    pipeline.settle(until=next_stage(pipeline, "acceptance"))
    yield "before acceptance"
    pipeline.settle()
    yield "done"


@pytest.fixture(scope="session")
def moments(tmp_path_factory):
    folder, kept = tmp_path_factory.mktemp("story"), {}
    with repository(folder) as github:
        told = story(Pipeline(github, folder, one_page()))

        def reach(moment):
            while moment not in kept:
                name = next(told)
                kept[name] = fork(github, tmp_path_factory.mktemp("moment"))
            return kept[moment]

        yield reach


@pytest.fixture
def at(moments, tmp_path_factory):
    """`at("halted")` gives the stand-in and its pipeline at that moment."""
    with ExitStack() as stack:

        def go_to(moment):
            folder = tmp_path_factory.mktemp("github")
            github = stack.enter_context(fork(moments(moment), folder))
            for comment in github.pulls[2].comments:
                comment.body = comment.body.replace(moments(moment).url, github.url)
            return github, Pipeline(github, folder, one_page())

        yield go_to


@pytest.fixture
def new(tmp_path):
    """`new(policy)` gives a repository that was just set up, and its pipeline."""
    with ExitStack() as stack:

        def set_up(*arguments, **options):
            github = stack.enter_context(repository(tmp_path, *arguments, **options))
            return github, Pipeline(github, tmp_path, one_page())

        yield set_up
