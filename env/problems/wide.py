"""Wide synthetic problems: both signs, many letters, high powers, long sums and nested brackets."""

from dataclasses import dataclass
from random import Random

from polyagent.env.problems.sampler import Split, split_of
from polyagent.env.teacher import collect, expand
from polyagent.verifier.expression import Expression, Factor, Monomial, Product, Term, Terms, bracket, polynomial
from polyagent.verifier.limits import within_limits
from polyagent.verifier.printer import show
from polyagent.verifier.reading import read

MOST_WORK = 2000  # terms read and written; only deep nests come near it

_LETTERS = "abcdefghjkmnpqrs"
_VARIABLE_COUNTS = (1, 1, 1, 1, 1, 2, 2, 2, 2, 2, 2, 3, 3, 3, 3, 3, 3, 4, 4, 4, 5, 6, 8, 12, 16)
_TOP_EXPONENTS = (1, 1, 2, 2, 3, 3, 3, 4, 4, 5, 6, 9, 9, 12, 15, 20, 30, 60, 120, 450)
_COEFFICIENTS = (1, 1, 1, 2, 3, 4, 5, 6, 7, 8, 9, -1, -2, -3, -4, -5, -7)


def wide_problem(split: Split, rng: Random) -> Expression:
    while True:
        variables = rng.choice(_VARIABLE_COUNTS)
        top = rng.choice(_TOP_EXPONENTS if variables < 5 else _TOP_EXPONENTS[:14])
        maker = _Maker(rng, _LETTERS[:variables], top, density=rng.choice((0.8, 0.8, 1.5, 1.5, 2.5, 3)) / variables)
        shapes = maker.long_sum, maker.sums, maker.product, maker.long_product, maker.power, maker.term_power
        problem = rng.choices([*shapes, maker.nest], (12, 3, 18, 1, 2, 4, 4))[0]()
        if not problem.is_normal and within_limits(problem, MOST_WORK) and split_of(expand(problem)) is split:
            return problem


@dataclass(frozen=True)
class _Maker:
    rng: Random
    letters: str
    top: int  # the largest exponent
    density: float  # the chance that a term has a given letter

    def long_sum(self) -> Expression:
        count = self.rng.randint(2, self.rng.choice((6, 8, 10, 16, 16, 24)))
        pool = self._terms(count, self.rng.choice((self.top, 2 * self.top)))
        if self.rng.random() < 0.4:
            return polynomial(pool)
        return polynomial(tuple(self.rng.choices(pool[: self.rng.randint(1, count)], k=count)))

    def sums(self) -> Expression:
        pool = self._terms(self.rng.randint(2, 12), 2 * self.top)
        parts = (self.rng.sample(pool, self.rng.randint(1, len(pool))) for _ in range(self.rng.randint(2, 4)))
        return Expression(tuple((Factor(collect(part)),) for part in parts))

    def long_product(self) -> Expression:
        """A product of long sums, whose monomials lie close together, as those of a real expansion do."""
        factors = (collect(self._terms(self.rng.randint(2, 5), min(self.top, 9))) for _ in range(3))
        return Expression((tuple(map(Factor, factors)),))

    def product(self) -> Expression:
        sizes = [
            self.rng.randint(1, self.rng.choice((2, 3, 4, 6, 8, 16))),
            self.rng.randint(1, self.rng.choice((1, 2, 3, 4, 8))),
        ]
        if sizes[0] * sizes[1] > 20:
            sizes[1] = 20 // sizes[0]
        self.rng.shuffle(sizes)
        return Expression((tuple(Factor(collect(self._terms(size, self.top))) for size in sizes),))

    def power(self) -> Expression:
        terms = self.rng.choice((2, 2, 2, 3, 4))
        base = collect(self._terms(terms, min(self.top, 9)))
        return Expression(((Factor(base, self.rng.randint(2, {2: 10, 3: 4, 4: 3}[terms])),),))

    def term_power(self) -> Expression:
        power = self.rng.randint(0, self.rng.choice((9, 30, 99, 999)))
        ((coefficient, monomial, _),) = self._terms(1, min(self.top, 999 // (power + 1)))
        return Expression(((Factor((Term(coefficient if power < 10 else 1, monomial),), power),),))

    def nest(self) -> Expression:
        """A problem with nested brackets. It is printed and read back, which drops the brackets that do nothing."""
        return read(show(self._nested(0)))

    def _nested(self, depth: int) -> Expression:
        """Small terms in every arrangement, so that choosing the site is the hard part."""
        untidy = self.rng.choice((0, 0.1, 0.5, 0.9))
        deep, powers = self.rng.choice((0, 0.1, 0.3, 0.5)), self.rng.choice((0, 0, 0.1, 0.5))

        def factor() -> Factor:
            power = self.rng.randint(0, 2) if self.rng.random() < powers else None
            if depth < 2 and self.rng.random() < deep / (1 + 3 * depth):
                return bracket(self._nested(depth + 1), power)
            monomial: Monomial = ((self.letters[0], 1),) if self.rng.random() < 0.3 else ()
            count = 2 if self.rng.random() < untidy else 1
            return Factor(tuple(Term(self.rng.randint(1, 3), monomial) for _ in range(count)), power)

        def product(longest: int) -> Product:
            return tuple(factor() for _ in range(self.rng.randint(1, self.rng.choice((1, longest, longest)))))

        longest, most = self.rng.choice((2, 3, 3, 4, 7)), self.rng.choice((2, 3) if depth else (2, 3, 5, 9))
        return Expression(tuple(product(longest) for _ in range(self.rng.randint(1, most))))

    def _terms(self, count: int, top: int) -> Terms:
        random = self.rng.random
        # Exponents that lie close together are the hard ones to order and to tell apart.
        low = int(random() * top) if top > 9 and random() < 0.3 else 0
        span = min(top - low, self.rng.choice((4, 12, 30))) if low else top
        terms = []
        for _ in range(count):
            powers = [(name, low + int(random() * (span + 1))) for name in self.letters if random() < self.density]
            monomial = tuple([power for power in powers if power[1]]) if random() > 0.05 else ()
            terms.append(Term(self.rng.choice(_COEFFICIENTS), monomial))
        return tuple(terms)
