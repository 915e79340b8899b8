import os
import signal

import pytest

from ciharness.system.secrets import GITHUB_TOKEN_VARIABLES, MODEL_KEY_VARIABLES

# A shell starts a background job with Ctrl-C ignored, and the commands under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
# Or each test's repository would download its packages anew.
os.environ["CIHARNESS_CACHE_KEY"] = "tests"


@pytest.fixture(autouse=True)
def no_real_keys(monkeypatch):
    for name in (*MODEL_KEY_VARIABLES, *GITHUB_TOKEN_VARIABLES, "ANTHROPIC_BASE_URL", "OPENAI_BASE_URL"):
        monkeypatch.delenv(name, raising=False)
