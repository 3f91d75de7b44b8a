"""The endpoint variant takes no steps. `(3*x1)*(4*x1)+(2)` becomes `(12*x1^2+2)` at once."""

from polyagent.agent.paper.plain import Plain
from polyagent.agent.referee import Judgement, Move
from polyagent.env import teacher
from polyagent.env.prefix import Notation
from polyagent.verifier.expression import Expression, polynomial
from polyagent.verifier.rules import require_normal_form
from polyagent.verifier.steps import Granularity, Refusal


class Endpoint(Plain):
    granularities = (Granularity.COARSE,)
    rules = ("Endpoint",)
    takes_steps = False

    def named(self, variant: str, notation: Notation, granularity: Granularity) -> str:
        return f"{variant}-{notation}"

    def moves(self, problem: Expression) -> list[Move]:
        return [Move(problem, polynomial(teacher.expand(problem)), self.rules[0])]

    def worth(self, move: Move) -> float:
        """The chance of keeping the example. It grows with that of all the steps which the example skips."""
        return 0.6 * sum(map(super().worth, super().moves(move.line)))

    def judge(self, line: Expression, action: object) -> Judgement:
        try:
            if not isinstance(action, Expression) or action.terms is None:
                raise Refusal("form", "an endpoint is one list of terms")
            require_normal_form(line, action.products[0])
        except Refusal as refusal:
            return Judgement(None, refusal)
        return Judgement(action, None)
