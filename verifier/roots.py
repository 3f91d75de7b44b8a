"""An equation in one variable: moving it to one side, and reading its roots off the factors of that side."""

from fractions import Fraction
from typing import NamedTuple

from polyagent.verifier.expression import NEGATION, ZERO, Expression, Factor, Terms, polynomial
from polyagent.verifier.factored import pieces_of
from polyagent.verifier.rings import ring_for


class Roots(NamedTuple):
    rational: tuple[Fraction, ...] | None  # in rising order; None if every number is a root
    left_over: tuple[Terms, ...] = ()  # the factors that have no rational root


def one_side(left: Expression, right: Expression) -> Expression:
    """Left minus right, written as a pupil would."""
    if ZERO in (left.terms, right.terms):
        return left if right.terms == ZERO else right
    if right.terms is None:
        return Expression((*left.products, (NEGATION, Factor(right))))
    moved = tuple([term._replace(coefficient=-term.coefficient) for term in right.terms])
    return polynomial(left.terms + moved) if left.terms else Expression((*left.products, (Factor(moved),)))


def roots_of(factored: Expression) -> Roots:
    """The rational roots of a product, and its factors that have none.

    It must be factored completely, for then only a single term or a factor of degree 1 has a rational root.
    """
    factors = dict.fromkeys(piece.terms for piece in pieces_of(factored) or ())
    if ZERO in factors:
        return Roots(None)
    roots, left_over = set(), []
    for terms in factors:
        if len(terms) == 1:
            roots |= {Fraction(0)} if terms[0].monomial else set()
        elif terms[0].monomial[0][1] == 1:
            roots.add(-Fraction(terms[1].coefficient, terms[0].coefficient))
        else:
            left_over.append(terms)
    return Roots(tuple(sorted(roots)), tuple(left_over))


def about_left_over(terms: Terms, written: str) -> str:
    """The sentence on a factor that has no rational root. `written` is that factor as the page shows it."""
    count = count_real_roots(terms)
    roots = {0: "no real root", 1: "one real root, which is irrational and not listed"}
    several = f"{count} real roots, which are irrational and not listed"
    return f"The factor {written} has {roots.get(count, several)}."


def count_real_roots(terms: Terms) -> int:
    ring = ring_for(polynomial(terms))
    return int(ring.ring.dup_count_real_roots(ring.sum(terms)))
