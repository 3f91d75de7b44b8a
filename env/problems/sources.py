"""The problems that a model is trained and validated on: the `[problems]` table of a recipe."""

from collections.abc import Iterator, Sequence
from enum import StrEnum
from functools import lru_cache
from itertools import count
from random import Random
from zlib import crc32

from msgspec.structs import replace

from polyagent.env.problems.configs import Config
from polyagent.env.problems.factoring import Tier, drawn_product
from polyagent.env.problems.families import Family, PaperFamily, SyntheticFamily
from polyagent.env.problems.listed import read_listing
from polyagent.env.problems.numbers import Numbers
from polyagent.env.problems.sampler import MAX_VARIABLES, Sampler, Split, problems
from polyagent.env.settings import Settings, SettingsError
from polyagent.env.teacher import expand
from polyagent.verifier.expression import Expression, variables_of
from polyagent.verifier.goals import EXPANDED, FACTORED, Goal, is_end
from polyagent.verifier.printer import show_terms

_ATTEMPTS = 20_000
_TO_FACTOR = "factoring-"


class Source(StrEnum):
    PAPER = "paper"
    EASY = "easy"
    SCHOOL = "school"
    WIDE = "wide"
    FILE = "file"
    NUMBERS = "numbers"
    SCHOOL_FACTORING = "factoring-school"
    HARD_FACTORING = "factoring-hard"
    FILE_FACTORING = "factoring-file"

    @staticmethod
    def of(family: str, goal: Goal) -> Source:
        return Source(_TO_FACTOR * (goal is FACTORED) + family)

    @property
    def goal(self) -> Goal:
        return FACTORED if self.startswith(_TO_FACTOR) else EXPANDED

    @property
    def family(self) -> str:
        return self.removeprefix(_TO_FACTOR)


class Problems(Settings, frozen=True):
    source: Source = Source.WIDE
    configs: tuple[Config, ...] = ()  # for the paper's sampler; one that is listed twice is drawn twice as often
    file: str = ""  # the path of the user's own problems
    variables: int = 2
    leans: tuple[float, ...] = (0.0,)  # each problem takes one of these; see Sampler
    degree_lean: float = 0.0
    separated_share: float = 0.0  # the share of problems in which each product uses only one of the variables
    choose_share: float = 0.1  # Choose calls are many and easy, so only this share is kept
    thinned: bool = True  # easy and repeated examples are mostly left out
    numbers: Numbers = Numbers()

    def __post_init__(self) -> None:
        if (self.source is Source.PAPER) != bool(self.configs):
            raise SettingsError('source = "paper" and a list of configs go together')
        if (self.source.family == Source.FILE) != bool(self.file):
            raise SettingsError('source = "file" or "factoring-file" and the key file go together')
        if not 1 <= self.variables <= MAX_VARIABLES:
            raise SettingsError(f"variables must be from 1 to {MAX_VARIABLES}")
        if not self.leans or min(*self.leans, self.degree_lean) < 0 or not 0 < self.choose_share <= 1:
            raise SettingsError("leans and degree_lean must be from 0 up, and choose_share above 0 and at most 1")
        if not 0 <= self.separated_share <= 1:
            raise SettingsError("separated_share must be from 0 to 1")

    def of_families(self, families: Sequence[Family], file: str | None) -> Problems:
        """These settings, with other problems. `file` is the path of a family that the user listed."""
        configs = tuple([family.config for family in families if isinstance(family, PaperFamily)])
        if len(configs) == len(families):
            return replace(self, source=Source.PAPER, configs=configs, file="")
        if len(families) > 1:
            raise SettingsError("a run takes one family of problems, or several of the paper's configurations")
        source = Source.of(Source.FILE if file else families[0].name, families[0].goal)
        return replace(self, source=source, configs=(), file=file or "")

    def for_training(self, rng: Random, symbolic: bool = False, with_answer: bool = True) -> Expression:
        """Draw one training problem.

        With `with_answer`, a problem to factor comes as the product that it was made from.
        """
        if self.source is not Source.PAPER:
            return self._unconfigured(Split.TRAIN, rng, with_answer)
        for _ in range(_ATTEMPTS):
            config, lean = rng.choice(self.configs), rng.choice(self.leans)
            separated = self.separated_share > 0 and rng.random() < self.separated_share
            sampler = Sampler(config, self.variables, rng, lean, self.degree_lean, symbolic, separated)
            problem, endpoint = sampler.draw(Split.TRAIN)
            # A problem that happens to use fewer variables is skipped, so that the benchmarks with fewer variables stay
            # out of distribution.
            if sum(name.startswith("x") for name in variables_of(endpoint)) == self.variables:
                return problem
        raise SettingsError(f"the limits of {config.name} leave no problem with all {self.variables} variables")

    def for_validation(self, symbolic: bool = False, with_answer: bool = True) -> list[Iterator[Expression]]:
        """A stream for each configuration, the same in every run. Only that of a file ends."""
        if self.file:
            return [iter(_split_file(self.file, self.source.goal)[1])]
        if self.source is not Source.PAPER:
            rng = Random("validation")
            return [(self._unconfigured(Split.VALIDATION, rng, with_answer) for _ in count())]
        return [problems(c, self.variables, Split.VALIDATION, 0, symbolic) for c in dict.fromkeys(self.configs)]

    def _unconfigured(self, split: Split, rng: Random, with_answer: bool = True) -> Expression:
        if self.file:
            return rng.choice(_split_file(self.file, self.source.goal)[0])
        if self.source is Source.NUMBERS:
            return self.numbers.draw(split, rng)
        if self.source.goal is FACTORED and with_answer:
            return drawn_product(Tier(self.source.family), split, rng)
        return next(SyntheticFamily(self.source.family, self.source.goal).draws(split, rng))


@lru_cache(maxsize=1)
def _split_file(path: str, goal: Goal) -> tuple[list[Expression], list[Expression]]:
    """The problems to train on, and about one in sixteen that are held out for validation."""
    training: list[Expression] = []
    held_out: list[Expression] = []
    for problem in read_listing(path, goal):
        # This is not the hash of the families' splits, since a file from `generate` lies wholly in one of those.
        is_held_out = crc32(show_terms(expand(problem)).encode()) % 16 == 0 and not is_end(problem, goal)
        (held_out if is_held_out else training).append(problem)
    return (training, list(dict.fromkeys(held_out))) if training else (held_out, [])
