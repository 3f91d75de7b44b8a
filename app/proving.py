"""`polyagent.prove`: read, search, merge."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import sympy

from polyagent import checkpoints
from polyagent.agent.layout.whole_state import Variant
from polyagent.agent.layout_choice import LayoutChoice
from polyagent.agent.merging import merge
from polyagent.agent.policy import Policy, require_beam
from polyagent.agent.prover import derive, rehearse
from polyagent.env.settings import SettingsError
from polyagent.problem import Problem, to_problem
from polyagent.proof import Proof
from polyagent.verifier.steps import Granularity

if TYPE_CHECKING:
    from polyagent.agent.network import Network

_NO_STEPS = "the endpoint layout takes no steps, so it gives no proof: use it with evaluate"


@dataclass(frozen=True)
class Prover:
    """The options of `prove`. torch is not imported until there is something to prove."""

    granularity: str | None = None  # by default worked, or that of a whole-state checkpoint
    beam: int = 5
    checkpoint: str | Path | None = None  # by default general, or whole-state for a notation or variant
    device: str = "cpu"
    policy_only: bool = False
    policy: Policy | None = None  # in place of a checkpoint; it proposes worked steps
    notation: str | None = None
    variant: str | None = None

    def __post_init__(self) -> None:
        require_beam(self.beam)
        if self.policy is None:
            checkpoints.locate(self._checkpoint, ".safetensors")
        else:
            self._choice.steps_of_own_policy()
        if self._choice.variant == Variant.ENDPOINT:
            raise SettingsError(_NO_STEPS)

    @property
    def _choice(self) -> LayoutChoice:
        return LayoutChoice(self.notation, self.granularity, self.variant)

    @property
    def _checkpoint(self) -> str | Path:
        return self.checkpoint or ("whole-state" if self.notation or self.variant else "general")

    def prove(
        self, problems: Sequence[Problem], on_progress: Callable[[float], None] = lambda share: None
    ) -> list[Proof]:
        if not problems:
            return []
        starts = [side for problem in problems for side in problem.sides]
        policy, steps = self._policy()
        if self.policy is None and steps is Granularity.WORKED:
            rehearse(starts, policy, self.beam)
        found = derive(starts, policy, self.beam, not self.policy_only, steps, lambda n: on_progress(n / len(starts)))
        sides = (merge(derivation, Granularity(self.granularity or steps)) for derivation in found)
        return [Proof(problem.text, tuple(islice(sides, len(problem.sides))), problem.symbols) for problem in problems]

    def _policy(self) -> tuple[Policy, Granularity]:
        """The policy, and the steps that it proposes."""
        if self.policy is not None:
            return self.policy, Granularity.WORKED
        from polyagent.agent.guided_policy import GuidedPolicy
        from polyagent.agent.whole_state_policy import MarkingPolicy, WholeStatePolicy

        path = checkpoints.locate(self._checkpoint, ".safetensors").resolve()
        network = _load_network(path, path.stat().st_mtime_ns, self.device)
        if not (network.metadata.recipe.writes_text or self.notation or self.variant):
            return GuidedPolicy(network), Granularity.WORKED
        layout = self._choice.among(network.metadata.recipe, str(self._checkpoint))
        if layout.variant is Variant.ENDPOINT:
            raise SettingsError(_NO_STEPS)
        writer = WholeStatePolicy(network, layout)
        return MarkingPolicy(writer) if layout.variant is Variant.ANNOTATED else writer, layout.granularity


@lru_cache(maxsize=2)
def _load_network(path: Path, modified: int, device: str) -> "Network":
    from polyagent.agent.network import Network

    return Network.load(path, device)


def prove(problem: str | sympy.Basic, *, variables: str | Iterable[str] = (), **options: Any) -> Proof:
    """Bring an expression to normal form, or decide an identity. Raises InputError for bad input.

    The options are `granularity`, `beam`, `checkpoint`, `device`, `policy_only`, `policy`, `notation` and `variant`.
    """
    return prove_all([problem], variables=variables, **options)[0]


def prove_all(
    problems: Iterable[str | sympy.Basic], *, variables: str | Iterable[str] = (), **options: Any
) -> list[Proof]:
    """As `prove`, for many problems, which share batches."""
    if isinstance(problems, str):
        raise TypeError("prove_all takes a list of problems; for one, call prove")
    declared = variables if isinstance(variables, str) else list(variables)
    return Prover(**options).prove([to_problem(problem, declared) for problem in problems])
