import json
from itertools import islice
from pathlib import Path
from random import Random

import pytest
import torch
from msgspec.structs import replace
from safetensors.torch import save_file

from polyagent import checkpoints
from polyagent.agent.model.batches import Batch, pack
from polyagent.agent.recipes.checkpoint import load_checkpoint, save_checkpoint
from polyagent.agent.recipes.choices import RecipeChoice
from polyagent.agent.recipes.recipe import load_recipe
from polyagent.agent.training import examples, run
from polyagent.agent.training.files import metrics_path, resume_path
from polyagent.agent.training.jobs import Job
from polyagent.agent.training.run import Run
from polyagent.agent.training.scoring import hardest
from polyagent.env.problems.sampler import Split, split_of
from polyagent.env.settings import SettingsError
from polyagent.env.teacher import expand
from polyagent.verifier.expression import variables_of

CPU = torch.device("cpu")
TINY = """
tokens = 30000
batch_tokens = 512
learning_rate = 0.02
screening = 2
screening_from = 0.2
model = { width = 32, layers = 1 }
layout = { arithmetic = "own", monomials = "dense" }
problems = { source = "paper", configs = ["small-coeff"], variables = 1 }
"""


@pytest.fixture
def tiny(tmp_path):
    (tmp_path / "tiny.toml").write_text(TINY)
    return tmp_path / "tiny.toml"


def log_of(out):
    return [json.loads(line) for line in metrics_path(out).read_text().splitlines()]


def test_the_command_trains_a_checkpoint_that_proves_and_is_not_overwritten(cli, tiny, tmp_path):
    out = tmp_path / "new" / "model.safetensors"
    assert cli("train", "--recipe", tiny, "--out", out, "--seed", 3, "--device", "cpu").status == 0
    _, metadata = load_checkpoint(out)
    assert metadata.recipe == load_recipe(tiny) and metadata.seed == 3 and not resume_path(out).exists()
    assert 30000 <= metadata.tokens == log_of(out)[-1]["tokens"] < 30512 and 0 < metadata.examples < metadata.tokens
    assert cli("prove", "x+x", "--checkpoint", out).status == 0
    saved = out.read_bytes()
    for extra, message in (([], "--overwrite"), (["--resume"], "is finished")):
        status, _, err = cli("train", "--recipe", tiny, "--out", out, *extra)
        assert status == 2 and message in err and out.read_bytes() == saved


def test_an_interrupted_run_goes_on_with_its_weights_and_optimiser(cli, tiny, tmp_path, monkeypatch):
    monkeypatch.setattr(run, "POINT_SECONDS", 0)
    out = tmp_path / "model.safetensors"
    first = Run.start(load_recipe(tiny), out, CPU)
    list(islice(first.train(workers=0), 20))
    second = Run.resume(out, CPU)
    assert second.metadata == first.metadata and first.metadata.steps == 20
    for was, now in (
        (first.model.state_dict(), second.model.state_dict()),
        (first.optimiser.state(), second.optimiser.state()),
    ):
        assert was.keys() == now.keys() and all(torch.equal(was[name], now[name]) for name in was)
    assert "--resume" in cli("train", "--recipe", tiny, "--out", out).err
    assert "another recipe" in cli("train", "--recipe", "general", "--out", out, "--resume").err
    assert cli("train", "--out", out, "--resume", "--tokens", 35000, "--workers", 0, "--device", "cpu").status == 0
    assert load_checkpoint(out)[1].tokens >= 35000
    log = log_of(out)
    assert [entry["steps"] for entry in log] == list(range(1, len(log) + 1)) and log[-1]["screened_tokens"] > 0
    assert sum(entry["loss"] for entry in log[-10:]) < 0.8 * sum(entry["loss"] for entry in log[:10])


def test_the_seed_decides_the_weights(tiny, tmp_path):
    def weights(seed):
        started = Run.start(replace(load_recipe(tiny), tokens=3000), tmp_path / "model", CPU, seed)
        list(started.train(workers=0))
        return started.model.head

    assert torch.equal(weights(1), weights(1)) and not torch.equal(weights(1), weights(2))


def test_a_budget_in_minutes_on_another_configuration_from_a_checkpoint(cli, tmp_path, tiny):
    out = tmp_path / "large.safetensors"
    options = ["--recipe", "small-coeff", "--config", "large-coeff", "--variables", 2, "--workers", 0, "--out", out]
    assert cli("train", *options, "--init", "general").status == 2
    assert cli("train", *options, "--init", "small-coeff", "--minutes", 0.01).status == 0
    trained_on = load_checkpoint(out)[1].trained_on
    assert [(p.configs[0].name, p.variables) for p in trained_on] == [("small-coeff", 1), ("large-coeff", 2)]


