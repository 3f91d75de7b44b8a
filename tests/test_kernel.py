from fractions import Fraction
from itertools import product as grid
from random import Random

import pytest
from helpers import expanded, random_problems, random_texts

from polyagent.env.teacher import expand, rewrite, solve
from polyagent.verifier import kernel
from polyagent.verifier.expansion import difference
from polyagent.verifier.expression import DIVISOR, Expression, Factor, Stage, Term, polynomial
from polyagent.verifier.goals import Goal
from polyagent.verifier.order import BENCHMARK
from polyagent.verifier.points import nonzero_point, value_at
from polyagent.verifier.printer import show
from polyagent.verifier.reading import read
from polyagent.verifier.sites import covered, substitute
from polyagent.verifier.steps import Granularity, Refusal, Step

WORKED, FINE, COARSE = Granularity


def verify(state, step, granularity):
    return kernel.rewrite(kernel.start(state), step, granularity).right


def states(text, granularity):
    return [show(substitute(state, step, granularity)) for state, step in solve(read(text), granularity)]


def test_the_three_granularities_of_one_problem():
    text = "(x + 2)*(x + 3)*(x^1) + (4*x) + (1)"
    tidied, end = "(x + 2)*(x + 3)*(x) + 4*x + (1)", "x^3 + 5*x^2 + 10*x + 1"
    assert states(text, COARSE) == [tidied, "(x^3 + 5*x^2 + 6*x) + 4*x + (1)", end]
    fine = ["(x^2 + 5*x + 6)*(x) + 4*x + (1)", "(x^3 + 5*x^2 + 6*x) + 4*x + (1)", "(x^3 + 5*x^2 + 10*x) + 1", end]
    assert states(text, FINE) == [tidied, *fine]
    assert states(text, WORKED) == [tidied, "(x^2 + 3*x + 2*x + 6)*(x) + 4*x + (1)", *fine[:2], end]


@pytest.mark.parametrize("granularity", Granularity)
def test_every_teacher_step_is_accepted_and_the_result_is_sympys(granularity):
    for text in random_texts(150, seed=3):
        end = read(text)
        for state, step in solve(end, granularity):
            end = verify(state, step, granularity)
        assert end.is_normal
        assert expanded(show(end)) == expanded(text)


def test_coarse_states_are_fine_states_and_fine_states_are_worked_states_of_the_benchmark():
    for problem in random_problems(150, seed=4):
        coarse, fine, worked = (
            {state for state, _ in solve(problem, g, style=BENCHMARK)} for g in (COARSE, FINE, WORKED)
        )
        assert coarse <= fine <= worked


def with_terms(step, change):
    """The step, with the terms of the first list in its replacement changed."""
    factors = list(step.after.products[0])
    j = next(j for j, factor in enumerate(factors) if not isinstance(factor.body, Expression))
    factors[j] = Factor(tuple(change(list(factors[j].body))), factors[j].power)
    return step._replace(after=Expression((tuple(factors),)))


def raised(term):
    (name, exponent), *rest = term.monomial or (("x", 0),)
    return Term(term.coefficient, ((name, exponent + 1), *rest))


SPOILERS = {
    "coefficient": lambda state, step, g: with_terms(
        step, lambda t: [*t[:-1], t[-1]._replace(coefficient=t[-1][0] + 1)]
    ),
    "exponent": lambda state, step, g: with_terms(step, lambda t: [raised(t[0]), *t[1:]]),
    "sign": lambda state, step, g: with_terms(step, lambda t: [t[0]._replace(coefficient=-t[0][0]), *t[1:]]),
    "dropped term": lambda state, step, g: with_terms(step, lambda t: t[1:] or [Term(0)]),
    "copied line": lambda state, step, g: step._replace(after=state),
    "copied site": lambda state, step, g: step._replace(after=covered(state, step.rule, step.site, g)),
    "jump to the answer": lambda state, step, g: step._replace(after=polynomial(expand(state))),
}


@pytest.mark.parametrize(("kind", "granularity"), list(grid(SPOILERS, Granularity)))
def test_every_spoiled_step_is_refused(kind, granularity):
    refused = 0
    for problem in random_problems(60, seed=5):
        for state, step in solve(problem, granularity):
            spoiled = SPOILERS[kind](state, step, granularity)
            reordered = (
                spoiled.after.terms and step.after.terms and sorted(spoiled.after.terms) == sorted(step.after.terms)
            )
            if spoiled != step and not reordered:
                with pytest.raises(Refusal):
                    verify(state, spoiled, granularity)
                refused += 1
    assert refused > 100


@pytest.mark.parametrize("granularity", Granularity)
def test_a_wrong_rule_is_refused(granularity):
    for problem in random_problems(100, seed=6):
        for state, step in solve(problem, granularity):
            for rule in set(Goal.EXPANDED.rules) - {step.rule}:
                with pytest.raises(Refusal):
                    verify(state, step._replace(rule=rule), granularity)


def measure(expression):
    """The lists of terms that are still to be joined, and how many are untidy."""
    lists = untidy = 0
    for factor in (factor for product in expression.products for factor in product):
        inside = measure(factor.body) if isinstance(factor.body, Expression) else (1, factor.stage == Stage.UNTIDY)
        lists += inside[0] + (0 if factor.power in (None, DIVISOR) else 2 * factor.power + 1)
        untidy += inside[1]
    return lists, untidy


def sites(expression, path=()):
    for i, product in enumerate(expression.products):
        for j, factor in enumerate(product):
            yield (*path, i, j)
            if isinstance(factor.body, Expression):
                yield from sites(factor.body, (*path, i, j))


@pytest.mark.parametrize("granularity", Granularity)
def test_steps_at_any_site_lower_a_measure_and_reach_the_same_result(granularity):
    rng = Random(0)
    for state in random_problems(60, seed=7):
        end = expand(state)
        while not state.is_normal:
            options = []
            for rule, site in grid(Goal.EXPANDED.rules, sites(state)):
                try:
                    options.append((rule, site, covered(state, rule, site, granularity)))
                except Refusal:
                    continue
            rule, site, before = rng.choice(options)
            after = verify(state, Step(rule, site, rewrite(rule, before, granularity)), granularity)
            assert measure(after) < measure(state)
            assert read(show(after)) == after
            state = after
        assert state.terms == end


def test_a_point_is_found_where_unequal_sides_differ():
    left, right = (polynomial(expand(read(text))) for text in ("(x-1)(x-2)(y-x) + y/2", "y/2"))
    point = nonzero_point(difference(left, right))
    assert point == {"x": 3, "y": 1}
    assert (value_at(left, point), value_at(right, point)) == (Fraction(-7, 2), Fraction(1, 2))
