from ciharness.model.proof import Quote
from ciharness.model.scenario_result import ScenarioResult
from ciharness.report.proof import Proof, ShownCriterion, ShownScenario
from ciharness.report.proof_page import proof_page, proof_table
from tests.support.desk import TEN_STEPS, scenario

MARKUP = "<script>x</script> @octocat | [a](b)"


def proof(folder, language="en"):
    (folder / "frame.webp").write_bytes(b"RIFF....WEBP")
    passed = ScenarioResult(id="S-1", status="passed", replay=["frame.webp"])
    failed = ScenarioResult(id="S-2", status="failed", step=5, actual=MARKUP, requests=[MARKUP])
    shown = [ShownScenario(scenario(TEN_STEPS, each.id), each.status, each, folder) for each in (passed, failed)]
    criteria = [
        ShownCriterion("FE-01.1", "FE-01", MARKUP, "proved", shown[:1]),
        ShownCriterion("FE-01.2", "FE-01", "合计", "failed", shown[1:]),
        ShownCriterion("FE-01.3", "FE-01", "外观", "judged", reason=MARKUP),
    ]
    quotes = [Quote(text=MARKUP, criteria=["FE-01.1"]), Quote(text="短信", left_out=MARKUP)]
    return Proof(MARKUP, language, criteria, {"FE-01": MARKUP}, quotes, running=[f"`{MARKUP}`"])


def test_the_page_is_honest_whole_and_inert(tmp_path):
    page = proof_page(proof(tmp_path))
    assert "<h1>1 of 3 criteria proved by code, 1 not met, 1 judged by a model, 1 left out</h1>" in page
    assert 'id="FE-01.2"' in page and "短信" in page and "data:image/webp;base64," in page
    assert "<script>" not in page


def test_a_chinese_page_has_chinese_steps(tmp_path):
    page = proof_page(proof(tmp_path, "zh"))
    assert "假如" in page and "点击“Save”" in page and "Given" not in page


def test_the_table_keeps_users_text_as_text(tmp_path):
    table = proof_table(proof(tmp_path), {"FE-01": "pictures/FE-01.webp"}, "proof.html").replace(f"`{MARKUP}`", "")
    assert '<img src="pictures/FE-01.webp"' in table and "<script>" not in table and "@octocat" not in table


def test_a_result_cannot_name_a_file_outside_its_folder_or_one_that_is_no_picture(tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "private.png").write_bytes(b"\x89PNG private")
    (tmp_path / "out" / "link.png").symlink_to(tmp_path / "private.png")
    (tmp_path / "out" / "text.png").write_text("text")
    shown = ShownScenario(scenario(TEN_STEPS), "passed", None, tmp_path / "out")
    names = ("../private.png", str(tmp_path / "private.png"), "link.png", "text.png", "absent.png")
    assert [shown.picture(name) for name in names] == [None] * len(names)
