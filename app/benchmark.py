"""`polyagent.evaluate`: choose the cells, examine the policy in each, and report."""

from collections.abc import Callable, Sequence
from itertools import islice
from math import isfinite
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from polyagent import checkpoints
from polyagent.agent.evaluation.cells import Cell, in_distribution
from polyagent.agent.evaluation.published import published
from polyagent.agent.evaluation.trials import Examiner, Record
from polyagent.agent.policy import SURE_ABOVE, Policy, require_beam
from polyagent.env.configs import CONFIGS, Config, load_config
from polyagent.env.sampler import Split, problems
from polyagent.env.settings import SettingsError, build
from polyagent.report import Protocol, Report
from polyagent.verifier.steps import Granularity

if TYPE_CHECKING:
    from polyagent.agent.checkpoint import Metadata

PROOFS_PER_BATCH = 500
VALIDATION_ONE_IN = 4  # validation proofs for the suggested threshold, for each so many test proofs


class _Experiment(NamedTuple):
    checkpoint: str
    configs: Sequence[str]


_EXPERIMENTS = {
    None: _Experiment("two-variable", list(CONFIGS)),
    "1var": _Experiment("two-variable", list(CONFIGS)),
    "coeff": _Experiment("small-coeff", ["small-coeff", "medium-coeff", "large-coeff"]),
}


def evaluate(
    policy: Policy | type[Policy] | str | Path | None = None,
    *,
    configs: Sequence[Config | str | Path] = (),
    variables: int | None = None,
    ood: str | None = None,
    proofs: int = 200,
    seed: int = 0,
    beam: int = 5,
    threshold: float = SURE_ABOVE,
    split: str = "test",
    granularity: str = "worked",
    device: str = "auto",
    on_progress: Callable[[float, str], None] = lambda share, cell: None,
) -> Report:
    """The paper's benchmark for a policy, or for a checkpoint given by name or path."""
    if ood not in _EXPERIMENTS or (ood and variables not in (None, 1)):
        raise SettingsError("ood must be 1var or coeff, and both have one variable")
    if proofs < 1 or not isfinite(threshold) or split not in (Split.VALIDATION, Split.TEST):
        raise SettingsError("proofs must be at least 1, threshold a finite number, and split validation or test")
    require_beam(beam)
    listed = [configs] if isinstance(configs, Config | str | Path) else configs
    chosen = [load_config(config) for config in listed or _EXPERIMENTS[ood].configs]
    policy = _EXPERIMENTS[ood].checkpoint if policy is None else policy
    policy = policy() if isinstance(policy, type) else policy
    examiner, metadata = _examiner(policy, beam, build(Granularity, str(granularity), "granularity"), device)
    trained_on = metadata.recipe.problems if metadata else None
    if variables is None:
        variables = 1 if ood else trained_on.variables if trained_on and trained_on.configs else 2
    arithmetic = str(metadata.recipe.layout.arithmetic) if metadata else None

    cells = []
    for index, config in enumerate(chosen):
        record = Record()
        stream = problems(config, variables, Split(split), seed)
        while record.proofs < proofs:
            on_progress((index + record.proofs / proofs) / len(chosen), config.name)
            examiner.examine(list(islice(stream, min(PROOFS_PER_BATCH, proofs - record.proofs))), record)
        validation = record if split == Split.VALIDATION else Record()
        if split == Split.TEST:
            count = min(PROOFS_PER_BATCH, -(-proofs // VALIDATION_ONE_IN))
            examiner.examine(list(islice(problems(config, variables, Split.VALIDATION, seed), count)), validation, True)
        seen = in_distribution(config, variables, metadata.trained_on) if metadata else None
        figures = published(config, variables, trained_on, arithmetic == "calculator", ood)
        cells.append(Cell(config, variables, seen, figures, record, validation))
    name = Path(policy).name if isinstance(policy, str | Path) else type(policy).__name__
    return Report(Protocol(name, str(granularity), arithmetic, str(split), seed, beam, threshold), cells)


def _examiner(
    policy: Policy | str | Path, beam: int, granularity: Granularity, device: str
) -> "tuple[Examiner, Metadata | None]":
    if not isinstance(policy, str | Path):
        if not isinstance(policy, Policy):
            raise SettingsError(f"a policy needs a method propose(states, beam), and {type(policy).__name__} has none")
        return Examiner(policy, policy, beam, granularity), None
    if granularity is not Granularity.WORKED:
        raise SettingsError("checkpoints propose worked steps; other granularities are for a policy of your own")
    path = checkpoints.locate(policy, ".safetensors")

    from polyagent.agent.guided_policy import GuidedPolicy
    from polyagent.agent.network import Network
    from polyagent.agent.network_policy import NetworkPolicy

    network = Network.load(path, device)
    return Examiner(NetworkPolicy(network), GuidedPolicy(network), beam, granularity), network.metadata
