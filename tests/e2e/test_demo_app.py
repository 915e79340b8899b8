"""The app that the demo's recording builds, gated as it is and with a wrong write."""

import subprocess

import pytest

from ciharness.agents.recording import DEMO_RECORDING, load_recording
from ciharness.app.config import load_app
from ciharness.gate.run import gate_app
from ciharness.model.app_file import APP_FILE, Scope
from tests.support.starter_app import replace

pytestmark = pytest.mark.long


def test_a_delete_that_empties_the_table_ends_red(tmp_path):
    root = tmp_path / "app"
    subprocess.run(["git", "init", "-q", root], check=True)
    for call in load_recording().calls:
        if call.patch:
            subprocess.run(["git", "apply", "--whitespace=nowarn", DEMO_RECORDING / call.patch], cwd=root, check=True)
    scope = Scope(routes=["/"], shows={"/": ["todos.title"]})
    app = load_app(root / APP_FILE).model_copy(update={"features": {"FE-01": scope}, "scenarios": None})

    (sound,) = gate_app(app, root, ["FE-01"], tmp_path / "sound")
    assert (sound.status, sound.findings) == ("green", []), (sound.env_error, sound.blocking_gaps)

    replace(root / "backend/app/routers/todos.py", "db.delete(find_todo(db, id))", "db.query(Todo).delete()")
    (broken,) = gate_app(app, root, ["FE-01"], tmp_path / "broken")
    assert broken.status == "red"
    assert {finding.kind for finding in broken.hard_findings} == {"wrong-write"}
    assert all("delete" in finding.selector for finding in broken.hard_findings)
