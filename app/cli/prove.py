"""`polyagent prove`."""

import json
import re
import sys
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, BadParameter, Exit, Option

from polyagent.cli.options import BAD_INPUT, NOT_PROVED, PROVED, Beam, Device, Json, Notation, Variables, Variant
from polyagent.display.console import console, progress_bar, say, warn
from polyagent.problem import Problem, to_problem
from polyagent.verifier.reading import InputError
from polyagent.verifier.reading.lines import Line, problem_lines
from polyagent.verifier.steps import Granularity

if TYPE_CHECKING:
    from polyagent.proof import Proof
    from polyagent.proving import Prover

LINES_PER_BATCH = 1024


def prove(
    words: Annotated[list[str] | None, Argument(metavar="EXPRESSION", help="A polynomial, or an identity.")] = None,
    file: Annotated[str | None, Option(metavar="PATH", help="One problem a line; - is standard input.")] = None,
    granularity: Annotated[Granularity | None, Option(help="How much one step does; by default worked.")] = None,
    variables: Variables = "",
    beam: Beam = 5,
    checkpoint: Annotated[str | None, Option(metavar="NAME|PATH", help="The weights; by default general.")] = None,
    notation: Notation = None,
    variant: Variant = None,
    device: Device = "cpu",
    policy_only: Annotated[bool, Option("--policy-only", help="Fail in place of using the exact rules.")] = False,
    verbose: Annotated[bool, Option("--verbose", help="Show refused proposals, with the reasons.")] = False,
    as_json: Json = False,
) -> None:
    """Bring a polynomial to normal form, or prove an identity, in verified steps.

    Exit status: 0 proved, 1 false or not proved, 2 bad input.
    """
    expression = _one_expression(words or [], has_file=file is not None)
    problem = _read(Line(0, expression), variables) if file is None else None
    if isinstance(problem, InputError):
        raise Exit(_report(problem, 0, verbose, as_json))

    from polyagent.proving import Prover

    prover = Prover(granularity, beam, checkpoint, device, policy_only, notation=notation, variant=variant)
    if problem is None:
        raise Exit(_prove_file(file or "", prover, variables, verbose, as_json))
    with progress_bar("Proving", None):
        (proof,) = prover.prove([problem])
    raise Exit(_report(proof, 0, verbose, as_json))


def _one_expression(words: list[str], has_file: bool) -> str:
    """Unknown options arrive as words, because an expression may start with a minus."""
    for word in words:
        if re.match(r"--[A-Za-z]{4}" if len(words) + has_file == 1 else r"--[A-Za-z]", word):
            raise BadParameter(f"no such option: {word.partition('=')[0]!a}")
    if len(words) + has_file != 1:
        raise BadParameter("give either one expression, in quotes, or --file")
    return "".join(words)


def _prove_file(file: str, prover: "Prover", variables: str, verbose: bool, as_json: bool) -> int:
    content = sys.stdin.buffer.read() if file == "-" else Path(file).read_bytes()
    lines = problem_lines(content.decode("utf-8-sig", errors="replace"))
    if b"\0" in content:
        raise InputError("the file is not UTF-8 text: save it as UTF-8")
    if not lines:
        raise InputError("the file has no problem in it")
    statuses: Counter[int] = Counter()
    with progress_bar("Proving", len(lines)) as advance_to:
        for start in range(0, len(lines), LINES_PER_BATCH):
            batch = lines[start : start + LINES_PER_BATCH]
            outcomes = [_read(line, variables) for line in batch]
            problems = [outcome for outcome in outcomes if not isinstance(outcome, InputError)]
            proofs = iter(prover.prove(problems, lambda share: advance_to(start + share * len(batch), "")))  # noqa: B023
            for line, outcome in zip(batch, outcomes, strict=True):
                result = outcome if isinstance(outcome, InputError) else next(proofs)
                statuses[_report(result, line.number, verbose, as_json)] += 1
    if not as_json:
        proved, unproved, unread = (statuses[status] for status in (PROVED, NOT_PROVED, BAD_INPUT))
        say(f"{proved:,} proved, {unproved:,} false or not proved, {unread:,} unread.")
    return max(statuses)


def _read(line: Line, variables: str) -> Problem | InputError:
    try:
        return InputError(line.trouble, line.text) if line.trouble else to_problem(line.text, variables)
    except InputError as error:
        return InputError(error.cause, line.text, error.position)


def _report(result: "Proof | InputError", line: int, verbose: bool, as_json: bool) -> int:
    """Print one problem's outcome and give its exit status. `line` is 0 outside a file."""
    place = {"line": line} if line else {}
    if isinstance(result, InputError):
        if as_json:
            print(json.dumps({"input": result.text, "error": result.cause, "column": result.position + 1, **place}))
        else:
            warn(f"error: {f'line {line}: ' if line else ''}{result.cause}\n{result.pointer()}")
        return BAD_INPUT
    if as_json:
        print(json.dumps(result.as_json() | place))
    else:
        from rich.text import Text

        from polyagent.display.trace import trace

        text = trace(result, verbose, console().width)
        say(Text.assemble((f"Line {line}\n", "bold underline"), text, "\n") if line else text)
    return PROVED if result.verified else NOT_PROVED
