"""A training run: the loop, its files, and going on after an interruption."""

import json
import time
from collections.abc import Iterator
from math import isfinite
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import torch
from msgspec.structs import replace
from torch import Tensor, nn

from polyagent.agent.model.architectures import Model
from polyagent.agent.model.batches import Batch, Packed, contents
from polyagent.agent.model.device import describe, has_fast_bfloat16, require_compiler
from polyagent.agent.model.growing import grow
from polyagent.agent.model.transformer import Transformer
from polyagent.agent.recipes.checkpoint import (
    load_checkpoint,
    read_tensors,
    save_checkpoint,
    untrained,
    write_tensors,
)
from polyagent.agent.recipes.metadata import Metadata
from polyagent.agent.recipes.recipe import LearnFrom, Recipe
from polyagent.agent.training import ranks
from polyagent.agent.training.batching import batches_of
from polyagent.agent.training.exploring import Memory
from polyagent.agent.training.files import metrics_path, require_unfinished, resume_path
from polyagent.agent.training.jobs import jobs, usual_workers
from polyagent.agent.training.optimiser import Optimiser
from polyagent.agent.training.rounds import round_batches, task_scores
from polyagent.agent.training.scoring import hardest
from polyagent.agent.training.validation import Score, Validation
from polyagent.env.settings import SettingsError

# A run is logged and saved at each "point". A point comes after this many seconds, or sooner in a short run.
POINT_SECONDS = 60
LEAST_POINTS = 25
WORTH_COMPILING_TOKENS = 5_000_000
WORTH_COMPILING_MINUTES = 5


class Status(NamedTuple):
    progress: float  # from 0 to 1
    loss: float = 0.0  # this and the speed are over the last second or so
    tokens_a_second: float = 0.0
    proofs: int = 0  # how many proofs the latest validation scored; the next field is its accuracy in percent
    accuracy: float | None = None


