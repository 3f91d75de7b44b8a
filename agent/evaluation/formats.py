"""What counts as one output of a policy, and how it is judged: a step, or a whole line in a layout of the paper's."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from polyagent.agent.layout.whole_state import Variant, WholeState
from polyagent.agent.policy import Policy, ask
from polyagent.agent.prover import derive
from polyagent.agent.training.whole_state_lessons import ENDPOINT, lessons
from polyagent.env import teacher
from polyagent.env.transition import action_text, as_step, transition
from polyagent.verifier.expression import Expression
from polyagent.verifier.kernel import require_normal_form
from polyagent.verifier.marks import MARK_STEP, Marked, Position, require_mark, state_of
from polyagent.verifier.steps import Granularity, Refusal, Rule, Step, covered, substitute

Output = Step | Position


class Move(NamedTuple):
    """What a faultless policy writes at one line."""

    line: Position
    expected: Output
    rule: str


class Judgement(NamedTuple):
    line: Position | None  # where the output leads, right or wrong; None if it fits nowhere
    refusal: Refusal | None


@dataclass(frozen=True)
class Steps:
    granularity: Granularity
    rules = tuple(map(str, Rule))

    def proof(self, problem: Expression) -> list[Move]:
        return [Move(state, step, step.rule) for state, step in teacher.solve(problem, self.granularity)]

    def read(self, line: Position, action: object) -> Output | None:
        try:
            return as_step(state_of(line), action, self.granularity)
        except Refusal:
            return None

    def judge(self, line: Position, action: object) -> Judgement:
        state = state_of(line)
        try:
            step = as_step(state, action, self.granularity)
            after, outcome = transition(state, step, self.granularity, in_order=True)
            if not isinstance(outcome, Refusal):
                return Judgement(after, None)
        except Refusal as refusal:
            return Judgement(None, refusal)
        try:
            covered(state, step.rule, step.site, self.granularity)
        except Refusal:
            return Judgement(None, outcome)
        return Judgement(substitute(state, step, self.granularity), outcome)

    def searched(self, problems: Sequence[Expression], policy: Policy, beam: int) -> int:
        """How many problems verifier-guided search proves, with no fallback."""
        return sum(found.complete for found in derive(problems, policy, beam, False, self.granularity))

    def text(self, output: Output) -> str:
        return action_text(output if isinstance(output, Step) else state_of(output))


@dataclass(frozen=True)
class Lines:
    layout: WholeState

    @property
    def granularity(self) -> Granularity:
        return self.layout.granularity

    @property
    def rules(self) -> tuple[str, ...]:
        others = {Variant.ENDPOINT: (ENDPOINT,), Variant.ANNOTATED: (*Steps.rules, MARK_STEP)}
        return others.get(self.layout.variant, Steps.rules)

    def proof(self, problem: Expression) -> list[Move]:
        return [Move(lesson.line, lesson.next_line, lesson.rule) for lesson in lessons(problem, self.layout)]

    def read(self, line: Position, action: object) -> Output | None:
        return action if isinstance(action, Expression | Marked) else None

    def judge(self, line: Position, action: object) -> Judgement:
        if not isinstance(action, Expression | Marked):
            return Judgement(None, Refusal("form", "the output is not a line of a proof"))
        try:
            if self.layout.variant is Variant.ANNOTATED and isinstance(line, Expression):
                require_mark(line, action, self.granularity)
            elif isinstance(action, Marked):
                raise Refusal("form", "the marked site must be rewritten, not marked again")
            elif self.layout.variant is not Variant.ENDPOINT:
                return Judgement(action, Steps(self.granularity).judge(line, action).refusal)
            elif action.terms is None:
                raise Refusal("form", "an endpoint is one list of terms")
            else:
                require_normal_form(state_of(line), action.terms)
        except Refusal as refusal:
            return Judgement(None if self.layout.variant is Variant.ENDPOINT else action, refusal)
        return Judgement(action, None)

    def searched(self, problems: Sequence[Expression], policy: Policy, beam: int) -> int:
        lines: list[Position] = list(problems)
        proved = 0
        while lines:
            waiting, lines = lines, []
            for width in sorted({1, beam}):
                stuck = []
                for line, ranked in zip(waiting, ask(policy, waiting, width), strict=True):
                    judged = (self.judge(line, proposal.action) for proposal in ranked)
                    if (after := next((after for after, refusal in judged if not refusal), None)) is None:
                        stuck.append(line)
                    elif is_finished(after):
                        proved += 1
                    else:
                        lines.append(after)
                waiting = stuck
        return proved

    def text(self, output: Output) -> str:
        return action_text(output) if isinstance(output, Step) else self.layout.text(output)


Format = Steps | Lines


def is_finished(line: Position) -> bool:
    return isinstance(line, Expression) and line.is_normal
