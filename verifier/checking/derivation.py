"""A person's or a model's working: each expression must equal the one before it, by any move."""

from enum import StrEnum

from polyagent.verifier.checking.marking import Entry, Marking, Slip
from polyagent.verifier.expression import ZERO, Expression, all_terms, names_in, polynomial
from polyagent.verifier.finished import finished_terms
from polyagent.verifier.kernel import are_equal, normal_form
from polyagent.verifier.limits import TooLarge, require_within_limits
from polyagent.verifier.reading import InputError, read
from polyagent.verifier.reading.working import Row

_NO_SOLVING = (
    "this looks like an equation to solve, and solving is not supported: each line must equal the one before. "
    "If it is a step, start a new line after the ="
)
_BULLETS = "every line starts with '- ': remove bullets, or write a minus with no space after it"


class Goal(StrEnum):
    EXPANDED = "expanded"
    EQUAL = "equal"


def mark_derivation(rows: list[Row], goal: Goal, declared: frozenset[str]) -> Marking:
    by_row = []
    for row in rows:
        by_row.append(entries := [_read(row, side, declared) for side in row.sides])
        if len(by_row) == 1:  # the problem's spelling of each variable holds for all lines
            declared = declared.union(*(names_in(entry.expression) for entry in entries if entry.expression))
    if _is_equation(rows, by_row):
        text = " = ".join(rows[0].sides)
        refusal = InputError(_NO_SOLVING, text, len(rows[0].sides[0]) + 1)
        return Marking.unreadable(rows[0].number, text, refusal)

    marked: list[Entry] = []
    last = None
    for row, entries in zip(rows, by_row, strict=True):
        restates_problem = marked and len(entries) > 1 and not row.continues and _same(entries[0], marked[0])
        for entry in entries[bool(restates_problem) :]:
            marked.append(entry)
            if entry.expression:
                _compare(entry, last)
                if entry.slip and restates_problem and entry is entries[1]:
                    _compare(afresh := Entry(entry.line, entry.text, entry.expression), marked[0].expression)
                    marked[-1] = entry if afresh.slip else afresh
                last = last if entry.error else entry.expression
    if any(entry.slip for entry in marked) and all(row.sides[0].startswith("- ") for row in rows) and len(rows) > 1:
        return Marking.unreadable(rows[0].number, rows[0].sides[0], InputError(_BULLETS))
    if goal is Goal.EQUAL:
        return Marking.of(marked, len(marked) > 1, None)
    return Marking.of(marked, last is not None and finished_terms(last) is not None, last)


def _read(row: Row, side: str, declared: frozenset[str]) -> Entry:
    try:
        if row.trouble:
            raise InputError(row.trouble, side)
        return Entry(row.number, side, read(side, declared))
    except InputError as error:
        return Entry(row.number, side, error=error)


def _same(a: Entry, b: Entry) -> bool:
    return a.expression is not None and a.expression == b.expression


def _compare(entry: Entry, before: Expression | None) -> None:
    after, entry.before = entry.expression, before
    assert after is not None
    try:
        if before is None:
            require_within_limits(after)
        elif not _equal(before, after):
            require_within_limits(before, after)
            entry.slip = Slip.between(before, after)
    except TooLarge as reason:
        entry.error = InputError(str(reason), entry.text)


def _equal(before: Expression, after: Expression) -> bool:
    """Only what changed is expanded."""
    old, new = before.products, after.products
    start, shorter = 0, min(len(old), len(new))
    while start < shorter and old[start] == new[start]:
        start += 1
    kept = 0
    while kept < shorter - start and old[-1 - kept] == new[-1 - kept]:
        kept += 1
    left, right = _part(before, start, len(old) - kept), _part(after, start, len(new) - kept)
    require_within_limits(left, right)
    return are_equal(left, right)


def _part(expression: Expression, start: int, stop: int) -> Expression:
    return Expression(expression.products[start:stop], expression.stages[start:stop]) if start < stop else _NOTHING


_NOTHING = polynomial(ZERO)


def _is_equation(rows: list[Row], by_row: list[list[Entry]]) -> bool:
    """`2x+3 = 7` is no slip. Nor is a pair of unequal sides when the next row is another such pair, afresh."""
    pairs = [[entry.expression for entry in entries if entry.expression] for entries in by_row[:2]]
    if any(len(row.sides) < 2 or row.continues for row in rows[:2]) or len(pairs[0]) != 2:
        return False
    left, right = pairs[0]
    try:
        if _equal(left, right):
            return False
        require_within_limits(left, right)
        for number, other in (pairs[0], pairs[0][::-1]):
            if not any(t.monomial for t in all_terms(number)) and any(t.monomial for t in normal_form(other)):
                return True
        following = pairs[1] if len(pairs) > 1 else []
        return len(following) == 2 and following[0] != left and not (_equal(following[0], right) or _equal(*following))
    except TooLarge:
        return False
