"""Putting problems to a policy: step by step from the true states, free-running, and under search."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import exp, expm1, inf, log
from typing import NamedTuple

from polyagent.agent.evaluation.metrics import Judged
from polyagent.agent.policy import Policy, Proposal, ask
from polyagent.agent.prover import derive
from polyagent.env import teacher
from polyagent.env.transition import as_step, transition
from polyagent.verifier.expression import Expression
from polyagent.verifier.steps import Granularity, Refusal, Step, covered, substitute

ROLLOUT_STEPS_AFTER_AN_ERROR = 50


class StepError(NamedTuple):
    state: Expression
    expected: Step
    written: Step | None  # None when it is malformed
    reason: str
    first: bool  # of its proof


@dataclass
class Record:
    """What a policy did on the problems of one cell."""

    proofs: int = 0
    errors: list[StepError] = field(default_factory=list)  # of greedy decoding
    steps: list[Judged] = field(default_factory=list)  # the beam's best hypothesis, at each true state
    right_in_beam: int = 0
    rollouts: list[Judged] = field(default_factory=list)
    proved_by_search: int = 0


@dataclass
class _Rollout:
    state: Expression
    confidence: float = inf
    log_probability: float = 0.0
    steps_since_error: int = 0


@dataclass(frozen=True)
class Examiner:
    policy: Policy
    guided: Policy  # the same policy, free to consult the kernel; used only for the search figure
    beam: int
    granularity: Granularity

    def examine(self, problems: Sequence[Expression], record: Record, beam_only: bool = False) -> None:
        """Add these problems to the record. `beam_only` leaves out greedy decoding and search."""
        proofs = [list(teacher.solve(problem, self.granularity)) for problem in problems]
        states = list(dict.fromkeys(state for proof in proofs for state, _ in proof))
        beams = self._ask(states, self.beam)
        record.proofs += len(problems)
        for state, expected in (pair for proof in proofs for pair in proof):
            right = [_step(state, proposal) == expected for proposal in beams[state]]
            best = beams[state][0]
            record.steps.append(Judged(_confidence(best), exp(best.log_probability), right[0]))
            record.right_in_beam += any(right)
        record.rollouts += self._roll_out(problems, beams)
        if beam_only:
            return
        greedy = self._ask(states, 1)
        for proof in proofs:
            wrong = [(state, step) for state, step in proof if _step(state, greedy[state][0]) != step]
            record.errors += [
                self._error(state, step, greedy[state][0], not i) for i, (state, step) in enumerate(wrong)
            ]
        searched = derive(problems, self.guided, self.beam, fallback=False, granularity=self.granularity)
        record.proved_by_search += sum(derivation.complete for derivation in searched)

    def _ask(self, states: list[Expression], beam: int) -> dict[Expression, list[Proposal]]:
        return dict(zip(states, ask(self.policy, states, beam), strict=True))

    def _error(self, state: Expression, expected: Step, proposal: Proposal, first: bool) -> StepError:
        reason = proposal.note or "malformed"
        if proposal.action is not None:
            outcome = transition(state, proposal.action, self.granularity, in_order=True).outcome
            reason = str(outcome) if isinstance(outcome, Refusal) else "sound, but its terms are in another order"
        return StepError(state, expected, _step(state, proposal), reason, first)

    def _roll_out(self, problems: Sequence[Expression], beams: dict[Expression, list[Proposal]]) -> list[Judged]:
        """Each rollout follows the beam's best hypothesis, right or wrong. The kernel only watches."""
        going = rollouts = [_Rollout(problem) for problem in problems]
        while going:
            beams |= self._ask(list(dict.fromkeys(r.state for r in going if r.state not in beams)), self.beam)
            going = [rollout for rollout in going if self._advance(rollout, beams[rollout.state][0])]
        return [Judged(r.confidence, exp(r.log_probability), not r.steps_since_error) for r in rollouts]

    def _advance(self, rollout: _Rollout, best: Proposal) -> bool:
        """Take one step, and say whether the rollout goes on."""
        if rollout.steps_since_error and best.log_probability == -inf:
            return False  # a mistake led past the policy's limits; that must not pass for doubt about the mistake
        rollout.confidence = min(rollout.confidence, _confidence(best))
        rollout.log_probability += best.log_probability
        step = _step(rollout.state, best)
        if step and not rollout.steps_since_error:
            rollout.state, outcome = transition(rollout.state, step, self.granularity, in_order=True)
            if not isinstance(outcome, Refusal):
                return not rollout.state.is_normal
        rollout.steps_since_error += 1
        if step is None or rollout.steps_since_error > ROLLOUT_STEPS_AFTER_AN_ERROR:
            return False
        try:
            covered(rollout.state, step.rule, step.site, self.granularity)
        except Refusal:
            return False
        rollout.state = substitute(rollout.state, step, self.granularity)
        return not rollout.state.is_normal


def _step(state: Expression, proposal: Proposal) -> Step | None:
    try:
        return as_step(state, proposal.action)
    except Refusal:
        return None


def _confidence(best: Proposal) -> float:
    """With no second hypothesis, p2 is at most 1 - p1."""
    if best.confidence is not None:
        return best.confidence
    return best.log_probability - log(-expm1(best.log_probability)) if best.log_probability < 0 else inf
