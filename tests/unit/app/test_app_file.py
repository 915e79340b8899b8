import re

import pytest
import yaml
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from ciharness.app.config import load_app
from ciharness.errors import BadInput
from ciharness.model.app_file import AppFile
from tests.support.paths import ROOT

APP = """\
database:
  engine: sqlite
backend:
  cwd: backend
  run: python3 server.py
accounts:
  admin: {username: admin, password: 007}
  clerk: {username: clerk, password: no}
features:
  FE-01:
    routes: [/orders, "/orders/:id"]
    shows:
      /orders: [orders.total]
    denies:
      /orders: [clerk]
"""
MANUAL = (ROOT / "docs" / "app-file.md").read_text(encoding="utf-8")


@pytest.fixture
def load(tmp_path):
    for folder in ("backend", "frontend", "sql"):
        (tmp_path / folder).mkdir()
    (tmp_path / "sql" / "accounts.sql").touch()

    def load(text):
        (tmp_path / "app.yml").write_text(text, encoding="utf-8")
        return load_app(tmp_path / "app.yml")

    return load


def test_a_sound_file_loads(load):
    assert [account.password for account in load(APP).accounts.values()] == ["007", "no"]


@pytest.mark.parametrize(
    ("old", "new", "line", "said"),
    [
        ("backend:\n  cwd: backend\n  run: python3 server.py\n", "", 1, "no process"),
        ("  run: python3 server.py\n", "", 3, "`run`: this key is required"),
        ("cwd: backend", "cwd: back", 4, "no folder 'back'"),
        ("cwd: backend", "ready: http://localhost/", 4, "not a path"),
        ("cwd: backend", "keep: [../beside]", 4, "does not lie under"),
        ("cwd: backend", "env: {DATABASE_URL: x}", 4, "the harness sets"),
        ("sqlite", "mysql\n  url: sqlite:///test.db", 3, "not a mysql URL"),
        ("sqlite", "sqlite\n  seed: [none.sql]", 3, "no file"),
        ("sqlite", "sqlite\n  relations: {orders.user: users}", 3, "table.column"),
        ("database:\n  engine: sqlite\n", "", 11, "no database"),
        ("[/orders, ", "[orders, ", 11, "routes[0]"),
        ("[/orders, ", "[/orders，/a, ", 11, "not one path"),
        ("[/orders, ", "[/orders, /orders, ", 11, "twice"),
        ("/orders: [orders", "/order: [orders", 13, "Did you mean `/orders`?"),
        ("orders.total", "total", 13, "table.column"),
        ("[clerk]", "[clark]", 15, "Did you mean `clerk`?"),
        ("[clerk]", "[admin]", 15, "both opens"),
        ("FE-01", "../FE-01", 10, "features.../FE-01"),
    ],
)
def test_parts_that_disagree_are_refused_by_line(load, old, new, line, said):
    with pytest.raises(BadInput, match=rf"app\.yml, line {line}\b") as refusal:
        load(APP.replace(old, new))
    assert said in str(refusal.value)


def test_a_missing_file_points_to_both_ways_on(tmp_path):
    with pytest.raises(BadInput, match=r"--app.*--url"):
        load_app(tmp_path / "none.yml")


def key_names(schema):
    return sorted({name for record in (schema, *schema["$defs"].values()) for name in record["properties"]})


KEYS = key_names(AppFile.model_json_schema())
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5) | st.sampled_from(["/a", "x" * 5000]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=2),
    max_leaves=4,
)


@settings(derandomize=True, database=None, deadline=None, max_examples=150, suppress_health_check=list(HealthCheck))
@given(st.data())
def test_any_value_under_any_key_is_accepted_or_refused_by_line(load, data):
    content = load(APP).model_dump()
    holder = content
    while isinstance(holder[key := data.draw(st.sampled_from(list(holder)))], dict) and holder[key]:
        holder = holder[key]
    holder[key] = data.draw(VALUES)
    try:
        assert load(yaml.safe_dump(content)).version == 1
    except BadInput as refusal:
        assert re.search(r"app\.yml, line \d+", refusal.cause) and refusal.next_step


@pytest.mark.parametrize("example", re.findall(r"```yaml\n(.*?)```", MANUAL, re.DOTALL), ids=lambda text: text[:8])
def test_the_examples_of_the_manual_load(load, example):
    """An example that shows one section is laid over the first, which is whole."""
    whole = re.search(r"```yaml\n(.*?)```", MANUAL, re.DOTALL)[1]
    rest = {key: value for key, value in yaml.safe_load(whole).items() if key not in yaml.safe_load(example)}
    assert load(example + (yaml.safe_dump(rest) if rest else "")).features


def test_the_manual_names_every_key():
    assert [key for key in KEYS if not re.search(rf"[`.]{key}`|\b{key}:", MANUAL)] == []
