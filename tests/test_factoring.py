"""Factoring with SymPy's divisors and with stand-in policies. The shipped network has its own file."""

import json
import shutil
import subprocess
from fractions import Fraction
from itertools import islice
from random import Random

import pytest
import sympy
import z3
from helpers import expanded, random_policy, random_texts

import polyagent
from polyagent.agent.factoring import spelling
from polyagent.agent.factoring.format import Factoring
from polyagent.agent.model.tokens import Hypothesis, Malformed, OutOfRange
from polyagent.env import teacher
from polyagent.env.problems.factoring import Tier, drawn_product
from polyagent.env.problems.families import load_family
from polyagent.env.problems.sampler import Split
from polyagent.env.problems.sources import Problems, Source
from polyagent.env.settings import SettingsError
from polyagent.verifier.expression import polynomial, variables_of
from polyagent.verifier.goals import FACTORED
from polyagent.verifier.printer import show
from polyagent.verifier.reading import read


class Knowing:
    def propose(self, states, beam):
        return [[(teacher.next_step(state, goal=FACTORED), 0.0)] for state in states]


class Silent:
    def propose(self, states, beam):
        return [[] for _ in states]


def factor(text, **options):
    return polyagent.factor(text, **{"policy": Knowing()} | options)


def writing(*divisors):
    """The real policy, over a network that always writes these divisors of a polynomial in x."""
    outputs = [spelling.target(read(text).terms, ("x",))[:-1] for text in divisors]
    ranked = [Hypothesis(tokens, -1.0 - rank, -9.0) for rank, tokens in enumerate(outputs)]
    return Factoring().policy(lambda requests: [ranked[: request.beam] for request in requests])


@pytest.mark.parametrize(
    ("text", "result", "methods"),
    [
        ("12x^3 + 10x^2 - 12x", "2*x*(3*x - 2)*(2*x + 3)", ["common factor", "trinomial"]),
        ("x^4 - 16", "(x^2 + 4)*(x - 2)*(x + 2)", ["difference of squares"] * 2),
        ("4a^2 - 12ab + 9b^2", "(2*a - 3*b)^2", ["perfect square"]),
        ("8x^3 + 27", "(2*x + 3)*(4*x^2 - 6*x + 9)", ["sum of cubes"]),
        ("1 - y^3", "-(y - 1)*(y^2 + y + 1)", ["common factor", "difference of cubes"]),
        ("x^3 + 2x^2 + 5x + 10", "(x + 2)*(x^2 + 5)", ["grouping"]),
        ("x^3 + x - 2", "(x - 1)*(x^2 + x + 2)", ["factor theorem"]),
        ("x^2 - 1/4", "1/4*(2*x - 1)*(2*x + 1)", ["common factor", "difference of squares"]),
        ("(2x+2)(x^2-1)^2", "2*(x + 1)^3*(x - 1)^2", ["common factor", "difference of squares"]),
        ("5x(x+1) + 3(x+1)", "(x + 1)*(5*x + 3)", ["trinomial"]),
        ("(x+1)(x+2)", "(x + 1)*(x + 2)", []),
        ("0(x^2-1)", "0", []),
    ],
)
def test_each_step_names_its_school_method(text, result, methods):
    found = factor(text)
    assert found.verified and not found.prime and found.methods == methods
    assert found.as_sympy() == factor(result).as_sympy() and not factor(result).steps


def test_a_trinomial_and_a_grouping_show_their_lines():
    trinomial, grouping = (factor(text).as_json()["steps"][-1]["lines"] for text in ("2x^2+14x+24", "x^3-2x^2+3x-6"))
    assert trinomial == ["2*(x^2 + 3*x + 4*x + 12)", "2*(x*(x + 3) + 4*(x + 3))"]
    assert grouping == ["x^2*(x - 2) + 3*(x - 2)"]


