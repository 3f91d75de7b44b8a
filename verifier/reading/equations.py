"""The lines that solve an equation: equations, cases joined by "or", lists of roots, and "no solution"."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from polyagent.verifier.expression import ONE, ZERO, Expression, Term, names_in, polynomial
from polyagent.verifier.reading import InputError, read
from polyagent.verifier.reading.lines import Line
from polyagent.verifier.reading.spellings import BLANK, WIDE_GAP
from polyagent.verifier.reading.working import Row, row_groups

LONGEST_LINE = 2_000  # characters
NO_SOLUTION, EVERY_NUMBER = "no solution", "all real numbers"

_NONE = r"(?:there (?:is|are) |it has )?no (?:real )?(?:solution|root)s?|none|(?:the )?empty set"
_ALL = (
    r"(?:\w (?:is|can be) |true for )?(?:all|any|every) (?:real numbers?|reals|numbers?|(?:real )?(?:values of )?\w)"
    r"(?: (?:is a solution|are solutions))?|infinitely many solutions"
)
_NAMED_SET = r"(?:\w+ ?(?:=|∈|\\in\b) ?)?"
_SAYS_NONE = re.compile(rf"{_NAMED_SET}(?:(?i:{_NONE})|[∅Ø]|\\emptyset|\\varnothing|\\?\{{ ?\\?\}})")
_SAYS_ALL = re.compile(rf"{_NAMED_SET}(?:(?i:{_ALL})|ℝ|\\mathbb ?\{{?R\}}?)|\w+ ?(?:∈|\\in\b) ?R")
_SAID_IN_LATEX = re.compile(rf"(?i)\\text\{{ ?({_NONE}|{_ALL})\.? ?\}}")
_LIST_THAT_LOOKS_LABELLED = re.compile(r"(?m)^ *+([0-9]++ ?(?:;|,(?![0-9]))[^=#\r\n]*+)(?!=)")
_LEAD_IN = re.compile(
    r"(?i)^(?:solve\b(?: for \w\b)?(?: the equation)?|for \w:|either\b"
    r"|(?:the )?(?:solution|root|answer)s?(?: set)?(?: is| are|(?=:)))[:,]? *"
)
_CHECK = re.compile(r"(?i)(?:check|verif)[a-z]*\b")
_REJECTS = (
    r"(?i:(?<!no )\b(?:reject(?:ed)?|rej|discard(?:ed)?|ignored?|extraneous|invalid|impossible|inadmissible|n/a"
    r"|not (?:valid|possible|allowed|applicable|a (?:solution|root)))\b(?: (?:root|solution|it|this)\b)?\.?)"
)
_ASIDE = r"[^()\[\]{}\n]{0,80}"
_REJECTING_REMARK = re.compile(
    r"(?<![ \t,])[ \t,]*+(?:\\q?quad ?)?"
    rf"(?:(?:\\text\{{ ?\(?|[(\[])({_ASIDE}{_REJECTS}{_ASIDE})(?:\)?\}}|[)\]])|({_REJECTS}))"
)
_REJECTED_CASE = re.compile(rf".*[0-9)}}] {_REJECTS}")
_THEREFORE = re.compile(
    r"(?:< ?)?= >|->|[→⇒⟹⇔⟺∴]|\bso\b|\\(?:implies|iff|therefore|to|(?:Long)?(?:[Ll]eft)?[Rr]ightarrow)(?![A-Za-z])"
)
_OR = r"(?<![\\A-Za-z])(?i:or|and)(?![A-Za-z])|∨|\\(?:lor|vee)\b"
_GOES_ON, _IS_OPEN = re.compile(_OR), re.compile(rf"(?:{_OR})$")
# A comma between digits is left to the reader, which says that 2,5 may be a decimal.
_BETWEEN_CASES = re.compile(rf"{_OR}|(?<![\\{{])(?:;|(?<![0-9]),|,(?![0-9]))")
_SET = re.compile(rf"{_NAMED_SET}(?:\\left)?\\?\{{(.*?)(?:\\right)?\\?\}}")
_PLUS_OR_MINUS = re.compile(r"[±∓]|\\(?:pm|mp)(?![A-Za-z])|\+/[-−]|(?<!\S)\+-(?= )|(?:^|(?<== ))\+-")
_RADICAL = re.compile(r"[√∛∜]|sqrt|cbrt|\^ ?[({]+(?:1/[2-9]|0?\.5|\\frac)")
_NUMBERED_ROOT = re.compile(r"([A-Za-z])(?:_[0-9]|_\{[0-9,]+\}|[₁-₉])")
_NUMBER_THEN_MORE = re.compile(r"[0-9] ++[\w(]")  # as in x = 2 x = 3
_BLANKS = re.compile(f"(?:{BLANK})++")


class Case(NamedTuple):
    """An equation, whose sides must all be equal. A line holds where any of its cases does."""

    sides: tuple[Expression, ...]
    is_in_words: bool = False


def solutions(text: str, declared: frozenset[str]) -> Iterator[list[Line]]:
    """The lines of each exercise. Labels number the steps if every line has one, and otherwise the exercises."""
    text = _REJECTING_REMARK.sub(r" \1\2", text)  # Out of its brackets, it is not dropped as other remarks are.
    text = _LIST_THAT_LOOKS_LABELLED.sub(r"{\1}", _SAID_IN_LATEX.sub(r"\1", text))
    for rows in row_groups(text, declared, lambda row, rows: False):
        has_exercises = rows and rows[0].labelled and not all(row.labelled for row in rows)
        starts = [0, *(place for place, row in enumerate(rows) if place and has_exercises and row.labelled)]
        for start, stop in zip(starts, [*starts[1:], None], strict=True):
            if lines := _lines(rows[start:stop]):
                yield lines


def _lines(rows: list[Row]) -> list[Line]:
    lines: list[Line] = []
    left, is_checking = "", False
    for number, sides, continues, trouble, _ in rows:
        text = " = ".join([left] * bool(continues and left) + sides)
        left = text.partition(" = ")[0][:LONGEST_LINE]
        # Putting a root back in gives lines such as 7 = 7, which are no steps.
        if is_checking := bool(_CHECK.match(text)) or (is_checking and not any(map(str.isalpha, text))):
            continue
        if lines and len(lines[-1].text) <= LONGEST_LINE and (_GOES_ON.match(text) or _IS_OPEN.search(lines[-1].text)):
            number, text = lines[-1].number, f"{lines.pop().text} {text}"
        steps = (_LEAD_IN.sub("", step.strip(" ,")) for step in _THEREFORE.split(text))
        lines += [Line(number, step, trouble) for step in steps if step]
    return lines


def read_equation(text: str, declared: frozenset[str]) -> tuple[list[Case], str]:
    """The problem, and its unknown. Raises InputError."""
    if "=" not in text:
        raise InputError("the first line must be the equation to solve, with an = in it", text)
    cases = read_cases(text, "", declared)
    names = sorted({name for case in cases for side in case.sides for name in names_in(side)})
    if len(names) != 1:
        found = ", ".join(names) or "none"
        raise InputError(f"an equation to solve must have exactly one variable, and this has {found}", text)
    return cases, names[0]


def read_cases(text: str, unknown: str, declared: frozenset[str], is_last: bool = False) -> list[Case]:
    """The cases of one line. `unknown` is empty when the line is the problem itself. Raises InputError."""
    if len(text) > LONGEST_LINE:
        raise InputError(f"too large: more than {LONGEST_LINE:,} characters in a line of a solution", text)
    if radical := _RADICAL.search(text):
        cause = "roots with radicals cannot be marked: write a rational root as a number, or stop at the line before"
        raise InputError(cause, text, radical.start())
    pieces = _pieces(text)
    cases: list[Case] = []
    left = unknown
    for piece in pieces:
        if _REJECTED_CASE.fullmatch(piece):
            cases.append(Case((polynomial(ZERO), polynomial(ONE)), True))  # It now holds nowhere.
        elif re.search(_REJECTS, piece):
            raise InputError("it is not clear what is rejected: write (reject) straight after that case", text)
        elif says := _SAYS_ALL.fullmatch(piece) or _SAYS_NONE.fullmatch(piece):
            cases.append(Case((polynomial(ZERO), polynomial(ZERO if says.re is _SAYS_ALL else ONE)), True))
        elif "=" in piece:
            cases += _equations(piece, unknown, declared)
            left = piece.partition("=")[0] if names_in(cases[-1].sides[0]) else unknown
        else:  # as the -3 of x = 2, -3
            cases += (listed := _equations(f"{left} = {piece}" if left else piece, unknown, declared))
            # A number alone between two steps may be a note of what is taken from both sides.
            if not left or names_in(listed[0].sides[-1]) or not (is_last or "=" in text or pieces != [text]):
                raise InputError("this is not an equation: write both sides, with = between them", piece)
    if not cases:
        raise InputError("there is no equation on this line", text)
    return cases


def _pieces(text: str) -> list[str]:
    """The text of each case. Cases may also stand side by side in columns, or in the braces of a set."""
    text = text.removesuffix(".")
    if (listed := _SET.fullmatch(text)) and listed[1].strip(" \\") and _is_balanced(listed[1]):
        text = re.sub(r"(?<![\\{]),", ";", listed[1])
    pieces = []
    for part in _BETWEEN_CASES.split(text):
        columns = [column for column in re.split(WIDE_GAP, part) if column.strip()]
        pieces += columns if all("=" in column for column in columns) else [part]
    return [piece for part in pieces if (piece := _trimmed(part))]


def _is_balanced(inside: str) -> bool:
    """Whether the braces around this text are a pair. The outer braces of {x+1}{x-1} are not."""
    return inside.find("{") <= inside.find("}")


def _trimmed(text: str) -> str:
    """The text without the spaces at its ends, including those of LaTeX."""
    return _BLANKS.sub(lambda blank: blank[0] * (blank.start() > 0 and blank.end() < len(text)), text)


def _equations(text: str, unknown: str, declared: frozenset[str]) -> list[Case]:
    """The equation that the text spells, or two equations if it has a ±."""
    parts = _PLUS_OR_MINUS.split(text)
    if len(parts) > 2:
        raise InputError("two ± in one equation have two readings: write out the cases, with or between them", text)
    if any(_NUMBER_THEN_MORE.search(side) for side in text.split("=")[1:-1]):
        raise InputError(
            "this may be one chain or two equations: put * between factors, or a comma between cases", text
        )
    texts = dict.fromkeys(sign.join(parts) for sign in "+-")
    return [Case(tuple([_side(side.strip(), unknown, declared) for side in one.split("=")])) for one in texts]


def _side(text: str, unknown: str, declared: frozenset[str]) -> Expression:
    if (numbered := _NUMBERED_ROOT.fullmatch(text)) and numbered[1] == unknown:
        return polynomial((Term(1, ((unknown, 1),)),))
    side = read(text, declared | {unknown} - {""})
    if unknown and (other := min(names_in(side) - {unknown}, default="")):
        cause = "only real roots count" if other == "i" else "an equation to solve has one variable"
        raise InputError(f"{cause}: this line has {other}, and the equation is in {unknown}", text)
    return side
