"""The size limits, and an upper bound on the work that a proof will take, estimated before any of it is done."""

from collections.abc import Callable
from functools import lru_cache
from math import comb, lcm, log10, prod
from operator import add
from typing import NamedTuple

from polyagent.verifier.expression import DIVISOR, Expression, Factor, Monomial, Term, Terms, all_terms
from polyagent.verifier.points import value_at

MAX_LENGTH = 1_000_000
MAX_SYMBOLS = 200_000
MAX_NESTING = 50
MAX_VARIABLES = 500
MAX_DEGREE = 10_000  # also of any one exponent
MAX_DIGITS = 100_000
MAX_TERMS = 100_000
MAX_WORK = 2_000_000  # terms read and written over the whole proof; long numbers and many variables count for more
MAX_OPERATIONS = 60_000  # sums, products and divisions that the estimate follows, which bounds its own time
_MODEST = 10**18


class TooLarge(Exception):
    """A problem is past one of the limits, which the message names."""


class _Size(NamedTuple):
    """Upper bounds for the expansion of an expression."""

    terms: int
    lowest: int  # total degree, from below
    highest: int
    degrees: dict[str, int]
    # It is a product of so many copies of each of these sums: (identity, terms) -> copies.
    sums: dict[tuple[object, int], int]
    magnitude: float  # log10 of the sum of the coefficients' absolute values
    denominator: int

    @property
    def digits(self) -> float:
        return max(self.magnitude, 0) + log10(self.denominator)


def is_small(expression: Expression) -> bool:
    """A quick test that spares most expressions the full estimate. False only means that it cannot tell."""
    total = 0
    for product in expression.products:
        pairs = 1
        for factor in product:
            if factor.power is not None or isinstance(factor.body, Expression):
                return False
            pairs *= len(factor.body)
            for coefficient, monomial, _ in factor.body:
                if type(coefficient) is not int or not -_MODEST < coefficient < _MODEST or not _is_modest(monomial):
                    return False
        total += pairs * len(product)
        if total > 1000 or len(product) > 20:
            return False
    return len(expression.products) <= 50


@lru_cache(maxsize=16384)
def _is_modest(monomial: Monomial) -> bool:
    return sum(exponent for _, exponent in monomial) <= MAX_DEGREE // 20


def require_within_limits(*expressions: Expression, work: float = MAX_WORK) -> None:
    for expression in expressions:
        if not is_small(expression):
            Budget(work).spend_on(expression)


def within_limits(expression: Expression, work: float = MAX_WORK) -> bool:
    try:
        require_within_limits(expression, work=work)
    except TooLarge:
        return False
    return True


