"""Template filters that put what the gate said into the reader's words. Their results still need escaping."""

import re
from collections.abc import Iterable
from itertools import groupby

from jinja2 import pass_context
from jinja2.runtime import Context

from ciharness.report.gate_sentences import translate

# The forms in which the flow keeps a finding, a gap and a soft finding in the state.
_FINDING_START = re.compile(r"\n(?=(?:[\w-]+: ){2}.*\nExpected: )")
_FINDING = re.compile(
    r"(?P<id>(?:[\w-]+: )?)(?P<kind>[\w-]+): (?P<place>[^\n]*)\nExpected: (?P<expected>.*?)\nActual: (?P<actual>.*)",
    re.DOTALL,
)
_GAP = re.compile(r"^((?:\S+: )?gap-\w+: \S+ \S* )(.*)", re.MULTILINE)
_SOFT = re.compile(r"(?P<kind>i18n|literal) (?P<place>\S+): (?P<expected>.*?\.) / (?P<actual>.*)", re.DOTALL)
_NO_BUILD = re.compile(r"^((?:[\w-]+: )?)The app does not build:$", re.MULTILINE)


@pass_context
def gate_sentence(context: Context, text: str) -> str:
    return translate(text, context["language"])


@pass_context
def gate_actual(context: Context, text: str, kind: str) -> str:
    """An exception's message is the app's from end to end."""
    return text if kind == "js-error" else gate_sentence(context, text)


@pass_context
def gate_steps(context: Context, steps: Iterable[str]) -> list[str]:
    """A step that is repeated at once is shown once, with its count."""
    repeated = context["words"]["gate"]["repeated"]
    runs = ((gate_sentence(context, step), len(list(run))) for step, run in groupby(steps))
    return [repeated.format(step=step, count=count) if count > 1 else step for step, count in runs]


@pass_context
def gate_text(context: Context, text: str) -> str:
    """A must-fix summary, a halt's evidence or a note. What did not come from the gate stays as it is."""
    return "\n".join(_part(context, part) for part in _FINDING_START.split(text))


def _part(context: Context, text: str) -> str:
    words = context["words"]
    match = _FINDING.match(text) or _SOFT.match(text)
    if match and match["kind"] in words["gate"]["kinds"]:
        return _finding(context, match.groupdict())
    text = _NO_BUILD.sub(lambda line: line[1] + words["gate"]["no_build"], text, count=1)
    return _GAP.sub(lambda gap: gap[1] + gate_sentence(context, gap[2]), text)


def _finding(context: Context, found: dict[str, str]) -> str:
    words = context["words"]["gate"]
    actual, _, steps = found["actual"].partition("\nSteps: ")
    lines = {
        found.get("id", "") + words["kinds"][found["kind"]]: found["place"],
        words["expected"]: gate_sentence(context, found["expected"]),
        words["actual"]: gate_actual(context, actual, found["kind"]),
        words["steps"]: " → ".join(gate_steps(context, steps.split(" → "))),
    }
    return "\n".join(f"{label}{words['colon']}{value}" for label, value in lines.items() if value)


FILTERS = {each.__name__: each for each in (gate_sentence, gate_actual, gate_steps, gate_text)}
