"""The calculator variant leaves arithmetic in brackets, for code. `(3*x1)*(4*x1)+(2)` becomes `([3*4]*x1^2)+(2)`."""

import re
from math import prod

from polyagent.agent.formats import Arithmetic
from polyagent.agent.paper.plain import Plain
from polyagent.agent.paper.spelling import Spelling, joined
from polyagent.agent.paper.symbolic import grouped
from polyagent.agent.referee import Move
from polyagent.env import teacher
from polyagent.env.prefix import Notation
from polyagent.env.problems.named_coefficients import with_named_coefficients
from polyagent.verifier.expression import Expression, Terms, all_terms
from polyagent.verifier.sites import covered
from polyagent.verifier.steps import Rule

_BRACKET = re.compile(r"\[([0-9]{1,30}(?:[+*][0-9]{1,30}){0,120})](\*?)")


class BracketedSpelling(Spelling):
    def written(self, move: Move) -> str:
        assert move.step is not None
        before = covered(move.line, move.step.rule, move.step.site, self.granularity)
        # Factors are compared by identity, because one that is only copied may equal one that the step wrote.
        new = dict(zip(map(id, move.step.after.products[0]), _uncalculated(move.step.rule, before), strict=True))
        return joined(move.expected, lambda factor: new.get(id(factor)) or self.factor(factor))

    def settled(self, written: str) -> str:
        """The calculator: it replaces each bracket by its value, and leaves out a `1*`."""

        def value(bracket: re.Match[str]) -> str:
            total = sum(prod(map(int, summand.split("*"))) for summand in bracket[1].split("+"))
            return "" if total == 1 and bracket[2] else f"{total}{bracket[2]}"

        return _BRACKET.sub(value, written)


class Calculator(Plain):
    spelled_by = BracketedSpelling
    notations = (Notation.INFIX,)
    arithmetic = Arithmetic.CALCULATOR


def _uncalculated(rule: Rule, before: Expression) -> list[str]:
    """The replacement's factors, with each coefficient as the sum of products that gives it."""
    numbers = {f"c{place}": str(term.coefficient) for place, term in enumerate(all_terms(before), 1)}

    def arithmetic(terms: Terms) -> str:
        text = "+".join(["*".join([numbers[name] for name, _ in term.monomial]) for term in terms])
        return text if text.isdigit() else f"[{text}]"

    named = with_named_coefficients(before)
    results = [teacher.collect(f.terms) for f in named.products[0]] if rule is Rule.FAC else [teacher.expand(named)]
    return [grouped(terms, arithmetic) for terms in results]
