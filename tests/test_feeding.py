"""How examples reach the trainer: packing, repeats and the weight of endpoints."""

from collections import Counter
from itertools import islice
from random import Random

import pytest
import torch
from msgspec.structs import replace

from polyagent.agent.model.batches import contents, pack
from polyagent.agent.model.size import ModelSize
from polyagent.agent.model.tokens import Example
from polyagent.agent.paper.layouts import WholeState
from polyagent.agent.recipes.recipe import load_recipe
from polyagent.agent.training import jobs
from polyagent.agent.training.examples import training_examples
from polyagent.agent.training.run import Run
from polyagent.verifier.reading import read

ENDPOINT = WholeState(variant="endpoint")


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


def test_a_repeat_comes_long_after_the_first_time():
    order = list(jobs.repeated(iter(range(200)), 3))
    assert list(dict.fromkeys(order)) == list(range(200)) and all(order.count(job) == 3 for job in range(100))
    first = order.index(50)
    assert order.index(50, first + 1) - first > jobs.JOBS_BETWEEN_REPEATS
    assert list(jobs.repeated(iter(range(200)), 1)) == list(range(200))


def test_a_run_with_repeats_draws_fewer_jobs_for_its_budget(tmp_path, monkeypatch):
    monkeypatch.setattr(jobs, "BATCHES_PER_JOB", 2)
    monkeypatch.setattr(jobs, "JOBS_BETWEEN_REPEATS", 1)
    recipe = replace(load_recipe("small-coeff"), model=ModelSize(32, 1), batch_tokens=256, tokens=8000)

    def jobs_drawn(repeats):
        run = Run.start(replace(recipe, repeats=repeats), tmp_path / "model", torch.device("cpu"))
        list(run.train(workers=0))
        return run.metadata.jobs

    assert jobs_drawn(2) == pytest.approx(jobs_drawn(1) / 2, abs=1.5)


def test_endpoint_weight_decides_the_share_of_endpoints():
    recipe = replace(load_recipe("whole-state-start"), whole_state=(WholeState(), ENDPOINT))

    def odds(weight):
        examples = islice(training_examples(replace(recipe, endpoint_weight=weight), Random(0)), 800)
        counts = Counter(example.source[0] == ENDPOINT.format.spelling.task for example in examples)
        return counts[True] / counts[False]

    assert 3 < odds(4) / odds(1) < 5.5


def test_an_endpoint_with_more_like_terms_is_kept_more_often():
    format = ENDPOINT.format
    problems = "(x1)*(x2)+(2)", "(x1+1)*(x1+2)+(3)", "(x1+1)*(x1+2)*(x1+3)+(x1+1)*(x1+4)"
    none, two, eight = (format.worth(format.moves(read(problem))[0]) for problem in problems)
    assert 0 < none < two < eight
