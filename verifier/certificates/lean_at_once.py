"""The Lean proof of an equation whose steps are too many to list. Lean's kernel checks it in one computation."""

from collections.abc import Iterable, Sequence

from polyagent.verifier.certificates.lean_packing import PACKING

LONGEST_STEPS = 20_000  # characters; past this, Lean checks the whole equation sooner than it reads the steps


def is_long(steps: Iterable[str]) -> bool:
    """Whether the steps are too long to list.

    `grobner` is slow with denominators, so each counts for 100 characters.
    """
    return sum(len(step) + 100 * step.count("/") for step in steps) > LONGEST_STEPS


def at_once(theorem: str, left: str, right: str, variables: Sequence[str], field: str) -> str:
    """A tactic that proves left = right. The sides are written again, with each variable as a letter of a formula."""
    # In this order, each term of a tidy sum belongs at the front of the blocks so far, which Lean reaches at once.
    variables = variables[::-1]
    formula = f"{theorem}.Packing.Formula {len(variables)}"
    letters = "".join(f"let {name} : {formula} := .letter {place}; " for place, name in enumerate(variables))
    sides = f"({letters}(({left} : {formula}), ({right} : {formula})))"
    proof = f"{theorem}.Packing.equal ([{', '.join(variables)}] : List {field}) {sides} (by decide +kernel)"
    # A bare `exact` takes longer over the same term, because it has the goal in view while it reads the sides.
    return f"have same := {proof}; exact same"


def library_for(theorem: str, lines: Iterable[str]) -> list[str]:
    """The Lean definitions that must come before these lines.

    Each theorem gets its own copy, so that certificates can be joined.
    """
    name = f"{theorem}.Packing"
    if not any(name in line for line in lines):
        return []
    remark = "-- The steps are too many to list. This namespace proves that a computation may take their place."
    return [remark, f"namespace {name}", *PACKING.splitlines(), f"end {name}"]
