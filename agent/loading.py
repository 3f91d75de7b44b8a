"""From a checkpoint to a policy. `prove`, `evaluate`, `attention` and `polyagent.load_policy` all come through here."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import inf
from pathlib import Path
from typing import TYPE_CHECKING

from polyagent import checkpoints
from polyagent.agent.formats import Format
from polyagent.agent.policy import Policy, Proposal
from polyagent.agent.recipes.choices import LayoutChoice
from polyagent.env.settings import SettingsError
from polyagent.env.transition import action_text
from polyagent.verifier.expression import Expression
from polyagent.verifier.goals import Goal, is_end
from polyagent.verifier.order import SCHOOL, Style
from polyagent.verifier.reading import read
from polyagent.verifier.steps import Granularity

if TYPE_CHECKING:
    from polyagent.agent.model.inference import Network
    from polyagent.agent.recipes.metadata import Metadata


@dataclass(frozen=True, repr=False)
class TrainedPolicy:
    """A trained network in one of the formats that it knows."""

    name: str
    network: Network
    metadata: Metadata
    format: Format

    @property
    def granularity(self) -> Granularity:
        return self.format.referee.granularity

    @property
    def goal(self) -> Goal:
        return self.format.referee.goal

    def require_goal(self, goal: Goal) -> None:
        if self.goal is not goal:
            raise SettingsError(f"{self.name} was trained for the goal {self.goal}, and here the goal is {goal}")

    def propose(self, states: Sequence[Expression], beam: int) -> Sequence[Sequence[Proposal]]:
        """The network's own ranking, with no help from the kernel."""
        return self.format.policy(self.network.decode).propose(states, beam)

    def act(self, state: Expression | str) -> str:
        """The greedy next step, as an action of the environment. It is empty if the network wrote no step."""
        state = read(state) if isinstance(state, str) else state
        if is_end(state, self.goal):
            end = "factored" if self.goal is Goal.FACTORED else "in normal form"
            raise ValueError(f"the state is {end}, so there is no next step")
        ((best, *_),) = self.for_search().propose([state], 1)
        if best.log_probability == -inf:
            raise ValueError(best.note)
        return "" if best.action is None else action_text(best.action)

    def for_search(self, style: Style = SCHOOL) -> Policy:
        require_steps(self.format)
        return self.format.search_policy(self.network.decode, style)

    def __repr__(self) -> str:
        steps = "SplitSteps" if self.goal is Goal.FACTORED else "worked steps"
        return f"<policy {self.name}, {self.format.name or steps}>"


def load_policy(
    checkpoint: str | Path = "general",
    *,
    notation: str | None = None,
    granularity: str | None = None,
    variant: str | None = None,
    device: str = "cpu",
) -> TrainedPolicy:
    """A shipped checkpoint by name, or any by its path. The layout's options choose among the paper's layouts."""
    return load(checkpoint, LayoutChoice(notation, granularity, variant), device)


def load(checkpoint: str | Path, choice: LayoutChoice, device: str, merging: bool = False) -> TrainedPolicy:
    """Load a checkpoint as a policy in the chosen layout.

    `merging` says that the caller can merge worked steps into larger ones. A granularity alone then does not ask for
    one of the paper's layouts.
    """
    path = checkpoints.locate(checkpoint, ".safetensors").resolve()
    network, metadata = _read(path, path.stat().st_mtime_ns, device)
    if merging and not (metadata.recipe.whole_state or choice.notation or choice.variant):
        choice = LayoutChoice()
    return TrainedPolicy(Path(checkpoint).name, network, metadata, choice.among(metadata.recipe, str(checkpoint)))


def require_provable(checkpoint: str | Path, choice: LayoutChoice) -> None:
    """Refuse options that cannot give a proof, as far as that can be told before torch is imported."""
    checkpoints.locate(checkpoint, ".safetensors")
    if choice.is_whole_state:
        require_steps(choice.layout().format)


def require_steps(format: Format) -> None:
    if not format.takes_steps:
        raise SettingsError(f"{format.name} takes no steps, so it gives no proof: use it with evaluate")


@lru_cache(maxsize=2)
def _read(path: Path, modified: int, device: str) -> tuple[Network, Metadata]:
    """Read a checkpoint onto a device.

    `modified` is only there to be part of the cache's key. torch is first imported here, after the options have been
    checked.
    """
    from polyagent.agent.model.device import pick_device
    from polyagent.agent.model.inference import Network
    from polyagent.agent.recipes.checkpoint import load_checkpoint

    model, metadata = load_checkpoint(path)
    return Network(model.to(pick_device(device)), metadata.recipe.lessons[0].longest_output), metadata
