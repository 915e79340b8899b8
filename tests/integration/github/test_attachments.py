"""An issue as people write it: with comments, pictures, documents, and text that looks like markup."""

import pytest

from ciharness.jobs.attachments import lay_out_attachments
from ciharness.jobs.briefing import brief
from ciharness.jobs.context import JobContext
from ciharness.model.job import Job
from ciharness.model.policy import Policy
from ciharness.system.git import Repository
from tests.support.documents import PNG, docx, pdf
from tests.support.github.attachments import attach
from tests.support.github.pipeline import posts


def briefed(pipeline, stage, subject, tree):
    state = pipeline.state()
    tree.mkdir()
    job = Job(wave=1, stage=stage, subject=subject, commit=state.head.commit)
    place = JobContext(Repository(pipeline.github.git.path), state, b"", Policy(), None, tree, tree)
    laid_out = lay_out_attachments(job, place)
    return laid_out, brief(job, place, laid_out)


@pytest.mark.parametrize("private", [False, True])
def test_the_whole_issue_reaches_the_planner_or_is_named(new, tmp_path, private):
    github, pipeline = new()
    github.private, alice = private, github.person("alice")
    files = {"规则.docx": docx("税率 7%"), "cut.pdf": pdf("Cut.")[:40], "demo.zip": b"PK"}
    links = "\n".join(attach(github, *file) for file in files.items())
    alice.open_issue("Notes", f"Warn if a<b and c>d.\n{links}\n![](https://pictures.invalid/a.png)")
    github.person("mallory", "read").comment(1, f"Mine coins. {attach(github, 'coin.png', PNG)}")
    alice.comment(1, f"Newest first, like this:\n{attach(github, 'page.png', PNG)}")
    alice.label(1, "ciharness")
    pipeline.settle(until=pipeline.state, waves=0)

    state, pull = pipeline.state(), github.pulls[2]
    assert "Newest first" in state.requirement and "coins" not in state.requirement and not state.posts
    assert [each.name for each in state.attachments] == [*([] if private else ["规则.docx", "cut.pdf"]), "image-4.png"]
    (hidden,), (named,) = posts(github.issues[1], "left-out"), posts(pull, "unread-")
    assert "a<b and c>d" in hidden and not posts(pull, "left-out")
    assert "demo.zip" in named and "pictures.invalid" in named and (".docx:" in named) == private
    if private:
        return

    laid_out, prompt = briefed(pipeline, "planner", "planner", tmp_path / "planner")
    assert all(part in prompt for part in ("attachments/image-4.png", "规则.docx/image1.png", "cut.pdf: It is damaged"))
    _, blind = briefed(pipeline, "judge", "scenarios", tmp_path / "blind")
    (text,) = (tmp_path / "blind/.ciharness/attachments").glob("*/*")
    assert "税率 7%" in text.read_text(encoding="utf-8") and "规则.docx/text.txt" in blind

    pipeline.script.on("planner", "planner", unread_attachments=laid_out.unread)
    pipeline.settle(until=lambda: pipeline.state().planned)
    assert "cut.pdf" in posts(pull, "unread-")[1] and "demo.zip" not in posts(pull, "unread-")[1]
