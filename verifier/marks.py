"""The MarkStep of annotated proofs: it copies the state, names the next rule and marks what that rule covers."""

from typing import NamedTuple

from polyagent.verifier.expression import Expression
from polyagent.verifier.steps import Granularity, Refusal, Rule, covered, next_site

MARK_STEP = "MarkStep"


class Marked(NamedTuple):
    state: Expression
    rule: Rule
    factors: range  # counted through the whole state, which has no nested bracket


Position = Expression | Marked  # a line of a proof in one of the paper's formats


def state_of(line: Position) -> Expression:
    return line.state if isinstance(line, Marked) else line


def next_mark(state: Expression, granularity: Granularity) -> Marked:
    place = next_site(state, granularity)
    assert place is not None
    rule, (i, j) = place
    first = sum(map(len, state.products[:i])) + j
    count = sum(map(len, covered(state, *place, granularity).products))
    return Marked(state, rule, range(first, first + count))


def require_mark(state: Expression, claimed: object, granularity: Granularity) -> None:
    """Raises Refusal."""
    if not isinstance(claimed, Marked):
        raise Refusal("form", "a MarkStep names a rule and marks its site")
    if claimed.state != state:
        raise Refusal("value", "a MarkStep must copy the state unchanged")
    if claimed != next_mark(state, granularity):
        raise Refusal("site", "the mark is not on the next site in order")
