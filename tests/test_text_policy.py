import json
import re
from dataclasses import replace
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
        ("(2x + 6) + 4(x + 1)\n\nI multiplied 2 by (x + 3). It is linear in x.", True, True),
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


@pytest.mark.parametrize("reply", ["x", [], [{"text": "x"}], None, {"prompt": "2x"}, [("2x", [-0.1, -0.2])]])
def test_a_reply_of_the_wrong_shape_is_named(reply):
    with pytest.raises(SettingsError, match="complet"):
        polyagent.evaluate(polyagent.TextPolicy(lambda prompts: reply), problems=["x+x"])


def test_a_model_or_prompt_of_the_wrong_kind_is_named():
    async def later(prompts):
        return prompts

    for make in (
        lambda: polyagent.TextPolicy("gpt"),
        lambda: polyagent.TextPolicy(later),
        lambda: polyagent.TextPolicy(list, prompt="Do {}"),
        lambda: polyagent.TextPolicy(list, prompt=lambda state: [{"content": state}]),
        lambda: sorted,
    ):
        with pytest.raises(SettingsError, match=r"prompt"):
            polyagent.evaluate(make(), problems=["x+x"])


@pytest.mark.parametrize(
    ("problem", "line"),
    [
        ("1/2*(x+3)", r"\frac{x}{2}+\frac{3}{2}"),
        ("1/2*(3x-1) - 4(x+1)", "3x/2 - 1/2 - 4(x+1)"),
        ("1/2*(-3x+1) + 4(x+1)", "(-3x/2 + 1/2) + 4(x+1)"),
    ],
)
def test_a_quotient_in_a_line_is_a_term(problem, line):
    assert accuracy(saying(line), problem) and not accuracy(saying(line.replace("2", "4")), problem)
    assert not accuracy(saying("x/2 + 3(x+1)"), "x/2 + 3(x+1)")


def test_records_tell_a_skipped_step_from_nonsense_and_name_the_model():
    policies = [replace(saying(reply), name=name) for name, reply in (("hasty", "6x + 10"), ("mute", None))]
    reports = polyagent.compare(policies, problems=["2(x+3) + 4(x+1)"], records=True).reports
    hasty, mute = (report.records[0] for report in reports)
    assert (hasty["policy"], hasty["written"], hasty["right"]) == ("hasty", "6*x + 10", False) and hasty["reason"]
    # The line is the third and last step. From the two states before, it can be read, but not as a step.
    assert reports[0].figures[0]["malformed_rate"] == pytest.approx(200 / 3)
    assert (mute["written"], mute["probability"]) == (None, None) and "malformed" in mute["reason"]


def test_completions_are_ranked_by_their_probabilities():
    assert accuracy(saying([("2x + 5", -3.0), ("2x + 6", -0.1)]), "2(x+3)")
