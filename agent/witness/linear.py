"""Linear equations between polynomials: solved exactly, or with weights that are not negative by a linear program."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from sympy import QQ

from polyagent.agent.witness.polynomials import Rational, as_float, bulk
from polyagent.agent.witness.work import Work

Column = Mapping[Any, Rational]  # a coefficient for each of some rows, which are mostly monomials
Row = dict[int, Rational]
Solution = Callable[[Sequence[Rational]], list[Rational]]  # keeps the free unknowns as given, and solves for the rest

ANCHOR = "anchor"  # the extra row that adds up the weights of the summands which cannot be 0
# What a witness must add up to: every term cancels, and some summand that cannot be 0 is used.
UNIT: Column = {ANCHOR: QQ.one}


def _rows(columns: Sequence[Column]) -> list[Row]:
    rows: dict[object, Row] = {}
    for place, column in enumerate(columns):
        for name, coefficient in column.items():
            rows.setdefault(name, {})[place] = coefficient
    return list(rows.values())


def solved(columns: Sequence[Column], target: Column, work: Work) -> Solution | None:
    """The weights with which the columns add up to the target, by elimination. It solves for the earliest columns."""
    pivots: dict[int, Row] = {}
    for row in sorted(_rows([*columns, target]), key=len):
        while row and (first := min(row)) in pivots:
            scale = row[first]
            work.spend(len(row) / 20 + len(pivots[first]) * (1 + bulk([scale])))
            for place, coefficient in pivots[first].items():
                if rest := row.pop(place, QQ.zero) - scale * coefficient:
                    row[place] = rest
        if row:
            work.spend(bulk(row.values()))
            pivots[first] = {place: coefficient / row[first] for place, coefficient in row.items()}

    def solution(free: Sequence[Rational]) -> list[Rational]:
        weights = [*free, -QQ.one]
        for first, row in sorted(pivots.items(), reverse=True):
            work.spend(2 * bulk(row.values()))
            weights[first] = -sum((c * weights[p] for p, c in row.items() if p != first and weights[p]), QQ.zero)
        return weights[:-1]

    return None if len(columns) in pivots else solution


def in_floats(columns: Sequence[Column]) -> tuple[Any, Any]:
    """A sparse matrix and a right side which say that the columns add up to UNIT. Each row's largest entry is 1."""
    from scipy.sparse import csr_matrix

    rows = _rows([*columns, UNIT])
    values = [np.array([as_float(c) for c in row.values()]) for row in rows]
    entries = np.concatenate([row / (abs(row).max() or 1) for row in values])
    places, starts = np.array([p for row in rows for p in row]), np.cumsum([0, *map(len, rows)])
    whole = csr_matrix((entries, places, starts), (len(rows), len(columns) + 1)).tocsc()
    return whole[:, :-1], whole[:, -1].toarray().ravel()


def cheapest(columns: Sequence[Column], costs: Sequence[float], work: Work) -> dict[int, Rational] | None:
    """Exact positive weights for a few of the columns, with which they add up to UNIT."""
    from scipy.optimize import LinearConstraint, milp

    if not any(ANCHOR in column for column in columns):
        return None
    work.spend(1000 + 2 * sum(map(len, columns)))
    matrix, right = in_floats(columns)
    work.spend(matrix.nnz * len(right) / 100)
    # The solver takes a tiny entry for 0, so a column of only such entries is magnified.
    largest = abs(matrix).max(axis=0).toarray().ravel()
    matrix.data /= np.repeat(np.where((largest > 0) & (largest < 1e-6), largest, 1), np.diff(matrix.indptr))
    # With no whole unknowns, milp is linprog without the checks that take most of the time on a small problem.
    found = milp(costs, constraints=LinearConstraint(matrix, right, right), options={"presolve": False})
    if found.x is None:
        return None
    # The answer is a vertex, so the columns that it uses determine their own weights.
    used = [int(place) for place in np.argsort(-found.x, kind="stable") if found.x[place] > 0]
    solution = solved([columns[place] for place in used], UNIT, work)
    weights = dict(zip(used, solution([QQ.zero] * len(used)), strict=True)) if solution else {}
    return {place: w for place, w in sorted(weights.items()) if w} if weights and min(weights.values()) >= 0 else None
