"""When the work is done. Each answer is read off the kernel's theorems."""

from collections.abc import Sequence
from enum import StrEnum

from polyagent.verifier.expression import POWER, Expression
from polyagent.verifier.factored import is_factored
from polyagent.verifier.finished import finished_terms
from polyagent.verifier.kernel import Theorem, genuine, meet
from polyagent.verifier.steps import FAC, MUL, SUM, Rule


class Goal(StrEnum):
    """What a person's or a model's working has to reach."""

    EXPANDED = "expanded"
    FACTORED = "factored"
    EQUAL = "equal"
    SOLVED = "solved"

    @property
    def rules(self) -> tuple[Rule, ...]:
        """The rules that a proof may use. Factoring may have to expand first, but expanding never takes a SplitStep."""
        return tuple(Rule) if self is Goal.FACTORED else (FAC, MUL, SUM)

    def is_reached(self, theorem: Theorem) -> bool:
        if self is Goal.EQUAL:
            return genuine(theorem).steps != ()  # any move at all will do
        if self is Goal.SOLVED:
            raise ValueError("solving is judged by the roots of equations, and a theorem is about expressions")
        if self is Goal.FACTORED:
            return is_factored(genuine(theorem).right)
        return finished_terms(genuine(theorem).right) is not None


EXPANDED, FACTORED = PROOF_GOALS = Goal.EXPANDED, Goal.FACTORED  # those that a proof in steps can have


def is_end(state: Expression, goal: Goal = EXPANDED) -> bool:
    """Whether a proof in steps ends at this state.

    It goes on to the one spelling of its goal that the rules can reach, in which each factor is in normal form.
    """
    if goal is FACTORED:
        return min(state.stages) >= POWER and len(state.stages) == 1 and is_factored(state)
    return state.is_normal


def is_complete(theorem: Theorem, goal: Goal = EXPANDED) -> bool:
    return is_end(genuine(theorem).right, goal)


def is_proved(sides: Sequence[Theorem], goal: Goal = EXPANDED) -> bool:
    """Whether an expression has reached its goal, or both sides of an identity have reached the same normal form."""
    return is_complete(sides[0], goal) and all(meet(sides[0], side) for side in sides)
