"""The entry point. Commands import what they need when they run, so that `--help` answers at once."""

import io
import signal
import sys
from importlib.metadata import version
from typing import Annotated, NoReturn

import typer

from ciharness.cli import adopt, app_tests, build, demo, doctor, gate, init, rule, scenarios, status, step
from ciharness.cli.debug_log import Verbose, with_verbose
from ciharness.errors import BadInput, HarnessError
from ciharness.messages import message

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)
for command in (demo.demo, build.build, gate.gate, app_tests.test, status.status, rule.rule, status.report):
    app.command()(with_verbose(command))
app.command()(with_verbose(scenarios.scenarios))
app.command()(with_verbose(adopt.adopt))
app.command()(with_verbose(init.init))
app.command()(with_verbose(doctor.doctor))
app.command(hidden=True)(with_verbose(step.step))


def _show_version(asked: bool) -> None:
    if asked:
        print(f"ciharness {version('ciharness')}")
        raise typer.Exit


@app.callback()
def _ciharness(
    _: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
    verbose: Verbose = False,
) -> None:
    """From a requirement to a web app whose every control was driven in a real browser.

    Exit status: 0 done or green; 1 red; 2 bad usage or input; 3 halted or blocked.
    """


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, signal.default_int_handler)
    try:
        _refuse_undecodable_arguments()
        app(prog_name="ciharness")
    except HarnessError as error:
        _leave(str(error), error.exit_status)
    except OSError as error:
        _leave(message("system.os_error", error=str(error)), BadInput.exit_status)


def _refuse_undecodable_arguments() -> None:
    if any("\udc80" <= char <= "\udcff" for argument in sys.argv[1:] for char in argument):
        raise BadInput(message("system.bad_argument"), message("system.use_utf8"))


def _leave(text: str, exit_status: int) -> NoReturn:
    from ciharness.cli.terminal import inert
    from ciharness.system.secrets import redact

    print(f"ciharness: {inert(redact(text))}", file=sys.stderr)
    sys.exit(exit_status)
