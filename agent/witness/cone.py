"""The summands that a witness of one degree may use: products of facts, each with the polynomials it may square."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np
from sympy import QQ

from polyagent.agent.witness.ideal import Ideal
from polyagent.agent.witness.lattice import null_vectors, simple_fraction
from polyagent.agent.witness.linear import ANCHOR, Column
from polyagent.agent.witness.polynomials import (
    Fact,
    Floats,
    Poly,
    Rational,
    degree,
    is_homogeneous,
    monomials_at,
    signs_at,
    times,
)
from polyagent.agent.witness.work import Work
from polyagent.verifier.rings import Exponents


class Product(NamedTuple):
    places: tuple[int, ...]  # the numbers of the facts that are multiplied
    poly: Poly
    degree: int
    is_strict: bool


class Square(NamedTuple):
    """A possible summand, product · base².

    An anchor is a summand that cannot be 0. A witness must give a positive weight to at least one.
    """

    product: Product
    base: Poly
    is_anchor: bool = False


class Block(NamedTuple):
    """A family of possible summands: the product, times any sum of squares of linear combinations of the basis."""

    product: Product
    basis: list[Poly]
    is_anchor: bool = False


Weighted = list[tuple[Rational, Square]]


class Cone:
    """The summands that are available for some facts.

    `zeros` are points at which every fact holds or only just fails. Each summand of a witness must be 0 there.
    """

    def __init__(self, facts: Sequence[Fact], ideal: Ideal, zeros: Floats, work: Work) -> None:
        self.ideal, self.zeros, self.work, self.one = ideal, zeros, work, ideal.ring.one
        self.factors: list[Product] = []
        for place, (gap, kind) in enumerate(facts):
            if kind != "=" and (poly := ideal.reduced(times(gap, gap, work) if kind == "!=" else gap, work)):
                self.factors.append(Product((place,) * (1 + (kind == "!=")), poly, max(1, degree(poly)), kind != ">="))
        self.polys = [*(factor.poly for factor in self.factors), *ideal.basis]
        self.is_homogeneous = all(map(is_homogeneous, self.polys))  # then terms of one degree are enough
        self._terms = sorted({exponents for poly in self.polys for exponents in poly} | {ideal.ring.zero_monom})

    def column(self, product: Product, first: Poly, second: Poly, is_anchor: bool = False) -> Column:
        poly = self.ideal.reduced(times(product.poly, times(first, second, self.work), self.work), self.work)
        return {**poly, ANCHOR: QQ.one} if is_anchor else poly

    def products(self, top: int, most_factors: int) -> list[Product]:
        """The products of facts up to the degree `top`.

        A product of more than `most_factors` facts is kept only if it can cancel a term of some fact, as a*b*c*d*e does
        in a*b*c*d*e > 0.
        """
        found = layer = [(0, Product((), self.one, 0, True))]
        for _ in range(most_factors):
            found = found + (layer := self._longer(layer, top))
        with self.work.share(1 / 8):
            while layer := [(i, product) for i, product in self._longer(layer, top) if self._shifts(product)]:
                found = found + layer
        return [product for _, product in found]

    def _longer(self, layer: list[tuple[int, Product]], top: int) -> list[tuple[int, Product]]:
        """The products with one more factor than those of this layer.

        Only a product of strict facts may repeat a factor. For any other, the square of that factor is already in its
        block.
        """
        self.work.spend(len(layer) * len(self.factors) / 4)
        return [
            (i, self._joined(product, factor))
            for start, product in layer
            for i, factor in enumerate(self.factors[start:], start)
            if product.degree + factor.degree <= top
            and ((product.is_strict and factor.is_strict) or _is_square_free(product.places + factor.places[:1]))
        ]

    def _shifts(self, product: Product) -> list[Exponents]:
        """The monomials by which the product's leading term can be multiplied to give a term of some fact."""
        self.work.spend(len(self._terms))
        lead, divided = product.poly.leading_expv(), self.ideal.ring.monomial_div
        return [shift for term in self._terms if product.poly and (shift := divided(term, lead)) is not None]

    def _joined(self, first: Product, second: Product) -> Product:
        poly = self.ideal.reduced(times(first.poly, second.poly, self.work), self.work)
        is_strict = first.is_strict and second.is_strict
        return Product(first.places + second.places, poly, first.degree + second.degree, is_strict)

    def anchors(self, products: Sequence[Product], top: int) -> list[Square]:
        fitting = (p for p in products if p.is_strict and (p.degree == top or not self.is_homogeneous))
        return [Square(product, self.one, True) for product in fitting if not len(self._zeros_for(product))]

    def groups(self, products: Sequence[Product], top: int, sparse: bool) -> Iterator[tuple[Product, list[Exponents]]]:
        """Each product, with each group of monomials that may occur together in one square beside it.

        If `sparse`, only those monomials are taken whose own squares cancel a term.
        """
        for product in products:
            room = top - product.degree
            if not product.poly or len(set(product.places)) < len(product.places) > 2:
                continue
            if sparse:
                monomials = [tuple([n // 2 for n in s]) for s in self._shifts(product) if not _parity(s)]
            else:
                totals = (d for d in range(room // 2 + 1) if 2 * d == room or not self.is_homogeneous)
                monomials = [m for total in totals for m in self.ideal.monomials(total, self.work)]
            classes: dict[int, list[Exponents]] = {}
            for exponents in filter(self.ideal.is_standard, monomials):
                classes.setdefault(_least(_parity(exponents), self._parities), []).append(exponents)
            yield from ((product, group) for group in classes.values())

    def simple_squares(self, product: Product, monomials: list[Exponents]) -> Iterator[Square]:
        """The squares of one monomial or of two, in the proportion that makes them 0 at the known zeros."""
        self.work.spend(20 + 8 * len(monomials) ** 2)
        values, polys = self._values(product, monomials), list(map(self.ideal.monomial, monomials))
        inner = (values.T @ values).tolist()
        yield from (Square(product, poly) for i, poly in enumerate(polys) if not inner[i][i])
        for i, j in combinations(range(len(polys)), 2):
            if not (inner[i][i] or inner[j][j]):
                yield from (Square(product, polys[i] - polys[j]), Square(product, polys[i] + polys[j]))
            elif inner[i][j] ** 2 > (1 - 1e-12) * inner[i][i] * inner[j][j] > 0:
                yield Square(product, polys[i] - polys[j] * simple_fraction(inner[i][j] / inner[j][j]))

    def block(self, product: Product, monomials: list[Exponents]) -> Block:
        """The block whose basis is the combinations of these monomials that are 0 at the known zeros."""
        self.work.spend(20 + 5 * len(monomials) ** 2)
        vectors = null_vectors(self._values(product, monomials))
        return Block(product, [self.ideal.ring.dtype({monomials[i]: c for i, c in v.items()}) for v in vectors])

    def _zeros_for(self, product: Product) -> Floats:
        """The known zeros at which the product itself is not 0, so that the square beside it must be."""
        signs = [self._signs[place] for place in product.places]
        return self.zeros[np.all(signs, axis=0)] if signs else self.zeros

    def _values(self, product: Product, monomials: list[Exponents]) -> Floats:
        values = monomials_at(monomials, self._zeros_for(product))
        scaled: Floats = values / np.maximum(abs(values).max(axis=1, keepdims=True), 1e-300)
        return scaled

    @cached_property
    def _signs(self) -> dict[int, Floats]:
        return {factor.places[0]: signs_at(factor.poly, self.zeros) for factor in self.factors}

    @cached_property
    def _parities(self) -> list[int]:
        """A basis of the patterns of odd exponents that occur in the facts.

        Suppose that changing the signs of some variables changes no fact. Then a square need not mix monomials that
        change sign with monomials that do not, which makes the blocks smaller.
        """
        spanning: list[int] = []
        for parity in sorted({_parity(exponents) for poly in self.polys for exponents in poly}):
            if new := _least(parity, spanning):
                spanning.append(new)
        return spanning


def _is_square_free(places: tuple[int, ...]) -> bool:
    return len(set(places)) == len(places)


def _parity(exponents: Exponents) -> int:
    return sum((exponent & 1) << place for place, exponent in enumerate(exponents))


def _least(parity: int, spanning: Sequence[int]) -> int:
    for other in spanning:
        parity = min(parity, parity ^ other)
    return parity
