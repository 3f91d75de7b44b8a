"""Derivations as people save them: rows of expressions joined by =, in plain text or in LaTeX's align."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from polyagent.verifier.reading.lines import Line, problem_lines

_EQUALS = re.compile(r"(?<![<>!])(?:==?|≡|＝|\\equiv(?![A-Za-z]))")
_SEPARATOR = re.compile(r"[-–—]{3,}|—-?")  # word processors turn --- into a dash
_MARKUP = re.compile(r"[\\$&`%]")
_NO_MATHS = re.compile(r"```\w*|%.*|\\(?:documentclass|usepackage|(?:begin|end)\{document\}).*")
_BREAK = re.compile(
    r"(\\(?:begin|end))\{(?:align|aligned|eqnarray|gather|gathered|split|multline|equation)\*?\}"
    r"|\\\\(?:\[[0-9.]+[a-z]{2}\])?"
)
_DECORATION = re.compile(r"\\(?:nonumber|notag|(?:label|tag\*?)\{[^{}]*+\})|\\[][()]|[$&]|\{\}")
_REASON = re.compile(r"\\text(?:rm|it)?\{[^{}]*+\}\s*+$")
_STARTS_WITH_SIGN = re.compile(r"(?:\s|\\q?quad|\\[,;:!])*+(?:[-+−–]|\\cdot|\\times)")
_NAME_OF_EXPRESSION = re.compile(r"([A-Za-z])(?:\([A-Za-z][A-Za-z0-9_, ]*\))?")


class Row(NamedTuple):
    number: int  # of its line in the file
    sides: list[str]
    continues: bool  # it starts with =, or follows a row that ends with one
    trouble: str = ""


def derivations(text: str) -> Iterator[list[Row]]:
    rows: list[Row] = []
    is_open = False
    lines = problem_lines(text, of_derivations=True)
    for number, content, trouble in _without_latex(lines) if _MARKUP.search(text) else lines:
        if _SEPARATOR.fullmatch(content):
            yield from [rows] * bool(rows)
            rows, is_open = [], False
            continue
        sides = [side.strip() for side in split_at_equals(content.removesuffix(","))]
        continues, is_open = is_open or not sides[0], not sides[-1]
        sides = sides[not sides[0] : len(sides) - is_open]
        if len(sides) > 1 and not continues and is_name_of(sides[0], sides[1]):
            sides, continues = sides[1:], True
        if sides:
            rows.append(Row(number, sides, continues, trouble))
    yield from [rows] * bool(rows)


def split_at_equals(text: str) -> list[str]:
    return [text] if text.isascii() and "=" not in text and "\\" not in text else _EQUALS.split(text)


def is_name_of(left: str, right: str) -> bool:
    """The `y` of `y = (x+1)^2` and the `f(x)` of `f(x) = …` only name what follows. The `x` of `x = 2` does not."""
    name, letters = _NAME_OF_EXPRESSION.fullmatch(left), re.sub(r"\\[A-Za-z]+|[^A-Za-z]", "", right)
    return bool(name and name[1] not in letters and (letters or "(" in left))


def _without_latex(lines: list[Line]) -> Iterator[Line]:
    """In a block, a row goes on until `\\\\`, and one that starts with a sign and has no = continues the one above."""
    rows: list[list[Line]] = []
    depth = 0
    block_has_row = row_is_open = False
    for line in lines:
        if _NO_MATHS.fullmatch(line.text):
            continue
        for place, piece in enumerate(_BREAK.split(re.split(r"\s%", line.text)[0])):
            if place % 2:
                depth = max(0, depth + {"\\begin": 1, "\\end": -1}.get(piece, 0))
                block_has_row, row_is_open = block_has_row and not piece, False
            elif text := _REASON.sub("", _DECORATION.sub(" ", piece)).strip():
                is_tail = block_has_row and _STARTS_WITH_SIGN.match(text) and not _EQUALS.search(text)
                if not (is_tail or (row_is_open and not _EQUALS.match(text))):
                    rows.append([])
                rows[-1].append(line._replace(text=text))
                block_has_row = row_is_open = depth > 0
    return (row[0]._replace(text=" ".join(part.text for part in row)) for row in rows)
