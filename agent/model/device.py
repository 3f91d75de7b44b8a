"""Choosing the device, and what it is good at."""

import platform

import torch

from polyagent.env.settings import SettingsError


def pick_device(name: str) -> torch.device:
    """`auto` is CUDA where there is one, and otherwise the CPU."""
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    try:
        return torch.empty(0, device=name).device
    except RuntimeError, AssertionError, ImportError:
        raise SettingsError(f"this machine or this build of torch has no device {name!r}: try cpu") from None


def has_fast_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device.type == "cpu" and bool(torch.cpu._is_avx512_bf16_supported())


def require_compiler(device: torch.device) -> None:
    """Compile a tiny function, since that is the only way to tell whether torch.compile has all that it needs."""
    try:
        torch.compile(lambda x: x.sin() + 1)(torch.ones(8, device=device))
    except RuntimeError:
        needs = "a C++ compiler and Python's headers" + ", and Triton on CUDA" * (device.type == "cuda")
        raise SettingsError(f"torch.compile does not work here: it needs {needs}") from None


def describe(device: torch.device) -> str:
    if device.type == "cuda":
        return torch.cuda.get_device_name(device)
    return f"{device.type}, {platform.machine()}, {torch.get_num_threads()} threads"
