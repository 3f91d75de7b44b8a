"""`polyagent.prove`: read, search, merge."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from math import inf
from pathlib import Path
from typing import TYPE_CHECKING, Any

from polyagent.agent.budget import USUAL_TOKENS, is_past_the_budget
from polyagent.agent.derivation import Attempt, Derivation, Refused
from polyagent.agent.merging import merge
from polyagent.agent.policy import Policy, require_beam, require_policy
from polyagent.agent.search import by_the_rules, derive, rehearse
from polyagent.env.settings import SettingsError, one_of
from polyagent.problem import Conjecture, Problem, several, to_task
from polyagent.proof import Proof
from polyagent.verifier import kernel
from polyagent.verifier.expression import Expression
from polyagent.verifier.goals import Goal
from polyagent.verifier.order import BENCHMARK, SCHOOL
from polyagent.verifier.points import are_seen_to_differ
from polyagent.verifier.reading import declared_names
from polyagent.verifier.steps import FINE, WORKED, Granularity

if TYPE_CHECKING:
    import sympy

    from polyagent.agent.recipes.choices import LayoutChoice
    from polyagent.statement_proof import Plan, StatementProof

MOST_EFFORT = 1000
# An alias is evaluated only when its value is asked for, so inspect.signature works without the imports above.
type Proved = Proof | StatementProof
type Source = str | sympy.Basic
type Given = Source | Iterable[Source]


@dataclass(frozen=True)
class Prover:
    """The options of `prove`. torch is not imported until the network has a step to take."""

    granularity: str | None = None  # by default worked, or that of a whole-state checkpoint
    beam: int = 5
    checkpoint: str | Path | None = None  # by default general, or a whole-state one for a notation or variant
    device: str = "cpu"
    policy_only: bool = False
    policy: Policy | str | None = None  # in place of a checkpoint: "rules", or one that proposes worked steps
    notation: str | None = None
    variant: str | None = None
    effort: float = 1  # how many times the usual work a search for a witness may do

    def __post_init__(self) -> None:
        require_beam(self.beam)
        require_policy(self.policy, self.policy_only, self.checkpoint or self.notation or self.variant)
        one_of(Granularity, self.granularity or WORKED, "granularity")
        if not (isinstance(self.effort, int | float) and 0 < self.effort <= MOST_EFFORT):
            raise SettingsError(f"effort must be more than 0 and at most {MOST_EFFORT:,}, not {self.effort!r}")
        if self.policy is None:
            from polyagent.agent.loading import require_provable

            require_provable(self._checkpoint, self._choice)

    @property
    def _choice(self) -> LayoutChoice:
        from polyagent.agent.recipes.choices import LayoutChoice

        return LayoutChoice(self.notation, self.granularity, self.variant)

    @property
    def _checkpoint(self) -> str | Path:
        return self.checkpoint or (self._choice.shipped_checkpoint() if self.notation or self.variant else "general")

    def load(self) -> Policy | str:
        if self.policy is not None:
            return self.policy
        from polyagent.agent.loading import load

        return load(self._checkpoint, self._choice, self.device, merging=True)

    def prove(self, problems: Sequence[Problem | Conjecture]) -> list[Proved]:
        """Prove the tasks in one batch. For a statement, what is proved in steps is the identity of each witness."""
        plans = [one if isinstance(one, Problem) else self._searched(one) for one in problems]
        refuted = [isinstance(plan, Problem) and _is_large_and_false(plan.sides) for plan in plans]
        starts = [side for plan, skip in zip(plans, refuted, strict=True) if not skip for side in plan.sides]
        derived, proofs = iter(self._derive(starts) if starts else ()), []
        for plan, skip in zip(plans, refuted, strict=True):
            sides = tuple(map(self._not_begun, plan.sides) if skip else islice(derived, len(plan.sides)))
            proofs.append(Proof(plan.text, sides, plan.symbols) if isinstance(plan, Problem) else plan.proved(sides))
        return proofs

    def _searched(self, conjecture: Conjecture) -> Plan:
        from polyagent.statement_proof import Plan

        return Plan.searched(conjecture, self.effort)

    def _not_begun(self, side: Expression) -> Derivation:
        reason = Refused("", "no steps were taken, since a point already shows that the sides differ")
        return Attempt(kernel.start(side), Granularity(self.granularity or WORKED), refused=[reason]).ended()

    def _derive(self, starts: list[Expression]) -> list[Derivation]:
        if isinstance(policy := self.load(), str):
            return [by_the_rules(start, Granularity(self.granularity or WORKED)) for start in starts]
        from polyagent.agent.loading import TrainedPolicy

        # A fine SumStep adds two products, so fine steps can only be merged from worked ones that do the same.
        steps, style, budget = WORKED, BENCHMARK if self.granularity == FINE else SCHOOL, inf
        if isinstance(policy, TrainedPolicy):
            policy.require_goal(Goal.EXPANDED)
            steps, policy = policy.granularity, policy.for_search(style)
            if steps is WORKED:
                budget = inf if self.policy_only else USUAL_TOKENS
                rehearse(starts, policy, self.beam, style, budget)
            elif self.granularity not in (None, steps):
                raise SettingsError(f"this policy takes {steps} steps, so its proofs cannot be {self.granularity}")
        found = derive(starts, policy, self.beam, not self.policy_only, steps, style=style, budget=budget)
        return [merge(derivation, Granularity(self.granularity or steps), not self.policy_only) for derivation in found]


def _is_large_and_false(sides: tuple[Expression, ...]) -> bool:
    """Whether an identity is past the network's budget, and is seen to be false at a point.

    A small false identity still gets its steps, since they are quick, and show where the two sides part.
    """
    return len(sides) > 1 and any(map(is_past_the_budget, sides)) and are_seen_to_differ(*sides)


def prove(problem: Source, *, given: Given = (), variables: str | Iterable[str] = (), **options: Any) -> Proved:
    """Bring an expression to normal form, or decide an identity or a statement. Raises InputError for bad input.

    `given` holds hypotheses. The options are `granularity`, `beam`, `checkpoint`, `device`, `policy_only`, `policy`,
    `notation`, `variant` and `effort`.
    """
    return prove_all([problem], given=given, variables=variables, **options)[0]


def prove_all(
    problems: Iterable[Source], *, given: Given = (), variables: str | Iterable[str] = (), **options: Any
) -> list[Proved]:
    """As `prove`, for many problems, which share batches and hypotheses."""
    declared, prover = declared_names(variables), Prover(**options)
    hypotheses = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    return prover.prove([to_task(problem, declared, hypotheses, prover.granularity) for problem in several(problems)])
