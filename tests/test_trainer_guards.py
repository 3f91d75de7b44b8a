import json
import os
import re
from itertools import count, islice
from random import Random

import pytest
import torch
from msgspec.structs import replace

from polyagent.agent.recipes.checkpoint import load_checkpoint, save_checkpoint
from polyagent.agent.recipes.recipe import load_recipe
from polyagent.agent.training import jobs, ranks, validation
from polyagent.agent.training.files import metrics_path, resume_path, sole_writer
from polyagent.agent.training.muon import Muon
from polyagent.agent.training.run import Run
from polyagent.display.training import note
from polyagent.verifier.expression import Expression, names_in

CPU = torch.device("cpu")
TRAIN = ["train", "--recipe", "tiny.toml", "--workers", 0, "--device", "cpu", "--out", "model"]


@pytest.fixture(autouse=True)
def out(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "tiny.toml").write_text("tokens = 15000\nbatch_tokens = 256\nmodel = { width = 32, layers = 1 }")
    return tmp_path / "model"


@pytest.mark.parametrize("precision", [torch.float32, torch.bfloat16])
def test_muon_moves_weights_as_torchs_does(precision):
    generator = torch.Generator().manual_seed(0)
    ours, theirs = ([torch.ones(shape) for shape in ((48, 16), (16, 64), (16, 64))] for _ in range(2))
    optimisers = Muon(ours, 0.1, precision), torch.optim.Muon(theirs, lr=0.1, weight_decay=0.03)
    for _ in range(3):
        for own, other in zip(ours, theirs, strict=True):
            own.grad = other.grad = torch.randn(own.shape, generator=generator)
        for optimiser in optimisers:
            optimiser.step()
    assert all((own - other).norm() < 0.05 * (other - 1).norm() for own, other in zip(ours, theirs, strict=True))


@pytest.mark.parametrize("options", [[], ["--resume"], ["--overwrite"], ["--out", "model.safetensors"]])
def test_a_second_writer_is_refused_and_changes_nothing(cli, out, options):
    with sole_writer(out):
        list(islice(Run.start(load_recipe("tiny.toml"), out, CPU).train(0), 5))
        files = [path.read_bytes() for path in (resume_path(out), metrics_path(out))]
        status, _, err = cli(*TRAIN, *options)
    assert status == 2 and "another run is writing" in err
    assert files == [path.read_bytes() for path in (resume_path(out), metrics_path(out))]
    assert cli(*TRAIN, "--resume", "--tokens", 1500).status == 0


@pytest.mark.parametrize(
    ("device", "cpus", "processes", "workers"),
    [
        ("cpu", 1, 1, 0),
        ("cpu", 64, 1, 1),
        ("cuda", 4, 1, 3),
        ("cuda", 32, 8, 3),
        ("cuda", 256, 1, 16),
        ("cuda", 2, 4, 0),
    ],
)
def test_workers_follow_the_cpus_that_the_process_may_use(monkeypatch, device, cpus, processes, workers):
    monkeypatch.setattr(os, "process_cpu_count", lambda: cpus)
    monkeypatch.setattr(ranks, "size", lambda: 2 * processes)  # on two machines
    monkeypatch.setenv("LOCAL_WORLD_SIZE", str(processes))
    assert jobs.usual_workers(torch.device(device)) == workers


def test_compile_without_a_compiler_is_one_line_and_leaves_no_run(cli, out, monkeypatch):
    def compile_with_no_compiler(function):
        raise torch._inductor.exc.InvalidCxxCompiler

    monkeypatch.setattr(torch, "compile", compile_with_no_compiler)
    status, _, err = cli(*TRAIN, "--compile")
    assert status == 2 and err.count("\n") == 1 and "C++ compiler" in err and not resume_path(out).exists()


def test_weights_that_are_not_numbers_are_named(cli, out, random_checkpoint):
    model, metadata = load_checkpoint(random_checkpoint)
    model.head.data[3, 3] = torch.nan
    save_checkpoint(out, model, metadata)
    status, _, err = cli("prove", "x+x", "--checkpoint", out)
    assert status == 2 and err.count("\n") == 1 and "NaN" in err


def test_a_run_that_diverges_stops_and_keeps_its_last_sound_save(cli, out):
    with out.with_name("tiny.toml").open("a") as recipe:
        recipe.write("\nlearning_rate = 1e30")
    status, _, err = cli(*TRAIN)
    assert status == 2 and "diverged" in err and not out.exists()
    assert Run.resume(out, CPU).metadata.tokens < 15000


def test_a_short_run_logs_twenty_points_and_shows_loss_and_speed(out):
    statuses = list(Run.start(load_recipe("tiny.toml"), out, CPU).train(0))
    log = [json.loads(line) for line in metrics_path(out).read_text().splitlines()]
    assert len(log) >= 20 and log[0]["validation_proofs"] > 0
    assert re.fullmatch(r"loss \d\.\d+, [1-9][\d,]* tokens/s", note(statuses[0]))


def test_validation_keeps_to_a_tenth_of_the_time(monkeypatch):
    clock, spent = [0.0], count()

    def slowly(model, proofs):
        clock[0] += 1
        next(spent)
        return [True] * len(proofs)

    monkeypatch.setattr(validation, "process_time", lambda: clock[0])
    monkeypatch.setattr(validation, "proofs_are_right", slowly)
    held_out, scores = validation.Validation(load_recipe("small-coeff")), []
    for seconds in (10, 1, 70, 1000):
        clock[0] += seconds
        scores.append(held_out.score(None))
    assert [score.proofs for score in scores] == [12, 0, 24, 240] and next(spent) < clock[0] / 10
    assert [score.accuracy for score in scores] == [100, None, 100, 100]


def test_a_run_reports_no_accuracy_from_before_its_end(cli, out, monkeypatch):
    def score(self, model, is_last):
        return validation.Score(0, None) if is_last else validation.Score(12, 50.0)

    monkeypatch.setattr(validation.Validation, "score", score)
    status, printed, _ = cli(*TRAIN)
    assert status == 0 and "Trained on" in printed and "accuracy" not in printed


def test_separated_problems_have_one_variable_a_product_and_two_in_all():
    recipe, rng = load_recipe("two-variable"), Random(0)
    recipe = replace(recipe, problems=replace(recipe.problems, separated_share=1.0))
    for problem in (recipe.problems.for_training(rng) for _ in range(100)):
        assert max(len(names_in(Expression((product,)))) for product in problem.products) == 1
        assert names_in(problem) == {"x1", "x2"}
