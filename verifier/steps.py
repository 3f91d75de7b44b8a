"""Steps and their sites: what a rule covers, where the next one goes, and how a replacement is put in."""

from enum import StrEnum
from typing import NamedTuple

from polyagent.verifier.expression import DIVISOR, Expression, Factor, Product, Stage, bracket, polynomial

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


def next_site(state: Expression, granularity: Granularity = Granularity.WORKED) -> tuple[Rule, Site] | None:
    """The paper's order: FacSteps, MulSteps, SumSteps, each from the left; inner brackets and powers go first."""
    if state.is_normal:
        return None
    for group in ((Stage.UNTIDY_INSIDE, Stage.UNTIDY), (Stage.NESTED,), (Stage.POWER, Stage.UNEXPANDED)):
        if found := [state.stages.index(stage) for stage in group if stage in state.stages]:
            break
    else:
        return Rule.SUM, (0, 0)
    i = min(found)
    product, stage = state.products[i], state.stages[i]
    j = next((j for j, factor in enumerate(product) if factor.stage == stage), 0)
    if isinstance(inside := product[j].body, Expression):
        inner = next_site(inside, granularity)
        assert inner is not None  # a bracket in normal form is no longer nested
        return inner[0], (i, j, *inner[1])
    return Rule.FAC if stage == Stage.UNTIDY else Rule.MUL, (i, 0 if granularity is Granularity.COARSE else j)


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
    product, coarse = scope.products[i], granularity is Granularity.COARSE
    if j and (coarse or rule is Rule.SUM):
        raise Refusal("site", f"this {rule} covers whole products, so it starts at factor 0")
    if rule is Rule.SUM:
        products = slice(0, len(scope.products)) if coarse else slice(i, i + 2)
        stages = scope.stages[products]
        if products.start != i or len(stages) < 2 or min(stages) != Stage.DONE:
            raise Refusal("site", f"a SumStep needs {'all' if coarse else 'two neighbouring'} products expanded")
        return Span(products)
    one = slice(i, i + 1)
    if rule is Rule.FAC:
        if all(factor.stage != Stage.UNTIDY for factor in (product if coarse else product[j : j + 1])):
            raise Refusal("site", "a FacStep needs a list of terms that is not in normal form")
        return Span(one) if coarse else Span(one, slice(j, j + 1), keeps_power=True)
    if coarse and scope.stages[i] in (Stage.POWER, Stage.UNEXPANDED):
        return Span(one)
    if not coarse and product[j].stage == Stage.POWER:
        return Span(one, slice(j, j + 1))
    if not coarse and [f.stage for f in product[j : j + 2]] == [Stage.DONE] * 2 and product[j].power != DIVISOR:
        return Span(one, slice(j, j + 2))
    raise Refusal("site", "a MulStep needs neighbouring factors, or the base of a power, in normal form")


def covered(state: Expression, rule: Rule, site: Site, granularity: Granularity = Granularity.WORKED) -> Expression:
    """The part of the state that a step there replaces."""
    scope = scope_of(state, site)
    span = span_of(scope, rule, site, granularity)
    products = scope.products[span.products]
    if span.keeps_power:
        return polynomial(products[0][span.factors.start].terms)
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
