"""The search for witnesses that a goal follows from some hypotheses, from cheap ways to dear ones."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from math import prod

from sympy import QQ

from polyagent.agent.witness.cancelling import combined, consequences
from polyagent.agent.witness.cone import Block, Cone, Product, Square, Weighted
from polyagent.agent.witness.ideal import Combination, Ideal
from polyagent.agent.witness.linear import cheapest
from polyagent.agent.witness.points import Point, candidates, survey
from polyagent.agent.witness.polynomials import Fact, Floats, Poly, Space, bulk, content, degree, exact, times
from polyagent.agent.witness.semidefinite import sum_of_squares
from polyagent.agent.witness.work import OutOfWork, Work
from polyagent.verifier.expression import Expression, bracket
from polyagent.verifier.statements import NOTHING, Multiple, Relation, Summand, Witness

HIGHEST_POWER = 8  # to which the nonzero facts are raised, in a witness by algebra alone
LOW_DEGREES = 2  # this many degrees above those of the inequalities are cheap, and settle most goals
MANY_MONOMIALS = 60  # with more monomials than this, a sparse choice of them is tried first


class Refutation:
    """A search for a contradiction between the hypotheses and the denied goal, or among the hypotheses alone."""

    def __init__(self, space: Space, hypotheses: tuple[Relation, ...], goal: Relation | None, work: Work) -> None:
        self.space, self.hypotheses, self.goal, self.work = space, hypotheses, goal, work
        self.relations = (*hypotheses, goal.denied) if goal else hypotheses
        self.sizes = [space.size(relation.gap) for relation in self.relations]
        self.facts = [Fact(space.poly(r.gap) / s, r.kind) for r, s in zip(self.relations, self.sizes, strict=True)]
        self.reached = 0  # the highest degree that has been searched in full

    @cached_property
    def surveyed(self) -> tuple[list[Point], Floats]:
        return survey(self.facts, self.space.ring.ngens, self.work)

    @cached_property
    def ideal(self) -> Ideal:
        equations = {place: gap for place, (gap, kind) in enumerate(self.facts) if kind == "="}
        return Ideal(self.space.ring, equations, self.work)

    @cached_property
    def cone(self) -> Cone:
        return Cone(self.facts, self.ideal, self.surveyed[1], self.work)

    def points(self) -> Iterator[Point]:
        return candidates(self.facts, self.ideal.basis, self.space.ring, self.work)

    def by_algebra(self) -> list[Witness] | None:
        """Look for a witness that needs no order: a product of nonzero facts which the equations force to be 0."""
        known, one = consequences(self.facts, self.work), self.space.ring.one
        is_changed = any(consequence.cancelled for consequence in known.values())
        ideal = Ideal(one.ring, {place: c.poly for place, c in known.items()}, self.work) if is_changed else self.ideal

        def vanishes(places: Sequence[int]) -> bool:
            rest = ideal.reduced(one, self.work)
            for place in places:
                rest = ideal.reduced(times(rest, self.facts[place].gap, self.work), self.work)
            return not rest

        nonzero = [place for place, fact in enumerate(self.facts) if fact.kind in (">", "!=")]
        if not ideal.members:
            nonzero = [place for place in nonzero if not self.facts[place].gap]
        # High powers are dear, and where the goal is an inequality the search by order finds them anyway.
        highest = HIGHEST_POWER if self.goal and self.goal.sign == "=" else 1
        tries = ([], nonzero[-1:], *(nonzero * power for power in range(1, highest + 1)))
        if (places := next(filter(vanishes, tries), None)) is None:
            return None
        for place in list(places):
            (fewer := list(places)).remove(place)
            places = fewer if vanishes(fewer) else places
        product = prod((self.facts[place].gap for place in places), start=one)
        _, cancelled, cofactors = combined(known, ideal.cofactors(-product, self.work), self.facts, self.work)
        summand = Square(Product((*places, *cancelled.elements()), one, 0, True), one)
        return [self._written([(QQ.one, summand)], cofactors)]

    def by_order(self, extra: int, may_split: bool = True) -> list[Witness] | None:
        """Look for a witness that is a sum of squares times facts, a given number of degrees above the inequalities.

        An equation may have a far higher degree. Once the low degrees have failed, the count goes on from that one.
        """
        top = max((factor.degree for factor in self.cone.factors), default=2) + extra
        if extra > LOW_DEGREES:
            top = max(top, max(map(degree, self.cone.polys), default=0) + extra - LOW_DEGREES - 1)
        products = self.cone.products(top, most_factors=4 + extra)
        witnesses = self._from_products(products, top, may_split and extra > 0)
        self.reached = top
        return witnesses

    def _from_products(self, products: list[Product], top: int, may_split: bool) -> list[Witness] | None:
        cone, groups = self.cone, None
        anchors = cone.anchors(products, top)
        with self.work.share(1 / 8):
            groups = list(cone.groups(products, top, sparse=False))
        if groups is None or sum(len(monomials) for _, monomials in groups) > MANY_MONOMIALS:
            with self.work.share(1 / 4):
                given = [*anchors, *self._own_squares(), *(Square(product, cone.one) for product in products)]
                sparse = cone.groups(products, top, sparse=True)
                if found := self._fewest(given) or self._weights(anchors, list(sparse)):
                    return [self._witness(found)]
        if groups is None:  # there are too many monomials even to list
            raise OutOfWork
        if found := self._weights(anchors, groups):
            return [self._witness(found)]
        # The denied goal times something that may be 0 is not an anchor. It becomes one in the case that this is not 0.
        hopes = [
            Square(product, self.ideal.monomial(exponents), True)
            for product, monomials in groups
            if may_split and product.places.count(len(self.hypotheses)) == 1 and self.facts[-1].kind == ">"
            for exponents in monomials
            if any(exponents) or not product.is_strict
        ]
        return self._by_cases(found, top) if (found := self._weights(hopes, groups)) else None

    def _weights(self, anchors: list[Square], groups: list[tuple[Product, list[tuple[int, ...]]]]) -> Weighted | None:
        """Weighted summands that make a witness. Simple squares give a shorter one, so others are tried only after."""
        if not anchors:
            return None
        cone, simple = self.cone, list(anchors)
        with self.work.share(1 / 2):
            simple += [*self._own_squares(), *(square for group in groups for square in cone.simple_squares(*group))]
            if found := self._fewest(simple):
                return found
        blocks = [Block(product, [base], True) for product, base, _ in anchors]
        blocks += [block for group in groups if (block := cone.block(*group)).basis]
        if not (found := sum_of_squares(cone, blocks)):
            return None
        options = [found]
        with self.work.share(1 / 2):  # its squares may leave little that simple ones cannot do
            options += filter(None, [self._fewest([*simple, *(square for _, square in found)])])
        return min(options, key=_length)

    def _own_squares(self) -> Iterator[Square]:
        """The squares that are written in the statement itself."""
        plain = Product((), self.space.ring.one, 0, True)
        for product in (product for r in self.relations for side in (r.left, r.right) for product in side.products):
            halves = [bracket(Expression(((f.base,),)), f.power // 2) for f in product if f.power and f.power > 1]
            if halves:
                yield Square(plain, self.space.poly(Expression((tuple(halves),))))

    def _fewest(self, squares: list[Square]) -> Weighted | None:
        columns = [self.cone.column(product, base, base, is_anchor) for product, base, is_anchor in squares]
        costs = [len(base) + len(product.places) for product, base, _ in squares]
        weights = cheapest(columns, costs, self.work)
        return [(weight, squares[place]) for place, weight in weights.items()] if weights else None

    def _by_cases(self, found: Weighted, top: int) -> list[Witness] | None:
        """Split into two cases, and return the witnesses for both.

        `found` is a witness where the multiplier of the denied goal is positive. The other case needs a witness of its
        own.
        """
        goal, one = len(self.hypotheses), self.space.ring.one
        multiplier = sum(self._value(square, without=goal) * weight for weight, square in found if square.is_anchor)
        if not multiplier:
            return None
        scale = content((plain := self.space.unscaled(multiplier)).values())
        case = Relation(self.space.expression(plain.quo_ground(scale)), ">", NOTHING)
        inside = Refutation(self.space, (*self.hypotheses, case), self.goal, self.work)
        outside = Refutation(self.space, (*self.hypotheses, case.denied), self.goal, self.work)
        # The case goes before the denied goal among the facts, and so moves it one place on.
        moved = [
            (weight, Square(product._replace(places=tuple([p + (p == goal) for p in product.places])), base))
            for weight, (product, base, is_anchor) in found
            if not is_anchor
        ]
        anchor = Square(Product((goal, goal + 1), one, 0, True), one, True)
        first = inside._witness([(scale * inside.sizes[goal], anchor), *moved])
        with self.work.share(1 / 2):
            for extra in range(3):
                if rest := outside.by_order(extra, may_split=extra == 2 and len(multiplier) == 1):
                    return [first, *rest]
        return None

    def _value(self, square: Square, without: int = -1) -> Poly:
        gaps = (self.facts[place].gap for place in square.product.places if place != without)
        return prod(gaps, start=square.base**2)

    def _witness(self, found: Weighted) -> Witness:
        total = sum(self._value(square) * weight for weight, square in found)
        return self._written(found, self.ideal.cofactors(-total, self.work))

    def _written(self, found: Weighted, cofactors: Combination) -> Witness:
        """The witness in the statement's own units, and scaled to whole numbers, which are the quickest to check."""
        parts, unscaled = [], self.space.unscaled
        cofactors = {place: unscaled(poly) / self.sizes[place] for place, poly in cofactors.items()}
        for weight, (product, base, _) in sorted(found, key=lambda part: not part[1].is_anchor):
            base, weight = unscaled(base), weight / prod(self.sizes[place] for place in product.places)
            size = content(base.values()) * (1 if base[max(base)] > 0 else -1)
            parts.append((weight * size**2, base.quo_ground(size), product.places))
        unit = content([*(weight for weight, _, _ in parts), *(c for p in cofactors.values() for c in p.values())])
        expression = self.space.expression
        summands = [Summand(exact(w / unit), expression(b) if degree(b) else None, places) for w, b, places in parts]
        multiples = [Multiple(expression(poly.quo_ground(unit)), place) for place, poly in sorted(cofactors.items())]
        return Witness(self.hypotheses, self.goal, tuple(summands), tuple(multiples))


def _length(found: Weighted) -> int:
    """Roughly how many digits it takes to write these summands."""
    numbers = [number for weight, square in found for number in (weight, *square.base.values())]
    return 8 * bulk(numbers) + sum(n.numerator.bit_length() + n.denominator.bit_length() for n in numbers)
