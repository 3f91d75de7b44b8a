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


def _octonion_product(a: list[str], b: list[str]) -> list[str]:
    """Unit i times unit j is plus or minus unit i xor j. Each triple here is a cyclic order that has the plus."""
    triples = ["123", "145", "176", "246", "257", "347", "365"]

    def sign(i: int, j: int) -> str:
        return "+" if not (i and j) or any(f"{i}{j}" in triple * 2 for triple in triples) else "-"

    return ["".join(f"{sign(i, i ^ k)}{a[i]}*{b[i ^ k]}" for i in range(8)) for k in range(8)]


def _squares(texts: list[str]) -> str:
    return "(" + " + ".join(f"({text})^2" for text in texts) + ")"


def _ramanujan(n: int) -> str:
    return f"((a+b+c)^{n} + (b+c+d)^{n} + (a-d)^{n} - (c+d+a)^{n} - (d+a+b)^{n} - (b-c)^{n})"


EXAMPLE = "(4*x^2)*(5*x^3+4*x)+12*x"
_A, _B = ([f"{letter}{n}" for n in range(1, 9)] for letter in "ab")
# Each with the exit status that it must give.
SLOW_EXAMPLES = {
    "(x+y+z)^30": ("(x+y+z)^30", 0),
    "Degen's eight squares": (f"{_squares(_A)}*{_squares(_B)} = {_squares(_octonion_product(_A, _B))}", 0),
    "Ramanujan's, without ad = bc": (f"64*{_ramanujan(6)}*{_ramanujan(10)} = 45*{_ramanujan(8)}^2", 1),
}
