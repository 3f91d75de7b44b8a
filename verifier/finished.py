"""What a person would call finished: expanded and collected, with the terms in any order and spelled as usual."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import pairwise
from math import gcd, prod

from polyagent.verifier.expression import (
    DIVISOR,
    ZERO,
    Expression,
    Factor,
    Product,
    Term,
    Terms,
    monomial_order,
    variable_order,
)


def finished_terms(expression: Expression) -> Terms | None:
    """The expression's normal form, if it differs from that only in the order and spelling of its terms.

    Otherwise this returns None. It computes nothing large.
    """
    if expression.is_normal:
        return expression.terms
    lists = [Expression((product,)).terms for product in expression.products]
    # Bare terms read as one list, so two lists in a row had a bracket. Only a minus or a fraction calls for that.
    if any(a and b and not (_needs_bracket(a) or _needs_bracket(b)) for a, b in pairwise(lists)):
        return None
    terms: list[Term] = []
    for product, listed in zip(expression.products, lists, strict=True):
        terms += listed or _fraction_term(product) or ZERO
    if len({term.monomial for term in terms}) < len(terms) or any(map(_is_idle, terms)):
        return None
    return tuple(
        [Term(c, monomial) for c, monomial, _ in sorted(terms, key=lambda term: monomial_order(term.monomial))]
    )


def _needs_bracket(terms: Terms) -> bool:
    return len(terms) == 1 and (terms[0].coefficient < 0 or terms[0].coefficient.denominator > 1)


def _is_idle(term: Term) -> bool:
    return not term.coefficient or any(power == 0 for _, power in term.spelling)


def _fraction_term(product: Product) -> Terms | None:
    """The product as a single term, if it has just one fraction and that is in lowest terms.

    `3x/4` and `(3/4)x` are parsed as products, but a person takes each for one term. So it is with a fraction in LaTeX.
    """
    tops: list[int] = []
    bottoms: list[int] = []
    powers: list[tuple[str, int]] = []
    for factor in _flattened(product):
        if isinstance(factor.body, Expression) or len(factor.body) > 1 or factor.power not in (None, DIVISOR):
            return None
        number, monomial, _ = factor.body[0]
        if _is_idle(factor.body[0]) or (factor.power == DIVISOR and (number.denominator > 1 or number < 2)):
            return None
        top, bottom = (1, number.numerator) if factor.power == DIVISOR else (number.numerator, number.denominator)
        tops += [top] * (top != 1 or number.denominator > 1)
        bottoms += [bottom] * (bottom != 1)
        powers += monomial
    if len(bottoms) != 1 or sum(top != -1 for top in tops) > 1 or sum(top < 0 for top in tops) > 1:
        return None
    if gcd(prod(tops), bottoms[0]) > 1 or len(dict(powers)) < len(powers):
        return None
    return (Term(Fraction(prod(tops), bottoms[0]), tuple(sorted(powers, key=lambda power: variable_order(power[0])))),)


def _flattened(product: Product) -> Iterator[Factor]:
    for factor in product:
        if isinstance(factor.body, Expression) and len(factor.body.products) == 1 and factor.power is None:
            yield from _flattened(factor.body.products[0])
        else:
            yield factor
