"""Judging a language model by its final answer alone."""

from dataclasses import dataclass

from polyagent.agent.referee import Judgement, Move
from polyagent.agent.text.policy import offered_line
from polyagent.env import teacher
from polyagent.env.llm.rewards import reward, visible
from polyagent.verifier.expression import Expression, names_in
from polyagent.verifier.goals import Goal
from polyagent.verifier.printer import show
from polyagent.verifier.steps import COARSE, Refusal


@dataclass(frozen=True)
class AnswerReferee:
    """A proof is one move, from the problem to its answer, and an action is the whole completion."""

    goal: Goal
    granularity = COARSE
    rules = ("Answer",)

    def moves(self, problem: Expression) -> list[Move]:
        return [Move(problem, teacher.theorem_of(problem, COARSE, self.goal).right, self.rules[0])]

    def read(self, line: Expression, action: object) -> Expression | None:
        return offered_line(line, visible(action))

    def is_exact(self, move: Move, action: object) -> bool:
        return bool(self.read(move.line, action) == move.expected) and not self.judge(move.line, action).refusal

    def judge(self, line: Expression, action: object) -> Judgement:
        if reward(show(line), str(action or ""), goal=self.goal, variables=names_in(line)):
            return Judgement(None, None)
        return Judgement(None, Refusal("value", "the completion does not end in one right and finished answer"))

    def text(self, output: Expression) -> str:
        return show(output)
