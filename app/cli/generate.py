"""`polyagent generate`."""

import json
import sys
from collections.abc import Iterator
from enum import StrEnum
from itertools import chain, islice
from pathlib import Path
from typing import Annotated

from typer import BadParameter, Option

from polyagent.cli.options import FAMILIES, Overwrite, ProblemsFile, ProofGoal, require_new
from polyagent.env.prefix import Notation
from polyagent.verifier.steps import Granularity

USUAL_COUNT = 1000


class Format(StrEnum):
    JSON = "json"
    CHAT = "chat"
    MARKDOWN = "markdown"
    LATEX = "latex"


def generate(
    goal: ProofGoal = "expanded",
    configs: Annotated[
        list[str] | None, Option("--config", metavar="NAME|PATH", help=f"{FAMILIES} By default medium-coeff.")
    ] = None,
    problems: ProblemsFile = None,
    count: Annotated[
        int | None, Option(min=0, max=sys.maxsize, metavar="N", help="By default 1000, all of a file, or 4 of a kind.")
    ] = None,
    split: Annotated[str, Option(metavar="train|validation|test", help="Splits share no answer.")] = "train",
    variables: Annotated[int, Option(metavar="N", help="From 1 to 9, for the paper's configurations.")] = 1,
    granularity: Annotated[Granularity, Option(help="How much one step does.")] = Granularity.WORKED,
    notation: Annotated[Notation, Option(help="Of the problem, the states and the answer.")] = Notation.INFIX,
    seed: Annotated[int, Option(metavar="N", help="Chooses the problems.")] = 0,
    written_as: Annotated[
        Format, Option("--format", help="chat is for a chat model's trainer. The last two give a practice sheet.")
    ] = Format.JSON,
    kind: Annotated[
        list[str] | None, Option(metavar="NAME", help="Of exercise on a sheet, such as binomials; repeatable.")
    ] = None,
    solutions: Annotated[bool, Option("--solutions", help="Add worked solutions to a sheet.")] = False,
    out: Annotated[Path | None, Option(metavar="FILE", help="Write there, and not to standard output.")] = None,
    overwrite: Overwrite = False,
) -> None:
    """Make a data set or a practice sheet.

    A data set is JSON Lines, with a problem and its proof on each line. A sheet has an answer key.
    """
    require_new(out, overwrite)
    config, *others = configs or [""]
    if others:
        raise BadParameter("a data set has one --config: run this once for each, and join the files")
    if written_as in (Format.MARKDOWN, Format.LATEX):
        if (config or problems, split, variables, notation) != (None, "train", 1, Notation.INFIX):
            raise BadParameter("a sheet takes --kind, and no --config, --problems, --split, --variables or --notation")
        _write(iter([_sheet(goal, kind or [], count, seed, granularity, written_as, solutions) + "\n"]), out)
        return
    if kind or solutions:
        raise BadParameter("--kind and --solutions are for a practice sheet: add --format markdown or --format latex")

    from polyagent.env.llm.dataset import as_chat, records
    from polyagent.env.problems.families import PaperFamily, load_family, proof_goal
    from polyagent.env.problems.sampler import Split
    from polyagent.env.settings import one_of

    family = load_family(config, proof_goal(goal), variables, problems)
    if variables != 1 and not isinstance(family, PaperFamily):
        raise BadParameter("--variables is for the paper's configurations")
    stream = records(family, one_of(Split, split, "split"), seed, granularity, notation)
    stream = islice(stream, USUAL_COUNT if count is None and not problems else count)
    encode = json.JSONEncoder(check_circular=False).encode
    _write((encode(as_chat(record) if written_as is Format.CHAT else record) + "\n" for record in stream), out)


def _write(lines: Iterator[str], out: Path | None) -> None:
    if out is None:
        sys.stdout.writelines(lines)
        return
    from polyagent.display.console import say

    first = list(islice(lines, 1))  # bad options fail here, before the file is touched
    with out.open("w", encoding="utf-8") as file:
        file.writelines(chain(first, lines))
    say(f"Wrote {out}.")


def _sheet(
    goal: str, names: list[str], count: int | None, seed: int, granularity: Granularity, format: str, solutions: bool
) -> str:
    from polyagent.env.problems.families import proof_goal
    from polyagent.env.problems.school import Kind
    from polyagent.env.settings import one_of
    from polyagent.practice import sections
    from polyagent.verifier.certificates.sheet import sheet

    usual = [kind for kind in Kind if kind.goal is proof_goal(goal)]
    kinds = [one_of(Kind, name, "kind") for name in dict.fromkeys(names)] or usual
    return "\n".join(sheet(list(sections(kinds, count, seed, granularity)), format, solutions)).rstrip()
