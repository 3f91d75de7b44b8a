"""The result that follows from the theorems for an expression, or for both sides of an identity."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import ClassVar, NamedTuple

from polyagent.verifier.expansion import difference
from polyagent.verifier.expression import Expression, Terms, all_terms, variables_of
from polyagent.verifier.factored import is_prime
from polyagent.verifier.goals import EXPANDED, FACTORED, Goal, is_complete, is_proved
from polyagent.verifier.kernel import Theorem
from polyagent.verifier.points import are_seen_to_differ, nonzero_point, value_at
from polyagent.verifier.roots import Roots, roots_of


class Counterexample(NamedTuple):
    difference: Terms  # the left side less the right
    point: dict[str, int]
    left: Fraction
    right: Fraction


@dataclass(frozen=True)
class Outcome:
    sides: tuple[Theorem, ...]
    goal: ClassVar[Goal] = EXPANDED

    @property
    def complete(self) -> bool:
        return all(is_complete(side, self.goal) for side in self.sides)

    @property
    def verified(self) -> bool:
        return is_proved(self.sides, self.goal)

    @cached_property
    def variables(self) -> tuple[str, ...]:
        terms = [term for side in self.sides for term in all_terms(side.left)]
        unused = {name for term in terms for name, power in term.spelling if power == 0}
        return (*variables_of(terms), *sorted(unused.difference(variables_of(terms))))

    @cached_property
    def counterexample(self) -> Counterexample | None:
        """A point at which the two sides differ, if there is one.

        It needs no steps, since the two values are evidence enough.
        """
        if self.verified or len(self.sides) < 2:
            return None
        left, right = (side.right for side in self.sides)
        if not (self.complete or are_seen_to_differ(left, right)):
            return None
        gap = difference(left, right)
        point = dict.fromkeys(self.variables, 1) | nonzero_point(gap)
        return Counterexample(gap, point, value_at(left, point), value_at(right, point))


@dataclass(frozen=True)
class Factored(Outcome):
    """The outcome of factoring. It has one side, which for an equation is left minus right."""

    equation: tuple[Expression, ...]  # its two sides as they were given; empty for an expression
    goal = FACTORED

    @property
    def is_equation(self) -> bool:
        return bool(self.equation)

    @property
    def prime(self) -> bool:
        return self.verified and is_prime(self.sides[0].right)

    @property
    def roots(self) -> Roots | None:
        return roots_of(self.sides[0].right) if self.is_equation and self.verified else None
