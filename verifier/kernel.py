"""The trusted kernel: the only maker of a verified step. It checks the site, then size and form, then value."""

from collections import Counter
from dataclasses import InitVar, dataclass
from fractions import Fraction
from functools import lru_cache
from math import prod

from sympy.polys.domains import QQ, ZZ
from sympy.polys.rings import PolyElement, PolyRing

from polyagent.verifier.expression import (
    DIVISOR,
    ZERO,
    Expression,
    Factor,
    Monomial,
    Product,
    Stage,
    Term,
    Terms,
    all_terms,
    polynomial,
    variables_of,
)
from polyagent.verifier.printer import shorten, show_terms
from polyagent.verifier.steps import Granularity, Refusal, Rule, Site, Step, covered, halved_power, substitute

_SEAL = object()


@dataclass(frozen=True)
class VerifiedStep:
    rule: Rule
    site: Site
    before: Expression
    after: Expression
    seal: InitVar[object]

    def __post_init__(self, seal: object) -> None:
        if seal is not _SEAL:
            raise TypeError("only the kernel makes a verified step")


def verify(state: Expression, step: Step, granularity: Granularity) -> tuple[VerifiedStep, Expression]:
    """The verified step and the state that it leads to. Raises Refusal."""
    before = covered(state, step.rule, step.site, granularity)
    if not _is_exact(step.after):
        raise Refusal("form", "coefficients must be integers or fractions, and exponents natural numbers")
    if len(step.after.products) != 1:
        raise Refusal("form", "the replacement must not be a sum of products")
    old, new = before.products[0], step.after.products[0]
    if step.rule is Rule.FAC:
        _require_tidied(old, new)
    elif step.rule is Rule.SUM or granularity is Granularity.COARSE:
        require_normal_form(before, _terms(new))
    elif len(old) == 2:
        _require_product(old[0], old[1], _terms(new), granularity)
    else:
        _require_power(old[0], new, granularity)
    return VerifiedStep(step.rule, step.site, before, step.after, _SEAL), substitute(state, step, granularity)


def require_normal_form(before: Expression, claimed: Terms) -> None:
    most = sum(prod(len(f.terms) ** abs(f.power or 1) for f in product) for product in before.products)
    if len(claimed) > most:
        raise Refusal("size", f"{len(claimed)} terms, where there can be at most {most}")
    ring = _Ring(before, claimed)
    exponents = [ring.exponents(term.monomial) for term in claimed]
    if exponents != sorted(set(exponents), reverse=True):
        raise Refusal("form", "like terms must be collected, in descending order")
    ring.require_equal(claimed, ring.value(before))


def require_pairwise(left: Factor, right: Factor, claimed: Terms) -> None:
    pairs = 1 if ZERO in (left.terms, right.terms) else len(left.terms) * len(right.terms)
    if len(claimed) != pairs:
        raise Refusal("size", f"{len(claimed)} terms, where distributing gives {pairs}")
    ring = _Ring(Expression(((left, right),)), claimed)
    p, q = ring.factor(left), ring.factor(right)
    products = [(ring.ring.monomial_mul(m, n), a * b) for n, b in q.items() for m, a in p.items()]
    if Counter(ring.pairs(claimed)) != Counter(products):
        ring.require_equal(claimed, p * q)
        raise Refusal("form", "the value is right, but the terms are not the pairwise products")


def difference(left: Terms, right: Terms) -> Terms:
    ring = _Ring(polynomial(left + right), ZERO)
    return ring.terms(ring.sum(left) - ring.sum(right))


def _require_tidied(old: Product, new: Product) -> None:
    if len(old) != len(new):
        raise Refusal("size", f"{len(new)} factors, where there were {len(old)}")
    for was, now in zip(old, new, strict=True):
        if was.power != now.power or (was.stage != Stage.UNTIDY and was != now):
            raise Refusal("form", "a FacStep changes only lists of terms that are not in normal form")
        if was.stage == Stage.UNTIDY:
            require_normal_form(polynomial(was.terms), _terms((Factor(now.body),)))


def _require_product(left: Factor, right: Factor, claimed: Terms, granularity: Granularity) -> None:
    if granularity is Granularity.WORKED:
        require_pairwise(left, right, claimed)
    else:
        require_normal_form(Expression(((left, right),)), claimed)


