from concurrent.futures import ThreadPoolExecutor

import pytest

from ciharness.agents.call import ask
from ciharness.agents.choice import choose_agent
from ciharness.agents.recording import load_recording, record, start_recording
from ciharness.errors import BadInput
from ciharness.model.agent_call import Usage
from ciharness.model.policy import Policy, Stack
from tests.support.agent_calls import APPROVAL, git, make_call, make_tree

FILES = {"页面 one.txt": b"a \r\nb\r\n", "logo.png": bytes(range(256)), ".gitignore": b"node_modules\n"}
REJECTION = {"verdict": "request-changes"}
FIRST_FORMAT = """{"version": 1, "requirement": "待办清单",
 "stack": {"backend": "fastapi", "frontend": "react", "database": "sqlite"},
 "calls": [{"role": "develop", "subject": "FE-01", "answer": {"verdict": "approve"}, "patch": null}]}"""


@pytest.fixture
def folder(tmp_path):
    source, folder = make_tree(tmp_path / "source"), tmp_path / "录制"
    for name, data in FILES.items():
        (source / name).write_bytes(data)
    git(source, "mv", "README.md", "ABOUT.md")
    git(source, "add", ".")
    start_recording(folder, "待办清单", Stack(backend="fastapi"))
    record(folder, "develop", "FE-01", APPROVAL, git(source, "diff", "--cached", "--binary"))
    record(folder, "review", "FE-01", REJECTION, b"")
    record(folder, "review", "FE-02", REJECTION, b"")
    record(folder, "review", "FE-01", APPROVAL, b"")
    return folder


@pytest.fixture
def agent(folder):
    return choose_agent(Policy(agent="replay", recording=folder.name), folder.parent)


def test_a_patch_replaces_uncommitted_files_and_spares_ignored_ones(agent, tmp_path):
    call = make_call(tmp_path)
    (call.tree / "node_modules").mkdir()
    for name in (".gitignore", "README.md", "starter.txt", "node_modules/kept"):
        (call.tree / name).write_bytes(b"node_modules\n")
    agent.check()
    reply = ask(agent, call)
    assert (reply.answer, reply.usage) == (APPROVAL, Usage(cost_usd=0, tokens=0))
    assert {path.name for path in call.tree.iterdir()} == {*FILES, "ABOUT.md", "node_modules", ".git"}
    assert {name: (call.tree / name).read_bytes() for name in FILES} == FILES


def test_calls_are_counted_for_each_role_and_subject(agent, tmp_path):
    (make_tree(tmp_path) / "untouched").touch()
    replies = [ask(agent, make_call(tmp_path, role="review", number=number)) for number in (2, 1, 3)]
    assert [reply.answer for reply in replies] == [APPROVAL, REJECTION, None]
    assert replies[2].failure.detail == "The build needs call 3 of `review FE-01`, but the recording has 2."
    assert (make_tree(tmp_path) / "untouched").exists()


def test_a_recorded_answer_is_checked_like_any_other(agent, folder, tmp_path):
    record(folder, "planner", "", {"passes": True}, b"")
    assert ask(agent, make_call(tmp_path, role="planner", subject="")).failure.kind == "bad-answer"


def test_a_patch_that_does_not_apply_is_named(agent, tmp_path):
    call = make_call(tmp_path)
    git(call.tree, "rm", "README.md")
    git(call.tree, "commit", "-m", "Diverge")
    assert "001-develop-FE-01.patch does not apply" in ask(agent, call).failure.detail


def test_a_repository_that_surrounds_the_tree_is_not_cleaned(agent, tmp_path):
    outer = make_tree(tmp_path)
    (outer / "inner").mkdir()
    (outer / "README.md").write_bytes(b"uncommitted")
    assert ask(agent, make_call(tmp_path, tree=outer / "inner")).failure.kind == "crashed"
    assert (outer / "README.md").read_bytes() == b"uncommitted"


def test_a_resumed_build_adds_to_its_recording_and_another_build_is_refused(folder):
    start_recording(folder, "待办清单", Stack(backend="fastapi"))
    with pytest.raises(BadInput, match="another build"):
        start_recording(folder, "A shop", Stack(backend="fastapi"))
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda number: record(folder, "fix", f"FE-{number}", {}, b"patch"), range(12)))
    assert (len(load_recording(folder).calls), len(list(folder.glob("*.patch")))) == (16, 13)


def test_a_patch_with_a_secret_is_not_recorded(folder, monkeypatch):
    monkeypatch.setenv("GH_TOKEN", "dummy-token-0123456789")
    with pytest.raises(BadInput, match="holds a key"):
        record(folder, "fix", "FE-01", {}, b"+dummy-token-0123456789")
    assert len(load_recording(folder).calls) == 4


@pytest.mark.parametrize("start", ["", "\ufeff"])
def test_the_first_format_still_opens(tmp_path, start):
    (tmp_path / "recording.json").write_text(start + FIRST_FORMAT, encoding="utf-8")
    recording = load_recording(tmp_path)
    assert (recording.requirement, recording.stack.backend, len(recording.calls)) == ("待办清单", "fastapi", 1)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (None, "Cannot read"),
        (FIRST_FORMAT[:50], "damaged"),
        (FIRST_FORMAT.replace('"version": 1', '"new_key": 0, "version": 2'), "another version"),
        (FIRST_FORMAT.replace("null", '"../outside.patch"'), r"calls\.0\.patch"),
        (FIRST_FORMAT.replace("null", '"lost.patch"'), "lacks lost.patch"),
    ],
    ids=["missing", "cut-off", "newer", "patch-outside", "patch-lost"],
)
def test_check_names_what_is_wrong_with_a_recording(tmp_path, text, cause):
    if text:
        (tmp_path / "recording.json").write_text(text, encoding="utf-8")
    with pytest.raises(BadInput, match=cause):
        choose_agent(Policy(agent="replay", recording="."), tmp_path).check()
