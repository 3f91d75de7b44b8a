"""The stream of training examples that a recipe makes, and those of its validation problems."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from random import Random

from polyagent.agent.model.tokens import Example
from polyagent.agent.recipes.recipe import Recipe
from polyagent.env.settings import SettingsError

_ATTEMPTS = 20_000


def training_examples(recipe: Recipe, rng: Random) -> Iterator[Example]:
    seen: Counter[Example] = Counter()
    thinning, choices = rng if recipe.problems.thinned else None, recipe.lessons
    fruitless = 0  # problems in a row
    while (fruitless := fruitless + 1) < _ATTEMPTS:
        lessons = rng.choice(choices)
        for made in lessons.examples(recipe.problems.for_training(rng, lessons.symbolic), thinning):
            seen[made] += 1
            fruitless = 0
            # Small calls recur endlessly. The nth copy of one is kept with the chance 1/sqrt(n), to leave room for the
            # others.
            if not thinning or rng.random() ** 2 * seen[made] < 1:
                yield made
    raise SettingsError("the recipe's problems have no steps to learn")


def validation_proofs(recipe: Recipe, count: int) -> list[list[Example]]:
    """The examples of each of `count` proofs, the same for every seed."""
    cells = [
        map(lessons.examples, cell)
        for lessons in recipe.lessons
        for cell in recipe.problems.for_validation(lessons.symbolic)
    ]
    return list(map(list, in_turn(cells, count)))


def in_turn[T](streams: Sequence[Iterator[T]], count: int) -> list[T]:
    """Up to `count` items, with one from each stream in turn."""
    return list(islice(chain.from_iterable(zip(*streams, strict=False)), count))
