"""Derivations as people save them: rows of expressions joined by =, in plain text or in LaTeX's align."""

import re
from collections.abc import Iterator
from itertools import filterfalse
from typing import NamedTuple

from polyagent.verifier.reading.lines import Line, problem_lines

_EQUALS = re.compile(r"(?<![<>!])(?:==?|≡|＝|\\equiv(?![A-Za-z]))")
_SEPARATOR = re.compile(r"[-–—]{3,}|—-?")  # word processors turn --- into a dash
_MARKUP = re.compile(r"[\\$&`%]")
_NO_MATHS = re.compile(r"```\w*|%.*|\\(?:documentclass|usepackage|(?:begin|end)\{document\}).*")
_BREAK = re.compile(
    r"(\\(?:begin|end))\{(?:align|aligned|eqnarray|split|multline|equation)\*?\}"
    r"|\\\\(?:\[[0-9.]+[a-z]{2}\])?"
)
_DECORATION = re.compile(
    r"\\(?:begin|end)\{gather(?:ed|\*)?\}|\\(?:boxed|nonumber|notag|(?:label|tag\*?)\{[^{}]*+\})|\\[][()]|[$&]|\{\}"
)
_DISPLAY = re.compile(r"\$\$|(?<!\\)\\[][]")
_REASON = re.compile(r"\\text(?:rm|it)?\{(?=[^{}]*?[A-Za-z]{3})[^{}]*+\}\s*+$")
_STARTS_WITH_SIGN = re.compile(r"(?:\s|\\q?quad|\\[,;:!])*+(?:[-+−–]|\\cdot|\\times)")
_NAME_OF_EXPRESSION = re.compile(r"([A-Za-z]|[Aa]ns(?:wer)?|[LR]HS)(?:\([A-Za-z][A-Za-z0-9_, ]*\))?")
_WORD = re.compile(r"[A-Z][a-z]{1,2}|QED")
_WORD_DOUBT = "this may be a word: put # before a remark or a name, or write a product with *"


class Row(NamedTuple):
    number: int  # of its line in the file
    sides: list[str]
    continues: bool  # it starts with =, or follows a row that ends with one
    trouble: str
    labelled: bool


def derivations(text: str) -> Iterator[list[Row]]:
    rows: list[Row] = []
    is_open = False
    lines = problem_lines(text, of_derivations=True)
    for number, content, trouble, labelled in _without_latex(lines) if _MARKUP.search(text) else lines:
        if _SEPARATOR.fullmatch(content):
            yield from _tidied(rows)
            rows, is_open = [], False
            continue
        sides = [side.strip() for side in split_at_equals(content.removesuffix(","))]
        continues, is_open = is_open or not sides[0], not sides[-1]
        if sides := sides[not sides[0] : len(sides) - is_open]:
            if _is_next_exercise(row := Row(number, sides, continues, trouble, labelled), rows):
                yield from _tidied(rows)
                rows = []
            rows.append(row)
    yield from _tidied(rows)


def _is_next_exercise(row: Row, rows: list[Row]) -> bool:
    """Labels number the steps if every line has one, unless each line is a whole chain of its own."""
    if not (row.labelled and rows and rows[0].labelled) or row.continues:
        return False
    last = rows[-1]
    return not last.labelled or (
        len(row.sides) > 1 and len(last.sides) > 1 and row.sides[0] not in (*last.sides, rows[0].sides[0])
    )


def _tidied(rows: list[Row]) -> Iterator[list[Row]]:
    """Drops the `y` of `y = (x+1)^2` and the `f(x)` of `f(x) = …`, which only name what follows, and doubts words."""
    names = [len(row.sides) > 1 and not row.continues and _NAME_OF_EXPRESSION.fullmatch(row.sides[0]) for row in rows]
    if any(names) or any(_WORD.fullmatch(row.sides[0]) for row in rows):
        formulas = [side for row, name in zip(rows, names, strict=True) for side in row.sides[bool(name) :]]
        letters = set(re.sub(r"\\[A-Za-z]+|[^A-Za-z]", "", " ".join(filterfalse(_WORD.fullmatch, formulas))))
        for place, (row, name) in enumerate(zip(rows, names, strict=True)):
            if name and name[1] not in letters and (letters or name[0] != name[1]):  # but `x = 2` is an equation
                rows[place] = row._replace(sides=row.sides[1:], continues=True)
            elif _WORD.fullmatch(row.sides[0]) and row.sides[0][0] not in letters:
                rows[place] = row._replace(trouble=_WORD_DOUBT)
    if rows:
        yield rows


def split_at_equals(text: str) -> list[str]:
    return [text] if text.isascii() and "=" not in text and "\\" not in text else _EQUALS.split(text)


def _without_latex(lines: list[Line]) -> Iterator[Line]:
    """In a block, a row goes on until `\\\\`, and one that starts with a sign and has no = continues the one above."""
    rows: list[list[Line]] = []
    depth = 0
    block_has_row = row_is_open = in_display = False
    for line in lines:
        if _NO_MATHS.fullmatch(line.text):
            continue
        if len(_DISPLAY.findall(line.text)) % 2:
            in_display = not in_display
            block_has_row = block_has_row and not in_display
        for place, piece in enumerate(_BREAK.split(re.split(r"\s%", line.text)[0])):
            if place % 2:
                depth = max(0, depth + {"\\begin": 1, "\\end": -1}.get(piece, 0))
                block_has_row, row_is_open = block_has_row and not piece, False
            elif text := _REASON.sub("", _DECORATION.sub(" ", piece)).strip():
                is_tail = block_has_row and _STARTS_WITH_SIGN.match(text) and not _EQUALS.search(text)
                if not (is_tail or (row_is_open and not _EQUALS.match(text))):
                    rows.append([])
                rows[-1].append(line._replace(text=text))
                block_has_row, row_is_open = depth > 0 or in_display, depth > 0
        block_has_row = block_has_row and (depth > 0 or in_display)
    return (row[0]._replace(text=" ".join(part.text for part in row)) for row in rows)
