"""A statement as users get it back: proved with witnesses, false at a point, or not proved."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from rich.text import Text

from polyagent.agent.derivation import Derivation
from polyagent.display.console import WIDTH
from polyagent.display.witness import witness_trace
from polyagent.problem import Conjecture
from polyagent.proof import Traced, credited_chain, labelled_chain, require_format
from polyagent.verifier.certificates import statement_json
from polyagent.verifier.certificates.statement_claim import StatementClaim
from polyagent.verifier.certificates.statement_latex import latex, markdown
from polyagent.verifier.certificates.statement_lean import lean
from polyagent.verifier.certificates.statement_smtlib import smtlib
from polyagent.verifier.decimals import writer_for
from polyagent.verifier.decision import Answer, Decision
from polyagent.verifier.expression import Expression, Number
from polyagent.verifier.limits import within_limits
from polyagent.verifier.statements import Witness
from polyagent.verifier.steps import Granularity

CERTIFICATES = {"latex": latex, "markdown": markdown, "smtlib": smtlib, "lean": lean}


class Plan(NamedTuple):
    """What the search found for a statement, before the kernel has checked it."""

    conjecture: Conjecture
    witnesses: tuple[Witness, ...]
    point: dict[str, Number] | None
    reason: str  # why there is neither

    @staticmethod
    def searched(conjecture: Conjecture, effort: float) -> Plan:
        from polyagent.agent.witness.search import search

        witnesses, point, tried = search(conjecture.statement, effort)
        if not all(within_limits(witness.total) for witness in witnesses):
            return Plan(conjecture, (), None, "search found a witness, but it is too large to expand")
        return Plan(
            conjecture, witnesses, point, tried and f"search tried {tried}, and found no witness or counterexample"
        )

    @property
    def sides(self) -> list[Expression]:
        return [witness.total for witness in self.witnesses]

    def proved(self, sides: tuple[Derivation, ...]) -> StatementProof:
        return StatementProof(self, sides)


@dataclass(frozen=True, repr=False)
class StatementProof(Traced):
    plan: Plan
    sides: tuple[Derivation, ...]  # one for the identity of each witness

    @cached_property
    def decision(self) -> Decision:
        theorems = tuple([side.theorem for side in self.sides])
        return Decision(self.plan.conjecture.statement, self.plan.witnesses, theorems, self.plan.point)

    @property
    def input(self) -> str:
        return self.plan.conjecture.text

    @property
    def verdict(self) -> Answer:
        return self.decision.answer

    @property
    def verified(self) -> bool:
        return self.verdict is Answer.PROVED

    @property
    def contradictory(self) -> bool:
        return self.decision.contradictory

    @property
    def witnesses(self) -> tuple[Witness, ...]:
        return self.decision.witnesses

    @property
    def counterexample(self) -> Example | None:
        return Example(self.decision.coordinates) if self.verdict is Answer.FALSE else None

    @property
    def reason(self) -> str:
        """Why it is not proved; empty if it is proved or false."""
        stopped = "search found a witness, but the kernel accepted no proposal for a step of its identity"
        return (self.plan.reason or stopped) if self.verdict is Answer.NOT_PROVED else ""

    def as_json(self) -> dict[str, Any]:
        granularity = self.sides[0].granularity if self.sides else Granularity.WORKED
        chains = list(map(credited_chain, self.sides))
        return statement_json.written(self.input, granularity, self.decision, chains, self.reason)

    def export(self, format: str, number: int = 0) -> str:
        """As `Proof.export`."""
        require_format(format)
        claim = StatementClaim(self.decision, list(map(labelled_chain, self.sides)), number, writer_for(self.input))
        return "\n".join(CERTIFICATES[format](claim)) + "\n"

    def trace(self, verbose: bool = False, width: int = WIDTH) -> Text:
        return witness_trace(self.decision, self.sides, self.reason, verbose, width, writer_for(self.input))


class Example(NamedTuple):
    point: dict[str, Number]  # it meets the hypotheses, and not all the goals
