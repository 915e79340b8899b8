import json

from ciharness.messages import message
from ciharness.model.verdict import Control, Coverage, Finding, Gap, Verdict
from ciharness.report.gate_report import write_evidence

CLICK = message("browser.step.click", control=message("browser.step.control", label="Go back", selector="#back"))
FINDING = Finding(
    id="dead-control-1",
    kind="dead-control",
    severity="hard",
    route="/a",
    expected=message("link.opens", page="/b"),
    actual=message("explore.nothing"),
    steps=[message("browser.step.open", page="/a"), CLICK, CLICK],
)


def test_the_reports_are_translated_but_neither_the_verdict_nor_the_app_s_words(tmp_path):
    thrown = FINDING.model_copy(update={"kind": "js-error", "actual": "it stayed disabled"})
    verdict = Verdict(
        feature="FE-01",
        status="red",
        findings=[FINDING, thrown],
        controls=[Control(route="/a", selector="#b", name="b", verdict="alive", detail=message("effect.text"))],
        coverage=Coverage(gaps=[Gap(id="gap-1", route="/a", reason=message("explore.gap.withheld"))]),
    )
    write_evidence(verdict, tmp_path, "zh")
    for name in ("report.md", "report.html"):
        report = (tmp_path / name).read_text(encoding="utf-8")
        for words in ("应打开 /b。", "没有任何反应。", "点击“Go back”", "，共 2 次", "文字变了", "写入请求已被拦下"):
            assert words in report
        assert "it stayed disabled" in report
    stored = (tmp_path / "verdict.json").read_bytes()
    assert json.loads(stored)["findings"][0]["actual"] == "Nothing happens."
    assert Verdict.model_validate_json(stored).findings[0] == FINDING