class Budget:
    """The estimate of a proof's work, which raises TooLarge at any limit.

    It follows the proof's own order of steps, but computes with sizes in place of polynomials.
    """

    def __init__(self, limit: float = MAX_WORK, adds_in_pairs: bool = False) -> None:
        self.adds_in_pairs = adds_in_pairs  # as fine steps do, which write the sum so far again and again
        self.work, self.limit = 0.0, int(min(limit, MAX_WORK))
        self.operations = 0.0

    def spend_on(self, expression: Expression) -> _Size:
        self.count(2)
        # Every step copies the list of products, and that of its product's factors.
        self.work += sum(n * (len(expression.products) + 30 * n) for n in map(len, expression.products)) / 300
        total = None
        for product in expression.products:
            size, *others = (piece for factor in product for piece in self.pieces(factor))
            for other in others:
                size = self.times(size, other)
            total = size if total is None else self.plus(total, size)
        assert total is not None
        return self.charge(total, 0)

    def pieces(self, factor: Factor) -> list[_Size]:
        """The sizes of the factors that this one turns into. A power of a sum becomes a product of repeated squares."""
        body = factor.body
        size = self.spend_on(body) if isinstance(body, Expression) else self.terms(body)
        if factor.power is None:
            return [size]
        if factor.power == DIVISOR:
            divisor = Expression(((factor.base,),))
            self.count(sum(1 for _ in all_terms(divisor)))
            return [self.terms((Term(1 / value_at(divisor, {})),))]
        pieces = []
        for bit in range(factor.power.bit_length()):
            size = self.times(size, size) if bit else size
            if factor.power >> bit & 1:
                pieces.append(size)
        return pieces[::-1] or [self.terms((Term(1),))]

    def terms(self, terms: Terms) -> _Size:
        monomials: frozenset[Monomial] = frozenset(term.monomial for term in terms)
        totals = [sum(exponent for _, exponent in monomial) for monomial in monomials]
        degrees = dict(sorted([power for monomial in monomials for power in monomial]))
        denominator = 1
        for other in {term.coefficient.denominator for term in terms}:
            denominator = lcm(denominator, other)
            _require(log10(denominator), MAX_DIGITS, "digits in a number")
            self.count(log10(denominator) / 2000)
        largest = max(log10(abs(c.numerator) or 1) - log10(c.denominator) for c, _, _ in terms)
        sums: dict[tuple[object, int], int] = {(monomials, len(monomials)): 1} if len(monomials) > 1 else {}
        magnitude = largest + log10(len(terms))
        size = _Size(len(monomials), min(totals), max(totals), degrees, sums, magnitude, denominator)
        self.work += len(terms) * (1 + len(degrees) / 50)
        self.count(len(terms) / 10)
        return self.charge(size, 0)

    def times(self, a: _Size, b: _Size) -> _Size:
        _require(a.digits + b.digits, MAX_DIGITS, "digits in a number")
        sums, degrees = _merged(a.sums, b.sums, add), _merged(a.degrees, b.degrees, add)
        terms = min(a.terms * b.terms, prod(comb(copies + count - 1, copies) for (_, count), copies in sums.items()))
        degree_range = a.lowest + b.lowest, a.highest + b.highest
        size = _Size(terms, *degree_range, degrees, sums, a.magnitude + b.magnitude, a.denominator * b.denominator)
        return self.charge(_capped(size), 2 * a.terms * b.terms)

    def plus(self, a: _Size, b: _Size) -> _Size:
        low, high = sorted((a.magnitude, b.magnitude))
        magnitude, denominator = high + log10(1 + 10 ** (low - high)), lcm(a.denominator, b.denominator)
        degree_range = min(a.lowest, b.lowest), max(a.highest, b.highest)
        size = _capped(
            _Size(a.terms + b.terms, *degree_range, _merged(a.degrees, b.degrees, max), {}, magnitude, denominator)
        )
        return self.charge(
            size._replace(sums={(object(), size.terms): 1}), b.terms + (a if self.adds_in_pairs else b).terms
        )

    def charge(self, size: _Size, terms: int) -> _Size:
        digits = size.digits
        self.work += terms * (1 + digits / 500 + (digits / 3000) ** 2 + len(size.degrees) / 50)
        _require(size.highest, MAX_DEGREE, "as its degree")
        _require(digits, MAX_DIGITS, "digits in a number")
        _require(size.terms, MAX_TERMS, "terms")
        _require(self.work, self.limit, "terms written on the way")
        self.count(1 + len(size.degrees) / 25 + (digits / 7000) ** 2 + (log10(size.denominator) / 2000) ** 2)
        return size

    def count(self, operations: float) -> None:
        self.operations += operations
        _require(self.operations, MAX_OPERATIONS, "operations")


def _merged[Key](a: dict[Key, int], b: dict[Key, int], combine: Callable[[int, int], int]) -> dict[Key, int]:
    """Combine two dictionaries of counts. Counter would do this too, but takes several times as long."""
    return a | {key: combine(a.get(key, 0), count) for key, count in b.items()}


def _capped(size: _Size) -> _Size:
    """Cap the terms at the number of possible monomials, so that (x+1)^200 has 201 terms and not 2^200."""
    if size.terms == 1:
        return size
    count = len(size.degrees)
    by_total = comb(size.highest + count, count) - (comb(size.lowest - 1 + count, count) if size.lowest else 0)
    return size._replace(terms=min(size.terms, by_total, prod(degree + 1 for degree in size.degrees.values())))


def _require(amount: float, limit: int, what: str) -> None:
    if amount > limit:
        raise TooLarge(f"too large: expanding this could give more than {limit:,} {what}")
