"""A trained model, ready to answer calls: batched by length, each distinct call decoded once."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Lock

import torch

from polyagent.agent.model.architectures import Model, device_of, open_stream
from polyagent.agent.model.beam_search import beam_search
from polyagent.agent.model.tokens import Hypothesis, Request, Tokens

REMEMBERED_CALLS = 100_000
BATCH_TOKENS = 16_000  # bounds a batch's cache
TOKENS_A_STEP = 20  # a step of decoding has a fixed cost, which is about that of reading so many tokens

_DECODING = Lock()


@contextmanager
def _one_thread() -> Iterator[None]:
    """Run torch on one thread inside the block, and put the caller's setting back afterwards.

    A second thread saves a tenth of the time on an idle machine, and doubles the time on a busy one. The setting
    belongs to the whole process, so a lock keeps two decoders from restoring each other's value.
    """
    with _DECODING:
        threads = torch.get_num_threads()
        torch.set_num_threads(1)
        try:
            yield
        finally:
            torch.set_num_threads(threads)


class Network:
    def __init__(self, model: Model, longest_output: Callable[[Tokens], int]) -> None:
        self.model, self._longest_output = model, longest_output
        self._decoded: dict[Request, list[Hypothesis]] = {}

    @property
    def device(self) -> str:
        return device_of(self.model).type

    def decode(self, requests: list[Request]) -> list[list[Hypothesis]]:
        if len(self._decoded) > REMEMBERED_CALLS:
            self._decoded = {}
        decoded = self._decoded
        new: dict[int, dict[Tokens, int]] = defaultdict(dict)
        for source, beam in dict.fromkeys(request for request in requests if request not in decoded):
            new[beam][source] = self._longest_output(source)
        for beam, limits in new.items():
            for batch in _batches(limits, beam):
                with _one_thread():
                    found = beam_search(open_stream(self.model, batch, beam), [limits[source] for source in batch])
                decoded.update(zip([Request(source, beam) for source in batch], found, strict=True))
        return [decoded[request] for request in requests]


def _batches(limits: dict[Tokens, int], beam: int) -> Iterator[list[Tokens]]:
    batch: list[Tokens] = []
    tokens = longest_limit = 0
    for source in sorted(limits, key=len):
        padded = len(batch) * len(source)
        # Padding is worth it until it costs more than the steps of another batch would.
        if (
            padded - tokens > TOKENS_A_STEP * longest_limit
            or padded + len(batch) * beam * longest_limit // 2 > BATCH_TOKENS
        ):
            yield batch
            batch, tokens, longest_limit = [], 0, 0
        batch.append(source)
        tokens, longest_limit = tokens + len(source), max(longest_limit, limits[source])
    yield batch
