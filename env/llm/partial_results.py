"""Recognising partial results, so that they are not taken for wrong answers.

Honest working multiplies out some factors of a product first, and writes a row for each term of another factor.
"""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import combinations

from polyagent.verifier.expansion import normal_form
from polyagent.verifier.expression import Expression, Product, Terms

# A longer product has no partial results of several factors worked out, since their number doubles with each factor.
MOST_FACTORS = 5

Shape = tuple[tuple[Fraction, frozenset[tuple[str, int]]], ...]


class PartialResults:
    def __init__(self, products: Iterable[Product], answer: Terms) -> None:
        choices = {
            factors
            for product in products
            for count in range(1, len(product) + 1 if len(product) <= MOST_FACTORS else 2)
            for factors in combinations(product, count)
        }
        self._results = {normal_form(Expression((factors,))) for factors in choices}
        self._shapes = set(map(_shape, self._results)) - {_shape(answer)}

    def __contains__(self, value: Terms) -> bool:
        return value in self._results or _shape(value) in self._shapes


def _shape(terms: Terms) -> Shape:
    """A key for a polynomial that stays the same when the polynomial is multiplied by a single term."""
    first = dict(terms[0].monomial)
    return tuple(
        (Fraction(coefficient, terms[0].coefficient or 1), frozenset(_quotient(dict(monomial), first)))
        for coefficient, monomial, _ in terms
    )


def _quotient(top: dict[str, int], bottom: dict[str, int]) -> Iterator[tuple[str, int]]:
    return ((name, power) for name in top | bottom if (power := top.get(name, 0) - bottom.get(name, 0)))
