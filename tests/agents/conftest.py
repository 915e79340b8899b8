import os

import pytest

from ciharness.system.secrets import GITHUB_TOKEN_VARIABLES, MODEL_KEY_VARIABLES


@pytest.fixture(autouse=True)
def no_real_keys(monkeypatch):
    for name in (*MODEL_KEY_VARIABLES, *GITHUB_TOKEN_VARIABLES, "ANTHROPIC_BASE_URL", "OPENAI_BASE_URL"):
        if name in os.environ:
            monkeypatch.delenv(name)
