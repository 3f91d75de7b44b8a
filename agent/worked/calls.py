"""The four questions that the network answers. Each is small, whatever the size of the state."""

from typing import NamedTuple

from polyagent.verifier.expression import Expression, Terms
from polyagent.verifier.steps import Rule, Site


class Choose(NamedTuple):
    """Which rule, and where in this sum? Answered with a Choice."""

    scope: Expression


class Choice(NamedTuple):
    rule: Rule | None  # None opens the nested bracket there
    product: int
    factor: int

    @staticmethod
    def of(rule: Rule, site: Site) -> Choice:
        """The first choice on the way to a site."""
        return Choice(rule if len(site) == 2 else None, *site[:2])


class Halve(NamedTuple):
    """How does this power split into squares? Answered with its half and whether it is odd."""

    power: int


class Distribute(NamedTuple):
    """What is the product of each term of one list with each term of another? Answered with Terms."""

    left: Terms
    right: Terms


class Collect(NamedTuple):
    """What are these terms when like ones are gathered and all are put in order? Answered with Terms."""

    terms: Terms


Call = Choose | Halve | Distribute | Collect
Answer = Choice | tuple[int, bool] | Terms
