"""Every family of problems serves `generate`, `evaluate`, `train` and the environment."""

import json
from fractions import Fraction
from itertools import islice, product

import gymnasium
import pytest
from helpers import TeacherPolicy

import polyagent
from polyagent.agent.recipes.choices import RecipeChoice
from polyagent.agent.training.examples import validation_proofs
from polyagent.env.problems import sampler
from polyagent.env.problems.families import load_family
from polyagent.env.problems.sampler import Split, split_of
from polyagent.env.problems.sources import Problems, Source
from polyagent.env.settings import SettingsError
from polyagent.env.teacher import expand
from polyagent.verifier.expression import Term
from polyagent.verifier.goals import EXPANDED
from polyagent.verifier.printer import show
from polyagent.verifier.reading import read

NAMES = ["easy", "school", "wide"]
SHEET = "# Week 3\n1. (x+2)(x−3)\n2. 4 - (a - b)²\n\n3. 7\n"


@pytest.fixture
def sheet(tmp_path):
    (path := tmp_path / "sheet.txt").write_text(SHEET, encoding="utf-16")
    return path


def generated(cli, *options):
    status, out, _ = cli("generate", *options)
    assert status == 0
    return [json.loads(line) for line in out.splitlines()]


@pytest.mark.parametrize("name", NAMES)
def test_splits_share_no_answer_and_problems_read_back(name):
    train, test = (
        list(islice(load_family(name, EXPANDED).problems(split, 0), 40)) for split in (Split.TRAIN, Split.TEST)
    )
    assert not set(map(expand, train)) & set(map(expand, test))
    assert all(read(show(problem)) == problem and not problem.is_normal for problem in train + test)


@pytest.mark.parametrize("name", NAMES)
def test_a_family_works_everywhere(cli, name):
    records = generated(cli, "--config", name, "--count", 5, "--split", "test")
    assert all(polyagent.reward(record["problem"], record["answer"]) for record in records)
    report = polyagent.evaluate(TeacherPolicy(), configs=[name], proofs=5, records=True)
    assert report.figures[0]["full_proof_accuracy"] == 100 and report.figures[0]["published"] is None
    assert {row["problem"] for row in report.records} == {record["problem"] for record in records}
    env = gymnasium.make("polyagent.env:polyagent/Rewrite-v0", config=name)
    assert env.reset(seed=1) == env.reset(seed=1) != env.reset(seed=2)
    assert all(validation_proofs(RecipeChoice(configs=[name]).recipe, 3))


def test_a_file_is_used_whole_and_in_order(cli, sheet):
    records = generated(cli, "--problems", sheet)
    assert [read(record["problem"]) for record in records] == [read("(x+2)(x-3)"), read("4 - (a-b)^2"), read("7")]
    (cell,) = map(json.loads, cli("evaluate", "--problems", sheet, "--json").out.splitlines())
    assert (cell["proofs"], cell["full_proof_accuracy"], cell["in_distribution"]) == (2, 100, None)
    env = gymnasium.make("polyagent.env:polyagent/Rewrite-v0", problems=sheet)
    assert {env.reset(seed=seed)[0] for seed in range(20)} == {record["problem"] for record in records}


def test_the_output_of_generate_is_a_file_of_problems(cli, tmp_path):
    (data := tmp_path / "data.jsonl").write_text(cli("generate", "--count", 3, "--notation", "prefix").out)
    again, first = generated(cli, "--problems", data), generated(cli, "--count", 3)
    assert [record["answer"] for record in again] == [record["answer"] for record in first]


def test_problems_to_factor_may_need_expanding_first():
    (cell,) = polyagent.evaluate(goal="factored", problems=["x^2 - 1", "x(x+5) + 6", "x^2 + 1"]).figures
    assert (cell["proofs"], cell["steps"], cell["full_proof_accuracy"], cell["search_accuracy"]) == (2, 2, 100, 100)


@pytest.mark.parametrize(("recipe", "text"), [("general", SHEET), ("factoring", "x^2 - 1\nx(x+5) + 6\n")])
def test_training_on_a_file(cli, tmp_path, recipe, text):
    (path := tmp_path / "mine.txt").write_text(text, encoding="utf-8")
    options = ["--problems", path, "--tokens", 300, "--workers", 0, "--out", f"{tmp_path}/"]
    assert cli("train", "--recipe", recipe, *options).status == 0
    assert polyagent.load_policy(tmp_path / f"{recipe}-mine.safetensors").metadata.recipe.problems.file == str(path)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x+x\n1/x", "line 2: not a polynomial"),
        ("x = x", "not an identity"),
        ("", "has no problem"),
        ('{"x": 1}', '"problem"'),
    ],
)
def test_a_bad_file_is_refused_whole(cli, tmp_path, text, message):
    (path := tmp_path / "bad.txt").write_text(text)
    for command in ("generate", "evaluate", "train"):
        status, out, err = cli(command, "--problems", path)
        assert status == 2 and not out and message in err


def test_a_split_does_not_depend_on_how_a_whole_number_is_held_or_on_what_ran_before():
    def splits(number):
        sampler._hashed_text.cache_clear()
        return [split_of((Term(number(n), (("x", 1),)),)) for n in range(1, 200)]

    assert splits(Fraction) == splits(int)
    answers = {split: set() for split in Split}
    for name, split in product(("school", "easy"), Split):
        answers[split] |= set(map(expand, islice(load_family(name, EXPANDED).problems(split, 0), 150)))
    assert sum(map(len, answers.values())) == len(set.union(*answers.values()))


def test_validation_takes_each_held_out_problem_of_a_file_once(cli, tmp_path):
    (data := tmp_path / "data.jsonl").write_text(cli("generate", "--config", "school", "--count", 200).out * 2)
    (finished := tmp_path / "finished.txt").write_text("\n".join(f"x + {n}" for n in range(1, 100)))
    held_out, none = (list(*Problems(Source.FILE, file=str(path)).for_validation()) for path in (data, finished))
    assert 4 < len(held_out) == len(set(held_out)) < 30 and not none


def test_a_problem_with_no_steps_is_not_scored():
    silent = polyagent.TextPolicy(lambda prompts: [""] * len(prompts))
    (cell,) = polyagent.evaluate(silent, problems=["x + 1", "2(x+3)"]).figures
    assert (cell["proofs"], cell["full_proof_accuracy"]) == (1, 0)
    with pytest.raises(SettingsError, match="nothing to score"):
        polyagent.evaluate(silent, problems=["x + 1"])
    with pytest.raises(polyagent.InputError, match="not dict"):
        polyagent.evaluate(silent, problems=[{"problem": "x+x"}])


def test_generate_drops_no_option_silently(cli):
    assert "one --config" in cli("generate", "--config", "easy", "--config", "school").err
    assert "--variables is for" in cli("generate", "--config", "easy", "--variables", 2).err


def test_records_replace_no_file_unasked(cli, tmp_path):
    (data := tmp_path / "data.jsonl").write_text("mine")
    options = ["evaluate", "--config", "easy", "--proofs", 1, "--records", data]
    assert "--overwrite" in cli(*options).err and data.read_text() == "mine"
    assert cli(*options, "--overwrite").status == 0 and "expected" in data.read_text()
