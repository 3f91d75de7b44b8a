"""The ways in which people say that a polynomial does not factor."""

import re

PRIME = "prime"

# It must end its clause, unlike the "prime" of "prime factors" and the "cannot be factored" before "further".
_WORDS = (
    r"\b(?:(?:an? )?(?:prime|irreducible|(?:not |non-?|un)factori?[sz]?able)(?: polynomial| trinomial)?"
    r"|(?:cannot|can['’]t|can not) be factor(?:ed|i[sz]ed)|(?:does not|doesn['’]t) factor(?:i[sz]e)?)"
    r"(?: over (?:the )?(?:rationals|rational numbers|integers))?(?=[ \t]*+(?:[.,;:!)}*$<\r\n]|\Z))"
)
_IN_PROSE = re.compile(_WORDS, re.IGNORECASE)
_AFTER_A_SUBJECT = re.compile(
    rf"(?<=[\w)\]}}$] )(?<!\bis )(?<!\bso )(?<!thus )(?<!hence )(?<!therefore )(?=can|does){_WORDS}", re.IGNORECASE
)
_SUBJECT = r"\b(?:it|this|the (?:polynomial|trinomial|expression))"
_IN_WORKING = re.compile(
    rf"(?:= ?)?(?:{_SUBJECT} )?(?:(?:\bis|\bit['’]s) )?(?:(?:\(|\\text\{{ ?){_WORDS}\.?[)}}]|{_WORDS})[.!]?",
    re.IGNORECASE,
)


def with_one_word_for_prime(prose: str) -> str:
    """The prose with each way of saying "prime" replaced by that one word.

    A verb is replaced by "is prime", or `x^2+4 cannot be factored` would run together into one formula.
    """
    return _IN_PROSE.sub(PRIME, _AFTER_A_SUBJECT.sub(f"is {PRIME}", prose))


def with_prime_as_a_side(working: str) -> str:
    """Rewrite the working so that `x^2+1 is prime` and a line `Not factorable.` both read as a last step, `= prime`."""
    return _IN_WORKING.sub(f"= {PRIME}", working)
