"""What a release stored opens whole. Each numbered folder holds that format version's samples, which never change."""

import json
from collections import Counter
from pathlib import Path

import pytest
import yaml

from ciharness.agents.recording import load_recording
from ciharness.agents.replay import Replay
from ciharness.app.config import load_app
from ciharness.engine.store import parse_state
from ciharness.model.answers import ANSWERS
from ciharness.model.app_file import APP_FILE
from ciharness.model.migrations import current_version, migrate
from ciharness.model.policy import Policy
from ciharness.system.yaml_file import read_record

HERE = Path(__file__).parent


def samples(pattern):
    found = sorted(HERE.glob(f"[0-9]*/{pattern}"))
    assert found
    return pytest.mark.parametrize("sample", found, ids=lambda path: str(path.relative_to(HERE)))


def assert_whole(record, stored):
    assert record.model_dump(mode="json", exclude_unset=True) == stored


@samples("state/*.json")
def test_a_state(sample):
    stored = json.loads(sample.read_bytes())
    state = parse_state(sample.read_bytes(), "sample")
    assert state.version == current_version("state")
    assert values_in({**stored, "version": None}) <= values_in({**state.model_dump(mode="json"), "version": None})
    assert_whole(state, migrate("state", stored))


def values_in(data):
    """A migration may move or rename what was stored, and may lose none of it."""
    if isinstance(data, dict | list):
        return sum(map(values_in, data.values() if isinstance(data, dict) else data), Counter())
    return Counter([data])


@samples("policy/*.yml")
def test_a_policy(sample):
    assert_whole(read_record(Policy, sample), yaml.safe_load(sample.read_bytes()))


@samples("app/*.yml")
def test_an_app_file(sample, tmp_path):
    for folder in ("backend", "frontend", "sql"):
        (tmp_path / folder).mkdir()
    (tmp_path / "sql/accounts.sql").touch()
    (tmp_path / APP_FILE).write_bytes(sample.read_bytes())
    assert_whole(load_app(tmp_path / APP_FILE), yaml.safe_load(sample.read_bytes()))


@samples("recording")
def test_a_recording_and_its_answers(sample):
    Replay(sample).check()
    recording = load_recording(sample)
    assert_whole(recording, json.loads((sample / "recording.json").read_bytes()))
    for call in recording.calls:
        assert_whole(ANSWERS[call.role].model_validate(call.answer), call.answer)
