"""What follows from the equations by algebra alone: a Gröbner basis that remembers how it was made."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from heapq import heappop, heappush
from itertools import combinations_with_replacement
from math import comb
from typing import Any, NamedTuple

from sympy import QQ

from polyagent.agent.witness.linear import solved
from polyagent.agent.witness.polynomials import Poly, bulk, degree, times
from polyagent.agent.witness.work import Work
from polyagent.verifier.rings import Exponents

Combination = dict[int, Poly]  # a cofactor for each of some numbered polynomials


class _Member(NamedTuple):
    poly: Poly  # with leading coefficient 1
    lead: Exponents
    origin: Combination  # how it is made from earlier members; the key ~n stands for equation n


class Ideal:
    """The ideal of the equations, as a Gröbner basis.

    Buchberger's algorithm is written out here, because SymPy's gives no cofactors and cannot be stopped.
    """

    def __init__(self, ring: Any, equations: Mapping[int, Poly], work: Work) -> None:
        self.ring, self.equations = ring, {place: poly for place, poly in equations.items() if poly}
        self.members: list[_Member] = []
        self._active: list[int] = []  # the members whose leading monomial no later one divides
        self._pairs: list[tuple[int, int, int]] = []
        self._remainders: dict[Exponents, Poly] = {}
        with work.share(1 / 2):  # part of a basis still gives true remainders, though not always the least
            for place, poly in sorted(self.equations.items(), key=lambda item: degree(item[1])):
                self._add(poly, {~place: ring.one}, work)
            while self._pairs:
                _, *pair = heappop(self._pairs)
                common = ring.monomial_lcm(*(self.members[i].lead for i in pair))
                shifts = [self.monomial(ring.monomial_div(common, self.members[i].lead)) for i in pair]
                first, second = (times(self.members[i].poly, m, work) for i, m in zip(pair, shifts, strict=True))
                self._add(first - second, {pair[0]: shifts[0], pair[1]: -shifts[1]}, work)

    @property
    def basis(self) -> list[Poly]:
        return [self.members[i].poly for i in self._active]

    def monomial(self, exponents: Exponents) -> Poly:
        return self.ring.dtype({exponents: QQ.one})

    def monomials(self, total: int, work: Work) -> Iterator[Exponents]:
        """All the monomials of one total degree."""
        count = self.ring.ngens
        work.spend(comb(total + count - 1, total) * (1 + count / 8))
        for chosen in combinations_with_replacement(range(count), total):
            yield tuple(map(chosen.count, range(count)))

    def is_standard(self, exponents: Exponents) -> bool:
        return all(self.ring.monomial_div(exponents, self.members[i].lead) is None for i in self._active)

    def reduced(self, poly: Poly, work: Work) -> Poly:
        """The polynomial's remainder. It is added up from the remainders of its monomials, since those recur often."""
        if not self.members:
            return poly
        total = self.ring.zero
        for exponents, coefficient in poly.items():
            if exponents not in self._remainders:
                self._remainders[exponents] = self._divided(self.monomial(exponents), work)[0]
            _add_multiple(total, self._remainders[exponents], self.ring.zero_monom, coefficient, work)
        return total

    def cofactors(self, poly: Poly, work: Work) -> Combination:
        """The multiples of the equations that add up to a polynomial whose remainder is 0.

        A little more work is spent on making them short.
        """
        found = self._divided(poly, work)[1]
        for i in reversed(range(len(self.members))):
            if cofactor := found.pop(i, None):
                for source, part in self.members[i].origin.items():
                    found[source] = found.get(source, self.ring.zero) + times(cofactor, part, work)
        options = [{~source: cofactor for source, cofactor in found.items() if source < 0 and cofactor}]
        highest = max((degree(c) + degree(self.equations[place]) for place, c in options[0].items()), default=0)
        with work.share(1 / 2):
            for top in range(degree(poly), highest):
                if least := self._of_degree(poly, top, work):
                    options.append(least)
                    break
        return min(options, key=lambda cofactors: sum(bulk(cofactor.values()) for cofactor in cofactors.values()))

    def _of_degree(self, poly: Poly, top: int, work: Work) -> Combination | None:
        shifts = [
            (place, exponents)
            for total in range(top + 1)
            for place, equation in self.equations.items()
            if total + degree(equation) <= top
            for exponents in self.monomials(total, work)
        ]
        columns = [times(self.equations[place], self.monomial(exponents), work) for place, exponents in shifts]
        if (solution := solved(columns, poly, work)) is None:
            return None
        found: Combination = {}
        for (place, exponents), coefficient in zip(shifts, solution([QQ.zero] * len(shifts)), strict=True):
            if coefficient:
                found[place] = found.get(place, 0) + self.monomial(exponents) * coefficient
        return found

    def _add(self, poly: Poly, origin: Combination, work: Work) -> None:
        rest, quotients = self._divided(poly, work)
        if not rest:
            return
        lead, new, ring = rest.leading_expv(), len(self.members), self.ring
        for i, quotient in quotients.items():
            origin[i] = origin.get(i, ring.zero) - quotient
        self.members.append(_Member(rest.monic(), lead, {i: part.quo_ground(rest[lead]) for i, part in origin.items()}))
        work.spend(len(self._active) ** 2 / 4)
        commons = {ring.monomial_lcm(lead, self.members[i].lead): i for i in self._active}
        for common, i in commons.items():
            # A pair adds nothing if its leading monomials share no variable, or if a smaller pair already covers it.
            is_covered = any(other != common and ring.monomial_div(common, other) is not None for other in commons)
            if not is_covered and common != ring.monomial_mul(lead, self.members[i].lead):
                heappush(self._pairs, (sum(common), i, new))
        self._active = [*(i for i in self._active if ring.monomial_div(self.members[i].lead, lead) is None), new]

    def _divided(self, poly: Poly, work: Work) -> tuple[Poly, Combination]:
        left, rest = poly.copy(), self.ring.zero
        quotients: Combination = defaultdict(lambda: self.ring.zero)
        while left:
            work.spend(1 + (len(left) + len(self._active)) / 2)
            lead = left.leading_expv()
            for i in self._active:
                if (shift := self.ring.monomial_div(lead, self.members[i].lead)) is not None:
                    quotients[i][shift] = left[lead]
                    _add_multiple(left, self.members[i].poly, shift, -left[lead], work)
                    break
            else:
                rest[lead] = left.pop(lead)
        return rest, quotients


def _add_multiple(total: Poly, poly: Poly, shift: Exponents, coefficient: Any, work: Work) -> None:
    """Add a multiple of the polynomial to the total in place, since + would copy the total each time."""
    work.spend(1 + bulk(poly.values()) + len(poly) * bulk([coefficient]))
    for exponents, other in poly.items():
        place = total.ring.monomial_mul(exponents, shift)
        if together := total.pop(place, QQ.zero) + coefficient * other:
            total[place] = together
