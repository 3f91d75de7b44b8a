"""Learning from the verifier alone."""

import json
from itertools import islice

import pytest

import polyagent
from polyagent.agent.recipes.choices import RecipeChoice
from polyagent.agent.recipes.recipe import load_recipe
from polyagent.agent.worked import lessons
from polyagent.env import teacher
from polyagent.env.problems.families import load_family
from polyagent.env.problems.sampler import Split
from polyagent.verifier.goals import EXPANDED
from polyagent.verifier.reading import read


@pytest.fixture
def no_teacher(monkeypatch):
    def refuse(*_, **__):
        raise AssertionError("the teacher was asked")

    for name in ("next_step", "rewrite", "solve", "divisor_of", "distribute", "collect", "multiply_monomials"):
        monkeypatch.setattr(teacher, name, refuse)
    for name in ("example", "right_answer", "calls_in_proof"):
        monkeypatch.setattr(f"polyagent.agent.worked.format.{name}", refuse, raising=False)
    monkeypatch.setattr("polyagent.agent.factoring.format._known_splits", refuse)


def recipe_file(tmp_path, name, problems):
    shape = load_recipe(name).model.width, load_recipe(name).model.layers
    layout = 'layout = { arithmetic = "own", monomials = "dense" }' * (name == "small-coeff")
    (path := tmp_path / "own.toml").write_text(
        f"batch_tokens = 256\nmodel = {{ width = {shape[0]}, layers = {shape[1]} }}\n{layout}\n"
        f"exploring = {{ problems = 6, batches = 2 }}\nproblems = {problems}"
    )
    return path


@pytest.mark.parametrize("name", ["small-coeff", "factoring"])
def test_it_trains_and_resumes_with_the_teacher_disabled(cli, tmp_path, monkeypatch, no_teacher, name):
    (tmp_path / "mine.txt").write_text("x^2 - 1\n6x^2 + 5x - 6\n")
    monkeypatch.setattr("polyagent.env.problems.sources.expand", lambda problem: problem.terms)
    problems = '{ source = "paper", configs = ["medium-coeff"], variables = 1 }'
    recipe = recipe_file(
        tmp_path, name, '{ source = "factoring-file", file = "mine.txt" }' if name == "factoring" else problems
    )
    out = tmp_path / "taught.safetensors"
    options = ["train", "--recipe", recipe, "--init", name, "--learn-from", "verifier", "--tokens", 1500, "--out", out]
    with monkeypatch.context() as interrupted:
        interrupted.setattr("polyagent.display.training.note", lambda status: _interrupt_after(status, 0.4))
        assert cli(*options).status == 130
    assert cli(*options, "--resume").status == 0 and (tmp_path / "taught.learning.png").stat().st_size
    log = map(json.loads, (tmp_path / "taught.metrics.jsonl").read_text().splitlines())
    rounds = [entry for line in log for entry in line["rounds"]]
    assert len(rounds) > 2 and all(entry["accepted"] for entry in rounds)
    assert polyagent.load_policy(out).metadata.recipe.learn_from == "verifier"


def _interrupt_after(status, share):
    if status.progress > share:
        raise KeyboardInterrupt
    return ""


def test_what_the_kernel_lets_through_is_what_the_teacher_would_have_written():
    policy = polyagent.load_policy("small-coeff")
    layout = policy.metadata.recipe.layout
    starts = list(islice(load_family("medium-coeff", EXPANDED).problems(Split.VALIDATION, 0), 25))
    taught = dict(lessons.example(call, layout) for start in starts for call in lessons.calls_in_proof(start, layout))
    known = [found for found in policy.format.explore(starts, policy.network.decode) if found.example.source in taught]
    assert all(target == taught[source] for (source, target), _ in known)
    assert len(known) > 100 and any(found.was_hard for found in known)


def test_search_finds_divisors_that_greedy_decoding_misses():
    policy = polyagent.load_policy("factoring")
    starts = [read("x^2 + 1"), *islice(load_family("hard", policy.goal).problems(Split.VALIDATION, 0), 10)]
    assert {found.was_hard for found in policy.format.explore(starts, policy.network.decode)} == {True, False}


def test_the_documented_command_asks_for_the_shipped_recipe():
    choice = RecipeChoice(configs=["large-coeff"], variables=1, learn_from="verifier", init="small-coeff")
    assert choice.recipe == load_recipe("self-taught")
    assert (
        RecipeChoice(configs=["hard"], learn_from="verifier", init="factoring").recipe.problems.source
        == "factoring-hard"
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "--init"),
        (["--init", "whole-state"], "worked steps or factoring"),
        (["--curriculum", "C"], "no curriculum"),
    ],
)
def test_what_it_cannot_do_is_named(cli, tmp_path, options, message):
    status, _, err = cli("train", "--learn-from", "verifier", "--out", tmp_path / "x.safetensors", *options)
    assert status == 2 and message in err
