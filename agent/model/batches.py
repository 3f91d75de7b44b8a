"""Examples packed into rows of a few fixed lengths."""

from collections import defaultdict
from collections.abc import Sequence
from random import Random
from statistics import fmean
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional as F

from polyagent.agent.model.architectures import Model
from polyagent.agent.model.tokens import Example

ROW_LENGTHS = (64, 96, 160, 256, 384, 512, 1024, 2048, 4096)  # each one in use is compiled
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
    def on(device: torch.device, packed: Packed) -> Batch:
        return Batch(*torch.from_numpy(packed).to(device).long())

    def logits(self, model: Model) -> Tensor:
        return model.read_rows(self.tokens, self.positions, self.examples, self.in_source)

    def losses(self, model: Model) -> Tensor:
        return F.cross_entropy(self.logits(model).flatten(0, 1), self.labels.flatten(), reduction="none")

    def mistakes(self, model: Model) -> Tensor:
        return ((self.logits(model).argmax(-1) != self.labels) & (self.labels != IGNORED)).flatten().float()


def contents(packed: Packed) -> tuple[int, int]:
    """How many tokens and how many examples a batch holds."""
    _, _, positions, examples, _ = packed
    return int(np.count_nonzero(examples)), int(np.count_nonzero(examples[positions == 0]))


def pack_by_count(examples: Sequence[Example], count: int) -> list[Packed]:
    """Shuffled batches of `count` examples each, as the paper has them."""
    order = Random(len(examples)).sample(range(len(examples)), len(examples))
    lots = (_rows(examples, order[i : i + count]) for i in range(0, len(order), count))
    return [_array(examples, rows, len(rows), length) for lot in lots for length, rows in lot.items()]


def pack(examples: Sequence[Example], batch_tokens: int, one_length: bool = False) -> list[Packed]:
    """Pack the examples into shuffled batches.

    Each batch has the shortest rows that fit its longest example, since the cost of attention grows with the square of
    the length.
    """
    rng, batches = Random(len(examples)), []
    for length, rows in _rows(examples, range(len(examples)), None if one_length else batch_tokens).items():
        rng.shuffle(rows)
        height = _height(batch_tokens, length)
        batches += [_array(examples, rows[i : i + height], height, length) for i in range(0, len(rows), height)]
    return batches if one_length else rng.sample(batches, len(batches))


def _rows(
    examples: Sequence[Example], indices: Sequence[int], batch_tokens: int | None = None
) -> dict[int, list[list[int]]]:
    """Put the examples into rows, longest first, each into the row that it fits most tightly.

    Rows get shorter only once a batch is full, so that only the last batch has empty rows. With no `batch_tokens`, all
    rows have one length.
    """
    rows_of_length: dict[int, list[list[int]]] = defaultdict(list)
    rows_with_room: dict[int, list[list[int]]] = {}
    # A row that holds only one usual example would be left with a gap that no other fills.
    shortest = min(256, 1.5 * fmean([examples[index].size for index in indices] or [0]))
    length = 0
    for index in sorted(indices, key=lambda index: -examples[index].size):
        size = examples[index].size
        if room := min((room for room in rows_with_room if room >= size), default=0):
            row = rows_with_room[room].pop()
            if not rows_with_room[room]:
                del rows_with_room[room]
        else:
            if not length or (batch_tokens and len(rows_of_length[length]) % _height(batch_tokens, length) == 0):
                length = next(length for length in ROW_LENGTHS if length >= max(size, shortest))
            room, row = length, []
            rows_of_length[room].append(row)
        row.append(index)
        rows_with_room.setdefault(room - size, []).append(row)
    return rows_of_length


def _height(batch_tokens: int, length: int) -> int:
    """How many rows a batch has. Very long rows are rare and their attention is dear, so they get smaller batches."""
    return max(1, batch_tokens * min(length, 512) // length**2)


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
