"""Problems that a user lists: in a file as `prove --file` takes it, in the output of `generate`, or in Python."""

import json
from collections.abc import Iterable, Iterator
from itertools import starmap
from pathlib import Path

from polyagent.env.files import read_text
from polyagent.env.prefix import Notation, to_infix
from polyagent.verifier.checking.saved_proof import is_saved_proof
from polyagent.verifier.expression import Expression
from polyagent.verifier.factorable import to_factor
from polyagent.verifier.goals import FACTORED, Goal
from polyagent.verifier.reading import InputError, read_problem
from polyagent.verifier.reading.lines import Line, problem_lines

Listing = str | Path | Iterable[str]  # a file, or the problems themselves


def read_listing(listing: Listing, goal: Goal) -> tuple[Expression, ...]:
    """Read all the listed problems.

    One line that cannot be read raises InputError for the whole list, since figures over part of a file would mislead.
    """
    if isinstance(listing, str | Path):
        text, place = read_text(str(listing)), f"{listing}, line"
        lines = _json_lines(text) if is_saved_proof(text) else iter(problem_lines(text))
    else:
        lines, place = starmap(_given, enumerate(listing, 1)), "problem"
    problems = []
    for line in lines:
        try:
            if line.trouble:
                raise InputError(line.trouble, line.text)
            problems.append(read_start(line.text, goal))
        except InputError as error:
            raise InputError(f"{place} {line.number}: {error.cause}", error.text, error.position) from None
    if not problems:
        raise InputError(f"{listing if isinstance(listing, str | Path) else 'the list'} has no problem in it")
    return tuple(problems)


def _given(number: int, item: object) -> Line:
    trouble = f'this takes text, not {type(item).__name__}; from the rows of a data set, take the field "problem"'
    return Line(number, item) if isinstance(item, str) else Line(number, str(item), trouble)


def read_start(text: str, goal: Goal, declared: frozenset[str] = frozenset()) -> Expression:
    start, *other_side = read_problem(text, declared)
    if other_side:
        raise InputError("this takes one expression, not an identity", text)
    return to_factor([start], text) if goal is FACTORED else start


def _json_lines(text: str) -> Iterator[Line]:
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
            problem = record["problem"].strip()
            yield Line(number, to_infix(problem) if record.get("notation") == Notation.PREFIX else problem)
        except ValueError, KeyError, TypeError, AttributeError, RecursionError:
            yield Line(number, line, 'each line must be a JSON object with a problem in the field "problem"')
