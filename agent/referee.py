"""What a policy should write at each line of a proof, and how what it did write is judged."""

from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from polyagent.env import teacher
from polyagent.env.transition import action_text, as_step, transition
from polyagent.verifier import kernel
from polyagent.verifier.expression import Expression
from polyagent.verifier.goals import EXPANDED, FACTORED, Goal
from polyagent.verifier.order import BENCHMARK
from polyagent.verifier.sites import covered, substitute
from polyagent.verifier.steps import SPLIT, Granularity, Refusal, Step

Line = Any  # a state, or what a format makes of one, such as a state with a mark on it
Output = Any  # a step, or a whole line

RULES = tuple(map(str, EXPANDED.rules))


class Move(NamedTuple):
    """What a faultless policy writes at one line."""

    line: Line
    expected: Output
    rule: str
    step: Step | None = None  # the step that the move takes, if it is one


class Judgement(NamedTuple):
    line: Line | None  # where the output leads, right or wrong; None if it fits nowhere
    refusal: Refusal | None


class Referee(Protocol):
    @property
    def granularity(self) -> Granularity: ...

    @property
    def goal(self) -> Goal: ...

    @property
    def rules(self) -> tuple[str, ...]:
        """The kinds of move, by which errors are counted."""

    def moves(self, problem: Expression) -> list[Move]: ...

    def read(self, line: Line, action: object) -> Output | None:
        """The action in the form that `Move.expected` has, or None if it is malformed."""

    def is_exact(self, move: Move, action: object) -> bool:
        """Whether it is just what a faultless policy writes."""

    def judge(self, line: Line, action: object) -> Judgement: ...

    def text(self, output: Line | Output) -> str: ...


@dataclass(frozen=True)
class StepReferee:
    """For a policy that writes steps: a rule, a site and its replacement."""

    granularity: Granularity
    goal: Goal = EXPANDED
    in_order: bool = True  # `judge` refuses a sound step that is not the paper's next one

    @property
    def rules(self) -> tuple[str, ...]:
        return (str(SPLIT),) if self.goal is FACTORED else RULES

    def moves(self, problem: Expression) -> list[Move]:
        steps = teacher.solve(problem, self.granularity, self.goal, BENCHMARK)
        # A problem to factor may need expanding first. That is not the test, so it is done for the policy.
        return [Move(state, step, step.rule, step) for state, step in steps if step.rule in self.rules]

    def read(self, line: Expression, action: object) -> Step | None:
        try:
            return as_step(line, action, self.granularity, self.goal)
        except Refusal:
            return None

    def is_exact(self, move: Move, action: object) -> bool:
        """Whether the action is the expected step.

        A worked step may also be in school's style, since that is what `generate` and the environment's expert write.
        """
        step = self.read(move.line, action)
        return bool(step == move.expected or step == teacher.next_step(move.line, self.granularity, self.goal))

    def judge(self, line: Expression, action: object) -> Judgement:
        try:
            step = as_step(line, action, self.granularity, self.goal)
            outcome = transition(kernel.start(line), step, self.granularity, self.in_order, self.goal)
            if not isinstance(outcome, Refusal):
                return Judgement(outcome.right, None)
        except Refusal as refusal:
            return Judgement(None, refusal)
        if self.goal is FACTORED:  # wrong factors could be of any size, so they are not factored further
            return Judgement(None, outcome)
        try:
            covered(line, step.rule, step.site, self.granularity, step.summands)
        except Refusal:
            return Judgement(None, outcome)
        return Judgement(substitute(line, step, self.granularity), outcome)

    def text(self, output: Expression | Step) -> str:
        return action_text(output)
