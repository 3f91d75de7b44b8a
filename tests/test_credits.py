"""A proof says truly what the network did, and what was done for it."""

from types import SimpleNamespace

import gymnasium
import pytest
from helpers import EXAMPLE

import polyagent
from polyagent.env import teacher
from polyagent.verifier.expression import polynomial
from polyagent.verifier.reading import read

LONG_SUM = "+".join(f"x^{power}" for power in range(90, 1, -1))


def words(proof):
    return " ".join(repr(proof).split())


@pytest.mark.parametrize(
    ("text", "aids"),
    [
        ("(x+2)(y+3)", ["calculator"]),
        ("123456789*987654321", ["calculator", "code-wrote-terms"]),
        ("(x+y)^0", ["calculator", "code-wrote-terms"]),
        ("(x+y)^1", ["calculator", "code-wrote-terms"]),
        (f"({LONG_SUM}) + (x^45)", ["calculator", "code-sorted-terms"]),
        (f"{LONG_SUM} + x^45", ["calculator", "code-sorted-terms"]),
    ],
    ids=["plain", "numbers", "power 0", "power 1", "added", "sorted"],
)
def test_a_step_names_the_help_that_it_had(text, aids):
    proof = polyagent.prove(text)
    assert proof.as_json()["steps"][0]["aids"] == aids and "A calculator did the coefficients." in words(proof)
    assert ("In 1 step code wrote or copied most of the terms." in words(proof)) == ("code-wrote-terms" in aids)


@pytest.mark.parametrize("options", [{"checkpoint": "two-variable"}, {"notation": "infix"}])
def test_only_a_network_that_does_its_own_arithmetic_is_called_unaided(options):
    proof = polyagent.prove(EXAMPLE, **options)
    assert words(proof).count("by the policy, unaided") == 3 and "calculator" not in words(proof)
    assert "unaided" not in words(polyagent.prove(EXAMPLE))


class RightAtThirdTry:
    def propose(self, states, beam):
        steps = [teacher.next_step(state) for state in states]
        return [[(s._replace(after=read("1")), -1), (s._replace(after=read("2")), -2), (s, -3)][:beam] for s in steps]


@pytest.mark.parametrize(("granularity", "retries"), [("worked", [2, 2]), ("fine", [4])])
def test_retries_are_counted_also_when_steps_are_merged(granularity, retries):
    proof = polyagent.prove("(x+2)(x+3)", policy=RightAtThirdTry(), granularity=granularity)
    assert [step["retries"] for step in proof.as_json()["steps"]] == retries and "unaided" not in words(proof)
    assert f"{retries[0]} retries" in words(proof) and f"needed retries in {len(retries)} step" in words(proof)


def test_a_policy_that_reuses_a_list_proves_nothing_false():
    class Reusing:
        def __init__(self):
            self.terms = []

        def propose(self, states, beam):
            steps = [teacher.next_step(state) for state in states]
            for step in steps:
                self.terms[:] = step.after.terms
            return [[(step._replace(after=polynomial(self.terms)), 0.0)] for step in steps]

    with pytest.raises(ValueError, match="tuple"):
        polyagent.prove("x+x = (y)+(y)", policy=Reusing())


@pytest.mark.parametrize("name", ["general", "two-variable", "whole-state"])
def test_a_shipped_policy_plays_the_environment_without_the_exact_rules(name, monkeypatch):
    policy = polyagent.load_policy(name)
    env = gymnasium.make("polyagent.env:polyagent/Rewrite-v0", granularity=policy.granularity)
    _, info = env.reset(options={"problem": "(2*x + 1)*(3*x) + (4*x)"})
    for function in ("next_step", "rewrite", "expand", "collect", "distribute"):
        monkeypatch.delattr(teacher, function)
    while not info["proved"]:
        observation, _, _, _, info = env.step(policy.act(env.unwrapped.state))
        assert info["accepted"]
    assert observation == "6*x^2 + 7*x"


def test_a_loaded_policy_serves_prove_and_evaluate_as_its_checkpoint_does():
    policy, options = polyagent.load_policy("small-coeff"), {"configs": ["medium-coeff"], "proofs": 3}
    assert polyagent.evaluate(policy, **options).as_json() == polyagent.evaluate("small-coeff", **options).as_json()
    assert (
        polyagent.prove(EXAMPLE, policy=policy).as_json()
        == polyagent.prove(EXAMPLE, checkpoint="small-coeff").as_json()
    )


def test_past_its_limits_a_policy_has_no_retries_and_act_says_why():
    assert [(step.by, step.retries) for step in polyagent.prove("x^2000*x^3").steps] == [("rules", 0)]
    with pytest.raises(ValueError, match="exponent is over 999"):
        polyagent.load_policy().act("(x^2000+1)(x+1)")


@pytest.mark.parametrize("reply", [None, ["2x"], [["2x"]], [[("2x",)]], [None]])
def test_a_policy_that_answers_in_the_wrong_shape_is_told_the_right_one(reply):
    with pytest.raises(ValueError, match=r"\(action, log-probability\) pairs"):
        polyagent.prove("x+x", policy=SimpleNamespace(propose=lambda states, beam: reply))
