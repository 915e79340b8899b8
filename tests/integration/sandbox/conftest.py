import pytest


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """A user's home with a secret in it."""
    home = tmp_path / "家 home"
    home.mkdir()
    (home / "secret.txt").write_text("dummy-home-secret\n", encoding="utf-8")
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.delenv("XDG_CACHE_HOME", raising=False)
    return home
