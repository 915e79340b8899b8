"""Printing. What agents and apps wrote stays text: no markup, escape sequence or workflow command gets through."""

import sys

import typer

from ciharness.report.rendering import visible


def inert(text: object) -> str:
    lines = visible(text).replace("##[", "## [").split("\n")
    return "\n".join(line.replace("::", ": :", 1) if line.lstrip().startswith("::") else line for line in lines)


def note(text: str) -> None:
    """Progress, which is no part of a command's result."""
    typer.secho(inert(text), dim=True, err=True)


def say(text: object = "") -> None:
    # One write, so that the lines of jobs that run side by side do not mix.
    sys.stdout.write(f"{inert(text)}\n")
    sys.stdout.flush()
