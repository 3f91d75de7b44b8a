"""How many different problems a configuration has, estimated as in the paper's Table 2.

Two sets are drawn, and the estimate is the product of their sizes, divided by the number of items that are in both.
"""

from collections.abc import Callable
from functools import partial
from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from polyagent.env.problems.configs import Config
from polyagent.env.problems.sampler import Sampler
from polyagent.env.processes import in_processes, workers_for

DRAWS_PER_LOT = 20_000

Hashes = NDArray[np.int64]  # eight bytes an item; two sets of 5M collide by accident about once in a million runs


class Estimate(NamedTuple):
    first: int  # the number of distinct items in each set
    second: int
    collisions: int

    @property
    def size(self) -> float | None:
        return self.first * self.second / self.collisions if self.collisions else None


class Space(NamedTuple):
    starts: Estimate
    endpoints: Estimate


def estimate(first: Hashes, second: Hashes) -> Estimate:
    first, second = _distinct(first), _distinct(second)
    return Estimate(len(first), len(second), len(np.intersect1d(first, second, assume_unique=True)))


def measure_space(
    config: Config, variables: int, draws: int, seed: int, workers: int | None, on_progress: Callable[[float], None]
) -> Space:
    """Estimate the numbers of problems and of endpoints, from two independent sets of `draws` draws.

    The result does not depend on the number of workers.
    """
    Sampler(config, variables, Random()).draw()  # bad settings fail here and not in a worker
    lots = [(half, start) for half in range(2) for start in range(0, draws, DRAWS_PER_LOT)]
    hashes = np.empty((2, draws, 2), np.int64)  # set, draw, start or endpoint
    with in_processes(partial(_lot, config, variables, draws, seed), lots, workers_for("cpu", workers)) as drawn:
        for done, ((half, start), lot) in enumerate(zip(lots, drawn, strict=True), 1):
            hashes[half, start : start + len(lot)] = lot
            on_progress(done / len(lots))
    return Space(*(estimate(*hashes[:, :, kind]) for kind in range(2)))


def _lot(config: Config, variables: int, draws: int, seed: int, lot: tuple[int, int]) -> Hashes:
    sampler = Sampler(config, variables, Random(f"space {seed} {lot}"))
    sketches = (sampler.sketch() for _ in range(min(DRAWS_PER_LOT, draws - lot[1])))
    # A tuple of integers has the same hash in every process, since Python only salts the hashes of text and bytes.
    return np.array([(hash(tuple(start)), hash(tuple(endpoint))) for start, endpoint in sketches], np.int64)


def _distinct(hashes: Hashes) -> Hashes:
    """The distinct hashes, found by sorting. np.unique would build a hash table several times the size of the array."""
    ordered = np.sort(hashes)
    return np.append(ordered[:1], ordered[1:][ordered[1:] != ordered[:-1]])
