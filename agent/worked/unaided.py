"""The network with no help from the kernel. A step is several calls, so its beam is put together from theirs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from heapq import nsmallest
from math import inf
from typing import NamedTuple

from polyagent.agent.asking import Asking, drive, relay, together
from polyagent.agent.model.tokens import Decode, Hypothesis, Malformed, OutOfRange, Request
from polyagent.agent.policy import Proposal
from polyagent.agent.worked.aids import aids
from polyagent.agent.worked.calls import Answer, Call
from polyagent.agent.worked.layout import Layout
from polyagent.agent.worked.plan import write_step
from polyagent.verifier.expression import Expression
from polyagent.verifier.order import BENCHMARK, Style


class _Detour(NamedTuple):
    """A step that takes a lesser hypothesis at one call and the best at all others."""

    cost: float  # how much lower its log-probability is
    call: int
    rank: int


@dataclass(frozen=True)
class UnaidedPolicy:
    decode: Decode
    layout: Layout
    style: Style = BENCHMARK

    def propose(self, states: Sequence[Expression], beam: int) -> list[list[Proposal]]:
        return drive(together(self._ranked(state, beam) for state in states), self.decode)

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
        """Write one step. The hypotheses of each of its calls are added to `beams`."""
        layout = self.layout
        taken: list[Hypothesis] = []

        def answer(calls: list[Call]) -> Asking[Request, list[Answer]]:
            start = len(taken)
            for ranked in (yield [Request(layout.source(call), beam) for call in calls]):
                taken.append(ranked[detour.rank if detour and detour.call == len(beams) else 0])
                beams.append(ranked)
            return [layout.answer(call, found.tokens) for call, found in zip(calls, taken[start:], strict=True)]

        return (yield from proposal_for(state, layout, self.style, answer, taken, is_bound=beam == 1))


def proposal_for(
    state: Expression,
    layout: Layout,
    style: Style,
    answer: Callable[[list[Call]], Asking[Request, list[Answer]]],
    taken: list[Hypothesis],
    is_bound: bool,
) -> Asking[Request, Proposal]:
    """The step that these answers spell. `answer` adds each hypothesis that it uses to `taken`."""
    given: list[Answer] = []

    def noted(calls: list[Call]) -> Asking[Request, list[Answer]]:
        given.extend(answers := (yield from answer(calls)))
        return answers

    try:
        step = yield from relay(write_step(state, layout.window, style), noted)
        proposal = Proposal(step, 0.0, aids=aids(state, step, given, layout.arithmetic))
    except Malformed as reason:
        proposal = Proposal(None, 0.0, note=f"malformed: {reason}")
    except OutOfRange as reason:
        return Proposal(None, -inf, note=f"past the policy's limits: {reason}")
    log_probability = sum(found.log_probability for found in taken)
    confidence = min((found.log_probability - found.rival for found in taken), default=-inf)
    return proposal._replace(log_probability=log_probability, confidence=confidence, is_bound=is_bound)
