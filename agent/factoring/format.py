"""Factoring as a proof format."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from random import Random

from polyagent.agent.asking import drive, together
from polyagent.agent.factoring import spelling
from polyagent.agent.factoring.exploring import findings_from
from polyagent.agent.factoring.policy import DivisorPolicy
from polyagent.agent.formats import Arithmetic, Finding
from polyagent.agent.model.tokens import Decode, Example, OutOfRange, Tokens
from polyagent.agent.referee import StepReferee
from polyagent.env import teacher
from polyagent.env.splitting import next_to_split
from polyagent.verifier.expression import Expression, Terms, variables_of
from polyagent.verifier.goals import Goal
from polyagent.verifier.order import Style
from polyagent.verifier.steps import SPLIT, Granularity


@dataclass(frozen=True)
class Factoring:
    from_products: bool = True  # each problem comes as the product that it was made from

    name = None
    vocabulary = spelling.VOCABULARY
    symbolic = False
    takes_steps = True
    arithmetic = Arithmetic.CALCULATOR
    referee = StepReferee(Granularity.WORKED, Goal.FACTORED)

    def policy(self, decode: Decode) -> DivisorPolicy:
        return DivisorPolicy(decode)

    def search_policy(self, decode: Decode, style: Style) -> DivisorPolicy:
        return self.policy(decode)

    def longest_output(self, source: Tokens) -> int:
        return spelling.LONGEST_OUTPUT

    def examples(self, problem: Expression, thinning: Random | None = None) -> Iterator[Example]:
        for terms, divisor in (_known_splits if self.from_products else _splits_by_sympy)(problem):
            with suppress(OutOfRange):
                yield Example(spelling.source(terms), spelling.target(divisor, variables_of(terms)))

    def explore(self, problems: Sequence[Expression], decode: Decode) -> list[Finding]:
        return [finding for found in drive(together(map(findings_from, problems)), decode) for finding in found]


def _known_splits(product: Expression) -> Iterator[tuple[Terms, Terms]]:
    """Pairs of a polynomial and a divisor of it, read off a product whose factors are known.

    The factors are multiplied together from the right, and each is the divisor of the polynomial that it has just made.
    """
    *divisors, terms = [factor.terms for factor in product.products[0]]
    for divisor in reversed(divisors):
        yield (terms := teacher.multiply(divisor, terms)), divisor


def _splits_by_sympy(problem: Expression) -> Iterator[tuple[Terms, Terms]]:
    for state, step in teacher.solve(problem, goal=Goal.FACTORED):
        if step.rule is SPLIT:
            yield (terms := next_to_split(state)), teacher.divisor_of(terms)
