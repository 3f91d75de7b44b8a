"""The layout of the paper's arithmetic test: `1234*5678` in, `7006652` out."""

from dataclasses import dataclass
from enum import StrEnum

from polyagent.agent.layout import pieces
from polyagent.agent.layout.vocabulary import GO, Tokens
from polyagent.env.settings import SettingsError

MAX_DIGITS = 100


class Operation(StrEnum):
    ADD = "add"
    MULTIPLY = "multiply"


class DigitOrder(StrEnum):
    HIGHEST_FIRST = "highest-first"
    LOWEST_FIRST = "lowest-first"


@dataclass(frozen=True)
class Numbers:
    operation: Operation = Operation.ADD
    digits: int = 4
    order: DigitOrder = DigitOrder.HIGHEST_FIRST

    def __post_init__(self) -> None:
        if not 2 <= self.digits <= MAX_DIGITS:
            raise SettingsError(f"digits must be from 2 to {MAX_DIGITS}")

    def source(self, a: int, b: int) -> Tokens:
        sign = "+" if self.operation is Operation.ADD else "*"
        return (*self.number(a), *pieces.encode(sign), *self.number(b), GO)

    def number(self, value: int) -> Tokens:
        return pieces.encode(str(value))[:: 1 if self.order is DigitOrder.HIGHEST_FIRST else -1]
