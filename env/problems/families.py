"""Families of problems. `generate`, `evaluate`, `train` and the environment all take their problems from one."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import count
from pathlib import Path
from random import Random

from polyagent.env.problems.configs import CONFIGS, Config, load_config
from polyagent.env.problems.factoring import Tier, drawn_problem
from polyagent.env.problems.listed import Listing, read_listing
from polyagent.env.problems.sampler import Sampler, Split, problems
from polyagent.env.problems.school import easy_problem, school_problem
from polyagent.env.problems.wide import wide_problem
from polyagent.env.settings import SettingsError
from polyagent.verifier.expression import Expression
from polyagent.verifier.goals import EXPANDED, FACTORED, PROOF_GOALS, Goal

_SYNTHETIC: dict[Goal, dict[str, Callable[[Split, Random], Expression]]] = {
    EXPANDED: {"easy": easy_problem, "school": school_problem, "wide": wide_problem},
    FACTORED: {str(tier): partial(drawn_problem, tier) for tier in Tier},
}


class Family(ABC):
    name: str
    goal: Goal

    @abstractmethod
    def draws(self, split: Split, rng: Random) -> Iterator[Expression]:
        """An endless stream of problems. Each takes its random numbers from `rng` only when it is asked for."""

    @abstractmethod
    def problems(self, split: Split, seed: int) -> Iterator[Expression]:
        """The problems of a benchmark or a data set, which are the same on any machine."""


@dataclass(frozen=True)
class PaperFamily(Family):
    """One of the paper's configurations, or one of the user's in the same terms."""

    name: str
    config: Config
    variables: int
    symbolic: bool = False
    goal: Goal = EXPANDED

    def draws(self, split: Split, rng: Random) -> Iterator[Expression]:
        sampler = Sampler(self.config, self.variables, rng, symbolic=self.symbolic)
        return (sampler.draw(split)[0] for _ in count())

    def problems(self, split: Split, seed: int) -> Iterator[Expression]:
        return problems(self.config, self.variables, split, seed, self.symbolic)


@dataclass(frozen=True)
class SyntheticFamily(Family):
    """One of our own families. Each of its problems has its own number of variables."""

    name: str
    goal: Goal

    def draws(self, split: Split, rng: Random) -> Iterator[Expression]:
        draw = _SYNTHETIC[self.goal][self.name]
        return (draw(split, rng) for _ in count())

    def problems(self, split: Split, seed: int) -> Iterator[Expression]:
        job = "factoring" if self.goal is FACTORED else "expanding"
        return self.draws(split, Random(f"{job} {self.name} {split} {seed}"))


@dataclass(frozen=True)
class ListedFamily(Family):
    """The user's own problems. They have chosen which to use, so there are no splits."""

    name: str
    goal: Goal
    listed: Sequence[Expression]

    def draws(self, split: Split, rng: Random) -> Iterator[Expression]:
        return (self.listed[int(rng.random() * len(self.listed))] for _ in count())

    def problems(self, split: Split, seed: int) -> Iterator[Expression]:
        """Each problem once, in the order given."""
        return iter(self.listed)


def proof_goal(goal: str) -> Goal:
    if goal not in PROOF_GOALS:
        raise SettingsError(f"goal must be one of {', '.join(PROOF_GOALS)}, not {goal!r}")
    return Goal(goal)


def is_synthetic(config: Config | str | Path, goal: Goal) -> bool:
    return isinstance(config, str) and config in _SYNTHETIC[goal]


def load_family(
    config: Config | str | Path | None, goal: Goal, variables: int = 1, listing: Listing | None = None
) -> Family:
    """The family that the options `config` and `problems` ask for. `variables` is only for the paper's sampler."""
    if listing is not None:
        if config:
            raise SettingsError("give either a config or problems of your own")
        name = Path(listing).name if isinstance(listing, str | Path) else "listed"
        return ListedFamily(name, goal, read_listing(listing, goal))
    config = config or ("school" if goal is FACTORED else "medium-coeff")
    if is_synthetic(config, goal):
        return SyntheticFamily(str(config), goal)
    if goal is FACTORED:
        raise SettingsError(f"config, for the goal factored, must be one of {', '.join(Tier)}, not {config!r}")
    if not (isinstance(config, Config) or str(config) in CONFIGS or Path(config).is_file()):
        known = ", ".join([*CONFIGS, *_SYNTHETIC[goal]])
        raise SettingsError(f"no configuration {str(config)!r}: give a TOML file or one of {known}")
    limits = load_config(config)
    return PaperFamily(limits.name, limits, variables)
