"""The school method that a SplitStep amounts to, and the lines that a teacher would write on the way."""

from collections import Counter
from enum import StrEnum
from typing import NamedTuple

from polyagent.verifier import kernel
from polyagent.verifier.expansion import normal_form, quotient
from polyagent.verifier.expression import (
    NEGATION,
    ONE,
    Expression,
    Factor,
    Product,
    Term,
    Terms,
    bracket,
    polynomial,
    variables_of,
)
from polyagent.verifier.factored import common_factor
from polyagent.verifier.kernel import VerifiedStep
from polyagent.verifier.steps import SPLIT


class Method(StrEnum):
    COMMON_FACTOR = "common factor"
    SQUARES = "difference of squares"
    PERFECT_SQUARE = "perfect square"
    SUM_OF_CUBES = "sum of cubes"
    DIFFERENCE_OF_CUBES = "difference of cubes"
    TRINOMIAL = "trinomial"
    GROUPING = "grouping"
    FACTOR_THEOREM = "factor theorem"
    DIVISION = "division"
    SEVERAL = "several at once"


class Between(NamedTuple):
    """A line on the way, which the kernel has found equal to what the step covers."""

    phrase: str
    line: Expression


_Insides = list[tuple[str, Expression]]  # each is a phrase, and what stands for the bracket that is being split


class Explanation(NamedTuple):
    method: Method
    lines: tuple[Between, ...] = ()


def explain(step: VerifiedStep) -> Explanation | None:
    """The school method of a SplitStep, or None for a step of any other rule.

    It depends only on the shapes of the factors, and not on who found them or how.
    """
    if step.rule is not SPLIT:
        return None
    old, new = _sums(step.before), _sums(step.after)
    lost, gained = old - new, new - old
    if len(lost) != 1 or len(gained) > 2:
        return Explanation(Method.SEVERAL)
    ((whole, copies),), parts = lost.items(), list(gained)
    if len(parts) == 1 and gained[parts[0]] == copies and len(parts[0]) == len(whole):
        return Explanation(Method.COMMON_FACTOR)
    if gained.total() != 2 * copies or _times(parts[0], parts[-1]) != whole:
        return Explanation(Method.SEVERAL)
    short, long = sorted((parts[0], parts[-1]), key=len)
    method, insides = _method(whole, short, long), _Insides()
    if method in (Method.TRINOMIAL, Method.GROUPING):
        insides = _expansion_backwards(whole, short, long)
    elif method is Method.SQUARES and len(long) > 2:
        insides = _squares(short, long)
    elif method in (Method.FACTOR_THEOREM, Method.DIVISION):
        insides = _pairs(whole, short) or _pairs(whole, long)
        method = Method.GROUPING if insides else method
    lines = [Between(phrase, _put_in(step.before.products[0], whole, inside)) for phrase, inside in insides]
    return Explanation(method, tuple([b for b in lines if kernel.leap(kernel.start(step.before), b.line)]))


def _sums(product: Expression) -> Counter[Terms]:
    copies: Counter[Terms] = Counter()
    for factor in product.products[0]:
        copies[factor.terms] += (len(factor.terms) > 1) * (1 if factor.power is None else factor.power)
    return +copies


def _method(whole: Terms, short: Terms, long: Terms) -> Method:
    lengths = len(whole), len(short), len(long)
    if short == long:
        return Method.PERFECT_SQUARE
    if lengths == (2, 2, 2) or [(abs(c), m) for c, m, _ in short] == [(abs(c), m) for c, m, _ in long]:
        return Method.SQUARES
    if lengths == (2, 2, 3):
        is_sum = whole[0].coefficient * whole[1].coefficient > 0
        return Method.SUM_OF_CUBES if is_sum else Method.DIFFERENCE_OF_CUBES
    if lengths == (3, 2, 2):
        return Method.TRINOMIAL
    if len(whole) == len(short) * len(long):
        return Method.GROUPING
    is_linear = all(exponent == 1 for term in short for _, exponent in term.monomial)
    return Method.FACTOR_THEOREM if is_linear and len(variables_of(whole)) == 1 else Method.DIVISION


def _expansion_backwards(whole: Terms, short: Terms, long: Terms) -> _Insides:
    """The lines that show the product's expansion in reverse.

    The bracket that the groups share is one that needs no change in the order of the terms, if there is such a one.
    """
    shared, outside = (long, short) if _spread(long, short) == whole else (short, long)
    spread = _spread(shared, outside)
    groups = Expression(tuple([(Factor((term,)), Factor(shared))[(term,) == ONE :] for term in outside]))
    phrase = "split the middle term" if len(spread) > len(whole) else "reorder"
    return [(phrase, polynomial(spread))] * (spread != whole) + [("group", groups)]


def _squares(one: Terms, other: Terms) -> _Insides:
    """The line that shows a difference of squares. The factors are A + B and A - B, so A is their shared terms."""
    a, b = tuple([t for t in one if t in other]), tuple([t for t in one if t not in other])
    if not (a and b):
        return []
    b = _times(NEGATION.terms, b) if b[0].coefficient < 0 else b
    return [("write as two squares", Expression((_square(a, 1), _square(b, -1))))]


def _square(terms: Terms, sign: int) -> Product:
    """The square of a single letter needs no bracket."""
    number, monomial, _ = terms[0]
    if len(terms) == 1 and number == 1 and [n for _, n in monomial] == [1]:
        return (Factor((Term(sign, ((monomial[0][0], 2),)),)),)
    return (NEGATION, Factor(terms, 2))[sign > 0 :]


def _pairs(whole: Terms, shared: Terms) -> _Insides:
    """The grouping of four terms that fall into two pairs, each divisible by this factor; empty if they do not."""
    for partner in whole[1:] if len(whole) == 4 else ():
        pairs = (whole[0], partner), tuple([term for term in whole[1:] if term != partner])
        quotients = [quotient(pair, shared) for pair in pairs]
        if all(_times(rest, shared) == pair for rest, pair in zip(quotients, pairs, strict=True)):
            groups = Expression(tuple([_group(rest, shared) for rest in quotients]))
            return [("reorder", polynomial(pairs[0] + pairs[1]))] * (partner != whole[1]) + [("group", groups)]
    return []


def _group(rest: Terms, shared: Terms) -> Product:
    front = (common_factor(rest),)
    return tuple([Factor(terms) for terms in (front, quotient(rest, front), shared) if terms != ONE])


def _put_in(product: Product, whole: Terms, inside: Expression) -> Expression:
    if product == (Factor(whole),):
        return inside
    return Expression((tuple([bracket(inside, f.power) if f.terms == whole else f for f in product]),))


def _spread(shared: Terms, outside: Terms) -> Terms:
    return tuple([product for term in outside for product in _times((term,), shared)])


def _times(left: Terms, right: Terms) -> Terms:
    return normal_form(Expression(((Factor(left), Factor(right)),)))
