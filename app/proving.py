"""`polyagent.prove`: read, search, merge."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

import sympy

from polyagent import checkpoints
from polyagent.agent.merging import merge
from polyagent.agent.policy import Policy, require_beam
from polyagent.agent.prover import derive
from polyagent.env.settings import build
from polyagent.problem import Problem, to_problem
from polyagent.proof import Proof
from polyagent.verifier.steps import Granularity


@dataclass(frozen=True)
class Prover:
    """The options of `prove`. torch is not imported until there is something to prove."""

    granularity: str = "worked"
    beam: int = 5
    checkpoint: str | Path = "general"
    device: str = "cpu"
    policy_only: bool = False
    policy: Policy | None = None  # in place of a checkpoint; it proposes worked steps

    def __post_init__(self) -> None:
        build(Granularity, str(self.granularity), "granularity")
        require_beam(self.beam)
        if self.policy is None:
            checkpoints.locate(self.checkpoint, ".safetensors")

    def prove(
        self, problems: Sequence[Problem], on_progress: Callable[[float], None] = lambda share: None
    ) -> list[Proof]:
        if not problems:
            return []
        starts = [side for problem in problems for side in problem.sides]
        worked = derive(
            starts, self._policy(), self.beam, not self.policy_only, on_progress=lambda n: on_progress(n / len(starts))
        )
        sides = (merge(derivation, Granularity(self.granularity)) for derivation in worked)
        return [Proof(problem.text, tuple(islice(sides, len(problem.sides))), problem.symbols) for problem in problems]

    def _policy(self) -> Policy:
        if self.policy is not None:
            return self.policy
        path = checkpoints.locate(self.checkpoint, ".safetensors").resolve()
        return _load_policy(path, path.stat().st_mtime_ns, self.device)


@lru_cache(maxsize=2)
def _load_policy(path: Path, modified: int, device: str) -> Policy:
    from polyagent.agent.guided_policy import GuidedPolicy
    from polyagent.agent.network import Network

    return GuidedPolicy(Network.load(path, device))


def prove(problem: str | sympy.Basic, *, variables: str | Iterable[str] = (), **options: Any) -> Proof:
    """Bring an expression to normal form, or decide an identity. Raises InputError for bad input.

    The options are `granularity`, `beam`, `checkpoint`, `device`, `policy_only` and `policy`.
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
