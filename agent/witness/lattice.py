"""From floating point back to small exact numbers."""

from fractions import Fraction

import numpy as np
from sympy import QQ

from polyagent.agent.witness.polynomials import Floats, Rational
from polyagent.agent.witness.work import Work


def simple_fraction(value: float, largest_denominator: int = 100_000) -> Rational:
    return QQ(*Fraction(value).limit_denominator(largest_denominator).as_integer_ratio())


def null_vectors(matrix: Floats) -> list[dict[int, Rational]]:
    """A sparse, exact basis of the null space of a matrix whose entries are simple fractions with rounding errors."""
    rows, pivots, vectors = matrix.copy(), dict[int, int](), []
    for column in range(rows.shape[1]):
        sizes = abs(rows[:, column])
        sizes[list(pivots)] = 0
        if sizes.max(initial=0) < 1e-9:
            others = {pivot: simple_fraction(-rows[row, column]) for row, pivot in pivots.items()}
            vectors.append({column: QQ.one} | {place: entry for place, entry in others.items() if entry})
            continue
        row = int(sizes.argmax())
        scaled = rows[row] / rows[row, column]
        rows -= np.outer(rows[:, column], scaled)
        rows[row], pivots[row] = scaled, column
    return vectors


def short_vectors(lengths: Floats, work: Work) -> Floats:
    """A basis of the integer vectors, as columns v for which `lengths @ v` is short. This is the LLL algorithm."""
    count, k = len(lengths), 1
    # The rows of `upper` are kept triangular, and those below them say how each column was made.
    both = np.vstack([np.linalg.qr(lengths, mode="r"), np.eye(count)])
    upper = both[:count]
    while k < count:
        work.spend(8 + k)
        for j in reversed(range(k)):
            if multiple := round(upper[j, k] / upper[j, j]):
                both[:, k] -= multiple * both[:, j]
        a, b = upper[k - 1, k], upper[k, k]
        if a * a + b * b >= 0.9 * upper[k - 1, k - 1] ** 2:
            k += 1
            continue
        both[:, [k - 1, k]] = both[:, [k, k - 1]]
        upper[k - 1 : k + 1] = np.array([[a, b], [-b, a]]) / np.hypot(a, b) @ upper[k - 1 : k + 1]
        k = max(k - 1, 1)
    return both[count:]
