"""The rules, as one table. For each granularity, a rule says what it covers at a site and what may replace that."""

from collections.abc import Callable
from functools import partial
from math import prod
from typing import NamedTuple

from polyagent.verifier.expression import (
    DIVISOR,
    DONE,
    POWER,
    UNEXPANDED,
    UNTIDY,
    ZERO,
    Expression,
    Factor,
    Product,
    Terms,
)
from polyagent.verifier.limits import within_limits
from polyagent.verifier.printer import shorten, show_terms
from polyagent.verifier.rings import Ring, Value, ring_for
from polyagent.verifier.steps import COARSE, FAC, FINE, MUL, SPLIT, SUM, WORKED, Granularity, Refusal

# A check of what a step covered against its replacement, which raises Refusal.
Requirement = Callable[[Expression, Product], None]


class Span(NamedTuple):
    """What a rule covers in the innermost sum of its site: some products, or some factors of one product."""

    products: slice
    factors: slice = slice(None)
    keeps_power: bool = False  # it covers only the inside of one bracket


class Law(NamedTuple):
    # What the rule covers from factor j of product i; it refuses if the rule does not apply.
    span: Callable[[Expression, int, int], Span]
    require: Requirement
    stretches: bool = False  # a step may cover more products than the two of its span


def span_at(law: Law, scope: Expression, i: int, j: int, summands: int) -> Span:
    span = law.span(scope, i, j)
    if summands == 2 or not law.stretches:
        return span
    if summands < 2 or scope.stages.count(DONE, i, i + summands) != summands:
        raise Refusal(
            "site", f"a SumStep needs two or more neighbouring products expanded, and this asks for {summands}"
        )
    return Span(slice(i, i + summands))


def _untidy_factor(scope: Expression, i: int, j: int) -> Span:
    if scope.products[i][j].stage != UNTIDY:
        raise Refusal("site", "a FacStep needs a list of terms that is not in normal form")
    return Span(slice(i, i + 1), slice(j, j + 1), keeps_power=True)


def _untidy_product(scope: Expression, i: int, j: int) -> Span:
    if j or all(factor.stage != UNTIDY for factor in scope.products[i]):
        raise Refusal("site", "this FacStep needs a whole product with a list of terms that is not in normal form")
    return Span(slice(i, i + 1))


def _pair_or_power(scope: Expression, i: int, j: int) -> Span:
    factors = scope.products[i][j : j + 2]
    if factors[0].stage == POWER:
        return Span(slice(i, i + 1), slice(j, j + 1))
    if len(factors) < 2 or factors[0].stage != DONE or factors[1].stage != DONE or factors[0].power == DIVISOR:
        raise Refusal("site", "a MulStep needs neighbouring factors, or the base of a power, in normal form")
    return Span(slice(i, i + 1), slice(j, j + 2))


def _tidy_product(scope: Expression, i: int, j: int) -> Span:
    if j or scope.stages[i] not in (POWER, UNEXPANDED):
        raise Refusal("site", "this MulStep needs a whole product of factors in normal form")
    return Span(slice(i, i + 1))


def _two_products(scope: Expression, i: int, j: int) -> Span:
    if tuple(scope.stages[i : i + 2]) != (DONE, DONE):
        raise Refusal("site", "a SumStep needs two neighbouring products expanded")
    return Span(slice(i, i + 2))


def _all_products(scope: Expression, i: int, j: int) -> Span:
    if i or len(scope.stages) < 2 or min(scope.stages) != DONE:
        raise Refusal("site", "this SumStep starts at the first product, and needs all products expanded")
    return Span(slice(0, len(scope.products)))


def _nonzero_product(scope: Expression, i: int, j: int) -> Span:
    if j or scope.stages[i] < POWER or any(factor.body == ZERO for factor in scope.products[i]):
        raise Refusal("site", "a SplitStep needs a whole product of factors in normal form, none of them 0")
    return Span(slice(i, i + 1))


def require_normal_form(before: Expression, new: Product) -> None:
    claimed = _terms(new)
    most = sum([prod([len(f.terms) ** abs(f.power or 1) for f in product]) for product in before.products])
    if len(claimed) > most:
        raise Refusal("size", f"{len(claimed)} terms, where there can be at most {most}")
    if new[0].stage == UNTIDY:
        _require_tidy_terms(claimed)
        raise Refusal("form", "like terms must be collected, in descending order")
    ring = ring_for(before, also=claimed)
    _require_equal(ring, claimed, ring.value(before))


