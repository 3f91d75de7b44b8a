"""The paper's problem sampler (its BuildProduct and BuildFactor), and the split by endpoint.

Every draw comes from `Random.random()`, the one method whose stream Python promises not to change.
"""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache
from random import Random

from polyagent.env.configs import Config
from polyagent.env.settings import SettingsError
from polyagent.env.teacher import collect, distribute
from polyagent.verifier.expression import ONE, Expression, Factor, Monomial, Spelling, Term, Terms, monomial_order

MAX_VARIABLES = 9
_ATTEMPTS = 20_000


class Split(StrEnum):
    TRAIN = "train"
    VALIDATION = "validation"
    TEST = "test"


def split_of(endpoint: Terms) -> Split:
    """One endpoint in sixteen is for testing and one for validation, in every configuration alike."""
    text = repr([(term.coefficient, term.monomial) for term in endpoint])
    bucket = hashlib.blake2b(text.encode(), digest_size=1).digest()[0] % 16
    return Split.TEST if bucket == 0 else Split.VALIDATION if bucket == 1 else Split.TRAIN


@dataclass(frozen=True)
class Sampler:
    config: Config
    variables: int
    rng: Random
    lean: float = 0.0  # 0 is the paper's distribution; more favours large problems within the same limits
    degree_lean: float = 0.0  # the share of that lean which also favours terms of high degree

    def __post_init__(self) -> None:
        if not 1 <= self.variables <= MAX_VARIABLES:
            raise SettingsError(f"the number of variables must be from 1 to {MAX_VARIABLES}")

    def draw(self, split: Split | None = None) -> tuple[Expression, Terms]:
        """A problem and its endpoint."""
        for _ in range(_ATTEMPTS):
            degree = self._size(1, self.config.product_degree)
            products = [self._product(degree) for _ in range(self._size(2, self.config.products))]
            endpoint = collect(term for _, expanded in products for term in expanded)
            if _largest(endpoint) <= self.config.sum_coefficient and (split is None or split == split_of(endpoint)):
                return Expression(tuple([tuple(map(Factor, factors)) for factors, _ in products])), endpoint
        raise self._too_tight()

    def _product(self, degree: int) -> tuple[list[Terms], Terms]:
        config = self.config
        for _ in range(_ATTEMPTS):
            degree_left, terms_left, coefficient_left = degree, config.product_terms, config.product_coefficient
            factors, expanded = [], ONE
            for _ in range(self._size(2, config.factors)):
                factor = self._factor(degree_left, terms_left, coefficient_left)
                factors.append(factor)
                expanded = collect(factor if expanded is ONE else distribute(expanded, factor))
                degree_left -= max([sum([exponent for _, exponent in term.monomial]) for term in factor])
                terms_left = config.product_terms // len(expanded)
                coefficient_left = config.product_coefficient // _largest(expanded)
                if not (degree_left and terms_left and coefficient_left):
                    break
            if terms_left and coefficient_left:
                return sorted(factors, key=lambda _: self.rng.random()), expanded
        raise self._too_tight()

    def _factor(self, degree_left: int, terms_left: int, coefficient_left: int) -> Terms:
        config, random = self.config, self.rng.random
        chosen = sorted(range(1, self.variables + 1), key=lambda _: random())[: 1 + int(random() * self.variables)]
        terms = []
        for _ in range(self._size(1, min(config.factor_terms, terms_left))):
            degree = self._leaning(0, min(config.factor_degree, degree_left), self.lean * self.degree_lean)
            indices = tuple(sorted([chosen[int(random() * len(chosen))] for _ in range(degree)]))
            terms.append(Term(self._size(1, min(config.factor_coefficient, coefficient_left)), *_spelled(indices)))
        return tuple(sorted(terms, key=lambda term: monomial_order(term.monomial)))

    def _size(self, low: int, high: int) -> int:
        return self._leaning(low, high, self.lean)

    def _leaning(self, low: int, high: int, lean: float) -> int:
        share = self.rng.random() ** (1 / (1 + lean)) if lean else self.rng.random()
        return min(high, low + int(share * (high - low + 1)))

    def _too_tight(self) -> SettingsError:
        return SettingsError(f"the limits of {self.config.name} leave too few problems to draw from")


def problems(config: Config, variables: int, split: Split, seed: int) -> Iterator[Expression]:
    """The endless, reproducible stream of one benchmark cell."""
    sampler = Sampler(config, variables, Random(f"{config.name} {variables} {split} {seed}"))
    while True:
        yield sampler.draw(split)[0]


@lru_cache(maxsize=4096)
def _spelled(indices: tuple[int, ...]) -> tuple[Monomial, Spelling]:
    """The paper's problems spell out exponent 1."""
    monomial = tuple((f"x{index}", indices.count(index)) for index in sorted(set(indices)))
    return monomial, monomial if any(exponent == 1 for _, exponent in monomial) else ()


def _largest(terms: Terms) -> int:
    return int(max([term.coefficient for term in terms]))
