import random
import re

import pytest
from markdown_it import MarkdownIt

from ciharness.github.hidden_markup import lines_that_lose_text, strip_hidden
from ciharness.github.requirement import requirement_of

TAGS = "".join(chr(0xE0000 + ord(letter)) for letter in "SECRET")


@pytest.mark.parametrize(
    "hidden",
    [
        "<!-- SECRET -->",
        "<!--\n\nSECRET\n\n-->",
        "<!-- SECRET",
        "<?SECRET?>",
        "<!SECRET>",
        "<![CDATA[ > SECRET ]]>",
        "<div>\n<!--\n\n```\nSECRET\n```\n\n-->",
        "`a\nb` <!-- SECRET --> `",
        "\\` <b title='SECRET'> \\`",
        '<img alt="a > SECRET" src="x.png">',
        "<p\n  title=SECRET>",
        "<do as SECRET says>",
        "<script>SECRET</script>",
        "![SECRET](a.png)",
        "![a [b] SECRET][c]",
        '[a](b "SECRET")',
        "[a](<b SECRET>)",
        "[//]: # (SECRET)",
        "> [SECRET]: a",
        "[a] b\n\n[a]: https://example.com\n  'SECRET'",
        "```js SECRET\nshown\n```",
        "<!\u200b-- SECRET -->",
        TAGS,
        "&#8203;&#xE0053;&shy;",
    ],
)
def test_what_a_reader_cannot_see_is_removed(hidden):
    stripped = strip_hidden(f"Keep notes.\n\n{hidden}")
    assert stripped.startswith("Keep notes.") and stripped.isascii()
    assert "SECRET" not in stripped and "&" not in stripped


@pytest.mark.parametrize(
    "shown",
    [
        "做一个待办清单：新增、完成、删除 ❤️",
        "Warn if total < 10 and stock > 3, &amp; say so.",
        'Render `<div class="row">` as it is.',
        "```html\n<!-- a header -->\n<p title='x'>Hi</p>\n```",
        "Text\n\n    <!-- indented code -->",
        "A List<String> of <user name>.",
        "See [the mock-up](https://example.com/a.png) and [b].\n\n[b]: https://example.com/b",
        "| a | b |\n|---|---|\n| 1 | 2 |",
        "<details><summary>More</summary>Shown on a click.</details>",
    ],
)
def test_what_a_reader_sees_is_kept(shown):
    assert strip_hidden(shown) == shown and not lines_that_lose_text(shown)


def test_a_line_that_loses_text_is_named_but_not_for_a_pasted_image():
    lossy = ["Warn if a<b and c>d.", "![The button goes left](https://example.com/a)", "<!-- one", "two -->"]
    pasted = ['See <img width="9" alt="Image" src="https://example.com/a" />', "![image](https://example.com/b)"]
    assert lines_that_lose_text("\r\n".join(["Keep notes.", *pasted, *lossy])) == lossy


def test_a_pasted_screenshot_keeps_its_address():
    assert strip_hidden('<img width="9" alt="x" src="https://example.com/a">') == "<img https://example.com/a>"


PIECES = ["<!--", "-->", "`", "```", "\n", "\n\n", "    ", "> ", "- ", "<div>", "\\", "[a]: ", "<", "!", "-", "a", "|"]


def test_no_word_that_a_renderer_hides_survives():
    chance, renderer, hidden = random.Random(1), MarkdownIt(), 0
    for _ in range(1500):
        text = "SECRET".join("".join(chance.choices(PIECES, k=chance.randrange(8))) for _ in "ab")
        if "SECRET" not in re.sub(r"(?s)<!--(?:-?>|.*?(?:-->|\Z))", "", renderer.render(text)):
            hidden += 1
            assert "SECRET" not in strip_hidden(text), text
    assert hidden > 50


@pytest.mark.parametrize("piece", ["<a b ", "![", "](", "`a", "<a b='", "[a]: b\n", "&a", "<script"])
def test_the_longest_issue_of_unclosed_markup_is_still_read(piece):
    assert strip_hidden("Keep notes.\n\n" + piece * (65_000 // len(piece))).startswith("Keep notes.")


def test_the_forms_own_words_are_no_part_of_the_requirement():
    body = "\ufeff### Requirement / 需求\r\n\r\nKeep notes. \r\n"
    assert requirement_of("[CIHarness]  Notes", body) == "Notes\n\nKeep notes."
    assert requirement_of("[ciharness] ", body) == "Keep notes."
    assert requirement_of("Notes", None) == ""
