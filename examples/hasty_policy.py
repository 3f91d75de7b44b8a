"""A policy of your own, in the benchmark:

    polyagent evaluate --policy examples.hasty_policy:HastyPolicy --proofs 50

This one stands in for a model. It copies the exact rules, but it is unsure of coefficients of 50 or more, and its
first guess at those is off by one.
"""

from collections.abc import Sequence
from math import log

import polyagent
from polyagent.env.teacher import next_step
from polyagent.verifier.expression import Expression, polynomial


class HastyPolicy:
    def propose(self, states: Sequence[Expression], beam: int) -> list[list[polyagent.Proposal]]:
        return [self._ranked(state)[:beam] for state in states]

    def _ranked(self, state: Expression) -> list[polyagent.Proposal]:
        right = next_step(state)
        assert right is not None and right.after.terms is not None
        first, *others = right.after.terms
        wrong = right._replace(after=polynomial((first._replace(coefficient=first.coefficient + 1), *others)))
        if first.coefficient < 50:
            return [polyagent.Proposal(right, log(0.999)), polyagent.Proposal(wrong, log(0.001))]
        return [polyagent.Proposal(wrong, log(0.6)), polyagent.Proposal(right, log(0.4))]


if __name__ == "__main__":
    print(polyagent.evaluate(HastyPolicy(), configs=["large-coeff"], proofs=50))
