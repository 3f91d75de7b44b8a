"""A training run: the loop, its files, and going on after an interruption."""

import json
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import torch

from polyagent.agent.checkpoint import (
    Metadata,
    load_checkpoint,
    new_model,
    read_tensors,
    save_checkpoint,
    write_tensors,
)
from polyagent.agent.device import describe, has_fast_bfloat16
from polyagent.agent.model import Transformer
from polyagent.agent.recipe import Recipe
from polyagent.agent.training.batches import Batch, Packed, pack
from polyagent.agent.training.examples import validation_proofs
from polyagent.agent.training.jobs import jobs
from polyagent.agent.training.optimiser import Optimiser
from polyagent.agent.training.scoring import hardest, proof_accuracy
from polyagent.env.settings import SettingsError

SAVE_SECONDS = 60
VALIDATION_PROOFS = 240


class Status(NamedTuple):
    progress: float  # from 0 to 1
    loss: float | None  # these two are as of the last save
    accuracy: float | None


def resume_path(out: Path) -> Path:
    return out.with_name(f"{out.name.removesuffix('.safetensors')}.resume.safetensors")


def metrics_path(out: Path) -> Path:
    return out.with_name(f"{out.name.removesuffix('.safetensors')}.metrics.jsonl")


class Run:
    def __init__(self, model: Transformer, metadata: Metadata, out: Path, device: torch.device) -> None:
        self.model, self.metadata, self.out, self.device = model.to(device), metadata, out, device
        self.optimiser = Optimiser(model, metadata.recipe.learning_rate)

    @classmethod
    def start(
        cls, recipe: Recipe, out: Path, device: torch.device, seed: int = 0, minutes: float = 0, init: str | None = None
    ) -> "Run":
        model, metadata = new_model(recipe, seed), Metadata(recipe, seed, describe(device), minutes=float(minutes))
        if init is not None:
            model, parent = load_checkpoint(init)
            if (parent.recipe.model, parent.recipe.layout) != (recipe.model, recipe.layout):
                raise SettingsError(f"{init} has another model size or layout than the recipe {recipe.name}")
            metadata = replace(metadata, inherited=parent.trained_on)
        out.parent.mkdir(parents=True, exist_ok=True)
        metrics_path(out).write_text("")
        return cls(model, metadata, out, device)

    @classmethod
    def resume(cls, out: Path, device: torch.device) -> "Run":
        if not resume_path(out).exists():
            raise SettingsError(f"nothing to resume: {f'{out} is finished' if out.exists() else f'no run at {out}'}")
        tensors, metadata = read_tensors(resume_path(out))
        run = cls(new_model(metadata.recipe), metadata, out, device)
        run.model.load_state_dict({name: tensors.pop(name) for name in run.model.state_dict()})
        run.optimiser.restore(tensors)
        return run

    def set_budget(self, tokens: int | None, minutes: float) -> None:
        """For the whole run, with what it has already spent."""
        recipe = replace(self.metadata.recipe, tokens=tokens or self.metadata.recipe.tokens)
        self.metadata = replace(self.metadata, recipe=recipe, minutes=float(minutes))

    @property
    def progress(self) -> float:
        done = self.metadata
        return min(1.0, done.seconds / (60 * done.minutes) if done.minutes else done.tokens / done.recipe.tokens)

    def train(self, workers: int = 1, compiled: bool = False) -> Iterator[Status]:
        """Runs to the end of the budget, with a status after every step."""
        proofs = validation_proofs(self.metadata.recipe, VALIDATION_PROOFS)
        if compiled:
            torch._dynamo.config.recompile_limit = 64  # one for each row length, with and without gradients
            for block in self.model.blocks:
                block.compile(dynamic=False)
        self.save()
        status, losses = Status(self.progress, None, None), []
        saved = last = time.monotonic()
        for packed in self._batches(workers):
            losses.append(self._step(packed))
            now = time.monotonic()
            self._count(seconds=now - last)
            last = now
            if now - saved > SAVE_SECONDS or self.progress == 1:
                with torch.compiler.set_stance("force_eager"), self._precision():
                    status = Status(
                        self.progress, torch.stack(losses).mean().item(), proof_accuracy(self.model, proofs)
                    )
                self._log(status)
                self.save()
                saved, losses = now, []
            yield status._replace(progress=self.progress)
            if self.progress == 1:
                break
        save_checkpoint(self.out, self.model, self.metadata)
        resume_path(self.out).unlink()

    def save(self) -> None:
        write_tensors(resume_path(self.out), self.model.state_dict() | self.optimiser.state(), self.metadata)

    def _batches(self, workers: int) -> Iterator[Packed]:
        recipe = self.metadata.recipe
        for job in jobs(recipe, self.metadata.seed, self.metadata.jobs, workers):
            self._count(jobs=1)
            if recipe.screening > 1 and self.progress >= recipe.screening_from:
                self._count(screened_tokens=sum(example.size for example in job.examples))
                with self._precision():
                    hard = hardest(self.model, job, recipe.screening)
                yield from pack(hard, recipe.batch_tokens)
            else:
                yield from job.batches

    def _step(self, packed: Packed) -> torch.Tensor:
        batch = Batch.on(self.device, packed)
        with self._precision():
            # Divided by a constant, so that a part-filled batch counts for less. About half of all tokens are targets.
            loss = batch.losses(self.model).sum() / (self.metadata.recipe.batch_tokens / 2)
        torch.autograd.backward(loss)
        self.optimiser.step(self.metadata.steps, self.progress)
        real = batch.examples > 0
        self._count(steps=1, tokens=int(real.sum()), examples=int((real & (batch.positions == 0)).sum()))
        return loss.detach()

    def _precision(self) -> torch.autocast:
        return torch.autocast(self.device.type, torch.bfloat16, enabled=has_fast_bfloat16(self.device))

    def _count(self, **amounts: float) -> None:
        totals = {name: getattr(self.metadata, name) + amount for name, amount in amounts.items()}
        self.metadata = replace(self.metadata, **totals)

    def _log(self, status: Status) -> None:
        counts = {
            key: getattr(self.metadata, key) for key in ("steps", "tokens", "examples", "screened_tokens", "seconds")
        }
        with metrics_path(self.out).open("a", encoding="utf-8") as log:
            print(json.dumps(counts | {"loss": status.loss, "validation_accuracy": status.accuracy}), file=log)
