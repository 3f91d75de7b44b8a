"""The network as a policy. A step is several calls, so its beam is put together from theirs."""

from collections.abc import Sequence
from dataclasses import dataclass
from heapq import nsmallest
from math import inf
from typing import NamedTuple

from polyagent.agent.decoding import Hypothesis
from polyagent.agent.layout.calls import Call, Collect, Distribute, Malformed, OutOfRange
from polyagent.agent.layout.plan import write_step
from polyagent.agent.layout.scheduling import Asking, drive, together
from polyagent.agent.layout.worked import Layout
from polyagent.agent.network import Network, Request
from polyagent.agent.policy import Proposal
from polyagent.verifier.expression import Expression, Factor, polynomial
from polyagent.verifier.kernel import require_normal_form, require_pairwise
from polyagent.verifier.steps import Refusal


class _Detour(NamedTuple):
    """A step that takes a lesser hypothesis at one call and the best at all others."""

    cost: float  # in log-probability
    call: int
    rank: int


@dataclass(frozen=True)
class NetworkPolicy:
    network: Network
    # In a beam, let the kernel pick the hypothesis for each window of a large site. Never for unaided figures.
    guided: bool = False

    @property
    def layout(self) -> Layout:
        return self.network.metadata.recipe.layout

    def propose(self, states: Sequence[Expression], beam: int) -> list[list[Proposal]]:
        return drive(together(self._ranked(state, beam) for state in states), self.network.decode)

    def _ranked(self, state: Expression, beam: int) -> Asking[Request, list[Proposal]]:
        best, detours = yield from self._write(state, beam, None)
        others = yield from together(self._write(state, beam, detour) for detour in nsmallest(beam - 1, detours))
        return [best, *sorted((other for other, _ in others), key=lambda other: -other.log_probability)]

    def _write(
        self, state: Expression, beam: int, detour: _Detour | None
    ) -> Asking[Request, tuple[Proposal, list[_Detour]]]:
        plan = write_step(state, self.layout.window)
        taken: list[Hypothesis] = []
        detours: list[_Detour] = []
        step, note, is_bound = None, "", beam == 1
        try:
            calls = next(plan)
            while True:
                if self.guided and beam > 1 and any(map(_is_window, calls)):
                    beams, is_bound = (yield from together(self._guided(call, beam) for call in calls)), True
                else:
                    beams = yield [Request(self.layout.source(call), beam) for call in calls]
                for ranked in beams:
                    index, top = len(taken), ranked[0].log_probability
                    taken.append(ranked[detour.rank if detour and detour.call == index else 0])
                    if not detour:
                        detours += [_Detour(top - h.log_probability, index, r) for r, h in enumerate(ranked) if r]
                outputs = zip(calls, taken[-len(calls) :], strict=True)
                calls = plan.send([self.layout.answer(call, hypothesis.tokens) for call, hypothesis in outputs])
        except StopIteration as stop:
            step = stop.value
        except Malformed as reason:
            note = f"malformed: {reason}"
        except OutOfRange as reason:
            return Proposal(None, -inf, note=f"past the policy's limits: {reason}"), []
        confidence = min(hypothesis.log_probability - hypothesis.rival for hypothesis in taken)
        return Proposal(step, sum(h.log_probability for h in taken), confidence, is_bound, note), detours

    def _guided(self, call: Call, beam: int) -> Asking[Request, list[Hypothesis]]:
        """Each window is an identity of its own, so only a wrong one needs a beam."""
        for width in (1, beam):
            (ranked,) = yield [Request(self.layout.source(call), width)]
            if accepted := next((h for h in ranked if self._accepts(call, h)), None):
                return [accepted]
        return list(ranked[:1])

    def _accepts(self, call: Call, hypothesis: Hypothesis) -> bool:
        try:
            if isinstance(call, Distribute):
                require_pairwise(Factor(call.left), Factor(call.right), self.layout.terms(call, hypothesis.tokens))
            elif isinstance(call, Collect):
                require_normal_form(polynomial(call.terms), self.layout.terms(call, hypothesis.tokens))
        except (Malformed, Refusal):
            return False
        return True


def _is_window(call: Call) -> bool:
    return isinstance(call, Distribute | Collect) and call.partial
