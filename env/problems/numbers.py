"""The problems of the paper's arithmetic test: the sum or the product of two numbers."""

from enum import StrEnum
from random import Random

from polyagent.env.problems.sampler import Split, split_of
from polyagent.env.settings import Settings, SettingsError
from polyagent.verifier.expression import Expression, Factor, Term

MAX_DIGITS = 100


class Operation(StrEnum):
    ADD = "add"
    MULTIPLY = "multiply"


class DigitOrder(StrEnum):
    HIGHEST_FIRST = "highest-first"
    LOWEST_FIRST = "lowest-first"


class Numbers(Settings, frozen=True):
    operation: Operation = Operation.ADD
    digits: int = 4
    order: DigitOrder = DigitOrder.HIGHEST_FIRST

    def __post_init__(self) -> None:
        if not 2 <= self.digits <= MAX_DIGITS:
            raise SettingsError(f"digits must be from 2 to {MAX_DIGITS}")

    def draw(self, split: Split, rng: Random) -> Expression:
        """Draw a problem of this split. A pair of numbers is in the same split whichever of them comes first."""
        while True:
            terms = [Term(rng.randrange(10 ** (self.digits - 1), 10**self.digits)) for _ in range(2)]
            if split_of(tuple(sorted(terms))) is split:
                a, b = (Factor((term,)) for term in terms)
                return Expression(((a,), (b,)) if self.operation is Operation.ADD else ((a, b),))
