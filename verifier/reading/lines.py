"""The problems of a file as people save it: one a line, among blank lines, comments and exercise labels."""

import re
from itertools import pairwise
from typing import NamedTuple

_LABEL = re.compile(r"([0-9]{1,9})(?:\.(?![0-9])|\))\s*|\(([0-9]{1,9})\)\s+")


class Line(NamedTuple):
    number: int
    text: str
    trouble: str = ""  # why it cannot be read, if that shows only beside the other lines


def problem_lines(text: str) -> list[Line]:
    stripped = (line.partition("#")[0].strip() for line in re.split(r"\r\n?|\n", text))
    lines = [Line(number, line) for number, line in enumerate(stripped, 1) if line]
    labels = {line.number: label for line in lines if (label := _LABEL.match(line.text))}
    bracketed = {number for number, label in labels.items() if label[2]}
    if 2 * len(bracketed) <= len(lines) and len(bracketed) == len(labels):
        return lines  # a few lines that start with a factor such as (3)
    numbers = [int(label[1] or label[2]) for label in labels.values()]
    in_sequence = all(b in (a + 1, 1) for a, b in pairwise(numbers)) and (len(numbers) > 1 or numbers == [1])
    if in_sequence:
        return [Line(n, line[labels[n].end() :] if n in labels else line) for n, line, _ in lines]
    trouble = "the line starts with what may be a label, but the labels are not in sequence: remove it, or add *"
    return [Line(n, line, trouble if n in labels else "") for n, line, _ in lines]
