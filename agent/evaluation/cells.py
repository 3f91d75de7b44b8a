"""One cell of the benchmark: a family of problems, and a policy's figures there."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from polyagent.agent.evaluation.metrics import Judged, calibration, percent, suggested_threshold, wilson_interval
from polyagent.agent.evaluation.published import Figures
from polyagent.agent.evaluation.trials import Record
from polyagent.env.problems.families import Family, ListedFamily, PaperFamily
from polyagent.env.problems.sources import Problems, Source
from polyagent.verifier.goals import EXPANDED


def in_distribution(family: Family, trained_on: Sequence[Problems]) -> bool | None:
    """Whether a network that was trained on these problems has seen the family, or None if that is not known.

    Training on wide problems covers every family that is to be expanded. Training on a configuration covers every
    configuration that lies within its limits.
    """
    if isinstance(family, ListedFamily):
        return None
    if any(_includes(problems, family) for problems in trained_on):
        return True
    return None if any(problems.file for problems in trained_on) else False


def _includes(problems: Problems, family: Family) -> bool:
    if problems.source is Source.WIDE:
        return family.goal is EXPANDED
    if isinstance(family, PaperFamily):
        return problems.variables == family.variables and any(c.contains(family.config) for c in problems.configs)
    return problems.source is Source.of(family.name, family.goal)


@dataclass(frozen=True)
class Cell:
    family: Family
    in_distribution: bool | None  # None when that is not known
    published: Figures
    record: Record
    validation: Record  # for the suggested thresholds
    rules: Sequence[str]  # the columns of the error table

    @property
    def name(self) -> str:
        return self.family.name

    @property
    def variables(self) -> int | None:
        """The number of variables in the cell's problems, or None if it differs from problem to problem."""
        return self.family.variables if isinstance(self.family, PaperFamily) else None

    @property
    def is_listed(self) -> bool:
        return isinstance(self.family, ListedFamily)

    def figures(self, threshold: float) -> dict[str, Any]:
        record, steps = self.record, len(self.record.steps)
        first_errors = Counter(error.move.rule for error in record.errors if error.first)
        total_errors = Counter(error.move.rule for error in record.errors)
        right_proofs = record.proofs - first_errors.total()
        return {
            "config": self.name,
            "variables": self.variables,
            "in_distribution": self.in_distribution,
            "proofs": record.proofs,
            "steps": steps,
            "full_proof_accuracy": percent(right_proofs, record.proofs),
            "full_proof_interval": list(wilson_interval(right_proofs, record.proofs)),
            "stepwise_accuracy": percent(steps - len(record.errors), steps),
            "malformed_rate": percent(sum(error.written is None for error in record.errors), steps),
            "top1_accuracy": _accuracy(record.steps),
            "beam_accuracy": percent(record.right_in_beam, steps),
            **calibration(record.steps, threshold),
            "suggested_threshold": suggested_threshold(self.validation.steps),
            "rollouts": {
                "accuracy": _accuracy(record.rollouts),
                **calibration(record.rollouts, threshold),
                "suggested_threshold": suggested_threshold(self.validation.rollouts),
            },
            "first_errors": {str(rule): first_errors[rule] for rule in self.rules},
            "total_errors": {str(rule): total_errors[rule] for rule in self.rules},
            "search_accuracy": percent(record.proved_by_search, record.proofs),
            "published": self.published or None,
        }


def _accuracy(outputs: Sequence[Judged]) -> float | None:
    return percent(sum(output.right for output in outputs), len(outputs))
