"""The paper's problem sampler (its BuildProduct and BuildFactor), and the split by endpoint.

Every draw comes from `Random.random()`, the one method whose stream Python promises not to change.
"""

import hashlib
from collections.abc import Callable, Iterator
from enum import StrEnum
from functools import lru_cache
from math import nextafter
from operator import itemgetter
from random import Random

from polyagent.env.problems.configs import Config
from polyagent.env.problems.named_coefficients import with_named_coefficients
from polyagent.env.settings import SettingsError
from polyagent.env.teacher import expand
from polyagent.verifier.expression import Expression, Factor, Term, Terms

MAX_VARIABLES = 9
_ATTEMPTS = 20_000
_NO_LIMIT = 10**18
_BELOW_ONE = nextafter(1, 0)

# Most draws are thrown away, so a problem is first sketched in integers. A monomial is its exponents as the digits
# of one number: multiplying monomials is then addition, and their order is that of the numbers.
_Sum = tuple[tuple[int, int], ...]  # monomial, coefficient
_Product = tuple[_Sum, ...]


class Split(StrEnum):
    TRAIN = "train"
    VALIDATION = "validation"
    TEST = "test"


def split_of(endpoint: Terms) -> Split:
    """The split of a problem, decided by a hash of its endpoint, which is the paper's word for its normal form.

    One endpoint in sixteen is for testing and one for validation, in every configuration alike.
    """
    text = f"[{', '.join(map(_hashed_text, endpoint))}]"
    bucket = hashlib.blake2b(text.encode(), digest_size=1).digest()[0] % 16
    return Split.TEST if bucket == 0 else Split.VALIDATION if bucket == 1 else Split.TRAIN


@lru_cache(maxsize=16384)
def _hashed_text(term: Term) -> str:
    # The coefficient is not written with repr, because 2 and Fraction(2) must give the same split.
    return f"({term.coefficient}, {term.monomial!r})"


