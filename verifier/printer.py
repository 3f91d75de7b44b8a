"""Expressions as text that reads back unchanged."""

import re
from decimal import Decimal

from polyagent.verifier.expression import (
    DIVISOR,
    NEGATION,
    Expression,
    Factor,
    Number,
    Product,
    Term,
    Terms,
    tidy_spelling,
)

MARK = "\0"  # on both sides of a marked part
NAME = re.compile(r"[A-Za-z]\w*")  # a variable, in printed text


def show(expression: Expression, marked: tuple[int, ...] = (), factors: int = 1) -> str:
    """The text of an expression; optionally with MARK around so many factors, starting at a site."""
    if (terms := expression.terms) is not None:
        return MARK + show_terms(terms) + MARK if marked else show_terms(terms)
    parts, after_term = [], False
    for i, product in enumerate(expression.products):
        is_term = len(product) == 1 and _lone_term(product[0]) is not None
        # Two bare terms in a row would read back as one factor.
        parts.append(_product(product, not (is_term and after_term), marked[1:] if marked[:1] == (i,) else (), factors))
        after_term = is_term
    return _sum(parts)


def show_terms(terms: Terms) -> str:
    return _sum([_term(term) for term in terms])


def show_number(number: Number) -> str:
    # By way of Decimal, because str() refuses integers of more than 4,300 digits.
    whole = str(Decimal(number.numerator))
    return whole if number.denominator == 1 else f"{whole}/{Decimal(number.denominator)}"


def shorten(text: str, limit: int) -> str:
    """Leave out the middle: whole terms if there are any, since part of a term would read as another one."""
    if len(text) <= limit:
        return text
    head, tail = text[: limit // 2 - 2], text[3 - limit // 2 :]
    whole_head, whole_tail = re.match(r".* [-+] ", head), re.search(r" [-+] .*", tail)
    return f"{whole_head[0] if whole_head else head}…{whole_tail[0] if whole_tail else tail}"


def _sum(parts: list[str]) -> str:
    rest = [f" - {part.replace('-', '', 1)}" if part.lstrip(MARK)[0] == "-" else f" + {part}" for part in parts[1:]]
    return parts[0] + "".join(rest)


def _term(term: Term) -> str:
    spelling = term.spelling or tidy_spelling(term.monomial)
    parts = [name if power is None else f"{name}^{power}" for name, power in spelling]
    if not parts or abs(term.coefficient) != 1:
        return "*".join([show_number(term.coefficient), *parts])
    return ("-" if term.coefficient < 0 else "") + "*".join(parts)


def _product(product: Product, may_start_bare: bool, marked: tuple[int, ...], factors: int) -> str:
    is_negation = len(product) > 1 and product[0] == NEGATION and product[1].power != DIVISOR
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
    inside = show(body, marked, factors) if isinstance(body, Expression) else show_terms(body)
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
