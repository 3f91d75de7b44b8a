"""The arithmetic of the figures. Rates are in percent, and None where there is nothing to divide by."""

from collections.abc import Sequence
from itertools import groupby
from math import isnan, sqrt
from statistics import NormalDist, fmean
from typing import NamedTuple

BINS = 10
WANTED_PRECISION = 99.9
LEAST_SURE = 1000  # with fewer sure outputs, an error rate of one in a thousand would not show


class Judged(NamedTuple):
    """A step or a whole rollout: what the policy believed, and whether it was right."""

    confidence: float
    probability: float
    right: bool


class Bin(NamedTuple):
    size: int
    probability: float
    accuracy: float


def percent(part: float, whole: float) -> float | None:
    return 100 * part / whole if whole else None


def wilson_interval(right: int, count: int) -> tuple[float, float]:
    """The 95% Wilson interval of an accuracy. Unlike the usual interval, it has a width even when nothing is wrong."""
    z = NormalDist().inv_cdf(0.975)
    centre, spread = right + z * z / 2, z * sqrt(right * (count - right) / count + z * z / 4)
    low, high = (100 * end / (count + z * z) for end in (centre - spread, centre + spread))
    # The ends are exact when none or all are right, where rounding could leave the accuracy outside its own interval.
    return low if right else 0.0, high if right < count else 100.0


def with_confidence(outputs: Sequence[Judged]) -> list[Judged]:
    """The outputs that have a confidence. That of a policy which gives no probability is NaN."""
    return [output for output in outputs if not isnan(output.confidence)]


def calibration(outputs: Sequence[Judged], threshold: float) -> dict[str, float | None]:
    outputs = with_confidence(outputs)
    sure = [output for output in outputs if output.confidence > threshold]
    right, sure_and_right = sum(output.right for output in outputs), sum(output.right for output in sure)
    return {
        "sure_rate": percent(len(sure), len(outputs)),
        "precision": percent(sure_and_right, len(sure)),
        "recall": percent(sure_and_right, right),
        "f1": percent(2 * sure_and_right, len(sure) + right),
        "ece": percent(sum(b.size * abs(b.probability - b.accuracy) for b in reliability(outputs)), len(outputs)),
        "auroc": auroc(outputs),
    }


def reliability(outputs: Sequence[Judged]) -> list[Bin]:
    """The outputs grouped by probability into bins of equal width, without the empty bins."""
    bins: dict[int, list[Judged]] = {}
    for output in outputs:
        bins.setdefault(min(BINS - 1, int(output.probability * BINS)), []).append(output)
    return [
        Bin(len(held), fmean(output.probability for output in held), fmean(output.right for output in held))
        for _, held in sorted(bins.items())
    ]


def auroc(outputs: Sequence[Judged]) -> float | None:
    """The chance that a right output is more confident than a wrong one. Ties count half."""
    wins, right_above, wrong_above = 0.0, 0, 0
    for _, right, wrong in _cumulative(outputs):
        wins += (wrong - wrong_above) * (right + right_above) / 2
        right_above, wrong_above = right, wrong
    return percent(wins, right_above * wrong_above)


def precision_curve(outputs: Sequence[Judged]) -> list[tuple[float, float]]:
    """The sure rate and the precision at each threshold, from the highest threshold to the lowest."""
    return [
        (100 * (right + wrong) / len(outputs), 100 * right / (right + wrong))
        for _, right, wrong in _cumulative(outputs)
    ]


def suggested_threshold(outputs: Sequence[Judged]) -> float | None:
    """The lowest threshold, from 0 up, that gives the wanted precision on enough outputs to tell."""
    levels = [level for level in _cumulative(with_confidence(outputs)) if level[0] > 0]
    next_lower = [*(confidence for confidence, _, _ in levels[1:]), 0.0]
    precise = [
        right + wrong >= LEAST_SURE and 100 * right >= WANTED_PRECISION * (right + wrong) for _, right, wrong in levels
    ]
    return min((threshold for threshold, ok in zip(next_lower, precise, strict=False) if ok), default=None)


def _cumulative(outputs: Sequence[Judged]) -> list[tuple[float, int, int]]:
    """Each distinct confidence, highest first, with the numbers of right and wrong outputs at or above it."""
    levels, right, wrong = [], 0, 0
    for confidence, tied in groupby(sorted(outputs, reverse=True), lambda output: output.confidence):
        for output in tied:
            right, wrong = right + output.right, wrong + (not output.right)
        levels.append((confidence, right, wrong))
    return levels