class Sampler:
    """A `lean` of 0 is the paper's distribution; more favours large problems within the same limits.

    `degree_lean` is the share of that lean which also favours terms of high degree. If `symbolic`, the coefficients
    are names, and their limits do not apply. If `separated`, each product uses only one of the variables.
    """

    def __init__(
        self,
        config: Config,
        variables: int,
        rng: Random,
        lean: float = 0.0,
        degree_lean: float = 0.0,
        symbolic: bool = False,
        separated: bool = False,
    ) -> None:
        if not 1 <= variables <= MAX_VARIABLES:
            raise SettingsError(f"the number of variables must be from 1 to {MAX_VARIABLES}")
        self.config, self.variables, self.rng, self.symbolic = config, variables, rng, symbolic
        self._lean, self._degree_lean, self._separated = lean, lean * degree_lean, separated
        self._base = config.product_degree + 1
        self._units = [self._base**place for place in reversed(range(variables))]  # x1, x2, …
        self._largest_sum = _NO_LIMIT if symbolic else config.sum_coefficient
        self._largest_product = _NO_LIMIT if symbolic else config.product_coefficient

    def draw(self, split: Split | None = None) -> tuple[Expression, Terms]:
        """A problem and its endpoint."""
        for _ in range(_ATTEMPTS):
            products, total = self.sketch()
            if self.symbolic:
                endpoint = expand(with_named_coefficients(self._problem(products)))
            else:
                endpoint = tuple([_term(term, self._base, self.variables, False) for term in total])
            if split is None or split == split_of(endpoint):
                problem = self._problem(products)
                return with_named_coefficients(problem) if self.symbolic else problem, endpoint
        raise self._too_tight()

    def sketch(self) -> tuple[list[_Product], list[tuple[int, int]]]:
        """Draw a problem and its endpoint as plain integers, which is quicker than building expressions.

        Two sketches are equal exactly when the expressions that they stand for are, so they can be hashed in their
        place.
        """
        config, share = self.config, self._shares(self._lean)
        for _ in range(_ATTEMPTS):
            degree = 1 + int(share() * config.product_degree)
            count = config.least_products + int(share() * (config.products - config.least_products + 1))
            total: dict[int, int] = {}
            products = [self._product(degree, total) for _ in range(count)]
            if max(total.values()) <= self._largest_sum:
                return products, sorted(total.items(), reverse=True)
        raise self._too_tight()

    def _product(self, degree: int, total: dict[int, int]) -> _Product:
        """Draw one product, and add its expansion to `total`."""
        config, random = self.config, self.rng.random
        share, degree_share = self._shares(self._lean), self._shares(self._degree_lean)
        allowed = [self._units[int(random() * self.variables)]] if self._separated else self._units
        for _ in range(_ATTEMPTS):
            degree_left, terms_left, coefficient_left = degree, config.product_terms, self._largest_product
            factors, expanded = [], {0: 1}
            for _ in range(config.least_factors + int(share() * (config.factors - config.least_factors + 1))):
                units = sorted(allowed, key=lambda _: random())
                choices = 1 + int(random() * len(units))
                degrees = 1 + min(config.factor_degree, degree_left)
                coefficients = min(config.factor_coefficient, coefficient_left)
                terms, highest = [], 0
                so_far, expanded = expanded.items(), {}
                for _ in range(1 + int(share() * min(config.factor_terms, terms_left))):
                    monomial, term_degree = 0, int(degree_share() * degrees)
                    for _ in range(term_degree):
                        monomial += units[int(random() * choices)]
                    coefficient = 1 + int(share() * coefficients)
                    terms.append((monomial, coefficient))
                    highest = term_degree if term_degree > highest else highest
                    for other, number in so_far:
                        expanded[monomial + other] = expanded.get(monomial + other, 0) + coefficient * number
                terms.sort(key=_MONOMIAL, reverse=True)
                factors.append(tuple(terms))
                degree_left -= highest
                terms_left = config.product_terms // len(expanded)
                coefficient_left = self._largest_product // max(expanded.values())
                if not (degree_left and terms_left and coefficient_left):
                    break
            if terms_left and coefficient_left:
                for monomial, coefficient in expanded.items():
                    total[monomial] = total.get(monomial, 0) + coefficient
                return tuple(sorted(factors, key=lambda _: random()))
        raise self._too_tight()

    def _shares(self, lean: float) -> Callable[[], float]:
        random = self.rng.random
        return (lambda: min(random() ** (1 / (1 + lean)), _BELOW_ONE)) if lean else random

    def _problem(self, products: list[_Product]) -> Expression:
        base, variables = self._base, self.variables
        return Expression(
            tuple([tuple([_factor(terms, base, variables) for terms in product]) for product in products])
        )

    def _too_tight(self) -> SettingsError:
        return SettingsError(f"the limits of {self.config.name} leave too few problems to draw from")


_MONOMIAL = itemgetter(0)


def problems(config: Config, variables: int, split: Split, seed: int, symbolic: bool = False) -> Iterator[Expression]:
    """The endless, reproducible stream of one benchmark cell."""
    sampler = Sampler(config, variables, Random(f"{config.name} {variables} {split} {seed}"), symbolic=symbolic)
    while True:
        yield sampler.draw(split)[0]


@lru_cache(maxsize=16384)
def _factor(terms: _Sum, base: int, variables: int) -> Factor:
    return Factor(tuple([_term(term, base, variables, True) for term in terms]))


@lru_cache(maxsize=16384)
def _term(sketched: tuple[int, int], base: int, variables: int, spelled_out: bool) -> Term:
    """The term that a sketched one stands for. `spelled_out` writes exponent 1, as the paper's problems do."""
    exponents = [sketched[0] // base**place % base for place in reversed(range(variables))]
    monomial = tuple([(f"x{index}", exponent) for index, exponent in enumerate(exponents, 1) if exponent])
    return Term(sketched[1], monomial, monomial if spelled_out and 1 in exponents else ())
