import time

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from ciharness.errors import BadInput
from ciharness.model.app_file import AppFile
from ciharness.model.policy import Policy
from ciharness.system.yaml_file import MAX_BYTES, parse_record, read_record, read_text

POLICY = """\
version: 1
model: 1.10
parallel: 2
approve_plan: yes
reviewers: [no, 007, on]
conventions:
  all: |
    用中文写注释

    Keep it short.
budgets:
  cost_usd: 12.50
"""
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)


def policy(text):
    return parse_record(Policy, text if isinstance(text, bytes) else text.encode(), "policy.yml")


def test_the_field_decides_what_a_value_means():
    loaded = policy(POLICY)
    assert (loaded.model, loaded.reviewers) == ("1.10", ["no", "007", "on"])
    assert (loaded.parallel, loaded.approve_plan, loaded.budgets.cost_usd) == (2, True, 12.5)
    assert policy("parallel: 010").parallel == 10


def test_a_value_that_may_be_text_or_number_is_a_number_only_if_nothing_is_lost():
    text = b"database: {engine: sqlite, values: {a.b: [no, 007, 1.10, 12:30, 2024-01-01, 7, 1.5, true, '7']}}"
    values = parse_record(AppFile, text, "app").database.values["a.b"]
    assert repr(values) == repr(["no", "007", "1.10", "12:30", "2024-01-01", 7, 1.5, True, "7"])


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + POLICY,
        POLICY.replace("\n", "\r\n"),
        POLICY.replace("\n", "\r"),
        POLICY.replace("\n", " \t\n"),
        "\n\n---\n" + POLICY + "\n\n",
        POLICY.rstrip(),
        POLICY.replace(" ", "\xa0"),
    ],
    ids=["bom", "crlf", "cr", "trailing-space", "blank-lines", "no-last-newline", "no-break-spaces"],
)
def test_a_file_as_people_save_it_reads_as_a_clean_one(saved):
    assert policy(saved) == policy(POLICY)


@pytest.mark.parametrize("text", ["# all defaults\n", "---\n# none\n", "budgets:\n  # runs: 3\nreviewers:\nmodel:\n"])
def test_what_is_commented_out_takes_its_default(text):
    assert policy(text) == Policy()


def test_anchors_and_merges_work():
    text = b"backend: &b {run: x, cwd: api}\nfrontend:\n  <<: *b\n  cwd: web\n"
    frontend = parse_record(AppFile, text, "app").frontend
    assert (frontend.run, frontend.cwd) == ("x", "web")


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("agent: claude\nbudgets:\n  cost: 3", ["line 3, key `budgets.cost`", "Did you mean `cost_usd`?"]),
        ("models:\n  planer: big", ["line 2, key `models.planer`", "Did you mean `planner`?"]),
        ("stack:\n  database: postgresql", ["line 2, key `stack.database`", "Did you mean `postgres`?"]),
        ("model: a\nparallel: 1\nmodel: b", ["line 3, key `model`", "twice, first on line 1"]),
        ("\nparallel: true", ["line 2, key `parallel`", "integer"]),
        ("budgets: {cost_usd: '1,000'}", ["budgets.cost_usd", "'1,000'"]),
        ("agent_timeout: inf", ["finite"]),
        ("budgets:\n  cost_usd:", ["line 2", "a value is needed"]),
        ("runner: #big", ["a value is needed", "quotes"]),
        ("reviewers: alice", ["expected a list"]),
        ("reviewers:\n  - a\n  - b: c", ["line 3, key `reviewers[1]`"]),
        ("model: !secret", ["line 1", "tag"]),
        ('model: "\\0"', ["not a character"]),
        ('model: "\\UFFFFFFFF"', ["not valid YAML"]),
        ("stack:\n\tbackend: x", ["line 2", "tabs"]),
        ("model: a\n---\nmodel: b", ["line 2", "another document"]),
        ("model：a", ["expected `key: value`"]),
        ("a: 1\n\x1b", ["line 2", "control character"]),
        ("```yaml\nmodel: a\n```", ["Remove the ``` lines"]),
        (" \n", ["empty"]),
        ("a: 1\nmodel: 模型".encode("gbk"), ["line 2", "not UTF-8"]),
        ("model: a".encode("utf-16"), ["not UTF-8"]),
        pytest.param("#" * (MAX_BYTES + 1), ["limit"], id="size"),
        pytest.param("[" * 5000, ["20 levels"], id="depth"),
        ("reviewers: &a [*a]", ["aliases"]),
        ("stack: &a {<<: *a}", ["aliases"]),
    ],
)
def test_a_wrong_file_is_refused_with_its_place_and_cause(text, said):
    with pytest.raises(BadInput) as refusal:
        policy(text)
    assert str(refusal.value).startswith("policy.yml") and refusal.value.next_step
    for words in said:
        assert words in str(refusal.value)


def test_an_alias_bomb_is_refused_before_it_expands():
    levels = ["&a0 [x, x]", *(f"&a{n} [{', '.join([f'*a{n - 1}'] * 30)}]" for n in range(1, 12))]
    began = time.process_time()
    with pytest.raises(BadInput, match="50,000 values"):
        policy(f"reviewers: [{', '.join(levels)}]")
    assert time.process_time() - began < 30  # expanding it would take centuries


def test_files_are_read_within_a_limit(tmp_path):
    path = tmp_path / "需求 1.md"
    path.write_bytes("\ufeff订单\r\n列表".encode())
    assert read_text(path, limit=100) == "订单\n列表"
    with pytest.raises(BadInput, match="over the limit of 5 bytes"):
        read_text(path, limit=5)
    for unreadable in (tmp_path, tmp_path / "missing.yml"):
        with pytest.raises(BadInput, match="cannot be read"):
            read_record(Policy, unreadable)


PIECES = [*Policy.model_fields, *"\n\t:-[]{},#|>?'\"%\\", ": ", "\n  ", "&a ", "*a", "<<", "!!", "~", "1e999", "\x85"]


@seeded
@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join), st.integers(0, len(POLICY)), st.binary(max_size=2))
def test_any_damage_is_accepted_or_refused_by_name(insert, place, noise):
    for damage in (insert.encode(), noise):
        try:
            assert isinstance(policy(POLICY[:place].encode() + damage + POLICY[place:].encode()), Policy)
        except BadInput as refusal:
            assert refusal.cause.startswith("policy.yml") and refusal.next_step


@seeded
@given(st.text() | st.sampled_from(["no", "null", "~", "1.10", "0x1f", "1e3", "a \n b \n", "<<", "="]))
def test_text_that_yaml_wrote_comes_back_unchanged(text):
    if "\0" not in text:
        assert policy(yaml.safe_dump({"runner": text})).runner == text
