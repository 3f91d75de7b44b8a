"""The paper's arithmetic test: `1234*5678` goes in, and `7006652` should come out."""

from collections.abc import Iterator
from dataclasses import dataclass
from random import Random

from polyagent.agent.model.tokens import END, GO, Decode, Example, Request, Tokens
from polyagent.agent.paper import pieces
from polyagent.agent.paper.spelling import longest_line
from polyagent.env.problems.numbers import DigitOrder, Numbers, Operation
from polyagent.env.problems.sampler import Split
from polyagent.env.teacher import expand
from polyagent.verifier.expression import Expression, Term, all_terms


@dataclass(frozen=True)
class NumberLessons:
    numbers: Numbers

    vocabulary = pieces.SIZE
    symbolic = False

    def examples(self, problem: Expression, thinning: Random | None = None) -> Iterator[Example]:
        a, b, result = map(self._digits, (*all_terms(problem), *expand(problem)))
        sign = pieces.encode("+" if self.numbers.operation is Operation.ADD else "*")
        yield Example((*a, *sign, *b, GO), (*result, END))

    def longest_output(self, source: Tokens) -> int:
        return longest_line(source)

    def accuracy(self, decode: Decode, count: int) -> float:
        """Greedy accuracy in percent, on `count` pairs of the test split."""
        rng = Random("test")
        examples = [made for _ in range(count) for made in self.examples(self.numbers.draw(Split.TEST, rng))]
        decoded = decode([Request(example.source, 1) for example in examples])
        return 100 * sum(found.tokens == e.target[:-1] for e, (found,) in zip(examples, decoded, strict=True)) / count

    def _digits(self, number: Term) -> Tokens:
        return pieces.encode(str(number.coefficient))[:: 1 if self.numbers.order is DigitOrder.HIGHEST_FIRST else -1]
