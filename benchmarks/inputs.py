"""Problems for the benchmarks. They have signs and letters that no training problem has."""

from random import Random
from typing import NamedTuple


class Size(NamedTuple):
    """Each is drawn from 2, or for variables and terms from 1, up to this."""

    products: int
    factors: int
    terms: int
    variables: int
    coefficient: int


SIZES = {"small": Size(3, 3, 3, 2, 9), "large": Size(12, 3, 5, 3, 999)}


def problems(size: Size, count: int, seed: int) -> list[str]:
    rng = Random(f"benchmark {size} {seed}")
    return [_problem(size, rng) for _ in range(count)]


def _problem(size: Size, rng: Random) -> str:
    letters = sorted(rng.sample("abmnptuxyz", rng.randint(1, size.variables)))

    def term() -> str:
        powers = [letter + rng.choice(["", "", "^2", "^3"]) for letter in letters if rng.random() < 0.6]
        number = rng.randint(1, size.coefficient)
        return "*".join([str(number)] * (number > 1 or not powers) + powers)

    def factor() -> str:
        return f"({term()}{''.join(rng.choice([' + ', ' - ']) + term() for _ in range(rng.randrange(size.terms)))})"

    counts = [rng.randint(2, size.factors) for _ in range(rng.randint(2, size.products))]
    return " + ".join("*".join(factor() for _ in range(count)) for count in counts)
