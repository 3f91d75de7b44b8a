"""A factorisation as users get it: a proof whose goal is `factored`."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from polyagent.proof import Proof
from polyagent.verifier.expression import Expression
from polyagent.verifier.methods import explain
from polyagent.verifier.outcome import Factored
from polyagent.verifier.printer import show_terms


@dataclass(frozen=True, repr=False)
class Factorisation(Proof):
    equation: tuple[Expression, ...]  # its two sides; empty for an expression

    @cached_property
    def outcome(self) -> Factored:
        return Factored((self.sides[0].theorem,), self.equation)

    @property
    def prime(self) -> bool:
        """Whether the polynomial does not factor over the rationals. The result is then the polynomial itself."""
        return self.outcome.prime

    @property
    def methods(self) -> list[str]:
        """The school method of each SplitStep."""
        return [str(found.method) for step in self.steps if (found := explain(step.verified))]

    @property
    def roots(self) -> list[Fraction] | None:
        """An equation's rational roots, in rising order. None if every number is a root, or if there is no equation."""
        roots = self.outcome.roots
        return None if roots is None or roots.rational is None else list(roots.rational)

    @property
    def left_over(self) -> list[str]:
        """An equation's factors that have no rational root."""
        return list(map(show_terms, self.outcome.roots.left_over)) if self.outcome.roots else []
