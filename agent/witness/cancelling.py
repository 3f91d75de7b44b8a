"""Equations with a factor that is not 0 cancelled out, as one takes a + b = 5 from a² - 5a = b² - 5b and a != b.

A Gröbner basis can do without this, but it then describes the solutions with a = b too, and grows far larger.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from sympy import QQ

from polyagent.agent.witness.ideal import Combination
from polyagent.agent.witness.linear import solved
from polyagent.agent.witness.polynomials import Fact, Poly, bulk, degree, times
from polyagent.agent.witness.work import Work


class Consequence(NamedTuple):
    """An equation poly = 0 that follows from the given ones.

    `poly` times the gaps of the facts in `cancelled` equals `combination`, which is a sum of multiples of the given
    equations.
    """

    poly: Poly
    cancelled: Counter[int]
    combination: Combination


def consequences(facts: Sequence[Fact], work: Work) -> dict[int, Consequence]:
    """Each equation, or one of a lower degree in its place. Together they have the same solutions as before."""
    known = {p: Consequence(gap, Counter(), {p: gap.ring.one}) for p, (gap, kind) in enumerate(facts) if kind == "="}
    divisors = [place for place, (gap, kind) in enumerate(facts) if kind in ("!=", ">") and degree(gap)]
    with work.share(1 / 10):
        while any(_cancel(known, facts, divisor, work) for divisor in divisors):
            pass
    return known


def _cancel(known: dict[int, Consequence], facts: Sequence[Fact], divisor: int, work: Work) -> bool:
    """Try to cancel the divisor, a fact that is not 0, from one equation, and say whether that worked.

    It looks for an equation that becomes a multiple of the divisor when equations of no higher degree are added to it,
    and replaces that equation by the quotient.
    """
    gap, places = facts[divisor].gap, sorted((p for p in known if known[p].poly), key=lambda p: degree(known[p].poly))
    work.spend(sum(bulk(poly.values()) * len(gap) * degree(poly) for poly, _, _ in known.values()))
    remainders = [known[place].poly.rem(gap) for place in places]
    for count, place in enumerate(places):
        if solution := solved(remainders[:count], -remainders[count], work):
            weights = zip(places, [*solution([QQ.zero] * count), QQ.one], strict=False)
            poly, cancelled, combination = combined(known, {p: gap.ring(w) for p, w in weights if w}, facts, work)
            if poly:
                known[place] = Consequence(poly.exquo(gap), cancelled + Counter([divisor]), combination)
                return True
    return False


def combined(known: dict[int, Consequence], cofactors: Combination, facts: Sequence[Fact], work: Work) -> Consequence:
    """A sum of multiples of consequences, over their least common denominator."""
    poly, common, combination = facts[0].gap.ring.zero, Counter[int](), Combination()
    for place in cofactors:
        common |= known[place].cancelled
    for place, cofactor in cofactors.items():
        poly += times(cofactor, known[place].poly, work)
        for missing in (common - known[place].cancelled).elements():
            cofactor = times(cofactor, facts[missing].gap, work)
        for equation, part in known[place].combination.items():
            combination[equation] = combination.get(equation, 0) + times(cofactor, part, work)
    return Consequence(poly, common, {equation: part for equation, part in combination.items() if part})
