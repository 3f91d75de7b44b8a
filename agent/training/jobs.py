"""Making examples in worker processes, a job at a time."""

import multiprocessing
import os
import threading
from collections.abc import Iterator
from itertools import count
from random import Random
from typing import NamedTuple

from torch.utils.data import DataLoader, Dataset

from polyagent.agent.recipe import Recipe
from polyagent.agent.training.batches import Packed, pack
from polyagent.agent.training.examples import training_examples
from polyagent.agent.training.lessons import Example
from polyagent.env.settings import SettingsError

BATCHES_PER_JOB = 256  # enough that the last, part-filled batch of each row length matters little
MAX_JOB_TOKENS = 2**22


class Job(NamedTuple):
    examples: list[Example]
    batches: list[Packed]


class _Jobs(Dataset[Job | SettingsError]):
    """Job n depends only on the recipe, the seed and n, so any number of workers gives the same run."""

    def __init__(self, recipe: Recipe, seed: int) -> None:
        self.recipe, self.seed = recipe, seed

    def __getitem__(self, index: int) -> Job | SettingsError:
        recipe, examples = self.recipe, []
        room = min(BATCHES_PER_JOB * recipe.batch_tokens, MAX_JOB_TOKENS, recipe.tokens)
        try:
            for example in training_examples(recipe, Random(f"train {self.seed} {index}")):
                examples.append(example)
                if (room := room - example.size) <= 0:
                    break
        except SettingsError as error:
            return error  # raised here, it would reach the user wrapped in a worker's traceback
        return Job(examples, pack(examples, recipe.batch_tokens))


def _unchanged(job: object) -> object:
    return job


def _end_with_parent(worker: int) -> None:
    """A worker that is handing over a job would wait for ever on a trainer that was killed."""

    def watch() -> None:
        parent = multiprocessing.parent_process()
        assert parent is not None
        parent.join()
        os._exit(0)

    threading.Thread(target=watch, daemon=True).start()


def jobs(recipe: Recipe, seed: int, first: int, workers: int) -> Iterator[Job]:
    loader = DataLoader(
        _Jobs(recipe, seed),
        batch_size=None,
        sampler=count(first),
        collate_fn=_unchanged,
        num_workers=workers,
        worker_init_fn=_end_with_parent,
        multiprocessing_context="spawn" if workers else None,
    )
    for job in loader:
        if isinstance(job, SettingsError):
            raise job
        yield job
