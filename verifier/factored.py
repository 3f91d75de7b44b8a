"""What a person would call factored completely, over the rationals. SymPy's `factor_list` says what is irreducible."""

from fractions import Fraction
from functools import lru_cache
from math import gcd, lcm, prod
from typing import NamedTuple

from polyagent.verifier.expression import ZERO, Expression, Term, Terms, polynomial
from polyagent.verifier.finished import finished_terms
from polyagent.verifier.rings import ring_for


class Piece(NamedTuple):
    """One factor of a product, in normal form. A number that divides has -1 copies."""

    terms: Terms
    copies: int


def pieces_of(expression: Expression) -> list[Piece] | None:
    """The factors, if it is written as a product of finished sums. One such sum alone counts as a product."""
    if terms := finished_terms(expression):
        return [Piece(terms, 1)]
    if len(expression.products) > 1 or expression.terms:
        return None
    pieces = []
    for factor in expression.products[0]:
        inside = pieces_of(factor.body if isinstance(factor.body, Expression) else polynomial(factor.body))
        if inside is None or factor.power == 0 or inside[0].terms == ZERO:
            return None
        pieces += [Piece(terms, copies * (factor.power or 1)) for terms, copies in inside]
    return pieces


def is_factored(expression: Expression) -> bool:
    return (pieces := pieces_of(expression)) is not None and unfinished_piece(pieces) is None


def is_prime(expression: Expression) -> bool:
    """Whether it is one sum that does not factor at all."""
    return len(finished_terms(expression) or ()) > 1 and is_factored(expression)


def may_be_called_prime(terms: Terms) -> bool:
    """As `is_prime`, but x^2 + 1/4 counts too, although 1/4 could be taken out of it."""
    return len(terms) > 1 and not _shows_common_factor(terms) and len(irreducible_factors(terms)) == 1


def is_lone_sum(expression: Expression) -> bool:
    """Whether it is one sum with nothing really taken out, as 1(x^2 + 4) and -(-x^2 - 4) are.

    In -(x^2 + 4), the minus does count as taken out.
    """
    pieces = pieces_of(expression) or []
    varying = [piece for piece in pieces if piece.terms[0].monomial]
    if len(varying) != 1 or varying[0].copies > 1 or len(varying[0].terms) == 1:
        return False
    front = prod([Fraction(terms[0].coefficient) ** n for terms, n in pieces if not terms[0].monomial])
    return front == 1 or (front == -1 and varying[0].terms[0].coefficient < 0)


def unfinished_piece(pieces: list[Piece]) -> Terms | None:
    """The first sum that has a common factor, or is a product of others. Signs may stand anywhere."""
    # Fractions may stay in the brackets of (x + 1/2)(x - 1/2). They may not in 4(x + 1/2)(x - 1/2), whose expansion has
    # none.
    is_whole = prod([Fraction(common_factor(terms).coefficient) ** n for terms, n in pieces]).denominator == 1
    may_have_fractions = not is_whole and sum(abs(piece.copies) for piece in pieces) > 1
    sums = [piece for piece in pieces if len(piece.terms) > 1]
    # Squares and cubes spread their fractions over several brackets. The fraction of 3(x/2 + 1) was just left behind.
    are_spread = sum(copies for terms, copies in sums if _has_fraction(terms)) > 1
    may_have_fractions = may_have_fractions and (are_spread or all(_is_monic(terms) for terms, _ in sums))
    for terms, _ in sums:
        if (_has_fraction(terms) and not may_have_fractions) or not may_be_called_prime(terms):
            return terms
    return None


def _shows_common_factor(terms: Terms) -> bool:
    """Whether all its terms share a variable, a factor of their numerators, or their denominator."""
    number, monomial, _ = common_factor(terms)
    has_one_denominator = all(term.coefficient.denominator == number.denominator > 1 for term in terms)
    return bool(monomial) or abs(number.numerator) > 1 or has_one_denominator


def _has_fraction(terms: Terms) -> bool:
    return any(term.coefficient.denominator > 1 for term in terms)


def _is_monic(terms: Terms) -> bool:
    """Whether a term of the highest degree has no number before it."""
    return max((sum(n for _, n in monomial), abs(c) == 1) for c, monomial, _ in terms)[1]


def common_factor(terms: Terms) -> Term:
    """The greatest common factor of the terms. Taking it out leaves whole numbers, the first of them positive."""
    top, bottom = gcd(*[c.numerator for c, _, _ in terms]), lcm(*[c.denominator for c, _, _ in terms])
    top = -top if terms[0].coefficient < 0 else top
    least = [(name, min([dict(term.monomial).get(name, 0) for term in terms])) for name, _ in terms[0].monomial]
    return Term(Fraction(top, bottom) if bottom > 1 else top, tuple([power for power in least if power[1]]))


@lru_cache(maxsize=4096)
def irreducible_factors(terms: Terms) -> tuple[Terms, ...]:
    """The irreducible factors that have a variable in them, each listed as often as it divides."""
    ring = ring_for(polynomial(terms))
    _, factors = ring.sum(terms).factor_list()
    return tuple([ring.terms(factor) for factor, copies in factors for _ in range(copies)])
