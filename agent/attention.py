"""Which input tokens a whole-state network attends to while it writes the next line."""

from typing import NamedTuple

import torch
from torch import Tensor

from polyagent.agent.layout.calls import OutOfRange
from polyagent.agent.layout.whole_state import WholeState
from polyagent.agent.network import Network, Request
from polyagent.agent.recipe import HEAD_WIDTH
from polyagent.agent.transformer import Rows, Transformer
from polyagent.env.settings import SettingsError
from polyagent.verifier.expression import Expression


class AttentionMap(NamedTuple):
    title: str
    inputs: list[str]
    outputs: list[str]  # as the network wrote them, right or wrong
    weights: list[list[float]]  # [output][input]; the rest of a row went to earlier output and to control tokens


class _Recorder:
    def __init__(self, rows: Rows) -> None:
        self.rows, self.convolve = rows, rows.convolve
        self.weights: list[Tensor] = []  # for each layer [heads, length, length]

    def attend(self, query: Tensor, key: Tensor, value: Tensor) -> Tensor:
        self.weights.append(self.rows.weights(query, key)[0])
        return self.weights[-1] @ value


@torch.inference_mode()
def attention_map(
    network: Network, layout: WholeState, state: Expression, layer: int | None = None, head: int | None = None
) -> AttentionMap:
    """Layers and heads count from 1; None takes the mean of all. A row is the position that predicts its token."""
    model, size = network.model, network.metadata.recipe.model
    if not isinstance(model, Transformer):
        raise SettingsError("attention is shown for prefix-lm checkpoints only")
    counts = {"layer": size.layers, "head": size.width // HEAD_WIDTH}
    for (name, count), number in zip(counts.items(), (layer, head), strict=True):
        if number is not None and not 1 <= number <= count:
            raise SettingsError(f"this checkpoint has {name}s 1 to {count}")
    if state.is_normal:
        raise SettingsError("this is already in normal form, so there is no next line")
    try:
        source = layout.source(state)
    except OutOfRange as reason:
        raise SettingsError(str(reason)) from None
    (((output, _, _),),) = network.decode([Request(source, 1)])
    if not output:
        raise SettingsError("the network wrote no line for this expression")

    tokens = torch.tensor([source + output[:-1]])
    positions = torch.arange(tokens.shape[1])[None]
    recorder = _Recorder(Rows.packed(positions, torch.ones_like(tokens), positions < len(source)))
    model(tokens, positions, [recorder] * size.layers)
    weights = torch.stack(recorder.weights)[_chosen(layer), _chosen(head)].mean((0, 1))
    title = ", ".join(
        f"{name} {n}" if n else f"mean of all {name}s" for name, n in zip(counts, (layer, head), strict=True)
    )
    inputs, outputs = layout.spelled(state, source[1:-1]), layout.spelled(state, output)
    return AttentionMap(title.capitalize(), inputs, outputs, weights[len(source) - 1 :, 1 : len(source) - 1].tolist())


def _chosen(number: int | None) -> slice:
    return slice(number - 1, number) if number else slice(None)
