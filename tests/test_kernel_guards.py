"""One case at least for each guard of the trusted files. `python -m benchmarks guards` shows that none is missing."""

from dataclasses import FrozenInstanceError, replace
from fractions import Fraction
from types import SimpleNamespace

import pytest

from polyagent.agent.derivation import Derivation
from polyagent.verifier import kernel
from polyagent.verifier.expression import DIVISOR, Expression, Factor, Term, polynomial
from polyagent.verifier.goals import Goal, is_complete, is_proved
from polyagent.verifier.reading import read
from polyagent.verifier.steps import COARSE, FAC, FINE, MUL, SPLIT, SUM, WORKED, Refusal, Step

X, TWO = Term(1, (("x", 1),)), Factor((Term(2),))


def one_product(*factors):
    return Expression((factors,))


BAD_VALUES = {
    "a negative power": lambda: Factor(TWO.body, -2),
    "a power that is a float": lambda: Factor(TWO.body, 2.0),
    "a list of terms": lambda: Factor([X]),
    "no terms": lambda: Factor(()),
    "a term that is a list": lambda: Factor(([1, (), ()],)),
    "a float coefficient": lambda: Factor((Term(2.0),)),
    "a bool coefficient": lambda: Factor((Term(True),)),
    "a float exponent": lambda: Factor((X, Term(1, (("x", 1.0),)))),
    "exponent 0": lambda: Factor((Term(1, (("x", 0),)),)),
    "a negative exponent": lambda: Factor((Term(1, (("x", -1),)),)),
    "a name that prints as a sum": lambda: Factor((Term(1, (("x + y", 1),)),)),
    "variables out of order": lambda: Factor((Term(1, (("y", 1), ("x", 1))),)),
    "a variable twice": lambda: Factor((Term(1, (("x", 1), ("x", 1))),)),
    "a spelling of another monomial": lambda: Factor((Term(1, X.monomial, (("y", 1),)),)),
    "a list of products": lambda: Expression([(TWO,)]),
    "no products": lambda: Expression(()),
    "a list of factors": lambda: Expression(([TWO],)),
    "no factors": lambda: Expression(((),)),
    "a divisor first": lambda: one_product(Factor(TWO.body, DIVISOR)),
    "a lookalike of a factor": lambda: one_product(SimpleNamespace(body=[X], power=None, stage=5)),
    "a list put in later": lambda: read("x").replace(0, 1, [TWO]),
}


@pytest.mark.parametrize("make", BAD_VALUES.values(), ids=list(BAD_VALUES))
def test_a_bad_value_cannot_be_made(make):
    with pytest.raises(ValueError):
        make()


@pytest.mark.parametrize(
    "make",
    [
        lambda: Factor((Term(1, [("x", 1)]),)),
        lambda: Factor((Term(1, (["x", 1],)),)),
        lambda: Expression(((TWO, TWO),), b"\5"),
    ],
)
def test_nothing_mutable_and_no_stage_goes_into_a_value(make):
    with pytest.raises(TypeError):
        make()


def test_a_nested_factor_gives_no_terms():
    with pytest.raises(TypeError):
        Factor(read("(x)(y)")).terms  # noqa: B018


def test_only_the_kernel_makes_or_changes_a_theorem():
    theorem, seven = kernel.start(read("x+x")), read("7")
    for forge in (lambda: kernel.Theorem(theorem.left, seven, ()), lambda: replace(theorem, right=seven)):
        with pytest.raises(TypeError, match="only the kernel"):
            forge()
    with pytest.raises(FrozenInstanceError):
        theorem.right = seven


FAKE = SimpleNamespace(left=read("x+x"), right=read("7"), steps=())


@pytest.mark.parametrize(
    "use",
    [
        lambda: kernel.start(SimpleNamespace(products=[])),
        lambda: kernel.leap(
            kernel.start(FAKE.right), SimpleNamespace(products=FAKE.right.products, part=FAKE.right.part)
        ),
        lambda: kernel.rewrite(FAKE, Step(FAC, (0, 0), read("7")), WORKED),
        lambda: kernel.leap(FAKE, read("7")),
        lambda: kernel.meet(FAKE, kernel.start(read("7"))),
        lambda: kernel.meet(kernel.start(read("7")), FAKE),
        lambda: is_complete(FAKE),
        lambda: Goal.EXPANDED.is_reached(FAKE),
        lambda: Goal.FACTORED.is_reached(FAKE),
        lambda: Goal.EQUAL.is_reached(FAKE),
        lambda: Derivation(FAKE, WORKED, ()),
        lambda: Derivation(read("x+x"), read("7"), WORKED),
    ],
)
def test_a_lookalike_passes_for_no_theorem(use):
    with pytest.raises(TypeError):
        use()


