"""What the commands share: options and exit statuses."""

from pathlib import Path
from typing import Annotated

from typer import BadParameter, Option

PROVED, NOT_PROVED, BAD_INPUT = 0, 1, 2
FAMILIES = "A configuration of the paper's, such as small-coeff, or its TOML file; or easy, school or wide."

Beam = Annotated[int, Option(metavar="N", help="How many outputs beam search keeps.")]
Configs = Annotated[list[str] | None, Option(metavar="NAME|PATH", help=f"{FAMILIES} Repeatable.")]
ProblemsFile = Annotated[str | None, Option("--problems", metavar="FILE", help="Your own problems, one a line.")]
Device = Annotated[str, Option(metavar="D", help="cpu, cuda, cuda:1, or auto for CUDA where there is one.")]
ProofGoal = Annotated[str, Option(metavar="expanded|factored", help="For factored, --config is school or hard.")]
Json = Annotated[bool, Option("--json", help="Write JSON Lines.")]
Notation = Annotated[str | None, Option(metavar="infix|prefix", help="For the paper's whole-state layouts.")]
Variant = Annotated[
    str | None,
    Option(metavar="NAME", help="Of a whole-state layout: plain, endpoint, annotated, calculator, symbolic."),
]
Variables = Annotated[str, Option("--vars", metavar="NAMES", help="Longer variable names: price,qty.")]
Workers = Annotated[int | None, Option(min=1, metavar="N", help="Processes; by default one for each usable core.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace a data file that is already there.")]


def require_new(path: Path | None, overwrite: bool) -> None:
    if path and path.exists() and not overwrite:
        raise BadParameter(f"{str(path)!a} exists: name another file, or replace it with --overwrite")
