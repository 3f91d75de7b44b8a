"""What a user's options ask for: one of a checkpoint's formats, or a recipe with some parts changed."""

from dataclasses import dataclass
from dataclasses import replace as replace_fields
from functools import cached_property
from pathlib import Path
from typing import Any

from msgspec.structs import asdict, replace

from polyagent import checkpoints
from polyagent.agent.formats import Format
from polyagent.agent.paper.layouts import WholeState
from polyagent.agent.recipes.curriculum import Curriculum
from polyagent.agent.recipes.metadata import read_metadata
from polyagent.agent.recipes.recipe import LearnFrom, Recipe, load_curriculum, load_recipe
from polyagent.env.prefix import Notation
from polyagent.env.problems.families import is_synthetic, load_family
from polyagent.env.problems.numbers import Numbers
from polyagent.env.problems.sources import Problems, Source
from polyagent.env.settings import SettingsError, one_of
from polyagent.verifier.goals import EXPANDED, FACTORED
from polyagent.verifier.steps import Granularity


@dataclass(frozen=True)
class LayoutChoice:
    """The options `--notation`, `--granularity` and `--variant`. None leaves one open."""

    notation: str | None = None
    granularity: str | None = None
    variant: str | None = None

    def __post_init__(self) -> None:
        if self.is_whole_state:
            self.layout()  # so that options which do not go together are refused at once

    @property
    def is_whole_state(self) -> bool:
        return bool(self.notation or self.variant or self.granularity not in (None, Granularity.WORKED))

    def layout(self) -> WholeState:
        return WholeState(**self._given())

    def shipped_checkpoint(self, variables: int | None = None) -> str:
        """The shipped whole-state checkpoint that was trained on so many variables.

        With the number left open, it is the two-variable checkpoint, unless only the other one knows the layout.
        """
        if variables is None:
            variables = 2 if self.layout() in load_recipe("whole-state").whole_state else 1
        return "whole-state-1var" if variables == 1 else "whole-state"

    def steps_of_own_policy(self) -> Granularity:
        if self.notation or self.variant:
            raise SettingsError("notation and variant choose among a checkpoint's layouts; your own policy has none")
        return Granularity(self.granularity or Granularity.WORKED)

    def among(self, recipe: Recipe, checkpoint: str) -> Format:
        """The first of the recipe's formats that fits. If none does, the error gives the command that trains one."""
        if not recipe.formats:
            raise SettingsError(f"{checkpoint} only adds or multiplies numbers: it takes no polynomial")
        if not (recipe.whole_state or self.is_whole_state):
            return recipe.formats[0]
        for layout in recipe.whole_state:
            if ({"variant": recipe.whole_state[0].variant} | self._given()).items() <= asdict(layout).items():
                return layout.format
        known = ", ".join(map(str, dict.fromkeys(recipe.whole_state))) or "worked steps"
        name, options = ("worked steps", "--recipe two-variable")
        if self.granularity != Granularity.WORKED:
            name, options = str(self.layout()), self.layout().options
        raise SettingsError(
            f"{checkpoint} was trained on {known}, not {name}. To train that: polyagent train {options}"
        )

    def _given(self) -> dict[str, Any]:
        given = {
            "notation": self.notation and one_of(Notation, self.notation, "notation"),
            "granularity": self.granularity and one_of(Granularity, self.granularity, "granularity"),
            "variant": self.variant,
        }
        return {option: value for option, value in given.items() if value}


