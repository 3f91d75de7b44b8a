"""Recipes: everything that decides what a training run makes."""

from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path

from polyagent import checkpoints
from polyagent.agent.layout.worked import Arithmetic, Layout, Monomials
from polyagent.env.configs import Config, load_config
from polyagent.env.sampler import MAX_VARIABLES
from polyagent.env.settings import SettingsError, build, read_toml

HEAD_WIDTH = 32


@dataclass(frozen=True)
class ModelSize:
    width: int = 128
    layers: int = 4

    def __post_init__(self) -> None:
        if self.width < HEAD_WIDTH or self.width % HEAD_WIDTH or self.layers < 1:
            raise SettingsError(f"a model needs a width that is a multiple of {HEAD_WIDTH}, and at least one layer")


class Source(StrEnum):
    WIDE = "wide"
    PAPER = "paper"


@dataclass(frozen=True)
class Problems:
    source: Source = Source.WIDE
    configs: tuple[Config, ...] = ()  # for the paper's sampler; one that is listed twice is drawn twice as often
    variables: int = 2
    leans: tuple[float, ...] = (0.0,)  # each problem takes one of these; see Sampler.lean
    degree_lean: float = 0.0
    choose_share: float = 0.1  # Choose calls are many and easy, so only this share is kept

    def __post_init__(self) -> None:
        if (self.source is Source.PAPER) != bool(self.configs):
            raise SettingsError('source = "paper" and a list of configs go together')
        if not 1 <= self.variables <= MAX_VARIABLES:
            raise SettingsError(f"variables must be from 1 to {MAX_VARIABLES}")
        if not self.leans or min(*self.leans, self.degree_lean) < 0 or not 0 < self.choose_share <= 1:
            raise SettingsError("leans and degree_lean must be from 0 up, and choose_share above 0 and at most 1")


@dataclass(frozen=True)
class Recipe:
    name: str
    tokens: int = 30_000_000
    batch_tokens: int = 4096
    learning_rate: float = 0.004
    screening: int = 1  # train on only the hardest one in this many examples...
    screening_from: float = 0.5  # ...once this share of the budget is spent
    model: ModelSize = ModelSize()
    layout: Layout = Layout()  # noqa: RUF009
    problems: Problems = Problems()

    def __post_init__(self) -> None:
        if self.tokens < 1 or self.screening < 1 or not self.learning_rate > 0 or not 256 <= self.batch_tokens <= 2**19:
            raise SettingsError("tokens, screening and learning_rate must be positive, and batch_tokens 256 to 524288")
        sparse_calculator = (self.layout.arithmetic, self.layout.monomials) == (Arithmetic.CALCULATOR, Monomials.SPARSE)
        if self.problems.source is Source.WIDE and not sparse_calculator:
            raise SettingsError("wide problems need the calculator and sparse monomials")


def load_recipe(source: str | Path) -> Recipe:
    """A shipped recipe by name, or a user's own from a TOML file, where configs may be names or paths."""
    path = checkpoints.locate(source, ".toml")
    table = read_toml(path)
    problems = table.get("problems")
    if isinstance(problems, dict) and isinstance(listed := problems.get("configs"), list):
        problems["configs"] = [_config(item, path.parent) if isinstance(item, str) else item for item in listed]
    return build(Recipe, {"name": path.stem, **table})


def _config(name: str, folder: Path) -> Config:
    return load_config(folder / name if name.endswith(".toml") else name)


def on_configs(recipe: Recipe, configs: list[str] | None, variables: int | None) -> Recipe:
    """The recipe, with its problems from these configurations of the paper's sampler or in so many variables."""
    problems = recipe.problems
    if configs:
        problems = replace(problems, source=Source.PAPER, configs=tuple(map(load_config, configs)))
    if variables is not None:
        if problems.source is not Source.PAPER:
            raise SettingsError(f"the recipe {recipe.name} has wide problems: --variables needs --config")
        problems = replace(problems, variables=variables)
    if problems == recipe.problems:
        return recipe
    names = "+".join(config.name for config in problems.configs) if configs else "all"
    return replace(recipe, name=f"{names}-{problems.variables}var", problems=problems)