def _require_power(old: Factor, new: Product, granularity: Granularity) -> None:
    assert old.power is not None
    if old.power < 2 or len(old.terms) == 1:
        return require_normal_form(Expression(((old,),)), _terms(new))
    if new != halved_power(new[0], old, old.power // 2, old.power % 2 == 1).products[0]:
        raise Refusal("form", "p^(2k) must become (p*p)^k, and p^(2k+1) must become (p*p)^k*(p)")
    return _require_product(Factor(old.body), Factor(old.body), _terms((Factor(new[0].body),)), granularity)


def _is_exact(expression: Expression) -> bool:
    """2.0 == 2, so no comparison below would notice a float."""
    for factor in (factor for product in expression.products for factor in product):
        if isinstance(factor.body, Expression):
            exact = _is_exact(factor.body)
        else:
            exact = all(
                type(c) in (int, Fraction) and all(type(n) is int and n > 0 for _, n in m) for c, m, _ in factor.body
            )
        if not (exact and isinstance(factor.power, int | None)):
            return False
    return True


def _terms(product: Product) -> Terms:
    terms = Expression((product,)).terms
    if not terms:
        raise Refusal("form", "the replacement must be one list of terms")
    return terms


class _Ring:
    """A SymPy ring over the variables of one site. Making it checks that the claimed terms are tidily written."""

    def __init__(self, before: Expression, claimed: Terms) -> None:
        given = list(all_terms(before))
        self.names = variables_of(given)
        self.places = {name: place for place, name in enumerate(self.names)}
        for coefficient, monomial, spelling in claimed:
            if strangers := [name for name, _ in monomial if name not in self.places]:
                raise Refusal("form", f"the site has no variable {strangers[0]}")
            if spelling or monomial != self.monomial(self.exponents(monomial)):
                raise Refusal("form", "terms must be tidy: variables in order, and no ^1, ^0 or 1*")
            if not coefficient and claimed != ZERO:
                raise Refusal("form", "terms that are 0 must be dropped")
        divides = any(factor.power == DIVISOR for product in before.products for factor in product)
        self.whole = not divides and all(type(term.coefficient) is int for term in (*given, *claimed))
        self.ring = _ring(len(self.names), self.whole)

    def exponents(self, monomial: Monomial) -> tuple[int, ...]:
        exponents = [0] * (len(self.names) or 1)
        for name, exponent in monomial:
            exponents[self.places[name]] = exponent
        return tuple(exponents)

    def monomial(self, exponents: tuple[int, ...]) -> Monomial:
        return tuple([(name, n) for name, n in zip(self.names, exponents, strict=False) if n])

    def pairs(self, terms: Terms) -> list[tuple[tuple[int, ...], PolyElement]]:
        return [(self.exponents(m), ZZ(c) if self.whole else QQ(c.numerator, c.denominator)) for c, m, _ in terms if c]

    def sum(self, terms: Terms) -> PolyElement:
        total = self.ring.zero
        for exponents, coefficient in self.pairs(terms):
            total[exponents] = total.get(exponents, 0) + coefficient
        total.strip_zero()
        return total

    def factor(self, factor: Factor) -> PolyElement:
        base = self.sum(factor.terms)
        if factor.power == DIVISOR:
            return self.ring.one.exquo(base)
        return base if factor.power is None else base**factor.power if factor.power else self.ring.one

    def value(self, expression: Expression) -> PolyElement:
        products = [
            prod(map(self.factor, product[1:]), start=self.factor(product[0])) for product in expression.products
        ]
        return sum(products[1:], start=products[0])

    def terms(self, value: PolyElement) -> Terms:
        terms = [Term(Fraction(int(c.numerator), int(c.denominator)), self.monomial(m)) for m, c in value.terms()]
        return tuple(terms) or ZERO

    def require_equal(self, claimed: Terms, value: PolyElement) -> None:
        if (claim := self.sum(claimed)) != value:
            raise Refusal("value", f"the replacement is off by {shorten(show_terms(self.terms(claim - value)), 120)}")


@lru_cache(maxsize=64)
def _ring(variables: int, whole: bool) -> PolyRing:
    return PolyRing([f"v{place}" for place in range(variables or 1)], ZZ if whole else QQ)