@dataclass(frozen=True)
class RecipeChoice:
    """A recipe by its name or path, and the options that change it. None leaves that part as it is."""

    name: str | None = None
    configs: list[str] | None = None
    variables: int | None = None
    layout: LayoutChoice = LayoutChoice()
    curriculum: str | None = None
    problems: str | None = None  # a file of the user's own
    learn_from: str | None = None
    init: str | None = None  # the checkpoint to start from

    @cached_property
    def recipe(self) -> Recipe:
        recipe = load_recipe(self.name) if self.name else self._default()
        recipe = self._with_curriculum(self._in_layout(self._on_problems(recipe)))
        return self._learning(recipe, one_of(LearnFrom, self.learn_from or recipe.learn_from, "learn-from"))

    def allows(self, recipe: Recipe) -> bool:
        """Whether a run of this recipe is the one that was asked for. Its budget may differ."""
        return replace_fields(self, init=None) == RecipeChoice() or replace(self.recipe, tokens=recipe.tokens) == recipe

    def _default(self) -> Recipe:
        """The shipped recipe that suits the options. With `init`, the model's size and layout are that checkpoint's."""
        parent = read_metadata(checkpoints.locate(self.init, ".safetensors")).recipe if self.init else None
        if parent and self.learn_from == LearnFrom.VERIFIER:
            settings = load_recipe("self-taught")
            problems = settings.problems if parent.layout == settings.layout else parent.problems
            shape = {"model": parent.model, "layout": parent.layout, "whole_state": parent.whole_state}
            return replace(settings, problems=replace(problems, variables=parent.problems.variables), **shape)
        if parent and parent.problems.source.goal is FACTORED:
            return replace(load_recipe("factoring"), model=parent.model)
        is_paper = self.variables or self.curriculum or not all(is_synthetic(c, EXPANDED) for c in self.configs or ())
        recipe = load_recipe("two-variable" if is_paper else "general")
        if self.layout.is_whole_state:  # one layout is learnt sooner by the small network
            recipe = replace(load_recipe("whole-state-start"), name="whole-state")
        elif parent and (parent.whole_state or not (is_paper or parent.layout.spells_any)):
            # The usual recipe's examples are ones that this network cannot read, so it goes on with its own.
            own = {"name": parent.name, "whole_state": parent.whole_state, "problems": parent.problems}
            recipe = replace(load_recipe("whole-state-start" if parent.whole_state else "two-variable"), **own)
        return replace(recipe, model=parent.model, layout=parent.layout) if parent else recipe

    def _on_problems(self, recipe: Recipe) -> Recipe:
        problems, names = recipe.problems, "all"
        if self.configs or self.problems:
            goal = problems.source.goal
            families = [load_family(config, goal, listing=self.problems) for config in self.configs or [""]]
            problems, names = (
                problems.of_families(families, self.problems),
                "+".join(Path(f.name).stem for f in families),
            )
        if self.variables is not None:
            if problems.source is not Source.PAPER:
                raise SettingsError(
                    f"--variables is for the paper's configurations, and these are {problems.source} problems"
                )
            problems = replace(problems, variables=self.variables)
        if problems == recipe.problems:
            return recipe
        # Other runs keep the recipe's name too, so as not to collide with plain worked runs.
        is_plain = problems.source is Source.PAPER and not recipe.whole_state and recipe.learn_from is LearnFrom.TEACHER
        name = f"{recipe.name}-" * (not is_plain) + names + f"-{problems.variables}var" * bool(problems.configs)
        return replace(recipe, name=name, problems=problems)

    def _learning(self, recipe: Recipe, learn_from: LearnFrom) -> Recipe:
        if learn_from is recipe.learn_from:
            return recipe
        return replace(recipe, name=f"{recipe.name}-from-{learn_from}", learn_from=learn_from)

    def _in_layout(self, recipe: Recipe) -> Recipe:
        is_asked = self.layout.is_whole_state or (self.layout.granularity and recipe.whole_state)
        if not is_asked or recipe.whole_state == (layout := self.layout.layout(),):
            return recipe
        return replace(recipe, name=f"{recipe.name}-{layout}", whole_state=(layout,))

    def _with_curriculum(self, recipe: Recipe) -> Recipe:
        if not self.curriculum:
            return recipe
        name = f"{recipe.name}-{Path(self.curriculum).stem}"
        return replace(recipe, name=name, curriculum=load_curriculum(self.curriculum))


def for_numbers(recipe: Recipe, numbers: Numbers) -> Recipe:
    """The recipe with its model and optimiser kept, and its problems replaced by those of the arithmetic test."""
    problems = Problems(Source.NUMBERS, numbers=numbers)
    return replace(recipe, name=str(numbers.operation), whole_state=(), problems=problems, curriculum=Curriculum())
