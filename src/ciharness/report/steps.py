"""The steps that repeat a finding, as a report shows them."""

from collections.abc import Iterable
from itertools import groupby

from ciharness.messages import message


def counted(steps: Iterable[str]) -> list[str]:
    """A step that is repeated at once is shown once, with its count."""
    runs = ((step, len(list(run))) for step, run in groupby(steps))
    return [message("gate.repeated", step=step, count=count) if count > 1 else step for step, count in runs]