@pytest.mark.parametrize(
    ("text", "divisor", "method", "lines"),
    [
        ("x^4-5x^2+4", "x^2+x-2", "difference of squares", ["(x^2 - 2)^2 - x^2"]),
        ("x^4+4", "x^2-2x+2", "difference of squares", ["(x^2 + 2)^2 - (2*x)^2"]),
        ("x^4-x^2+6x-9", "x^2-x+3", "difference of squares", ["(x^2)^2 - (x - 3)^2"]),
        ("x^2-9", "x+3", "difference of squares", []),
        ("x^3+2x^2-9x-18", "x+3", "grouping", ["x^3 - 9*x + 2*x^2 - 18", "x*(x - 3)*(x + 3) + 2*(x - 3)*(x + 3)"]),
        ("x^3-x^2-4x+4", "x-2", "grouping", ["x^3 - 4*x - x^2 + 4", "x*(x + 2)*(x - 2) - (x + 2)*(x - 2)"]),
        ("x^3-6x^2+11x-6", "x-1", "factor theorem", []),
    ],
)
def test_the_lines_follow_the_divisor_that_the_policy_wrote(text, divisor, method, lines):
    step = factor(text, policy=writing(divisor)).as_json()["steps"][0]
    assert (step["by"], step["method"], step["lines"]) == ("policy", method, lines)


def test_a_pair_may_be_the_shared_factor_itself():
    step = factor("x^2-y^2+x-y").as_json()["steps"][-1]
    assert (step["method"], step["lines"]) == ("grouping", ["x^2 - y^2 + x - y", "(x + y)*(x - y) + (x - y)"])


@pytest.mark.parametrize("granularity", ["worked", "fine", "coarse"])
def test_results_agree_with_sympy_and_replay(granularity):
    drawn = [show(p) for tier in Tier for p in islice(load_family(tier, FACTORED).problems(Split.VALIDATION, 0), 15)]
    factored = 0
    for text in drawn + random_texts(25, seed=3):
        try:
            found = factor(text, granularity=granularity)
        except polyagent.InputError as error:
            assert error.cause.startswith("too large to factor")
            continue
        assert found.verified and expanded(found.result) == expanded(text), text
        sums = [f for f in sympy.Mul.make_args(found.as_sympy()) if f.as_base_exp()[0].is_Add]
        assert all([copies for _, copies in sympy.factor_list(f.as_base_exp()[0])[1]] == [1] for f in sums)
        assert polyagent.check(json.dumps(found.as_json())).verdict == "finished", text
        factored += 1
    assert factored > 45


def test_a_prime_is_said_to_be_one():
    found = factor("(x+1)^2 + 4")
    assert found.verified and found.prime and found.result == "x^2 + 2*x + 5" and "is prime" in repr(found)
    assert not factor("6x^2").prime and not factor("2x^2+2").prime


def test_the_result_stays_factored_in_sympy():
    price = sympy.Symbol("price", positive=True)
    assert factor(2 * price + 4).as_sympy().args == (2, price + 2)


@pytest.mark.parametrize(
    ("text", "roots", "words"),
    [
        ("5a^2 - 26a = 24", [Fraction(-4, 5), 6], "a = -4/5 or a = 6"),
        ("0 = 2x^3 - 8x", [-2, 0, 2], "x = 0"),
        ("x^3 = 2(x - 2) + 4", [0], "x^2 - 2 has 2 real roots, which are irrational"),
        ("x^3 = 1", [1], "x^2 + x + 1 has no real root"),
        ("x^3 = 2", [], "one real root"),
        ("x + 1 = x", [], "Roots   none"),
        ("x + 1 = x", [], "No variable is left to factor. Simplified in"),
        ("2(x+1) = 2x + 2", None, "every number"),
    ],
)
def test_an_equation_gets_its_rational_roots(text, roots, words):
    found = factor(text)
    assert found.roots == roots and words in repr(found)
    assert polyagent.check(json.dumps(found.as_json())).verdict == "finished"


