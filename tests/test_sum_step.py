"""A worked SumStep adds two or more neighbouring products."""

import json

import gymnasium
import pytest

import polyagent
from polyagent.verifier.printer import show
from polyagent.verifier.reading import read

STATE = "(x + 1) + (x + 2) + (x + 3) + (x + 4) + 2*(x)"


def after(action, granularity="worked"):
    env = gymnasium.make("polyagent.env:polyagent/Rewrite-v0", granularity=granularity)
    env.reset(options={"problem": STATE})
    observation, *_, info = env.step(action)
    return info["reason"] or observation


@pytest.mark.parametrize(
    ("action", "state"),
    [
        ("SumStep 0,0: 2x + 3", "(2x + 3) + (x + 3) + (x + 4) + 2*(x)"),
        ("SumStep 0,0: 3x + 6", "(3x + 6) + (x + 4) + 2*(x)"),
        ("SumStep 1,0: 3x + 9", "(x + 1) + (3x + 9) + 2*(x)"),
        ("(4x + 10) + 2*(x)", "(4x + 10) + 2*(x)"),
    ],
)
def test_an_action_need_not_say_how_many_it_adds(action, state):
    assert after(action) == show(read(state))


def test_a_wrong_sum_is_held_against_the_products_that_fit_it_best():
    assert after("SumStep 0,0: 4x + 11") == "value: the replacement is off by 1"
    assert after("SumStep 0,0: 6x + 10").startswith("value")  # the last product is not expanded yet


def test_a_fine_step_still_adds_two():
    assert after("SumStep 0,0: 3x + 6", "fine").startswith("value")


@pytest.mark.parametrize(("granularity", "sums"), [("worked", 1), ("fine", 4), ("coarse", 1)])
def test_the_network_writes_every_sum_and_the_proof_replays(granularity, sums):
    proof = polyagent.prove(STATE, granularity=granularity, policy_only=True)
    record = proof.as_json()
    assert proof.result == "6*x + 10" and [step["rule"] for step in record["steps"]].count("SumStep") == sums
    assert polyagent.check(json.dumps(record)).verdict == "finished"


def test_distribution_is_in_the_order_first_outer_inner_last():
    assert polyagent.prove("(a + b)(c + d)", policy_only=True).as_json()["steps"][0]["after"] == "a*c + a*d + b*c + b*d"


def test_thousands_of_products_take_output_in_proportion_but_no_fine_steps():
    text = "+".join(f"2(x^{power})" for power in range(2, 3002))
    assert len(json.dumps(polyagent.prove(text, policy="rules").as_json())) < 30 * len(text)
    with pytest.raises(polyagent.InputError, match="in fine steps"):
        polyagent.prove(text, granularity="fine")
