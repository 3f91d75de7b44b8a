"""What people write around the maths on a line of working: lead-ins, reasons, equation numbers and units."""

import re

from polyagent.verifier.reading.names import GREEK_NAMES
from polyagent.verifier.reading.spellings import WIDE_GAP

HEADER = re.compile(
    r"(?i)(?:[a-z']++ )?(?:name|student|pupil|class|date|period|teacher|form|group|id|course|subject|homework|title)"
    r" ?(?::|[-–—] [a-z]{2})"
)
_TITLE = re.compile(
    r"(?!(?i:add|subtract|multiply|divide|double|twice|hal[fv]e?|square|cube|find|calculate)\b)"  # These set a problem.
    r"(?:(?:[^\W\d_]{2,}+|[A-Z]|[0-9]++(?:[A-Z]|st|nd|rd|th)?)(?:[ .,:'’]++|$))++"
)
_TITLE_WORD = re.compile(r"\b(?:HW|[A-Z][aeiou][a-z]|[^\W\d_]{4,})\b")
MARKS = r"[(\[][0-9]++ ?(?i:marks?|mks?|points?|pts?)[)\]]"
# Words before a colon lead into working only if one of them starts like this. After "Score:" comes something else.
_STEMS = (
    "ans|so|result|final|step|problem|question|given|work|express|expan|simplif|factor|distribut|collect|combin"
    "|multipl|foil|then|thus|hence|therefore|get"
)
_LEAD_IN = re.compile(
    rf"(?:\*\*)?(?=[A-Za-z ,]{{0,60}}?\b(?i:{_STEMS}))[A-Za-z ,]{{2,80}}+[0-9]{{0,3}}(?:\*\*)?:(?!=)(?:\*\*)?"
    r"|(?i:so|ans)(?:[.,]|(?= *+=| ++(?![-−–]\s|[+*/^])))"
    r"|(?:(?i:(?:(?:the|final) ){0,2}(?:answer|result|solution)(?: is)?|thus|hence|then|therefore|finally|equals"
    r"|(?:we|which|this) (?:get|have|gives|equals|is)|i\.e|step [0-9]+"
    r"|(?:expand|simplify|factor|factori[sz]e)(?: and simplify)?))(?:[.,)]|(?= *+=| ++(?![-−–]\s|[+*/^])|$))"
    r"|[=-]{1,2}>|[→⇒⟹⇔⟺∴]|\\(?:implies|iff|therefore|to|(?:Long)?(?:[Ll]eft)?[Rr]ightarrow)(?![A-Za-z])"
)
_GAP = r"(?:\s|\\[ ,;]|\\q?quad|\\hfill)"
_NUMBER = r"(?:[0-9]+(?:\.[0-9]+)*[a-z]?|[ivx]{2,4}|i|\*+)"
_ENDING = re.compile(
    rf"(?:^|(?<=[\w)\]}}.,;]))(?:{_GAP}*+(?:[∎□■✓✔]|\\(?:qed|qedhere|blacksquare|square|Box|checkmark)|(?://|<-+ |←).*)"
    rf"|(?:^|{_GAP}++)\(?(?i:q\.?e\.?d|as required|ans(?:wer)?)\.?\)?|(?:^| *+= *+)[LR]\.?H\.?S"
    rf"|(?<!cdot)(?<!times)(?<!div){_GAP}++(?:\(1\)|{MARKS})"  # As a factor, (1) would change nothing.
    rf"|(?:(?={_GAP}{{0,2}}{WIDE_GAP})| *+(?:\.{{2,}}|-{{3,}}|…+|\\[lc]?dots)){_GAP}*+[(\[]{_NUMBER}[)\]]"
    rf"|{_GAP}*+\((?i:eqn?|equation)\.? ?{_NUMBER}\)"
    rf"|(?:^|{_GAP}++)[(\[](?P<reason>[A-Za-z]{{2,}}+(?:[ ,:](?:[^()]|\([^()]*+\))*)?)[)\]]"
    rf"|(?={_GAP}{{0,2}}{WIDE_GAP}){_GAP}*+(?P<column>[A-Za-z]{{2}}[A-Za-z ,']*+))[.,]?$"
)
_LONGEST_ENDING, _LONGEST_UNIT = 200, 40  # characters
_WORD = re.compile(r"(?<![\\A-Za-z])(?:[A-Za-z]{4,}|[A-Z]{3}|add|ans)(?![A-Za-z])")
_MATHS_WORDS = GREEK_NAMES | {"sqrt", "cbrt", "squared", "cubed", "times", "plus", "minus"}
_UNIT = re.compile(
    rf"(?:(?<=[\w)\]}}]){_GAP}++|(?<=[0-9)}}])(?=[a-z]{{2}}|\\))(?:\\(?:mathrm|text)\{{ ?)?(?:(?:sq\.?|square|cubic) )?"
    r"(?P<unit>[ckm]?m|[km]?g|[shLNJ]|mph|ft|in|yd|ml|(?:unit|met(?:re|er)|dollar|degree)s?|feet|inches)(?:/[sh])?"
    r"\}?(?:[²³23]|\^[23]|\^\{[23]\})?\}?\.?$"
)


def without_remarks(text: str, declared: frozenset[str]) -> str:
    start, end = 0, len(text)
    while (lead_in := _LEAD_IN.match(text, start)) and lead_in[0] not in declared:
        start = lead_in.end()
        while text[start : start + 1].isspace():
            start += 1
    ending_starts = max(start, end - _LONGEST_ENDING)
    text, ending_starts = text[start:], ending_starts - start
    while (ending := _ENDING.search(text, ending_starts)) and _is_remark(
        ending["reason"] or ending["column"], declared
    ):
        text = text[: ending.start()].rstrip().removesuffix(",").removesuffix(";")
    return text


def is_title(text: str, declared: frozenset[str]) -> bool:
    """Whether a line is only words and numbers, as `Sam Jones` and `Homework 3` are."""
    words = _TITLE_WORD.findall(text) if _TITLE.fullmatch(text) and not text.islower() else []
    return bool(words) and declared.isdisjoint(words) and _MATHS_WORDS.isdisjoint(words)


def _is_remark(words: str | None, declared: frozenset[str]) -> bool:
    """Whether these letters are words and not maths.

    The letters of a product such as abcd are in alphabetical order, and those of a word hardly ever are.
    """
    if words is None:
        return True
    found = _WORD.findall(words)
    is_maths = found and (found[0] in declared or found[0] in _MATHS_WORDS)
    return not is_maths and any(list(word) != sorted(set(word)) for word in found)


def may_end_in_a_unit(side: str) -> bool:
    """A quick test for a possible unit, which ends with a space and a letter, or with two letters."""
    ending = side.rstrip("^{}23²³.")[-3:]
    return ending[-1:].isalpha() and ending[-2:-1] not in "*0123456789" and ending[:-1] not in ("+ ", "- ")


def split_unit(side: str) -> tuple[str, str]:
    """The side without what may be a unit at its end, and the letters of that unit."""
    unit = _UNIT.search(side, max(0, len(side) - _LONGEST_UNIT))
    return (side[: unit.start()], unit["unit"]) if unit else (side, "")
