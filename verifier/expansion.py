"""Normal forms in one go, for hints, messages and counterexamples. They are computed, not proved."""

from polyagent.verifier.expression import Expression, Terms, variables_of
from polyagent.verifier.rings import Ring, ring_for


def normal_form(expression: Expression) -> Terms:
    ring = ring_for(expression)
    return ring.terms(ring.value(expression))


def difference(left: Expression, right: Expression) -> Terms:
    ring = ring_for(left, right)
    return ring.terms(ring.value(left) - ring.value(right))


def quotient(terms: Terms, divisor: Terms) -> Terms:
    """The quotient of long division over the rationals. The remainder is dropped."""
    ring = Ring(frozenset(variables_of(terms + divisor)), whole=False)
    return ring.terms(ring.sum(terms).quo(ring.sum(divisor)))
