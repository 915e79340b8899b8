import copy
import json
import re
from string import Formatter

import pytest

from ciharness.messages import Message, catalogue, clipped, dump, joined, load, localise, message, verbatim
from ciharness.model.verdict import Finding
from tests.support.paths import ROOT

URL = "https://example.test/run"


def placeholders(entries, prefix=""):
    found = {}
    for key, entry in entries.items():
        if isinstance(entry, dict):
            found |= placeholders(entry, f"{prefix}{key}.")
        else:
            found[prefix + key] = {name for _, name, _, _ in Formatter().parse(entry) if name}
    return found


def trouble(url=URL):
    return message("github.trouble_text", url=url)


def test_both_languages_have_the_same_entries_with_the_same_values():
    assert placeholders(catalogue("zh")) == placeholders(catalogue("en"))


def test_every_id_in_the_source_is_in_the_catalogue():
    source = "\n".join(file.read_text(encoding="utf-8") for file in ROOT.glob("src/ciharness/**/*.py"))
    used = set(re.findall(r'(?<![\w`.])message\(\s*"([\w.-]+)"', source))
    assert used - placeholders(catalogue("en")).keys() == set()


def test_a_message_is_english_and_can_be_said_in_chinese():
    assert trouble() == catalogue("en")["github"]["trouble_text"].format(url=URL)
    assert localise(trouble(), "zh") == catalogue("zh")["github"]["trouble_text"].format(url=URL)


def test_other_peoples_text_stays_as_it_is():
    text = "{url} {0.__class__} Nothing happens."
    assert localise(verbatim(text), "zh") == dump(verbatim(text)) == text
    assert text in localise(trouble(text), "zh")


@pytest.mark.parametrize("again", [lambda said: load(json.loads(json.dumps(dump(said)))), copy.deepcopy])
def test_nested_messages_survive_storing_and_copying(again):
    said = again(joined(["a log", trouble()]))
    assert said == f"a log\n{trouble()}"
    assert localise(said, "zh") == f"a log\n{localise(trouble(), 'zh')}"


@pytest.mark.parametrize("stored", [{"id": "gone.since"}, {"id": "github.trouble_text"}, {"id": "github.notice"}])
def test_a_message_that_the_catalogue_cannot_say_keeps_its_stored_text(stored):
    assert localise(load({**stored, "text": "As it was."}), "zh") == "As it was."


def test_clipping_cuts_the_longest_value_and_keeps_the_words():
    cut = clipped(joined([trouble("x" * 9000), trouble()]), 500)
    assert len(cut) <= 500
    assert localise(cut, "zh").startswith(localise(trouble("x"), "zh")[:20])
    assert clipped("x" * 9, 3) == Message("xxx")


def test_a_verdict_keeps_plain_sentences_with_their_ids_beside_them():
    place = {"id": "a", "kind": "js-error", "severity": "hard", "route": "/"}
    finding = Finding(**place, expected=trouble(), actual="TypeError", steps=["x", trouble()])
    stored = json.loads(finding.model_dump_json())
    assert (stored["expected"], stored["actual"], stored["steps"]) == (trouble(), "TypeError", ["x", trouble()])
    assert stored["messages"]["expected"]["id"] == "github.trouble_text"
    again = Finding.model_validate(stored)
    assert again == finding
    assert localise(again.expected, "zh") == localise(again.steps[1], "zh") == localise(trouble(), "zh")
    assert Finding.model_validate({**stored, "expected": "Edited."}).expected == "Edited."
