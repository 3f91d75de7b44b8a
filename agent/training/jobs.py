"""Making examples in worker processes, a job at a time."""

from collections.abc import Iterator
from itertools import count
from math import log
from random import Random
from typing import NamedTuple

import torch
from torch.utils.data import DataLoader, Dataset

from polyagent.agent.model.batches import Packed
from polyagent.agent.model.tokens import Example
from polyagent.agent.recipes.recipe import Recipe
from polyagent.agent.training import ranks
from polyagent.agent.training.batching import batches_of, so_many_tokens
from polyagent.agent.training.examples import training_examples
from polyagent.env.processes import MOST_WORKERS, end_with_parent, usable_cpus
from polyagent.env.settings import SettingsError

BATCHES_PER_JOB = 256  # enough that the last, part-filled batch matters little
MAX_JOB_TOKENS = 2**20  # training has to wait for the first job
# A run with a budget in time cannot tell how many examples it will use, and it can only stop between jobs. So its jobs
# start small, and grow by a tenth each.
FIRST_TIMED_BATCHES = 2
GROWTH = 1.1


class Job(NamedTuple):
    examples: list[Example]
    batches: list[Packed]


class _Jobs(Dataset[Job | SettingsError]):
    """The numbered jobs of making examples.

    Job n depends only on the recipe, the name of the stream and n, so any number of workers gives the same run.
    """

    def __init__(self, recipe: Recipe, stream: str, is_timed: bool) -> None:
        self.recipe, self.stream, self.is_timed = recipe, stream, is_timed

    def __getitem__(self, index: int) -> Job | SettingsError:
        recipe = self.recipe
        room = min(BATCHES_PER_JOB * recipe.batch_tokens, MAX_JOB_TOKENS, recipe.tokens)
        if self.is_timed and index < log(BATCHES_PER_JOB / FIRST_TIMED_BATCHES, GROWTH):
            room = min(room, int(FIRST_TIMED_BATCHES * GROWTH**index) * recipe.batch_tokens)
        try:
            examples = so_many_tokens(room, training_examples(recipe, Random(f"{self.stream} {index}")))
        except SettingsError as error:
            return error  # raised here, it would reach the user wrapped in a worker's traceback
        return Job(examples, batches_of(examples, recipe))


def _unchanged(job: object) -> object:
    return job


def _start_worker(worker: int) -> None:
    end_with_parent()


def usual_workers(device: torch.device) -> int:
    """The default number of workers that make examples.

    One of this process's CPUs is kept for training. Training on a CPU is so slow that a single worker keeps up.
    """
    spare = usable_cpus() // ranks.on_this_machine() - 1
    return max(0, min(spare, 1 if device.type == "cpu" else MOST_WORKERS))


def jobs(recipe: Recipe, stream: str, first: int, workers: int, is_timed: bool = False) -> Iterator[tuple[int, Job]]:
    loader = DataLoader(
        _Jobs(recipe, stream, is_timed),
        batch_size=None,
        sampler=count(first),
        collate_fn=_unchanged,
        num_workers=workers,
        worker_init_fn=_start_worker,
        multiprocessing_context="spawn" if workers else None,
    )
    for number, job in enumerate(loader, first):
        if isinstance(job, SettingsError):
            raise job
        yield number, job
