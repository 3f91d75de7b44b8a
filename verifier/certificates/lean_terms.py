"""Expressions as Lean terms."""

import re

from polyagent.verifier.expression import DIVISOR, Expression, Factor, Product
from polyagent.verifier.printer import NAME, show, show_terms
from polyagent.verifier.reading.names import GREEK_NAMES


def as_read(expression: Expression) -> str:
    """The expression as the trace shows it."""
    return _translated(show(expression))


def as_built(expression: Expression) -> str:
    """The expression with one operator between each two products or factors, so that a site is easy to find in it.

    Where the trace shows `x - 2*(y + 1)` and `-(y + 1)`, this gives `x + -2*(y + 1)` and `-1*(y + 1)`.
    """
    return _translated(_sum(expression))


def identifier(name: str) -> str:
    """The variable's name in Lean. A longer name is marked, since it may be a keyword or a name such as Rat."""
    return name if name in GREEK_NAMES or re.fullmatch(r"[A-Za-z]_?[0-9]*", name) else f"«{name}'»"


def _translated(text: str) -> str:
    # Lean settles the types of bare exponents last and one at a time, which takes far longer than the proof.
    return re.sub(r"\^([0-9]+)", r"^(\1:Nat)", NAME.sub(lambda name: identifier(name[0]), text))


def _sum(expression: Expression) -> str:
    return show_terms(expression.terms) if expression.terms else " + ".join(map(_product, expression.products))


def _product(product: Product) -> str:
    first, *others = product
    is_bare = first.power is None and not isinstance(first.body, Expression) and len(first.body) == 1
    rest = (("/" if factor.power == DIVISOR else "*") + _factor(factor) for factor in others)
    return (show_terms(first.terms) if is_bare else _factor(first)) + "".join(rest)


def _factor(factor: Factor) -> str:
    inside = _sum(factor.body) if isinstance(factor.body, Expression) else show_terms(factor.body)
    base = inside if inside.isdigit() else f"({inside})"
    return base if factor.power in (None, DIVISOR) else f"{base}^{factor.power}"
