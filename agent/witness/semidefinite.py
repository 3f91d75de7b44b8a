"""Sums of any squares, by a semidefinite program whose answer is rounded and then made exact.

The rounding is that of Peyrl and Parrilo (2008). It needs room around the answer, which a tight inequality does not
leave. So each block is cut down to the polynomials that the answer really uses, and the program is solved again.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from sympy import QQ

from polyagent.agent.witness.cone import Block, Cone, Square, Weighted
from polyagent.agent.witness.lattice import short_vectors
from polyagent.agent.witness.linear import UNIT, Column, in_floats, solved
from polyagent.agent.witness.polynomials import Floats, Rational, bulk
from polyagent.agent.witness.work import Work

MOST_CUTS = 6
FEW_ENTRIES = 24  # with so few, as in a quadratic, the equations may fix the matrix, and rounding then needs no room
GRIDS = (1, 2, 6, 24, 120, 2520, 10**5, 10**7, 10**10)  # the coarser, the shorter the witness's numbers


def sum_of_squares(cone: Cone, blocks: list[Block]) -> Weighted | None:
    for _ in range(MOST_CUTS):
        if not any(block.is_anchor for block in blocks):
            return None
        cone.work.spend(1000 + sum(len(block.basis) ** 6 / 3000 + len(block.basis) ** 4 / 6 for block in blocks))
        columns = [
            cone.column(product, basis[i], basis[j] * (1 + (i != j)), is_anchor)
            for product, basis, is_anchor in blocks
            for i, j in _triangle(len(basis))
        ]
        if (entries := _approximate(columns, blocks, cone.work)) is None:
            return None
        grams = [np.array(gram) for gram in _matrices(entries.tolist(), blocks)]
        spectrum = np.concatenate([np.linalg.eigvalsh(gram) for gram in grams])
        is_promising = spectrum.min() > 1e-9 * spectrum.max() or len(columns) <= FEW_ENTRIES
        if is_promising and (found := _rounded(entries, columns, blocks, cone.work)):
            return found
        blocks = _cut(blocks, grams, spectrum, cone.work)
    return None


def _triangle(size: int) -> list[tuple[int, int]]:
    """The upper triangle by columns, which is how Clarabel lists a symmetric matrix."""
    return [(i, j) for j in range(size) for i in range(j + 1)]


def _matrices(entries: Sequence[Any], blocks: list[Block]) -> Iterator[list[list[Any]]]:
    remaining = iter(entries)
    for size in (len(block.basis) for block in blocks):
        upper = {place: next(remaining) for place in _triangle(size)}
        yield [[upper[min(i, j), max(i, j)] for j in range(size)] for i in range(size)]


def _approximate(columns: list[Column], blocks: list[Block], work: Work) -> Floats | None:
    """A solution of the semidefinite program in floating point.

    With nothing to minimise, an interior-point method ends in the middle of the solutions, which leaves room to round.
    """
    import clarabel
    from scipy import sparse

    matrix, right = in_floats(columns)
    work.spend(len(right) ** 3 / 1000 + len(right) * len(columns) / 4)
    rows = _independent_rows(matrix)
    sizes, count = [len(block.basis) for block in blocks], len(columns)
    scales = sparse.diags([-1 if i == j else -(2**0.5) for size in sizes for i, j in _triangle(size)], dtype=float)
    cones = [clarabel.PSDTriangleConeT(size) if size > 1 else clarabel.NonnegativeConeT(1) for size in sizes]
    settings = clarabel.DefaultSettings()
    settings.verbose, settings.max_threads, settings.max_iter = False, 1, 50
    settings.tol_feas = settings.tol_gap_abs = settings.tol_gap_rel = 1e-12
    constraints = sparse.vstack([matrix[rows], scales], "csc"), np.r_[right[rows], np.zeros(count)]
    objective = sparse.csc_matrix((count, count)), np.zeros(count)
    try:
        found = clarabel.DefaultSolver(
            *objective, *constraints, [clarabel.ZeroConeT(len(rows)), *cones], settings
        ).solve()
    except BaseException as error:  # a failed factorisation is a panic in Rust, whose class cannot be imported
        if type(error).__name__ != "PanicException":
            raise
        return None
    entries = np.array(found.x)
    return entries if "Infeasible" not in str(found.status) and abs(matrix @ entries - right).max() < 1e-4 else None


def _independent_rows(matrix: Any) -> list[int]:
    """The rows that do not follow from the others.

    Where every summand is 0 at some point, some equations are redundant, and Clarabel breaks down on those.
    """
    from scipy.linalg import qr

    upper, order = qr((matrix @ matrix.T).toarray(), mode="r", pivoting=True, check_finite=False)
    sizes = abs(upper.diagonal())
    return sorted(order[sizes > 1e-13 * sizes[0]].tolist())


def _rounded(entries: Floats, columns: list[Column], blocks: list[Block], work: Work) -> Weighted | None:
    solution = solved(columns, UNIT, work)
    for grid in GRIDS if solution else ():
        assert solution
        grams = _matrices(solution([QQ(round(entry * grid), grid) for entry in entries.tolist()]), blocks)
        found: Weighted = []
        for block, gram in zip(blocks, grams, strict=True):
            if (squares := _completed_squares(block, gram, work)) is None:
                break
            found += squares
        else:
            return found
    return None


def _completed_squares(block: Block, gram: list[list[Rational]], work: Work) -> Weighted | None:
    """The Gram matrix as a weighted sum of squares, or None if it is not positive semidefinite."""
    found: Weighted = []
    for i, row in enumerate(gram):
        if row[i] < 0 or (not row[i] and any(row[i:])):
            return None
        if row[i]:
            work.spend(2 * len(row[i:]) * bulk(row[i:]))
            ratios = [entry / row[i] for entry in row[i:]]
            base = sum(poly * ratio for poly, ratio in zip(block.basis[i:], ratios, strict=True))
            found.append((row[i], Square(block.product, base, block.is_anchor)))
            for below in gram[i + 1 :]:
                below[i:] = [entry - below[i] * ratio for entry, ratio in zip(below[i:], ratios, strict=True)]
    return found


def _cut(blocks: list[Block], grams: list[Floats], spectrum: Floats, work: Work) -> list[Block]:
    """The blocks over the whole combinations that have a real share in the answer. Empty if there is no clear cut.

    The square of a combination v can be taken out of a matrix G with a weight of up to 1 / (v G⁻¹ v). So the
    combinations that we want are the short vectors of the lattice in which that form measures length.
    """
    noise = max(1e-13 * spectrum.max(), -2 * spectrum.min())
    if (smallest := _after_widest_jump(np.maximum(spectrum, 1e-10 * spectrum.max()), 0)) is None:
        return []
    vectors, shares, spurious = [], [], 1e-10 * spectrum.max()
    for gram in grams:
        values, axes = np.linalg.eigh(gram)
        lengths = (axes / np.sqrt(values + noise)).T
        vectors.append(short_vectors(lengths, work))
        shares.append(1 / ((lengths @ vectors[-1]) ** 2).sum(axis=0))
        # A block has no more true combinations than its rank. Any others only come close to irrational ones.
        spurious = max(spurious, np.sort(shares[-1])[: (values < smallest / 2).sum()].max(initial=0))
    least = _after_widest_jump(np.concatenate([*shares, [spurious]]), spurious)
    kept = []
    for block, whole, share in zip(blocks, vectors, shares, strict=True) if least else ():
        if basis := [
            sum(p * int(n) for p, n in zip(block.basis, v, strict=True) if n) for v in whole.T[share >= least]
        ]:
            kept.append(block._replace(basis=basis) if len(block.basis) > 1 else block)
    return kept


def _after_widest_jump(sizes: Floats, floor: float) -> float | None:
    """The smallest size above the widest jump between the sorted sizes, or None if there is no clear jump."""
    ordered = np.sort(sizes[sizes >= floor])
    jumps = ordered[1:] / ordered[:-1]
    return float(ordered[jumps.argmax() + 1]) if jumps.max(initial=0) > 5 else None
