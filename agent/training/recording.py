"""Training steps as CUDA graphs.

Our networks are so small that a GPU finishes a step's kernels sooner than Python can launch them. A graph records those
launches once, and then repeats them all in one call.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from polyagent.agent.model.batches import Batch, Packed


class _Recording(NamedTuple):
    """A graph, with the tensors that it reads and writes. They keep their addresses from one replay to the next."""

    graph: torch.cuda.CUDAGraph
    packed: Tensor
    loss: Tensor
    gradients: tuple[Tensor, ...]


class RecordedPasses:
    """The forward and backward pass, recorded once for each shape of batch."""

    def __init__(self, loss_of: Callable[[Batch], Tensor], parameters: Sequence[Tensor]) -> None:
        self._loss_of, self._parameters, self._device = loss_of, parameters, parameters[0].device
        self._recordings: dict[tuple[int, ...], _Recording] = {}
        # CUDA cannot record on the default stream.
        self._stream = torch.cuda.Stream(self._device)  # type: ignore[no-untyped-call]
        self._pool = torch.cuda.graph_pool_handle()  # only one graph runs at a time, so all can use the same memory

    def __call__(self, packed: Packed) -> Tensor:
        """Set the parameters' gradients for this batch, and return its loss."""
        with torch.cuda.device(self._device):
            if packed.shape not in self._recordings:
                self._recordings[packed.shape] = self._record(torch.from_numpy(packed).to(self._device))
            recording = self._recordings[packed.shape]
            # From pinned memory, the copy does not make Python wait for the step before.
            recording.packed.copy_(torch.from_numpy(packed).pin_memory(), non_blocking=True)
            recording.graph.replay()
        for parameter, gradient in zip(self._parameters, recording.gradients, strict=True):
            parameter.grad = gradient
        return recording.loss.clone()

    def _record(self, packed: Tensor) -> _Recording:
        self._stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(self._stream):
            self._passes(packed)  # the first call compiles and tunes kernels, which cannot be recorded
        with torch.cuda.graph(graph := torch.cuda.CUDAGraph(), self._pool, self._stream):
            return _Recording(graph, packed, *self._passes(packed))

    def _passes(self, packed: Tensor) -> tuple[Tensor, tuple[Tensor, ...]]:
        loss = self._loss_of(Batch(*packed.long()))
        return loss.detach(), torch.autograd.grad(loss, self._parameters)
