import json
import os
import subprocess
import sys
from random import Random

import numpy as np
import pytest
import torch
from helpers import EXAMPLE

import polyagent
from polyagent.agent.paper import pieces
from polyagent.agent.paper.arithmetic import NumberLessons
from polyagent.agent.paper.attention import attention_map
from polyagent.agent.recipes.checkpoint import load_checkpoint
from polyagent.env.problems.numbers import DigitOrder, Numbers, Operation
from polyagent.env.problems.sampler import Split
from polyagent.env.problems.size import estimate
from polyagent.verifier.reading import read


def test_the_estimator_finds_a_known_size():
    first, second = np.random.default_rng(0).integers(0, 1_000_000, (2, 100_000)).astype(np.int64)
    assert estimate(first, second).size == pytest.approx(1_000_000, rel=0.03)
    assert estimate(first, first + np.int64(1_000_000)).size is None


def test_the_space_of_a_configuration_that_can_be_counted(cli, tmp_path):
    """Starts: two terms, each 1, 2, x or 2x. Endpoints: three constants, three multiples of x, and four mixed."""
    limits = (
        "products = 2\nfactors = 1\nleast_factors = 1\nfactor_terms = 1\nfactor_coefficient = 2\nproduct_degree = 1"
    )
    (tmp_path / "few.toml").write_text(limits)
    out = cli("experiment", "space", "--config", tmp_path / "few.toml", "--draws", 2000, "--workers", 2, "--json").out
    assert [(row["of"], row["estimate"]) for row in map(json.loads, out.splitlines())] == [
        ("starts", 16),
        ("endpoints", 10),
    ]


def test_numbers_in_either_order_and_splits_that_share_no_pair():
    numbers = Numbers(Operation.MULTIPLY, 2, DigitOrder.LOWEST_FIRST)
    rng, lessons = Random(0), NumberLessons(numbers)
    train, test = (
        {example for _ in range(2000) for example in lessons.examples(numbers.draw(split, rng))}
        for split in (Split.TRAIN, Split.TEST)
    )
    for source, target in test:
        a, b = pieces.decode(source[:-1])[::-1].split("*")
        assert int(a) * int(b) == int(pieces.decode(target[:-1])[::-1]) and len(a) == len(b) == 2
    assert not train & test


def test_the_arithmetic_experiment_learns_to_add(cli, tmp_path):
    (tmp_path / "tiny.toml").write_text("batch_tokens = 256\nlearning_rate = 0.02\nmodel = { width = 32, layers = 2 }")
    options = ["--operation", "add", "--digits", 2, "--recipe", tmp_path / "tiny.toml", "--tokens", 70_000, "--json"]
    row = json.loads(cli("experiment", "arithmetic", *options).out)
    assert row["accuracy"] > 4 and row["tokens"] >= 70_000  # always guessing the commonest sum gets 1
    assert "add, multiply" in cli("experiment", "arithmetic", "--operation", "divide").err


def test_attention_is_that_of_the_chosen_layer_and_head():
    policy, state = polyagent.load_policy("whole-state"), read(EXAMPLE)
    heads = [attention_map(policy.network, policy.format, state, 2, head).weights for head in range(1, 7)]
    layer = attention_map(policy.network, policy.format, state, 2)
    assert "".join(layer.outputs) == "(20*x^5+16*x^3)+(12*x)" and "".join(layer.inputs) == "(4*x^2)*(5*x^3+4*x)+(12*x)"
    assert np.allclose(np.mean(heads, 0), layer.weights, atol=1e-6) and not np.allclose(heads[0], heads[1], atol=0.1)
    assert np.shape(layer.weights) == (len(layer.outputs), len(layer.inputs)) and np.sum(layer.weights, 1).max() <= 1


def test_the_attention_command(cli, tmp_path):
    status, out, _ = cli("attention", EXAMPLE, "--layer", 3, "--head", 2, "--out", tmp_path / "map.svg")
    assert (
        status == 0 and "Layer 3, head 2" in out and "█" in out and "Input token" in (tmp_path / "map.svg").read_text()
    )
    for arguments, cause in [
        ([EXAMPLE, "--layer", 9], "layers 1 to 8"),
        (["x"], "normal form"),
        (["-x*(2)"], "positive"),
    ]:
        status, _, err = cli("attention", *arguments)
        assert status == 2 and cause in err


TWO_RANKS = """
import sys, torch
from pathlib import Path
from safetensors.torch import save_file
from polyagent.agent.training import run
from polyagent.cli import main

step = run.Run._step

def recording(self, packed):
    loss = step(self, packed)
    save_file({"batch": torch.from_numpy(packed), "head": self.model.head.detach()}, f"rank{run.ranks.rank()}")
    return loss

run.Run._step = recording
main()
"""


def test_two_processes_train_one_model_on_their_own_examples(tmp_path):
    from safetensors.torch import load_file

    (tmp_path / "ranks.py").write_text(TWO_RANKS)
    (tmp_path / "tiny.toml").write_text("tokens = 8000\nbatch_tokens = 512\nmodel = { width = 32, layers = 1 }")
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node", "2", "--local-addr", "127.0.0.1"]
    loopback = ["--rdzv-backend", "c10d", "--rdzv-endpoint", "127.0.0.1:0"]
    train = ["ranks.py", "train", "--recipe", "tiny.toml", "--out", "model", "--device", "cpu", "--workers", "0"]
    environment = os.environ | {"GLOO_SOCKET_IFNAME": "lo" if sys.platform == "linux" else "lo0"}
    done = subprocess.run([*torchrun, *loopback, *train], cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 0 and done.stdout.count("Trained on") == 1, done.stderr
    first, second = (load_file(tmp_path / f"rank{rank}") for rank in range(2))
    assert torch.equal(first["head"], second["head"]) and not torch.equal(first["batch"], second["batch"])
    metadata = load_checkpoint(tmp_path / "model")[1]
    assert metadata.tokens > 512 * metadata.steps and "2 processes" in metadata.hardware
