"""Fine and coarse proofs: a worked proof with its steps merged, and checked again by the kernel."""

from collections.abc import Iterator
from itertools import groupby

from polyagent.agent.derivation import Attempt, Author, Derivation, ProofStep, fallback_for
from polyagent.verifier import kernel
from polyagent.verifier.expression import UNTIDY, Expression, Factor
from polyagent.verifier.sites import scope_of
from polyagent.verifier.steps import Granularity, Rule, Step

_Merged = tuple[Step, list[ProofStep]]


def merge(worked: Derivation, granularity: Granularity, fallback: bool = False) -> Derivation:
    """The worked derivation, with its steps merged into fine or coarse ones.

    A SumStep of more than two products cannot become a fine step. With `fallback`, the exact rules go on from there.
    """
    if granularity is worked.granularity:
        return worked
    merged = Attempt(kernel.start(worked.theorem.left), granularity, worked.goal)
    for step, parts in _fine(worked) if granularity is Granularity.FINE else _coarse(worked, merged):
        by = Author.POLICY if all(part.by is Author.POLICY for part in parts) else fallback_for(step.rule)
        confidences = [part.confidence for part in parts if part.confidence is not None]
        confidence = min(confidences) if len(confidences) == len(parts) else None
        is_bound = confidence is not None and any(part.is_bound for part in parts)
        merged.refused = [refused for part in parts for refused in part.refused]
        aids, retries = frozenset().union(*(part.aids for part in parts)), sum(part.retries for part in parts)
        if not merged.take(step, by, confidence, is_bound, aids, retries):
            break  # or else the worked proof stopped in the middle of this step
    if fallback:
        merged.finish_by_the_rules()
    merged.refused = list(worked.refused) or merged.refused
    return merged.ended()


def _fine(worked: Derivation) -> Iterator[_Merged]:
    """The fine steps. Each MulStep is merged with the FacStep that collects its terms."""
    steps = iter(worked.steps)
    for step in steps:
        rule, site, ((first, *rest),) = step.verified.rule, step.verified.site, step.verified.after.products
        parts = [step]
        if first.stage == UNTIDY and (collecting := next(steps, None)):
            parts.append(collecting)
            first = Factor(collecting.verified.after.products[0][0].body, first.power)
        yield Step(rule, site, Expression(((first, *rest),))), parts


def _coarse(worked: Derivation, so_far: Attempt) -> Iterator[_Merged]:
    """The coarse steps. Fine steps of one rule on one product are merged into one."""
    for (rule, product), group in groupby(_fine(worked), lambda fine: (fine[0].rule, fine[0].site[:-1])):
        fine_steps, parts = zip(*group, strict=True)
        site, after = (*product, 0), fine_steps[-1].after
        if rule is Rule.FAC:
            factors = list(scope_of(so_far.state, site).products[product[-1]])
            for step in fine_steps:
                factors[step.site[-1]] = Factor(step.after.products[0][0].body, factors[step.site[-1]].power)
            after = Expression((tuple(factors),))
        yield Step(rule, site, after), [part for some in parts for part in some]
