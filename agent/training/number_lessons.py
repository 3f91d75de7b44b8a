"""Sums and products of two numbers as examples, for the paper's arithmetic test."""

from collections.abc import Iterator
from random import Random

from polyagent.agent.layout.numbers import Numbers, Operation
from polyagent.agent.layout.vocabulary import END
from polyagent.agent.training.lessons import Example
from polyagent.env.sampler import Split, split_of
from polyagent.verifier.expression import Term


def number_examples(numbers: Numbers, split: Split, rng: Random) -> Iterator[Example]:
    """A pair is in one split in either order."""
    while True:
        a, b = (rng.randrange(10 ** (numbers.digits - 1), 10**numbers.digits) for _ in range(2))
        if split_of((Term(min(a, b)), Term(max(a, b)))) is split:
            result = a + b if numbers.operation is Operation.ADD else a * b
            yield Example(numbers.source(a, b), (*numbers.number(result), END))
