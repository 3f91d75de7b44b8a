"""The paper's plain format, from which its variants derive. `(3*x1)*(4*x1)+(2)` becomes `(12*x1^2)+(2)`."""

from collections.abc import Iterator
from contextlib import suppress
from random import Random
from typing import Self

from polyagent.agent.formats import Arithmetic
from polyagent.agent.model.tokens import Decode, Example, OutOfRange, Tokens
from polyagent.agent.paper import pieces
from polyagent.agent.paper.policy import LinePolicy
from polyagent.agent.paper.spelling import Spelling, longest_line
from polyagent.agent.paper.thinning import worth
from polyagent.agent.policy import Aid, Policy
from polyagent.agent.referee import RULES, Judgement, Line, Move, StepReferee
from polyagent.env import teacher
from polyagent.env.prefix import Notation
from polyagent.verifier.expression import Expression
from polyagent.verifier.goals import Goal
from polyagent.verifier.order import Style
from polyagent.verifier.sites import substitute
from polyagent.verifier.steps import Granularity, Refusal


class Plain:
    """A proof format that is also its own referee."""

    spelled_by = Spelling
    notations: tuple[Notation, ...] = tuple(Notation)
    granularities: tuple[Granularity, ...] = (Granularity.COARSE, Granularity.FINE)
    goal = Goal.EXPANDED
    rules = RULES
    arithmetic = Arithmetic.OWN
    symbolic = False
    takes_steps = True
    vocabulary = pieces.SIZE

    def __init__(self, variant: str, notation: Notation, granularity: Granularity, task: int) -> None:
        self.name = self.named(variant, notation, granularity)
        self.granularity, self.spelling = granularity, self.spelled_by(notation, granularity, task)

    def named(self, variant: str, notation: Notation, granularity: Granularity) -> str:
        return f"{granularity}-{notation}-{variant}".removesuffix("-plain")

    @property
    def referee(self) -> Self:
        return self

    def policy(self, decode: Decode) -> LinePolicy:
        aids = [Aid.CALCULATOR] if self.arithmetic is Arithmetic.CALCULATOR else []
        return LinePolicy(decode, self.spelling, frozenset(aids))

    def search_policy(self, decode: Decode, style: Style) -> Policy:
        return self.policy(decode)

    def longest_output(self, source: Tokens) -> int:
        return longest_line(source)

    def examples(self, problem: Expression, thinning: Random | None = None) -> Iterator[Example]:
        for move in self.moves(problem):
            if not thinning or thinning.random() < self.worth(move):
                with suppress(OutOfRange):  # a rare expansion of hundreds of terms
                    yield self.example(move)

    def example(self, move: Move) -> Example:
        return Example(self.spelling.source(move.line), self.spelling.target(move))

    def worth(self, move: Move) -> float:
        assert move.step is not None
        return worth(move.line, move.step, self.granularity)

    def moves(self, problem: Expression) -> list[Move]:
        steps = teacher.solve(problem, self.granularity)
        return [Move(state, substitute(state, step, self.granularity), step.rule, step) for state, step in steps]

    def read(self, line: Line, action: object) -> Line | None:
        return action  # the policy has already parsed it

    def is_exact(self, move: Move, action: object) -> bool:
        return bool(self.read(move.line, action) == move.expected)

    def judge(self, line: Line, action: object) -> Judgement:
        if not isinstance(action, Expression):
            return Judgement(action, Refusal("form", "the output is not the next state of a proof"))
        return Judgement(action, StepReferee(self.granularity).judge(line, action).refusal)

    def text(self, output: Line) -> str:
        return self.spelling.text(output)
