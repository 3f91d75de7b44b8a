"""Text to expressions, by hand: what people type never reaches `eval` or `sympify`."""

from collections.abc import Iterable

from polyagent.verifier.expression import Expression
from polyagent.verifier.limits import Budget, is_small
from polyagent.verifier.reading.errors import InputError
from polyagent.verifier.reading.parser import Parser
from polyagent.verifier.reading.plain import read_plain

__all__ = ["InputError", "declared_names", "read", "read_problem"]


def declared_names(variables: str | Iterable[str]) -> frozenset[str]:
    """From a list, or from text with commas between them."""
    return frozenset(variables.replace(",", " ").split() if isinstance(variables, str) else variables)


def read(text: str, variables: Iterable[str] = (), budget: Budget | None = None) -> Expression:
    """One expression, whatever expanding it would cost. `variables` declares longer names. Raises InputError.

    Working out constant exponents and divisors is charged to `budget`.
    """
    declared = frozenset(variables)
    return read_plain(text, declared) or Parser(text, declared, budget).expression()


def read_problem(text: str, variables: Iterable[str] = ()) -> tuple[Expression, ...]:
    """One expression or the two sides of an identity, within the stated limits. Raises InputError."""
    declared = frozenset(variables)
    if (plain := read_plain(text, declared)) and is_small(plain):
        return (plain,)
    return Parser(text, declared).problem()
