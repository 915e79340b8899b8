import re
import subprocess
from typing import get_args

import pytest
from markdown_it import MarkdownIt

from ciharness.errors import BadInput, EnvErrorKind
from ciharness.messages import catalogue
from ciharness.model.verdict import Control, Coverage, EnvError, Finding, Gap, HardKind, SoftKind, Verdict
from ciharness.report import gate_report
from ciharness.report.gate_report import clear_evidence, write_evidence

EVIL = '"><script>alert(1)</script> | @octocat <!-- marker -->\n```\n<script>'


def verdict_with(text, screenshot="shot.png"):
    texts = dict.fromkeys(("route", "selector", "name", "file"), text)
    finding = Finding(
        id="dead-control-1", kind="dead-control", severity="hard", expected=text, actual=text, line=41, **texts
    )
    return Verdict(
        feature="FE-01",
        status="red",
        findings=[finding.model_copy(update={"steps": [text, "Click Export"], "screenshot": screenshot})],
        controls=[
            Control(verdict="dead", detail=text, **texts),
            Control(verdict="not-driven", route="/", selector="#upload", name="Upload"),
        ],
        coverage=Coverage(gaps=[Gap(id="gap-7", reason=text, route=text, selector=text, blocking=True)]),
        env_error=EnvError(kind="build-failed", detail=text, root_cause_path=text),
        screenshots={text: screenshot},
    )


def written(verdict, folder, language="en"):
    write_evidence(verdict, folder, language)
    return [(folder / name).read_text(encoding="utf-8") for name in ("report.html", "report.md", "verdict.json")]


@pytest.mark.parametrize(("language", "status"), [("en", "Red"), ("zh", "未通过")])
def test_the_reports_hold_everything_and_the_page_needs_nothing_else(tmp_path, language, status):
    (tmp_path / "shot.png").write_bytes(b"picture")
    (tmp_path / "trace.zip").touch()
    verdict = verdict_with("订单")
    page, summary, stored = written(verdict, tmp_path, language)
    assert Verdict.model_validate_json(stored) == verdict
    for words in (status, "dead-control-1", "订单:41", "Click Export", "gap-7", "Upload", "build-failed"):
        assert words in page and words in summary
    addresses = set(re.findall(r'(?:src|href)="([^"]*)"', page))
    assert addresses == {"data:image/png;base64,cGljdHVyZQ==", "./verdict.json", "./trace.zip"}


def test_text_from_the_app_stays_text(tmp_path):
    page, summary, _ = written(verdict_with(EVIL + "\ud83d"), tmp_path)
    assert "<script" not in page and "&lt;script&gt;" in page
    assert "<script" not in MarkdownIt("commonmark").enable("table").render(summary)
    assert "<!--" not in summary


def test_pictures_come_only_from_the_folder_and_are_linked_beyond_the_limit(tmp_path, monkeypatch):
    (tmp_path / "a b.png").write_bytes(b"picture")
    assert "<img" not in written(verdict_with("x", "../a b.png"), tmp_path / "FE-01")[0]
    monkeypatch.setattr(gate_report, "MAX_EMBEDDED_BYTES", 3)
    assert 'src="./a%20b.png"' in written(verdict_with("x", "a b.png"), tmp_path)[0]


def test_every_kind_has_words():
    words = catalogue("en")["gate"]
    assert set(words["kinds"]) == {*get_args(HardKind), *get_args(SoftKind)}
    assert set(words["errors"]) == set(words["advice"]) == set(get_args(EnvErrorKind))


def test_git_sees_no_evidence_and_all_of_the_users_files(tmp_path):
    subprocess.run(["git", "init", "--quiet", tmp_path], check=True)
    (tmp_path / "main.py").touch()
    clear_evidence(tmp_path, ["app"], others=True)
    write_evidence(Verdict(feature="app", status="green"), tmp_path / "app", "en")
    assert subprocess.check_output(["git", "status", "--porcelain"], cwd=tmp_path) == b"?? main.py\n"


def test_old_evidence_is_cleared_but_nothing_else(tmp_path):
    for feature in ("FE-01", "FE-02"):
        write_evidence(Verdict(feature=feature, status="green"), tmp_path / feature, "en")
    (tmp_path / "app").mkdir()
    (tmp_path / "app" / "main.py").touch()
    with pytest.raises(BadInput, match="not the gate's evidence"):
        clear_evidence(tmp_path, ["FE-01", "app"], others=False)
    assert len(list(tmp_path.glob("*/verdict.json"))) == 2
    clear_evidence(tmp_path, ["FE-01"], others=False)
    assert list(tmp_path.glob("*/verdict.json")) == [tmp_path / "FE-02" / "verdict.json"]
    clear_evidence(tmp_path, ["FE-01"], others=True)
    assert list(tmp_path.glob("*/*.*[ny]")) == [tmp_path / "app" / "main.py"]
    with pytest.raises(BadInput, match="Cannot write"):
        clear_evidence(tmp_path / "app" / "main.py", ["FE-01"], others=False)
