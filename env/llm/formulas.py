"""Cutting a completion into formulas, each with the prose around it. This takes time linear in its length."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from polyagent.env.llm.boxes import Span, tags_in, without_boxes
from polyagent.env.llm.prose import BOX_END, BOX_START, GAP, NOTHING, PAINTS, STOP, WORD, without_prose
from polyagent.verifier.reading.latex_rows import EQUALS

MOST_FORMULAS = 50_000  # a completion with more is taken to have none

_GAPS = re.compile(rf"(?<![ \t\r])[ \t\r]*+[{GAP}\n][{GAP}\s]*+")
_STRETCH = re.compile(rf"[^{WORD}{STOP}{GAP}\s][^{WORD}{STOP}{GAP}\n]*+")
_OPERAND = re.compile(r"(?<![\\A-Za-z])[^\W_]|\\(?!.?dots?|times|left|right)[A-Za-z]")
_BRACKET = re.compile(r"[][()]")
_OPERATOR = r"[-−–+*·×÷/^=]|\\(?:cdot|times|div)\b"
_REACHES_FORWARD = re.compile(rf"(?:{_OPERATOR}|{BOX_START})$")
_REACHES_BACK = re.compile(rf"{_OPERATOR}|{BOX_END}")
_LEADING_SIGN = re.compile(r"[-−–]\S")
_HAS_WORDS = re.compile(rf"{WORD}|[a-z]{{4}}\(")  # a call in a line of code is a word too
_NEW_SENTENCE = re.compile(r"[.!?\n]")
_INSIDE_BOX = re.compile(rf"[\s~]*+{BOX_START}?+([^{BOX_START}{BOX_END}]*+){BOX_END}?[\s~]*+")
_BOXES_AS_BRACES = str.maketrans({BOX_START: "{", BOX_END: "}", NOTHING: ""})
_NO_PAINTS = str.maketrans(PAINTS, " " * len(PAINTS))


class Side(NamedTuple):
    text: str
    line: int
    is_marked: bool  # it is in a box or an answer tag


class Formula(NamedTuple):
    sides: list[Side]  # between its equals signs
    result: Side  # the last side that is marked, or else the last
    before: str = ""  # the prose since the last formula
    after: str = ""  # the prose up to the next one
    is_alone: bool = True  # no word shares its line or, in a box or tag, comes before it there
    is_next_item: bool = False  # no word comes between the last formula and this one
    subject: str | None = None  # what it is about: its first side, or else the formula before it in its sentence

    @property
    def is_marked(self) -> bool:
        return self.result.is_marked

    @property
    def is_equation(self) -> bool:
        return len(self.sides) > 1


def formulas_in(text: str, names: frozenset[str]) -> list[Formula]:
    text = text.translate(_NO_PAINTS)
    painted, boxes, is_box_open = without_boxes(text)
    painted, marks = without_prose(painted, names), tags_in(text) + boxes
    marked, alone = _marked_and_alone(painted, marks)
    painted = _GAPS.sub(_bridged, painted)
    spans = [(0, 0), *_spans_of_formulas(painted), (len(text), len(text))]
    formulas: list[Formula] = []
    line, counted = 1, 0
    for (_, previous), (start, end), (following, _) in zip(spans, spans[1:], spans[2:], strict=False):
        sides = []
        for first, last in _sides(painted, start, end):
            line, counted = line + text.count("\n", counted, first), first
            written = " ".join(painted[first:last].translate(_BOXES_AS_BRACES).split())
            sides.append(Side(written, line, 1 in marked[first:last]))
        if not sides:
            continue
        result = next((side for side in reversed(sides) if side.is_marked), sides[-1])
        before, after, is_next_item = text[previous:start], text[end:following], WORD not in painted[previous:start]
        in_same_sentence = formulas[-1].result.text if formulas and not _NEW_SENTENCE.search(before) else None
        subject = sides[0].text if len(sides) > 1 else in_same_sentence
        formulas.append(Formula(sides, result, before, after, bool(alone[counted]), is_next_item, subject))
    # A last box that holds no formula, or is never closed, is an answer too: one that cannot be read.
    if is_box_open or any(spans[-2][1] <= start and text[start:end].strip() for start, end in marks):
        formulas.append(Formula([empty := Side("", line, True)], empty))
    return formulas


def _marked_and_alone(painted: str, marks: list[Span]) -> tuple[bytearray, bytearray]:
    """For each character, whether a formula there would be in a box or tag, and whether it would stand alone."""
    marked, alone = bytearray(len(painted)), bytearray()
    for line in painted.split("\n"):
        alone += bytes([not _HAS_WORDS.search(line)]) * (len(line) + 1)
    for start, end in marks:
        up_to_a_word = len(painted[start:end].partition(WORD)[0])
        marked[start:end] = b"\1" * (end - start)
        alone[start:end] = (b"\1" * up_to_a_word).ljust(end - start, b"\0")
    return marked, alone


def _spans_of_formulas(painted: str) -> list[Span]:
    pieces = (span for stretch in _STRETCH.finditer(painted) for span in _without_remarks(painted, *stretch.span()))
    spans = list(islice(pieces, MOST_FORMULAS + 1))
    return [span for span in spans if _OPERAND.search(painted, *span)] if len(spans) <= MOST_FORMULAS else []


def _bridged(gap: re.Match[str]) -> str:
    """The gap as spaces if an operator joins what is on its two sides, and otherwise unchanged.

    A sign that starts the formula of a new line does not join it to the line before.
    """
    text, (start, end) = gap.string, gap.span()
    starts_anew = "\n" in gap[0] and _LEADING_SIGN.match(text, end)
    reaches_forward = _REACHES_FORWARD.search(text[max(0, start - len(r"\times")) : start])
    reaches_back = _REACHES_BACK.match(text, end) and not starts_anew
    return " " * len(gap[0]) if reaches_forward or reaches_back else gap[0]


def _without_remarks(text: str, start: int, end: int) -> Iterator[Span]:
    """Cut a formula at each bracket whose partner lies beyond some word, since that bracket belongs to a remark."""
    opened, cuts = [], []
    for bracket in _BRACKET.finditer(text, start, end):
        if bracket[0] in "([":
            opened.append(bracket.start())
        elif opened:
            opened.pop()
        else:
            cuts.append(bracket.start())
    for cut in (*cuts, *(place for place in opened if place == start or text[place - 1] == " "), end):
        yield start, cut
        start = cut + 1


def _sides(text: str, start: int, end: int) -> list[Span]:
    """The sides of a formula, between its equals signs.

    A box that is only part of a side stays in it as a bracket, so that a minus before the box is not lost.
    """
    sides, first = [], start
    for last, following in (*(sign.span() for sign in EQUALS.finditer(text, start, end)), (end, end)):
        inside = _INSIDE_BOX.fullmatch(text, first, last)
        if not inside and text.count(BOX_START, first, last) != text.count(BOX_END, first, last):
            return [(start, end)]
        first, last = inside.span(1) if inside else (first, last)
        if side := text[first:last].strip():
            sides.append((first := text.index(side[0], first), first + len(side)))
        first = following
    return sides
