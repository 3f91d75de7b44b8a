"""A problem in decimals is shown to people in decimals. The kernel and other programs keep to fractions."""

import re
from collections.abc import Callable
from decimal import Context, Decimal

from polyagent.verifier.printer import FRACTION

MOST_PLACES = 100

Write = Callable[[str], str]  # from printed text to the same text with its numbers as the reader expects them


def writer_for(problem: str) -> Write:
    return in_decimals if re.search(r"\.[0-9]", problem) else str


def in_decimals(printed: str) -> str:
    """The text with its fractions as decimals. A fraction such as 1/3, whose decimal has no end, stays as it is."""
    return FRACTION.sub(_decimal, printed)


def _decimal(fraction: re.Match[str]) -> str:
    top, bottom = fraction.groups()
    if len(bottom) > MOST_PLACES + 1 or not int(bottom) or 10**MOST_PLACES % int(bottom):
        return fraction[0]
    return format(Context(prec=len(top) + MOST_PLACES).divide(Decimal(top), Decimal(bottom)), "f")
