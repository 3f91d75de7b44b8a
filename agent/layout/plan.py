"""Which calls make up a step.

Nothing here computes a term. Code only cuts a large site into windows and joins what the network wrote.
"""

from collections.abc import Generator
from fractions import Fraction
from itertools import takewhile
from typing import Any, TypeVar

from polyagent.agent.layout.calls import Call, Choose, Collect, Distribute, Halve, Malformed, OutOfRange
from polyagent.agent.layout.scheduling import together
from polyagent.verifier.expression import (
    DIVISOR,
    ONE,
    ZERO,
    Expression,
    Factor,
    Term,
    Terms,
    all_terms,
    monomial_order,
    polynomial,
)
from polyagent.verifier.steps import Refusal, Rule, Site, Step, covered, halved_power

T = TypeVar("T")
Plan = Generator[list[Call], list[Any], T]

MAX_RIGHT_TERMS = 8
MAX_SITE_TERMS = 20_000


def write_step(state: Expression, window: int) -> Plan[Step]:
    rule, site = yield from _choose(state)
    try:
        before = covered(state, rule, site)
    except Refusal as refusal:
        raise Malformed(refusal.reason) from None
    factors = before.products[0]
    if rule is not Rule.MUL:
        after = polynomial((yield from _collect(tuple(all_terms(before)), window)))
    elif len(factors) == 1:
        after = yield from _power(factors[0], window)
    else:
        left, right = factors
        divided = (Term(1 / Fraction(right.terms[0].coefficient)),) if right.power == DIVISOR else right.terms
        after = polynomial((yield from _distribute(left.terms, divided, window)))
    return Step(rule, site, after)


def _choose(scope: Expression) -> Plan[tuple[Rule, Site]]:
    site: Site = ()
    while True:
        ((rule, i, j),) = yield [Choose(scope)]
        site += (i, j)
        if rule is not None:
            return rule, site
        if not isinstance(inside := scope.products[i][j].body, Expression):
            raise Malformed("it opens a bracket that is not nested")
        scope = inside


def _power(factor: Factor, window: int) -> Plan[Expression]:
    base = factor.terms
    assert factor.power is not None
    ((half, odd),) = yield [Halve(factor.power)]
    if half and len(base) > 1:
        return halved_power(Factor((yield from _distribute(base, base, window))), factor, half, odd)
    # A power of one term is a single step, by repeated squaring.
    result = base if odd else ONE
    while half:
        power = half
        base, (half, odd) = yield [Distribute(base, base, partial=True), Halve(power)]
        if half > power // 2 or len(base) > 1:
            raise Malformed("a power does not shrink")
        if odd:
            (result,) = (base,) if result is ONE else (yield [Distribute(result, base, partial=True)])
    return polynomial(result)


def _distribute(left: Terms, right: Terms, window: int) -> Plan[Terms]:
    _require_small(len(left) * len(right))
    rows = max(1, min(MAX_RIGHT_TERMS, window // len(left)))
    partial = len(left) > window or len(right) > rows
    blocks = yield [Distribute(a, b, partial) for b in _chunks(right, rows) for a in _chunks(left, window)]
    return _joined(blocks)


def _collect(terms: Terms, window: int) -> Plan[Terms]:
    _require_small(len(terms))
    runs = yield [Collect(chunk, len(terms) > window) for chunk in _chunks(terms, window)]
    while len(runs) > 1:
        merged = yield from together(_merge(a, b, window) for a, b in zip(runs[::2], runs[1::2], strict=False))
        runs = merged + runs[2 * len(merged) :]
    return _joined(runs)


def _merge(left: Terms, right: Terms, window: int) -> Plan[Terms]:
    """Merge two sorted runs, a window at a time."""
    merged: list[Terms] = []
    while left and right:
        shown = min(len(left), max(window // 2, window - len(right)))
        heads = left[:shown], right[: window - shown]
        (terms,) = yield [Collect(heads[0] + heads[1], partial=True)]
        # Past the first place where a run is cut off, its unseen terms may belong in between.
        cuts = [head[-1].monomial for head, run in zip(heads, (left, right), strict=True) if len(head) < len(run)]
        if not cuts:
            return _joined([*merged, terms])
        last = min(map(monomial_order, cuts))
        kept, used_left, used_right = (_down_to(last, part) for part in (terms, *heads))
        if not (used_left or used_right):
            raise Malformed("a run of terms is out of order")
        merged.append(kept)
        left, right = left[len(used_left) :], right[len(used_right) :]
    return _joined([*merged, left, right])


def _down_to(last: tuple[object, ...], terms: Terms) -> Terms:
    return tuple(takewhile(lambda term: monomial_order(term.monomial) <= last, terms))


def _chunks(terms: Terms, size: int) -> list[Terms]:
    return [terms[start : start + size] for start in range(0, len(terms), size)]


def _joined(parts: list[Terms]) -> Terms:
    return tuple([term for part in parts if part != ZERO for term in part]) or ZERO


def _require_small(terms: int) -> None:
    if terms > MAX_SITE_TERMS:
        raise OutOfRange(f"the site has more than {MAX_SITE_TERMS:,} terms or pairs")
