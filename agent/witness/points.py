"""Points at which some facts hold. Floating point suggests them, and exact arithmetic finishes them."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise, product
from random import Random
from typing import Any

import numpy as np
from sympy import QQ

from polyagent.agent.witness.lattice import simple_fraction
from polyagent.agent.witness.polynomials import (
    Fact,
    Floats,
    Poly,
    Rational,
    as_float,
    bulk,
    degree,
    is_homogeneous,
    signs_at,
)
from polyagent.agent.witness.work import Work

Point = list[Rational]

SMALL_VALUES = (0, 1, -1, 2, 1 / 2, -2, 3, 1 / 3, -1 / 2, 3 / 2, 4, -3, 1 / 4, 2 / 3, 5, 10, -10, 1 / 10, 100, -100)
GRID_SIZE = 750
MOST_ZEROS = 120
STARTS = 24
DENOMINATORS = (1, 2, 4, 12, 100, 10**3, 10**4, 10**6, 10**9)
_ALLOWED_SIGNS = {"=": (0,), "!=": (-1, 1), ">": (1,), ">=": (0, 1)}


@lru_cache(maxsize=16)
def _grid(variables: int) -> Floats:
    """Points with small coordinates, the simplest first.

    With many variables there are too many, so this is a sample, in which each point has few different coordinates.
    """
    rng, side = Random(0), int(GRID_SIZE ** (1 / variables))
    places = set(product(range(min(side, len(SMALL_VALUES))), repeat=variables))
    places |= {(place,) * variables for place in range(len(SMALL_VALUES))}
    for _ in range(GRID_SIZE // 2):
        few = [int(len(SMALL_VALUES) * rng.random() ** 3) for _ in range(rng.choice((2, 2, 3, variables)))]
        places.add(tuple(rng.choices(few, k=variables)))
    return np.array(SMALL_VALUES)[sorted(places, key=lambda place: (max(place), sum(place), place))]


def survey(facts: Sequence[Fact], variables: int, work: Work) -> tuple[list[Point], Floats]:
    """The first small points at which the facts seem to hold, and those at which they hold or only just fail."""
    near = _grid(variables)
    holds = np.ones(len(near), bool)
    for gap, kind in facts:
        work.spend(len(near) * len(gap) * variables / 500)
        signs = signs_at(gap, near)
        is_near = (signs == 0) | (meets := (signs[:, None] == _ALLOWED_SIGNS[kind]).any(axis=1))
        near, holds = near[is_near], (holds & meets)[is_near]
    return [[simple_fraction(x) for x in point] for point in near[holds][:3]], near[:MOST_ZEROS]


def candidates(given: Sequence[Fact], basis: Sequence[Poly], ring: Any, work: Work) -> Iterator[Point]:
    """Points that meet the facts exactly: near small points, and then near where an optimiser ends.

    The Gröbner basis says nothing new, but it often has an equation that is easier to solve.
    """
    facts = [*given, *(Fact(poly, "=") for poly in basis)]
    equations = [fact for fact in facts if fact.kind == "="]
    known: list[Point] = []  # points that meet the equations
    for guess in _grid(ring.ngens)[: 1 if ring.ngens == 1 else 24]:
        start = [simple_fraction(x) for x in guess]
        yield from _completed(facts, start, {}, work)
        if equations and not known:
            known = list(_completed(equations, start, {}, work))[:1]
    for optimum in _optima(given, ring, work):
        roundings = (tuple([simple_fraction(x, largest) for x in optimum]) for largest in DENOMINATORS)
        for rounded in map(list, dict.fromkeys(roundings)):
            yield from _completed(facts, rounded, {}, work)
            for origin in known:
                yield from _on_the_line(facts, origin, rounded, work)


def _completed(facts: Sequence[Fact], guess: Point, chosen: dict[int, Rational], work: Work) -> Iterator[Point]:
    """Exact points near the guess, made by fixing one variable after another.

    An equation in a single variable decides that variable's value. The last variable may take any value.
    """
    if any(gap.is_ground and _sign(gap.LC) not in _ALLOWED_SIGNS[kind] for gap, kind in facts):
        return
    if not (facts := [fact for fact in facts if not fact.gap.is_ground]):
        yield [chosen.get(place, value) for place, value in enumerate(guess)]
        return
    powers = np.array([fact.gap.degrees() for fact in facts])
    is_equation = np.array([fact.kind == "=" for fact in facts])
    free = np.flatnonzero(powers.any(axis=0)).tolist()
    if dictating := np.flatnonzero(is_equation & (np.count_nonzero(powers, axis=1) == 1)).tolist():
        place = int(powers[dictating[0]].argmax())
        values = _rational_roots(facts[dictating[0]].gap, place, work)
    elif len(free) == 1:
        place, values = free[0], [guess[free[0]], *_around_roots(facts, free[0], work)]
    else:  # a variable in which the equations are linear is best left to be solved for
        place = max(free, key=lambda place: powers[is_equation, place].max(initial=0))
        values = [guess[place]]
    for value in dict.fromkeys(values):
        work.spend(sum(20 + len(gap) * (2 + bulk([value ** degree(gap)])) for gap, _ in facts))
        rest = [Fact(gap.subs(gap.ring.gens[place], value), kind) for gap, kind in facts]
        yield from _completed(rest, guess, chosen | {place: value}, work)


def _on_the_line(facts: Sequence[Fact], origin: Point, through: Point, work: Work) -> Iterator[Point]:
    """Exact points on a line through a known one.

    A line through one rational point of a circle, or of any quadric, meets it in a second rational point.
    """
    gens = facts[0].gap.ring.gens
    line = [(gen, gens[0] * (b - a) + a) for gen, a, b in zip(gens, origin, through, strict=True)]
    work.spend(sum(10 * len(gap) * (1 + degree(gap)) ** 2 for gap, _ in facts))
    for distance, *_ in _completed([Fact(gap.compose(line), kind) for gap, kind in facts], [QQ.one], {}, work):
        yield [a + distance * (b - a) for a, b in zip(origin, through, strict=True)]


def _sign(number: Rational) -> int:
    return int(number > 0) - int(number < 0)


def _roots(poly: Poly, place: int, work: Work) -> list[float]:
    """The real parts of the roots of a polynomial in one variable."""
    work.spend(50 + degree(poly) ** 3 / 50)
    coefficients = np.zeros(degree(poly) + 1)
    for exponents, coefficient in poly.monic().items():
        coefficients[-1 - exponents[place]] = as_float(coefficient)
    return [root for root in np.roots(coefficients).real.tolist() if abs(root) < 1e300]


def _rational_roots(poly: Poly, place: int, work: Work) -> list[Rational]:
    linear = [poly]
    if degree(poly) > 1:
        work.spend(100 * degree(poly) * bulk(poly.values()) + degree(poly) ** 4)
        line = poly.ring.clone(symbols=poly.ring.symbols[:1])
        alone = line.dtype({(exponents[place],): coefficient for exponents, coefficient in poly.items()})
        linear = [factor for factor, _ in alone.factor_list()[1] if degree(factor) == 1]
    return [-factor.const() / factor.LC for factor in linear]


def _around_roots(facts: Sequence[Fact], place: int, work: Work) -> list[Rational]:
    """A simple value in each stretch between the roots, and then the roots, if they are simple."""
    roots = sorted({root for gap, _ in facts for root in _roots(gap, place, work)}) or [0]
    values = []
    for low, high in pairwise([roots[0] - 2 - abs(roots[0]), *roots, roots[-1] + 2 + abs(roots[-1])]):
        tries = (simple_fraction((low + high) / 2, largest) for largest in (*DENOMINATORS, 10**15))
        values += [next((value for value in tries if low < as_float(value) < high), QQ.zero)]
    return [*values, *(simple_fraction(root, largest) for root in roots for largest in (100, 10**6))]


def _optima(facts: Sequence[Fact], ring: Any, work: Work) -> Iterator[list[float]]:
    """Points that locally maximise the margin by which the inequalities hold, from seeded starts of several sizes."""
    from scipy.optimize import minimize

    rng = Random(0)
    equations = [gap for gap, kind in facts if kind == "=" and gap][: ring.ngens]  # SLSQP takes no more
    inequalities = [Fact(gap, kind) for gap, kind in facts if ">" in kind and gap]
    # Otherwise the optimiser would slide to the origin, where every polynomial is 0.
    if all(is_homogeneous(gap) for gap, _ in facts):
        equations.append(sum(gen**2 for gen in ring.gens) - ring.ngens)
    # The last unknown is the margin by which the inequalities hold. Every other start asks it only of strict ones.
    downhill = np.r_[np.zeros(ring.ngens), -1]
    for start in range(STARTS):
        work.spend(3000 + sum(len(gap) for gap, _ in facts) * ring.ngens**2 * 4)
        margins = [float(kind == ">" or start % 2 == 0) for _, kind in inequalities]
        constraints = [_constraint("eq", equations, [0.0] * len(equations))] if equations else []
        constraints += [_constraint("ineq", [gap for gap, _ in inequalities], margins)] if inequalities else []
        size = (1, 1, 3, 30)[start // 2 % 4]
        first = np.array([*(rng.uniform(-size * (start % 3 > 0), size) for _ in ring.gens), -1])
        found = minimize(
            lambda x: -x[-1],
            first,
            jac=lambda x: downhill,
            method="SLSQP",
            bounds=[(-1e6, 1e6)] * ring.ngens + [(None, 1)],
            constraints=constraints,
            options={"maxiter": 80, "ftol": 1e-15},
        )
        if np.isfinite(found.x).all() and found.x[-1] > -1e-9:
            yield found.x[:-1].tolist()


def _constraint(kind: str, polys: Sequence[Poly], margins: Sequence[float]) -> dict[str, Any]:
    """A constraint for SciPy: each polynomial, scaled to coefficients of at most 1, minus a multiple of the margin."""
    scaled = [poly.quo_ground(max(map(abs, poly.values()))) for poly in polys]
    monomials = sorted({exponents for poly in polys for exponents in poly})
    table = np.array([[as_float(poly.get(exponents, QQ.zero)) for exponents in monomials] for poly in scaled])
    powers, slopes = np.array(monomials), np.array(margins)
    lowered = np.maximum(powers - np.eye(powers.shape[1], dtype=int)[:, None], 0)  # by variable, then by monomial

    def values(x: Floats) -> Floats:
        gaps: Floats = table @ (x[:-1] ** powers).prod(axis=1) - slopes * x[-1]
        return gaps

    def jacobian(x: Floats) -> Floats:
        # As one expression, this has more combinations of NumPy's overloads than mypy can try.
        lowered_terms: Floats = (x[:-1] ** lowered).prod(axis=2)
        derivatives: Floats = table @ (powers * lowered_terms.T)
        return np.column_stack([derivatives, -slopes])

    return {"type": kind, "fun": values, "jac": jacobian}
