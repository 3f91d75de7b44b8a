"""The tokens. A term is spelled as a product of powers, of letters and of primes alike.

So -12x^2 is `- x ^2 2 ^2 3`. The coefficients of a divisor are then made of primes that the network can see.
"""

from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from math import isqrt, log2

from polyagent.agent.model.tokens import END, GO, Malformed, OutOfRange, Tokens
from polyagent.verifier.expression import DONE, Factor, Monomial, Number, Term, Terms, variables_of

PRIMES = tuple([n for n in range(2, 200) if all(n % d for d in range(2, isqrt(n) + 1))])
MAX_LETTERS = 6
MAX_EXPONENT = 32
MAX_SOURCE = 140  # tokens
LONGEST_OUTPUT = 40
STEPS_IN_A_DOUBLING = 8
SIZES = 14 * STEPS_IN_A_DOUBLING  # all numbers from about 15,000 up have the last one

PLUS, MINUS, OVER, LARGE_PRIMES = range(3, 7)  # after PAD, GO and END
LETTERS = range(7, 7 + MAX_LETTERS)
PRIME_TOKENS = range(LETTERS.stop, LETTERS.stop + len(PRIMES))
EXPONENTS = range(PRIME_TOKENS.stop, PRIME_TOKENS.stop + MAX_EXPONENT - 1)  # from 2 up
SIGNED_SIZES = range(EXPONENTS.stop, EXPONENTS.stop + 2 * SIZES)
VOCABULARY = SIGNED_SIZES.stop


def source(terms: Terms) -> Tokens:
    """The tokens that the network reads for a polynomial.

    Prime factors hide how large a number is, so each term starts with a token for its sign and its rough size.
    """
    names = variables_of(terms)
    if len(names) > MAX_LETTERS:
        raise OutOfRange(f"a polynomial has more than {MAX_LETTERS} variables")
    tokens = [token for c, m, _ in terms for token in (_signed_size(c), *_letters(m, names), *_number(abs(c)))]
    if len(tokens) > MAX_SOURCE:
        raise OutOfRange(f"a polynomial takes more than {MAX_SOURCE} tokens")
    return (*tokens, GO)


def target(divisor: Terms, names: tuple[str, ...]) -> Tokens:
    tokens = [t for c, m, _ in divisor for t in (PLUS if c > 0 else MINUS, *_letters(m, names), *_number(abs(c)))]
    if LARGE_PRIMES in tokens:
        raise OutOfRange(f"a divisor has a prime above {PRIMES[-1]}")
    return (*tokens, END)


def read_divisor(tokens: Tokens, names: tuple[str, ...]) -> Terms:
    """The divisor that the tokens spell.

    Only the spelling that `target` gives is accepted, so that two outputs of a beam never mean the same divisor.
    """
    starts = [place for place, token in enumerate(tokens) if token in (PLUS, MINUS)]
    spellings = [tokens[start:stop] for start, stop in zip(starts, [*starts[1:], len(tokens)], strict=False)]
    divisor = tuple([_read_term(spelling, names) for spelling in spellings])
    with suppress(OutOfRange):
        if divisor and Factor(divisor).stage == DONE and target(divisor, names) == (*tokens, END):
            return divisor
    raise Malformed("the output does not spell a polynomial in normal form")


def _read_term(tokens: Tokens, names: tuple[str, ...]) -> Term:
    number, exponents = Fraction(1 if tokens[0] == PLUS else -1), {}
    for place, (token, following) in enumerate(zip(tokens, (*tokens[1:], END), strict=True)):
        exponent = 2 + EXPONENTS.index(following) if following in EXPONENTS else 1
        if token in LETTERS[: len(names)]:
            exponents[names[LETTERS.index(token)]] = exponent
        elif token in PRIME_TOKENS:
            number *= Fraction(PRIMES[PRIME_TOKENS.index(token)]) ** (-exponent if OVER in tokens[:place] else exponent)
    monomial = tuple([(name, exponents[name]) for name in names if name in exponents])
    return Term(number.numerator if number.denominator == 1 else number, monomial)


@lru_cache(maxsize=65536)
def _signed_size(number: Number) -> int:
    size = round(STEPS_IN_A_DOUBLING * (log2(abs(number.numerator)) - log2(number.denominator)))
    return SIGNED_SIZES[2 * min(max(size, 0), SIZES - 1) + (number < 0)]


@lru_cache(maxsize=65536)
def _letters(monomial: Monomial, names: tuple[str, ...]) -> Tokens:
    return tuple([token for name, exponent in monomial for token in _power(LETTERS[names.index(name)], exponent)])


@lru_cache(maxsize=65536)
def _number(number: Number) -> Tokens:
    if number.denominator > 1:
        return (*_number(number.numerator), OVER, *_number(number.denominator))
    tokens: list[int] = []
    for prime, token in zip(PRIMES, PRIME_TOKENS, strict=True):
        exponent = 0
        while number % prime == 0 and exponent <= MAX_EXPONENT:
            number, exponent = number // prime, exponent + 1
        tokens += _power(token, exponent) if exponent else ()
    return (*tokens, LARGE_PRIMES) if number > 1 else tuple(tokens)


def _power(base: int, exponent: int) -> Tokens:
    if exponent > MAX_EXPONENT:
        raise OutOfRange(f"a letter or a prime has an exponent over {MAX_EXPONENT}")
    return (base,) if exponent == 1 else (base, EXPONENTS[exponent - 2])
