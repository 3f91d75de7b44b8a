"""Small cases, worked out on paper."""

from random import Random

import pytest

from polyagent.agent.evaluation.metrics import (
    Judged,
    auroc,
    calibration,
    precision_curve,
    suggested_threshold,
    wilson_interval,
)

OUTPUTS = [
    Judged(9.0, 0.99, True),
    Judged(7.0, 0.95, True),
    Judged(6.0, 0.91, False),
    Judged(5.0, 0.75, True),
    Judged(2.0, 0.55, True),
    Judged(2.0, 0.51, False),
]


def test_calibration_of_six_outputs():
    assert calibration(OUTPUTS, 5) == pytest.approx(
        {
            "sure_rate": 50,  # 9, 7 and 6; 5 is not above 5
            "precision": 200 / 3,
            "recall": 50,
            "f1": 400 / 7,
            "ece": 100 * (abs(2.85 - 2) + abs(0.75 - 1) + abs(1.06 - 1)) / 6,
            "auroc": 100 * (2 + 2 + 1 + 0.5) / 8,
        }
    )


def test_a_rate_with_nothing_to_divide_by_is_none():
    figures = calibration([Judged(1.0, 1.0, False)], 5)
    assert figures == {"sure_rate": 0, "precision": None, "recall": None, "f1": None, "ece": 100, "auroc": None}


def test_auroc_is_the_share_of_pairs_in_the_right_order():
    rng = Random(0)
    outputs = [Judged(rng.randrange(8), 0.5, rng.random() < 0.7) for _ in range(60)]
    pairs = [(a.confidence, b.confidence) for a in outputs for b in outputs if a.right and not b.right]
    assert auroc(outputs) == pytest.approx(100 * sum((a > b) + (a == b) / 2 for a, b in pairs) / len(pairs))


@pytest.mark.parametrize(
    ("right", "count", "interval"), [(8, 10, (49.02, 94.33)), (200, 200, (98.12, 100)), (0, 10, (0, 27.75))]
)
def test_wilson_intervals(right, count, interval):
    assert wilson_interval(right, count) == pytest.approx(interval, abs=0.01)


def test_an_accuracy_lies_within_its_interval():
    for count in range(1, 60):
        for right in range(count + 1):
            low, high = wilson_interval(right, count)
            assert 0 <= low <= 100 * right / count <= high <= 100


def test_the_suggested_threshold_is_the_lowest_that_is_precise_enough():
    assert suggested_threshold(OUTPUTS * 500) == 6.0
    assert suggested_threshold(OUTPUTS[:2] * 500) == 0.0
    assert suggested_threshold(OUTPUTS[:2] * 499) is None
    assert suggested_threshold(OUTPUTS[2:] * 500) is None
    assert suggested_threshold([Judged(9.0, 1, True)] * 999 + [Judged(3.0, 1, False), Judged(1.0, 1, False)]) == 1.0


def test_precision_against_sure_rate():
    assert precision_curve(OUTPUTS[1:5]) == [(25, 100), (50, 50), (75, pytest.approx(200 / 3)), (100, 75)]
