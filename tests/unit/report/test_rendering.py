import html
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from jinja2 import UndefinedError
from markdown_it import MarkdownIt

from ciharness.report.rendering import md, md_block, md_code, render

MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PIECES = [
    *"`|\\*_[]()<>!#@$~&-+=:. \n\r1a订",
    "```",
    "<!-- x -->",
    "&amp;",
    "https://a.b",
    "www.a.b",
    "GH-1",
    "1. ",
    "---",
]
hostile = st.lists(st.sampled_from(PIECES), min_size=1, max_size=8).map("".join).filter(str.strip)
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=200)


def shown(markdown, frame):
    return html.unescape(re.fullmatch(frame, MARKDOWN.render(markdown), re.DOTALL)[1])


@seeded
@given(hostile)
def test_text_stays_text_in_a_paragraph_and_a_table(text):
    for seen in (shown(md(text), "<p>([^<]*)</p>\n"), shown(f"|a|\n|-|\n|{md(text)}|", ".*<td>([^<]*)</td>.*")):
        assert seen.replace("\u2060", "") == " ".join(text.split())
        assert not re.search(r"@\w|#\d|GH-\d|://|www\.|:\w+:", seen)


@seeded
@given(hostile)
def test_code_cannot_be_broken_out_of(text):
    span = shown(f"a {md_code(text)}", "<p>a <code>([^<]*)</code></p>\n")
    cell = shown(f"|a|\n|-|\n|{md_code(text, True)}|", ".*<td><code>([^<]*)</code></td>.*")
    assert span.replace("\u2060", "") == cell.replace("\u2060", "") == " ".join(text.split())
    assert shown(md_block(text), "<pre><code[^>]*>([^<]*)</code></pre>\n").replace("\u2060", "").split() == text.split()
    assert "<!--" not in md(text) + md_code(text) + md_block(text)


def test_ordinary_text_is_left_readable_and_hidden_characters_go():
    assert md("Save order_total (12.50), 订单列表!") == "Save order_total (12.50), 订单列表!"
    assert md("a\u202eb\U000e0041\x1b\ud800") == "ab"
    assert not md("/ciharness stop").startswith("/")


def test_a_missing_value_is_an_error():
    with pytest.raises(UndefinedError):
        render("gate.md.j2", "en")
