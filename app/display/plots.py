"""Pictures of training runs, and of attention."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.figure import Figure

from polyagent.env.settings import SettingsError

if TYPE_CHECKING:
    from polyagent.agent.paper.attention import AttentionMap


def require_plottable(path: Path) -> None:
    if path.suffix[1:].lower() not in FigureCanvasBase.get_supported_filetypes():
        raise SettingsError(f"cannot plot to {path}: end the name in .png, .svg or .pdf")
    if not path.parent.is_dir():
        raise SettingsError(f"cannot plot to {path}: there is no folder {path.parent}")


def plot_learning(log: Path, path: Path) -> None:
    """Draw the learning curve of a run that learns from the verifier."""
    points = list(map(json.loads, log.read_text(encoding="utf-8").splitlines()))
    scored = [point for point in points if point["validation_proofs"]]
    rounds = [entry for point in points for entry in point["rounds"]]
    figure = Figure(figsize=(8, 5.5), layout="constrained")
    accuracy, search = figure.subplots(2, sharex=True)
    accuracy.plot([point["steps"] for point in scored], [point["validation_accuracy"] for point in scored], ".-")
    accuracy.set(title="Learning from the verifier alone", ylabel="Greedy proofs right (%)", ylim=(0, 100))
    for key, label in (("accepted", "accepted by the kernel"), ("found_by_search", "of those, found only by search")):
        search.plot([entry["steps"] for entry in rounds], [entry[key] for entry in rounds], ".-", label=label)
    search.set(xlabel="Training steps", ylabel="Outputs in a round", ylim=(0, None))
    search.legend()
    figure.savefig(path, dpi=110)


def plot_curriculum(log: Path, path: Path) -> None:
    lines = map(json.loads, log.read_text(encoding="utf-8").splitlines())
    rounds = [entry for line in lines for entry in line.get("rounds", ())]
    steps, tasks = [entry["steps"] for entry in rounds], list(rounds[0]["shares"])
    figure = Figure(figsize=(9, 5.5), layout="constrained")
    shares, rates = figure.subplots(2, sharex=True)
    shares.stackplot(steps, [[entry["shares"][task] for entry in rounds] for task in tasks], step="post")
    lines_of_tasks = rates.plot(steps, [list(entry["mastering_rates"].values()) for entry in rounds])
    shares.set(ylabel="Share of examples", ylim=(0, 1))
    rates.set(ylabel="Mastering rate", xlabel="Training steps", ylim=(0, 1))
    for text in figure.legend(lines_of_tasks, tasks, loc="outside right upper").get_texts():
        text.set_parse_math(False)
    figure.savefig(path, dpi=110)


def plot_attention(seen: AttentionMap, path: Path) -> None:
    require_plottable(path)
    size = (2.5 + min(0.3 * len(seen.inputs), 60), 1.8 + min(0.3 * len(seen.outputs), 60))
    figure = Figure(figsize=size, layout="constrained")
    axes = figure.add_subplot()
    figure.colorbar(axes.imshow(seen.weights, cmap="Blues", vmin=0, aspect="auto"), label="Share of attention")
    axes.set_xticks(range(len(seen.inputs)), seen.inputs, rotation=90, family="monospace", parse_math=False)
    axes.set_yticks(range(len(seen.outputs)), seen.outputs, family="monospace", parse_math=False)
    axes.set(xlabel="Input token", ylabel="Output token", title=seen.title)
    figure.savefig(path, dpi=110)