@pytest.mark.parametrize("name", [path.stem for path in Path(checkpoints.__file__).parent.glob("*.safetensors")])
def test_init_needs_no_other_option(name, tmp_path):
    parent = load_checkpoint(name)[1].recipe
    recipe = Run.start(RecipeChoice(init=name).recipe, tmp_path / "out", CPU, init=name).metadata.recipe
    assert (recipe.model, recipe.whole_state, recipe.problems) == (parent.model, parent.whole_state, parent.problems)


def test_a_larger_recipe_starts_with_the_outputs_of_the_smaller_checkpoint(tmp_path):
    small, metadata = load_checkpoint("small-coeff")
    lot = list(islice(examples.training_examples(metadata.recipe, Random(0)), 8))
    batch = Batch.on(CPU, pack(lot, 512)[0])
    batch = batch._replace(tokens=batch.tokens.roll(1, 1))  # nonsense, so that the losses are far from zero

    def started(**size):
        recipe = replace(metadata.recipe, model=replace(metadata.recipe.model, **size))
        return Run.start(recipe, tmp_path / "out", CPU, init="small-coeff").model

    grown = started(width=160, layers=5)
    assert grown.embedding.shape[1] == 160 and len(grown.blocks) == 5
    assert torch.allclose(batch.losses(grown), batch.losses(small), atol=1e-2) and batch.losses(small).max() > 1
    with pytest.raises(SettingsError, match="larger model"):
        started(width=160, layers=2)


def test_two_variable_training_sees_no_held_out_endpoint_and_no_one_variable_problem():
    recipe, rng = load_recipe("two-variable"), Random(0)
    for endpoint in (expand(recipe.problems.for_training(rng)) for _ in range(300)):
        assert split_of(endpoint) is Split.TRAIN and variables_of(endpoint) == ("x1", "x2")


def test_screening_keeps_what_the_model_gets_wrong():
    model, metadata = load_checkpoint("general")
    lot = list(dict.fromkeys(islice(examples.training_examples(metadata.recipe, Random(0)), 60)))
    lot[7] = lot[7]._replace(target=lot[7].target[::-1])
    kept = hardest(model, Job(lot, pack(lot, 1024)), 5)
    assert kept[0] == lot[7] and sum(e.size for e in kept[:-1]) < sum(e.size for e in lot) / 5


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("model = { width = 50 }", "multiple of 32"),
        ("layout = { arithmetic = 'mine' }", "'mine' - at `layout.arithmetic`"),
        ("layout = { arithmetic = 'own' }", "wide problems need"),
        ("problems = { source = 'paper', configs = ['huge'] }", "no configuration 'huge'"),
        ("epochs = 3", "unknown field `epochs`"),
        ("model = 3", "at `model`"),
    ],
)
def test_a_bad_recipe_names_its_fault(tmp_path, text, cause):
    (tmp_path / "bad.toml").write_text(text)
    with pytest.raises(SettingsError, match=cause):
        load_recipe(tmp_path / "bad.toml")


@pytest.mark.parametrize(
    "name", ["general", "two-variable", "small-coeff", "self-taught", "whole-state", "whole-state-1var"]
)
def test_a_shipped_checkpoint_has_its_recipe(name):
    assert load_checkpoint(name)[1].recipe == load_recipe(name)


def test_the_shipped_weights_stay_under_25_megabytes():
    assert 0 < sum(path.stat().st_size for path in checkpoints.FOLDER.glob("*.safetensors")) < 25e6


def test_loading_and_saving_again_gives_the_same_bytes(random_checkpoint, tmp_path):
    save_checkpoint(tmp_path / "copy", *load_checkpoint(random_checkpoint))
    assert (tmp_path / "copy").read_bytes() == random_checkpoint.read_bytes()


def test_a_truncated_foreign_or_newer_checkpoint_is_named(tmp_path, random_checkpoint, monkeypatch):
    (tmp_path / "cut").write_bytes(random_checkpoint.read_bytes()[:5000])
    save_file({"weight": torch.zeros(1)}, tmp_path / "foreign")
    for name in ("cut", "foreign"):
        with pytest.raises(SettingsError, match="not a polyagent checkpoint"):
            load_checkpoint(tmp_path / name)
    monkeypatch.setattr("polyagent.agent.recipes.metadata.FORMAT_VERSION", 0)
    with pytest.raises(SettingsError, match="format version 3"):
        load_checkpoint(random_checkpoint)
