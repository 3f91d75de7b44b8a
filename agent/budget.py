"""The network's budget of work for one problem. It counts tokens, so it is the same on a slow machine."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from polyagent.verifier.expression import Expression, Term, all_terms
from polyagent.verifier.limits import Budget, TooLarge, within_limits
from polyagent.verifier.order import Style, next_site, summands_at
from polyagent.verifier.sites import covered
from polyagent.verifier.steps import MUL

USUAL_TOKENS = 30_000  # about a second of one core
REHEARSAL_SHARE = 1 / 8  # the most that one product may take in advance, since the proof may never reach it
TOKENS_TO_CHOOSE = 25
TOKENS_A_TERM = 10  # roughly, for each term that the size estimate counts as read or written


def tokens_of_next_step(state: Expression, style: Style) -> int:
    """About how many tokens the network will read and write, if it makes no mistake."""
    if (place := next_site(state)) is None:
        return 0
    before = covered(state, *place, summands=summands_at(state, *place, style))
    if place[0] is not MUL:
        return TOKENS_TO_CHOOSE + 2 * _tokens(all_terms(before))
    left, right = before.products[0][0].terms, before.products[0][-1].terms
    return TOKENS_TO_CHOOSE + len(left) * _tokens(right) + len(right) * _tokens(left)


def affordable_products(start: Expression, tokens: float) -> Iterator[Expression]:
    """The first products of the expression, as many as a budget of this many tokens is likely to reach."""
    estimate = Budget(tokens / TOKENS_A_TERM)
    with suppress(TooLarge):
        for place in range(len(start.products)):
            estimate.spend_on(product := start.part(place, place + 1))
            yield product


def is_past_the_budget(start: Expression) -> bool:
    """Whether the size estimate says, before any step is taken, that the usual budget will not be enough."""
    return not within_limits(start, USUAL_TOKENS / TOKENS_A_TERM)


def _tokens(terms: Iterable[Term]) -> int:
    """The tokens that spell these terms. Each term takes a label, and a letter and an exponent for each variable."""
    return sum([1 + 2 * len(term.monomial) for term in terms])
