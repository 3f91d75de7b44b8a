"""`polyagent.factor`: the same search as `prove`, with another goal."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import sympy

from polyagent import checkpoints
from polyagent.agent.loading import TrainedPolicy, load_policy
from polyagent.agent.merging import merge
from polyagent.agent.policy import RULES, Policy, Proposal, ask, require_beam, require_policy
from polyagent.agent.search import by_the_rules, derive
from polyagent.agent.text.policy import TextPolicy
from polyagent.env.settings import one_of
from polyagent.factorisation import Factorisation
from polyagent.problem import Problem, to_problems
from polyagent.verifier.expression import Expression
from polyagent.verifier.factorable import to_factor
from polyagent.verifier.goals import FACTORED
from polyagent.verifier.order import BENCHMARK, SCHOOL, Style, is_due_to_split
from polyagent.verifier.steps import FINE, WORKED, Granularity


@dataclass(frozen=True)
class Factorer:
    """The options of `factor`. A network is not loaded until it has a step to propose."""

    granularity: str | None = None  # by default worked
    beam: int = 16
    checkpoint: str | Path | None = None  # by default factoring
    device: str = "cpu"
    policy_only: bool = False
    policy: Policy | str | None = None  # in place of a checkpoint: "rules", or one that proposes SplitSteps

    def __post_init__(self) -> None:
        require_beam(self.beam)
        require_policy(self.policy, self.policy_only, self.checkpoint)
        one_of(Granularity, self.granularity or WORKED, "granularity")
        if self.policy is None:
            checkpoints.locate(self.checkpoint or "factoring", ".safetensors")

    @property
    def _style(self) -> Style:
        return BENCHMARK if self.granularity == FINE else SCHOOL

    def load(self) -> Policy | str:
        """The policy that splits."""
        policy = self.policy or load_policy(self.checkpoint or "factoring", device=self.device)
        if isinstance(policy, TrainedPolicy):
            policy.require_goal(FACTORED)
        return policy.asked_for(FACTORED) if isinstance(policy, TextPolicy) else policy

    def prove(self, problems: Sequence[Problem]) -> list[Factorisation]:
        starts, steps = [to_factor(one.sides, one.text) for one in problems], Granularity(self.granularity or WORKED)
        if self.policy == RULES:
            sides = [by_the_rules(start, steps, FACTORED) for start in starts]
        else:
            found = derive(starts, self, self.beam, not self.policy_only, WORKED, FACTORED, style=self._style)
            sides = [merge(derivation, steps, not self.policy_only) for derivation in found]
        return [
            Factorisation(problem.text, (side,), problem.symbols, problem.sides if len(problem.sides) > 1 else ())
            for problem, side in zip(problems, sides, strict=True)
        ]

    def propose(self, states: Sequence[Expression], beam: int) -> list[list[Proposal]]:
        """One policy splits. Where something must be expanded first, the policy of `prove` does that."""
        replies: dict[Expression, list[Proposal]] = {}
        for splits in (True, False):
            if some := [state for state in states if is_due_to_split(state) is splits]:
                policy = self.load() if splits else load_policy(device=self.device).for_search(self._style)
                assert not isinstance(policy, str)
                replies.update(zip(some, ask(policy, some, beam), strict=True))
        return [replies[state] for state in states]


def factor(problem: str | sympy.Basic, *, variables: str | Iterable[str] = (), **options: Any) -> Factorisation:
    """Factor completely over the rationals, or find an equation's rational roots. Raises InputError for bad input.

    The options are `granularity`, `beam`, `checkpoint`, `device`, `policy_only` and `policy`.
    """
    return factor_all([problem], variables=variables, **options)[0]


def factor_all(
    problems: Iterable[str | sympy.Basic], *, variables: str | Iterable[str] = (), **options: Any
) -> list[Factorisation]:
    """As `factor`, for many problems, which share batches."""
    return Factorer(**options).prove(to_problems(problems, variables))
