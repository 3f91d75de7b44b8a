"""The exact rewriting rules. They share no arithmetic with the kernel, so each tests the other.

Factoring has no such rule, so there SymPy stands in.
"""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import lru_cache, reduce
from itertools import combinations, islice

from polyagent.env.splitting import next_to_split, split_by
from polyagent.verifier import kernel
from polyagent.verifier.expansion import quotient
from polyagent.verifier.expression import (
    DIVISOR,
    ONE,
    UNTIDY,
    ZERO,
    Expression,
    Factor,
    Monomial,
    Number,
    Term,
    Terms,
    monomial_order,
    polynomial,
    variable_order,
)
from polyagent.verifier.factored import common_factor, irreducible_factors
from polyagent.verifier.goals import EXPANDED, Goal
from polyagent.verifier.kernel import Theorem
from polyagent.verifier.order import SCHOOL, Style, next_site, summands_at
from polyagent.verifier.rules import halved_power
from polyagent.verifier.sites import covered, substitute
from polyagent.verifier.steps import COARSE, FAC, SPLIT, SUM, WORKED, Granularity, Rule, Step

MOST_CHOICES = 200  # how many products of a polynomial's irreducible factors are considered as its divisor


@lru_cache(maxsize=65536)
def multiply_monomials(left: Monomial, right: Monomial) -> Monomial:
    exponents = dict(left)
    for name, exponent in right:
        exponents[name] = exponents.get(name, 0) + exponent
    return tuple([(name, exponents[name]) for name in sorted(exponents, key=variable_order)])


def distribute(left: Terms, right: Terms) -> Terms:
    """The pairwise products: all of `left` times the first term of `right`, then times its second, and so on."""
    pairs = [Term(a * b, multiply_monomials(m, n)) for b, n, _ in right if b for a, m, _ in left if a]
    return tuple(pairs) or ZERO


def collect(terms: Iterable[Term]) -> Terms:
    totals: dict[Monomial, Number] = {}
    for coefficient, monomial, _ in terms:
        totals[monomial] = totals.get(monomial, 0) + coefficient
    return tuple([Term(totals[m], m) for m in sorted(totals, key=monomial_order) if totals[m]]) or ZERO


def expand(expression: Expression) -> Terms:
    """The normal form, in one go."""
    terms: list[Term] = []
    for product in expression.products:
        result = _expand_factor(product[0])
        for factor in product[1:]:
            result = collect(distribute(result, _expand_factor(factor)))
        terms += result
    return collect(terms)


def _expand_factor(factor: Factor) -> Terms:
    base = expand(factor.body) if isinstance(factor.body, Expression) else collect(factor.body)
    if factor.power == DIVISOR:
        return (Term(1 / Fraction(base[0].coefficient)),)
    return base if factor.power is None else _power(base, factor.power)


def _power(base: Terms, exponent: int) -> Terms:
    if exponent < 2:
        return base if exponent else ONE
    even = _power(collect(distribute(base, base)), exponent // 2)
    return collect(distribute(even, base)) if exponent % 2 else even


def multiply(first: Terms, *others: Terms) -> Terms:
    return reduce(lambda left, right: collect(distribute(left, right)), others, first)


def divisor_of(terms: Terms) -> Terms:
    """The common factor, or else the product of SymPy's factors that leaves the fewest terms to write.

    That is the school's choice: x^4 - 16 gives up x^2 + 4, and not x - 2.
    """
    if (common := (common_factor(terms),)) != ONE:
        return common
    factors = [multiply(f, (Term(1 / Fraction(common_factor(f).coefficient)),)) for f in irreducible_factors(terms)]
    choices = (some for count in range(1, len(factors) // 2 + 1) for some in combinations(factors, count))
    divisors = [multiply(*some) for some in dict.fromkeys(islice(choices, MOST_CHOICES))]
    best = min(divisors, key=lambda divisor: len(divisor) + len(quotient(terms, divisor)))
    return min(best, quotient(terms, best), key=len)


def rewrite(rule: Rule, before: Expression, granularity: Granularity, style: Style = SCHOOL) -> Expression:
    """The replacement that the rule gives for what it covers."""
    factors = before.products[0]
    if rule is SPLIT:
        return split_by(before, terms := next_to_split(before), divisor_of(terms)).after
    if rule is FAC:
        return Expression((tuple([Factor(collect(f.terms), f.power) if f.stage == UNTIDY else f for f in factors]),))
    if rule is SUM or granularity is COARSE:
        return polynomial(expand(before))
    first, last = factors[0], factors[-1]
    if first.power is not None and (first.power < 2 or len(first.terms) == 1):
        return polynomial(expand(before))
    left, right = first.terms, _expand_factor(last) if last.power == DIVISOR else last.terms
    pairs = distribute(right, left) if style is SCHOOL else distribute(left, right)
    result = pairs if granularity is WORKED else collect(pairs)
    if first.power is None:
        return polynomial(result)
    return halved_power(Factor(result), first, first.power // 2, first.power % 2 == 1)


def next_step(
    state: Expression, granularity: Granularity = WORKED, goal: Goal = EXPANDED, style: Style = SCHOOL
) -> Step | None:
    """The next step in the paper's order, or None at the goal."""
    if (place := next_site(state, granularity, goal)) is None:
        return None
    rule, site = place
    summands = summands_at(state, rule, site, style) if granularity is WORKED else 2
    return Step(
        rule, site, rewrite(rule, covered(state, rule, site, granularity, summands), granularity, style), summands
    )


def solve(
    state: Expression, granularity: Granularity = WORKED, goal: Goal = EXPANDED, style: Style = SCHOOL
) -> Iterator[tuple[Expression, Step]]:
    """Each state of the proof but the last, with the step that is taken there."""
    while step := next_step(state, granularity, goal, style):
        yield state, step
        state = substitute(state, step, granularity)


def theorem_of(problem: Expression, granularity: Granularity = WORKED, goal: Goal = EXPANDED) -> Theorem:
    """The whole proof, with each step verified by the kernel."""
    theorem = kernel.start(problem)
    while step := next_step(theorem.right, granularity, goal):
        theorem = kernel.rewrite(theorem, step, granularity)
    return theorem
