"""Exercises as a school book has them, by kind: small numbers, ordinary letters, and both signs.

As in the paper's sampler, every draw comes from `Random.random()`, whose stream Python promises not to change.
"""

import re
from collections.abc import Iterator, Sequence
from enum import StrEnum
from random import Random

from polyagent.env import teacher
from polyagent.env.problems.factoring import Tier, drawn_problem
from polyagent.env.problems.sampler import Split, split_of
from polyagent.verifier.expression import NEGATION, Expression, all_terms, names_in
from polyagent.verifier.goals import EXPANDED, FACTORED, Goal
from polyagent.verifier.methods import Method, explain
from polyagent.verifier.reading import read

LARGEST_TO_FACTOR, HIGHEST_DEGREE = 125, 4


class Kind(StrEnum):
    ADD_SUBTRACT = "add-subtract"
    MONOMIALS = "monomials"
    DISTRIBUTE = "distribute"
    BINOMIALS = "binomials"
    SPECIAL_PRODUCTS = "special-products"
    LONGER_PRODUCTS = "longer-products"
    FRACTIONS = "fractions"
    DECIMALS = "decimals"
    COMMON_FACTOR = "common-factor"
    GROUPING = "grouping"
    TRINOMIALS = "trinomials"
    SPECIAL_FACTORS = "special-factors"

    @property
    def goal(self) -> Goal:
        return EXPANDED if self in _PATTERNS else FACTORED


# In a pattern, each capital stands for one number, and each ± for a sign of its own.
_PATTERNS = {
    Kind.ADD_SUBTRACT: (
        "Ax ± By ± Cx ± Dy",
        "(Ax ± B) ± (Cx ± D)",
        "(Ax^2 ± Bx ± C) ± (Dx^2 ± Ex ± F)",
        "(Ax^2 ± Bxy ± Cy^2) - (Dx^2 ± Ey^2)",
    ),
    Kind.MONOMIALS: ("(±Kx^M)(±Lx^N)", "(±Kx^M y)(±Lx y^N)", "(±Mx^N)^2", "(±Mx y^N)^3"),
    Kind.DISTRIBUTE: ("±K(Ax ± B)", "±Kx(Ax ± B)", "Kx(Ax^2 ± Bx ± C)", "K(Ax ± B) ± L(Cx ± D)"),
    Kind.BINOMIALS: ("(x ± A)(x ± B)", "(Mx ± A)(x ± B)", "(Mx ± A)(Nx ± B)", "(Mx ± Ay)(x ± By)"),
    Kind.SPECIAL_PRODUCTS: ("(x ± A)^2", "(Mx ± A)^2", "(Ax ± By)^2", "(Ax + B)(Ax - B)", "(Ax - By)(Ax + By)"),
    Kind.LONGER_PRODUCTS: ("(x ± A)(x^2 ± Bx ± C)", "(Mx ± A)(Nx^2 ± Bx ± C)", "(x ± A)(x ± M)(x ± N)"),
    Kind.FRACTIONS: ("12(Px ± Q)", "(x ± P)^2", "(Px + A)(Px - A)", "(Px^M)(Kx^N)", "(x ± P)(x ± Q)"),
    Kind.DECIMALS: ("10(Ux ± V)", "U(Ax ± B)", "(x ± U)^2", "(x ± U)(x ± V)", "Ux ± Ay ± Vx ± By"),
}
# Problems of one or two steps, of which a small language model gets some right.
_EASY_PATTERNS = (
    *("Ax + Bx", "Kx - x", "x + A + B", "Ax + B + Cx", "Ax + By + Cx"),
    *("K(x ± A)", "M(Ax + B)", "x(x + A)", "K(Lx)", "(Mx)(Lx)", "(x + M)(x + N)"),
)
_NUMBERS = {
    capital: numbers.split()
    for capitals, numbers in {
        "ABCDEF": "1 2 3 4 5 6 7 8 9",
        "KL": "2 3 4 5 6 7 8 9",
        "MN": "2 3 4 5",
        "PQ": "(1/2) (1/3) (2/3) (1/4) (3/4) (1/6) (5/6)",
        "UV": "0.1 0.2 0.3 0.4 0.5 0.6 0.8 1.2 1.5 2.5",
    }.items()
    for capital in capitals
}
_LETTERS = ("xy", "xy", "xy", "ab", "mn", "pq", "st")

# An exercise to factor is of the kind that its first step shows.
_KINDS_OF_METHODS = {
    Method.COMMON_FACTOR: Kind.COMMON_FACTOR,
    Method.GROUPING: Kind.GROUPING,
    Method.TRINOMIAL: Kind.TRINOMIALS,
    Method.SQUARES: Kind.SPECIAL_FACTORS,
    Method.PERFECT_SQUARE: Kind.SPECIAL_FACTORS,
    Method.SUM_OF_CUBES: Kind.SPECIAL_FACTORS,
    Method.DIFFERENCE_OF_CUBES: Kind.SPECIAL_FACTORS,
}


def school_problems(kind: Kind, split: Split, seed: int) -> Iterator[Expression]:
    """The endless, reproducible stream of one kind."""
    rng = Random(f"school {kind} {split} {seed}")
    while True:
        if kind.goal is EXPANDED:
            yield _drawn(_PATTERNS[kind], split, rng)
        elif _is_small(problem := drawn_problem(Tier.SCHOOL, split, rng)) and _kind_to_factor(problem) is kind:
            yield problem


def school_problem(split: Split, rng: Random) -> Expression:
    """An exercise of any kind that is to be expanded."""
    return _drawn(_PATTERNS[Kind(_pick(rng, list(_PATTERNS)))], split, rng)


def easy_problem(split: Split, rng: Random) -> Expression:
    return _drawn(_EASY_PATTERNS, split, rng)


def _drawn(patterns: Sequence[str], split: Split, rng: Random) -> Expression:
    while True:
        problem = read(_filled(_pick(rng, patterns), rng))
        if split_of(teacher.expand(problem)) is split:
            return problem


def _filled(pattern: str, rng: Random) -> str:
    values = {capital: _pick(rng, numbers) for capital, numbers in _NUMBERS.items()}
    values |= zip("xy", _pick(rng, _LETTERS), strict=True)
    text = re.sub("±", lambda _: _pick(rng, "+-"), pattern).translate(str.maketrans(values))
    text = re.sub(r"\(([0-9]/[0-9])\)(?![a-z])", r"\1", text)  # only a coefficient needs its brackets
    return re.sub(r"(?<![0-9.])1(?=[a-z])", "", text)


def _pick(rng: Random, choices: Sequence[str]) -> str:
    return choices[int(rng.random() * len(choices))]


def _is_small(problem: Expression) -> bool:
    terms = list(all_terms(problem))
    return (
        len(terms) <= 4
        and len(names_in(problem)) <= 2
        and all(c.denominator == 1 and abs(c.numerator) <= LARGEST_TO_FACTOR for c, _, _ in terms)
        and all(sum(n for _, n in monomial) <= HIGHEST_DEGREE for _, monomial, _ in terms)
    )


def _kind_to_factor(problem: Expression) -> Kind | None:
    steps = teacher.theorem_of(problem, goal=FACTORED).steps
    if steps and steps[0].after.products[0][0] == NEGATION:
        steps = steps[1:]  # A class does not think of a minus alone as a common factor.
    found = explain(steps[0]) if steps else None
    if not found or (found.method is Method.SQUARES and len(problem.terms or ()) > 2):
        return None  # the squares of x^4 - 38x^2 + 1 are too well hidden for a class
    return _KINDS_OF_METHODS.get(found.method)
