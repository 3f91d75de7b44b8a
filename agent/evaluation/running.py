"""Running a benchmark: its problems are drawn, cut into lots, and examined on as many cores as are asked for."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import islice
from math import ceil
from typing import NamedTuple

from polyagent.agent.evaluation.trials import Examiner, Record
from polyagent.env.problems.families import Family
from polyagent.env.problems.sampler import Split
from polyagent.env.processes import in_processes
from polyagent.verifier.expression import Expression

PROOFS_IN_A_LOT = 500
LEAST_IN_A_LOT = 25  # fewer would gain less from another process than they lose from smaller batches


class Sample(NamedTuple):
    """A number of problems from one family."""

    family: Family
    split: Split
    seed: int
    size: int
    beam_only: bool = False


def records_of(
    examiner: Examiner, samples: Sequence[Sample], workers: int, on_progress: Callable[[float, str], None]
) -> list[Record]:
    """Examine the policy on each sample. The records do not depend on the number of workers."""
    workers = max(1, min(workers, sum(sample.size for sample in samples) // LEAST_IN_A_LOT))
    lots: list[tuple[int, list[Expression]]] = []
    with in_processes(_drawn, samples, workers) as drawn:
        for place, problems in enumerate(drawn):
            size = min(PROOFS_IN_A_LOT, max(LEAST_IN_A_LOT, ceil(len(problems) * len(samples) / workers)))
            lots += [(place, problems[start : start + size]) for start in range(0, len(problems), size)]
    lots.reverse()  # the hardest cells are listed last, and should not be left for one core at the end
    tasks = [(problems, samples[place].beam_only) for place, problems in lots]
    parts: list[tuple[int, Record]] = []
    with in_processes(partial(_examined, examiner), tasks, workers) as examined:
        for place, _ in lots:
            on_progress(len(parts) / len(lots), samples[place].family.name)
            parts.append((place, next(examined)))
    records = [Record() for _ in samples]
    for place, part in reversed(parts):
        records[place].add(part)
    return records


def _drawn(sample: Sample) -> list[Expression]:
    return list(islice(sample.family.problems(sample.split, sample.seed), sample.size))


def _examined(examiner: Examiner, task: tuple[list[Expression], bool]) -> Record:
    return examiner.examine(*task)
