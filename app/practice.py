"""The exercises of a practice sheet. The kernel verifies every answer, and every step towards it."""

from collections.abc import Iterator, Sequence
from itertools import islice

from polyagent.env.problems.sampler import Split
from polyagent.env.problems.school import Kind, school_problems
from polyagent.env.settings import SettingsError
from polyagent.env.teacher import theorem_of
from polyagent.verifier.certificates.sheet import Section
from polyagent.verifier.decimals import in_decimals
from polyagent.verifier.expression import Expression
from polyagent.verifier.goals import FACTORED
from polyagent.verifier.steps import Granularity

USUAL_PER_KIND, MOST_EXERCISES = 4, 100

_TITLES = {
    Kind.ADD_SUBTRACT: "Adding and subtracting",
    Kind.MONOMIALS: "Multiplying monomials",
    Kind.DISTRIBUTE: "The distributive law",
    Kind.BINOMIALS: "Multiplying binomials",
    Kind.GROUPING: "Factoring by grouping",
    Kind.SPECIAL_FACTORS: "Squares and cubes",
}


def sections(kinds: Sequence[Kind], count: int | None, seed: int, granularity: Granularity) -> Iterator[Section]:
    """The exercises are shared out among the kinds, and the first kinds get any that are over."""
    count = USUAL_PER_KIND * len(kinds) if count is None else count
    if not 1 <= count <= MOST_EXERCISES:
        raise SettingsError(f"count must be from 1 to {MOST_EXERCISES} for a practice sheet")
    for place, kind in enumerate(kinds[:count]):
        problems = islice(_distinct(school_problems(kind, Split.TRAIN, seed)), len(range(place, count, len(kinds))))
        yield Section(
            _TITLES.get(kind, kind.replace("-", " ").capitalize()),
            "Factor completely." if kind.goal is FACTORED else "Expand and simplify.",
            [theorem_of(problem, granularity, kind.goal) for problem in problems],
            in_decimals if kind is Kind.DECIMALS else str,
        )


def _distinct(problems: Iterator[Expression]) -> Iterator[Expression]:
    """Different problems of one kind. Each kind has far more than a sheet can hold, so a new one is soon found."""
    seen = set()
    for problem in problems:
        if problem not in seen:
            seen.add(problem)
            yield problem
