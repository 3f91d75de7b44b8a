"""What every certificate is made from."""

from typing import NamedTuple

from polyagent.verifier.expression import Expression


class Link(NamedTuple):
    reason: str  # the rule, and whether it was a fallback
    state: Expression


class Chain(NamedTuple):
    start: Expression
    links: list[Link]

    @property
    def end(self) -> Expression:
        return self.links[-1].state if self.links else self.start


class Claim(NamedTuple):
    chains: list[Chain]  # two for an identity
    variables: tuple[str, ...]
    remark: str = ""  # why the chains fall short of a proof
    number: int = 0  # tells the claims of one file apart

    def joined(self) -> list[Chain]:
        """A true identity as one chain: down its left side, and back up its right."""
        if len(self.chains) == 1 or self.remark:
            return self.chains
        left, right = self.chains
        states = [right.start, *(link.state for link in right.links)]
        back = [Link(f"{link.reason}, backwards", state) for link, state in zip(right.links, states, strict=False)]
        return [Chain(left.start, left.links + back[::-1])]
