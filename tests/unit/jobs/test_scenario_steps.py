import pytest

from ciharness.jobs.scenario_files import steps_in

STEPS = "- open: /a\n- expect_text: 12.50"
INDENTED = "  - open: /a\n  - expect_text: 12.50\n"


@pytest.mark.parametrize(
    "text",
    [
        STEPS,
        STEPS.replace("\n", "\r\n"),
        f"```yaml\n{STEPS}\n```",
        f"steps:\n{INDENTED}",
        f"- id: S-01\n  feature: FE-01\n  covers: It.\n  steps:\n{INDENTED}",
        '[{"open": "/a"}, {"expect_text": "12.50"}]',
    ],
)
def test_steps_as_models_write_them_are_read_alike(text):
    steps = steps_in({"scenarios": [{"steps": text}]}, [])[text]
    assert (steps[0].open, steps[1].expect_text) == ("/a", "12.50")


@pytest.mark.parametrize("answer", [None, {}, {"scenarios": 3}, {"scenarios": [None, {"steps": 3}]}])
def test_an_answer_of_another_shape_has_none(answer):
    assert steps_in(answer, []) == {}
