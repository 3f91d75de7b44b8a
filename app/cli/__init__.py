"""The commands. Each parses options, calls the library and prints; torch is imported only when it is needed."""

import gc
import sys
from collections.abc import Iterable
from contextlib import suppress
from importlib import import_module
from typing import Annotated

import typer

from polyagent.cli.options import BAD_INPUT
from polyagent.cli.process import set_up_process
from polyagent.display.console import warn
from polyagent.env.settings import SettingsError
from polyagent.verifier.reading import InputError
from polyagent.verifier.reading.errors import printable

COMMANDS = ("prove", "factor", "check", "generate", "evaluate", "train", "attention", "experiment")
# These have no short options and pass unknown ones on, so that -2v+3 is an expression.
_TAKE_AN_EXPRESSION = ("prove", "factor", "attention")


def application(names: Iterable[str] = COMMANDS) -> typer.Typer:
    """Each command is the function, or the group of commands, that has the name of its module."""
    app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.callback()(_polyagent)
    for name in names:
        command = getattr(import_module(f"polyagent.cli.{name}"), name)
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(context_settings={"ignore_unknown_options": name in _TAKE_AN_EXPRESSION})(command)
    return app


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        print(f"polyagent {version('polyagent')}")
        raise typer.Exit


def _polyagent(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    """Expand, factor and prove theorems about polynomials. A network proposes steps, and a kernel checks each one."""


def run() -> None:
    """Run the command in sys.argv. What the user can put right ends in one line, with no traceback."""
    app = application([name for name in COMMANDS if name in sys.argv[1:2]] or COMMANDS)  # the others cost start-up
    try:
        try:
            app(prog_name="polyagent", windows_expand_args=False)  # or a*p would be matched against file names
        except SystemExit as stop:
            # Click and rich answer a closed pipe with a silent status 1, which here would mean "wrong".
            if isinstance(stop.__context__, BrokenPipeError):
                raise stop.__context__ from None
            sys.stdout.flush()
            raise
    except (InputError, SettingsError, OSError) as error:
        cause = "the output pipe was closed before the end" if isinstance(error, BrokenPipeError) else str(error)
        warn(f"error: {printable(cause)}")
        sys.exit(BAD_INPUT)


def main() -> None:
    set_up_process()
    try:
        run()
    finally:
        with suppress(OSError):  # already reported; Python would try the output again, and add a traceback
            sys.stdout.close()
        # This spares the exit a last scan. But Triton, which training may load, prints a page of leaks without it.
        if "triton" not in sys.modules:
            gc.freeze()
