"""Keeps report/sentences/zh.toml in step with the gate's source."""

import ast
import json
import re
from itertools import product
from pathlib import Path

import ciharness
from ciharness.report.gate_sentences import NESTED, catalogue, translate

GATE = Path(ciharness.__file__).with_name("gate")
SENTENCES = catalogue("zh")["sentences"]
PLACEHOLDER = re.compile(r"\{\w*\}")
PROSE = re.compile(r"[A-Za-z]{2}[,:.]? [A-Za-z{“]|[}”] [A-Za-z]{2}|^[A-Z][a-z]+\.$")

# Text in these files, in calls of these functions and with these beginnings reaches no report.
SILENT_FILES = {"browser.py", "formats.py", "identity.py", "run.py", "values.py", "words.py"}
SILENT_CALLS = {"compile", "search", "match", "fullmatch", "sub", "words", "evaluate", "startswith", "locator"}
SILENT_TEXTS = ("([name, ref, args])", "error in {}", "NOT NULL")


def spellings(node):
    """The texts that an expression can give, with {} for what only a run can tell."""
    match node:
        case ast.Constant(value=str(text)):
            return [text]
        case ast.JoinedStr(values=parts):
            return ["".join(choice) for choice in product(*map(spellings, parts))]
        case ast.FormattedValue(value=value):
            return spellings(value)
        case ast.IfExp(body=first, orelse=second) | ast.BoolOp(values=[first, second]):
            return spellings(first) + spellings(second)
    return ["{}"]


def texts(node):
    match node:
        case ast.Expr(value=ast.Constant()) | ast.Assert():
            return
        case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name)) if name in SILENT_CALLS:
            return
        case ast.Constant(value=str()) | ast.JoinedStr():
            yield from ((text, node.lineno) for text in spellings(node))
            return
        case ast.Call(func=ast.Attribute(attr="gap" | "add_gap"), args=[_, *shown]):
            children = [*shown, *node.keywords]  # The first argument only goes into the id.
        case _:
            children = ast.iter_child_nodes(node)
    for child in children:
        yield from texts(child)


WRITTEN = {
    text: f"{file.relative_to(GATE)}:{line}"
    for file in sorted(GATE.rglob("*.py"))
    if file.name not in SILENT_FILES
    for text, line in texts(ast.parse(file.read_text(encoding="utf-8")))
}


def outline(text):
    """Without the values at its ends, which the gate may also join on with +."""
    return PLACEHOLDER.sub("{}", text).removeprefix("{}").removesuffix("{}").strip()


def test_every_sentence_of_the_gate_has_an_entry():
    known = set(map(outline, SENTENCES))
    missing = [
        f'{json.dumps(text, ensure_ascii=False)} = ""  # {place}'
        for text, place in WRITTEN.items()
        if PROSE.search(text) and not text.startswith(SILENT_TEXTS) and outline(text) not in known
    ]
    advice = "Add these to report/sentences/zh.toml and name each {}, or to SILENT_TEXTS if no reader sees them:"
    assert not missing, "\n".join([advice, *missing])


def test_every_entry_is_a_sentence_of_the_gate():
    scripts = "".join(file.read_text(encoding="utf-8") for file in GATE.glob("page/*.js"))
    written = {*map(outline, WRITTEN), *re.findall(r'"([a-z ]+)"', scripts)}
    stale = [english for english in SENTENCES if outline(english) not in written]
    assert not stale, "\n".join(["Reword or remove these in report/sentences/zh.toml:", *stale])


def test_every_entry_is_reached_and_keeps_its_values():
    samples = {"call": "GET /a", "control": "“名” (#a)", "count": "7", "key": "Tab", "status": "418", NESTED: "因"}
    for english, chinese in SENTENCES.items():
        assert sorted(PLACEHOLDER.findall(english)) == sorted(PLACEHOLDER.findall(chinese)), english
        values = {name: samples.get(name, f"<{name}>") for name in re.findall(r"\{(\w+)\}", english)}
        assert translate(english.format_map(values), "zh") == chinese.format_map(values)
