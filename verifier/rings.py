"""The kernel's arithmetic: expressions as elements of SymPy's polynomial rings, and back."""

from fractions import Fraction
from functools import lru_cache
from typing import Any

from polyagent.verifier.expression import (
    DIVISOR,
    ZERO,
    Expression,
    Factor,
    Monomial,
    Term,
    Terms,
    gather_names,
    variable_order,
)
from polyagent.verifier.steps import Refusal

REMEMBERED_EXPONENTS = 20_000  # in each ring

Exponents = tuple[int, ...]
Value = Any  # a PolyElement of SymPy's, which is a dictionary from exponents to coefficients


class _ExponentsOf(dict[Monomial, Exponents]):
    """The exponents of each monomial in a ring.

    Looking a monomial up also checks that it is in the ring's variables.
    """

    def __init__(self, names: list[str]) -> None:
        self.names, self.places = names, {name: place for place, name in enumerate(names)}

    def __missing__(self, monomial: Monomial) -> Exponents:
        exponents = [0] * (len(self.names) or 1)
        for name, exponent in monomial:
            if name not in self.places:
                raise Refusal("form", f"the site has no variable {name}")
            exponents[self.places[name]] = exponent
        if len(self) * len(found := tuple(exponents)) < REMEMBERED_EXPONENTS:
            self[monomial] = found
        return found

    def monomial(self, exponents: Exponents) -> Monomial:
        return tuple([(name, n) for name, n in zip(self.names, exponents, strict=False) if n])


class Ring:
    def __init__(self, names: frozenset[str], whole: bool) -> None:
        self.exponents, self.whole = _ExponentsOf(sorted(names, key=variable_order)), whole
        self.ring = _sympy_ring(len(names), whole)

    def pairs(self, terms: Terms) -> list[tuple[Exponents, Value]]:
        exponents, number = self.exponents, self.ring.domain.dtype
        if self.whole:
            return [(exponents[m], number(c)) for c, m, _ in terms if c]
        return [(exponents[m], number(c.numerator, c.denominator)) for c, m, _ in terms if c]

    def sum(self, terms: Terms) -> Value:
        total = self.ring.dtype(pairs := self.pairs(terms))
        if len(total) < len(pairs):  # like terms
            total.clear()
            self._add(total, pairs)
        return total

    def factor(self, factor: Factor) -> Value:
        base = self.value(factor.body) if isinstance(factor.body, Expression) else self.sum(factor.body)
        if factor.power is None:
            return base
        if factor.power == DIVISOR:
            if not base or not base.is_ground:
                raise Refusal("form", "a divisor must be a number other than 0")
            return self.ring.one.exquo(base)
        # By squaring. SymPy's own power lists all multinomials, 22 million for (x^4+x^3+x^2+x+1)^150.
        result = self.ring.one
        for place in range(factor.power.bit_length()):
            base = base.square() if place else base
            if factor.power >> place & 1:
                result = result * base
        return result

    def value(self, expression: Expression) -> Value:
        total = None
        for product in expression.products:
            value = self.factor(product[0])
            for factor in product[1:]:
                value = value * self.factor(factor)
            if total is None:
                total = value
            else:
                self._add(total, list(value.items()))
        return total

    def terms(self, value: Value) -> Terms:
        monomial, ordered = self.exponents.monomial, sorted(value.items(), reverse=True)
        if self.whole:
            return tuple([Term(int(c), monomial(m)) for m, c in ordered]) or ZERO
        return tuple([Term(Fraction(int(c.numerator), int(c.denominator)), monomial(m)) for m, c in ordered]) or ZERO

    @staticmethod
    def _add(total: Value, pairs: list[tuple[Exponents, Value]]) -> None:
        """Add terms to the total in place. Using + would copy the total each time, which is quadratic in a long sum."""
        for exponents, coefficient in pairs:
            if exponents not in total:
                total[exponents] = coefficient
            elif together := total[exponents] + coefficient:
                total[exponents] = together
            else:
                del total[exponents]


def ring_for(*expressions: Expression, also: Terms = ()) -> Ring:
    """The ring over these expressions' variables.

    Integer coefficients are faster than rational ones, so the ring has those if they are enough for these expressions
    and for `also`.
    """
    names: set[str] = set()
    whole = True
    for expression in expressions:
        whole = gather_names(expression, names) and whole
    for term in also:
        whole = whole and type(term.coefficient) is int
    return _ring(frozenset(names), whole)


_ring = lru_cache(maxsize=64)(Ring)


@lru_cache(maxsize=64)
def _sympy_ring(variables: int, whole: bool) -> Any:
    from sympy import QQ, ZZ  # here, so that work which verifies nothing starts without SymPy
    from sympy.polys.rings import PolyRing

    return PolyRing([f"v{place}" for place in range(variables or 1)], ZZ if whole else QQ)
