"""Problems to factor, in two tiers. Each is drawn as a product, so its first steps are known without any search.

As in the paper's sampler, every draw comes from `Random.random()`, whose stream Python promises not to change.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from fractions import Fraction
from itertools import islice
from math import gcd, isqrt
from random import Random

from polyagent.env.problems.sampler import Split, split_of
from polyagent.env.teacher import collect, distribute, expand, multiply, multiply_monomials
from polyagent.verifier.expression import (
    ONE,
    Expression,
    Factor,
    Monomial,
    Term,
    Terms,
    monomial_order,
    polynomial,
    variables_of,
)
from polyagent.verifier.factorable import excess_of
from polyagent.verifier.factored import is_prime

PRIME_ONE_IN = 12

_ALPHABETS = ("xyz", "xyz", "xyz", "abc", "mnp", "pqr", "rst", "uvw")
_LONG_ALPHABET = "abcxyz"


class Tier(StrEnum):
    SCHOOL = "school"
    HARD = "hard"


def drawn_problem(tier: Tier, split: Split, rng: Random) -> Expression:
    """A problem to factor, multiplied out and within the size limit.

    It is never a prime, whose only common factor was -1, since that would take no step.
    """
    while excess_of(problem := polynomial(expand(drawn_product(tier, split, rng)))) or is_prime(problem):
        pass
    return problem


def with_primes(problems: Iterator[Expression], split: Split) -> Iterator[Expression]:
    """Now and then a problem is followed by a near miss that is prime, so that a model learns to say so.

    The benchmark and the environment have none, since a prime takes no step.
    """
    for number, problem in enumerate(problems):
        yield problem
        *others, last = problem.terms or ()
        if number % PRIME_ONE_IN == 0 and last.coefficient.denominator == 1:
            misses = (collect((*others, last, Term(gap, last.monomial))) for gap in range(1, 100))
            in_split = (polynomial(miss) for miss in misses if split_of(_with_numbered_letters(miss)) is split)
            yield from islice(filter(is_prime, in_split), 1)


def drawn_product(tier: Tier, split: Split, rng: Random) -> Expression:
    """A problem as the product that it was made from: any common factor, and then the factor to guess first.

    The split goes by what is left without the common factor, whatever its letters. So training never shows a test
    problem under another name, or as the second step of another problem.
    """
    draw = _Draw(rng)
    while True:
        factors = draw.pick(_KINDS[tier])(draw)
        if all(map(_is_primitive, factors)) and split_of(_with_numbered_letters(core := multiply(*factors))) is split:
            if len(factors) == 1 or draw.chance(0.14):
                factors.insert(0, draw.common_factor(core))
            if factors[0] != ONE:
                return Expression((tuple(map(Factor, factors)),))


@dataclass(frozen=True)
class _Draw:
    """Draws problems to factor.

    The first methods each draw the factors of one kind of problem, and the later ones draw the parts that those are
    made of.
    """

    rng: Random

    def any_sum(self) -> list[Terms]:
        """A random sum. It seldom factors, so the problem is only to find the common factor."""
        letters, top = self.letters(self.pick((1, 1, 1, 2, 2, 3, 3, 4))), self.pick((1, 2, 2, 3, 4, 6, 9))
        count = self.pick((2, 2, 2, 3, 3, 3, 4, 4, 5, 6))
        terms = collect([Term(self.signed(10, 100), self.monomial(letters, top)) for _ in range(count)])
        return [_positive(terms)]

    def monic_trinomial(self) -> list[Terms]:
        u, v = self.unknowns()
        top = self.pick((12, 20, 20, 40))
        return _in_order(*[(Term(1, u), Term(self.signed(top, 150), v)) for _ in range(2)])

    def trinomial(self) -> list[Terms]:
        unknowns = self.unknowns()
        return _in_order(*[self.binomial(unknowns, (self.pick((5, 9, 12)), 32), (13, 64)) for _ in range(2)])

    def perfect_square(self) -> list[Terms]:
        return [self.binomial(self.unknowns(0.5), (13, 100), (20, 200))] * 2

    def two_squares(self) -> list[Terms]:
        """A difference of two squares. Some are fourth, sixth or eighth powers, which split again."""
        power = self.pick((1, 1, 1, 1, 1, 2, 2, 3, 4))
        limits = {1: (20, 200), 2: (6, 15), 3: (3, 6), 4: (2, 4)}[power]
        a, b = (_power(term, power) for term in self.binomial(self.unknowns(0.7), limits, limits))
        return _in_order((a, b), (a, _negated(b)))

    def two_odd_powers(self) -> list[Terms]:
        """A sum or difference of cubes, or now and then of fifth or seventh powers."""
        power = self.pick((3,) * 12 + (5, 5, 7))
        limits = (10, 40) if power == 3 else (2, 4)
        a, b = self.binomial(self.unknowns(0.7 if power == 3 else 0), limits, limits)
        if _is_square(a) and _is_square(_negated(b)):
            return self.two_odd_powers()  # school takes that as a difference of squares first
        return [(a, b), _other_factor_of_powers((a,), (b,), power)]

    def grouping(self) -> list[Terms]:
        if self.chance(0.4):
            x = self.letters(1)
            pairs = [(((x, power),), ()) for power in self.pick(((1, 2),) * 6 + ((1, 3), (1, 3), (2, 3), (1, 4)))]
            return _in_order(*[self.binomial(pair, (8, 40), (self.pick((9, 16, 50)), 150)) for pair in pairs])
        letters = self.letters(self.pick((2, 2, 2, 2, 3, 3, 4, 4)))
        return _in_order(*[self.binomial(self.pair(letters), (8, 30), (10, 60)) for _ in range(2)])

    def long_grouping(self) -> list[Terms]:
        """A grouping of six terms, or of fewer where some merge, as in x^2 - y^2 + 3x + 3y."""
        letters = self.letters(self.pick((1, 2, 2, 3, 3, 4, 5)))
        binomial = self.binomial(self.pair(letters), (3, 9), (5, 12))
        if self.chance(0.4):
            a, b = binomial
            others = [a, self.pick((b, _negated(b))), Term(self.signed(5, 12))]
        else:
            others = [Term(self.signed(5, 12), self.monomial(letters, 3 // len(letters) + 1)) for _ in range(3)]
        return _in_order(binomial, _positive(collect(others)))

    def cubic(self) -> list[Terms]:
        """A cubic for the factor theorem, with a small root to find."""
        unknowns = self.unknowns(0)
        if self.chance(0.5):
            return self.three_binomials(unknowns, (self.pick((1, 1, 3)), 4), (6, 10))
        quadratic = self.quadratic(unknowns, self.pick((1, 1, 4)), 9)
        return [self.binomial(unknowns, (self.pick((1, 1, 3)), 4), (5, 8)), quadratic]

    def cubes_of_sums(self) -> list[Terms]:
        """Such as (x + 3)^3, (x + 3)^3 - 8 and (x + 3)^3 + 8x^3, less any number that comes out."""
        u, v = unknowns = self.unknowns(0)
        inside = self.binomial(unknowns, (3, 6), (6, 10))
        if self.chance(0.25):
            return [inside, multiply(inside, inside)]
        other = (Term(self.signed(5, 6), self.pick((u, u, v, ()))),)
        factors = collect((*inside, *other)), _other_factor_of_powers(inside, other, 3)
        return [_without_common_number(factor) for factor in factors]

    def squares_of_sums(self) -> list[Terms]:
        """Such as x^2 + 6x + 9 - y^2, x^4 + 4 and (a + b + c)^2."""
        letters = self.letters(self.pick((1, 2, 2, 2, 3, 3)))
        singles = [(), *(((letter, 1),) for letter in letters)]
        if len(letters) == 1 or self.chance(0.1):
            a, b, c = self.quadratic(self.unknowns(0), 3, 6)
            return _in_order((a, b, c), (a, _negated(b), c))
        monomials = sorted(singles, key=lambda _: self.rng.random())
        a, b, c = (Term(self.signed(self.pick((1, 5, 10)), 15), monomial) for monomial in monomials[:3])
        others = (a, b, c if self.chance(0.15) else _negated(c))
        return _in_order(_positive(collect((a, b, c))), _positive(collect(others)))

    def trinomial_in_a_sum(self) -> list[Terms]:
        """Such as (x + y)^2 + 5(x + y) + 6 and (x^2 + x)^2 - 8(x^2 + x) + 12."""
        x, y = tuple(self.letters(2))
        pair = self.pick(((((x, 1),), ((y, 1),)), (((x, 2),), ((x, 1),))))
        inside = self.binomial(pair, (1, 3), (3, 6))
        scales = (Term(self.pick((1, 1, 1, 1, 2, 3))), Term(1))
        return _in_order(*[(*multiply(inside, (scale,)), Term(self.signed(9, 20))) for scale in scales])

    def large_trinomial(self) -> list[Terms]:
        unknowns = self.unknowns()
        return _in_order(*[self.binomial(unknowns, (50, 100), (100, 200)) for _ in range(2)])

    def large_cubic(self) -> list[Terms]:
        return self.three_binomials(self.unknowns(0), (7, 12), (15, 30))

    def two_quadratics(self) -> list[Terms]:
        unknowns = self.unknowns(0)
        return _in_order(*[self.quadratic(unknowns, 2, 7) for _ in range(2)])

    def three_binomials(
        self, unknowns: tuple[Monomial, Monomial], first: tuple[int, int], last: tuple[int, int]
    ) -> list[Terms]:
        drawn = [self.binomial(unknowns, first, last) for _ in range(3)]
        drawn.sort(key=lambda terms: (abs(Fraction(terms[1].coefficient, terms[0].coefficient)), terms[1].coefficient))
        return [drawn[2], multiply(*drawn[:2])]

    def quadratic(self, unknowns: tuple[Monomial, Monomial], first: int, others: int) -> Terms:
        u, v = unknowns
        a, b, c = self.number(first, first), self.signed(others, 2 * others), self.signed(others, 2 * others)
        return tuple([Term(n, multiply_monomials(*pair)) for n, pair in ((a, (u, u)), (b, (u, v)), (c, (v, v)))])

    def binomial(self, unknowns: tuple[Monomial, Monomial], first: tuple[int, int], last: tuple[int, int]) -> Terms:
        """A sum of two terms. `first` and `last` each hold the usual and the rare limit of one coefficient."""
        while gcd(a := self.number(*first), b := self.signed(*last)) > 1:
            pass
        return Term(a, unknowns[0]), Term(b, unknowns[1])

    def common_factor(self, core: Terms) -> Terms:
        letters = "".join(variables_of(core))
        if self.chance(0.15):
            letters = "".join(sorted({*letters, self.pick("acmsyz")}))
        number: int | Fraction = self.number(self.pick((3, 6, 12, 20)), 200)
        if self.chance(0.15):
            ends = abs(int(core[0].coefficient)), abs(int(core[-1].coefficient))
            below = self.pick((*ends, ends[0], ends[0] * ends[1], self.number(12, 60), self.pick((10, 100))))
            number = Fraction(self.pick((1, 1, 1, number)), below)
        monomial = self.monomial(letters, self.pick((0, 0, 0, 1, 1, 2, 2, 3, 4, 6, self.number(12, 20))))
        return (Term(-number if self.chance(0.25) else number, monomial),)

    def unknowns(self, unusual: float = 0.15) -> tuple[Monomial, Monomial]:
        """The two monomials of a binomial: mostly x and 1, or x and y."""
        if self.chance(unusual):
            return self.pair(self.letters(self.pick((1, 1, 2, 2, 2, 3, 4))), (1, 1, 1, 2, 2, 2, 3, 3, 4, 5, 6, 8))
        x, y = tuple(self.letters(2))
        return ((x, 1),), ((y, 1),) if self.chance(0.2) else ()

    def pair(self, letters: str, exponents: Sequence[int] = (1, 1, 1, 1, 1, 1, 2, 2, 3)) -> tuple[Monomial, Monomial]:
        """Two different monomials with no letter in common, the higher first."""
        while True:
            sides: list[list[tuple[str, int]]] = [[], [], []]  # a letter goes to either monomial, or to neither
            for letter in letters:
                self.pick(sides).append((letter, self.pick(exponents)))
            if sides[0] != sides[1]:
                u, v = sorted((tuple(sides[0]), tuple(sides[1])), key=monomial_order)
                return u, v

    def monomial(self, letters: str, top: int) -> Monomial:
        powers = [(letter, int(self.rng.random() * (top + 1))) for letter in letters]
        return tuple([power for power in powers if power[1]])

    def letters(self, count: int) -> str:
        return (self.pick(_ALPHABETS) if count < 4 else _LONG_ALPHABET)[:count]

    def number(self, usual: int, rare: int) -> int:
        """A positive number, most likely a small one. One in twelve is drawn from a wider range, up to `rare`."""
        if self.chance(1 / 12):
            return int(usual * ((rare + 1) / usual) ** self.rng.random())
        return 1 + int(usual * self.rng.random() ** 1.3)

    def signed(self, usual: int, rare: int) -> int:
        return self.number(usual, rare) * self.pick((1, -1))

    def pick[T](self, choices: Sequence[T]) -> T:
        return choices[int(self.rng.random() * len(choices))]

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability


# How often each kind is drawn. Trinomials get most, since they take real guessing.
_SHARES = {
    Tier.SCHOOL: {
        _Draw.any_sum: 18,  # of which two in three are thrown away, for having a common factor already
        _Draw.monic_trinomial: 14,
        _Draw.trinomial: 39,
        _Draw.perfect_square: 4,
        _Draw.two_squares: 5,
        _Draw.two_odd_powers: 4,
        _Draw.grouping: 11,
        _Draw.long_grouping: 3,
        _Draw.cubic: 4,
        _Draw.cubes_of_sums: 2,
        _Draw.squares_of_sums: 3,
        _Draw.trinomial_in_a_sum: 2,
    },
    Tier.HARD: {_Draw.large_trinomial: 60, _Draw.large_cubic: 25, _Draw.two_quadratics: 15},
}
_KINDS = {tier: [kind for kind, share in shares.items() for _ in range(share)] for tier, shares in _SHARES.items()}


def _in_order(one: Terms, other: Terms) -> list[Terms]:
    """Two factors, in the order in which the network should find them.

    The shorter comes first, or else the one that contributes most to the second term of the product. In a grouping,
    that is the bracket which the first two terms share. In a trinomial, it is the one with the larger root.
    """

    def rank(own: Terms, partner: Terms) -> tuple[object, ...]:
        ((number, monomial, _),) = distribute(own[1:2], partner[:1])
        return len(own), monomial_order(monomial), min(number, -number), -number, own

    return [one, other] if rank(one, other) <= rank(other, one) else [other, one]


def _other_factor_of_powers(a: Terms, b: Terms, power: int) -> Terms:
    """(a^n + b^n) / (a + b), for an odd n."""
    minus_b = tuple(map(_negated, b))
    return collect([term for k in range(power) for term in multiply(*[a] * (power - 1 - k), *[minus_b] * k)])


def _power(term: Term, power: int) -> Term:
    return Term(term.coefficient**power, tuple([(name, exponent * power) for name, exponent in term.monomial]))


def _negated(term: Term) -> Term:
    return Term(-term.coefficient, term.monomial)


def _positive(terms: Terms) -> Terms:
    return terms if terms[0].coefficient > 0 else tuple(map(_negated, terms))


def _common_number(terms: Terms) -> int:
    return gcd(*[term.coefficient.numerator for term in terms])


def _without_common_number(terms: Terms) -> Terms:
    common = _common_number(terms) or 1
    return _positive(tuple([Term(term.coefficient // common, term.monomial) for term in terms]))


def _is_square(term: Term) -> bool:
    number = int(term.coefficient)
    return number > 0 and isqrt(number) ** 2 == number and all(exponent % 2 == 0 for _, exponent in term.monomial)


def _is_primitive(terms: Terms) -> bool:
    """Whether it is a sum from which no number and no letter comes out."""
    in_all = set(dict(terms[-1].monomial)).intersection(*[dict(term.monomial) for term in terms[:-1]])
    return len(terms) > 1 and _common_number(terms) == 1 and not in_all


def _with_numbered_letters(terms: Terms) -> Terms:
    names = {name: f"x{number}" for number, name in enumerate(variables_of(terms), 1)}
    return tuple([Term(c, tuple([(names[name], exponent) for name, exponent in m])) for c, m, _ in terms])
