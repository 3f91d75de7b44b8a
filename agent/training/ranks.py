"""The processes of a run under torchrun. Without it there is one, and all of this does nothing."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import distributed, nn
from torch.nn.parallel import DistributedDataParallel


@contextmanager
def joined(device: torch.device) -> Iterator[torch.device]:
    """Join torchrun's process group for the length of the block, and yield this process's own device."""
    if not distributed.is_available() or not distributed.is_torchelastic_launched():
        yield device
        return
    if device.type == "cuda":
        device = torch.device("cuda", int(os.environ["LOCAL_RANK"]))
        torch.cuda.set_device(device)
    # Counts are gathered on the CPU, so that no step waits for the GPU.
    distributed.init_process_group("cpu:gloo,cuda:nccl" if device.type == "cuda" else "gloo")
    try:
        yield device
    finally:
        distributed.destroy_process_group()


def rank() -> int:
    return distributed.get_rank() if size() > 1 else 0


def size() -> int:
    return distributed.get_world_size() if distributed.is_available() and distributed.is_initialized() else 1


def on_this_machine() -> int:
    return int(os.environ["LOCAL_WORLD_SIZE"]) if size() > 1 else 1


def replicated(module: nn.Module) -> nn.Module:
    return DistributedDataParallel(module) if size() > 1 else module


def from_each(value: float, *others: float) -> list[tuple[float, ...]]:
    """For each of these numbers, what every process gave for it."""
    if size() == 1:
        return [(number,) for number in (value, *others)]
    own = torch.tensor([value, *others], dtype=torch.float64)
    gathered = [torch.empty_like(own) for _ in range(size())]
    distributed.all_gather(gathered, own)
    return list(zip(*(numbers.tolist() for numbers in gathered), strict=True))
