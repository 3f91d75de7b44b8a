"""Cutting a site out of a state, and putting its replacement in."""

from polyagent.verifier.expression import Expression, Factor, bracket
from polyagent.verifier.rules import LAWS, span_at
from polyagent.verifier.steps import WORKED, Granularity, Refusal, Rule, Site, Step


def scope_of(state: Expression, site: Site) -> Expression:
    """The sum that holds the site."""
    if len(site) < 2:
        raise Refusal("site", "a site is one or more pairs of a product number and a factor number")
    i, j = site[:2]
    if min(i, j) < 0 or i >= len(state.products) or j >= len(state.products[i]):
        raise Refusal("site", f"there is no factor {j} of product {i}")
    if len(site) == 2:
        return state
    if not isinstance(inside := state.products[i][j].body, Expression):
        raise Refusal("site", f"factor {j} of product {i} is not a nested bracket")
    return scope_of(inside, site[2:])


def covered(
    state: Expression, rule: Rule, site: Site, granularity: Granularity = WORKED, summands: int = 2
) -> Expression:
    """The part of the state that a step there replaces. Refuses a site where the rule does not apply."""
    scope = scope_of(state, site)
    span = span_at(LAWS[rule, granularity], scope, site[-2], site[-1], summands)
    if span.keeps_power:
        return Expression(((scope.products[site[-2]][site[-1]].base,),))
    return Expression(tuple([product[span.factors] for product in scope.products[span.products]]))


def substitute(state: Expression, step: Step, granularity: Granularity = WORKED) -> Expression:
    """The state with the step's replacement, which is one product, put in place. The step is not checked here."""
    i, j = step.site[:2]
    product = state.products[i]
    if len(step.site) > 2:
        inside = product[j].body
        assert isinstance(inside, Expression)
        inside = substitute(inside, step._replace(site=step.site[2:]), granularity)
        return state.replace(i, i + 1, (*product[:j], bracket(inside, product[j].power), *product[j + 1 :]))
    span, factors = span_at(LAWS[step.rule, granularity], state, i, j, step.summands), step.after.products[0]
    if span.keeps_power and product[j].power is not None:
        factors = (Factor(factors[0].body, product[j].power),)
    if span.factors.stop is not None:
        factors = (*product[:j], *factors, *product[span.factors.stop :])
    return state.replace(span.products.start, span.products.stop, factors)
