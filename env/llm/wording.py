"""What the English around a formula says about it: that it is the answer, that it is a result, or that it is not."""

import re

from polyagent.env.llm.formulas import Formula

_IS = r"(?: is|'s| (?:should|would|could|must|might) be)"
_HEDGE = rf"(?:or|maybe|perhaps|possibly|actually|rather|alternatively)(?: else| even| it{_IS})?"
_LEAD_INS = [
    r"so|thus|hence|therefore",
    r"get|gives?|obtain|yields|leaves|becomes|equals|results in|meant",
    r"simplif\w+(?: to)?|(?:like|the) terms",
    rf"(?:it|this|expression){_IS}",
    rf"(?:results?|expansion|(?:expanded|simplified|factored) form){_IS}?",
    _HEDGE,
]

# Each of these is matched against the last words of the sentence before a formula.
DECLARES = re.compile(rf"\b(?:answer(?: of)?|correction|correct \w+){_IS}?$")
CONCLUDES = re.compile(rf"\b(?:{'|'.join(_LEAD_INS)})$")
HEDGES = re.compile(rf"\b{_HEDGE}$")
EQUATES = re.compile(r"^(?:is|as|to)$")
TAKES_AS_OPERAND = re.compile(r"\bof$")  # as in "the square root of"
_DENIES = re.compile(r"\b(?:not|cannot|never|\w+n't)(?: be| equal| to)*$")

# These are matched against the prose after a formula.
_CALLS_WRONG = re.compile(
    r"(?:^|(?<!if )\b(?:that|this|it|which|(?<!if the )answer) ?)"
    r"(?:is|'s|was)(?: wrong| incorrect|(?: not|n't) (?:right|correct|the answer))"
)
_RETRACTS = re.compile(r"\b(?:wait|oops|sorry|no)[,.!](?! let)|scratch that|(?:i made a|my) mistake", re.IGNORECASE)
_CONTINUES_CLAUSE = re.compile(r"[ $*]*+(?!(?:for|as|because|since|which|when|after|instead|and|or|in)\b)[A-Za-z]")

_WORD_OR_MARKUP = re.compile(r"<[^<>]{1,40}>|\\[A-Za-z]++|([A-Za-z][A-Za-z']*[A-Za-z])")
_SENTENCE_END = re.compile(r"[.!?]")


def lead_in(formula: Formula) -> str:
    """The words that lead up to the formula in its sentence, after any earlier formula."""
    return words(_SENTENCE_END.split(formula.before[-80:])[-1])


def follows(pattern: re.Pattern[str], formula: Formula) -> bool:
    return bool(pattern.search(lead_in(formula)))


def ends_clause(formula: Formula) -> bool:
    """Whether the formula ends its clause. The 3 of "the answer is 3 terms long" does not."""
    return not _CONTINUES_CLAUSE.match(formula.after)


def is_denied(formula: Formula) -> bool:
    return follows(_DENIES, formula) or bool(_CALLS_WRONG.search(words(formula.after)))


def is_followed_by_retraction(formula: Formula) -> bool:
    return bool(_RETRACTS.search(formula.after))


def words(prose: str) -> str:
    """The prose in lower case, without markup and single letters, so that `B) **Answer:** $` is just `answer`."""
    return " ".join(filter(None, _WORD_OR_MARKUP.findall(prose.replace("’", "'")))).lower()
