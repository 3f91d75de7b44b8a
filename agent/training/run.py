"""A training run: the loop, its files, and going on after an interruption."""

import json
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from polyagent.agent.checkpoint import Metadata, load_checkpoint, read_tensors, save_checkpoint, write_tensors
from polyagent.agent.device import describe, has_fast_bfloat16
from polyagent.agent.models import Model, new_model
from polyagent.agent.recipe import Recipe
from polyagent.agent.training import ranks
from polyagent.agent.training.batches import Batch, Packed, batches_of
from polyagent.agent.training.examples import validation_proofs
from polyagent.agent.training.jobs import jobs
from polyagent.agent.training.optimiser import Optimiser
from polyagent.agent.training.rounds import round_batches, task_scores
from polyagent.agent.training.scoring import hardest, proof_accuracy
from polyagent.agent.transformer import Transformer
from polyagent.env.settings import SettingsError

SAVE_SECONDS = 60
VALIDATION_PROOFS = 240


class Status(NamedTuple):
    progress: float  # from 0 to 1
    loss: float | None  # these two are as of the last save
    accuracy: float | None


def beside(out: Path, ending: str) -> Path:
    return out.with_name(f"{out.name.removesuffix('.safetensors')}.{ending}")


def resume_path(out: Path) -> Path:
    return beside(out, "resume.safetensors")


def metrics_path(out: Path) -> Path:
    return beside(out, "metrics.jsonl")


class _Loss(nn.Module):
    """A module, because DistributedDataParallel hooks into `forward`."""

    def __init__(self, model: Model) -> None:
        super().__init__()
        self.model = model

    def forward(self, batch: Batch) -> Tensor:
        return batch.losses(self.model).sum()


