"""Scores that feed the network the right output (teacher forcing), and so need no decoding loop."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor

from polyagent.agent.model.architectures import Model, device_of
from polyagent.agent.model.batches import Batch, Packed, pack
from polyagent.agent.model.tokens import Example
from polyagent.agent.training.batching import so_many_tokens
from polyagent.agent.training.jobs import Job


@torch.no_grad()
def per_example(
    score: Callable[[Batch, Model], Tensor], model: Model, batches: list[Packed], count: int
) -> list[float]:
    totals = torch.zeros(1 + count, device=device_of(model))
    for packed in batches:
        batch = Batch.on(totals.device, packed)
        totals.index_add_(0, batch.examples.flatten(), score(batch, model))
    return totals[1:].tolist()


def greedy_is_right(model: Model, examples: Sequence[Example]) -> list[bool]:
    """For each example, whether greedy decoding would write its target.

    That is so exactly when every token of the target is the likeliest one at its position.
    """
    return [not count for count in per_example(Batch.mistakes, model, pack(examples, 2048), len(examples))]


def proofs_are_right(model: Model, proofs: list[list[Example]]) -> list[bool]:
    """For each proof, whether greedy decoding gets its every example right."""
    distinct = list(dict.fromkeys(example for proof in proofs for example in proof))
    right = dict(zip(distinct, greedy_is_right(model, distinct), strict=True))
    return [all(right[example] for example in proof) for proof in proofs]


def hardest(model: Model, job: Job, one_in: int) -> list[Example]:
    """The examples with the highest loss, about one in `one_in`.

    This pays because late in a run nearly all of the gradient comes from a few examples, and scoring an example costs a
    third as much as training on it.
    """
    losses = per_example(Batch.losses, model, job.batches, len(job.examples))
    ranked = sorted(zip(losses, job.examples, strict=True), key=lambda pair: -pair[0] / pair[1].size)
    room = sum(example.size for example in job.examples) // one_in
    return so_many_tokens(room, iter(dict.fromkeys(example for _, example in ranked)))
