"""The network as a policy, unaided. A step is several calls, so its beam is put together from theirs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from heapq import nsmallest
from math import inf
from typing import NamedTuple

from polyagent.agent.decoding import Hypothesis
from polyagent.agent.layout.calls import Answer, Call, Malformed, OutOfRange
from polyagent.agent.layout.plan import write_step
from polyagent.agent.layout.scheduling import Asking, drive, relay, together
from polyagent.agent.layout.worked import Layout
from polyagent.agent.network import Network, Request
from polyagent.agent.policy import Proposal
from polyagent.verifier.expression import Expression


class _Detour(NamedTuple):
    """A step that takes a lesser hypothesis at one call and the best at all others."""

    cost: float  # in log-probability
    call: int
    rank: int


@dataclass(frozen=True)
class NetworkPolicy:
    network: Network

    def propose(self, states: Sequence[Expression], beam: int) -> list[list[Proposal]]:
        return drive(together(self._ranked(state, beam) for state in states), self.network.decode)

    def _ranked(self, state: Expression, beam: int) -> Asking[Request, list[Proposal]]:
        beams: list[list[Hypothesis]] = []
        best = yield from self._write(state, beam, None, beams)
        detours = (
            _Detour(ranked[0].log_probability - ranked[rank].log_probability, call, rank)
            for call, ranked in enumerate(beams)
            for rank in range(1, len(ranked))
        )
        others = yield from together(self._write(state, beam, detour, []) for detour in nsmallest(beam - 1, detours))
        return [best, *sorted(others, key=lambda other: -other.log_probability)]

    def _write(
        self, state: Expression, beam: int, detour: _Detour | None, beams: list[list[Hypothesis]]
    ) -> Asking[Request, Proposal]:
        """One step. `beams` gathers the hypotheses of each of its calls."""
        layout = self.network.layout
        taken: list[Hypothesis] = []

        def answer(calls: list[Call]) -> Asking[Request, list[Answer]]:
            start = len(taken)
            for ranked in (yield [Request(layout.source(call), beam) for call in calls]):
                taken.append(ranked[detour.rank if detour and detour.call == len(beams) else 0])
                beams.append(ranked)
            return [layout.answer(call, found.tokens) for call, found in zip(calls, taken[start:], strict=True)]

        return (yield from proposal_for(state, layout, answer, taken, is_bound=beam == 1))


def proposal_for(
    state: Expression,
    layout: Layout,
    answer: Callable[[list[Call]], Asking[Request, list[Answer]]],
    taken: list[Hypothesis],
    is_bound: bool,
) -> Asking[Request, Proposal]:
    """The step that these answers spell. `answer` adds each hypothesis that it uses to `taken`."""
    step, note = None, ""
    try:
        step = yield from relay(write_step(state, layout.window), answer)
    except Malformed as reason:
        note = f"malformed: {reason}"
    except OutOfRange as reason:
        return Proposal(None, -inf, note=f"past the policy's limits: {reason}")
    confidence = min((found.log_probability - found.rival for found in taken), default=-inf)
    return Proposal(step, sum(found.log_probability for found in taken), confidence, is_bound, note)
