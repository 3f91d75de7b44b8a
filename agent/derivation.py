"""A derivation: the kernel's theorem, and for each of its steps who wrote it and with what help."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from polyagent.agent.policy import SURE_ABOVE, Aid
from polyagent.env import teacher
from polyagent.env.transition import Action, action_text, transition
from polyagent.verifier.expression import Expression
from polyagent.verifier.goals import EXPANDED, Goal, is_complete
from polyagent.verifier.kernel import Theorem, VerifiedStep, genuine, rewrite
from polyagent.verifier.order import SCHOOL, Style
from polyagent.verifier.printer import shorten
from polyagent.verifier.steps import Granularity, Refusal, Rule


class Author(StrEnum):
    POLICY = "policy"
    RULES = "rules"
    SYMPY = "sympy"


def fallback_for(rule: Rule) -> Author:
    return Author.SYMPY if rule is Rule.SPLIT else Author.RULES


class Refused(NamedTuple):
    proposal: str  # empty when the output did not spell a step
    reason: str


class ProofStep(NamedTuple):
    verified: VerifiedStep
    by: Author
    confidence: float | None
    is_bound: bool
    aids: frozenset[Aid]
    retries: int  # the policy's outputs that the kernel refused on the way to this step
    refused: tuple[Refused, ...]  # the first few of those

    @property
    def sure(self) -> bool:
        return self.confidence is not None and self.confidence > SURE_ABOVE


@dataclass(frozen=True)
class Derivation:
    theorem: Theorem
    granularity: Granularity
    steps: tuple[ProofStep, ...]
    refused: tuple[Refused, ...] = ()  # proposals for the step after the last
    goal: Goal = EXPANDED

    def __post_init__(self) -> None:
        if genuine(self.theorem).steps != tuple([step.verified for step in self.steps]):
            raise ValueError("a derivation's steps must be those of its theorem")

    @property
    def complete(self) -> bool:
        return is_complete(self.theorem, self.goal)


@dataclass
class Attempt:
    """A derivation that is still being made."""

    theorem: Theorem
    granularity: Granularity
    goal: Goal = EXPANDED
    style: Style = SCHOOL  # of the steps that the exact rules take
    in_order: bool = True  # only the paper's next step will do
    tokens: int = 0  # how many tokens it has cost the network so far
    steps: list[ProofStep] = field(default_factory=list)
    refused: list[Refused] = field(default_factory=list)  # proposals for the next step

    @property
    def state(self) -> Expression:
        return self.theorem.right

    def take(
        self,
        action: Action,
        by: Author,
        confidence: float | None = None,
        is_bound: bool = False,
        aids: frozenset[Aid] = frozenset(),
        retries: int = 0,
    ) -> bool:
        """Put the action to the kernel. `retries` is for a policy that has counted its own."""
        outcome = transition(self.theorem, action, self.granularity, self.in_order, self.goal)
        if isinstance(outcome, Refusal):
            self.refuse(Refused(shorten(action_text(action), 200), str(outcome)))
            return False
        assert outcome.steps
        refused = tuple(self.refused)
        # Retries count the policy's own tries, so a step by the exact rules has none.
        retries = retries or len(refused) * (by is Author.POLICY)
        self.steps.append(ProofStep(outcome.steps[-1], by, confidence, is_bound, aids, retries, refused))
        self.theorem, self.refused = outcome, []
        return True

    def follow_the_rules(self) -> bool:
        """Take the next step of the exact rules, or of SymPy. Returns False if the goal is already reached."""
        if (step := teacher.next_step(self.state, self.granularity, self.goal, self.style)) is None:
            return False
        self.theorem = rewrite(self.theorem, step, self.granularity)
        assert self.theorem.steps
        by, refused, self.refused = fallback_for(step.rule), tuple(self.refused), []
        self.steps.append(ProofStep(self.theorem.steps[-1], by, None, False, frozenset(), 0, refused))
        return True

    def finish_by_the_rules(self) -> None:
        while self.follow_the_rules():
            pass

    def refuse(self, refused: Refused) -> None:
        if refused not in self.refused:
            self.refused.append(refused)

    def ended(self) -> Derivation:
        return Derivation(self.theorem, self.granularity, tuple(self.steps), tuple(self.refused), self.goal)
