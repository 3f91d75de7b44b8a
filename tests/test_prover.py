import pytest
import sympy
from helpers import EXAMPLE, TeacherPolicy, expanded, random_policy, random_texts

import polyagent
from polyagent import InputError, Proposal
from polyagent.agent.model.tokens import Hypothesis
from polyagent.agent.search import derive
from polyagent.agent.worked.guided import GuidedPolicy
from polyagent.agent.worked.layout import Layout
from polyagent.agent.worked.unaided import UnaidedPolicy
from polyagent.env import teacher
from polyagent.verifier.certificates.proof_json import replayed
from polyagent.verifier.reading import read
from polyagent.verifier.steps import Granularity


def test_the_example_is_proved_with_the_teacher_disabled(monkeypatch):
    def disabled(*_):
        raise AssertionError("the teacher was called")

    for name in ("next_step", "rewrite", "expand", "collect", "distribute", "multiply_monomials"):
        monkeypatch.setattr(teacher, name, disabled)
    proof = polyagent.prove(EXAMPLE)
    assert proof.verified and proof.result == "20*x^5 + 16*x^3 + 12*x"
    assert [(step.verified.rule, step.by, step.sure) for step in proof.steps] == [
        ("MulStep", "policy", True),
        ("SumStep", "policy", True),
    ]


def test_the_shipped_policy_proves_varied_problems_and_sites_that_outgrow_a_window():
    large = [
        "(x+y)^20",
        "(a+b+c+d)^4",
        "(x^120 - 1/3)^3",
        "(2p^15q)^9",
        "+".join(f"{i}x^{i * 7 % 61}" for i in range(150)),
    ]
    texts = [*large, *random_texts(60, seed=9)]
    proofs = polyagent.prove_all(texts, policy_only=True)
    assert all(proof.verified for proof in proofs)
    for text, proof in zip(texts[len(large) :], proofs[len(large) :], strict=True):
        assert expanded(proof.result) == expanded(text)


def test_random_weights_get_no_wrong_step_accepted():
    texts, policy = random_texts(12, seed=10), random_policy()
    for text, proof in zip(texts, polyagent.prove_all(texts, policy=policy), strict=True):
        assert expanded(proof.result) == expanded(text)
        assert all(step.by == "rules" and step.refused and step.confidence is None for step in proof.steps)
    failed = polyagent.prove(EXAMPLE, policy=policy, policy_only=True)
    assert not failed.verified and failed.result is None and failed.as_json()["reason"]


def test_past_the_policys_limits_the_rules_take_the_step_and_say_so():
    proof = polyagent.prove("x^2000*(x+1) + (y)")
    assert proof.result == "x^2001 + x^2000 + y" and not proof.by_policy
    assert "exponent is over 999" in repr(proof) and "fallback" in repr(proof)


class WrongFirst:
    def propose(self, states, beam):
        steps = [teacher.next_step(state) for state in states]
        return [[(step._replace(after=read("123")), -0.5), (step, -1.5)][:beam] for step in steps]


def test_search_goes_down_the_beam():
    (step,) = polyagent.prove("x+x", policy=WrongFirst()).steps
    assert (step.by, step.confidence, step.sure) == ("policy", -1.0, False)
    assert [refused.proposal for refused in step.refused] == ["FacStep 0,0: 123"]
    assert polyagent.prove("x+x", policy=WrongFirst(), beam=1).steps[0].by == "rules"


def test_a_sound_step_out_of_order_is_refused():
    class Eager:
        def propose(self, states, beam):
            return [[Proposal("MulStep 1,0: 2*y", 0.0)] for _ in states]

    proof = polyagent.prove("(x+x) + 2(y)", policy=Eager(), policy_only=True)
    assert not proof.steps and "not the next site" in proof.as_json()["reason"]


def slipping(slips):
    """The shipped network, but in each long call its first few hypotheses lack their last token."""

    def decode(requests):
        return [
            ([Hypothesis(ranked[0].tokens[:-1], 0.0, -1.0)] * slips * (len(ranked[0].tokens) > 40) + ranked)[:beam]
            for (_, beam), ranked in zip(requests, polyagent.load_policy().network.decode(requests), strict=True)
        ]

    return decode


