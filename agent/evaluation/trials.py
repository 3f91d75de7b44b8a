"""Putting problems to a policy in three ways.

It is asked for one step from each state of the true proof. It makes rollouts, in which it goes on from its own steps.
And it searches, with the kernel's help.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from math import exp, expm1, inf, isfinite, isnan, log
from typing import Any, NamedTuple

from polyagent.agent.evaluation.metrics import Judged
from polyagent.agent.policy import Policy, Proposal, ask
from polyagent.agent.referee import Line, Move, Output, Referee
from polyagent.agent.search import derive
from polyagent.verifier.expression import Expression
from polyagent.verifier.goals import is_end
from polyagent.verifier.printer import show

ROLLOUT_STEPS_AFTER_AN_ERROR = 50
CERTAIN_ABOVE = 10.0  # a confidence at which the best output is 22,000 times as likely as the next


class StepError(NamedTuple):
    move: Move
    written: Output | None  # None when it is malformed
    reason: str
    first: bool  # whether it is the first wrong step of its proof


@dataclass
class Record:
    """What a policy did on some problems."""

    proofs: int = 0
    errors: list[StepError] = field(default_factory=list)  # the steps that greedy decoding got wrong
    steps: list[Judged] = field(default_factory=list)  # the beam's best hypothesis, at each true state
    right_in_beam: int = 0
    rollouts: list[Judged] = field(default_factory=list)
    proved_by_search: int = 0
    rows: list[dict[str, Any]] = field(default_factory=list)  # each step in words, if that was asked for

    def add(self, other: Record) -> None:
        for part in fields(self):
            setattr(self, part.name, getattr(self, part.name) + getattr(other, part.name))


@dataclass
class _Rollout:
    line: Line
    confidence: float = inf
    log_probability: float = 0.0
    steps_since_error: int = 0


@dataclass(frozen=True)
class Examiner:
    policy: Policy
    guided: Policy | None  # the same, free to consult the kernel, for the search figure; None if it takes no steps
    beam: int
    referee: Referee
    by_kernel: bool = False  # a step is right if the kernel accepts it, and not only if it is the expected one
    keeps_rows: bool = False
    certain_above: float | None = None  # for a policy whose greedy confidence is a lower bound; see `_ranked`

    def examine(self, problems: Sequence[Expression], beam_only: bool = False) -> Record:
        """Record what the policy does on these problems. `beam_only` leaves out greedy decoding and search."""
        record, proofs = Record(len(problems)), [self.referee.moves(problem) for problem in problems]
        moves = {move.line: move for proof in proofs for move in proof}
        beams = self._ranked(list(moves))
        best_is_right = {line: self._is_right(move, beams[line][0]) for line, move in moves.items()}
        # After a certain output the rest of the beam matters only if that output is wrong.
        cut_short = [line for line in moves if not best_is_right[line] and self._is_certain(beams[line][0])]
        for line, (_, *others) in self._ask(cut_short, self.beam).items():
            beams[line] = [beams[line][0], *others]
        for move in (move for proof in proofs for move in proof):
            (best, *others), right = beams[move.line], best_is_right[move.line]
            record.steps.append(Judged(_confidence(best), exp(best.log_probability), right))
            record.right_in_beam += right or any(self._is_right(move, other) for other in others)
        record.rollouts = self._roll_out(problems, beams)
        if beam_only:
            return record
        # An output that is likelier than all others together is the greedy one too, so only the rest are asked again.
        greedy = self._ask([line for line in moves if beams[line][0].log_probability <= log(0.5)], 1)
        is_right = best_is_right | {line: self._is_right(moves[line], greedy[line][0]) for line in greedy}
        unsolved = []
        for problem, proof, rollout in zip(problems, proofs, record.rollouts, strict=True):
            wrong = [move for move in proof if not is_right[move.line]]
            record.errors += [self._error(m, greedy.get(m.line, beams[m.line])[0], not i) for i, m in enumerate(wrong)]
            if self.keeps_rows:
                record.rows += [self._row(problem, move, beams[move.line][0], is_right[move.line]) for move in proof]
            # The kernel has just accepted this whole proof in its rollout, and search would begin with the same steps.
            if wrong or not rollout.right or any(move.line in greedy for move in proof):
                unsolved.append(problem)
        record.proved_by_search = len(problems) - len(unsolved) + self._searched(unsolved, beams, greedy)
        return record

    def _searched(self, problems: list[Expression], *tries: dict[Line, list[Proposal]]) -> int:
        referee = self.referee
        if self.guided:
            found = derive(
                problems, self.guided, self.beam, False, referee.granularity, referee.goal, in_order=not self.by_kernel
            )
            return sum(derivation.complete for derivation in found)
        return sum(
            any(not referee.judge(start, one.action).refusal for some in tries for one in some.get(start, ()))
            for start in problems
        )

    def _ranked(self, lines: list[Line]) -> dict[Line, list[Proposal]]:
        """The beam for each line, or only the greedy output where that is certain.

        A beam search costs several times as much, and there it would give the same best output, no less confidently.
        """
        greedy = {} if self.certain_above is None else self._ask(lines, 1)
        certain = {line: ranked for line, ranked in greedy.items() if self._is_certain(ranked[0])}
        return certain | self._ask([line for line in lines if line not in certain], self.beam)

    def _is_certain(self, best: Proposal) -> bool:
        return self.certain_above is not None and best.is_bound and _confidence(best) > self.certain_above

    def _ask(self, lines: list[Line], beam: int) -> dict[Line, list[Proposal]]:
        return dict(zip(lines, ask(self.policy, lines, beam), strict=True))

    def _is_right(self, move: Move, proposal: Proposal) -> bool:
        if self.by_kernel:
            return not self.referee.judge(move.line, proposal.action).refusal
        return self.referee.is_exact(move, proposal.action)

    def _error(self, move: Move, proposal: Proposal, first: bool) -> StepError:
        return StepError(move, self.referee.read(move.line, proposal.action), self._why_wrong(move, proposal), first)

    def _written(self, move: Move, proposal: Proposal) -> Output | None:
        """The output as the referee reads it. A line that is not one step can still be shown as it is."""
        as_line = proposal.action if isinstance(proposal.action, Expression) else None
        return self.referee.read(move.line, proposal.action) or as_line

    def _why_wrong(self, move: Move, proposal: Proposal) -> str:
        if proposal.action is None:
            return proposal.note or "malformed"
        refusal = self.referee.judge(move.line, proposal.action).refusal
        return str(refusal or "the kernel accepts it, but it is not exactly the expected one")

    def _row(self, problem: Expression, move: Move, best: Proposal, greedy_is_right: bool) -> dict[str, Any]:
        text, written, confidence = self.referee.text, self._written(move, best), _confidence(best)
        is_right = self._is_right(move, best)
        return {
            "problem": show(problem),
            "state": text(move.line),
            "rule": str(move.rule),
            "expected": text(move.expected),
            "written": None if written is None else text(written),
            "right": is_right,
            "reason": None if is_right else self._why_wrong(move, best),
            "probability": None if isnan(confidence) else exp(best.log_probability),
            "confidence": confidence if isfinite(confidence) else None,
            "greedy_right": greedy_is_right,
        }

    def _roll_out(self, problems: Sequence[Expression], beams: dict[Line, list[Proposal]]) -> list[Judged]:
        """Let the policy go on from its own best step, right or wrong.

        The kernel judges the steps but never stops one.
        """
        rollouts = [_Rollout(problem) for problem in problems]
        going = [rollout for rollout in rollouts if rollout.line in beams]  # the others have nothing to do
        while going:
            beams |= self._ranked(list(dict.fromkeys(r.line for r in going if r.line not in beams)))
            going = [rollout for rollout in going if self._advance(rollout, beams[rollout.line][0])]
        return [Judged(r.confidence, exp(r.log_probability), not r.steps_since_error) for r in rollouts]

    def _advance(self, rollout: _Rollout, best: Proposal) -> bool:
        """Take one step, and say whether the rollout goes on."""
        if rollout.steps_since_error and best.log_probability == -inf:
            # A mistake has led past the policy's limits. That must not count as the policy doubting its mistake.
            return False
        # The arguments are in this order so that a NaN is kept.
        rollout.confidence = min(_confidence(best), rollout.confidence)
        rollout.log_probability += best.log_probability
        line, refusal = self.referee.judge(rollout.line, best.action)
        rollout.steps_since_error += bool(refusal or rollout.steps_since_error)
        if line is None or line == rollout.line or rollout.steps_since_error > ROLLOUT_STEPS_AFTER_AN_ERROR:
            return False
        rollout.line = line
        return not (isinstance(line, Expression) and is_end(line, self.referee.goal))


def _confidence(best: Proposal) -> float:
    """A lower bound on the confidence ln(p1/p2) of a lone proposal, from the fact that p2 is at most 1 - p1."""
    if best.confidence is not None:
        return best.confidence
    return best.log_probability - log(-expm1(best.log_probability)) if best.log_probability < 0 else inf
