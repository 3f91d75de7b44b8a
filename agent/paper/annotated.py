"""The annotated variant. Before each step comes a MarkStep, which names the rule and marks what the rule covers.

`MARK$(3*x1)*(4*x1)+(2)` becomes `MUL$#(3*x1)*(4*x1)#+(2)`, and that becomes `MARK$(12*x1^2)+(2)`.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from polyagent.agent.asking import Asking, drive, together
from polyagent.agent.model.tokens import Decode, Malformed, Request
from polyagent.agent.paper.plain import Plain
from polyagent.agent.paper.policy import LinePolicy
from polyagent.agent.paper.spelling import Spelling
from polyagent.agent.policy import Proposal
from polyagent.agent.referee import RULES, Judgement, Move
from polyagent.env.prefix import Notation
from polyagent.verifier.expression import Expression
from polyagent.verifier.goals import Goal
from polyagent.verifier.order import Style, next_site
from polyagent.verifier.sites import covered
from polyagent.verifier.steps import Granularity, Refusal, Rule

MARK_STEP = "MarkStep"
_RULES = {rule.name: rule for rule in Goal.EXPANDED.rules}


class Marked(NamedTuple):
    state: Expression
    rule: Rule
    factors: range  # counted through the whole state, which has no nested bracket


def next_mark(state: Expression, granularity: Granularity) -> Marked:
    place = next_site(state, granularity)
    assert place is not None
    rule, (i, j) = place
    first = sum(map(len, state.products[:i])) + j
    count = sum(map(len, covered(state, *place, granularity).products))
    return Marked(state, rule, range(first, first + count))


def mark_refusal(state: Expression, claimed: object, granularity: Granularity) -> Refusal | None:
    if not isinstance(claimed, Marked):
        return Refusal("form", "a MarkStep names a rule and marks its site")
    if claimed.state != state:
        return Refusal("value", "a MarkStep must copy the state unchanged")
    if claimed != next_mark(state, granularity):
        return Refusal("site", "the mark is not on the next site in order")
    return None


class MarkedSpelling(Spelling):
    def text(self, line: Expression | Marked) -> str:
        if isinstance(line, Expression):
            return f"MARK${super().text(line)}"
        text = super().text(line.state)
        brackets = list(re.finditer(r"\(.*?\)", text))
        start, stop = brackets[line.factors[0]].start(), brackets[line.factors[-1]].end()
        return f"{line.rule.name}${text[:start]}#{text[start:stop]}#{text[stop:]}"

    def parse(self, text: str, declared: list[str]) -> Expression | Marked:
        head, _, body = text.rpartition("$")
        state: Expression = super().parse(body.replace("#", ""), declared)
        if head not in _RULES or body.count("#") != 2:
            return state
        before, inside, _ = (part.count("(") for part in body.split("#"))
        if not 0 < inside <= sum(map(len, state.products)) - before:
            raise Malformed("the mark is not around factors")
        return Marked(state, _RULES[head], range(before, before + inside))

    def variables(self, line: Expression | Marked) -> tuple[str, ...]:
        return super().variables(line.state if isinstance(line, Marked) else line)


@dataclass(frozen=True)
class MarkingPolicy:
    """The annotated layout in a proof search. It takes the first right MarkStep, and proposes the steps from there."""

    lines: LinePolicy
    granularity: Granularity

    def propose(self, states: Sequence[Expression], beam: int) -> list[list[Proposal]]:
        return drive(together(self._ranked(state, beam) for state in states), self.lines.decode)

    def _ranked(self, state: Expression, beam: int) -> Asking[Request, list[Proposal]]:
        refused: list[Proposal] = []
        for mark in (yield from self.lines.ranked(state, beam)):
            if not (reason := mark.note or mark_refusal(state, mark.action, self.granularity)):
                steps = yield from self.lines.ranked(mark.action, beam)
                return [_after(mark, step, len(refused)) for step in steps]
            refused.append(mark._replace(action=None, note=f"{MARK_STEP}: {reason}"))
        return refused


def _after(mark: Proposal, step: Proposal, refused_marks: int) -> Proposal:
    if isinstance(step.action, Marked):
        step = step._replace(action=None, note="malformed: the site is marked again")
    confidence = min((part.confidence for part in (mark, step) if part.confidence is not None), default=None)
    both = mark.log_probability + step.log_probability
    return step._replace(log_probability=both, confidence=confidence, retries=refused_marks)


class Annotated(Plain):
    spelled_by = MarkedSpelling
    notations = (Notation.INFIX,)
    rules = (*RULES, MARK_STEP)

    def search_policy(self, decode: Decode, style: Style) -> MarkingPolicy:
        return MarkingPolicy(self.policy(decode), self.granularity)

    def moves(self, problem: Expression) -> list[Move]:
        moves = []
        for move in super().moves(problem):
            marked = next_mark(move.line, self.granularity)
            moves += [Move(move.line, marked, MARK_STEP), move._replace(line=marked)]
        return moves

    def worth(self, move: Move) -> float:
        return super().worth(move._replace(line=move.line.state)) if move.step else 0.01

    def judge(self, line: Expression | Marked, action: object) -> Judgement:
        if isinstance(line, Marked):
            return super().judge(line.state, action)
        return Judgement(action, mark_refusal(line, action, self.granularity))
