"""A memory for the parser. The lines of a proof share most of their brackets, and all share their monomials.

Plain ASCII text with no nested bracket is cut into pieces, and the parser reads each piece only once. Whatever does
not fit gives None and goes to the parser whole, which also words every error.
"""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import TypeVar

from polyagent.verifier.expression import NEGATION, Expression, Factor, Product, Term
from polyagent.verifier.reading.errors import InputError
from polyagent.verifier.reading.parser import Parser
from polyagent.verifier.reading.tokens import tokenize

T = TypeVar("T")

LONGEST_TEXT = 100_000
LONGEST_PIECE = 200  # that is remembered

# Possessive throughout, so that a text which does not fit fails in linear time.
_NAME = r"(?![eE])[A-Za-z][0-9]*+"  # not e, since 2e-3 must be read whole
_POWER = rf"{_NAME}(?:(?:\^|\*\*)[0-9]{{1,4}}+)?+"
_MONOMIAL = rf"{_POWER}(?:\*{_POWER})*+"
_TERM = rf"(?:[0-9]{{1,300}}+(?:\*?{_MONOMIAL})?+|{_MONOMIAL})"
_SIGN = r" *+[-+] *+"
_BRACKET = rf"\( *+-?{_TERM}(?:{_SIGN}{_TERM})*+ *+\)"
_SUMMAND = rf"(?:{_BRACKET}|{_TERM})(?: *+\*? *+{_BRACKET})*+"
_NAMES = re.compile(_NAME)
_SUMMANDS = re.compile(rf"((?:^ *+-?|{_SIGN}){_SUMMAND} *+)|.+", re.DOTALL)
_FACTORS = re.compile(rf"\([^)]*+\)|{_TERM}")
_TERMS = re.compile(r"([-+]?) *+(?=\w)([0-9]*+)\*?([\w*^]*+)")


def read_plain(text: str, declared: frozenset[str]) -> Expression | None:
    if len(text) > LONGEST_TEXT:
        return None
    summands = _SUMMANDS.findall(text)
    if not (summands and summands[-1] and _names_are_plain(frozenset(_NAMES.findall(text)), declared)):
        return None
    products: list[Product] = []
    run: list[Term] = []
    try:
        for summand in summands:
            if "(" not in summand:
                run.append(_term(*_TERMS.findall(summand)[0]))
                continue
            if run:
                products.append((Factor(tuple(run)),))
                run = []
            products.append(_product(summand))
    except (InputError, TypeError):  # an exponent over the limit; x*x, which is no single term
        return None
    return Expression(tuple([*products, (Factor(tuple(run)),)] if run else products))


def _remembered(read: Callable[[str], T]) -> Callable[[str], T]:
    cached = lru_cache(maxsize=4096)(read)
    return lambda piece: cached(piece) if len(piece) <= LONGEST_PIECE else read(piece)


@lru_cache(maxsize=256)
def _names_are_plain(names: frozenset[str], declared: frozenset[str]) -> bool:
    """Whether each name means itself, beside the others."""
    try:
        return {token.value for token in tokenize("+".join(names), declared) if token.kind == "name"} == names
    except InputError:
        return False


@_remembered
def _product(text: str) -> Product:
    first, *others = _FACTORS.findall(text)
    minus = "-" * text.lstrip().startswith("-")
    if first.startswith("("):
        return (*[NEGATION] * len(minus), *map(_factor, (first, *others)))
    return tuple(map(_factor, (minus + first, *others)))


@_remembered
def _factor(text: str) -> Factor:
    return Factor(tuple([_term(*parts) for parts in _TERMS.findall(text)]))


def _term(sign: str, digits: str, monomial: str) -> Term:
    number = int(digits or 1)
    _, powers, spelling = _unit_term("1*" + monomial if digits and monomial and number == 1 else monomial or "1")
    return Term(-number if sign == "-" else number, powers, spelling)


@_remembered
def _unit_term(text: str) -> Term:
    if (terms := Parser(text, _NAMES.findall(text)).expression().terms) is None:
        raise TypeError(text)
    return terms[0]
