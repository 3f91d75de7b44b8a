"""Values at a point, and a point where a polynomial is not zero."""

from collections.abc import Mapping
from fractions import Fraction
from itertools import count
from math import prod
from random import Random

from polyagent.verifier.expression import Expression, Factor, Monomial, Number, Terms, names_in, variables_of


def value_at(expression: Expression, point: Mapping[str, Number]) -> Fraction:
    return Fraction(sum(prod(_factor_at(factor, point) for factor in product) for product in expression.products))


def are_seen_to_differ(left: Expression, right: Expression) -> bool:
    """Whether the two expressions differ at one point, which is chosen to have no pattern.

    True is certain. False only means that they are very likely equal.
    """
    names, rng = sorted(names_in(left) | names_in(right)), Random(0)
    point = {name: 1000 + int(9000 * rng.random()) for name in names}
    return value_at(left, point) != value_at(right, point)


def _factor_at(factor: Factor, point: Mapping[str, Number]) -> Fraction:
    if isinstance(factor.body, Expression):
        base = value_at(factor.body, point)
    else:
        base = Fraction(sum(c * prod(point[name] ** n for name, n in monomial) for c, monomial, _ in factor.body))
    return base if factor.power is None else base**factor.power


def nonzero_point(terms: Terms) -> dict[str, int]:
    """Small whole values for the variables of a non-zero normal form, at which it is not zero."""
    rest = {term.monomial: term.coefficient for term in terms}
    point = {}
    for name in variables_of(terms):
        # It has finitely many roots in this variable, so some value leaves it non-zero.
        for value in count(1):
            totals: dict[Monomial, Number] = {}
            for monomial, coefficient in rest.items():
                exponent, others = (
                    (monomial[0][1], monomial[1:]) if monomial and monomial[0][0] == name else (0, monomial)
                )
                totals[others] = totals.get(others, 0) + coefficient * value**exponent
            if any(totals.values()):
                point[name], rest = value, totals
                break
    return point
