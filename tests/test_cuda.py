"""A GPU must give what the CPU gives. These tests are skipped where there is none."""

from itertools import islice
from random import Random

import pytest
import torch
from msgspec.structs import replace

import polyagent
from polyagent.agent.model.batches import Batch, pack
from polyagent.agent.recipes.checkpoint import load_checkpoint
from polyagent.agent.recipes.recipe import load_recipe
from polyagent.agent.training import run
from polyagent.agent.training.examples import training_examples
from polyagent.agent.training.run import Run
from polyagent.verifier.reading import read

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")

CPU, CUDA = torch.device("cpu"), torch.device("cuda", 0)


@pytest.mark.parametrize("name", ["two-variable", "paper"])
def test_a_run_learns_and_resumes(name, tmp_path, monkeypatch):
    monkeypatch.setattr(run, "LEAST_POINTS", 4)
    recipe, out = replace(load_recipe(name), tokens=50_000, batch_tokens=1024), tmp_path / "model.safetensors"
    next(status for status in Run.start(recipe, out, CUDA).train(workers=0) if status.progress > 0.6)
    list(Run.resume(out, CUDA).train(workers=0))
    model, metadata = load_checkpoint(out)
    batch = Batch.on(CPU, pack(list(islice(training_examples(recipe, Random(1)), 40)), 1024)[0])
    assert metadata.hardware == torch.cuda.get_device_name() and metadata.tokens >= 50_000
    assert batch.losses(model).sum() < 0.9 * batch.losses(Run.start(recipe, out, CPU).model).sum()


@pytest.mark.parametrize("name", ["small-coeff", "whole-state"])
def test_beam_search_finds_the_cpus_steps(name):
    states = [read(text) for text in ("(3*x1+2)*(4*x1+1)+(2)", "(2*x1)*(4*x1^2+3*x1+1)")]
    on_cpu, on_gpu = (polyagent.load_policy(name, device=d).propose(states, 3) for d in ("cpu", "cuda"))
    for (expected, *_), (found, *_) in zip(on_cpu, on_gpu, strict=True):
        assert found.action == expected.action is not None
        assert found.log_probability == pytest.approx(expected.log_probability, abs=1e-3)
