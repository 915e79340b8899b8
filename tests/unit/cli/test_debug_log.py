import os
import subprocess
import sys

import pytest

KEY = "dummy-model-key-0123456789"
APP = f"""\
frontend: {{run: "true"}}
tests:
  backend: {{run: "true {KEY} postgresql://admin:hunter2@db/app"}}
"""


def run(folder, *words, **env):
    (folder / "ciharness.app.yml").write_text(APP, encoding="utf-8")
    env = {**os.environ, "RUNNER_DEBUG": "", "ANTHROPIC_API_KEY": KEY, **env}
    command = [sys.executable, "-P", "-m", "ciharness", *words]
    return subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True).stderr


@pytest.mark.parametrize(
    ("words", "env"),
    [(["--verbose", "test"], {}), (["test", "--verbose"], {}), (["test"], {"RUNNER_DEBUG": "1"})],
)
def test_the_debug_log_shows_each_subprocess_without_secrets(tmp_path, words, env):
    log = run(tmp_path, *words, "backend", **env)
    assert "true [redacted] postgresql://[redacted]@db/app" in log and "ended with status 0" in log
    assert KEY not in log and "hunter2" not in log


def test_there_is_no_debug_log_unless_it_is_asked_for(tmp_path):
    assert run(tmp_path, "test", "backend") == ""
