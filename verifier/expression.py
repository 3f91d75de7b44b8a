"""Expressions: sums of products of factors, and what it means for one to be in normal form.

Factors and expressions are checked when they are made, and hold only tuples, so the kernel can rely on them for ever.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import IntEnum
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise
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
    """The most urgent kind of work that is left in a factor or product. Proofs deal with the lowest stage first."""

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
    text: str = field(repr=False, compare=False)  # the text of its body, once the printer has worked it out

    def __init__(self, body: Terms | Expression, power: int | None = None) -> None:
        if power is not None and (type(power) is not int or power < DIVISOR):
            raise ValueError(f"a power is a natural number or DIVISOR, not {power!r}")
        if type(body) is Expression:
            stage = UNTIDY_INSIDE if body.is_untidy else NESTED
        elif not _checked_is_normal(body):
            stage = UNTIDY
        else:
            stage = DONE if power is None or power == DIVISOR else POWER
        _set(self, "body", body)
        _set(self, "power", power)
        _set(self, "stage", stage)
        _set(self, "text", "")

    @property
    def base(self) -> Factor:
        """The factor without its power."""
        return self if self.power is None else Factor(self.body)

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

    def __init__(self, products: tuple[Product, ...]) -> None:
        if type(products) is not tuple or not products:
            raise ValueError("an expression is a tuple of one or more products")
        _set(self, "products", products)
        _set(self, "stages", bytes(map(_stage_of, products)))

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
        stages = self.stages[:start] + bytes([_stage_of(product)]) + self.stages[stop:]
        return _of_checked((*self.products[:start], product, *self.products[stop:]), stages)

    def part(self, start: int, stop: int) -> Expression:
        """The sum of some neighbouring products, which is 0 if there are none."""
        products = self.products[start:stop]
        return _of_checked(products, self.stages[start:stop]) if products else polynomial(ZERO)


def _of_checked(products: tuple[Product, ...], stages: bytes) -> Expression:
    expression = object.__new__(Expression)
    _set(expression, "products", products)
    _set(expression, "stages", stages)
    return expression


def polynomial(terms: Terms) -> Expression:
    return Expression(((Factor(terms),),))


def bracket(inside: Expression, power: int | None = None) -> Factor:
    return Factor(inside.terms or inside, power)


def _stage_of(product: Product) -> Stage:
    if type(product) is not tuple or not product or product[0].power == DIVISOR:
        raise ValueError("a product is a tuple of one or more factors, and does not start with a divisor")
    stage = UNEXPANDED if len(product) > 1 else DONE
    for factor in product:
        if type(factor) is not Factor:
            raise ValueError(f"{factor!r} is not a factor")
        if factor.stage < stage:
            stage = factor.stage
    return stage


def all_terms(expression: Expression) -> Iterator[Term]:
    for product in expression.products:
        for factor in product:
            yield from all_terms(factor.body) if isinstance(factor.body, Expression) else factor.body


def names_in(expression: Expression) -> frozenset[str]:
    gather_names(expression, names := set[str]())
    return frozenset(names)


def gather_names(expression: Expression, names: set[str]) -> bool:
    """Add the expression's variables to `names`, and return whether it is free of fractions and division."""
    is_whole = True
    for product in expression.products:
        for factor in product:
            is_whole = is_whole and factor.power != DIVISOR
            if isinstance(factor.body, Expression):
                is_whole = gather_names(factor.body, names) and is_whole
                continue
            for coefficient, monomial, _ in factor.body:
                if type(coefficient) is not int:
                    is_whole = False
                for name, _ in monomial:
                    names.add(name)
    return is_whole


def variables_of(terms: Iterable[Term]) -> tuple[str, ...]:
    return tuple(sorted({name for term in terms for name, _ in term.monomial}, key=variable_order))


@lru_cache(maxsize=4096)
def variable_order(name: str) -> tuple[str, int, str]:
    """A sort key that puts variables in alphabetical order, with indices as numbers, so that x2 comes before x10."""
    indexed = re.fullmatch(r"(.+?)_?([0-9]+)", name)
    return (indexed[1], int(indexed[2]), name) if indexed else (name, -1, name)


@lru_cache(maxsize=65536)
def monomial_order(monomial: Monomial) -> tuple[object, ...]:
    """A sort key that puts monomials in descending lexicographic order."""
    return (*(part for name, exponent in monomial for part in (0, variable_order(name), -exponent)), 1)


def _checked_is_normal(terms: object) -> bool:
    """Checks the terms, and says whether they are tidy, non-zero and in strictly descending order, or a lone 0."""
    if type(terms) is not tuple or not terms:
        raise ValueError("a factor's body is an expression, or a tuple of one or more terms")
    is_normal = True
    previous: tuple[object, ...] = ()
    for term in terms:
        if type(term) is not Term:
            raise ValueError(f"{term!r} is not a term")
        coefficient, monomial, spelling = term
        if type(coefficient) is not int and type(coefficient) is not Fraction:
            raise ValueError(f"a coefficient is an integer or a Fraction, not {coefficient!r}")
        for _, exponent in monomial:
            if type(exponent) is not int:  # 2.0 == 2, so the cache below would not notice
                raise ValueError(f"an exponent is an integer, not {exponent!r}")
        order = _checked_order(monomial, spelling)
        if is_normal and (spelling or order <= previous or not (coefficient or terms == ZERO)):
            is_normal = False
        previous = order
    return is_normal


@lru_cache(maxsize=65536)  # which also refuses a list, since that has no hash
def _checked_order(monomial: Monomial, spelling: Spelling) -> tuple[object, ...]:
    if not all(name.isidentifier() and exponent > 0 for name, exponent in monomial):
        raise ValueError(f"a monomial has names with positive exponents, unlike {monomial!r}")
    if any(variable_order(a) >= variable_order(b) for (a, _), (b, _) in pairwise(monomial)):
        raise ValueError(f"a monomial has distinct variables in order, unlike {monomial!r}")
    if spelling and written_term(1, spelling).monomial != monomial:
        raise ValueError(f"{spelling!r} is not a spelling of {monomial!r}")
    return monomial_order(monomial)


def written_term(coefficient: Number, spelling: Spelling) -> Term:
    """The term with these distinct variables, which remembers its spelling if that is not the tidy one."""
    powers = [(name, 1 if power is None else power) for name, power in spelling if name != "1" and power != 0]
    monomial = tuple(sorted(powers, key=lambda pair: variable_order(pair[0])))
    return Term(coefficient, monomial, () if spelling == tidy_spelling(monomial) else spelling)


def tidy_spelling(monomial: Monomial) -> Spelling:
    return tuple([(name, None if exponent == 1 else exponent) for name, exponent in monomial])


NEGATION = Factor((Term(-1),))  # the minus of -(x + 1)