class Run:
    def __init__(self, model: Model, metadata: Metadata, out: Path, device: torch.device) -> None:
        self.model, self.metadata, self.out, self.device = model.to(device), metadata, out, device
        self.optimiser = Optimiser(model, metadata.recipe.learning_rate)
        self.loss = ranks.replicated(_Loss(model))
        self._screened = 0  # tokens, since the last step
        self._rounds: list[dict[str, Any]] = []  # of the curriculum, since the last save

    @classmethod
    def start(
        cls, recipe: Recipe, out: Path, device: torch.device, seed: int = 0, minutes: float = 0, init: str | None = None
    ) -> "Run":
        hardware = describe(device) + f", {ranks.size()} processes" * (ranks.size() > 1)
        model, metadata = new_model(recipe, seed), Metadata(recipe, seed, hardware, minutes=float(minutes))
        if init is not None:
            model, parent = load_checkpoint(init)
            if len({(r.model, r.writes_text or r.layout) for r in (parent.recipe, recipe)}) > 1:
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
        model = new_model(metadata.recipe)
        model.load_state_dict({name: tensors.pop(name) for name in model.state_dict()})
        run = cls(model, metadata, out, device)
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

    @property
    def compiles(self) -> bool:
        """Compiled code is for a few fixed shapes."""
        return isinstance(self.model, Transformer) and not self.metadata.recipe.batch_examples

    def train(self, workers: int = 1, compiled: bool = False) -> Iterator[Status]:
        """Runs to the end of the budget, with a status after every step. Only the first process writes files."""
        writes = ranks.rank() == 0
        proofs = validation_proofs(self.metadata.recipe, VALIDATION_PROOFS)
        if compiled and self.compiles and isinstance(self.model, Transformer):
            torch._dynamo.config.recompile_limit = 64  # one for each row length, with and without gradients
            for block in self.model.blocks:
                block.compile(dynamic=False)
        if writes:
            self.save()
        status, losses = Status(self.progress, None, None), []
        saved = last = time.monotonic()
        for packed in self._curriculum_batches() if self.metadata.recipe.curriculum.edges else self._batches(workers):
            losses.append(self._step(packed))
            now = time.monotonic()
            self._count(packed, now - last)
            last = now
            if now - saved > SAVE_SECONDS or self.progress == 1:
                if writes:
                    with torch.compiler.set_stance("force_eager"), self._precision():
                        accuracy = proof_accuracy(self.model, proofs)
                    self._log(status := Status(self.progress, torch.stack(losses).mean().item(), accuracy))
                    self.save()
                saved, losses, self._rounds = now, [], []
            yield status._replace(progress=self.progress)
            if self.progress == 1:
                break
        if writes:
            save_checkpoint(self.out, self.model, self.metadata)
            resume_path(self.out).unlink()

    def save(self) -> None:
        write_tensors(resume_path(self.out), self.model.state_dict() | self.optimiser.state(), self.metadata)

    def _batches(self, workers: int) -> Iterator[Packed]:
        recipe = self.metadata.recipe
        for number, job in jobs(recipe, self._stream_name(), self.metadata.jobs, workers):
            self.metadata = replace(self.metadata, jobs=max(self.metadata.jobs, number + 1))
            if recipe.screening > 1 and self.progress >= recipe.screening_from:
                self._screened = sum(example.size for example in job.examples)
                with self._precision():
                    hard = hardest(self.model, job, recipe.screening)
                yield from batches_of(hard, recipe)
            else:
                yield from job.batches

    def _curriculum_batches(self) -> Iterator[Packed]:
        recipe = self.metadata.recipe
        curriculum = recipe.curriculum
        while True:
            history = self.metadata.scores or ((),) * len(curriculum.order)
            scores = dict(zip(curriculum.order, history, strict=True))
            shares, rates = curriculum.shares(scores), curriculum.mastering_rates(scores)
            self._rounds.append({"steps": self.metadata.steps, "shares": shares, "mastering_rates": rates})
            rng = Random(f"{self._stream_name()} round {self.metadata.steps}")
            yield from round_batches(recipe, shares, rng)
            with torch.compiler.set_stance("force_eager"), self._precision():
                latest = task_scores(self.model, recipe, rng)
            history = tuple((*scores[task], latest[task])[-curriculum.window :] for task in curriculum.order)
            self.metadata = replace(self.metadata, scores=history)

    def _stream_name(self) -> str:
        return f"train {self.metadata.seed}" + f" rank {ranks.rank()}" * (ranks.rank() > 0)

    def _step(self, packed: Packed) -> Tensor:
        with self._precision():
            # Divided by a constant, so that a part-filled batch counts for less. About half of all tokens are targets.
            loss: Tensor = self.loss(Batch.on(self.device, packed)) / (self.metadata.recipe.batch_tokens / 2)
        torch.autograd.backward(loss)
        self.optimiser.step(self.metadata.steps, self.progress)
        return loss.detach()

    def _precision(self) -> torch.autocast:
        return torch.autocast(self.device.type, torch.bfloat16, enabled=has_fast_bfloat16(self.device))

    def _count(self, packed: Packed, elapsed: float) -> None:
        """Every process keeps the same totals, so all have one schedule and stop at the same step."""
        done, batch = self.metadata, Batch(*torch.from_numpy(packed))
        real = batch.examples > 0
        own = int(real.sum()), int((real & (batch.positions == 0)).sum()), self._screened
        seconds, drawn, *counts = ranks.from_each(elapsed, done.jobs, *own)
        tokens, examples, screened = (int(sum(count)) for count in counts)
        self._screened = 0
        self.metadata = replace(
            done,
            steps=done.steps + 1,
            seconds=done.seconds + seconds[0],
            jobs=int(max(drawn)),
            tokens=done.tokens + tokens,
            examples=done.examples + examples,
            screened_tokens=done.screened_tokens + screened,
        )

    def _log(self, status: Status) -> None:
        line = {
            key: getattr(self.metadata, key) for key in ("steps", "tokens", "examples", "screened_tokens", "seconds")
        }
        line |= {"loss": status.loss, "validation_accuracy": status.accuracy}
        with metrics_path(self.out).open("a", encoding="utf-8") as log:
            print(json.dumps(line | ({"rounds": self._rounds} if self._rounds else {})), file=log)
