"""The network as a policy for SplitSteps. It writes each divisor, and never sees one of SymPy's."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf

from polyagent.agent.asking import Asking, drive, together
from polyagent.agent.factoring import spelling
from polyagent.agent.model.tokens import Decode, Hypothesis, Malformed, OutOfRange, Request
from polyagent.agent.policy import Aid, Proposal
from polyagent.env.splitting import next_to_split, split_by
from polyagent.verifier.expression import Expression, Terms, variables_of
from polyagent.verifier.order import is_due_to_split


@dataclass(frozen=True)
class DivisorPolicy:
    decode: Decode

    def propose(self, states: Sequence[Expression], beam: int) -> list[list[Proposal]]:
        return drive(together(self._ranked(state, beam) for state in states), self.decode)

    def _ranked(self, state: Expression, beam: int) -> Asking[Request, list[Proposal]]:
        if not is_due_to_split(state):
            return [Proposal(None, -inf, note="this policy only splits, and the next step is no SplitStep")]
        terms = next_to_split(state)
        try:
            source = spelling.source(terms)
        except OutOfRange as reason:
            return [Proposal(None, -inf, note=f"past the policy's limits: {reason}")]
        (hypotheses,) = yield [Request(source, beam)]
        return [proposal_from(state, terms, found, is_bound=beam == 1) for found in hypotheses]


def proposal_from(state: Expression, terms: Terms, found: Hypothesis, is_bound: bool) -> Proposal:
    confidence, aids = found.log_probability - found.rival, frozenset([Aid.CALCULATOR])
    proposal = Proposal(None, found.log_probability, confidence, is_bound, aids=aids)
    try:
        divisor = spelling.read_divisor(found.tokens, variables_of(terms))
    except Malformed as reason:
        return proposal._replace(note=f"malformed: {reason}")
    return proposal._replace(action=split_by(state, terms, divisor))