def require_pairwise(before: Expression, new: Product) -> None:
    (left, right), claimed = before.products[0], _terms(new)
    pairs = 1 if ZERO in (left.terms, right.terms) else len(left.terms) * len(right.terms)
    if len(claimed) != pairs:
        raise Refusal("size", f"{len(claimed)} terms, where distributing gives {pairs}")
    _require_tidy_terms(claimed)
    ring = ring_for(before, also=claimed)
    p, q, times = ring.factor(left), ring.factor(right), ring.ring.monomial_mul
    products = [(times(m, n), a * b) for n, b in q.items() for m, a in p.items()]
    if (written := ring.pairs(claimed)) != products and sorted(written) != sorted(products):
        _require_equal(ring, claimed, p * q)
        raise Refusal("form", "the value is right, but the terms are not the pairwise products")


def _require_tidied(before: Expression, new: Product) -> None:
    if len(old := before.products[0]) != len(new):
        raise Refusal("size", f"{len(new)} factors, where there were {len(old)}")
    for was, now in zip(old, new, strict=True):
        if was.power != now.power or (was.stage != UNTIDY and was != now):
            raise Refusal("form", "a FacStep changes only lists of terms that are not in normal form")
        if was.stage == UNTIDY:
            require_normal_form(Expression(((was.base,),)), (now.base,))


def _require_multiplied(require_product: Requirement, before: Expression, new: Product) -> None:
    first, *second = before.products[0]
    if second or first.power is None:
        require_product(before, new)
    elif first.power < 2 or len(first.terms) == 1:
        require_normal_form(before, new)
    elif new != halved_power(new[0], first, first.power // 2, first.power % 2 == 1).products[0]:
        raise Refusal("form", "p^(2k) must become (p*p)^k, and p^(2k+1) must become (p*p)^k*(p)")
    else:
        require_product(Expression(((first.base, first.base),)), (new[0].base,))


def _require_split(before: Expression, new: Product) -> None:
    if (after := Expression((new,))).stages[0] < POWER:
        raise Refusal("form", "each factor must be one list of terms in normal form")
    if not within_limits(after):
        raise Refusal("size", "the factors are too large to multiply back")
    ring = ring_for(before, after)
    _require_equal(ring, ring.terms(ring.value(after)), ring.value(before))
    if _fineness(new) <= _fineness(before.products[0]):
        raise Refusal("form", "the value is right, but it is factored no further")


def _fineness(product: Product) -> tuple[int, ...]:
    """How far a product is factored. No part of this can rise for ever, so SplitSteps come to an end.

    More letters and brackets count first. Then the brackets should have fewer fractions, smaller first coefficients,
    and fewer of those negative.
    """
    pieces, fractions, size, negatives = 0, 0, 1, 0
    for factor in product:
        (first, monomial, _), *others = factor.terms
        copies = 1 if factor.power is None else factor.power
        if not others:
            pieces += copies * sum(exponent for _, exponent in monomial)
            continue
        pieces, size = pieces + copies, size * abs(first.numerator * first.denominator) ** copies
        fractions += copies * any(term.coefficient.denominator > 1 for term in factor.terms)
        negatives += copies * (first < 0)
    return pieces, -fractions, -size, -negatives


def halved_power(square: Factor, base: Factor, half: int, odd: bool) -> Expression:
    """The shape that a MulStep gives to a power of a sum: p^(2k+1) becomes (p*p)^k * p."""
    first = Factor(square.body, half) if half > 1 else square.base
    return Expression(((first, base.base) if odd else (first,),))


def _terms(product: Product) -> Terms:
    if len(product) > 1 or product[0].power is not None or isinstance(product[0].body, Expression):
        raise Refusal("form", "the replacement must be one list of terms")
    return product[0].body


def _require_tidy_terms(claimed: Terms) -> None:
    for coefficient, _, spelling in claimed:
        if spelling:
            raise Refusal("form", "terms must be tidy: variables in order, and no ^1, ^0 or 1*")
        if not coefficient and claimed != ZERO:
            raise Refusal("form", "terms that are 0 must be dropped")


def _require_equal(ring: Ring, claimed: Terms, value: Value) -> None:
    if not dict.__eq__(claim := ring.sum(claimed), value):
        raise Refusal("value", f"the replacement is off by {shorten(show_terms(ring.terms(claim - value)), 120)}")


LAWS = {
    (FAC, WORKED): Law(_untidy_factor, _require_tidied),
    (FAC, FINE): Law(_untidy_factor, _require_tidied),
    (FAC, COARSE): Law(_untidy_product, _require_tidied),
    (MUL, WORKED): Law(_pair_or_power, partial(_require_multiplied, require_pairwise)),
    (MUL, FINE): Law(_pair_or_power, partial(_require_multiplied, require_normal_form)),
    (MUL, COARSE): Law(_tidy_product, require_normal_form),
    (SUM, WORKED): Law(_two_products, require_normal_form, stretches=True),
    (SUM, FINE): Law(_two_products, require_normal_form),
    (SUM, COARSE): Law(_all_products, require_normal_form),
    **{(SPLIT, granularity): Law(_nonzero_product, _require_split) for granularity in Granularity},
}
