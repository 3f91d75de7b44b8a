"""The searches' polynomials, which are SymPy's, and their conversions to and from expressions and floating point."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import lru_cache
from math import gcd, lcm, prod
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sympy import QQ
from sympy.polys.rings import PolyRing

from polyagent.agent.witness.work import Work
from polyagent.verifier.expression import Expression, polynomial
from polyagent.verifier.rings import Exponents, Ring

Poly = Any  # a PolyElement over the rationals: a dictionary from exponents to coefficients
Rational = Any  # an element of SymPy's QQ
Floats = NDArray[np.float64]


class Fact(NamedTuple):
    gap: Poly
    kind: str  # how the gap compares with 0: one of = != > >=


class Space:
    """The ring of polynomials in some variables, with terms ordered by degree.

    Each variable may have a unit, which is a factor that it is rescaled by.
    """

    def __init__(self, names: frozenset[str], units: Sequence[Rational] = ()) -> None:
        self._plain, self.units = Ring(names, whole=False), units
        self.names, self.ring = self._plain.exponents.names, _graded_ring(len(names) or 1)
        self._polys: dict[Expression, Poly] = {}

    def poly(self, expression: Expression) -> Poly:
        if expression not in self._polys:
            self._polys[expression] = self._scaled(self.ring.dtype(self._plain.value(expression)), 1)
        return self._polys[expression]

    def unscaled(self, poly: Poly) -> Poly:
        return self._scaled(poly, -1)

    def expression(self, poly: Poly) -> Expression:
        """The expression for a polynomial, which must already be back in the statement's own units."""
        terms = self._plain.terms(poly)
        return polynomial(tuple([t._replace(coefficient=exact(t.coefficient)) for t in terms]))

    def point(self, coordinates: Sequence[Rational]) -> dict[str, int | Fraction]:
        units = self.units or [QQ.one] * len(coordinates)
        return {name: exact(x * unit) for name, x, unit in zip(self.names, coordinates, units, strict=False)}

    def size(self, expression: Expression) -> Rational:
        """What a fact's gap is divided by, so that units leave no fact far larger than another."""
        return max(map(abs, self.poly(expression).values()), default=QQ.one) if self.units else QQ.one

    def _scaled(self, poly: Poly, direction: int) -> Poly:
        units = [unit**direction for unit in self.units]
        if not units:
            return poly
        return self.ring.dtype({m: prod(map(pow, units, m, strict=True), start=c) for m, c in poly.items()})


@lru_cache(maxsize=64)
def _graded_ring(variables: int) -> Any:
    return PolyRing([f"v{place}" for place in range(variables)], QQ, "grevlex")


def exact(number: Rational) -> int | Fraction:
    top, bottom = int(number.numerator), int(number.denominator)
    return top if bottom == 1 else Fraction(top, bottom)


def degree(poly: Poly) -> int:
    return max(map(sum, poly), default=0)


def is_homogeneous(poly: Poly) -> bool:
    return len(set(map(sum, poly))) == 1 and degree(poly) > 0


def content(numbers: Iterable[Rational]) -> Rational:
    """The largest number of which all these are whole multiples."""
    tops, bottoms = zip(*((number.numerator, number.denominator) for number in numbers), strict=True)
    return QQ(gcd(*tops), lcm(*bottoms))


def bulk(numbers: Iterable[Rational]) -> int:
    """How many numbers there are, with a long one counted for more, since arithmetic on it is slower."""
    return sum(1 + ((n.numerator.bit_length() + n.denominator.bit_length()) >> 6) ** 2 // 8 for n in numbers)


def times(first: Poly, second: Poly, work: Work) -> Poly:
    work.spend(3 + bulk(first.values()) * len(second) + len(first) * bulk(second.values()))
    return first * second


def as_float(number: Rational) -> float:
    try:
        return int(number.numerator) / int(number.denominator)
    except OverflowError:
        return 1e300 if number > 0 else -1e300


def monomials_at(monomials: Sequence[Exponents], points: Floats) -> Floats:
    """The values of the monomials, with a row for each point and a column for each monomial."""
    values = np.ones((len(points), len(monomials)))
    for coordinates, exponents in zip(points.T, np.array(monomials).T, strict=False):
        values *= np.vander(coordinates, exponents.max() + 1, increasing=True)[:, exponents]
    return values


def signs_at(poly: Poly, points: Floats) -> Floats:
    """The polynomial's sign at each point: -1, 0 or 1.

    A value below the rounding error counts as 0. If a whole term is that small too, the sign is unknown, and is NaN.
    """
    terms = monomials_at(list(poly), points) * [as_float(c) for c in poly.values()]
    values, sizes = terms.sum(axis=1), abs(terms)
    noise, least = 1e-13 * sizes.sum(axis=1), sizes.min(axis=1, initial=np.inf, where=sizes > 0)
    return np.where(abs(values) > noise, np.sign(values), np.where(100 * noise < least, 0, np.nan))
