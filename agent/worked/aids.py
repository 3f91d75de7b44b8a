"""How much of a worked step was done by code, and not by the network."""

from polyagent.agent.formats import Arithmetic
from polyagent.agent.policy import Aid
from polyagent.agent.worked.calls import Answer
from polyagent.agent.worked.plan import LONG_SITE_TERMS
from polyagent.verifier.expression import Expression, Term, all_terms
from polyagent.verifier.sites import covered
from polyagent.verifier.steps import Rule, Step


def aids(state: Expression, step: Step, answers: list[Answer], arithmetic: Arithmetic) -> frozenset[Aid]:
    """The kinds of help that code gave in this step. `answers` holds all that the network wrote for it."""
    calculated = arithmetic is Arithmetic.CALCULATOR
    # Terms are compared by identity, because one that code copied may equal one that the network wrote.
    answered = {id(part) for answer in answers for part in answer if isinstance(part, Term)}
    terms = list(all_terms(step.after))
    # A term with no variable is only its coefficient, so with a calculator the network wrote nothing of it.
    written = sum(id(term) in answered and bool(term.monomial or not calculated) for term in terms)
    site = covered(state, step.rule, step.site, summands=step.summands)
    is_long = step.rule is not Rule.MUL and sum(1 for _ in all_terms(site)) > LONG_SITE_TERMS
    applies = {Aid.CALCULATOR: calculated, Aid.CODE_WROTE: 2 * written < len(terms), Aid.CODE_SORTED: is_long}
    return frozenset([aid for aid, holds in applies.items() if holds])
