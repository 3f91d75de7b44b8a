"""The paper's arithmetic test: greedy accuracy on sums or products of numbers from the test split."""

from itertools import islice
from random import Random

from polyagent.agent.network import Network, Request
from polyagent.agent.training.number_lessons import number_examples
from polyagent.env.sampler import Split


def arithmetic_accuracy(network: Network, count: int) -> float:
    numbers = network.metadata.recipe.problems.numbers
    examples = list(islice(number_examples(numbers, Split.TEST, Random("test")), count))
    decoded = network.decode([Request(example.source, 1) for example in examples])
    return 100 * sum(found.tokens == e.target[:-1] for e, (found,) in zip(examples, decoded, strict=True)) / count
