"""A witness as a person would put it: one identity, forwards where it has that shape, and why that settles the goal."""

from collections import Counter
from collections.abc import Callable
from fractions import Fraction
from itertools import groupby
from typing import NamedTuple

from polyagent.verifier.expansion import normal_form
from polyagent.verifier.expression import ONE, Expression, Factor, Number, Product, Term, bracket, polynomial
from polyagent.verifier.printer import show
from polyagent.verifier.statements import NOTHING, Summand, Witness

_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


class Argument(NamedTuple):
    is_forwards: bool  # if False, the argument starts by supposing that the goal fails
    left: Expression
    right: Expression
    why: str


def argument(witness: Witness) -> Argument:
    goal, place, first = witness.goal, len(witness.hypotheses), witness.summands[0]
    uses = [summand.facts.count(place) for summand in witness.summands]
    if goal and goal.sign == "=" and len(uses) == 1:
        left, right = _sum([_summand(witness, first, first.weight)]), _sum(_multiples(witness, -first.weight))
        why = "The equations make the right side 0" if witness.multiples else "The goal's sides expand alike"
        others = ", and no other factor on the left is 0" * (len(first.facts) > uses[0])
        return Argument(True, left, right, f"{why}{others}, so the goal holds.")
    if goal and ">" in goal.kind and max(uses) == 1:
        return _forwards(witness, goal.gap, place)
    total = _sum([*(_summand(witness, s, first.weight) for s in witness.summands), *_multiples(witness, first.weight)])
    why = "The first term would be positive and no other negative" if len(uses) > 1 else "The first term would not be 0"
    return Argument(False, total, NOTHING, f"{why}{_equations(witness, 'would be')}, so the sum could not be 0.")


def _forwards(witness: Witness, gap: Expression, place: int) -> Argument:
    """The witness as a direct argument, and not as a contradiction.

    The summands that hold the denied goal move to the left side, where they make a multiple of the goal's gap.
    """
    moved = [s._replace(facts=tuple([p for p in s.facts if p != place])) for s in witness.summands if place in s.facts]
    unit, left = moved[0].weight, gap
    right = [_summand(witness, summand, unit) for summand in witness.summands if place not in summand.facts]
    is_strict = place not in witness.summands[0].facts
    why = "No term on the right is negative" + _equations(witness, "is") + ", and the first is positive" * is_strict
    if len(moved) > 1 or moved[0].facts or moved[0].base:
        multiplier = _sum([_summand(witness, summand, unit) for summand in moved])
        left = Expression(((bracket(multiplier), bracket(gap)),))
        why += f", while the first factor on the left is {'not negative' if is_strict else 'positive'}"
    return Argument(True, left, _sum([*right, *_multiples(witness, unit)]), f"{why}, so the goal holds.")


def _equations(witness: Witness, verb: str) -> str:
    return f" (a multiple of an equation {verb} 0)" * bool(witness.multiples)


def linear_combination(witness: Witness, spelled: Callable[[Expression], str] = show) -> str | None:
    """Mathlib's tactic for an equation that is a sum of multiples of the hypotheses."""
    (weight, _, places), *others = witness.summands
    if others or places != (len(witness.hypotheses),) or not witness.goal or witness.goal.sign != "=":
        return None
    parts = [f"({spelled(_scaled(c, -weight))}) * {hypothesis_name(place)}" for c, place in witness.multiples]
    return f"linear_combination {' + '.join(parts)}" if parts else None


def hypothesis_name(place: int) -> str:
    """A name such as h₁. It cannot clash with a variable, since those are spelled in ASCII."""
    return f"h{place + 1}".translate(_SUBSCRIPTS)


def _summand(witness: Witness, summand: Summand, unit: Number) -> Product:
    parts = [(witness.facts[place].gap, count) for place, count in sorted(Counter(summand.facts).items())]
    parts += [(summand.base, 2)] if summand.base else []
    factors = [bracket(part, power if power > 1 else None) for part, power in parts]
    letters = [factor for factor in factors if _is_term(factor.base) and factor.terms[0].coefficient == 1]
    lead = normal_form(Expression(((Factor((Term(Fraction(summand.weight) / unit),)), *letters),)))
    rest = tuple([factor for factor in factors if factor not in letters])
    return rest if lead == ONE and rest else (Factor(lead), *rest)


def _is_term(factor: Factor) -> bool:
    return not isinstance(factor.body, Expression) and len(factor.body) == 1 and factor.power is None


def _multiples(witness: Witness, unit: Number) -> list[Product]:
    pairs = ((bracket(_scaled(c, unit)), bracket(witness.facts[place].gap)) for c, place in witness.multiples)
    return [(gap,) if cofactor.body == ONE else (cofactor, gap) for cofactor, gap in pairs]


def _scaled(expression: Expression, unit: Number) -> Expression:
    terms = normal_form(Expression(((Factor((Term(1 / Fraction(unit)),)), bracket(expression)),)))
    return polynomial(terms)


def _sum(products: list[Product]) -> Expression:
    """The sum of the products. Neighbouring bare terms are joined, or the printer would put brackets around them."""
    if not products:
        return NOTHING
    merged: list[Product] = []
    for is_bare, group in groupby(products, lambda product: len(product) == 1 and _is_term(product[0])):
        run = list(group)
        merged += [(Factor(tuple([factor.terms[0] for (factor,) in run])),)] if is_bare else run
    if len(merged) == len(merged[0]) == 1 and merged[0][0].power is None and isinstance(merged[0][0].body, Expression):
        return merged[0][0].body
    return Expression(tuple(merged))
