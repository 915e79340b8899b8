import json

import pytest

from ciharness.browser.snapshot import Exchange
from ciharness.model.scenario import ItemPattern
from ciharness.model.scenario_result import ScenarioResult
from ciharness.scenarios import answers, compare
from ciharness.scenarios.run import decide
from ciharness.scenarios.stops import Unbound, Wrong


@pytest.mark.parametrize(
    ("wanted", "shown"),
    [
        ("37.5", "Total: $37.50"),
        ("1234.5", "共￥1,234.50元"),
        ("-5", "Balance -$5.00"),
        ("Total: 3", "TOTAL 3"),
        ("2031-02-04", "Due Feb 4, 2031"),
        ("2031-02-04", "2031年2月4日"),
        ("14:30", "at 2:30 PM"),
        ("已完成", "任务已完成。"),
        ("SO-12", "Order SO-12 is open"),
        ("A-", "Grade: A-."),
        *(("Ada", text) for text in ("Ada - admin", "Ada-北京", "Ada#12", "Ada+Bob", "Ada->Bob", "Ada*")),
    ],
)
def test_a_text_is_found(wanted, shown):
    assert compare.contains(wanted, shown)


@pytest.mark.parametrize(
    ("wanted", "shown"),
    [
        *(("37.5", text) for text in ("137.50", "37.55", "-37.5", "1,037.50", "-$37.50", "37.5.1")),
        *(("4", text) for text in ("2031-02-04", "4:30", "A4", "SO-4", "004", "0.4", "4.2")),
        ("Ada", "Adam"),
        *(("C", text) for text in ("C++", "C#", "C++开发", "Grade C- (late)", "C+")),
        ("paid", "Unpaid"),
        ("SO-1", "SO-12"),
        ("2031-02-04", "2031-04-02"),
    ],
)
def test_a_part_of_another_value_is_not(wanted, shown):
    assert not compare.contains(wanted, shown)


@pytest.mark.parametrize(
    ("wanted", "shown", "equal"),
    [
        ("37.5", "$37.50", True),
        ("3", "3 件", True),
        ("Paid", "● paid", True),
        ("", "—", True),
        ("2031-02-04", "2031-02-04 10:48:38", True),
        ("Paid", "Not paid", False),
        ("已支付", "部分已支付", False),
        ("3", "3 / 5", False),
        ("3", "3k", False),
        ("3", "(3.00)", False),
        ("3", "- ¥3", False),
        ("$3", "€3", False),
        ("", "0", False),
    ],
)
def test_a_cell_has_exactly_its_value(wanted, shown, equal):
    assert compare.equals(wanted, shown) is equal


@pytest.mark.parametrize(
    ("wanted", "got", "equal"),
    [
        (0.3, 0.1 + 0.2, True),
        (37.5, "37.50", True),
        ("2031-02-04", "2031-02-04T00:00:00Z", True),
        ({"a": [{"b": 1}]}, {"a": [{"b": 1.0, "c": 2}], "d": 3}, True),
        (37.5, 37.51, False),
        (1, True, False),
        (7, "007", False),
        ("paid", "PAID", False),
        ([1], [1, 2], False),
        ({"a": None}, {}, False),
    ],
)
def test_values_of_an_answer(wanted, got, equal):
    assert answers.same(wanted, got) is equal


def answer(status, body=None):
    return Exchange("GET", "/a", status=status, answer=json.dumps(body))


def test_each_of_several_answers_takes_one_status():
    answers.expect_status([answer(201), answer(200)], ["2xx", "201"])
    with pytest.raises(Wrong):
        answers.expect_status([answer(201), answer(201)], ["2xx", "4xx"])


def test_no_item_is_not_proved_by_a_misspelt_key():
    with pytest.raises(Unbound):
        answers.expect_no_item(answer(200, [{"name": "Ada"}]), ItemPattern(with_={"nmae": "Ada"}))


@pytest.mark.parametrize(
    ("runs", "races", "status"),
    [
        ("p", False, "passed"),
        ("f", False, None),
        ("ff", False, "failed"),
        ("fp", False, None),
        ("fpf", False, "failed"),
        ("upp", False, "passed"),
        ("uu", False, "unbound"),
        ("p" * 9, True, None),
        ("p" * 10, True, "passed"),
        ("pfppf", True, "failed"),
        ("f" + "p" * 29, True, "unbound"),
    ],
)
def test_a_status_needs_enough_runs(runs, races, status):
    names = {"p": "passed", "f": "failed", "u": "unbound"}
    decided = decide([ScenarioResult(id="S", status=names[run]) for run in runs], races=races)
    assert (decided and decided.status) == status


@pytest.mark.parametrize(("one", "other"), [("A", "A-"), ("A+", "A-"), ("C", "C++"), ("C#", "C++")])
def test_a_sign_that_ends_a_name_belongs_to_it(one, other):
    for same in (compare.equals, compare.is_named):
        assert same(other, f"✓ {other}") and not same(one, other) and not same(other, one)