@pytest.mark.parametrize("slips", [1, 5], ids=["by the beam", "by smaller windows"])
def test_guided_search_mends_a_large_site_window_by_window(slips):
    decode, problem = slipping(slips), [read("(a+b+c+d+e+f)(p+q+r+s)")]
    (mended,) = derive(problem, GuidedPolicy(decode, Layout()), fallback=False)
    assert mended.complete and "hypothesis 1 of a Distribute call" in mended.steps[0].refused[1].reason
    assert not derive(problem, UnaidedPolicy(decode, Layout()), fallback=False)[0].complete


def test_the_greedy_confidence_is_a_bound_on_the_beams():
    policy, states = polyagent.load_policy("general"), [read(EXAMPLE), read("x+y+x"), read("(a-b)^3")]
    for (greedy,), ranked in zip(policy.propose(states, 1), policy.propose(states, 5), strict=True):
        assert greedy.is_bound and not ranked[0].is_bound and greedy.action == ranked[0].action
        assert len(ranked) == 5 and greedy.confidence <= ranked[0].confidence + 1e-3


@pytest.mark.parametrize("granularity", Granularity)
def test_merged_proofs_are_the_teachers_at_that_granularity(granularity):
    texts = random_texts(120, seed=11)
    for text, proof in zip(
        texts, polyagent.prove_all(texts, policy=TeacherPolicy(), granularity=granularity), strict=True
    ):
        assert proof.verified and proof.sides[0].theorem == teacher.theorem_of(read(text), granularity)
        assert proof.by_policy or granularity == "fine"  # this policy adds all products at once, which is no fine step


def test_a_merged_step_is_the_policys_only_if_all_of_it_is():
    class OnlyMultiplies(TeacherPolicy):
        def propose(self, states, beam):
            return [ranked if ranked[0].action.rule == "MulStep" else [] for ranked in super().propose(states, beam)]

    options = {"policy": OnlyMultiplies(), "granularity": "fine"}
    assert [step.by for step in polyagent.prove("2(x)(x+1)(x+2)", **options).steps] == ["policy", "policy", "rules"]
    stopped = polyagent.prove("2(x)(x+1)(x+2)", **options, policy_only=True)
    assert len(stopped.steps) == 2 and stopped.as_json()["reason"] == "no proposal"


@pytest.mark.parametrize("granularity", Granularity)
def test_the_json_holds_all_that_a_strict_recheck_needs(granularity):
    texts = [f"{a} = {b}" for a, b in zip(random_texts(20, 12), random_texts(20, 13), strict=True)]
    for proof in polyagent.prove_all(texts, policy=TeacherPolicy(), granularity=granularity):
        assert replayed(proof.as_json(), lambda *_: None) == proof.outcome


def test_a_false_identity_gets_the_difference_and_a_point():
    record = polyagent.prove("(a+b)^2 = a^2+b^2").as_json()
    assert not record["verified"] and record["difference"] == "2*a*b"
    assert record["counterexample"] == {"point": {"a": 1, "b": 1}, "left": "4", "right": "2"}


def test_sympy_expressions_go_in_and_come_out():
    x, price, big = sympy.symbols("x price E")
    expression = -((x - price / 3) ** 2) * (0.5 * big + 2) - 7 * x
    assert polyagent.prove(expression).as_sympy() == sympy.expand(sympy.nsimplify(expression))
    theta = sympy.Symbol("θ", positive=True)
    assert polyagent.prove((theta + 1) ** 2).as_sympy() == theta**2 + 2 * theta + 1
    with pytest.raises(InputError, match="one variable"):
        polyagent.prove(sympy.Eq(*sympy.symbols("x1 x_1")))
    assert polyagent.prove(sympy.Eq((x + 1) ** 2, x**2 + 2 * x + 1)).verified
    for bad in (
        sympy.I * x,
        sympy.sin(x),
        1 / x,
        sympy.sqrt(x),
        x + sympy.Symbol("x", real=True),
        sympy.Symbol("a)(b"),
    ):
        with pytest.raises(InputError):
            polyagent.prove(bad)


def test_a_proof_displays_in_a_notebook():
    html = polyagent.prove(EXAMPLE)._repr_html_()
    assert html.startswith("<pre") and "MulStep" in html and "20*x^5 + 16*x^3 + 12*x" in html