@pytest.mark.parametrize(
    "text", ["x^33 - 1", "x^2 - 10^30", "(x+y+z+1)^9", "a^12b^12c^12d^12 - 1", "(x+1)^500", "x = y", "1 = 1"]
)
def test_what_cannot_be_factored_is_refused(text):
    with pytest.raises(polyagent.InputError, match=r"too large to factor|exactly one variable"):
        factor(text)


def test_the_limits_leave_out_the_common_factor():
    assert factor("x^132 - x^100").verified and factor("x^2 - 10^28").verified


def test_a_step_is_the_policys_only_if_it_wrote_the_divisor():
    first, retried, failed = (
        factor("x^2 - 5x + 6", policy=writing(*divisors)).as_json()["steps"][0]
        for divisors in (["x - 2"], ["x + 1", "1", "x - 3"], ["x + 1"])
    )
    assert (first["by"], first["retries"], first["aids"]) == ("policy", 0, ["calculator"])
    assert (retried["by"], retried["retries"], retried["after"]) == ("policy", 2, "(x - 3)*(x - 2)")
    assert (failed["by"], failed["aids"]) == ("sympy", [])
    assert "by SymPy (fallback)" in repr(factor("x^2 - 1", policy=Silent()))


def test_without_the_fallback_it_stops_short():
    found = factor("x^2 - 5x + 6", policy=writing("x + 1"), policy_only=True)
    assert not found.verified and found.result is None and "Not factored" in repr(found)
    replayed = polyagent.check(json.dumps(found.as_json()))
    assert replayed.verdict == "unfinished" and replayed.hint.rule == "SplitStep"


def test_an_untrained_network_earns_no_credit():
    policy = random_policy(problems=Problems(Source.SCHOOL_FACTORING))
    found = factor("6x^2 + 5x - 6", policy=policy, beam=2)
    assert found.verified and not found.by_policy
    with pytest.raises(SettingsError, match="trained for the goal factored"):
        polyagent.prove("x + x", policy=policy)
    with pytest.raises(SettingsError, match="trained for the goal expanded"):
        factor("x^2 - 1", policy=random_policy())


EDITS = {
    "a factor": lambda record: record["steps"][-1].update(after="2*(x + 3)*(x + 5)"),
    "the last step": lambda record: record.update(steps=record["steps"][:1], result=record["steps"][0]["after"]),
    "a huge line": lambda record: record["steps"][-1].update(lines=["(x+y+z)^9999"]),
    "a line between": lambda record: record["steps"][-1].update(lines=["x"]),
    "a root": lambda record: record["roots"].pop(),
    "no roots": lambda record: record.pop("roots"),
    "prime": lambda record: record.update(prime=True),
    "the goal": lambda record: record.pop("goal"),
    "the input": lambda record: record.update(input="2x^2 + 14x = 24"),
}


@pytest.mark.parametrize("edit", EDITS.values(), ids=list(EDITS))
def test_an_edited_record_is_rejected(edit):
    record = factor("2x^2 + 14x = -24").as_json()
    edit(record)
    assert polyagent.check(json.dumps(record)).verdict == "wrong"


def test_a_record_replays_whatever_a_release_called_its_method():
    record = factor("x^2 + 7x + 12").as_json()
    record["steps"][0].update(method="sum and product", lines=["x^2 + 4x + 3x + 12"])
    assert polyagent.check(json.dumps(record)).verdict == "finished"


CERTIFIED = ["12x^3 + 10x^2 - 12x", "9 - x^2", "(2x+2)(x^2-1)^2/3", "x^2 + 1", "x^2 = x(2x+1) - 2", "(x^2+2x+1)^2"]


def test_documents_show_the_method_and_the_lines_between():
    for format in ("latex", "markdown"):
        text = factor("x^2 + 7x = -12", policy=Silent()).export(format)
        assert "x (x + 3) + 4 (x + 3)" in text and "SplitStep: trinomial (SymPy)" in text and "-4, -3" in text


