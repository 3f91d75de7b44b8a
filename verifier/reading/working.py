"""Derivations as people save them: rows of expressions joined by =, in plain text or in LaTeX's align."""

import re
from collections.abc import Callable, Iterable, Iterator
from string import ascii_letters
from typing import NamedTuple

from polyagent.verifier.reading.latex_rows import EQUALS, MARKUP, without_latex
from polyagent.verifier.reading.lines import problem_lines
from polyagent.verifier.reading.remarks import HEADER, is_title, may_end_in_a_unit, split_unit, without_remarks

_SEPARATOR = re.compile(r"[-–—]{3,}|—-?")  # word processors turn --- into a dash
_SAME_LETTER = bytes.maketrans(ascii_letters.encode(), b"a" * len(ascii_letters))
_PLAIN_MATHS = "a0123456789+-*^()= \r\n−·²³⁴".encode()
_HIDDEN_REMARKS = re.compile(r"∴| \(1\)|--- ?\(")  # These are made of the same bytes as plain maths.
_NUMBER_WITH_A_POINT = re.compile(r"[0-9]{1,4}\.")
_ARGUMENTS = re.compile(r"\( ?\w+(?:, ?\w+)* ?\)")
_SIZED = re.compile(r"\\(?:left|right|cdot|times|circ)")
_ONLY_A_UNIT = ("m2", "m^2", "m²", "m3", "m^3", "m³", "/s", "/h", "}")
_NAME = re.compile(r"(?P<letter>[A-Za-z])(?:_?[0-9]+|_\{?\w+\}?)?|[LR]\.?H\.?S\.?|(?i:area|perimeter|volume|total)")
_FUNCTIONS = re.compile(r"(?=.*[A-Za-z])[-+*·×∘() fghpqFGHPQ]+")


class Row(NamedTuple):
    number: int  # the number of its line in the file
    sides: list[str]
    continues: bool  # it starts with = or with a name, or follows a row that ends with =
    trouble: str
    labelled: bool


def derivations(text: str, declared: frozenset[str] = frozenset()) -> Iterator[list[Row]]:
    groups = row_groups(text, declared, _is_next_exercise)
    return (_without_units(_without_names(rows, declared), declared) for rows in groups if rows)


def split_at_equals(text: str) -> list[str]:
    return [text] if text.isascii() and "=" not in text and "\\" not in text else EQUALS.split(text)


def _may_have_words(text: str) -> bool:
    """Most working is only maths, and this quick look spares it the search for remarks."""
    shape = text.encode(errors="replace").translate(_SAME_LETTER)
    return bool(
        shape.translate(None, _PLAIN_MATHS) or b"aa" in shape or b"   " in shape or _HIDDEN_REMARKS.search(text)
    )


def row_groups(
    text: str, declared: frozenset[str], is_next_exercise: Callable[[Row, list[Row]], bool]
) -> Iterator[list[Row]]:
    rows: list[Row] = []
    is_open = is_labelled = False
    lines, may_have_words = problem_lines(text, of_derivations=True), _may_have_words(text)
    has_markup = may_have_words and MARKUP.search(text)
    for number, content, trouble, label in without_latex(lines) if has_markup else lines:
        if _SEPARATOR.fullmatch(content) or (may_have_words and HEADER.match(content)):
            yield rows
            rows, is_open = [], False
            continue
        is_labelled = is_labelled or bool(label)
        if not (content := without_remarks(content, declared) if may_have_words else content):
            continue
        is_at_the_top = may_have_words and not (rows or is_labelled)  # where nothing can be a step
        if is_at_the_top and (_NUMBER_WITH_A_POINT.fullmatch(content) or is_title(content, declared)):
            continue
        sides = [side.strip() for side in split_at_equals(content)]
        continues, is_open = is_open or not sides[0], not sides[-1]
        if sides := sides[not sides[0] : len(sides) - is_open]:
            if is_next_exercise(row := Row(number, sides, continues, trouble, is_labelled), rows):
                yield rows
                rows = []
            rows.append(row)
            is_labelled = False
    yield rows


def _is_next_exercise(row: Row, rows: list[Row]) -> bool:
    """Whether a labelled row starts a new exercise.

    If every line has a label, the labels number the steps, unless each line is a whole chain of its own.
    """
    if not (row.labelled and rows and rows[0].labelled) or row.continues:
        return False
    last = rows[-1]
    return not last.labelled or (
        len(row.sides) > 1 and len(last.sides) > 1 and row.sides[0] not in (*last.sides, rows[0].sides[0])
    )


def _without_names(rows: list[Row], declared: frozenset[str]) -> list[Row]:
    """Drops the `y` of `y = (x+1)^2` and the `f(x)g(x)` of `f(x)g(x) = …`, which only name what follows."""
    names = [_name(row.sides[0], declared) if len(row.sides) > 1 and not row.continues else None for row in rows]
    if names.count(None) == len(names):
        return rows
    letters = _letters(side for row, name in zip(rows, names, strict=True) for side in row.sides[name is not None :])
    return [
        row._replace(sides=row.sides[1:], continues=True)
        if name is not None and letters.isdisjoint(name) and (letters or row.sides[0] != name)  # `x = 2` is an equation
        else row
        for row, name in zip(rows, names, strict=True)
    ]


def _name(side: str, declared: frozenset[str]) -> str | None:
    """If the side could be a name for the problem, the letters in it, none of which may then be a variable."""
    bare, argument_lists = _ARGUMENTS.subn("", _SIZED.sub("", side))
    if (name := _NAME.fullmatch(bare)) and (name["letter"] or bare not in declared):
        return name["letter"] or ""
    return "".join(_letters([bare])) if argument_lists and _FUNCTIONS.fullmatch(bare) else None


def _without_units(rows: list[Row], declared: frozenset[str]) -> list[Row]:
    """The rows without their units.

    A unit whose letters are all variables, as in 2 cm + 3 cm, is a factor and stays.
    """
    if not any(may_end_in_a_unit(side) for row in rows for side in row.sides):
        return rows
    parts = {side: split_unit(side) for row in rows for side in row.sides}
    letters = declared | _letters(maths for maths, _ in parts.values())
    problems_unit = parts[rows[0].sides[0]][1]
    kept = {
        side: side if unit in declared or letters >= set(unit) or _may_be_a_slip(side, unit, problems_unit) else maths
        for side, (maths, unit) in parts.items()
    }
    return [row._replace(sides=[kept[side] for side in row.sides]) for row in rows]


def _may_be_a_slip(side: str, unit: str, problems_unit: str) -> bool:
    """Whether what looks like a unit may be a wrong variable.

    That is so for a single letter that the problem lacks, unless it is written as only a unit would be.
    """
    return len(unit) == 1 and unit != problems_unit and not side.rstrip(".").endswith(_ONLY_A_UNIT)


def _letters(sides: Iterable[str]) -> set[str]:
    return set(re.sub(r"\\(?:text)?color\{\w+\}|\\[A-Za-z]+|[^A-Za-z]", "", " ".join(sides)))
