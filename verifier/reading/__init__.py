"""Text to expressions, by hand: what people type never reaches `eval` or `sympify`."""

import re
from collections.abc import Iterable

from polyagent.verifier.expression import Expression
from polyagent.verifier.limits import MAX_LENGTH, MAX_SYMBOLS, Budget, is_small
from polyagent.verifier.reading.errors import InputError
from polyagent.verifier.reading.lookalikes import refuse_surroundings
from polyagent.verifier.reading.parser import Parser
from polyagent.verifier.reading.plain import read_plain

__all__ = ["InputError", "declared_names", "read", "read_problem", "read_settled", "require_few_symbols"]

_SYMBOL = re.compile(r"[0-9]+|\\[A-Za-z]+|\S")


def declared_names(variables: str | Iterable[str]) -> frozenset[str]:
    """The declared names, from a list or from text with commas between them."""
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
    require_few_symbols(text)
    refuse_surroundings(text, declared)
    if (plain := read_plain(text, declared)) and is_small(plain):
        return (plain,)
    return Parser(text, declared).problem()


def read_settled(text: str, variables: Iterable[str], joins: bool = True) -> tuple[Expression, ...]:
    """As `read_problem`, for the input of a saved proof. Where text may be a product, the proof has settled that it is.

    So a proof still replays when a later release learns to doubt its input. Without `joins`, (1/2)x is a product.
    """
    return Parser(" ".join(text.split()), variables, doubts=False, joins=joins).problem()


def require_few_symbols(text: str) -> None:
    """Refuse a text with too many symbols.

    Counting is much quicker than reading, so this keeps the wait for any other refusal short.
    """
    if MAX_SYMBOLS < len(text) <= MAX_LENGTH and len(_SYMBOL.findall(text)) > MAX_SYMBOLS:
        raise InputError(f"too large: more than {MAX_SYMBOLS:,} numbers, letters, signs and brackets", text)
