"""The debug log: what `--verbose` and a runner's debug mode show."""

import functools
import inspect
import logging
import os
import re
from collections.abc import Callable
from typing import Annotated, Any

import typer

_USER_IN_URL = re.compile(r"(?<=://)[^/\s]+@")


class _Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        from ciharness.cli.terminal import inert
        from ciharness.system.secrets import redact

        return inert(_USER_IN_URL.sub("[redacted]@", redact(super().format(record))))


def _turn_on(asked: bool) -> None:
    # Our own loggers only: those of libraries print requests with their headers.
    ours = logging.getLogger("ciharness")
    if (asked or os.environ.get("RUNNER_DEBUG") == "1") and not ours.handlers:
        handler = logging.StreamHandler()
        handler.setFormatter(_Formatter("%(asctime)s.%(msecs)03d %(name)s: %(message)s", "%H:%M:%S"))
        ours.addHandler(handler)
        ours.setLevel(logging.DEBUG)


Verbose = Annotated[bool, typer.Option("--verbose", callback=_turn_on, help="Show each subprocess and decision.")]


def with_verbose(command: Callable[..., None]) -> Callable[..., None]:
    """The command with one more option, which it need not know of."""

    @functools.wraps(command)
    def run(*, verbose: bool, **options: Any) -> None:
        command(**options)

    signature = inspect.signature(command)
    option = inspect.Parameter("verbose", inspect.Parameter.KEYWORD_ONLY, default=False, annotation=Verbose)
    vars(run)["__signature__"] = signature.replace(parameters=[*signature.parameters.values(), option])
    run.__annotations__ = {**command.__annotations__, "verbose": Verbose}
    return run
