"""The stream of training examples that a recipe makes, and its validation problems."""

from collections import Counter
from collections.abc import Iterator
from itertools import cycle, islice
from random import Random

from polyagent.agent.layout.calls import Call, Choose, Collect, Distribute, OutOfRange
from polyagent.agent.layout.worked import Arithmetic
from polyagent.agent.recipe import Recipe, Source
from polyagent.agent.training.lessons import Example, calls_in_proof, example
from polyagent.env.sampler import Sampler, Split, problems
from polyagent.env.settings import SettingsError
from polyagent.env.wide import wide_problem
from polyagent.verifier.expression import Expression, Terms, variables_of


def training_examples(recipe: Recipe, rng: Random) -> Iterator[Example]:
    seen: Counter[Example] = Counter()
    while True:
        calls = calls_in_proof(_training_problem(recipe, rng), recipe.layout)
        for made in _examples([call for call in calls if rng.random() < _worth(call, recipe)], recipe):
            seen[made] += 1
            # Small calls recur endlessly; keeping the nth sighting with chance 1/sqrt(n) leaves room for the rest.
            if rng.random() ** 2 * seen[made] < 1:
                yield made


def validation_proofs(recipe: Recipe, count: int) -> list[list[Example]]:
    """The calls of each of `count` proofs, the same for every seed."""
    settings = recipe.problems
    if settings.source is Source.WIDE:
        rng = Random("validation")
        drawn = [wide_problem(rng) for _ in range(count)]
    else:
        cells = [
            problems(config, settings.variables, Split.VALIDATION, 0) for config in dict.fromkeys(settings.configs)
        ]
        drawn = [next(cell) for cell in islice(cycle(cells), count)]
    return [list(_examples(calls_in_proof(problem, recipe.layout), recipe)) for problem in drawn]


def _examples(calls: list[Call], recipe: Recipe) -> Iterator[Example]:
    for call in calls:
        try:
            yield example(call, recipe.layout)
        except OutOfRange as reason:
            if recipe.problems.source is Source.PAPER:
                raise SettingsError(f"the recipe's problems do not fit its layout: {reason}") from None


def _training_problem(recipe: Recipe, rng: Random) -> Expression:
    settings = recipe.problems
    if settings.source is Source.WIDE:
        return wide_problem(rng)
    while True:
        config, lean = rng.choice(settings.configs), rng.choice(settings.leans)
        sampler = Sampler(config, settings.variables, rng, lean, settings.degree_lean)
        problem, endpoint = sampler.draw(Split.TRAIN)
        # A problem that happens to use fewer variables would put those benchmarks in distribution.
        if len(variables_of(endpoint)) == settings.variables:
            return problem


def _worth(call: Call, recipe: Recipe) -> float:
    """The chance of keeping a call. Most are short and soon learnt; errors linger in long ones and in rare numbers."""
    match call:
        case Choose():
            return recipe.problems.choose_share
        case Distribute(left, right):
            size, exponent = len(left) * len(right), _top_exponent(left) + _top_exponent(right)
            arithmetic = 0.02 + size / 50 + _largest(left) * _largest(right) / 100
        case Collect(terms):
            size, exponent = len(terms), _top_exponent(terms)
            additions = size - len({term.monomial for term in terms})
            arithmetic = additions * (0.02 + _largest(terms) / 800)
        case _:
            return 1.0
    if recipe.layout.arithmetic is Arithmetic.CALCULATOR:
        return 0.2 + size / 8
    least = (
        0.25 if recipe.screening > 1 else 0.03
    )  # screening finds the short calls that are still wrong, if it sees them
    return least + size / 70 + arithmetic + max(0, exponent - 7) / 4


def _largest(terms: Terms) -> float:
    return float(max([term.coefficient for term in terms]))


def _top_exponent(terms: Terms) -> int:
    return max([exponent for term in terms for _, exponent in term.monomial], default=0)
