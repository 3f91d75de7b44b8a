"""Muon for the matrices and AdamW for the rest, under one schedule. The paper's network gets its plain Adam."""

import torch
from torch import Tensor

from polyagent.agent.model.architectures import Model, device_of
from polyagent.agent.model.device import has_fast_bfloat16
from polyagent.agent.model.transformer import Transformer
from polyagent.agent.training.muon import Muon

WARM_UP_STEPS = 100
DECAY_SHARE = 0.7
ADAM_RATES = {"embedding": 0.02, "head": 0.003, "taps": 0.01}


class Optimiser:
    def __init__(self, model: Model, learning_rate: float) -> None:
        self.parameters = dict(model.named_parameters())
        self.scheduled = isinstance(model, Transformer)
        self.parts: list[torch.optim.Optimizer]
        if self.scheduled:
            kinds: dict[str, list[Tensor]] = {}
            for name, parameter in self.parameters.items():
                kind = name.rpartition(".")[2]
                kinds.setdefault(kind if kind in ADAM_RATES else "matrix", []).append(parameter)
            groups = [{"params": kinds[kind], "lr": rate} for kind, rate in ADAM_RATES.items()]
            precision = torch.bfloat16 if has_fast_bfloat16(device_of(model)) else torch.float32
            self.parts = [
                Muon(kinds["matrix"], learning_rate, precision),
                torch.optim.AdamW(groups, betas=(0.9, 0.99), eps=1e-10, weight_decay=0.0),
            ]
        else:
            self.parts = [torch.optim.Adam(model.parameters(), lr=learning_rate, fused=True)]
        self.peak_rates = [(group, group["lr"]) for part in self.parts for group in part.param_groups]

    def step(self, steps: int, progress: float) -> None:
        """Update the weights. The learning rate warms up, holds, and then decays linearly to zero."""
        scale = min(1.0, (steps + 1) / WARM_UP_STEPS, (1 - progress) / DECAY_SHARE) if self.scheduled else 1.0
        for group, peak in self.peak_rates:
            group["lr"] = peak * scale
        for part in self.parts:
            part.step()
            part.zero_grad()

    def state(self) -> dict[str, Tensor]:
        """The optimiser's state as a flat dictionary, which safetensors needs. torch's own format is a pickle."""
        return {
            f"{name}:{key}": value
            for name, parameter in self.parameters.items()
            for part in self.parts
            for key, value in part.state.get(parameter, {}).items()
        }

    def restore(self, tensors: dict[str, Tensor]) -> None:
        owners = {p: (part, group) for part in self.parts for group in part.param_groups for p in group["params"]}
        for label, value in tensors.items():
            name, key = label.split(":")
            parameter = self.parameters[name]
            part, group = owners[parameter]
            # Only a fused optimiser counts its steps on the device.
            part.state[parameter][key] = (
                value if key == "step" and not group.get("fused") else value.to(parameter.device)
            )
