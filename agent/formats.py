"""What a proof format is. Training, evaluation, search and loading know formats only through these protocols."""

from collections.abc import Iterator, Sequence
from enum import StrEnum
from random import Random
from typing import NamedTuple, Protocol, runtime_checkable

from polyagent.agent.model.tokens import Decode, Example, Tokens
from polyagent.agent.policy import Policy
from polyagent.agent.referee import Referee
from polyagent.verifier.expression import Expression
from polyagent.verifier.order import Style


class Arithmetic(StrEnum):
    """Who works out the coefficients."""

    CALCULATOR = "calculator"
    OWN = "own"


class Lessons(Protocol):
    """The part of a format that training needs."""

    @property
    def vocabulary(self) -> int:
        """The number of different tokens."""

    @property
    def symbolic(self) -> bool:
        """Whether its problems have names for coefficients."""

    def examples(self, problem: Expression, thinning: Random | None = None) -> Iterator[Example]:
        """The training examples from the problem's proof. With `thinning`, most of the easy ones are left out."""

    def longest_output(self, source: Tokens) -> int:
        """An upper bound on the length of the right output, so that decoding can stop an output that never ends."""


class Format(Lessons, Protocol):
    @property
    def name(self) -> str | None:
        """The name of the layout, if it is one of the paper's. Our own worked steps have none."""

    @property
    def arithmetic(self) -> Arithmetic: ...

    @property
    def takes_steps(self) -> bool:
        """False if the network jumps straight to the answer, so that there is no proof to search for."""

    @property
    def referee(self) -> Referee:
        """The judge of what `policy` writes."""

    def policy(self, decode: Decode) -> Policy:
        """The network alone, with no help from the kernel."""

    def search_policy(self, decode: Decode, style: Style) -> Policy:
        """The network for a proof search: it proposes steps, and with a beam it may consult the kernel.

        Only worked steps have a style.
        """


class Finding(NamedTuple):
    """An output of the network's own that the kernel accepted."""

    example: Example
    was_hard: bool  # greedy decoding had got it wrong


@runtime_checkable
class Explorable(Format, Protocol):
    """A format that can be learnt from the verifier alone."""

    def explore(self, problems: Sequence[Expression], decode: Decode) -> list[Finding]:
        """Search for proofs of these problems with no teacher, and return the outputs that the kernel accepted."""
