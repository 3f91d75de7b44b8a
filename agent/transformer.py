"""Our network: one prefix-LM Transformer, shared by every layout."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from polyagent.agent.recipe import HEAD_WIDTH, ModelSize

LOOKBACK = 3  # earlier tokens that a convolution sees
ATTENTION_SCALE = 0.35  # twice the usual: normalised queries and keys could not attend sharply otherwise


class Context(Protocol):
    """What one layer's tokens see of other tokens: the rest of their row, or a decoder's cache."""

    def earlier(self, x: Tensor, slot: int) -> list[Tensor]:
        """`x` as it was 1 to LOOKBACK tokens ago, at the layer's first or second convolution."""

    def attend(self, query: Tensor, key: Tensor, value: Tensor) -> Tensor: ...


class Rows(NamedTuple):
    """The context of whole rows, each holding one call or several."""

    positions: Tensor  # [rows, length], counted from the start of each call
    visible: Tensor  # [rows, 1, length, length]: 1 where one token may attend to another

    def earlier(self, x: Tensor, slot: int) -> list[Tensor]:
        padded = F.pad(x, (0, 0, LOOKBACK, 0))
        return [
            padded[:, LOOKBACK - back : -back] * (self.positions >= back)[..., None] for back in range(1, LOOKBACK + 1)
        ]

    def attend(self, query: Tensor, key: Tensor, value: Tensor) -> Tensor:
        if query.is_cuda:
            return fused_attention(query, key, value, self.visible.bool())
        # On a CPU the fused kernel's backward pass is four times slower.
        return self.weights(query, key).to(value.dtype) @ value

    def weights(self, query: Tensor, key: Tensor) -> Tensor:
        weights = ((query @ key.mT).float() * ATTENTION_SCALE).exp() * self.visible  # normalised, so no overflow
        return weights * weights.sum(-1, keepdim=True).reciprocal()

    @staticmethod
    def packed(positions: Tensor, examples: Tensor, in_source: Tensor) -> "Rows":
        """A token sees its own example: all of the source, and the output so far."""
        length = positions.shape[1]
        causal = torch.ones(length, length, dtype=torch.bool, device=positions.device).tril()
        visible = (examples[:, :, None] == examples[:, None, :]) & (causal | in_source.bool()[:, None, :])
        return Rows(positions, visible[:, None].bfloat16())  # compiled CPU code reads numbers faster than bools


def fused_attention(query: Tensor, key: Tensor, value: Tensor, visible: Tensor) -> Tensor:
    return F.scaled_dot_product_attention(query, key, value, visible, scale=ATTENTION_SCALE)


def norm(x: Tensor) -> Tensor:
    return x * torch.rsqrt(x.square().mean(-1, keepdim=True) + 1e-6)


class Block(nn.Module):
    def __init__(self, width: int, generator: torch.Generator) -> None:
        super().__init__()
        self.qkv = nn.Parameter(torch.randn(3 * width, width, generator=generator) * width**-0.5)
        self.out = nn.Parameter(torch.zeros(width, width))
        self.up = nn.Parameter(torch.randn(4 * width, width, generator=generator) * width**-0.5)
        self.down = nn.Parameter(torch.zeros(width, 4 * width))
        self.taps = nn.Parameter(torch.randn(2, 1 + LOOKBACK, width, generator=generator) * 0.3)

    def convolve(self, x: Tensor, context: Context, slot: int) -> Tensor:
        x = norm(x)
        mixed = x
        for tap, shifted in zip(self.taps[slot].unbind(), [x, *context.earlier(x, slot)], strict=True):
            mixed = torch.addcmul(mixed, shifted, tap)
        return mixed

    def forward(self, x: Tensor, cos: Tensor, sin: Tensor, context: Context) -> Tensor:
        heads = torch.unflatten(F.linear(self.convolve(x, context, 0), self.qkv), -1, (3, -1, HEAD_WIDTH))
        query, key, value = heads.unbind(2)  # each [rows, length, heads, HEAD_WIDTH]
        query, key = (rotate(norm(z.float()), cos, sin).to(value.dtype) for z in (query, key))
        attended = context.attend(query.transpose(1, 2), key.transpose(1, 2), value.transpose(1, 2))
        x = x + F.linear(attended.transpose(1, 2).flatten(2), self.out)
        return x + F.linear(F.linear(self.convolve(x, context, 1), self.up).relu().square(), self.down)


def rotate(x: Tensor, cos: Tensor, sin: Tensor) -> Tensor:
    first, second = x.chunk(2, -1)
    return torch.cat([first * cos - second * sin, second * cos + first * sin], -1)


class Transformer(nn.Module):
    frequencies: Tensor

    def __init__(self, size: ModelSize, vocabulary: int, generator: torch.Generator) -> None:
        super().__init__()
        self.embedding = nn.Parameter(torch.randn(vocabulary, size.width, generator=generator))
        self.blocks = nn.ModuleList(Block(size.width, generator) for _ in range(size.layers))
        self.head = nn.Parameter(torch.zeros(vocabulary, size.width))
        # Half of each head turns with position; the other half matches on content alone.
        turning = 1000 ** -torch.linspace(0, 1, HEAD_WIDTH // 4)
        self.register_buffer("frequencies", F.pad(turning, (0, HEAD_WIDTH // 4)), persistent=False)

    def forward(
        self, tokens: Tensor, positions: Tensor, contexts: Sequence[Context], last_only: bool = False
    ) -> Tensor:
        """Next-token logits [rows, length, vocabulary], given one context for each layer."""
        angles = positions[..., None, None] * self.frequencies
        cos, sin = angles.cos(), angles.sin()
        x = F.embedding(tokens, self.embedding)
        for block, context in zip(self.blocks, contexts, strict=True):
            x = block(x, cos, sin, context)
        return F.linear(norm(x[:, -1:] if last_only else x), self.head).float()

    def read_rows(self, tokens: Tensor, positions: Tensor, examples: Tensor, in_source: Tensor) -> Tensor:
        """Next-token logits for packed rows."""
        logits: Tensor = self(tokens, positions, [Rows.packed(positions, examples, in_source)] * len(self.blocks))
        return logits
