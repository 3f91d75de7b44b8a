"""The network as a policy in one of the paper's layouts: it proposes the whole next line."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf

from polyagent.agent.decoding import Hypothesis
from polyagent.agent.layout.calls import Malformed, OutOfRange
from polyagent.agent.layout.scheduling import Asking, drive, together
from polyagent.agent.layout.whole_state import WholeState
from polyagent.agent.network import Network, Request
from polyagent.agent.policy import Proposal
from polyagent.verifier.expression import Expression
from polyagent.verifier.marks import MARK_STEP, Marked, Position, require_mark
from polyagent.verifier.steps import Refusal


@dataclass(frozen=True)
class WholeStatePolicy:
    network: Network
    layout: WholeState

    def propose(self, states: Sequence[Position], beam: int) -> list[list[Proposal]]:
        return drive(together(self.ranked(line, beam) for line in states), self.network.decode)

    def ranked(self, line: Position, beam: int) -> Asking[Request, list[Proposal]]:
        try:
            source = self.layout.source(line)
        except OutOfRange as reason:
            return [Proposal(None, -inf, note=f"past the policy's limits: {reason}")]
        (hypotheses,) = yield [Request(source, beam)]
        return [self._proposal(line, hypothesis, is_bound=beam == 1) for hypothesis in hypotheses]

    def _proposal(self, line: Position, found: Hypothesis, is_bound: bool) -> Proposal:
        proposal = Proposal(None, found.log_probability, found.log_probability - found.rival, is_bound)
        try:
            return proposal._replace(action=self.layout.answer(line, found.tokens))
        except Malformed as reason:
            return proposal._replace(note=f"malformed: {reason}")


@dataclass(frozen=True)
class MarkingPolicy:
    """Annotated proofs for the prover: the first MarkStep that the verifier accepts, and the steps from there."""

    lines: WholeStatePolicy

    def propose(self, states: Sequence[Expression], beam: int) -> list[list[Proposal]]:
        return drive(together(self._ranked(state, beam) for state in states), self.lines.network.decode)

    def _ranked(self, state: Expression, beam: int) -> Asking[Request, list[Proposal]]:
        refused = []
        for mark in (yield from self.lines.ranked(state, beam)):
            if reason := mark.note or self._objection(state, mark.action):
                refused.append(mark._replace(action=None, note=f"{MARK_STEP}: {reason}"))
            elif isinstance(mark.action, Marked):
                return [_after(mark, step) for step in (yield from self.lines.ranked(mark.action, beam))]
        return refused

    def _objection(self, state: Expression, claimed: object) -> str:
        try:
            require_mark(state, claimed, self.lines.layout.granularity)
        except Refusal as refusal:
            return str(refusal)
        return ""


def _after(mark: Proposal, step: Proposal) -> Proposal:
    confidence = min((part.confidence for part in (mark, step) if part.confidence is not None), default=None)
    return step._replace(log_probability=mark.log_probability + step.log_probability, confidence=confidence)
