"""The tokens, and how numbers and monomials are spelled in them."""

from collections.abc import Iterable
from functools import lru_cache

from polyagent.agent.model.tokens import END, Malformed, OutOfRange, Tokens
from polyagent.verifier.expression import Monomial, Number
from polyagent.verifier.steps import Rule

CHOOSE, HALVE, DISTRIBUTE, COLLECT, CONSTANT, EVEN, ODD = range(3, 10)  # after PAD, GO and END
ACTIONS: dict[Rule | None, int] = {None: 10, Rule.FAC: 11, Rule.MUL: 12, Rule.SUM: 13}
STAGES = range(14, 20)
LEFT = range(20, 52)  # labels of terms, or of products
RIGHT = range(52, 60)  # labels of the right-hand factor's terms, or of factors
VARIABLES = range(60, 76)
DIGITS = range(76, 86)  # of coefficients, lowest first: the order in which carries run
EXPONENT_DIGITS = range(86, 116)  # units, tens, hundreds; highest first, so that sorting goes token by token
POWERS = (range(116, 140), range(140, 164), range(164, 188))  # a variable with its exponent, in one token
SIZE = 192

MAX_EXPONENT = 999
MAX_OWN_COEFFICIENT = 999_999


@lru_cache(maxsize=MAX_EXPONENT + 1)
def exponent_tokens(exponent: int) -> Tokens:
    if exponent > MAX_EXPONENT:
        raise OutOfRange(f"an exponent is over {MAX_EXPONENT}")
    return tuple(EXPONENT_DIGITS[10 * place + int(d)] for place, d in enumerate(reversed(str(exponent))))[::-1]


@lru_cache(maxsize=65536)
def coefficient_tokens(coefficient: Number) -> Tokens:
    if coefficient.denominator != 1 or not 0 < coefficient <= MAX_OWN_COEFFICIENT:
        raise OutOfRange(f"this checkpoint does its own arithmetic, on whole numbers from 1 to {MAX_OWN_COEFFICIENT:,}")
    return tuple(DIGITS[int(digit)] for digit in reversed(str(coefficient)))


@lru_cache(maxsize=65536)
def sparse_tokens(monomial: Monomial, names: tuple[str, ...]) -> Tokens:
    """Each variable that occurs, then its exponent. Variables are numbered within a call, so all letters look alike."""
    if len(names) > len(VARIABLES):
        raise OutOfRange(f"one call has more than {len(VARIABLES)} variables")
    tokens = [token for name, power in monomial for token in (VARIABLES[names.index(name)], *exponent_tokens(power))]
    return tuple(tokens) or (CONSTANT,)


@lru_cache(maxsize=65536)
def dense_tokens(monomial: Monomial, names: tuple[str, ...]) -> Tokens:
    """One token for each variable of the call, and at least two, so that terms have a fixed shape."""
    exponents = [dict(monomial).get(name, 0) for name in names] + [0] * (2 - len(names))
    if len(names) > len(POWERS) or max(exponents) >= len(POWERS[0]):
        raise OutOfRange(f"this checkpoint takes {len(POWERS)} variables a call and exponents to {len(POWERS[0]) - 1}")
    return tuple([kind[exponent] for kind, exponent in zip(POWERS, exponents, strict=False)])


class Cursor:
    """Reads an output from left to right, and raises Malformed at anything unexpected."""

    def __init__(self, tokens: Iterable[int]) -> None:
        self._rest = [END, *reversed(tuple(tokens))]

    def at(self, kind: range) -> bool:
        return self._rest[-1] in kind

    def at_end(self) -> bool:
        return len(self._rest) == 1

    def take(self, kind: range, count: int | None = None) -> int:
        """Read the next token, and return its number among the tokens of this kind. That must be below `count`."""
        if not self.at(kind[:count]):
            raise Malformed("an unexpected token")
        return self._rest.pop() - kind.start

    def exponent(self) -> int:
        place, value = divmod(self.take(EXPONENT_DIGITS), 10)
        for lower in reversed(range(place)):
            value = 10 * value + self.take(EXPONENT_DIGITS[10 * lower :], 10)
        return value

    def coefficient(self) -> int:
        value, place = self.take(DIGITS), 10
        while self.at(DIGITS):
            value += place * self.take(DIGITS)
            place *= 10
        return value

    def dense_monomial(self, names: tuple[str, ...]) -> Monomial:
        exponents = [
            self.take(kind, None if i < len(names) else 1) for i, kind in enumerate(POWERS[: max(2, len(names))])
        ]
        return tuple([(name, exponent) for name, exponent in zip(names, exponents, strict=False) if exponent])

    def sparse_monomial(self, names: tuple[str, ...]) -> Monomial:
        if self._rest[-1] == CONSTANT:
            self._rest.pop()
            return ()
        powers: list[tuple[str, int]] = []
        last = -1
        while not powers or self.at(VARIABLES):
            index, exponent = self.take(VARIABLES, len(names)), self.exponent()
            if index <= last or not exponent:
                raise Malformed("a monomial is not tidy")
            powers.append((names[index], exponent))
            last = index
        return tuple(powers)
