"""The real roots of a line of a solution, held exactly: as a polynomial that has each of them once."""

from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise

from polyagent.verifier.expression import Expression, Factor, Terms, polynomial
from polyagent.verifier.factorable import excess_of
from polyagent.verifier.factored import irreducible_factors
from polyagent.verifier.limits import TooLarge
from polyagent.verifier.reading.equations import Case
from polyagent.verifier.rings import Ring, Value
from polyagent.verifier.roots import Roots, count_real_roots, one_side, roots_of

MAX_DEGREE = 16  # With long coefficients, one Sturm sequence of twice this degree takes seconds.


@dataclass(frozen=True)
class RealRoots:
    ring: Ring
    value: Value  # square-free; 0 if every number is a root. It may have complex roots too, which never count.

    @staticmethod
    def of(cases: list[Case], ring: Ring) -> RealRoots:
        """The real numbers at which any of the cases holds. Raises TooLarge."""
        total = ring.ring.one
        for case in cases:
            common = ring.ring.zero
            for left, right in pairwise(case.sides):
                difference = _value(one_side(left, right), ring)
                common = common.gcd(difference) if common else difference
            total = _value(polynomial(ring.terms(total * common)), ring) if total != 1 else common
        return RealRoots(ring, total.sqf_part() if total else total)

    @property
    def is_everything(self) -> bool:
        return not self.value

    def without(self, other: RealRoots) -> RealRoots | None:
        """The roots that `other` lacks, or None if there are none. All numbers but a few count as all numbers."""
        if other.is_everything or self.value == other.value:
            return None
        if self.is_everything:
            return self
        rest = self.value.exquo(self.value.gcd(other.value))
        return RealRoots(self.ring, rest) if rest.degree() > 0 and count_real_roots(self.ring.terms(rest)) else None

    def listed(self) -> tuple[tuple[Fraction, ...], list[Terms]]:
        """The rational roots, and the irreducible factors that hold the other roots. Only messages need this."""
        factors = irreducible_factors(self.ring.terms(self.value))
        roots = roots_of(Expression((tuple(map(Factor, factors)),))) if factors else Roots(())
        return roots.rational or (), [terms for terms in roots.left_over if count_real_roots(terms)]


def _value(expression: Expression, ring: Ring) -> Value:
    if excess := excess_of(expression):
        raise TooLarge(f"too large to solve: {excess}")
    if (value := ring.value(expression)).degree() > MAX_DEGREE:
        raise TooLarge(f"too large to solve: its degree is over {MAX_DEGREE}")
    return value
