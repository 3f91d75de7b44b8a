"""Examples into batches of the size that a recipe asks for."""

from collections.abc import Iterator, Sequence
from itertools import islice

from polyagent.agent.model.batches import Packed, pack, pack_by_count
from polyagent.agent.model.tokens import Example
from polyagent.agent.recipes.recipe import Recipe


def batches_of(examples: Sequence[Example], recipe: Recipe) -> list[Packed]:
    if recipe.batch_examples:
        return pack_by_count(examples, recipe.batch_examples)
    return pack(examples, recipe.batch_tokens)


def exactly(count: int, stream: Iterator[Example], recipe: Recipe) -> list[Packed]:
    """Exactly `count` full batches. They share one row length, or each length would end in a part-filled batch."""
    if recipe.batch_examples:
        return batches_of(list(islice(stream, count * recipe.batch_examples)), recipe)
    return pack(so_many_tokens(count * recipe.batch_tokens, stream), recipe.batch_tokens, one_length=True)[:count]


def so_many_tokens(room: int, stream: Iterator[Example]) -> list[Example]:
    examples = []
    for example in stream:
        examples.append(example)
        if (room := room - example.size) <= 0:
            break
    return examples
