from itertools import islice
from random import Random

import pytest
from helpers import random_problems

from polyagent.agent.asking import drive
from polyagent.agent.formats import Arithmetic
from polyagent.agent.model.tokens import Malformed, OutOfRange
from polyagent.agent.worked import vocabulary
from polyagent.agent.worked.calls import Choose, Collect, Distribute, Halve
from polyagent.agent.worked.layout import Layout, Monomials, longest_output
from polyagent.agent.worked.lessons import calls_in_proof, example, right_answer
from polyagent.agent.worked.plan import write_step
from polyagent.env.problems.configs import CONFIGS
from polyagent.env.problems.sampler import Split, problems
from polyagent.env.problems.wide import wide_problem
from polyagent.env.teacher import solve
from polyagent.verifier.expression import Term, polynomial
from polyagent.verifier.order import BENCHMARK, SCHOOL
from polyagent.verifier.reading import read

OWN = Layout(Arithmetic.OWN, Monomials.DENSE)
RNG = Random(0)
LONG = [read(text) for text in ("(a+b+c+d)^4", "(x-y)^21", "+".join(f"x^{i % 23}-x^{i % 7}" for i in range(90)))]
BIG = "+".join(f"x^{i}" for i in range(80, 1, -1))
LONG += [read(f"({BIG}) + {other}") for other in ("(x^35)", f"-({BIG})", "(x^99 + 3)", "(x-x)")]
CROWDED = read("+".join(["(x)"] * 9 + ["(x)" * 9 + "(x+x)(y)^2(2(x+1))", "(y)(y)"]))
WIDE = [*random_problems(60, seed=8), *(wide_problem(Split.TRAIN, RNG) for _ in range(60)), *LONG, CROWDED]
PAPER = [p for config in CONFIGS.values() for p in islice(problems(config, 2, Split.TRAIN, 0), 10)]


@pytest.mark.parametrize(
    ("layout", "starts", "style"),
    [(Layout(monomials=Monomials.MIXED), WIDE, SCHOOL), (Layout(window=3), WIDE, SCHOOL), (OWN, PAPER, BENCHMARK)],
)
def test_right_tokens_spell_the_teachers_step_at_any_window(layout, starts, style):
    def through_tokens(calls):
        examples = [example(call, layout) for call in calls]
        assert all(len(target) <= longest_output(source) for source, target in examples)
        return [layout.answer(call, target[:-1]) for call, (_, target) in zip(calls, examples, strict=True)]

    for start in starts:
        for state, step in solve(start, style=style):
            assert drive(write_step(state, layout.window, style), through_tokens) == step


@pytest.mark.parametrize(("layout", "starts"), [(Layout(), WIDE[:40]), (OWN, PAPER[:20])])
def test_a_damaged_output_is_malformed_or_some_answer_but_never_a_crash(layout, starts):
    rng, malformed, changed = Random(0), 0, 0
    for call in (call for start in starts for call in calls_in_proof(start, layout)):
        tokens = list(example(call, layout).target[:-1])
        place = rng.randrange(len(tokens))
        tokens[place : place + 1] = rng.choice([[], [rng.randrange(vocabulary.SIZE)], [tokens[place] + 1]])
        try:
            changed += layout.answer(call, tuple(tokens)) != right_answer(call)
        except Malformed:
            malformed += 1
    assert malformed > 50 and changed > 10


def test_the_calculator_shows_no_coefficient_and_no_letter():
    assert Layout().source(Collect(read("3a^2").terms)) == Layout().source(Collect(read("-7/2*q^2").terms))
    assert OWN.source(Collect(read("3x").terms)) != OWN.source(Collect(read("4x").terms))


def test_own_arithmetic_takes_the_networks_coefficient():
    call = Distribute(read("3x").terms, read("4x").terms)
    *rest, ones, tens, _ = example(call, OWN).target
    assert OWN.answer(call, (*rest, ones + 1, tens)) == read("13x^2").terms


def test_an_outline_stays_short_however_long_the_state():
    assert len(Layout().source(Choose(read("+".join(["(x)(y)"] * 2000 + ["(x+x)"]))))) < 40


@pytest.mark.parametrize(
    ("layout", "call"),
    [
        (Layout(), Halve(1000)),
        (Layout(), Distribute(read("x^500").terms, read("x^500").terms)),
        (Layout(), Collect(read("*".join(f"x_{i}" for i in range(17))).terms)),
        (OWN, Collect(read("-x").terms)),
        (OWN, Collect(read("x^24").terms)),
        (OWN, Distribute(read("x^20").terms, read("x^20").terms)),
    ],
)
def test_calls_past_the_stated_limits_are_out_of_range(layout, call):
    with pytest.raises(OutOfRange):
        layout.source(call)


def test_a_long_site_shows_the_network_each_term_about_once():
    rng = Random(0)
    terms = tuple(Term(rng.choice([-1, 1, 2]), (("x", rng.randint(1, rng.choice([3, 900]))),)) for _ in range(2000))
    calls = calls_in_proof(polynomial(terms), Layout())
    assert 2000 <= sum(len(call.terms) for call in calls if isinstance(call, Collect)) < 2400