class _Loss(nn.Module):
    """The loss as a module, because DistributedDataParallel hooks into `forward`."""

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
        self.writes = ranks.rank() == 0  # only the first process writes files
        self._screened = 0  # tokens, since the last step
        self._rounds: list[dict[str, Any]] = []  # the rounds of the curriculum or of exploring since the last point

    @classmethod
    def start(
        cls, recipe: Recipe, out: Path, device: torch.device, seed: int = 0, minutes: float = 0, init: str | None = None
    ) -> Run:
        hardware = describe(device) + f", {ranks.size()} processes" * (ranks.size() > 1)
        model, metadata = untrained(recipe, seed), Metadata(recipe, seed, hardware, minutes=float(minutes))
        if init is None and recipe.learn_from is LearnFrom.VERIFIER:
            raise SettingsError(
                "an untrained network writes nothing that the kernel accepts: give a checkpoint with --init"
            )
        if init is not None:
            trained, parent = load_checkpoint(init)
            if not recipe.fits_weights_of(parent.recipe):
                raise SettingsError(f"{init} has a larger model or another layout than the recipe {recipe.name}")
            if isinstance(trained, Transformer) and isinstance(model, Transformer):
                grow(trained, into=model)
            else:
                model = trained
            metadata = replace(metadata, inherited=parent.trained_on)
        return cls(model, metadata, out, device)

    @classmethod
    def resume(cls, out: Path, device: torch.device) -> Run:
        require_unfinished(out)
        tensors, metadata = read_tensors(resume_path(out))
        model = untrained(metadata.recipe)
        model.load_state_dict({name: tensors.pop(name) for name in model.state_dict()})
        run = cls(model, metadata, out, device)
        run.optimiser.restore(tensors)
        return run

    def set_budget(self, tokens: int | None, minutes: float) -> None:
        """Set the budget of the whole run, which includes what it has already spent."""
        recipe = replace(self.metadata.recipe, tokens=tokens or self.metadata.recipe.tokens)
        self.metadata = replace(self.metadata, recipe=recipe, minutes=float(minutes))

    @property
    def progress(self) -> float:
        done = self.metadata
        return min(1.0, done.seconds / (60 * done.minutes) if done.minutes else done.tokens / done.recipe.tokens)

    @property
    def is_worth_compiling(self) -> bool:
        minutes, tokens = self.metadata.minutes, self.metadata.recipe.tokens
        is_long = minutes >= WORTH_COMPILING_MINUTES if minutes else tokens >= WORTH_COMPILING_TOKENS
        return is_long and bool(self._compilable)

    @property
    def _compilable(self) -> list[nn.Module]:
        """The modules to compile.

        Compiled code suits only a few fixed shapes, and batches of a fixed number of examples come in all shapes.
        """
        if isinstance(self.model, Transformer) and not self.metadata.recipe.batch_examples:
            return list(self.model.blocks)
        return []

    def compile(self) -> None:
        require_compiler(self.device)
        torch._dynamo.config.recompile_limit = 64  # one for each row length, with and without gradients
        for block in self._compilable:
            block.compile(dynamic=False)

    def train(self, workers: int | None = None) -> Iterator[Status]:
        """Runs to the end of the budget, with a status after every step."""
        validation = Validation(self.metadata.recipe)
        if self.writes:
            self.save()
            if not self.metadata.steps:
                metrics_path(self.out).write_text("")
        workers = usual_workers(self.device) if workers is None else workers
        status, losses = Status(self.progress), []
        point, shown, last = self.metadata, self.metadata, time.monotonic()
        for packed in self._batches(workers):
            losses.append(self._step(packed))
            now = time.monotonic()
            self._count(packed, now - last)
            last, done = now, self.metadata
            # Reading the loss waits for a GPU, so it is not done at every step.
            if done.seconds - shown.seconds > 1 or not status.tokens_a_second:
                speed = (done.tokens - shown.tokens) / max(done.seconds - shown.seconds, 1e-9)
                status, shown = status._replace(loss=losses[-1].item(), tokens_a_second=speed), done
            is_due = self.progress == 1 or int(self.progress * LEAST_POINTS) > int(status.progress * LEAST_POINTS)
            if is_due or done.seconds - point.seconds >= POINT_SECONDS:
                score = self._point(torch.stack(losses).mean().item(), validation) if self.writes else Score(0, None)
                if score.proofs or self.progress == 1:  # the last status must not pass off an earlier score as its own
                    status = status._replace(proofs=score.proofs, accuracy=score.accuracy)
                point, losses, self._rounds = done, [], []
            yield (status := status._replace(progress=self.progress))
            if self.progress == 1:
                break
        if self.writes:
            save_checkpoint(self.out, self.model, self.metadata)
            resume_path(self.out).unlink()

    def save(self) -> None:
        self.out.parent.mkdir(parents=True, exist_ok=True)
        write_tensors(resume_path(self.out), self.model.state_dict() | self.optimiser.state(), self.metadata)

    def _batches(self, workers: int) -> Iterator[Packed]:
        if self.metadata.recipe.learn_from is LearnFrom.VERIFIER:
            return self._explored_batches()
        return self._curriculum_batches() if self.metadata.recipe.curriculum.edges else self._taught_batches(workers)

    def _taught_batches(self, workers: int) -> Iterator[Packed]:
        recipe = self.metadata.recipe
        made = jobs(recipe, self._stream_name(), self.metadata.jobs, workers, is_timed=self.metadata.minutes > 0)
        for number, job in made:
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

    def _explored_batches(self) -> Iterator[Packed]:
        memory = Memory(self.metadata.recipe)
        while True:
            rng = Random(f"{self._stream_name()} round {self.metadata.steps}")
            with torch.compiler.set_stance("force_eager"):
                counts = memory.explore(self.model, rng)
            self._rounds.append({"steps": self.metadata.steps, **counts})
            yield from memory.batches(rng)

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
        """Add this step to the totals.

        Every process keeps the same totals, so that all follow one schedule and stop at the same step.
        """
        done = self.metadata
        seconds, drawn, *counts = ranks.from_each(elapsed, done.jobs, *contents(packed), self._screened)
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

    def _point(self, loss: float, validation: Validation) -> Score:
        """Validate, log and save. A run that has diverged stops here, so that it never replaces a sound save."""
        if not isfinite(loss):
            raise SettingsError(f"training diverged by step {self.metadata.steps}: lower the recipe's learning_rate")
        with torch.compiler.set_stance("force_eager"), self._precision():
            score = validation.score(self.model, is_last=self.progress == 1)
        counts = ("steps", "tokens", "examples", "screened_tokens", "seconds")
        line = {key: getattr(self.metadata, key) for key in counts}
        line |= {"loss": loss, "validation_accuracy": score.accuracy, "validation_proofs": score.proofs}
        if self.metadata.recipe.curriculum.edges or self.metadata.recipe.learn_from is LearnFrom.VERIFIER:
            line["rounds"] = self._rounds
        with metrics_path(self.out).open("a", encoding="utf-8") as log:
            print(json.dumps(line), file=log)
        self.save()
        return score
