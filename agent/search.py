"""Verifier-guided search: greedy first, then the beam's hypotheses in order, then the exact rules or SymPy."""

from collections.abc import Sequence
from math import inf

from polyagent.agent.budget import REHEARSAL_SHARE, affordable_products, tokens_of_next_step
from polyagent.agent.derivation import Attempt, Author, Derivation, Refused
from polyagent.agent.policy import Policy, Proposal, ask
from polyagent.verifier import kernel
from polyagent.verifier.expression import DONE, Expression
from polyagent.verifier.goals import EXPANDED, Goal, is_end
from polyagent.verifier.order import SCHOOL, Style
from polyagent.verifier.steps import WORKED, Granularity


def derive(
    starts: Sequence[Expression],
    policy: Policy,
    beam: int = 5,
    fallback: bool = True,
    granularity: Granularity = WORKED,
    goal: Goal = EXPANDED,
    *,
    style: Style = SCHOOL,
    budget: float = inf,
    in_order: bool = True,
) -> list[Derivation]:
    """All derivations advance together, so that their calls share batches. Without `fallback` some may stop short.

    Once a derivation has cost the policy `budget` tokens, the exact rules finish it.
    """
    going = attempts = [Attempt(kernel.start(start), granularity, goal, style, in_order) for start in starts]
    while going := [attempt for attempt in going if not (attempt.refused or is_end(attempt.state, goal))]:
        # A batch takes as long as its longest output. SumSteps have the longest, so they wait and are then decoded
        # together.
        waiting = [attempt for attempt in going if min(attempt.state.stages) < DONE] or going
        for width in sorted({1, beam}):
            if budget < inf:
                waiting = [attempt for attempt in waiting if _can_afford_a_step(attempt, width, budget)]
            replies = ask(policy, [attempt.state for attempt in waiting], width)
            waiting = [one for one, proposals in zip(waiting, replies, strict=True) if not _take_first(one, proposals)]
        for attempt in waiting if fallback else ():
            attempt.follow_the_rules()
    return [attempt.ended() for attempt in attempts]


def by_the_rules(start: Expression, granularity: Granularity, goal: Goal = EXPANDED) -> Derivation:
    attempt = Attempt(kernel.start(start), granularity, goal)
    attempt.finish_by_the_rules()
    return attempt.ended()


def rehearse(starts: Sequence[Expression], policy: Policy, beam: int, style: Style, budget: float) -> None:
    """Expand all the products side by side in advance, so that their calls share batches.

    The proof takes the products one at a time, and a policy that remembers its calls then has the answers ready.
    """
    products = (piece for start in starts if len(start.products) > 1 for piece in affordable_products(start, budget))
    if len(pieces := [piece for piece in dict.fromkeys(products) if not piece.is_normal]) > 1:
        derive(pieces, policy, beam, fallback=False, style=style, budget=budget * REHEARSAL_SHARE)


def _can_afford_a_step(attempt: Attempt, beam: int, budget: float) -> bool:
    """Whether a try at the next step fits the network's budget. If not, the exact rules finish the attempt here."""
    attempt.tokens += beam * tokens_of_next_step(attempt.state, attempt.style)
    if attempt.tokens > budget:
        reason = f"past the network's budget of {budget:,} tokens, which --policy-only lifts"
        attempt.refused.insert(0, Refused("", reason))  # a short trace shows only the first
        attempt.finish_by_the_rules()
    return attempt.tokens <= budget


def _take_first(attempt: Attempt, proposals: list[Proposal]) -> bool:
    for action, _, confidence, is_bound, note, aids, retries in proposals:
        if action is None:
            attempt.refuse(Refused("", note or "malformed"))
        elif attempt.take(action, Author.POLICY, confidence, is_bound, aids, retries):
            return True
    return False
