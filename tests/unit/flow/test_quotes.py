import pytest

from ciharness.flow.quotes import is_quote, unquoted_clauses

REQUIREMENT = """# Refunds

1. A refund may **not** exceed its payment, and costs 1.5%.
2. 管理员可以新增、删除房间；其他人只能查看。
"""
ENGLISH, CHINESE = "A refund may not exceed its payment, and costs 1.5%.", "管理员可以新增、删除房间；其他人只能查看。"


@pytest.mark.parametrize(
    "quote", [ENGLISH, "a refund may not\nexceed", "新增,删除房间", "costs １．５％", f"{ENGLISH} {CHINESE}"]
)
def test_spacing_markup_and_width_do_not_make_a_quote_wrong(quote):
    assert is_quote(quote, REQUIREMENT)


@pytest.mark.parametrize("quote", ["", "。", "A refund may exceed its payment", "costs 15%", "管理员可以删除房间"])
def test_other_words_do(quote):
    assert not is_quote(quote, REQUIREMENT)


@pytest.mark.parametrize(
    ("quotes", "missed"),
    [
        ([REQUIREMENT], []),
        ([f"1. {ENGLISH}", CHINESE], []),
        (["A refund may not exceed its payment", "costs 1.5%", CHINESE], []),
        ([ENGLISH, "管理员可以新增", "其他人只能查看"], ["删除房间"]),
        (["A refund", "and costs 1.5%", CHINESE], ["A refund may **not** exceed its payment"]),
    ],
)
def test_a_clause_that_no_quote_holds_is_named(quotes, missed):
    assert unquoted_clauses(REQUIREMENT, quotes) == missed


def test_a_title_needs_a_quote_only_if_it_says_something_of_its_own():
    body = "做一个待办清单，可以删除。"
    assert unquoted_clauses(f"待办清单\n\n{body}", [body]) == []
    assert unquoted_clauses(f"导出待办\n\n{body}", [body]) == ["导出待办"]
    assert unquoted_clauses(f"{body}\n\n删除", ["做一个待办清单"]) == ["可以删除", "删除"]
