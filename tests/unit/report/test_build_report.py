"""The final report, made from builds that the real flow played."""

from ciharness.model.app_file import AppFile, Waiver
from ciharness.report import github_texts
from ciharness.report.build_proof import build_proof
from ciharness.report.build_reports import final_report
from tests.support.pure_build import PureBuild
from tests.support.scripted import dead_control, source_of, task, verdict


def section(report, heading):
    return report.partition(f"## {heading}\n")[2].partition("\n## ")[0]


def test_the_report_names_what_the_gate_caught_and_the_rounds_it_took():
    build, finding = PureBuild([task("FE-01")]), dead_control()
    build.script.on("gate", "FE-01", verdicts=[verdict("FE-01", finding)])
    report = final_report(build.run().state, None)
    assert "1 of 1 features accepted (100%)" in report
    assert "| red → green |" in section(report, "Features")
    assert f"`{finding.file}:1` · `{finding.id}`" in section(report, "What the gate caught")


def test_a_feature_of_an_earlier_build_is_named_as_such_and_not_counted():
    build = PureBuild([task("FE-02")], inherited={"FE-01": [source_of("FE-01")]})
    report = final_report(build.run().state, None)
    assert "1 of 1 features accepted (100%)" in report
    assert "| FE-01 | from an earlier build | done | 0 | green |" in report


def test_the_report_the_proof_and_the_last_comment_name_every_waiver():
    state, app = PureBuild([task("REQ-01")]).run().state, AppFile(waivers=[Waiver(id="a", reason="Written")])
    state.waivers.append(Waiver(id="b", reason="Ruled"))
    proof = "\n".join(build_proof(state, app, {}).unchecked)
    for text in (final_report(state, app), proof, github_texts.done(state, app, "https://example.test")):
        assert "Written" in text and "Ruled" in text
