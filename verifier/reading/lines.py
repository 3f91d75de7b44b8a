"""The problems of a file as people save it: one a line, among blank lines, comments, bullets and exercise labels."""

import re
from typing import NamedTuple

from polyagent.verifier.reading.numbering import FAMILIES, LABEL_DOUBT, MAY_BE_A_LABEL, labels_in, unpunctuated_labels
from polyagent.verifier.reading.statements import is_statement

BULLET_DOUBT = "the start of these lines has two readings: remove bullets, or write a minus with no space after it"
_HEADING_DOUBT = "this line has two readings: put # before a heading, or write a product with *"
_MAY_BE_A_HEADING = re.compile(r"(?=.*[A-Z])[A-Za-z0-9 ]++")
DASH = re.compile(r"[-–—o]\s")  # Word's hollow bullet is the letter o.
_QUOTED_CELL = re.compile(r'[,;]?["“]([^"“”]*+)["”][,;]?')
_BULLET = re.compile(r"[•◦▪■●○‣➢\uf0a7\uf0b7]\s*+(?=\S)|[*·∙]\s++|[-–—+o]\t\s*+")
_OPENING_VARIABLE = re.compile(r"[A-Za-z] *+(?:,|\\[gln][eqt])")
_ONLY_LAYOUT = re.compile(r"```\w*|\$\$|\\[][]|\\(?:begin|end)\{[A-Za-z]+\*?\}")


class Line(NamedTuple):
    number: int
    text: str
    trouble: str = ""  # why it cannot be read, if that shows only beside the other lines
    label: str = ""  # the exercise's, as it was written


def problem_lines(text: str, of_derivations: bool = False) -> list[Line]:
    lines = [Line(number, content) for number, line in enumerate(text.splitlines(), 1) if (content := _content(line))]
    if not of_derivations:
        lines = _doubting_dashes([line for line in lines if not _ONLY_LAYOUT.fullmatch(line.text)])
    if any(MAY_BE_A_LABEL.match(line.text) for line in lines):
        lines = _without_labels(lines, of_derivations)
    return lines if of_derivations else list(map(_doubting_a_heading, lines))


def _doubting_a_heading(line: Line) -> Line:
    """Mark a line such as `Qs` or `9B` as a possible heading, since there is nothing in it to prove."""
    return line._replace(trouble=line.trouble or _HEADING_DOUBT) if _MAY_BE_A_HEADING.fullmatch(line.text) else line


def _without_labels(lines: list[Line], of_derivations: bool) -> list[Line]:
    for family in FAMILIES:
        for place, rest in labels_in(list(map(_may_have_a_label, lines)), family, of_derivations):
            line = lines[place]
            lines[place] = line._replace(trouble=LABEL_DOUBT) if rest is None else _labelled(line, rest)
    for place in unpunctuated_labels(list(map(_may_have_a_label, lines))):
        lines[place] = lines[place]._replace(trouble=LABEL_DOUBT)
    # A label that has a line to itself belongs to the next line.
    for place, line in enumerate(lines[:-1]):
        if not line.text:
            lines[place + 1] = lines[place + 1]._replace(label=f"{line.label} {lines[place + 1].label}".strip())
    return [line for line in lines if line.text]


def _labelled(line: Line, rest: str) -> Line:
    """The line with one more part of its label taken off. A label such as 1. (a) comes off in parts."""
    part = line.text.removesuffix(rest).strip()
    return Line(line.number, rest, "", f"{line.label} {part}".strip())


def _may_have_a_label(line: Line) -> str:
    """The text in which to look for a label. It is empty if the line opens with a variable, as `a, b > 0` does."""
    return "" if _OPENING_VARIABLE.match(line.text) and is_statement(line.text) else line.text


def _content(line: str) -> str:
    """The line without its comment, its bullet, and a spreadsheet's quotes and empty cells."""
    if '"' in line or "“" in line:
        line = _QUOTED_CELL.sub("\t\\1\t", line)
    line = line.partition("#")[0].strip().strip("\ufeff").lstrip(",;")
    if not line.endswith(("\\,", "\\;")):
        line = line.rstrip(",;")
    bullet = _BULLET.match(line)
    return (line[bullet.end() :] if bullet else line).strip()


def _doubting_dashes(lines: list[Line]) -> list[Line]:
    dashes = sum(bool(DASH.match(line.text)) for line in lines)
    if dashes < 2 or 2 * dashes < len(lines):
        return lines
    return [line._replace(trouble=BULLET_DOUBT) if DASH.match(line.text) else line for line in lines]