@pytest.mark.parametrize("format", ["latex", "markdown"])
def test_documents_show_the_equation_and_the_factor_that_is_left(format):
    text = factor("x^2 = 2").export(format)
    assert text.startswith("Solve $x^{2} = 2$.") and "The factor $x^{2} - 2$ has 2 real roots" in text
    assert "Solve" not in factor("x^2 - 2").export(format)


def test_z3_accepts_the_certificates():
    script = "".join(factor(text).export("smtlib") for text in CERTIFIED)
    context = z3.Context()
    answers = z3.Z3_eval_smtlib2_string(context.ref(), script).split()
    assert answers == ["unsat"] * script.count("(check-sat)") and len(answers) > 10


@pytest.mark.skipif(not shutil.which("lean"), reason="Lean is not installed")
def test_lean_accepts_the_certificates(tmp_path):
    source = "".join(factor(text).export("lean", number) for number, text in enumerate(CERTIFIED, 1))
    (path := tmp_path / "factors.lean").write_text(source, encoding="utf-8")
    done = subprocess.run(["lean", path], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")


@pytest.mark.parametrize("tier", Tier)
def test_each_lesson_teaches_a_step_that_the_kernel_accepts(tier):
    rng, referee, lessons = Random(0), Factoring().referee, 0
    for product in (drawn_product(tier, Split.TRAIN, rng) for _ in range(100)):
        for source, target in list(Factoring().examples(product))[-1:]:
            problem = polynomial(teacher.expand(product))
            policy = Factoring().policy(lambda _, target=target: [[Hypothesis(target[:-1], 0.0, -1.0)]])
            ((proposal,),) = policy.propose([problem], 1)
            if source == spelling.source(problem.terms):
                assert referee.judge(problem, proposal.action).refusal is None, show(product)
                lessons += 1
    assert lessons > 95


def test_no_test_problem_is_a_training_example():
    rng = Random(1)
    seen = {e.source for _ in range(3000) for e in Factoring().examples(drawn_product(Tier.SCHOOL, Split.TRAIN, rng))}
    held_out = {e.source for _ in range(300) for e in Factoring().examples(drawn_product(Tier.SCHOOL, Split.TEST, rng))}
    assert len(held_out) > 100 and not seen & held_out


def test_only_the_standard_spelling_of_a_divisor_is_read():
    terms = read("-12/5*x^2y + 7").terms
    tokens = spelling.target(terms, variables_of(terms))[:-1]
    assert spelling.read_divisor(tokens, ("x", "y")) == terms
    for spoiled in ((), tokens[1:], tokens + tokens, (*tokens, tokens[-1]), (*tokens, spelling.LARGE_PRIMES)):
        with pytest.raises(Malformed):
            spelling.read_divisor(spoiled, ("x", "y"))
    for text in ("a+b+c+d+e+f+g", "x^33+x", "x+8589934592"):
        with pytest.raises(OutOfRange):
            spelling.source(read(text).terms)


def test_evaluate_counts_any_step_that_the_kernel_accepts():
    class AllAtOnce:
        def propose(self, states, beam):
            return [[(list(teacher.solve(state, goal=FACTORED))[-1][1], -0.1)] for state in states]

    class Parrot:
        def propose(self, states, beam):
            return [[(f"SplitStep 0,0: 1*({show(state)})", -0.1)] for state in states]

    right, copied = (polyagent.evaluate(policy, goal="factored", proofs=12) for policy in (AllAtOnce, Parrot))
    keys = ("config", "full_proof_accuracy", "search_accuracy")
    assert [[row[key] for key in keys] for row in right.figures] == [["school", 100, 100], ["hard", 100, 100]]
    assert all(row["stepwise_accuracy"] == row["rollouts"]["accuracy"] == 0 for row in copied.figures)
    assert "SplitStep" in repr(right) and "SplitStep" not in repr(polyagent.evaluate(Silent, proofs=1))
