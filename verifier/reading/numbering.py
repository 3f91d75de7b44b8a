"""Exercise labels. One that could also be a factor, such as (b), is known by its place in a sequence."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

LABEL_DOUBT = "the line may start with an exercise label or with a factor: remove the label, or write the factor with *"

_UNITS = ["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"]
_ROMANS = [tens + units for tens in ("", "x", "xx", "xxx") for units in _UNITS]
_ROMAN = "(?ai:(?=[ivx])x{0,3}(?:ix|iv|v?i{0,3}))"
_AN_OPERAND_FOLLOWS = r"(?=[\w(\[{\\$]|[-−–]\S)"
_COLUMN = r"(?: *\t|;|,(?![0-9]))(?!\s*+[=+*/^])"


class Family(NamedTuple):
    """One way of counting, such as numbers or letters. A label may have a part from each, as 1. (a) (i) has."""

    pattern: re.Pattern[str]
    ordinal: Callable[[str], int]


def _family(prefix: str, mark: str, point: str, ordinal: Callable[[str], int]) -> Family:
    close = rf"(?(bracket)[)\]）]|(?:\.?\)|:(?=\s)|{point}|{_COLUMN}))"
    space = rf"(?P<space>\s++|(?=\({_ROMAN}\)\s))?"  # The (b) of (b)(i) needs no space of its own.
    return Family(re.compile(rf"{prefix}(?P<bracket>[(\[（])?(?P<mark>{mark})(?P<close>{close}){space}"), ordinal)


_HEADING = re.compile(
    r"(?:(?i:question|exercise|problem|task|part|qn|ex|no)\.? ?[0-9]++(?:\.[0-9]++)*+[a-h]?(?:[.:)]|(?=\s|$))"
    rf"|[Qq]\.? ?[0-9]++[a-h]?(?:[.:)](?![0-9])|$|(?=\s++{_AN_OPERAND_FOLLOWS}|\([a-h]\)\s))"
    r"|[0-9]++(?:\.[0-9]++){2,}+\.?(?=\s)|[①-⒛ⓐ-ⓩ]|\\item(?:\[[^\]]*+\]|(?![A-Za-z])))\s*+"
)
_PART_OF_A_NUMBER = r"(?:[0-9]{1,4}(?=[a-h][.):\t]|[iv]+\)| ?\((?:[a-h]|[iv]+)\)(?! *[-+*/^] )) ?)?"
FAMILIES = (
    _family(r"(?:[0-9]{1,4}\.(?=[0-9]+(?:[):\t]|\.(?![0-9]))))?", "[0-9]{1,9}", r"\.(?![0-9])", int),
    _family(_PART_OF_A_NUMBER, "[A-Za-z]", r"\.(?=[\s(])", lambda mark: ord(mark.lower()) - ord("a") + 1),
    _family(_PART_OF_A_NUMBER, _ROMAN, r"\.(?=[\s(])", lambda mark: _ROMANS.index(mark.lower())),
)
# Every label starts like this, and most maths does not.
MAY_BE_A_LABEL = re.compile(r"[(\[（]?\w++(?:[)\]）](?![*^])|[.:;,\t(]|[-–][ (]| ++(?![+*])|$)|[①-ⓩ]|\\item")
# Outside a sequence, nothing says whether this is a label.
LONE_LABEL = re.compile(
    rf"\s*+(?:(?:[0-9]{{1,4}} ?)?[(\[](?P<mark>[a-hA-H]|(?![xX][)\]]){_ROMAN})[)\]](?:\({_ROMAN}\))?\s++"
    rf"|(?P<name>Q[0-9]+)\s++|\((?P<roman>i[iv]|iii|vi{{1,3}}|ix)\)){_AN_OPERAND_FOLLOWS}"
)
_LONE_NUMBER = re.compile(r"\([0-9]+\)\s++[^-−–]")
_UNPUNCTUATED = re.compile(
    r"(?:(?P<bracket>\((?=[0-9]+[.a-h]))?(?:(?:[0-9]+\.|[A-Z])?(?P<number>[0-9]{1,4})|[0-9]*(?P<letter>[a-h]))"
    rf"(?(bracket)\))|(?P<roman>(?![xX] ){_ROMAN}))"
    rf"(?:(?: ++(?P<dash>[-–] )?|[-–] ++){_AN_OPERAND_FOLLOWS}|(?<=Q[0-9])\(|(?P<minus>[-–])\()"
)
_DECIMAL = re.compile(r"[0-9]+\.[0-9]")
_OPERATOR = re.compile(r"[*/^·×]|\+[\s(]|$")


def labels_in(texts: list[str], family: Family, of_derivations: bool) -> Iterator[tuple[int, str | None]]:
    """The place of each line that has a label, with the rest of the line, or with None if it may be a factor."""
    if family is FAMILIES[0]:
        yield from ((place, text[m.end() :]) for place, text in enumerate(texts) if (m := _HEADING.match(text)))
    found = {place: label for place, text in enumerate(texts) if (label := family.pattern.match(text))}
    if not found:
        return
    marks = {label["mark"].lower() for label in found.values()}
    series: dict[bool, dict[int, re.Match[str]]] = defaultdict(dict)
    for place, label in found.items():
        mark = label["mark"].lower()
        is_roman = family is FAMILIES[1] and mark in "ivx" and chr(ord(mark) - 1) not in marks
        if not (is_roman or (of_derivations and _is_maths(label, texts, place))):
            series[bool(label["bracket"] and label["space"] is None)][place] = label
    # Among labels such as `3.x`, the line `2.5x` may be one more.
    if any(
        label["close"] == "." and label.string[label.end("close") :][:1].strip() for label in series[False].values()
    ):
        yield from ((place, None) for place, text in enumerate(texts) if _DECIMAL.match(text))
    for labels in series.values():
        verdicts = _verdicts(list(labels.values()), family, texts)
        for (place, label), is_label in zip(labels.items(), verdicts, strict=True):
            if is_label:
                yield place, label.string[label.end() :]
            elif is_label is None or (of_derivations and _stands_like_a_label(label.string)):
                yield place, None


def bare_label(label: str) -> str:
    """The label without the LaTeX command for an item, and without the comma that ends a column."""
    return re.sub(r"\\item(?:\[([^\]]*+)\])?", r"\1", label).strip(" ,;")


def unpunctuated_labels(texts: list[str]) -> list[int]:
    """The places of lines that start 1, 2, 3 or a, b, c and a space. These are never dropped, only doubted."""
    found = {place: label for place, text in enumerate(texts) if (label := _UNPUNCTUATED.match(text))}
    marks = (label.group("number", "letter", "roman") for label in found.values())
    numbers = [family.ordinal(mark) for three in marks for family, mark in zip(FAMILIES, three, strict=True) if mark]
    if not _are_counting(numbers):
        return []
    is_short = len(numbers) < 3
    return (
        []
        if is_short and (numbers[0] > 1 or any(label["dash"] or label["minus"] for label in found.values()))
        else list(found)
    )


def _stands_like_a_label(text: str) -> bool:
    return bool(LONE_LABEL.match(text) or _LONE_NUMBER.match(text))


def _is_maths(label: re.Match[str], texts: list[str], place: int) -> bool:
    """Whether what looks like a label in working is part of the maths.

    The line `(1) + (1) + x` may well be followed by `(2) + x`, and a real label is never the same on two lines running.
    """
    if not label["bracket"]:
        return False
    neighbours = (*texts[max(0, place - 1) : place], *texts[place + 1 : place + 2])
    repeated = any(other.lstrip("= ").startswith(label[0]) for other in neighbours)
    return repeated or bool(_OPERATOR.match(label.string, label.end()))


def _are_counting(numbers: list[int]) -> bool:
    return len(set(numbers)) > 1 and all(b in (a + 1, 1) for a, b in pairwise(numbers))


def _verdicts(labels: list[re.Match[str]], family: Family, texts: list[str]) -> list[bool | None]:
    """Whether each of a series is a label: True, False for a factor, or None when it could be either."""
    numbers = [family.ordinal(label["mark"]) for label in labels]
    rising = len(set(numbers)) > 1 and all(b >= a or b == 1 for a, b in pairwise(numbers))
    counting, are_all_first = _are_counting(numbers), set(numbers) == {1}

    def verdict(label: re.Match[str]) -> bool | None:
        if label["close"] == "." and label.end() == len(label.string):
            return counting or label.string == texts[0]  # or it is a number at the end of a sentence
        if not label["bracket"]:
            return label["close"][-1] in "):" or rising or are_all_first or None
        if label["space"] is None:
            return None if counting and numbers[0] == 1 else False
        if counting:
            return True
        if len(labels) == 1 and label["mark"] == "1":
            # As a factor it would change nothing, but before a sign it may be a term.
            return None if re.match(r"[^\w(\[{\\$.]", label.string[label.end() :]) else True
        return None if rising or 2 * len(labels) > len(texts) else False

    return [verdict(label) for label in labels]
