"""`polyagent.evaluate`: choose the cells, examine the policy in each, and report."""

from collections.abc import Callable, Sequence
from itertools import islice
from math import isfinite
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from polyagent import checkpoints
from polyagent.agent.evaluation.cells import Cell, in_distribution
from polyagent.agent.evaluation.formats import Lines, Steps
from polyagent.agent.evaluation.published import published
from polyagent.agent.evaluation.trials import Examiner, Record
from polyagent.agent.layout.whole_state import Variant
from polyagent.agent.layout_choice import LayoutChoice
from polyagent.agent.policy import SURE_ABOVE, Policy, require_beam
from polyagent.env.configs import CONFIGS, Config, load_config
from polyagent.env.sampler import Split, problems
from polyagent.env.settings import SettingsError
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
    granularity: str | None = None,
    notation: str | None = None,
    variant: str | None = None,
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
    choice = LayoutChoice(notation, granularity, variant)
    if policy is None:
        policy = "whole-state" if choice.is_whole_state and ood != "coeff" else _EXPERIMENTS[ood].checkpoint
    policy = policy() if isinstance(policy, type) else policy
    examiner, metadata = _examiner(policy, beam, choice, device)
    layout = examiner.format.layout if isinstance(examiner.format, Lines) else None
    trained_on = metadata.recipe.problems if metadata else None
    if variables is None:
        variables = 1 if ood else trained_on.variables if trained_on and trained_on.configs else 2
    arithmetic = str((layout or metadata.recipe.layout).arithmetic) if metadata else None
    symbolic = layout is not None and layout.variant is Variant.SYMBOLIC

    cells = []
    for index, config in enumerate(chosen):
        record = Record()
        stream = problems(config, variables, Split(split), seed, symbolic)
        while record.proofs < proofs:
            on_progress((index + record.proofs / proofs) / len(chosen), config.name)
            examiner.examine(list(islice(stream, min(PROOFS_PER_BATCH, proofs - record.proofs))), record)
        validation = record if split == Split.VALIDATION else Record()
        if split == Split.TEST:
            count = min(PROOFS_PER_BATCH, -(-proofs // VALIDATION_ONE_IN))
            held_out = problems(config, variables, Split.VALIDATION, seed, symbolic)
            examiner.examine(list(islice(held_out, count)), validation, beam_only=True)
        seen = in_distribution(config, variables, metadata.trained_on) if metadata else None
        figures = published(config, variables, trained_on, arithmetic == "calculator", ood, layout)
        cells.append(Cell(config, variables, seen, figures, record, validation, examiner.format.rules))
    name = Path(policy).name if isinstance(policy, str | Path) else type(policy).__name__
    steps, named = str(examiner.format.granularity), str(layout) if layout else None
    return Report(Protocol(name, steps, arithmetic, str(split), seed, beam, threshold, named), cells, examiner.format)


def _examiner(
    policy: Policy | str | Path, beam: int, choice: LayoutChoice, device: str
) -> "tuple[Examiner, Metadata | None]":
    if not isinstance(policy, str | Path):
        if not isinstance(policy, Policy):
            raise SettingsError(f"a policy needs a method propose(states, beam), and {type(policy).__name__} has none")
        return Examiner(policy, policy, beam, Steps(choice.steps_of_own_policy())), None
    path = checkpoints.locate(policy, ".safetensors")

    from polyagent.agent.guided_policy import GuidedPolicy
    from polyagent.agent.network import Network
    from polyagent.agent.network_policy import NetworkPolicy
    from polyagent.agent.whole_state_policy import WholeStatePolicy

    network = Network.load(path, device)
    if network.metadata.recipe.writes_text or choice.is_whole_state:
        writer = WholeStatePolicy(network, choice.among(network.metadata.recipe, str(policy)))
        return Examiner(writer, writer, beam, Lines(writer.layout)), network.metadata
    return Examiner(NetworkPolicy(network), GuidedPolicy(network), beam, Steps(Granularity.WORKED)), network.metadata
