"""What `prove` and `factor` print for one problem, in each format."""

import json
import sys
from enum import StrEnum
from typing import TYPE_CHECKING, NamedTuple

from rich.text import Text
from typer import BadParameter

from polyagent.cli.options import BAD_INPUT, NOT_PROVED, PROVED
from polyagent.display.console import console, say, warn
from polyagent.verifier.certificates.headings import heading
from polyagent.verifier.reading import InputError
from polyagent.verifier.reading.errors import printable

if TYPE_CHECKING:
    from polyagent.proof import Proof
    from polyagent.statement_proof import StatementProof


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"
    LATEX = "latex"
    MARKDOWN = "markdown"
    SMTLIB = "smtlib"
    LEAN = "lean"


class Written(NamedTuple):
    """The output for one problem, ready to print.

    Workers hand over only this, since a theorem cannot leave the process whose kernel made it.
    """

    status: int
    text: str | Text
    is_warning: bool = False

    def print(self) -> int:
        """Print the output, and return the exit status."""
        if isinstance(self.text, Text):
            say(self.text)
        elif self.is_warning:
            warn(self.text)
        else:
            sys.stdout.write(self.text)
        return self.status


class Output(NamedTuple):
    format: Format
    verbose: bool

    @staticmethod
    def of(written_as: Format | None, as_json: bool, verbose: bool) -> Output:
        if as_json and written_as not in (None, Format.JSON):
            raise BadParameter("give either --json or --format")
        return Output(Format.JSON if as_json else written_as or Format.TEXT, verbose)

    def written(self, result: Proof | StatementProof | InputError, line: int = 0, label: str = "") -> Written:
        """The output for one problem. `line` is its number in the file, or 0 if it is not from a file."""
        place = {key: value for key, value in (("line", line), ("label", label)) if value}
        if isinstance(result, InputError):
            if self.format is Format.JSON:
                record = {"input": result.text, "error": result.cause, "column": result.position + 1, **place}
                return Written(BAD_INPUT, json.dumps(record) + "\n")
            return Written(
                BAD_INPUT, f"error: {f'line {line}: ' if line else ''}{result.cause}\n{result.pointer()}", True
            )
        status = PROVED if result.verified else NOT_PROVED
        if self.format is Format.JSON:
            return Written(status, json.dumps(result.as_json() | place) + "\n")
        if self.format is Format.TEXT:
            text = result.trace(self.verbose, console().width)
            title = f"Line {line}" + f": {printable(label)}" * bool(label)
            return Written(status, Text.assemble((f"{title}\n", "bold underline"), text, "\n") if line else text)
        above = f"{heading(self.format, label)}\n" if label else ""
        return Written(status, above + result.export(self.format, line) + "\n" * bool(line))
