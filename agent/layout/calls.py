"""The four questions that the network answers. Each is small, whatever the size of the state."""

from typing import NamedTuple

from polyagent.verifier.expression import Expression, Terms
from polyagent.verifier.steps import Rule


class Choose(NamedTuple):
    """Which rule, and where in this sum? Answered with a Choice."""

    scope: Expression


class Choice(NamedTuple):
    rule: Rule | None  # None opens the nested bracket there
    product: int
    factor: int


class Halve(NamedTuple):
    """How does this power split into squares? Answered with its half and whether it is odd."""

    power: int


class Distribute(NamedTuple):
    """Every pairwise product. Answered with Terms."""

    left: Terms
    right: Terms
    partial: bool = False  # one of several calls that make up a step


class Collect(NamedTuple):
    """Like terms gathered, in order. Answered with Terms."""

    terms: Terms
    partial: bool = False


Call = Choose | Halve | Distribute | Collect
Answer = Choice | tuple[int, bool] | Terms


class OutOfRange(Exception):
    """The site is past the policy's stated limits."""


class Malformed(Exception):
    """The network's output does not spell a step."""
