"""Which calls make up a step.

Code cuts a large site into windows, and joins what the network wrote. It does some of the work itself: it sorts the
terms of a long site into ranges, takes a divisor's reciprocal, and writes the 1 of a power 0. `aids.py` finds out when
a step must say so.
"""

from collections import defaultdict
from fractions import Fraction
from itertools import takewhile
from operator import itemgetter

from polyagent.agent.asking import Asking, together
from polyagent.agent.model.tokens import Malformed, OutOfRange
from polyagent.agent.worked.calls import Call, Choose, Collect, Distribute, Halve
from polyagent.verifier.expression import (
    DIVISOR,
    ONE,
    ZERO,
    Expression,
    Factor,
    Monomial,
    Term,
    Terms,
    all_terms,
    monomial_order,
    polynomial,
)
from polyagent.verifier.order import SCHOOL, Style, summands_at
from polyagent.verifier.rules import halved_power
from polyagent.verifier.sites import covered
from polyagent.verifier.steps import Refusal, Rule, Site, Step

type Plan[T] = Asking[Call, T]
_Order = tuple[object, ...]

MAX_RIGHT_TERMS = 8
MAX_SITE_TERMS = 20_000
LONG_SITE_TERMS = 64  # above this, code does more of the ordering, so that the work stays linear


def write_step(state: Expression, window: int, style: Style) -> Plan[Step]:
    rule, site = yield from _choose(state)
    summands = summands_at(state, rule, site, style)
    try:
        before = covered(state, rule, site, summands=summands)
    except Refusal as refusal:
        raise Malformed(refusal.reason) from None
    factors = before.products[0]
    if rule is not Rule.MUL:
        after = polynomial((yield from _collect(tuple(all_terms(before)), window)))
    elif len(factors) == 1:
        after = yield from _power(factors[0], window)
    else:
        left, right = (factor.terms for factor in factors)
        if factors[1].power == DIVISOR:
            right = (Term(1 / Fraction(right[0].coefficient)),)
        # A call runs through its first list for each term of its second. So for school's order, the two lists are
        # swapped.
        after = polynomial((yield from _distribute(*((right, left) if style is SCHOOL else (left, right)), window)))
    return Step(rule, site, after, summands)


def in_smaller_windows(call: Call, is_long: bool) -> Plan[Terms] | None:
    """A plan that answers the call in smaller pieces, for when the network got it wrong. None if it is too small."""
    if isinstance(call, Distribute) and (pairs := len(call.left) * len(call.right)) > 1:
        return _distribute(call.left, call.right, (pairs + 1) // 2)
    if isinstance(call, Collect) and len(call.terms) > 2:
        return (_collect_by_range if is_long else _collect)(call.terms, (len(call.terms) + 1) // 2)
    return None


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
        base, (half, odd) = yield [Distribute(base, base), Halve(power)]
        if half > power // 2 or len(base) > 1:
            raise Malformed("a power does not shrink")
        if odd:
            (result,) = (base,) if result is ONE else (yield [Distribute(result, base)])
    return polynomial(result)


def _distribute(left: Terms, right: Terms, window: int) -> Plan[Terms]:
    _require_small(len(left) * len(right))
    rows = max(1, min(MAX_RIGHT_TERMS, window // len(left)))
    blocks = yield [Distribute(a, b) for b in _chunks(right, rows) for a in _chunks(left, window)]
    return _joined(blocks)


def _collect(terms: Terms, window: int) -> Plan[Terms]:
    _require_small(len(terms))
    if len(terms) > LONG_SITE_TERMS:
        return (yield from _collect_by_range(terms, window // 2 + 1))  # close monomials are the hard ones
    runs = yield [Collect(chunk) for chunk in _chunks(terms, window)]
    while len(runs) > 1:
        pairs = zip(runs[::2], runs[1::2], strict=False)
        merged = yield from together(_merge(a, b, window) for a, b in pairs)
        runs = merged + runs[2 * len(merged) :]
    return _joined(runs)


def _collect_by_range(terms: Terms, window: int) -> Plan[Terms]:
    """Collect a long list in windows that each hold all the terms of one range of monomials.

    The network then sees each term once, where merging sorted runs would show it log n times.
    """
    like: dict[Monomial, list[Term]] = defaultdict(list)
    for term in terms:
        like[term.monomial].append(term)
    first_seen = {monomial: place for place, monomial in enumerate(like)}
    order = sorted(like, key=monomial_order)
    windows: list[list[tuple[int, Term]]] = []
    for monomial, group in zip(
        order, (yield from together(_fitted(tuple(like[m]), window) for m in order)), strict=True
    ):
        if not windows or len(windows[-1]) + len(group) > window:
            windows.append([])
        windows[-1] += [(first_seen[monomial], term) for term in group]
    # Within a window the terms are not shown in order: that is left to the network.
    return _joined((yield [Collect(tuple([term for _, term in sorted(held, key=itemgetter(0))])) for held in windows]))


def _fitted(like: Terms, window: int) -> Plan[Terms]:
    """Like terms, collected in parts until they fit one window."""
    while (count := len(like)) > window:
        if len(like := _joined((yield [Collect(chunk) for chunk in _chunks(like, window)]))) >= count:
            raise Malformed("like terms were not collected")
    return like


def _merge(left: Terms, right: Terms, window: int) -> Plan[Terms]:
    """Merge two sorted runs. Each window shows the heads of both, and all windows go in one batch."""
    calls: list[Call] = []
    ends: list[_Order | None] = []
    i = j = 0
    while i < len(left) and j < len(right):
        a = left[i : i + max(window // 2, window - (len(right) - j))]
        b = right[j : j + window - len(a)]
        # Past the first place where a run is cut off, its unseen terms may belong in between.
        cuts = [head[-1].monomial for head, rest in ((a, len(left) - i), (b, len(right) - j)) if len(head) < rest]
        end = min(map(monomial_order, cuts), default=None)
        used_left, used_right = len(_down_to(end, a)), len(_down_to(end, b))
        if not (used_left or used_right):
            raise Malformed("a run of terms is out of order")
        calls.append(Collect(a + b))
        ends.append(end)
        i, j = i + used_left, j + used_right
    return _joined([*map(_down_to, ends, (yield calls), strict=True), left[i:], right[j:]])


def _down_to(end: _Order | None, terms: Terms) -> Terms:
    return tuple(takewhile(lambda term: end is None or monomial_order(term.monomial) <= end, terms))


def _chunks(terms: Terms, size: int) -> list[Terms]:
    return [terms[start : start + size] for start in range(0, len(terms), size)]


def _joined(parts: list[Terms]) -> Terms:
    return tuple([term for part in parts if part != ZERO for term in part]) or ZERO


def _require_small(terms: int) -> None:
    if terms > MAX_SITE_TERMS:
        raise OutOfRange(f"the site has more than {MAX_SITE_TERMS:,} terms or pairs")
