"""The picture of a benchmark's calibration. Cells in and out of distribution are kept apart, and so are policies."""

from collections import defaultdict
from collections.abc import Sequence
from math import isfinite
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from polyagent.agent.evaluation.metrics import Judged, precision_curve, reliability, with_confidence
from polyagent.agent.evaluation.results import Results
from polyagent.agent.evaluation.trials import Record
from polyagent.display.plots import require_plottable
from polyagent.env.settings import SettingsError

_PLACES = {True: "in distribution", False: "out of distribution", None: "distribution not known"}


def plot_calibration(several: Sequence[Results], path: Path) -> None:
    require_plottable(path)
    groups: dict[str, Record] = defaultdict(Record)
    for results in several:
        for cell in results.cells:
            if with_confidence(cell.record.steps):
                unanswered = cell.in_distribution and results.protocol.learnt_from == "verifier"
                place = "trained on such problems without answers" if unanswered else _PLACES[cell.in_distribution]
                groups[f"{results.protocol.policy}, {place}"].add(cell.record)
    if not groups:
        raise SettingsError("the policy gave no probabilities, so there is no calibration to plot")
    figure, protocol = Figure(figsize=(13, 4.8), layout="constrained"), several[0].protocol
    diagram, histogram, curve = figure.subplots(1, 3)
    diagram.plot([0, 100], [0, 100], ":", color="grey")
    for number, record in enumerate(groups.values()):
        for outputs, line in ((with_confidence(record.steps), "-"), (with_confidence(record.rollouts), "--")):
            _draw_reliability(diagram, outputs, number, line)
            curve.plot(*zip(*precision_curve(outputs), strict=True), f"C{number}{line}", clip_on=False)
        _draw_confidences(histogram, record.steps, f"C{number}")
    histogram.axvline(protocol.threshold, linestyle=":", color="black")
    diagram.set(title="Reliability, with the steps in each bin", xlabel="Probability p1 (%)", ylabel="Right (%)")
    diagram.set(xlim=(0, 100), ylim=(0, 100))
    histogram.set(title="Confidence of steps: right in outline, wrong filled", xlabel="ln(p1/p2)", ylabel="Steps")
    curve.set(title="Precision against sure rate", xlabel="Sure rate (%)", ylabel="Precision (%)", xlim=(0, 100))
    curve.set_ylim(max(0, min(99, curve.get_ylim()[0])), 100)

    keys = {name: Line2D([], [], color=f"C{number}", linewidth=6) for number, name in enumerate(groups)}
    keys |= {"steps": Line2D([], [], color="black"), "rollouts": Line2D([], [], color="black", linestyle="--")}
    for text in figure.legend(keys.values(), keys, loc="outside lower center", ncols=min(4, len(keys))).get_texts():
        text.set_parse_math(False)
    figure.suptitle(f"{protocol.outputs}, beam {protocol.beam}, {protocol.split} split", parse_math=False)
    figure.savefig(path, dpi=110)


def _draw_reliability(axes: Axes, outputs: list[Judged], group: int, line: str) -> None:
    places = [(100 * bin.probability, 100 * bin.accuracy) for bin in reliability(outputs)]
    axes.plot(*zip(*places, strict=True), f"C{group}{line}", marker=".", clip_on=False)
    for bin, place in zip(reliability(outputs), places, strict=True):
        if line == "-":
            # Each group's counts get a row of their own, on the side of the point that faces the middle.
            offset = -3, (9 + 8 * group) * (-1 if bin.accuracy > 0.5 else 1)
            axes.annotate(
                f"{bin.size:,}", place, offset, textcoords="offset points", fontsize=7, ha="right", color=f"C{group}"
            )


def _draw_confidences(axes: Axes, steps: list[Judged], colour: str) -> None:
    if finite := [step for step in steps if isfinite(step.confidence)]:
        span = min(finite).confidence, max(finite).confidence
        for right, look in ((True, "step"), (False, "stepfilled")):
            some = [step.confidence for step in finite if step.right == right]
            axes.hist(some, 40, range=span, histtype=look, color=colour, alpha=1 if right else 0.4)  # type: ignore[arg-type]
        axes.set_yscale("log")
