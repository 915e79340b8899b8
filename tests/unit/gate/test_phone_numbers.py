"""An app checks a phone number for the form of its own country."""

import re
from datetime import date

import pytest

from ciharness.browser.snapshot import Widget
from ciharness.browser.values import ValueRequest, entry_for
from ciharness.database.schema import Column, Table
from ciharness.database.seed.values import Inventor


@pytest.mark.parametrize(
    ("present", "form"),
    [([None, "6085551023"], r"6085\d{6}"), (["+44 20 7946-0958"], r"\+44 20 79\d\d-\d{4}"), (["n/a"], r"139\d{8}")],
)
def test_a_sentinel_takes_the_form_of_existing_rows(present, form):
    column = Column("telephone", "text", "text")
    phones = Inventor(date(2031, 2, 4)).values(Table("owners", {"telephone": column}), column, 4, [], present)
    assert len(set(phones)) == 4 and all(re.fullmatch(form, phone) for phone in phones)


@pytest.mark.parametrize(("label", "lengths"), [("Telephone", [11, 10, 10]), ("手机号", [11, 11, 11])])
def test_a_refused_form_in_english_gets_ten_digits(label, lengths):
    field = Widget(1, "text", name=label, field="phone")
    assert [len(entry_for(ValueRequest(field, 7, value_set=nth)).value) for nth in range(3)] == lengths
