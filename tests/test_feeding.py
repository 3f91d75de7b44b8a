"""How examples reach the trainer: in jobs, packed into batches."""

from random import Random

import pytest
from msgspec.structs import replace

from polyagent.agent.model.batches import contents, pack
from polyagent.agent.model.tokens import Example
from polyagent.agent.recipes.recipe import load_recipe
from polyagent.agent.training import jobs


@pytest.mark.parametrize("seed", range(5))
def test_packing_keeps_every_example_and_leaves_one_batch_part_filled_at_most(seed):
    rng = Random(seed)
    sizes = [min(1500, 8 + int(rng.expovariate(1 / 70))) for _ in range(400)] + [700, 1500]
    examples = [Example((5,) * (size // 2), (6,) * (size - size // 2 + 1)) for size in sizes]
    batches = pack(examples, 2048)
    tokens, counts = zip(*map(contents, batches), strict=True)
    assert (sum(tokens), sum(counts)) == (sum(sizes), len(sizes))
    assert sum(not batch[3].any(axis=1).all() for batch in batches) <= 1
    assert len({batch.shape for batch in batches}) == len({batch.shape[2] for batch in batches}) > 3


def test_a_budget_in_time_starts_with_small_jobs_that_grow_to_the_usual_size(monkeypatch):
    monkeypatch.setattr(jobs, "BATCHES_PER_JOB", 8)
    recipe = replace(load_recipe("small-coeff"), batch_tokens=256, screening=2)

    def batches_worth(number, is_timed):
        _, job = next(jobs.jobs(recipe, "test", number, 0, is_timed))
        return sum(example.size for example in job.examples) // 256

    assert [batches_worth(number, True) for number in (0, 10, 15, 100_000)] == [2, 5, 8, 8]
    assert batches_worth(0, False) == 8
