"""Attention in the terminal: the input line once for each output token, shaded under what that token attends to."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from rich.text import Text

from polyagent.display.console import WIDTH

if TYPE_CHECKING:
    from polyagent.agent.paper.attention import AttentionMap

SHADES = "·░▒▓█"
SHADE_FROM = (0.03, 0.1, 0.2, 0.4)


def heat_map(seen: AttentionMap, width: int = WIDTH) -> Text:
    inputs, outputs = ([piece.strip() for piece in side] for side in (seen.inputs, seen.outputs))
    margin = max(map(len, outputs)) + 2
    lines = [
        Text(f"{seen.title}. Input across, output down.", "bold"),
        Text("Output  " + "".join(seen.outputs).strip()),
    ]
    for panel in _panels(inputs, width - margin):
        lines += Text(), Text(" " * margin + " ".join(inputs[i] for i in panel), "bold")
        for piece, weights in zip(outputs, seen.weights, strict=True):
            shades = " ".join(_shade(weights[i]) * len(inputs[i]) for i in panel)
            lines.append(Text.assemble((piece.ljust(margin), "bold"), (shades, "blue")))
    key = "  ".join(f"{shade} from {share:.0%}" for shade, share in zip(SHADES[1:], SHADE_FROM, strict=True))
    return Text("\n").join([*lines, Text(), Text(f"Share of attention: {key}", "dim")])


def _shade(weight: float) -> str:
    return SHADES[sum(weight >= share for share in SHADE_FROM)]


def _panels(inputs: list[str], room: int) -> Iterator[range]:
    start = used = 0
    for place, piece in enumerate(inputs):
        if used and used + len(piece) > room:
            yield range(start, place)
            start, used = place, 0
        used += len(piece) + 1
    yield range(start, len(inputs))
