import json
import re
from math import log

import pytest

import polyagent
from polyagent.env import teacher
from polyagent.env.settings import SettingsError
from polyagent.verifier.goals import EXPANDED, FACTORED
from polyagent.verifier.printer import show
from polyagent.verifier.reading import read
from polyagent.verifier.sites import substitute


def next_line(text, goal=EXPANDED):
    return show(substitute(state := read(text), teacher.next_step(state, goal=goal)))


def saying(completion):
    return polyagent.TextPolicy(lambda prompts: [completion] * len(prompts))


def accuracy(policy, problem, **options):
    return polyagent.evaluate(policy, problems=[problem], records=True, **options).records[0]["right"]


def test_a_model_that_writes_the_right_line_is_faultless_and_asked_once_a_state():
    asked = []

    def complete(prompts):
        asked.extend(prompts)
        states = (re.search(r"The expression: (.*)", prompt)[1] for prompt in prompts)
        return [f"<think>Is it x?</think>Next comes \\boxed{{{next_line(state)}}}." for state in states]

    policy = polyagent.TextPolicy(complete)
    for test in ("kernel", "exact"):
        report = polyagent.evaluate(policy, configs=["school", "small-coeff"], proofs=10, score_by=test)
        assert [(cell["full_proof_accuracy"], cell["search_accuracy"]) for cell in report.figures] == [(100, 100)] * 2
        assert ("kernel accepts" in repr(report)) == (test == "kernel") and report.protocol.score_by == test
    assert len(asked) == len(set(asked)) > 50
    assert report.figures[0]["sure_rate"] is report.figures[0]["rollouts"]["ece"] is None
    assert "no probabilities" in repr(report) and "Calibration of" not in repr(report)


@pytest.mark.parametrize(
    ("completion", "by_kernel", "exactly"),
    [
        ("(2x + 6) + 4(x + 1)", True, True),
        ("So we get $2x + 6 + 4(x+1)$.", True, True),
        ("MulStep 0,0: 2x + 6", True, True),
        ("2(x + 3) + (4x + 4)", True, False),
        ("(6 + 2x) + 4(x + 1)", True, False),
        ("(2x + 3) + 4(x + 1)", False, False),
        ("2(x + 3) + 4(x + 1)", False, False),
        ("6x + 10", False, False),
        (r"\boxed{(x+1)^99999}", False, False),
        ("I cannot.", False, False),
        (None, False, False),
    ],
)
def test_steps_are_scored_both_ways(completion, by_kernel, exactly):
    scores = [accuracy(saying(completion), "2(x+3) + 4(x+1)", score_by=test) for test in ("kernel", "exact")]
    assert scores == [by_kernel, exactly]


@pytest.mark.parametrize(
    ("completion", "by_kernel", "exactly"),
    [(r"\boxed{2x + 6}", True, True), ("It is 6 + 2x.", True, False), ("2(x+3)", False, False), ("", False, False)],
)
def test_answers_are_scored_both_ways(completion, by_kernel, exactly):
    policy = saying(completion)
    scores = [accuracy(policy, "2(x+3)", score_on="answers", score_by=test) for test in ("kernel", "exact")]
    assert scores == [by_kernel, exactly]
    assert "final answers" in repr(polyagent.evaluate(policy, problems=["2(x+3)"], score_on="answers"))


def test_log_probabilities_give_confidence():
    ranked = [("2x + 5", log(0.6)), ("2x + 6", log(0.2))]
    report = polyagent.evaluate(saying(ranked), problems=["2(x+3)"], records=True)
    (row,), (cell,) = report.records, report.figures
    assert (row["probability"], row["confidence"]) == pytest.approx((0.6, log(3)))
    assert (cell["top1_accuracy"], cell["beam_accuracy"], cell["search_accuracy"]) == (0, 100, 100)


def test_it_proves_and_factors_with_a_prompt_of_ones_own():
    def model(goal):
        return polyagent.TextPolicy(lambda prompts: [next_line(prompt, goal) for prompt in prompts], prompt=str)

    proofs = polyagent.prove("(x+2)(x+3)", policy=model(EXPANDED)), polyagent.factor("2x^2-2", policy=model(FACTORED))
    assert all(proof.verified and proof.by_policy and json.dumps(proof.as_json(), allow_nan=False) for proof in proofs)
    assert accuracy(saying("(x-1)(x+1)"), "x^2 - 1", goal="factored", score_on="answers")


@pytest.mark.parametrize("complete", [lambda prompts: "x", lambda prompts: [], lambda prompts: [{"text": "x"}]])
def test_a_reply_of_the_wrong_shape_is_named(complete):
    with pytest.raises(SettingsError, match="complet"):
        polyagent.evaluate(polyagent.TextPolicy(complete), problems=["x+x"])
