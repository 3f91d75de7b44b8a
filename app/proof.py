"""A proof as users get it: one derivation, or two for an identity, with the verdict."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from math import floor, isfinite
from typing import Any

import sympy
from rich.text import Text

from polyagent.agent.derivation import Author, Derivation, ProofStep
from polyagent.display.console import WIDTH, as_html, for_stdout
from polyagent.display.trace import trace
from polyagent.env.settings import SettingsError
from polyagent.verifier.certificates import proof_json
from polyagent.verifier.certificates.claim import Chain, Claim
from polyagent.verifier.certificates.latex import latex, markdown
from polyagent.verifier.certificates.lean import lean
from polyagent.verifier.certificates.smtlib import smtlib
from polyagent.verifier.decimals import writer_for
from polyagent.verifier.outcome import Counterexample, Outcome
from polyagent.verifier.printer import show

CERTIFICATES = {"latex": latex, "markdown": markdown, "smtlib": smtlib, "lean": lean}


class Traced(ABC):
    """Derivations that print as a trace, also in a notebook."""

    sides: tuple[Derivation, ...]

    @abstractmethod
    def trace(self, verbose: bool = False, width: int = WIDTH) -> Text: ...

    @property
    def steps(self) -> list[ProofStep]:
        return [step for side in self.sides for step in side.steps]

    @property
    def by_policy(self) -> bool:
        return all(step.by is Author.POLICY for step in self.steps)

    def __repr__(self) -> str:
        return for_stdout(self.trace().plain)

    def __rich__(self) -> Text:
        return self.trace()

    def _repr_html_(self) -> str:
        return as_html(self.trace())


@dataclass(frozen=True, repr=False)
class Proof(Traced):
    input: str
    sides: tuple[Derivation, ...]
    symbols: dict[str, sympy.Symbol]

    @cached_property
    def outcome(self) -> Outcome:
        return Outcome(tuple([side.theorem for side in self.sides]))

    @property
    def verified(self) -> bool:
        """Whether every side reached one and the same normal form, by steps that the kernel accepted."""
        return self.outcome.verified

    @property
    def counterexample(self) -> Counterexample | None:
        return self.outcome.counterexample

    @property
    def result(self) -> str | None:
        """The end of the expression's steps, or of those of an identity's left side."""
        return show(self.sides[0].theorem.right) if self.sides[0].complete else None

    def as_sympy(self) -> sympy.Expr | None:
        """The result, over the problem's own symbols if it came from SymPy."""
        if not self.sides[0].complete:
            return None
        symbols = {name: sympy.Symbol(name) for name in self.outcome.variables} | self.symbols
        powers = []
        for factor in self.sides[0].theorem.right.products[0]:
            terms = (sympy.Mul(sympy.Rational(c), *(symbols[x] ** n for x, n in m)) for c, m, _ in factor.terms)
            powers.append(sympy.Add(*terms) ** (factor.power or 1))
        # SymPy would multiply a number into a lone bracket, and so undo 2*(x + 1).
        number, rest = sympy.Mul(*powers[:1]), sympy.Mul(*powers[1:])
        return sympy.Mul(number, rest, evaluate=False) if number.is_Number and rest.is_Add else number * rest

    def as_json(self) -> dict[str, Any]:
        return proof_json.written(
            self.input, self.sides[0].granularity, self.outcome, list(map(credited_chain, self.sides))
        )

    def export(self, format: str, number: int = 0) -> str:
        """The proof in latex, markdown, smtlib or lean. `number` tells the proofs of one file apart."""
        require_format(format)
        claim = Claim.of(self.outcome, list(map(labelled_chain, self.sides)), number, writer_for(self.input))
        return "\n".join(CERTIFICATES[format](claim)) + "\n"

    def trace(self, verbose: bool = False, width: int = WIDTH) -> Text:
        return trace(self.sides, self.outcome, verbose, width, writer_for(self.input))


def require_format(format: str) -> None:
    if format not in CERTIFICATES:
        raise SettingsError(f"format must be one of {', '.join(CERTIFICATES)}, not {format!r}")


def labelled_chain(side: Derivation) -> Chain:
    labels = {Author.POLICY: "", Author.RULES: " (exact rules)", Author.SYMPY: " (SymPy)"}
    return Chain.of(side.theorem, (labels[step.by] for step in side.steps))


def credited_chain(side: Derivation) -> dict[str, Any]:
    reason = side.refused[0].reason if side.refused else ""
    return proof_json.written_chain(side.theorem, list(map(_credit, side.steps)), reason, side.goal)


def _credit(step: ProofStep) -> dict[str, Any]:
    known = step.confidence is not None and isfinite(step.confidence)
    return {
        "by": str(step.by),
        # Rounded down, so that a lower bound is still one.
        "confidence": floor(1000 * (step.confidence or 0)) / 1000 if known else None,
        "confidence_is_bound": step.is_bound,
        "sure": step.sure,
        "retries": step.retries,
        "aids": sorted(map(str, step.aids)),
    }
