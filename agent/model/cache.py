"""Our Transformer part-way through writing: a cache of keys and values, so that each token is read only once."""

from collections.abc import Sequence
from math import inf

import torch
from torch import Tensor

from polyagent.agent.model.tokens import PAD, Tokens
from polyagent.agent.model.transformer import LOOKBACK, Transformer, fused_attention


class _LayerCache:
    """What one layer remembers of earlier tokens. It records the sources first, and then each new token."""

    def __init__(self, real: Tensor, mask: Tensor, beam: int) -> None:
        self.real, self.mask, self.beam = real, mask, beam
        self.kernels: list[Tensor] = []  # for each convolution, its taps with the token itself added in
        # For each convolution, what earlier tokens add to the next ones: [sources, beam, LOOKBACK, width].
        self.owed: list[Tensor] = []
        self.keys = self.values = torch.empty(0)  # [sources, heads, capacity, head width]

    def convolve(self, x: Tensor, taps: Tensor, slot: int) -> Tensor:
        if slot < len(self.owed):
            shares = x[:, :, None] * self.kernels[slot]
            shares[:, :, :-1].add_(self.owed[slot])
            self.owed[slot] = shares[:, :, 1:]
            return shares[:, :, 0]
        length = x.shape[1]
        self.kernels.append(kernel := torch.cat([1 + taps[:1], taps[1:]]))
        x, mixed = x * self.real[:, -length:], x.new_zeros(len(x), length + LOOKBACK, x.shape[2])
        for back, tap in enumerate(kernel):
            mixed[:, back : back + length].addcmul_(x, tap)
        self.owed.append(mixed[:, None, length:].expand(-1, self.beam, -1, -1))
        return mixed[:, :length]

    def attend(self, query: Tensor, key: Tensor, value: Tensor) -> Tensor:
        used = self.mask.shape[-1]
        if not self.keys.numel():
            self.keys, self.values = key, value
            return fused_attention(query, key, value, self.mask)
        if used > self.keys.shape[2]:
            self.move(None, used - self.beam)
        keys, values = self.keys[:, :, :used], self.values[:, :, :used]
        keys[:, :, -self.beam :], values[:, :, -self.beam :] = key, value
        return fused_attention(query, keys, values, self.mask)

    def move(self, sources: Tensor | None, used: int) -> None:
        """Copy what these sources have cached to a place with room to grow."""
        moved = []
        for old in (self.keys, self.values):
            kept = old[:, :, :used] if sources is None else old[sources, :, :used]
            moved.append(old.new_empty(*kept.shape[:2], 2 * used + 8 * self.beam, old.shape[3]))
            moved[-1][:, :, :used] = kept
        self.keys, self.values = moved


class CachedStream:
    """A stream for beam search, in which all the hypotheses of a source share one cache.

    Each hypothesis attends only to its own ancestors, so reordering the beam copies no keys.
    """

    @torch.inference_mode()
    def __init__(self, model: Transformer, sources: Sequence[Tokens], beam: int) -> None:
        device, longest = model.head.device, max(map(len, sources))
        # Padded on the left, so that every source ends in the last column.
        tokens = torch.tensor([(PAD,) * (longest - len(source)) + source for source in sources], device=device)
        self.model, self.lengths = model, torch.tensor([[len(source)] for source in sources], device=device)
        positions = torch.arange(longest, device=device) - longest + self.lengths
        mask = _additive(positions >= 0)[:, None, None]
        self.mask = mask.expand(-1, -1, beam, -1)  # [sources, 1, beam, cached tokens]
        self.itself = _additive(torch.eye(beam, dtype=torch.bool, device=device))
        self.layers = [_LayerCache((positions >= 0)[..., None].float(), mask, beam) for _ in model.blocks]
        self.logits: Tensor = model(tokens, positions, self.layers, last_only=True).expand(-1, beam, -1)

    def advance(self, parents: Tensor, tokens: Tensor) -> None:
        count, beam = tokens.shape
        if beam > 1:
            ancestry = torch.arange(count, device=tokens.device)[:, None], parents
            self.mask = self.mask[:, 0][ancestry][:, None]
            for layer in self.layers:
                layer.owed = [owed[ancestry] for owed in layer.owed]
        self.mask = torch.cat([self.mask, self.itself.expand(count, 1, -1, -1)], 3)
        for layer in self.layers:
            layer.mask = self.mask
        self.logits = self.model(tokens, self.lengths, self.layers)
        self.lengths = self.lengths + 1

    def keep(self, sources: Tensor) -> None:
        self.mask, self.lengths = self.mask[sources], self.lengths[sources]
        for layer in self.layers:
            layer.move(sources, self.mask.shape[-1])
            layer.owed = [owed[sources] for owed in layer.owed]


def _additive(visible: Tensor) -> Tensor:
    return torch.where(visible, 0.0, -inf)
