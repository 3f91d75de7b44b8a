"""The problems of a file as people save it: one a line, among blank lines, comments and exercise labels."""

import re
from collections import defaultdict
from itertools import pairwise
from typing import NamedTuple

_LABEL = re.compile(r"(?P<bracket>\()?(?P<mark>[0-9]{1,9}|[a-z])(?P<close>\)|(?(bracket)\)|\.(?![0-9])))(?P<space>\s*)")
_DECIMAL = re.compile(r"[0-9]+\.[0-9]")
_OPERATOR = re.compile(r"[*/^·×]|\+[\s(]|$")
_LONE_LABEL = re.compile(r"\((?:[0-9]+|[a-h])\)\s++[^-−–]")  # of the one exercise in a file
_DOUBT = "the line may start with an exercise label or with a factor: remove the label, or write the factor with *"


class Line(NamedTuple):
    number: int
    text: str
    trouble: str = ""  # why it cannot be read, if that shows only beside the other lines
    labelled: bool = False


def problem_lines(text: str, of_derivations: bool = False) -> list[Line]:
    stripped = (line.partition("#")[0].strip() for line in text.replace("\r\n", "\n").replace("\r", "\n").split("\n"))
    lines = [Line(number, line) for number, line in enumerate(stripped, 1) if line]
    series: dict[tuple[bool, bool], dict[int, re.Match[str]]] = defaultdict(dict)
    for index, line in enumerate(lines):
        if (label := _LABEL.match(line.text)) and not (of_derivations and _is_maths(label, lines, index)):
            series[label["mark"].isalpha(), bool(label["bracket"] and not label["space"])][index] = label
    if not series:
        return lines
    # Among labels such as `3.x`, the line `2.5x` may be one more.
    if any(label["close"] == "." and not label["space"] for label in series[False, False].values()):
        lines = [line._replace(trouble=_DOUBT) if _DECIMAL.match(line.text) else line for line in lines]
    for labels in series.values():
        for (index, label), is_label in zip(labels.items(), _verdicts(list(labels.values()), len(lines)), strict=True):
            if is_label is None or (of_derivations and not is_label and _LONE_LABEL.match(label.string)):
                lines[index] = lines[index]._replace(trouble=_DOUBT)
            elif is_label:
                lines[index] = lines[index]._replace(text=lines[index].text[label.end() :], labelled=True)
    return lines


def _is_maths(label: re.Match[str], lines: list[Line], index: int) -> bool:
    """In working, `(1) + (1) + x` may well be followed by `(2) + x`, and a label is never the same twice running."""
    neighbours = (*lines[max(0, index - 1) : index], *lines[index + 1 : index + 2])
    repeated = any(other.text.lstrip("= ").startswith(label[0]) for other in neighbours)
    return bool(label["bracket"] and (repeated or _OPERATOR.match(label.string, label.end())))


def _verdicts(labels: list[re.Match[str]], line_count: int) -> list[bool | None]:
    """Whether each of a series is a label: True, False for a factor, or None when it could be either."""
    numbers = [int(label["mark"]) if label["mark"].isdigit() else ord(label["mark"]) - ord("a") + 1 for label in labels]
    several = len(set(numbers)) > 1
    rising = several and all(b > a or b == 1 for a, b in pairwise(numbers))
    counting = several and all(b in (a + 1, 1) for a, b in pairwise(numbers))

    def verdict(label: re.Match[str]) -> bool | None:
        if not label["bracket"]:
            return label["close"] == ")" or rising or numbers == [1] or None
        if not label["space"]:
            return None if counting and numbers[0] == 1 else False
        if counting:
            return True
        if len(labels) == 1 and label["mark"] == "1":
            # As a factor it would change nothing, but before a sign it may be a term.
            return None if re.match(r"[^\w(\[{\\$.]", label.string[label.end() :]) else True
        return None if rising or 2 * len(labels) > line_count else False

    return [verdict(label) for label in labels]
