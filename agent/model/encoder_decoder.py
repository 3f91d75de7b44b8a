"""The paper's network, as a baseline: torch's own encoder and decoder, which train and decode as ours does."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from polyagent.agent.model.size import ModelSize
from polyagent.agent.model.tokens import GO, PAD, Tokens

HEADS = 4


class EncoderDecoder(nn.Module):
    def __init__(self, size: ModelSize, vocabulary: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(vocabulary, size.width)
        self.core = nn.Transformer(size.width, HEADS, size.layers, size.layers, 4 * size.width, 0.0, batch_first=True)
        self.core.encoder.use_nested_tensor = False  # a prototype, which warns
        self.head = nn.Linear(size.width, vocabulary)

    def embed(self, tokens: Tensor, positions: Tensor) -> Tensor:
        frequencies = 10_000 ** -torch.linspace(0, 1, self.embedding.embedding_dim // 2, device=tokens.device)
        angles = positions[..., None] * frequencies
        embedded: Tensor = self.embedding(tokens)
        return embedded + torch.cat([angles.sin(), angles.cos()], -1)

    def read_rows(self, tokens: Tensor, positions: Tensor, examples: Tensor, in_source: Tensor) -> Tensor:
        """Next-token logits for packed rows. Each row is sorted into its encoder part and its decoder part."""
        starts = tokens == GO  # the decoder's first token
        columns = torch.arange(tokens.shape[1], device=tokens.device)
        to_encode = in_source.bool() & ~starts
        source, source_examples = _gathered(to_encode, examples)
        target, target_examples = _gathered((examples > 0) & ~to_encode, examples)
        since_start = columns - (columns * starts).cummax(1).values
        decoded = self.core(
            self.embed(tokens.gather(1, source), positions.gather(1, source)),
            self.embed(tokens.gather(1, target), since_start.gather(1, target)),
            src_mask=_hidden(source_examples, source_examples),
            tgt_mask=_hidden(target_examples, target_examples) | _later(target.shape[1], tokens.device),
            memory_mask=_hidden(target_examples, source_examples),
        )
        logits: Tensor = self.head(decoded).float()
        whole = logits.new_zeros(*tokens.shape, logits.shape[-1])
        return whole.scatter(1, target[..., None].expand_as(logits), logits)


def _gathered(wanted: Tensor, examples: Tensor) -> tuple[Tensor, Tensor]:
    """The wanted columns of each row, padded with other columns, and the example in each, which is 0 for padding."""
    columns = (~wanted).argsort(dim=1, stable=True)[:, : int(wanted.sum(1).max())]
    return columns, (examples * wanted).gather(1, columns)


def _hidden(queries: Tensor, keys: Tensor) -> Tensor:
    """The attention mask. A token sees its own example. Padding sees all, since a softmax over nothing is NaN."""
    hidden = (queries[:, :, None] != keys[:, None, :]) & (queries > 0)[:, :, None]
    return hidden.repeat_interleave(HEADS, 0)


def _later(length: int, device: torch.device) -> Tensor:
    return torch.ones(length, length, dtype=torch.bool, device=device).triu(1)


class RereadingStream:
    """A stream for beam search. torch's decoder has no cache, so it reads the whole output again for each token."""

    @torch.inference_mode()
    def __init__(self, model: EncoderDecoder, sources: Sequence[Tokens], beam: int) -> None:
        device = model.head.weight.device
        tokens = pad_sequence([torch.tensor(source[:-1]) for source in sources], True, PAD).to(device)
        self.model, self.padding = model, tokens == PAD
        self.memory = model.core.encoder(self._embedded(tokens), src_key_padding_mask=self.padding)
        self.outputs = torch.full((len(sources), beam, 1), GO, device=device)
        self.logits = self._next_logits()

    def advance(self, parents: Tensor, tokens: Tensor) -> None:
        self.outputs = torch.cat([self.outputs.take_along_dim(parents[..., None], 1), tokens[..., None]], 2)
        self.logits = self._next_logits()

    def keep(self, sources: Tensor) -> None:
        self.memory, self.padding, self.outputs = self.memory[sources], self.padding[sources], self.outputs[sources]

    def _embedded(self, tokens: Tensor) -> Tensor:
        return self.model.embed(tokens, torch.arange(tokens.shape[1], device=tokens.device))

    def _next_logits(self) -> Tensor:
        count, beam, length = self.outputs.shape
        decoded = self.model.core.decoder(
            self._embedded(self.outputs.flatten(0, 1)),
            self.memory.repeat_interleave(beam, 0),
            tgt_mask=_later(length, self.outputs.device),
            memory_key_padding_mask=self.padding.repeat_interleave(beam, 0),
        )
        logits: Tensor = self.model.head(decoded[:, -1])
        return logits.view(count, beam, -1)
