"""Records, comparisons, failed steps and the plot of `evaluate`."""

import json

import pytest

import polyagent
from polyagent import Proposal
from polyagent.display.console import recorded
from polyagent.display.report import report

TWO = ["--checkpoint", "small-coeff", "--checkpoint", "two-variable", "--config", "large-coeff", "--proofs", 4]


def test_records_agree_with_the_figures(cli, tmp_path):
    cells = list(
        map(json.loads, cli("evaluate", *TWO, "--json", "--records", tmp_path / "steps.jsonl").out.splitlines())
    )
    rows = list(map(json.loads, (tmp_path / "steps.jsonl").read_text().splitlines()))
    assert [(cell["protocol"]["policy"], cell["variables"]) for cell in cells] == [
        ("small-coeff", 1),
        ("two-variable", 1),
    ]
    for cell in cells:
        own = [row for row in rows if row["policy"] == cell["protocol"]["policy"]]
        assert 100 * sum(row["right"] for row in own) / cell["steps"] == pytest.approx(cell["top1_accuracy"])
        assert len(own) == cell["steps"] and len({row["problem"] for row in own}) == 4
    assert {row["right"] for row in rows} == {True, False}
    assert all(row["right"] == (row["written"] == row["expected"]) and 0 <= row["probability"] <= 1 for row in rows)


def test_checkpoints_share_one_table_and_the_plot_keeps_them_apart(cli, tmp_path):
    out = cli("evaluate", *TWO, "--config", "small-coeff", "--plot", tmp_path / "plot.svg").out
    rows = [line.split()[:3] for line in out.splitlines() if line.startswith(("large-coeff ", "small-coeff "))]
    assert rows == [
        ["large-coeff", "small-coeff", "out"],
        ["large-coeff", "two-variable", "out"],
        ["small-coeff", "small-coeff", "in"],
        ["small-coeff", "two-variable", "out"],
    ]
    picture = (tmp_path / "plot.svg").read_text()
    assert "small-coeff, in distribution" in picture and "small-coeff, out of distribution" in picture


def test_table_12_shows_self_taught_and_says_what_it_has_seen(cli):
    out = cli("evaluate", "--ood", "coeff", "--proofs", 3, "--beam", 1).out
    (row,) = [line.split() for line in out.splitlines() if line.split()[:2] == ["large-coeff", "self-taught"]]
    assert row[2] == "in" and "31.0" in row and max(map(len, out.splitlines())) <= 80
    assert "never shown their answers" in " ".join(out.split()) and out.startswith("Whole proofs right: ")


def test_a_failed_step_points_at_the_difference_however_far_along():
    terms = " + ".join(f"x^{power}" for power in range(40, 1, -1))

    class Slipping:
        def propose(self, states, beam):
            return [[Proposal(f"FacStep 0,0: {terms} + 3*x", -0.1)] for _ in states]

    lines = recorded(report(polyagent.evaluate(Slipping, problems=[f"{terms} + x + x"]), 1)).export_text().splitlines()
    expected, written, caret = lines[-4:-1]
    assert (expected[len(caret) - 1 :], written[len(caret) - 1 :], caret.strip()) == ("2*x", "3*x", "^")
