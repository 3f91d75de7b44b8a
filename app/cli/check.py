"""`polyagent check`."""

import json
from collections.abc import Iterator
from itertools import chain
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from polyagent.cli.options import BAD_INPUT, NOT_PROVED, PROVED, Json, Variables
from polyagent.display.console import console, say
from polyagent.env.files import matching_files, read_text
from polyagent.verifier.reading import InputError
from polyagent.verifier.reading.errors import printable

if TYPE_CHECKING:
    from polyagent.checking import Check

_STATUSES = {"finished": PROVED, "unfinished": NOT_PROVED, "wrong": NOT_PROVED, "unreadable": BAD_INPUT}


def check(
    files: Annotated[list[str], Argument(metavar="FILE", help="Derivations, or prove --json; - is standard input.")],
    goal: Annotated[
        str,
        Option(metavar="expanded|factored|solved|equal", help="solved is for equations; equal asks for equal lines."),
    ] = "expanded",
    variables: Variables = "",
    as_json: Json = False,
) -> None:
    """Mark written working, or replay saved proofs.

    Working has one expression a line, the problem first, and --- between derivations.

    Exit status: 0 finished, 1 wrong or unfinished, 2 unreadable.
    """
    from rich.text import Text

    from polyagent.display.feedback import marked, summary, summary_row

    status, rows = PROVED, []
    for file in chain.from_iterable(map(matching_files, files)):
        for found in _checks(file, goal, variables):
            status = max(status, _STATUSES[found.verdict])
            if as_json:
                print(json.dumps(found.as_json() | {"file": file}))
            else:
                rows.append(summary_row(file, found.marking))
                heading = Text(printable(str(rows[-1]["file"])), "bold underline")
                say(
                    Text.assemble(
                        "\n" * (len(rows) > 1), heading, "\n", marked(found.marking, found.hint, console().width)
                    )
                )
    if len(rows) > 1:
        say("")
        say(summary(rows))
    raise Exit(status)


def _checks(file: str, goal: str, variables: str) -> Iterator[Check]:
    """A file that cannot be opened does not stop the marking of the others."""
    from polyagent.checking import check_all, unreadable

    try:
        text = read_text(file)
    except (OSError, InputError) as error:
        yield unreadable(error.strerror or "" if isinstance(error, OSError) else error.cause)
        return
    checks = check_all(text, goal=goal, variables=variables)
    yield next(checks, None) or unreadable("the file has no derivation in it")
    yield from checks
