"""A memory for the parser. The lines of a proof share most of their brackets, and all share their monomials.

Plain ASCII text with no nested bracket is cut into pieces, and the parser reads each piece only once. Whatever does
not fit gives None and goes to the parser whole, which also words every error.
"""

import re
from collections.abc import Callable
from functools import lru_cache

from polyagent.verifier.expression import (
    NEGATION,
    Expression,
    Factor,
    Product,
    Term,
    all_terms,
    tidy_spelling,
    written_term,
)
from polyagent.verifier.reading.errors import InputError
from polyagent.verifier.reading.parser import Parser
from polyagent.verifier.reading.tokens import tokenize

LONGEST_TEXT = 100_000
LONGEST_PIECE = 600  # a longer piece is not remembered
REMEMBERED_PIECES = 4096  # how many pieces of each kind are remembered

# Possessive throughout, so that a text which does not fit fails in linear time.
_NAME = r"(?![eE])[A-Za-z][0-9]*+"  # not e, since 2e-3 must be read whole
_POWER = rf"{_NAME}(?:(?:\^|\*\*)[0-9]{{1,4}}+)?+"
_MONOMIAL = rf"{_POWER}(?:\*{_POWER})*+"
# These two may be what they seem or something else, as in 3x10^8 and f(x). That is for the parser to say.
_TIMES_SIGN = r"[xX](?:[0-9]| *+\([-+*0-9 ]*+\))"
_FUNCTION = (
    r"(?=[\w*^]*+(?<!\*) *+\()[\w*^]*?" + rf"(?:(?:[f-hp-wA-Z]|f(?:\^|\*\*))[0-9]*+ *+\(|{_NAME} *+\( *+{_NAME} *+\))"
)
_TERM = rf"(?:[0-9]{{1,300}}+(?:(?:\*|(?!{_TIMES_SIGN})){_MONOMIAL})?+|{_MONOMIAL})"
_SIGN = r" *+[-+] *+"
_BRACKET = rf"\( *+-?{_TERM}(?:{_SIGN}{_TERM})*+ *+\)"
_SUMMAND = re.compile(rf" *+[-+]? *+(?:{_BRACKET}|(?!{_FUNCTION}){_TERM})(?:(?: *+\* *+| {{0,2}}+){_BRACKET})*+ *+")
_SUMMANDS = re.compile(r" *+[-+]?(?:[^-+(]++|\([^()]*+\))*+")
_POWERS = re.compile(_POWER)
# These three only cut up text that is known to fit.
_FACTORS = re.compile(r"\([^)]*+\)|\w[\w*^]*(?<!\*)")
_TERMS = re.compile(r"-?[\w*^]++")
_NAMES = re.compile(r"[A-Za-z][0-9]*+")


class _NotPlain(Exception):
    pass


def read_plain(text: str, declared: frozenset[str]) -> Expression | None:
    if not 0 < len(text) <= LONGEST_TEXT:
        return None
    products: list[Product] = []
    run: list[Term] = []
    names: set[str] = set()
    try:
        for piece in _SUMMANDS.findall(text)[:-1]:  # the last match is empty
            summand, its_names = _summand[piece]
            names.update(its_names)
            if isinstance(summand, Term):
                run.append(summand)
                continue
            if run:
                products.append((Factor(tuple(run)),))
                run = []
            products.append(summand)
    except _NotPlain, InputError:
        return None
    if not _names_are_plain(frozenset(names), declared):
        return None
    return Expression(tuple([*products, (Factor(tuple(run)),)] if run else products))


class _Memory[T](dict[str, T]):
    def __init__(self, read: Callable[[str], T]) -> None:
        self.read = read

    def __missing__(self, piece: str) -> T:
        found = self.read(piece)
        if len(self) > REMEMBERED_PIECES:
            self.clear()
        if len(piece) <= LONGEST_PIECE:
            self[piece] = found
        return found


@lru_cache(maxsize=256)
def _names_are_plain(names: frozenset[str], declared: frozenset[str]) -> bool:
    """Whether each name means itself, beside the others."""
    try:
        return {token.value for token in tokenize("+".join(names), declared) if token.kind == "name"} == names
    except InputError:
        return False


@_Memory
def _summand(text: str) -> tuple[Term | Product, list[str]]:
    if not _SUMMAND.fullmatch(text):
        raise _NotPlain
    text = text.replace(" ", "")
    if "(" not in text:
        return _term[text.removeprefix("+")], _NAMES.findall(text)
    factors = _FACTORS.findall(text)
    minus = text.startswith("-")
    negation = [NEGATION] * (minus and factors[0][0] == "(")
    if minus and not negation:
        factors[0] = "-" + factors[0]
    return (*negation, *[_factor[piece] for piece in factors]), _NAMES.findall(text)


@_Memory
def _factor(text: str) -> Factor:
    return Factor(tuple([_term[piece] for piece in _TERMS.findall(text)]))


@_Memory
def _term(text: str) -> Term:
    unsigned = text.removeprefix("-")
    letters = unsigned.lstrip("0123456789")
    digits, letters = unsigned.removesuffix(letters), letters.removeprefix("*")
    number = int(digits or 1)
    _, monomial, spelling = _unit_term["1*" + letters if digits and letters and number == 1 else letters]
    return Term(-number if text[0] == "-" else number, monomial, spelling)


@_Memory
def _unit_term(text: str) -> Term:
    powers = [_power[piece] for piece in _POWERS.findall(text)]
    if len(dict(powers)) < len(powers):
        raise _NotPlain  # x*x is a product
    return written_term(1, (*[("1", None)] * text.startswith("1"), *powers))


@_Memory
def _power(text: str) -> tuple[str, int | None]:
    (term,) = all_terms(Parser(text, ()).expression())
    return (term.spelling or tidy_spelling(term.monomial))[0]
