"""What the commands share: options and exit statuses."""

from typing import Annotated

from typer import Option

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