def test_no_theorem_about_expressions_solves_an_equation():
    with pytest.raises(ValueError, match="roots"):
        Goal.SOLVED.is_reached(kernel.start(read("x")))


def test_a_derivation_has_the_steps_of_its_theorem():
    start = kernel.start(read("x+x"))
    for theorem in (kernel.rewrite(start, Step(FAC, (0, 0), read("2x")), WORKED), kernel.leap(start, read("2x"))):
        with pytest.raises(ValueError, match="steps"):
            Derivation(theorem, WORKED, ())


def test_sides_are_proved_only_when_they_meet_in_normal_form():
    x, y, untidy = (kernel.start(read(text)) for text in ("x", "y", "x+x"))
    assert is_proved([x]) and is_proved([x, x]) and kernel.meet(x, y) is None
    assert not (is_proved([x, y]) or is_proved([untidy]) or is_proved([untidy, untidy]))


@pytest.mark.parametrize(
    ("line", "holds"),
    [("(a) + (x^2+x) + (b)", True), ("(b) + (x^2+x) + (a)", True), ("(a) + (x^2) + (b)", False), ("(a) + (b)", False)],
)
def test_a_leap_goes_only_to_an_equal_line(line, holds):
    assert bool(kernel.leap(kernel.start(read("(a) + x(x+1) + (b)")), read(line))) == holds


def test_a_leap_counts_a_repeated_product_once():
    assert not kernel.leap(kernel.start(read("(x) + (x)")), read("(x)"))


BY_ZERO = one_product(Factor((Term(0),)), Factor((Term(0),), DIVISOR))
BY_X = one_product(Factor((X,)), Factor((X,), DIVISOR))
HALF_Y = polynomial((Term(Fraction(1, 2), (("y", 1),)),))

