"""The words for steps: a rule, a site, a replacement, and the refusal of one."""

from enum import StrEnum
from typing import NamedTuple

from polyagent.verifier.expression import Expression

# Product and factor numbers, from 0, in pairs. Earlier pairs open nested brackets; the last is where the site starts.
Site = tuple[int, ...]


class Rule(StrEnum):
    FAC = "FacStep"
    MUL = "MulStep"
    SUM = "SumStep"
    SPLIT = "SplitStep"


class Granularity(StrEnum):
    WORKED = "worked"
    FINE = "fine"
    COARSE = "coarse"


# As with stages, members are looked up once.
FAC, MUL, SUM, SPLIT = Rule
WORKED, FINE, COARSE = Granularity


class Step(NamedTuple):
    rule: Rule
    site: Site
    after: Expression  # the replacement for the site
    summands: int = 2  # how many neighbouring products a worked SumStep adds; no other step reads this


class Refusal(Exception):
    """Why a proposed step is not a step. `check` is "site", "size", "form" or "value"."""

    def __init__(self, check: str, reason: str) -> None:
        super().__init__(check, reason)
        self.check, self.reason = check, reason

    def __str__(self) -> str:
        return f"{self.check}: {self.reason}"
