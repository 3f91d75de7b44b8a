"""A problem, read from text or from SymPy. Text needs no heavy import, so bad input is refused at once."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from polyagent.verifier.expression import Expression
from polyagent.verifier.limits import Budget, TooLarge
from polyagent.verifier.reading import InputError, declared_names, read_problem
from polyagent.verifier.reading.statements import is_statement, joined, read_statement
from polyagent.verifier.statements import Statement
from polyagent.verifier.steps import FINE

if TYPE_CHECKING:
    import sympy


class Problem(NamedTuple):
    text: str
    sides: tuple[Expression, ...]
    symbols: dict[str, sympy.Symbol]  # the symbol behind each name, if the problem came from SymPy


class Conjecture(NamedTuple):
    """A problem with hypotheses, an inequality, or several goals."""

    text: str
    statement: Statement


def to_problem(source: str | sympy.Basic, variables: str | Iterable[str] = ()) -> Problem:
    """Read an expression or an identity.

    Raises InputError. `variables` declares longer names, as a list or with commas between them.
    """
    text, symbols = _as_text(source)
    return Problem(text, read_problem(text, declared_names(variables if isinstance(source, str) else symbols)), symbols)


def to_task(
    source: str | sympy.Basic,
    variables: str | Iterable[str] = (),
    given: Iterable[str | sympy.Basic] = (),
    granularity: str | None = None,
) -> Problem | Conjecture:
    """As `to_problem`, but this also reads a statement with hypotheses or an inequality."""
    parts = [_as_text(part) for part in (*given, source)]
    *hypotheses, goal = (text for text, _ in parts)
    names = declared_names(variables).union(*(symbols for _, symbols in parts))
    if not (hypotheses or is_statement(goal, names)):
        problem = Problem(goal, read_problem(goal, names), parts[-1][1])
        if granularity == FINE:
            _require_few_products(problem)
        return problem
    if symbols := {name: symbol for _, found in parts for name, symbol in found.items()}:
        from polyagent.verifier.reading.sympy_input import assumed

        hypotheses += assumed(symbols)
    text = joined(hypotheses, goal, names)
    return Conjecture(text, read_statement(text, names))


def _require_few_products(problem: Problem) -> None:
    try:
        for side in problem.sides:
            Budget(adds_in_pairs=True).spend_on(side)
    except TooLarge as limit:
        raise InputError(f"{limit} in fine steps, which add two products at a time", problem.text) from None


def _as_text(source: str | sympy.Basic) -> tuple[str, dict[str, sympy.Symbol]]:
    if isinstance(source, str):
        return source, {}
    from polyagent.verifier.reading.sympy_input import from_sympy

    return from_sympy(source)


def to_problems(sources: Iterable[str | sympy.Basic], variables: str | Iterable[str] = ()) -> list[Problem]:
    declared = declared_names(variables)
    return [to_problem(source, declared) for source in several(sources)]


def several(sources: Iterable[str | sympy.Basic]) -> Iterable[str | sympy.Basic]:
    if isinstance(sources, str):
        raise TypeError("this takes a list of problems; for one, call prove or factor")
    return sources
