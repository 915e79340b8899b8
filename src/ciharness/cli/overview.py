"""A build at a glance, for people and for scripts."""

from pathlib import Path
from textwrap import indent

from rich.console import Console
from rich.table import Table
from rich.text import Text

from ciharness.cli.terminal import inert, say
from ciharness.model.state import BuildState, build_branch
from ciharness.report.halts import cost_text, describe_halt, stage_name, title_of, tokens_text

RULE_PREFIX = "ciharness rule"


def exit_status(state: BuildState) -> int:
    return 0 if state.status == "done" else 3


def show(state: BuildState, results: Path) -> None:
    # The terminal is in English, like the commands that it names.
    state = state.model_copy(update={"language": "en"})
    say(f"Build {state.build} is {state.status}, on {build_branch(state.build)}.")
    say(f"Agent calls: {state.spent.runs}. Cost: {cost_text(state)}. Tokens: {tokens_text(state)}.")
    if state.features:
        Console().print(_table(state))
    for halt in state.open_halts:
        text = describe_halt(state, halt, RULE_PREFIX)
        say(f"\nHalt {text.title}. {text.cause}\n{indent(text.evidence, '    ')}")
        if halt.job:
            say(f"  Evidence: {results / halt.job}")
        say("\n".join(f"  - {choice}" for choice in text.choices))
    if state.status == "stopped":
        say(f"`{RULE_PREFIX} resume` lets it go on.")


def summary(state: BuildState) -> dict[str, object]:
    """What `status --json` prints. An amount that any call left unreported is null; `reported` has what is known."""
    spent = state.spent
    return {
        "build": state.build,
        "status": state.status,
        "branch": build_branch(state.build),
        "head": state.head.commit,
        "waves": state.wave,
        "runs": spent.runs,
        "cost_usd": None if spent.runs_without_cost else spent.cost_usd,
        "tokens": None if spent.runs_without_tokens else spent.tokens,
        "reported": {"cost_usd": spent.cost_usd, "tokens": spent.tokens},
        "features": [
            {
                "id": feature.id,
                "title": feature.title,
                "sprint": feature.sprint,
                "stage": stage_name(state, feature),
                "passes": feature.passes,
                "reviews": feature.answers.get("review", 0),
                "gate_runs": [run.status for run in feature.gate_runs],
                "findings": [finding.id for finding in feature.findings],
                "cost_usd": None if feature.calls_without_cost else feature.cost_usd,
            }
            for feature in state.features.values()
        ],
        "halts": [
            halt.model_dump(include={"id", "kind", "subject", "stage"}) | {"detail": str(halt.detail)}
            for halt in state.open_halts
        ],
        "tags": state.tags,
    }


def _table(state: BuildState) -> Table:
    table = Table("Feature", "Title", "Stage", "Reviews", "Gate", "Cost", box=None)
    for feature in state.features.values():
        gate = " ".join(run.status for run in feature.gate_runs)
        reviews = feature.answers.get("review", 0)
        title, stage = title_of(state, feature), stage_name(state, feature)
        cells = (feature.id, title, stage, reviews, gate, cost_text(state, feature))
        table.add_row(*(Text(inert(cell)) for cell in cells))
    return table
