"""Whatever a result folder holds, reading it gives the job's own result or a failure."""

import json

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from ciharness.jobs.results import MAX_PATCH_BYTES, MAX_RESULT_BYTES, JobOutput, read_result, write_result
from ciharness.model.job import PATCH_FILE, RESULT_FILE, Job, Result
from tests.support.pure_build import PureBuild
from tests.support.scripted import dead_control, passing, verdict

JOB = Job(wave=3, stage="gate", subject="FE-01", commit="c" * 40)
WHOLE = Result(job=JOB.id, commit=JOB.commit, verdicts=[verdict("FE-01", dead_control())], tests=passing("FE-01"))

quick = settings(max_examples=100, database=None, deadline=None)
scalars = st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(), max_size=8)
values = st.recursive(
    scalars, lambda inner: st.lists(inner) | st.dictionaries(st.text(max_size=5), inner), max_leaves=5
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("result")


def read(folder, data, job=JOB):
    (folder / RESULT_FILE).write_bytes(data)
    return read_result(folder, job).result


def places(node):
    for key in list(node) if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else []:
        yield node, key
        yield from places(node[key])


@seed(1)
@quick
@given(text=st.text(), patch=st.binary())
def test_what_is_written_is_read_back(tmp_path_factory, text, patch):
    folder, output = tmp_path_factory.mktemp("job"), JobOutput(WHOLE.model_copy(update={"problems": [text]}), patch)
    write_result(folder, output)
    assert read_result(folder, JOB) == output


@seed(1)
@quick
@given(
    data=st.binary()
    | st.integers(0, len(WHOLE.model_dump_json()) - 1).map(lambda n: WHOLE.model_dump_json()[:n].encode())
)
def test_noise_or_a_cut_off_result_is_a_failure(folder, data):
    assert read(folder, data).failure.kind == "bad-result"


@pytest.fixture(scope="module")
def at_the_gate():
    build = PureBuild().run(until=("gate", "FE-01"))
    return build, build.state


@seed(1)
@quick
@given(place=st.integers(0, 999), value=values)
def test_no_single_changed_value_crashes_the_flow_or_turns_red_into_done(folder, at_the_gate, place, value):
    build, build.state = at_the_gate
    job = build.state.claim.jobs[0]
    data = WHOLE.model_dump() | {"job": job.id, "commit": job.commit}
    every = list(places(data))
    node, key = every[place % len(every)]
    node[key] = value
    build.deliver([(job, read(folder, json.dumps(data).encode(), job), {})])
    assert not build.state.features["FE-01"].done
    assert type(build.state).model_validate_json(build.state.model_dump_json()) == build.state


@pytest.mark.parametrize("change", [{"job": "FE-01-behavior-r1-a1-w2"}, {"commit": "d" * 40}])
def test_the_result_of_another_job_or_commit_is_a_failure(tmp_path, change):
    assert "another job" in read(tmp_path, WHOLE.model_copy(update=change).model_dump_json().encode()).failure.detail


def test_endless_nesting_is_a_failure(tmp_path):
    assert read(tmp_path, b'{"answer": {"a": ' + b"[" * 100_000).failure.kind == "bad-result"


@pytest.mark.parametrize(("name", "limit"), [(RESULT_FILE, MAX_RESULT_BYTES), (PATCH_FILE, MAX_PATCH_BYTES)])
def test_a_file_past_its_limit_or_a_link_is_not_read(tmp_path, name, limit):
    folder = tmp_path / "job"
    write_result(folder, JobOutput(WHOLE, b"patch"))
    with (folder / name).open("ab") as file:
        file.truncate(limit + 1)
    assert "larger than" in read_result(folder, JOB).result.failure.detail
    (folder / name).rename(tmp_path / name)
    (folder / name).symlink_to(tmp_path / name)
    assert "not a plain file" in read_result(folder, JOB).result.failure.detail


def test_a_file_in_the_folders_place_is_no_result(tmp_path):
    (tmp_path / "job").touch()
    assert read_result(tmp_path / "job", JOB).result.failure.detail == "The job left no result."