REFUSED = [
    # The step itself.
    ("(2)(3)", "SumStep", (0, 0), "6", WORKED, "form: a Step is"),
    ("(2)(3)", MUL, [0, 0], "6", WORKED, "form: a Step is"),
    ("(2)(3)", MUL, (0, 0), SimpleNamespace(products=read("6").products), WORKED, "form: a Step is"),
    ("(2)(3)", MUL, (0, 0), "(6) + (x)", WORKED, "form: the replacement must not be a sum"),
    # Sites.
    ("(2)(3)", MUL, (0,), "6", WORKED, "site: a site is"),
    ("(2)(3)", MUL, (-1, 0), "6", WORKED, "site: there is no"),
    ("(2)(3)", MUL, (1, 0), "6", WORKED, "site: there is no"),
    ("(2)(3)", MUL, (0, 2), "6", WORKED, "site: there is no"),
    ("(2)(3)", MUL, (0, 0, 0, 0), "6", WORKED, "site: factor 0 of product 0 is not a nested"),
    ("x+1", FAC, (0, 0), "x+1", WORKED, "site:"),
    ("(2)(x+x)", FAC, (0, 1), "(2)(2x)", COARSE, "site:"),
    ("(2)(x)", FAC, (0, 0), "(2)(x)", COARSE, "site:"),
    ("(2)(3)", MUL, (0, 1), "3", FINE, "site:"),
    ("(x+x)(3)", MUL, (0, 0), "6x", FINE, "site:"),
    ("(3)(x+x)", MUL, (0, 0), "6x", FINE, "site:"),
    ("(x)/2*(y)", MUL, (0, 1), HALF_Y, FINE, "site:"),
    ("(2)(3)", MUL, (0, 1), "6", COARSE, "site:"),
    ("(x+x)(3)", MUL, (0, 0), "6x", COARSE, "site:"),
    ("(2)(3) + (1)", SUM, (0, 0), "7", WORKED, "site:"),
    ("(2) + (3)", SUM, (1, 0), "3", WORKED, "site:"),
    ("(2) + (3)", SUM, (1, 0), "5", COARSE, "site:"),
    ("2", SUM, (0, 0), "2", COARSE, "site:"),
    ("(2)(3) + (1)", SUM, (0, 0), "7", COARSE, "site:"),
    # Normal forms.
    ("x+x", FAC, (0, 0), "x^2+x+1", WORKED, "size: 3 terms"),
    ("1+x", FAC, (0, 0), "1+x", WORKED, "form: like terms"),
    ("x+x", FAC, (0, 0), "2x^1", WORKED, "form: terms must be tidy"),
    ("x-x+1", FAC, (0, 0), "0*x+1", WORKED, "form: terms that are 0"),
    ("x+x", FAC, (0, 0), "2y", WORKED, "form: the site has no variable y"),
    ("x+x", FAC, (0, 0), "3x", WORKED, "value: the replacement is off by x"),
    ("x+x", FAC, (0, 0), "(2x)(y)", WORKED, "size: 2 factors"),
    ("x+x", FAC, (0, 0), "(2x)^2", WORKED, "form: a FacStep changes only"),
    ("(2)(x+x)", FAC, (0, 0), "(3)(2x)", COARSE, "form: a FacStep changes only"),
    ("(2) + (3)", SUM, (0, 0), "(5)(x)", WORKED, "form: the replacement must be one list"),
    ("(2) + (3)", SUM, (0, 0), "(5)^2", WORKED, "form: the replacement must be one list"),
    ("(2) + (3)", SUM, (0, 0), one_product(Factor(read("(5)(1)"))), WORKED, "form: the replacement must be one list"),
    ("(2) + (3)", SUM, (0, 0), "6", COARSE, "value:"),
    # Products and powers.
    ("(x+2)(x+3)", MUL, (0, 0), "x^2+5x+6", WORKED, "size: 3 terms"),
    ("(x+2)(x+3)", MUL, (0, 0), "x^2+2x^1+3x+6", WORKED, "form: terms must be tidy"),
    ("(x+2)(x+3)", MUL, (0, 0), "x^2+x+4x+6", WORKED, "form: the value is right"),
    ("(x+2)(x+3)", MUL, (0, 0), "x^2+2x+3x+7", WORKED, "value: the replacement is off by 1"),
    ("(x+2)(x+3)", MUL, (0, 0), "x^2+5x+7", FINE, "value:"),
    ("(2x)^3", MUL, (0, 0), "6x^3", WORKED, "value:"),
    ("(x+2)^4", MUL, (0, 0), "x^2+2x+2x+4", WORKED, "form: p^(2k)"),
    ("(x+2)^3", MUL, (0, 0), "(x^2+2x+2x+4)(x+3)", WORKED, "form: p^(2k)"),
    ("(x+2)^4", MUL, (0, 0), "(x^2+2x+2x+5)^2", WORKED, "value:"),
    (BY_ZERO, MUL, (0, 0), "0", WORKED, "form: a divisor"),
    (BY_X, MUL, (0, 0), "1", FINE, "form: a divisor"),
    # Splitting.
    ("(2)(x^2-1)", SPLIT, (0, 1), "2(x+1)(x-1)", WORKED, "site: a SplitStep"),
    ("-1+x^2", SPLIT, (0, 0), "(x+1)(x-1)", WORKED, "site: a SplitStep"),
    ("(0)(x)", SPLIT, (0, 0), "(0)(x)(x)", WORKED, "site: a SplitStep"),
    ("2x+2", SPLIT, (0, 0), "(1+1)(x+1)", FINE, "form: each factor"),
    ("x^2-1", SPLIT, (0, 0), "(x+1)^0(x+1)(x-1)(x^9999)(x^9999)", WORKED, "size: the factors"),
    ("x^2-1", SPLIT, (0, 0), "(x-1)^2", COARSE, "value: the replacement is off by -2*x + 2"),
    *(
        (before, SPLIT, (0, 0), after, WORKED, "form: the value is right, but it is factored no further")
        for before, after in [
            ("x^2-1", "(1)(x^2-1)"),
            ("x^2-1", "-(-x^2+1)"),
            ("x^2-1", "(x^2-1)(x+1)^0"),
            ("x+1", "2(1/2*x+1/2)"),
            ("x+1", "1/2*(2x+2)"),
            ("1/2*x+1/3", "2(1/4*x+1/6)"),
            ("x(x+1)", "x^2+x"),
        ]
    ),
]


@pytest.mark.parametrize(("state", "rule", "site", "after", "granularity", "reason"), REFUSED)
def test_a_refusal_says_which_check_failed(state, rule, site, after, granularity, reason):
    state, after = (read(part) if isinstance(part, str) else part for part in (state, after))
    with pytest.raises(Refusal) as refusal:
        kernel.rewrite(kernel.start(state), Step(rule, site, after), granularity)
    assert str(refusal.value).startswith(reason)


@pytest.mark.parametrize(
    ("summands", "after", "check"),
    [(1, "1", "site"), (-1, "6", "site"), (4, "10", "site"), (9, "6", "site"), (3, "3", "value"), (3.0, "6", "form")],
)
def test_a_sum_step_covers_two_or_more_expanded_products(summands, after, check):
    theorem = kernel.start(read("(1) + (2) + (3) + (2)(2)"))
    assert kernel.rewrite(theorem, Step(SUM, (0, 0), read("6"), 3), WORKED).right == read("(6) + (2)(2)")
    assert kernel.rewrite(theorem, Step(SUM, (0, 0), read("3"), 3), FINE).right == read("(3) + (3) + (2)(2)")
    with pytest.raises(Refusal) as refusal:
        kernel.rewrite(theorem, Step(SUM, (0, 0), read(after), summands), WORKED)
    assert refusal.value.check == check
