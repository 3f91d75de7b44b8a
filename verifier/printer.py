"""Expressions as text that reads back unchanged."""

import re
from decimal import Decimal
from functools import lru_cache

from polyagent.verifier.expression import (
    DIVISOR,
    NEGATION,
    Expression,
    Factor,
    Monomial,
    Number,
    Product,
    Spelling,
    Term,
    Terms,
    tidy_spelling,
)

MARK = "\0"  # on both sides of a marked part
NAME = re.compile(r"[A-Za-z]\w*")  # a variable, in printed text
FRACTION = re.compile(r"(?<![\w^/.])([0-9]++)/([0-9]++)(?!\^)")  # a number there, unlike the 2/5 of x^2/5


def show(expression: Expression, marked: tuple[int, ...] = (), factors: int = 1) -> str:
    """The text of an expression. If a site is `marked`, MARK is put around `factors` factors from there on."""
    if expression.terms is not None:
        text = _inside(expression.products[0][0])
        return MARK + text + MARK if marked else text
    parts, after_term = [], False
    for i, product in enumerate(expression.products):
        is_term = len(product) == 1 and _lone_term(product[0]) is not None
        # Two bare terms in a row would read back as one factor.
        own_mark = marked[1:] if marked and marked[0] == i else ()
        parts.append(_product(product, not (is_term and after_term), own_mark, factors))
        after_term = is_term
    return _sum(parts)


def show_terms(terms: Terms) -> str:
    return _sum([_term(term) for term in terms])


def show_number(number: Number) -> str:
    if type(number) is int and number.bit_length() < 1000:
        return str(number)
    # By way of Decimal, because str() refuses integers of more than 4,300 digits.
    whole = str(Decimal(number.numerator))
    return whole if number.denominator == 1 else f"{whole}/{Decimal(number.denominator)}"


def shorten(text: str, limit: int) -> str:
    """The text with its middle left out.

    It is cut between terms if it can be, since part of a term would read as another term.
    """
    if len(text) <= limit:
        return text
    head, tail = text[: limit // 2 - 2], text[3 - limit // 2 :]
    whole_head, whole_tail = re.match(r".* [-+] ", head), re.search(r" [-+] .*", tail)
    return f"{whole_head[0] if whole_head else head}…{whole_tail[0] if whole_tail else tail}"


def _sum(parts: list[str]) -> str:
    text = " + ".join(parts)
    return text.replace(" + -", " - ").replace(f" + {MARK}-", f" - {MARK}") if "-" in text else text


def _term(term: Term) -> str:
    coefficient, monomial, spelling = term
    if not (letters := _letters(monomial, spelling)):
        return show_number(coefficient)
    return (
        letters if coefficient == 1 else f"-{letters}" if coefficient == -1 else f"{show_number(coefficient)}*{letters}"
    )


@lru_cache(maxsize=16384)
def _letters(monomial: Monomial, spelling: Spelling) -> str:
    return "*".join([name if n is None else f"{name}^{n}" for name, n in spelling or tidy_spelling(monomial)])


def _inside(factor: Factor) -> str:
    """The text inside a factor. It is kept on the factor, since the lines of a proof share most of their factors."""
    if not factor.text:
        body = factor.body
        object.__setattr__(factor, "text", show(body) if isinstance(body, Expression) else show_terms(body))
    return factor.text


def _product(product: Product, may_start_bare: bool, marked: tuple[int, ...], factors: int) -> str:
    if not marked and len(product) == 1 and product[0].power is None:
        return _inside(product[0]) if may_start_bare and _lone_term(product[0]) else f"({_inside(product[0])})"
    is_negation = (
        len(product) > 1
        and product[0].body == NEGATION.body
        and product[0].power is None
        and product[1].power != DIVISOR
    )
    inside_mark = len(marked) > 1 and isinstance(product[marked[0]].body, Expression)
    signs: list[str] = []
    texts: list[str] = []
    for j, factor in enumerate(product):
        text = _factor(factor, marked[1:] if inside_mark and j == marked[0] else (), factors)
        if j == 0 and may_start_bare and _lone_term(factor):
            text = "-" if is_negation else text[1:-1]
        elif factor.power == DIVISOR and _is_natural(factor) and not _would_join(texts[-1], product[j - 1]):
            text = text[1:-1]
        signs.append("/" if factor.power == DIVISOR else "" if j == 0 or (j == 1 and is_negation) else "*")
        texts.append(text)
    if marked and not inside_mark:
        # A site that runs deeper was inside a bracket that has since become one list of terms.
        last = marked[0] + (factors if len(marked) == 1 else 1) - 1
        texts[marked[0]] = MARK + texts[marked[0]]
        texts[last] += MARK
    return "".join([sign + text for sign, text in zip(signs, texts, strict=True)])


def _factor(factor: Factor, marked: tuple[int, ...], factors: int) -> str:
    body = factor.body
    inside = show(body, marked, factors) if marked and isinstance(body, Expression) else _inside(factor)
    if factor.power in (None, DIVISOR):
        return f"({inside})"
    return f"{inside}^{factor.power}" if _is_natural(factor) else f"({inside})^{factor.power}"


def _would_join(text: str, factor: Factor) -> bool:
    """Whether `/2` after this would read as part of a fraction, or as the doubtful `^1/2`."""
    return text.endswith("^1") or (factor.power is None and text.lstrip("-").isdigit())


def _lone_term(factor: Factor) -> Term | None:
    body = factor.body
    return body[0] if factor.power is None and not isinstance(body, Expression) and len(body) == 1 else None


def _is_natural(factor: Factor) -> bool:
    body = factor.body
    if isinstance(body, Expression) or len(body) > 1:
        return False
    coefficient, monomial, spelling = body[0]
    return not (monomial or spelling) and coefficient.denominator == 1 and coefficient >= 0
