"""The results of a benchmark run: the cells, and the protocol that their figures were measured under."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

from polyagent.agent.evaluation.cells import Cell
from polyagent.agent.evaluation.trials import StepError
from polyagent.agent.referee import Referee
from polyagent.env.settings import SettingsError
from polyagent.verifier.goals import Goal

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Protocol:
    policy: str
    granularity: str
    split: str
    seed: int
    beam: int
    threshold: float
    goal: str
    score_on: str
    score_by: str
    arithmetic: str | None = None  # the last three are only known of a checkpoint
    layout: str | None = None  # the layout's name, for a whole-state checkpoint
    learnt_from: str | None = None

    @property
    def test(self) -> str:
        """The test that an output had to pass to count as right, in words."""
        return (
            "exact match, no verifier"
            if self.score_by == "exact"
            else f"any {self.score_on[:-1]} that the kernel accepts"
        )

    @property
    def outputs(self) -> str:
        if self.score_on == "answers":
            return "final answers"
        if self.goal == Goal.FACTORED:
            return "SplitSteps"
        return f"whole states, {self.layout}" if self.layout else f"{self.granularity} steps"

    @property
    def caveats(self) -> list[str]:
        """What a reader must know before comparing with the published figures."""
        calculator = self.arithmetic == "calculator"
        applies = {
            "Worked steps are smaller than the paper's: a MulStep only distributes.": self.granularity == "worked",
            "The network sees one site at a time; the paper's models rewrite the whole state.": (
                self.arithmetic and not self.layout
            ),
            "A calculator does the coefficients, so their size is ignored by construction.": (
                calculator and not self.layout
            ),
            "A calculator does the arithmetic that the network leaves in brackets.": calculator and self.layout,
        }
        if self.goal == Goal.FACTORED and self.score_on == "steps":
            applies = {
                "A step is right when the kernel accepts it. SymPy says when a factor is irreducible.": True,
                "The network sees coefficients as primes, and writes a divisor. A calculator divides.": calculator,
            }
        taught = f"{self.policy} has trained on problems like those marked in, but was never shown their answers."
        applies[f"{taught} So they are not out of distribution for it."] = self.learnt_from == "verifier"
        applies["With a beam of 1, confidence is a lower bound."] = self.beam == 1
        return [caveat for caveat, holds in applies.items() if holds]


@dataclass(frozen=True, repr=False)
class Results:
    protocol: Protocol
    cells: list[Cell]
    referee: Referee

    @cached_property
    def figures(self) -> list[dict[str, Any]]:
        """One dictionary for each cell, with rates in percent."""
        return [cell.figures(self.protocol.threshold) for cell in self.cells]

    def as_json(self, errors: int = 0) -> list[dict[str, Any]]:
        """The figures with the protocol, and up to `errors` failed steps of each cell."""
        protocol = asdict(self.protocol) | {"caveats": self.protocol.caveats}
        return [
            {"version": FORMAT_VERSION, **figures, "protocol": protocol}
            | ({"errors": [self.describe(error) for error in cell.record.errors[:errors]]} if errors else {})
            for cell, figures in zip(self.cells, self.figures, strict=True)
        ]

    @property
    def records(self) -> list[dict[str, Any]]:
        """One dictionary for each step."""
        if any(cell.record.steps and not cell.record.rows for cell in self.cells):
            raise SettingsError("the steps were not kept: give records=True")
        shared = {"version": FORMAT_VERSION, "policy": self.protocol.policy}
        return [shared | {"config": cell.name} | row for cell in self.cells for row in cell.record.rows]

    def describe(self, error: StepError) -> dict[str, str | None]:
        text = self.referee.text
        return {
            "state": text(error.move.line),
            "expected": text(error.move.expected),
            "written": None if error.written is None else text(error.written),
            "reason": error.reason,
        }
