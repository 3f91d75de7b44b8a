"""What every certificate is made from."""

from collections.abc import Iterable
from typing import NamedTuple

from polyagent.verifier.decimals import Write
from polyagent.verifier.expression import Expression, Terms
from polyagent.verifier.kernel import Theorem, VerifiedStep
from polyagent.verifier.methods import Between, explain
from polyagent.verifier.outcome import Counterexample, Factored, Outcome
from polyagent.verifier.phrases import phrase_of
from polyagent.verifier.printer import show_number
from polyagent.verifier.steps import Site


class Link(NamedTuple):
    """One step, which puts `after` in the place of `before` at a site, and the state that it leads to."""

    reason: str  # the rule, and whether it was a fallback
    site: Site
    before: Expression
    after: Expression
    state: Expression
    between: tuple[Between, ...] = ()  # lines on the way, which only help a reader
    phrase: str = ""  # the step in plain words, unless the reason has them

    @staticmethod
    def of(step: VerifiedStep, label: str, state: Expression) -> Link:
        place = step.site, step.before, step.after, state
        if found := explain(step):
            return Link(f"{step.rule}: {found.method}{label}", *place, found.lines)
        return Link(step.rule + label, *place, phrase=phrase_of(step))


class Line(NamedTuple):
    reason: str  # why it equals the line above; empty for a first line
    state: Expression
    phrase: str = ""


class Chain(NamedTuple):
    start: Expression
    links: list[Link]

    @staticmethod
    def of(theorem: Theorem, labels: Iterable[str]) -> Chain:
        """The chain of a theorem's steps. Each label is written after the name of its step's rule."""
        steps = zip(theorem.steps or (), labels, theorem.states(), strict=True)
        return Chain(theorem.left, [Link.of(*parts) for parts in steps])

    @property
    def states(self) -> list[Expression]:
        return [self.start, *(link.state for link in self.links)]

    @property
    def end(self) -> Expression:
        return self.states[-1]

    def forwards(self) -> list[Line]:
        lines = [Line("", self.start)]
        for link in self.links:
            lines += [*(Line(*line) for line in link.between), Line(link.reason, link.state, link.phrase)]
        return lines

    def backwards(self) -> list[Line]:
        """The lines that lead from the end back to the start, without the end itself."""
        steps = zip(self.links, self.states, strict=False)
        return [Line(f"{link.reason}, backwards", state, link.phrase) for link, state in steps][::-1]


class Claim(NamedTuple):
    chains: list[Chain]  # two for an identity
    variables: tuple[str, ...]
    remark: str = ""  # why the chains fall short of a proof, or what a factorisation has found
    number: int = 0  # tells the claims of one file apart
    write: Write = str  # for handouts only, as are the next two
    equation: tuple[Expression, ...] = ()  # the sides of one that was factored
    left_over: tuple[Terms, ...] = ()  # its factors that have no rational root
    evidence: Counterexample | None = None  # for a false identity whose steps do not reach the two normal forms

    @staticmethod
    def of(outcome: Outcome, chains: list[Chain], number: int, write: Write = str) -> Claim:
        remark = "" if outcome.verified else "Not proved: the steps stop short of normal form."
        if example := outcome.counterexample:
            point = ", ".join(f"{name} = {value}" for name, value in example.point.items())
            remark = f"The identity is false: its sides differ{f' at {point}' * bool(point)}."
            if not outcome.complete:
                values = f" The left is {show_number(example.left)}, and the right is {show_number(example.right)}."
                return Claim(chains, outcome.variables, remark + values, number, write, evidence=example)
        if isinstance(outcome, Factored):
            left_over = outcome.roots.left_over if outcome.roots else ()
            return Claim(chains, outcome.variables, _finding(outcome), number, write, outcome.equation, left_over)
        return Claim(chains, outcome.variables, remark, number, write)

    def calculations(self) -> list[list[Line]]:
        """The lines to print: one list for each chain.

        A true identity has a single list, which runs down its left side and back up its right.
        """
        if len(self.chains) == 1 or self.remark:
            return [chain.forwards() for chain in self.chains]
        left, right = self.chains
        return [left.forwards() + right.backwards()]


def _finding(outcome: Factored) -> str:
    """The remark on what a factorisation has found.

    A certificate shows only that the lines are equal. That the factors cannot be split further rests on SymPy.
    """
    if not outcome.verified:
        return "Not finished: the steps stop short of a complete factorisation."
    if not (roots := outcome.roots):
        return "Prime: it does not factor over the rationals." * outcome.prime
    if roots.rational is None:
        return "This is left minus right, so every number is a root."
    return f"This is left minus right. Its rational roots: {', '.join(map(show_number, roots.rational)) or 'none'}."
