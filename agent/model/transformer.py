"""Our network: one prefix-LM Transformer, shared by every layout."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from polyagent.agent.model.size import HEAD_WIDTH, ModelSize

LOOKBACK = 3  # earlier tokens that a convolution sees
ATTENTION_SCALE = 0.35  # twice the usual: normalised queries and keys could not attend sharply otherwise


class Context(Protocol):
    """What one layer's tokens see of other tokens: the rest of their row, or a decoder's cache."""

    def convolve(self, x: Tensor, taps: Tensor, slot: int) -> Tensor:
        """`x` plus each tap times `x` as it was 0 to LOOKBACK tokens ago. A layer's two convolutions are its slots."""

    def attend(self, query: Tensor, key: Tensor, value: Tensor) -> Tensor: ...


class Rows(NamedTuple):
    """The context of whole rows, each holding one call or several."""

    positions: Tensor  # [rows, length], counted from the start of each call
    visible: Tensor  # [rows, 1, length, length]: 1 where one token may attend to another

    def convolve(self, x: Tensor, taps: Tensor, slot: int) -> Tensor:
        padded, mixed = F.pad(x, (0, 0, LOOKBACK, 0)), x * (1 + taps[0])
        for back in range(1, LOOKBACK + 1):
            earlier = padded[:, LOOKBACK - back : -back] * (self.positions >= back)[..., None]
            mixed = torch.addcmul(mixed, earlier, taps[back])
        return mixed

    def attend(self, query: Tensor, key: Tensor, value: Tensor) -> Tensor:
        if query.is_cuda:
            return fused_attention(query, key, value, self.visible.bool())
        # On a CPU the fused kernel's backward pass is four times slower.
        return self.weights(query, key).to(value.dtype) @ value

    def weights(self, query: Tensor, key: Tensor) -> Tensor:
        weights = ((query @ key.mT).float() * ATTENTION_SCALE).exp() * self.visible  # normalised, so no overflow
        return weights * weights.sum(-1, keepdim=True).reciprocal()

    @staticmethod
    def packed(positions: Tensor, examples: Tensor, in_source: Tensor) -> Rows:
        """The context of packed rows. A token sees all the source of its own example, and the output so far."""
        length = positions.shape[1]
        causal = torch.ones(length, length, dtype=torch.bool, device=positions.device).tril()
        visible = (examples[:, :, None] == examples[:, None, :]) & (causal | in_source.bool()[:, None, :])
        return Rows(positions, visible[:, None].bfloat16())  # compiled CPU code reads numbers faster than bools


def fused_attention(query: Tensor, key: Tensor, value: Tensor, visible: Tensor) -> Tensor:
    return F.scaled_dot_product_attention(query, key, value, visible, scale=ATTENTION_SCALE)


def norm(x: Tensor) -> Tensor:
    """RMSNorm in as few operations as possible, since their overhead is most of the time of decoding one token."""
    length = torch.linalg.vector_norm(x, dim=-1, keepdim=True)
    return x.div((length * x.shape[-1] ** -0.5).clamp_min(1e-6))


class Block(nn.Module):
    def __init__(self, width: int, generator: torch.Generator) -> None:
        super().__init__()
        self.qkv = nn.Parameter(torch.randn(3 * width, width, generator=generator) * width**-0.5)
        self.out = nn.Parameter(torch.zeros(width, width))
        self.up = nn.Parameter(torch.randn(4 * width, width, generator=generator) * width**-0.5)
        self.down = nn.Parameter(torch.zeros(width, 4 * width))
        self.taps = nn.Parameter(torch.randn(2, 1 + LOOKBACK, width, generator=generator) * 0.3)

    def forward(self, x: Tensor, cos: Tensor, sin: Tensor, context: Context, last_only: bool = False) -> Tensor:
        """With `last_only`, the result holds just enough tokens for the last one to be right."""
        first_taps, second_taps = self.taps.unbind()
        heads = F.linear(context.convolve(norm(x), first_taps, 0), self.qkv).view(*x.shape[:2], 3, -1, HEAD_WIDTH)
        turning, value = norm(heads[:, :, :2].float()), heads[:, :, 2].transpose(1, 2)
        turned = torch.addcmul(turning * cos, turning.roll(HEAD_WIDTH // 2, -1), sin)
        query, key = turned.to(value.dtype).permute(2, 0, 3, 1, 4).unbind()  # each [rows, heads, length, HEAD_WIDTH]
        if last_only:
            x, query = x[:, -1 - LOOKBACK :], query[:, :, -1 - LOOKBACK :]
        x = x + F.linear(context.attend(query, key, value).transpose(1, 2).flatten(2), self.out)
        return x + F.linear(F.linear(context.convolve(norm(x), second_taps, 1), self.up).relu().square(), self.down)


class Transformer(nn.Module):
    frequencies: Tensor

    def __init__(self, size: ModelSize, vocabulary: int, generator: torch.Generator) -> None:
        super().__init__()
        self.embedding = nn.Parameter(torch.randn(vocabulary, size.width, generator=generator))
        self.blocks = nn.ModuleList(Block(size.width, generator) for _ in range(size.layers))
        self.head = nn.Parameter(torch.zeros(vocabulary, size.width))
        # Half of each head turns with position; the other half matches on content alone.
        turning = 1000 ** -torch.linspace(0, 1, HEAD_WIDTH // 4)
        half = F.pad(turning, (0, HEAD_WIDTH // 4))
        self.register_buffer("frequencies", torch.cat([-half, half]), persistent=False)

    def forward(
        self, tokens: Tensor, positions: Tensor, contexts: Sequence[Context], last_only: bool = False
    ) -> Tensor:
        """Next-token logits [rows, length, vocabulary], given one context for each layer."""
        angles = positions[..., None, None, None] * self.frequencies
        cos, sin = angles.cos(), angles.sin()
        x = F.embedding(tokens, self.embedding)
        for block, context in zip(self.blocks, contexts, strict=True):
            x = block(x, cos, sin, context, last_only and block is self.blocks[-1])
        return F.linear(norm(x[:, -1:] if last_only else x), self.head).float()

    def read_rows(self, tokens: Tensor, positions: Tensor, examples: Tensor, in_source: Tensor) -> Tensor:
        """Next-token logits for packed rows."""
        logits: Tensor = self(tokens, positions, [Rows.packed(positions, examples, in_source)] * len(self.blocks))
        return logits
