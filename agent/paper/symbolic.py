"""The symbolic variant has names for coefficients. `(c1*x1)*(c2*x1)+(c3)` becomes `(c1*c2*x1^2)+(c3)`.

To the kernel the names are just more variables. Like terms are written together, as in `[c1*c4+c2*c3]*x1`.
"""

import re
from collections.abc import Callable

from polyagent.agent.paper.plain import Plain
from polyagent.agent.paper.spelling import Spelling, tight
from polyagent.agent.referee import Move
from polyagent.verifier.expression import UNTIDY, Expression, Factor, Monomial, Term, Terms, all_terms, monomial_order

USUAL_WORTH, USUAL_TERMS = 0.05, 16

_COEFFICIENT = re.compile(r"c[0-9]+")


class GroupedSpelling(Spelling):
    def factor(self, factor: Factor) -> str:
        plain = super().factor(factor)  # this also refuses what is out of range
        return plain if factor.stage == UNTIDY else grouped(factor.terms, _bracketed)

    def parse(self, text: str, declared: list[str]) -> Expression:
        flat = re.sub(r"\[([^][]*)]([*][\w*^]*|)", lambda m: "+".join(term + m[2] for term in m[1].split("+")), text)
        state: Expression = super().parse(flat, declared)
        return Expression(tuple([tuple(map(_in_order, factors)) for factors in state.products]))

    def variables(self, line: Expression) -> tuple[str, ...]:
        return tuple([name for name in super().variables(line) if not _COEFFICIENT.fullmatch(name)])


class Symbolic(Plain):
    spelled_by = GroupedSpelling
    symbolic = True

    def worth(self, move: Move) -> float:
        """Named terms never merge, so a large problem's lines grow so long that they would crowd out other layouts."""
        terms = sum(1 for _ in all_terms(move.expected))
        return min(USUAL_WORTH, super().worth(move)) * min(1, (USUAL_TERMS / terms) ** 3)


def grouped(terms: Terms, coefficient: Callable[[Terms], str]) -> str:
    """A normal form as a polynomial in its other variables, whose coefficients are polynomials in c1, c2, …."""
    groups: dict[Monomial, list[Term]] = {}
    for number, monomial, _ in terms:
        named = tuple([power for power in monomial if _COEFFICIENT.fullmatch(power[0])])
        groups.setdefault(tuple([power for power in monomial if power not in named]), []).append(Term(number, named))
    texts = []
    for monomial in sorted(groups, key=monomial_order):
        parts = coefficient(tuple(groups[monomial])), tight((Term(1, monomial),))
        texts.append("*".join([part for part in parts if part != "1"]) or "1")
    return "+".join(texts)


def _bracketed(terms: Terms) -> str:
    return tight(terms) if len(terms) == 1 else f"[{tight(terms)}]"


def _in_order(factor: Factor) -> Factor:
    """Grouping changed the order of the terms, so this puts them back in the kernel's order."""
    if isinstance(factor.body, Expression) or any(term.spelling for term in factor.body):
        return factor
    return Factor(tuple(sorted(factor.body, key=lambda term: monomial_order(term.monomial))), factor.power)
