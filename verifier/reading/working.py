"""Derivations as people save them: rows of expressions joined by =, in plain text or in LaTeX's align."""

import re
from collections.abc import Iterator
from itertools import filterfalse
from typing import NamedTuple

from polyagent.verifier.reading.latex_rows import EQUALS, MARKUP, without_latex
from polyagent.verifier.reading.lines import problem_lines

_SEPARATOR = re.compile(r"[-–—]{3,}|—-?")  # word processors turn --- into a dash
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
    for number, content, trouble, labelled in without_latex(lines) if MARKUP.search(text) else lines:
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
    return [text] if text.isascii() and "=" not in text and "\\" not in text else EQUALS.split(text)
