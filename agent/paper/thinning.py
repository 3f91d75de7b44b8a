"""How much there is to learn from a step of a whole-state proof."""

from math import prod

from polyagent.verifier.expression import Expression, all_terms
from polyagent.verifier.sites import covered
from polyagent.verifier.steps import Granularity, Rule, Step


def worth(state: Expression, step: Step, granularity: Granularity) -> float:
    """The chance of keeping the step for training.

    Copying is soon learnt. Nearly all errors are in steps that have like terms to merge, and only one MulStep in ten
    has any, so those are kept and most others are left out.
    """
    before = covered(state, step.rule, step.site, granularity)
    written = _unlike_terms(step.after)
    if step.rule is Rule.MUL:
        pairs = prod(len(factor.terms) for factor in before.products[0])
        largest = max(term.coefficient for term in all_terms(step.after))
        difficulty = 0.02 + pairs / 100 + float(largest) / 1000 + 0.8 * (pairs - written)
        return difficulty / len(state.products)  # the other products are only more to copy
    given = sum(1 for _ in all_terms(before))
    merged = given - written
    return 0.01 + given / 400 + merged**2 / 80 if step.rule is Rule.SUM else 0.006 + given / 800 + merged**2 / 60


def _unlike_terms(expression: Expression) -> int:
    """The number of unlike terms. Those that differ only in their symbolic coefficients are written as one term."""
    factors = [factor for product in expression.products for factor in product]
    return sum(len({tuple([p for p in m if p[0].startswith("x")]) for _, m, _ in factor.terms}) for factor in factors)
