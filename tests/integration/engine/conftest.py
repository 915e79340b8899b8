import pytest

from tests.support.git_build import GitBuild, UserRepository
from tests.support.scripted import task


@pytest.fixture
def repository(tmp_path):
    return UserRepository.create(tmp_path / "app")


@pytest.fixture(scope="session")
def checkpoints(tmp_path_factory):
    return {"folder": tmp_path_factory.mktemp("checkpoints")}


@pytest.fixture
def build_at(checkpoints, tmp_path):
    """A copy of one scripted build, stopped where it has claimed a job, or done for None."""

    def at(job):
        stops = [("develop", "REQ-01"), ("verify", "REQ-01"), ("review", "REQ-01"), ("develop", "FE-01")]
        stops += [("gate", "FE-01"), ("acceptance", "sprint"), None]
        folder = checkpoints["folder"]
        if "build" not in checkpoints:
            checkpoints["build"] = GitBuild.create(folder / "app").begin([task("REQ-01"), task("FE-01", "REQ-01")])
        for number, stop in enumerate(stops[: stops.index(job) + 1]):
            if stop not in checkpoints:
                checkpoints[stop] = checkpoints["build"].play(stop).copy(folder / str(number))
        return checkpoints[job].copy(tmp_path / "app")

    return at
