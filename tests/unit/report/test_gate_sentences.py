import pytest

from ciharness.model.verdict import Control, Coverage, Finding, Gap, Verdict
from ciharness.report.gate_report import write_evidence
from ciharness.report.gate_sentences import translate

CLICK = "Click “Go back” (#back)"
FINDING = Finding(
    id="dead-control-1",
    kind="dead-control",
    severity="hard",
    route="/a",
    expected="It opens /b.",
    actual="Nothing happens.",
    steps=["Open /a", CLICK, CLICK, "Press Tab", CLICK],
)


@pytest.mark.parametrize(
    ("english", "chinese"),
    [
        ("The page shows “Nothing happens. {why}”.", "页面显示“Nothing happens. {why}”。"),
        ("the app refused: it failed", "应用拒绝了操作：it failed"),
        ("The route turns the account away: Go back", "该路由拒绝此账号访问：Go back"),
        ("“Save” was not driven: it is covered by div.mask.", "未操作“Save”：它被 div.mask 遮挡。"),
        ("POST /a answered 200, and orders did not change.", "POST /a 返回 200，orders 表没有变化。"),
        ("POST /a answered 200, but the database did not change.", "POST /a 返回 200，但数据库没有变化。"),
        ("GET /a answered 500\nThe back end's log ends:\nBoom", "GET /a 返回 500\n后端日志的末尾：\nBoom"),
        ("sent GET /a, download, the text changed", "发出了 GET /a，开始了下载，文字变了"),
        (
            "Missing from the database after the save: “No. 1” (#n) = 5. The request carried it.",
            "保存后数据库中缺少：“No. 1” (#n) = 5。请求带上了这些内容。",
        ),
    ],
)
def test_the_gates_words_are_translated_and_the_apps_are_not(english, chinese):
    assert translate(english, "zh") == chinese
    assert translate(english, "en") == english


@pytest.mark.parametrize("text", ["", "A new sentence.", "Nobody answered today", "Click here", "alert, and more"])
def test_an_unknown_sentence_stays(text):
    assert translate(text, "zh") == text


def test_text_that_nests_or_nearly_matches_without_end_is_no_trouble():
    nearly = "The server sent the row whose a is " + "“ is ” was not driven: " * 5000
    assert translate(nearly, "zh") == nearly
    assert translate("it has no " * 5000, "zh").startswith("找不到找不到")


def test_the_reports_are_translated_and_the_verdict_is_not(tmp_path):
    thrown = FINDING.model_copy(update={"kind": "js-error", "actual": "it failed"})
    verdict = Verdict(
        feature="FE-01",
        status="red",
        findings=[FINDING, thrown],
        controls=[Control(route="/a", selector="#b", name="b", verdict="alive", detail="changed the list")],
        coverage=Coverage(gaps=[Gap(id="gap-1", route="/a", reason="The route did not load.")]),
    )
    write_evidence(verdict, tmp_path, "zh")
    for name in ("report.md", "report.html"):
        report = (tmp_path / name).read_text(encoding="utf-8")
        for words in ("应打开 /b。", "没有任何反应。", "，共 2 次", "改变了列表", "该路由未能加载。", "it failed"):
            assert words in report
    assert Verdict.model_validate_json((tmp_path / "verdict.json").read_bytes()) == verdict
