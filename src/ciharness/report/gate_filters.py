"""Template filters that put what the gate said into the reader's words. Their results still need escaping."""

from collections.abc import Iterable
from itertools import groupby

from jinja2 import pass_context
from jinja2.runtime import Context

from ciharness.report.gate_sentences import translate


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


FILTERS = {each.__name__: each for each in (gate_sentence, gate_actual, gate_steps)}
