"""Reading `/ciharness` commands as people type them."""

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from ciharness.flow.commands import MAX_COMMANDS, USAGE, find_commands, parse_command
from ciharness.model.ruling import Command

quick = settings(max_examples=100, database=None, deadline=None)
PIECES = [*USAGE, "/ciharness", "H1", "all", " ", "\n", "\r\n", "```", "> ", "$", "1", ",", "，", "\u3000", "\x1c", "`"]
anything = st.lists(st.sampled_from(PIECES) | st.text(max_size=5), max_size=20).map("".join)
prose = st.from_regex(r"[b-g汉字][a-z汉字 ,.]{0,30}[a-z汉字.]", fullmatch=True)


@seed(1)
@quick
@given(anything)
def test_any_text_gives_commands_that_are_complete_or_say_what_is_wrong(text):
    for command in [parse_command(text), *find_commands(text), *find_commands(f"/ciharness {text}")]:
        assert command.text or command.action not in ("invalid", "amend", "waive", "request-changes")
        assert (command.amount is not None) == (command.action == "budget")


@seed(1)
@quick
@given(
    text=prose,
    start=st.sampled_from(["/ciharness", "/CIHarness", "／ciharness", "  /ciharness"]),
    space=st.sampled_from([" ", "  ", "\t", "\u3000", "\xa0"]),
    newline=st.sampled_from(["\n", "\r\n"]),
)
def test_spacing_case_and_line_ends_make_no_difference(text, start, space, newline):
    lines = [
        "Thanks.",
        space.join([start, "Waive", "`gap-1`", text]),
        space.join([start, "request-changes", "h2", text]),
    ]
    assert find_commands(newline.join(lines) + newline) == [
        Command(action="waive", target="gap-1", text=text),
        Command(action="request-changes", halt="H2", text=text),
    ]


@seed(1)
@quick
@given(
    cents=st.integers(0, 10**10), form=st.sampled_from(["{:.2f}", "${:,.2f}", "{:.2f} USD", "＄{:.2f}", "{:.2f}美元"])
)
def test_an_amount_is_read_as_written(cents, form):
    assert parse_command(f"budget {form.format(cents / 100)}").amount == cents / 100


@pytest.mark.parametrize("amount", ["", "-5", "1,50", "1.500", "1e9", "nan", "5k", "¥100", "10 20"])
def test_an_ambiguous_amount_is_refused_with_the_usage(amount):
    assert parse_command(f"budget {amount}") == Command(action="invalid", text="Write it as: budget <dollars>")


@pytest.mark.parametrize(
    "text",
    [
        "> /ciharness stop",
        "```\n/ciharness stop\n```",
        "~~~\n/ciharness stop",
        "Try /ciharness stop",
        "    /ciharness stop",
    ],
)
def test_a_command_that_is_only_shown_is_not_meant(text):
    assert find_commands(text) == []


def test_a_slip_gets_a_suggestion():
    assert "Did you mean approve?" in parse_command("aprove").text


def test_a_sentence_that_starts_with_all_names_no_halt():
    assert parse_command("request-changes All buttons are dead").halt is None


def test_a_flood_of_commands_is_cut():
    assert len(find_commands("/ciharness stop\n" * 5000)) == MAX_COMMANDS
