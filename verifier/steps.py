"""Steps and their sites: what a rule covers, where the next one goes, and how a replacement is put in."""

from enum import StrEnum
from typing import NamedTuple

from polyagent.verifier.expression import (
    DIVISOR,
    DONE,
    POWER,
    UNEXPANDED,
    UNTIDY,
    UNTIDY_INSIDE,
    Expression,
    Factor,
    Product,
    bracket,
    polynomial,
)

# Product and factor numbers, from 0, in pairs. Earlier pairs open nested brackets; the last is where the site starts.
Site = tuple[int, ...]


class Rule(StrEnum):
    FAC = "FacStep"
    MUL = "MulStep"
    SUM = "SumStep"


class Granularity(StrEnum):
    WORKED = "worked"
    FINE = "fine"
    COARSE = "coarse"


# As with stages, members are looked up once.
FAC, MUL, SUM = Rule
WORKED, FINE, COARSE = Granularity


class Step(NamedTuple):
    rule: Rule
    site: Site
    after: Expression  # the replacement for the site


class Refusal(Exception):
    """Why a proposed step is not a step. `check` is "site", "size", "form" or "value"."""

    def __init__(self, check: str, reason: str) -> None:
        super().__init__(check, reason)
        self.check, self.reason = check, reason

    def __str__(self) -> str:
        return f"{self.check}: {self.reason}"


_ALONGSIDE: dict[int, int] = {UNTIDY_INSIDE: UNTIDY, POWER: UNEXPANDED}  # stages that are equally urgent


def next_site(state: Expression, granularity: Granularity = Granularity.WORKED) -> tuple[Rule, Site] | None:
    """The paper's order: FacSteps, MulSteps, SumSteps, each from the left; inner brackets and powers go first."""
    stages = state.stages
    if (lowest := min(stages)) == DONE:
        return (SUM, (0, 0)) if len(stages) > 1 else None
    i = stages.index(lowest)
    if lowest in _ALONGSIDE and (earlier := stages.find(_ALONGSIDE[lowest], 0, i)) >= 0:
        i = earlier
    product, stage = state.products[i], state.stages[i]
    j = 0 if stage == UNEXPANDED else bytes([factor.stage for factor in product]).index(stage)
    if isinstance(inside := product[j].body, Expression):
        inner = next_site(inside, granularity)
        assert inner is not None  # a bracket in normal form is no longer nested
        return inner[0], (i, j, *inner[1])
    return FAC if stage == UNTIDY else MUL, (i, 0 if granularity is COARSE else j)


class Span(NamedTuple):
    """What a rule covers in the innermost sum of its site: some products, or some factors of one product."""

    products: slice
    factors: slice = slice(None)
    keeps_power: bool = False  # it covers only the inside of one bracket


def scope_of(state: Expression, site: Site) -> Expression:
    """The sum that holds the site."""
    if not site or len(site) % 2:
        raise Refusal("site", "a site is one or more pairs of a product number and a factor number")
    i, j = site[:2]
    if not (0 <= i < len(state.products) and 0 <= j < len(state.products[i])):
        raise Refusal("site", f"there is no factor {j} of product {i}")
    if len(site) == 2:
        return state
    if not isinstance(inside := state.products[i][j].body, Expression):
        raise Refusal("site", f"factor {j} of product {i} is not a nested bracket")
    return scope_of(inside, site[2:])


def span_of(scope: Expression, rule: Rule, site: Site, granularity: Granularity) -> Span:
    """The extent of a site. Refuses one where the rule does not apply."""
    i, j = site[-2:]
    product, coarse = scope.products[i], granularity is COARSE
    if j and (coarse or rule is SUM):
        raise Refusal("site", f"this {rule} covers whole products, so it starts at factor 0")
    if rule is SUM:
        products = slice(0, len(scope.products)) if coarse else slice(i, i + 2)
        stages = scope.stages[products]
        if products.start != i or len(stages) < 2 or min(stages) != DONE:
            raise Refusal("site", f"a SumStep needs {'all' if coarse else 'two neighbouring'} products expanded")
        return Span(products)
    one = slice(i, i + 1)
    if rule is FAC:
        if product[j].stage != UNTIDY and not (coarse and any(factor.stage == UNTIDY for factor in product)):
            raise Refusal("site", "a FacStep needs a list of terms that is not in normal form")
        return Span(one) if coarse else Span(one, slice(j, j + 1), keeps_power=True)
    if coarse and scope.stages[i] in (POWER, UNEXPANDED):
        return Span(one)
    if not coarse and product[j].stage == POWER:
        return Span(one, slice(j, j + 1))
    has_neighbour = not coarse and j + 1 < len(product)
    if has_neighbour and product[j].stage == product[j + 1].stage == DONE and product[j].power != DIVISOR:
        return Span(one, slice(j, j + 2))
    raise Refusal("site", "a MulStep needs neighbouring factors, or the base of a power, in normal form")


def covered(state: Expression, rule: Rule, site: Site, granularity: Granularity = Granularity.WORKED) -> Expression:
    """The part of the state that a step there replaces."""
    scope = scope_of(state, site)
    span = span_of(scope, rule, site, granularity)
    products = scope.products[span.products]
    if span.keeps_power:
        factor = products[0][span.factors.start]
        return Expression(((factor,),)) if factor.power is None else polynomial(factor.terms)
    return Expression(tuple([product[span.factors] for product in products]))


def substitute(state: Expression, step: Step, granularity: Granularity = Granularity.WORKED) -> Expression:
    """Put a replacement of one product in place, without judging it."""
    i, j = step.site[:2]
    product = state.products[i]
    if len(step.site) > 2:
        inside = product[j].body
        assert isinstance(inside, Expression)
        inside = substitute(inside, step._replace(site=step.site[2:]), granularity)
        return state.replace(i, i + 1, (*product[:j], bracket(inside, product[j].power), *product[j + 1 :]))
    span = span_of(state, step.rule, step.site, granularity)
    factors: Product = step.after.products[0]
    if span.keeps_power and product[j].power is not None:
        factors = (Factor(factors[0].body, product[j].power),)
    if span.factors.stop is not None:
        factors = (*product[:j], *factors, *product[span.factors.stop :])
    return state.replace(span.products.start, span.products.stop, factors)


def halved_power(square: Factor, base: Factor, half: int, odd: bool) -> Expression:
    """The shape that a MulStep gives to a power of a sum: p^(2k+1) becomes (p*p)^k * p."""
    first = Factor(square.body, half if half > 1 else None)
    return Expression(((first, Factor(base.body)) if odd else (first,),))
