"""A trained model, ready to answer calls: batched by length, each distinct call decoded once."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from polyagent.agent.checkpoint import Metadata, load_checkpoint
from polyagent.agent.decoding import Hypothesis, beam_search
from polyagent.agent.device import pick_device
from polyagent.agent.layout.vocabulary import Tokens
from polyagent.agent.layout.whole_state import longest_line
from polyagent.agent.layout.worked import longest_output
from polyagent.agent.models import Model, open_stream

REMEMBERED_CALLS = 100_000
BATCH_TOKENS = 16_000  # bounds a batch's cache
PADDING_TOKENS = 500  # more padding than this costs more than another batch


class Request(NamedTuple):
    source: Tokens
    beam: int


class Network:
    def __init__(self, model: Model, metadata: Metadata) -> None:
        self.model, self.metadata, self.layout = model, metadata, metadata.recipe.layout
        self._longest_output = longest_line if metadata.recipe.writes_text else longest_output
        self._decoded: dict[Request, list[Hypothesis]] = {}

    @classmethod
    def load(cls, checkpoint: str | Path, device: str = "cpu") -> "Network":
        model, metadata = load_checkpoint(checkpoint)
        return cls(model.to(pick_device(device)), metadata)

    def decode(self, requests: list[Request]) -> list[list[Hypothesis]]:
        if len(self._decoded) > REMEMBERED_CALLS:
            self._decoded = {}
        decoded = self._decoded
        new: dict[int, dict[Tokens, int]] = defaultdict(dict)
        for source, beam in dict.fromkeys(request for request in requests if request not in decoded):
            new[beam][source] = self._longest_output(source)
        for beam, limits in new.items():
            for batch in _batches(limits, beam):
                found = beam_search(open_stream(self.model, batch, beam), [limits[source] for source in batch])
                decoded.update(zip([Request(source, beam) for source in batch], found, strict=True))
        return [decoded[request] for request in requests]


def _batches(limits: dict[Tokens, int], beam: int) -> Iterator[list[Tokens]]:
    batch: list[Tokens] = []
    tokens = longest_limit = 0
    for source in sorted(limits, key=len):
        padded = len(batch) * len(source)
        if padded - tokens > PADDING_TOKENS or padded + len(batch) * beam * longest_limit // 2 > BATCH_TOKENS:
            yield batch
            batch, tokens, longest_limit = [], 0, 0
        batch.append(source)
        tokens, longest_limit = tokens + len(source), max(longest_limit, limits[source])
    yield batch
