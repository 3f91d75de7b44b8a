"""Growing a trained network, so that a long run can start from what a short one has learnt."""

import torch
from torch import Tensor

from polyagent.agent.model.transformer import Transformer

_READERS = ("qkv", "up", "head")  # the matrices whose input has been normalised


@torch.no_grad()
def grow(small: Transformer, into: Transformer) -> None:
    """Copy the weights of `small` into a corner of a larger, untrained network, which then gives the same outputs.

    The new heads and layers add nothing at first, because an untrained block's output matrices are zero.
    """
    into.embedding.zero_()
    # The new channels hold zeros, so normalising makes the old ones larger. What reads them makes up for that.
    correction = (small.embedding.shape[1] / into.embedding.shape[1]) ** 0.5
    for name, weight in small.named_parameters():
        kind = name.rpartition(".")[2]
        old, new = _in_parts(kind, weight), _in_parts(kind, into.get_parameter(name))
        new[tuple(slice(length) for length in old.shape)] = old * correction if kind in _READERS else old


def _in_parts(kind: str, weight: Tensor) -> Tensor:
    """Queries, keys and values share one matrix, and each needs a corner of its own."""
    return weight.view(3, -1, weight.shape[1]) if kind == "qkv" else weight
