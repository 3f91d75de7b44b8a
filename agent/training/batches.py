"""Examples packed into rows of a few fixed lengths."""

from collections import defaultdict
from collections.abc import Sequence
from random import Random
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional as F

from polyagent.agent.model import Rows, Transformer
from polyagent.agent.training.lessons import Example

ROW_LENGTHS = (64, 96, 128, 192, 256, 512, 1024, 2048, 4096)  # each one in use is compiled
IGNORED = -100  # the label that cross_entropy skips

Packed = NDArray[np.int32]  # [5, rows, length]: the fields of a Batch


class Batch(NamedTuple):
    """Each field is [rows, length]."""

    tokens: Tensor
    labels: Tensor  # the next token, where that is part of a target
    positions: Tensor
    examples: Tensor  # the example's place in the list that was packed, from 1; 0 is padding
    in_source: Tensor

    @staticmethod
    def on(device: torch.device, packed: Packed) -> "Batch":
        return Batch(*torch.from_numpy(packed).to(device).long())

    def logits(self, model: Transformer) -> Tensor:
        length = self.tokens.shape[1]
        causal = torch.ones(length, length, dtype=torch.bool, device=self.tokens.device).tril()
        same_example = self.examples[:, :, None] == self.examples[:, None, :]
        visible = same_example & (causal | self.in_source.bool()[:, None, :])
        rows = Rows(self.positions, visible[:, None].bfloat16())  # compiled CPU code reads numbers faster than bools
        logits: Tensor = model(self.tokens, self.positions, [rows] * len(model.blocks))
        return logits

    def losses(self, model: Transformer) -> Tensor:
        return F.cross_entropy(self.logits(model).flatten(0, 1), self.labels.flatten(), reduction="none")

    def mistakes(self, model: Transformer) -> Tensor:
        return ((self.logits(model).argmax(-1) != self.labels) & (self.labels != IGNORED)).flatten().float()


def pack(examples: Sequence[Example], batch_tokens: int) -> list[Packed]:
    """Shuffled batches. A row is the shortest that fits its longest example, since attention costs its square."""
    rows_of_length: dict[int, list[list[int]]] = defaultdict(list)
    rows_with_room: dict[int, list[list[int]]] = {}
    for index in sorted(range(len(examples)), key=lambda index: -examples[index].size):
        size = examples[index].size
        if room := min((room for room in rows_with_room if room >= size), default=0):
            row = rows_with_room[room].pop()
            if not rows_with_room[room]:
                del rows_with_room[room]
        else:
            room, row = next(length for length in ROW_LENGTHS if length >= size), []
            rows_of_length[room].append(row)
        row.append(index)
        rows_with_room.setdefault(room - size, []).append(row)
    rng, batches = Random(len(examples)), []
    for length, rows in rows_of_length.items():
        rng.shuffle(rows)
        height = max(1, batch_tokens // length)
        batches += [_array(examples, rows[i : i + height], height, length) for i in range(0, len(rows), height)]
    rng.shuffle(batches)
    return batches


def _array(examples: Sequence[Example], rows: list[list[int]], height: int, length: int) -> Packed:
    packed = np.zeros((len(Batch._fields), height, length), dtype=np.int32)
    tokens, labels, positions, numbers, in_source = packed
    labels[:] = IGNORED
    for r, row in enumerate(rows):
        start = 0
        for index in row:
            source, target = examples[index]
            middle, stop = start + len(source), start + examples[index].size
            tokens[r, start:stop] = source + target[:-1]
            labels[r, middle - 1 : stop] = target
            positions[r, start:stop] = np.arange(stop - start)
            numbers[r, start:stop] = index + 1
            in_source[r, start:middle] = 1
            start = stop
    return packed
