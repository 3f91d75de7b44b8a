"""Expressions: immutable sums of products of factors, and what it means for one to be in normal form."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import IntEnum
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

Number = int | Fraction
Monomial = tuple[tuple[str, int], ...]  # variables in order, each with a positive exponent
Spelling = tuple[tuple[str, int | None], ...]  # as written: `1*y*x^1` is (("1", None), ("y", None), ("x", 1))
DIVISOR = -1  # the power of a factor that divides


class Term(NamedTuple):
    coefficient: Number
    monomial: Monomial = ()
    spelling: Spelling = ()  # empty when the term is written the tidy way


Terms = tuple[Term, ...]
ZERO: Terms = (Term(0),)
ONE: Terms = (Term(1),)


class Stage(IntEnum):
    """The most urgent work left in a factor or product. Proofs take the lowest first."""

    UNTIDY_INSIDE = 0  # a nested bracket holds an untidy factor
    UNTIDY = 1  # terms that are not in normal form
    NESTED = 2
    POWER = 3
    UNEXPANDED = 4  # several tidy factors
    DONE = 5


# Looking a member up on an enum is slow enough to show in every step.
UNTIDY_INSIDE, UNTIDY, NESTED, POWER, UNEXPANDED, DONE = Stage
_set = object.__setattr__


@dataclass(frozen=True, slots=True, init=False)
class Factor:
    body: Terms | Expression
    power: int | None
    stage: Stage = field(repr=False, compare=False)
    text: str = field(repr=False, compare=False)  # of its body, once the printer has worked it out

    def __init__(self, body: Terms | Expression, power: int | None = None) -> None:
        if isinstance(body, Expression):
            stage = UNTIDY_INSIDE if body.is_untidy else NESTED
        elif not is_normal(body):
            stage = UNTIDY
        else:
            stage = DONE if power is None or power == DIVISOR else POWER
        _set(self, "body", body)
        _set(self, "power", power)
        _set(self, "stage", stage)
        _set(self, "text", "")

    @property
    def terms(self) -> Terms:
        if isinstance(self.body, Expression):
            raise TypeError("a nested factor has no terms of its own")
        return self.body


Product = tuple[Factor, ...]


@dataclass(frozen=True, slots=True, init=False)
class Expression:
    products: tuple[Product, ...]
    # One Stage for each product. Steps carry it forward, so that finding the next site rescans nothing.
    stages: bytes = field(repr=False, compare=False)

    def __init__(self, products: tuple[Product, ...], stages: bytes = b"") -> None:
        _set(self, "products", products)
        _set(self, "stages", stages or bytes(map(stage_of, products)))

    @property
    def is_untidy(self) -> bool:
        return UNTIDY in self.stages or UNTIDY_INSIDE in self.stages

    @property
    def is_normal(self) -> bool:
        return len(self.stages) == 1 and self.stages[0] == DONE

    @property
    def terms(self) -> Terms | None:
        """The terms of an expression that is only a list of terms."""
        if len(self.products) == 1 and len(self.products[0]) == 1:
            factor = self.products[0][0]
            if factor.power is None and not isinstance(factor.body, Expression):
                return factor.body
        return None

    def replace(self, start: int, stop: int, product: Product) -> Expression:
        return Expression(
            (*self.products[:start], product, *self.products[stop:]),
            self.stages[:start] + bytes([stage_of(product)]) + self.stages[stop:],
        )


def polynomial(terms: Terms) -> Expression:
    return Expression(((Factor(terms),),))


def bracket(inside: Expression, power: int | None = None) -> Factor:
    return Factor(inside.terms or inside, power)


def stage_of(product: Product) -> Stage:
    stage = UNEXPANDED if len(product) > 1 else DONE
    for factor in product:
        if factor.stage < stage:
            stage = factor.stage
    return stage


def all_terms(expression: Expression) -> Iterator[Term]:
    for product in expression.products:
        for factor in product:
            yield from all_terms(factor.body) if isinstance(factor.body, Expression) else factor.body


def names_in(expression: Expression) -> frozenset[str]:
    names: set[str] = set()
    for product in expression.products:
        for factor in product:
            if isinstance(factor.body, Expression):
                names |= names_in(factor.body)
            else:
                for term in factor.body:
                    for name, _ in term.monomial:
                        names.add(name)
    return frozenset(names)


def variables_of(terms: Iterable[Term]) -> tuple[str, ...]:
    return tuple(sorted({name for term in terms for name, _ in term.monomial}, key=variable_order))


@lru_cache(maxsize=4096)
def variable_order(name: str) -> tuple[str, int, str]:
    """Alphabetical, with indices as numbers: x2 comes before x10."""
    indexed = re.fullmatch(r"(.+?)_?([0-9]+)", name)
    return (indexed[1], int(indexed[2]), name) if indexed else (name, -1, name)


@lru_cache(maxsize=65536)
def monomial_order(monomial: Monomial) -> tuple[object, ...]:
    """A sort key that puts monomials in descending lexicographic order."""
    return (*(part for name, exponent in monomial for part in (0, variable_order(name), -exponent)), 1)


def is_normal(terms: Terms) -> bool:
    """Tidily written non-zero terms in strictly descending order, or a lone 0."""
    if len(terms) == 1:
        return not terms[0].spelling and (terms[0].coefficient != 0 or terms == ZERO)
    previous: tuple[object, ...] = ()
    for coefficient, monomial, spelling in terms:
        order = monomial_order(monomial)
        if spelling or not coefficient or order <= previous:
            return False
        previous = order
    return bool(terms)


NEGATION = Factor((Term(-1),))  # the minus of -(x + 1)


def written_term(coefficient: Number, spelling: Spelling) -> Term:
    """The term with these distinct variables, which remembers its spelling if that is not the tidy one."""
    powers = [(name, 1 if power is None else power) for name, power in spelling if name != "1" and power != 0]
    monomial = tuple(sorted(powers, key=lambda pair: variable_order(pair[0])))
    return Term(coefficient, monomial, () if spelling == tidy_spelling(monomial) else spelling)


def tidy_spelling(monomial: Monomial) -> Spelling:
    return tuple([(name, None if exponent == 1 else exponent) for name, exponent in monomial])
