import pytest

from ciharness.errors import BadInput
from ciharness.messages import localise
from ciharness.model.app_file import AppFile
from ciharness.model.scenario import digest
from ciharness.scenarios.files import dump_scenarios, load_scenarios, parse_scenarios
from ciharness.scenarios.wording import phases, say_step
from tests.support.desk import TEN_STEPS, scenario, scenario_text

EVERY_STEP = """as: nobody
    request: {method: POST, path: /api/a, body: {price: 12.50, code: 007, open: no, day: 2031-02-04, none: null}}
    expect_status: [200, 2xx]
    expect_answer: {a.0: 1}
    expect_item: {in: items, with: {id: 1}, has: {paid: true}}
    expect_no_item: {with: {id: 2}}
    expect_count: {items: ., is: 0}
    remember: {id: id}
    together: [{path: /a}, {path: /b, as: clerk}]
    open: /orders/$(id)
    reload: true
    fill: {Price: 12.50, Code: 007, Urgent: yes, Day: 2031-02-04, At: 10:30, No: 1e3, Tags: [a, b]}
    press: {name: No, row: [1.10, Ada], confirm: false}
    upload: {field: File, name: a.csv, text: x}
    expect_refused: true
    expect_text: 1_000
    expect_no_text: Off
    expect_row: {with: Ada, has: {Note: ""}}
    expect_no_row: {with: 0x10}
    expect_order: [2, 1]
    expect_value: {Total: .5}
    expect_count: {rows: Ada, is: 1}
    expect_path: /orders/:id
    expect_no_control: Delete
    expect_download: {name: .csv, has: [a], lacks: [b]}"""


def test_values_stay_as_typed_and_a_body_gets_json_types():
    steps = scenario(EVERY_STEP).steps
    assert steps[1].request.body == {"price": 12.5, "code": "007", "open": "no", "day": "2031-02-04", "none": None}
    assert list(steps[11].fill.values())[:6] == ["12.50", "007", "yes", "2031-02-04", "10:30", "1e3"]
    assert (steps[12].press.name, steps[12].press.row, steps[15].expect_text) == ("No", ["1.10", "Ada"], "1_000")


def test_what_is_written_is_read_back_the_same():
    written = [scenario(EVERY_STEP)]
    read = parse_scenarios(dump_scenarios(written).encode(), "again.yml")
    assert read == written and digest(read) == digest(written) != digest([scenario(TEN_STEPS)])


def test_every_step_has_words_in_both_languages():
    for step in scenario(EVERY_STEP).steps:
        assert localise(say_step(step), "zh") != say_step(step)
    assert phases(scenario(TEN_STEPS).steps)[:6] == ["given", "when", "when", "when", "then", "when"]


@pytest.mark.parametrize(
    ("steps", "said"),
    [
        ("open: /\nexpect_txt: a", ["line 6", "Did you mean `expect_text`?"]),
        ("open: /\nclick: Save", ["line 6", "Did you mean `press`?"]),
        ("open: /\npress: {row: Ada}", ["line 6", "`name`", "required"]),
        ("open: /\nexpect_text: Order #12", ["line 6", "quotes"]),
        ("open: /\nexpect_row: {with: Ada, has: {Total: 1,200}}", ["line 6", "comma"]),
        ("open: /\nexpect_text: null", ["line 6", "no value"]),
        ("open: /\nexpect_text: ''", ["line 6", "expect_text"]),
        ("open: /\nexpect_text: \u200b", ["line 6", "nothing that could be compared"]),
        ("open: /\nreload", ["line 6", "a value after the key"]),
        ("open: //elsewhere.test/\nexpect_text: a", ["line 5", "open"]),
        ("{open: /, expect_text: a}", ["line 5", "several"]),
        ("open: /\npress: Save", ["cannot fail"]),
        ("expect_no_text: a", ["line 5", "no page is open"]),
        ("open: /\nas: clerk\nexpect_no_text: a", ["line 7", "no page is open"]),
        ("as: clerc\nopen: /\nexpect_text: a", ["Did you mean `clerk`?"]),
        ("open: /\nexpect_status: 200", ["no request"]),
        ("open: /\nexpect_refused: false", ["line 6"]),
        ("together: [{path: /a}, {path: /a}]\nexpect_status: 201", ["one status for each"]),
        ("request: {path: /a}\nremember: {order: id}\nopen: /$(oder)\nexpect_text: a", ["Did you mean `order`?"]),
        ("open: /\nexpect_text: ${today}", ["Write $(today)."]),
    ],
)
def test_a_mistake_is_refused_with_its_place_and_remedy(steps, said):
    with pytest.raises(BadInput) as refusal:
        parse_scenarios(scenario_text(steps).encode(), "a.yml", ["clerk"])
    for words in ["a.yml", *said]:
        assert words in str(refusal.value)


def test_a_folder_must_exist_and_its_ids_differ(tmp_path):
    app = AppFile(scenarios="checks")
    with pytest.raises(BadInput, match="no such folder"):
        load_scenarios(app, tmp_path)
    (tmp_path / "checks").mkdir()
    for name in ("a.yml", "b.YAML"):
        (tmp_path / "checks" / name).write_text(scenario_text(TEN_STEPS))
    with pytest.raises(BadInput, match=r"b\.YAML, line 1.*S-1"):
        load_scenarios(app, tmp_path)
