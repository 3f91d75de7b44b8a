"""The trusted kernel: the only maker of a verified step. It checks the site, then size and form, then value."""

from dataclasses import InitVar, dataclass
from fractions import Fraction
from math import prod
from operator import gt

from sympy.polys.rings import PolyElement

from polyagent.verifier.expression import UNTIDY, ZERO, Expression, Factor, Product, Terms, polynomial
from polyagent.verifier.printer import shorten, show_terms
from polyagent.verifier.rings import UNTIDY_TERM, Ring, ring_for
from polyagent.verifier.steps import (
    COARSE,
    FAC,
    SUM,
    WORKED,
    Granularity,
    Refusal,
    Rule,
    Site,
    Step,
    covered,
    halved_power,
    substitute,
)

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
    if step.rule is FAC:
        _require_tidied(old, new)
    elif step.rule is SUM or granularity is COARSE:
        require_normal_form(before, _terms(new))
    elif len(old) == 2:
        _require_product(old[0], old[1], _terms(new), granularity)
    else:
        _require_power(old[0], new, granularity)
    return VerifiedStep(step.rule, step.site, before, step.after, _SEAL), substitute(state, step, granularity)


def require_normal_form(before: Expression, claimed: Terms) -> None:
    most = sum([prod([len(f.terms) ** abs(f.power or 1) for f in product]) for product in before.products])
    if len(claimed) > most:
        raise Refusal("size", f"{len(claimed)} terms, where there can be at most {most}")
    ring = ring_for(before, also=claimed)
    _require_tidy(claimed)
    exponents = [ring.exponents[term.monomial] for term in claimed]
    if not all(map(gt, exponents, exponents[1:])):
        raise Refusal("form", "like terms must be collected, in descending order")
    _require_equal(ring, claimed, ring.value(before))


def require_pairwise(left: Factor, right: Factor, claimed: Terms) -> None:
    pairs = 1 if ZERO in (left.terms, right.terms) else len(left.terms) * len(right.terms)
    if len(claimed) != pairs:
        raise Refusal("size", f"{len(claimed)} terms, where distributing gives {pairs}")
    ring = ring_for(Expression(((left, right),)), also=claimed)
    _require_tidy(claimed)
    p, q, times = ring.factor(left), ring.factor(right), ring.ring.monomial_mul
    products = [(times(m, n), a * b) for n, b in q.items() for m, a in p.items()]
    if (written := ring.pairs(claimed)) != products and sorted(written) != sorted(products):
        _require_equal(ring, claimed, p * q)
        raise Refusal("form", "the value is right, but the terms are not the pairwise products")


def are_equal(left: Expression, right: Expression) -> bool:
    ring = ring_for(left, right)
    return dict.__eq__(ring.value(left), ring.value(right))


def normal_form(expression: Expression) -> Terms:
    ring = ring_for(expression)
    return ring.terms(ring.value(expression))


def difference(left: Expression, right: Expression) -> Terms:
    ring = ring_for(left, right)
    return ring.terms(ring.value(left) - ring.value(right))


def _require_tidy(claimed: Terms) -> None:
    for coefficient, _, spelling in claimed:
        if spelling:
            raise Refusal("form", UNTIDY_TERM)
        if not coefficient and claimed != ZERO:
            raise Refusal("form", "terms that are 0 must be dropped")


def _require_equal(ring: Ring, claimed: Terms, value: PolyElement) -> None:
    if not dict.__eq__(claim := ring.sum(claimed), value):
        raise Refusal("value", f"the replacement is off by {shorten(show_terms(ring.terms(claim - value)), 120)}")


def _require_tidied(old: Product, new: Product) -> None:
    if len(old) != len(new):
        raise Refusal("size", f"{len(new)} factors, where there were {len(old)}")
    for was, now in zip(old, new, strict=True):
        if was.power != now.power or (was.stage != UNTIDY and was != now):
            raise Refusal("form", "a FacStep changes only lists of terms that are not in normal form")
        if was.stage == UNTIDY:
            require_normal_form(polynomial(was.terms), _terms((Factor(now.body),)))


def _require_product(left: Factor, right: Factor, claimed: Terms, granularity: Granularity) -> None:
    if granularity is WORKED:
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
    for product in expression.products:
        for factor in product:
            if factor.power is not None and not isinstance(factor.power, int):
                return False
            if isinstance(factor.body, Expression):
                if not _is_exact(factor.body):
                    return False
                continue
            for coefficient, monomial, _ in factor.body:
                if type(coefficient) is not int and type(coefficient) is not Fraction:
                    return False
                for _, exponent in monomial:
                    if type(exponent) is not int or exponent < 1:
                        return False
    return True


def _terms(product: Product) -> Terms:
    terms = Expression((product,)).terms
    if not terms:
        raise Refusal("form", "the replacement must be one list of terms")
    return terms
