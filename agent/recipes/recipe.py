"""Recipes: everything that decides what a training run makes."""

from enum import StrEnum
from pathlib import Path
from typing import Any

from polyagent import checkpoints
from polyagent.agent.factoring.format import Factoring
from polyagent.agent.formats import Format, Lessons
from polyagent.agent.model.size import ModelSize
from polyagent.agent.paper import pieces
from polyagent.agent.paper.arithmetic import NumberLessons
from polyagent.agent.paper.layouts import WholeState
from polyagent.agent.recipes.curriculum import CURRICULA, Curriculum
from polyagent.agent.worked.format import Worked
from polyagent.agent.worked.layout import Layout
from polyagent.env.problems.configs import load_config
from polyagent.env.problems.sources import Problems, Source
from polyagent.env.settings import Settings, SettingsError, build, read_toml
from polyagent.verifier.goals import FACTORED


class LearnFrom(StrEnum):
    TEACHER = "teacher"
    VERIFIER = "verifier"


class Exploring(Settings, frozen=True):
    """How a run that learns from the verifier takes turns at searching and at training."""

    problems: int = 400  # how many problems are searched in a round
    batches: int = 80  # how many batches are trained on after each search
    hard_share: float = 0.3  # the share of their examples that greedy decoding had got wrong

    def __post_init__(self) -> None:
        if min(self.problems, self.batches) < 1 or not 0 <= self.hard_share <= 1:
            raise SettingsError("problems and batches must be positive, and hard_share from 0 to 1")


class Recipe(Settings, frozen=True):
    name: str
    tokens: int = 30_000_000
    batch_tokens: int = 4096
    batch_examples: int = 0  # if above 0, a batch has this many examples, and batch_tokens is not used
    learning_rate: float = 0.004
    screening: int = 1  # train on only the hardest one in this many examples...
    screening_from: float = 0.5  # ...once this share of the budget is spent
    model: ModelSize = ModelSize()
    layout: Layout = Layout()
    whole_state: tuple[WholeState, ...] = ()  # the paper's layouts, in place of `layout`; each problem takes one
    problems: Problems = Problems()
    curriculum: Curriculum = Curriculum()
    learn_from: LearnFrom = LearnFrom.TEACHER
    exploring: Exploring = Exploring()

    def __post_init__(self) -> None:
        if self.tokens < 1 or self.screening < 1 or not self.learning_rate > 0 or not 256 <= self.batch_tokens <= 2**19:
            raise SettingsError("tokens, screening and learning_rate must be positive, and batch_tokens 256 to 524288")
        if not 0 <= self.batch_examples <= 4096:
            raise SettingsError("batch_examples must be from 0 to 4096")
        if self.problems.source in (Source.WIDE, Source.SCHOOL, Source.EASY) and not self.layout.spells_any:
            raise SettingsError(f"{self.problems.source} problems need the calculator, and sparse or mixed monomials")
        needs_a_teacher = self.whole_state or self.curriculum.edges or self.problems.source is Source.NUMBERS
        if self.learn_from is LearnFrom.VERIFIER and needs_a_teacher:
            raise SettingsError("learning from the verifier is for worked steps or factoring, with no curriculum")
        if (self.whole_state or self.curriculum.edges) and self.problems.source is not Source.PAPER:
            raise SettingsError("whole-state layouts and curricula need the paper's problems: give --config")
        if self.whole_state and self.problems.variables > len(pieces.VARIABLES):
            raise SettingsError(f"whole-state layouts take at most {len(pieces.VARIABLES)} variables")

    @property
    def formats(self) -> tuple[Format, ...]:
        """The proof formats that it trains, the default first. This is the one place that lists them."""
        if self.problems.source is Source.NUMBERS:
            return ()
        if self.problems.source.goal is FACTORED:
            return (Factoring(from_products=not self.problems.file),)
        layouts = tuple([layout.format for layout in self.whole_state])
        return layouts or (Worked(self.layout, self.problems, self.screening > 1),)

    @property
    def lessons(self) -> tuple[Lessons, ...]:
        """The sources of training examples. Each problem goes to one of them, and they all share one vocabulary."""
        return self.formats or (NumberLessons(self.problems.numbers),)

    def fits_weights_of(self, other: Recipe) -> bool:
        """Whether the model has room for the other's weights, and its tokens have the same meaning."""
        same_tokens = self.lessons[0].vocabulary == other.lessons[0].vocabulary and self.layout == other.layout
        return same_tokens and self.model.holds(other.model)


def load_recipe(source: str | Path) -> Recipe:
    """A shipped recipe by name, or a user's own from a TOML file, where configs may be names or paths."""
    path = checkpoints.locate(source, ".toml")
    table = read_toml(path)
    _load_configs(table.get("problems"), "configs", path.parent)
    if isinstance(problems := table.get("problems"), dict) and isinstance(file := problems.get("file"), str) and file:
        problems["file"] = str(path.parent / file)
    _load_configs(table.get("curriculum"), "tasks", path.parent)
    return build(Recipe, {"name": path.stem, **table}, path)


def load_curriculum(source: str) -> Curriculum:
    """One of the paper's curricula by name, or a user's own from a TOML file."""
    if source in CURRICULA:
        return CURRICULA[source]
    if not (path := Path(source)).is_file():
        raise SettingsError(f"no curriculum {source!r}: give a TOML file or one of {', '.join(CURRICULA)}")
    _load_configs(table := read_toml(path), "tasks", path.parent)
    if not (curriculum := build(Curriculum, table, path)).edges:
        raise SettingsError(f"{path} needs the key 'edges'")
    return curriculum


def _load_configs(table: Any, key: str, folder: Path) -> None:
    if isinstance(table, dict) and isinstance(listed := table.get(key), list):
        table[key] = [
            load_config(folder / item if item.endswith(".toml") else item) if isinstance(item, str) else item
            for item in listed
        ]
