"""A person's or a model's working: each expression must equal the one before it, by any move."""

from itertools import chain

from polyagent.verifier import kernel
from polyagent.verifier.checking.doubts import doubts, equal, names_of
from polyagent.verifier.checking.marking import Entry, Marking, Slip, Verdict
from polyagent.verifier.expansion import normal_form
from polyagent.verifier.expression import all_terms
from polyagent.verifier.goals import Goal
from polyagent.verifier.kernel import Theorem
from polyagent.verifier.limits import TooLarge, require_within_limits
from polyagent.verifier.reading import InputError, read, require_few_symbols
from polyagent.verifier.reading.working import Row

_NO_SOLVING = (
    "this looks like an equation to solve, and solving is not supported without --goal solved. "
    "If it is a step, start a new line after the ="
)


def mark_derivation(rows: list[Row], goal: Goal, declared: frozenset[str]) -> Marking:
    by_row = _read_all(rows, declared)
    marking = _mark(rows, by_row, goal)
    if marking.verdict in (Verdict.FINISHED, Verdict.UNFINISHED):
        return marking
    if letters := _letters_that_change_the_problem(rows, by_row, declared):
        declared |= letters
        marking = _mark(rows, _read_all(rows, declared), goal)
    readable = [entry for entry in marking.entries if entry.expression]
    if any(entry.slip for entry in readable) and (doubted := doubts(readable, rows, declared)):
        _set_aside(readable, doubted)
        return Marking.of(marking.entries, False, None)
    return marking


def _set_aside(entries: list[Entry], doubted: dict[int, str]) -> None:
    """Make each line that has a second reading unreadable, so that it is not marked.

    A line that differs from it is judged against the last line that has no such doubt.
    """
    last = None
    for place, entry in enumerate(entries):
        if place in doubted:
            entry.error, entry.expression, entry.slip = InputError(doubted[place], entry.text), None, None
            continue
        if entry.slip and place - 1 in doubted:
            entry.slip = None
            _compare(entry, last)
        last = entry.theorem or last


def _read_all(rows: list[Row], declared: frozenset[str]) -> list[list[Entry]]:
    """Read every expression. The problem's variables, and its spelling of each, hold for all the lines after it."""
    by_row: list[list[Entry]] = [[] for _ in rows]
    has_problem = False
    for row, entries in zip(rows, by_row, strict=True):
        for side in row.sides:
            entries.append(entry := _read(row, side, declared))
            if entry.expression and not has_problem:
                has_problem, declared = True, declared | names_of([entry])
    return by_row


def _letters_that_change_the_problem(
    rows: list[Row], by_row: list[list[Entry]], declared: frozenset[str]
) -> frozenset[str]:
    """The letters of the working, if knowing them as variables changes how the problem is read.

    For example, if the next line is m(v-u), the mu of the problem mv-mu is a product and not a Greek letter.
    """
    problem, *working = chain.from_iterable(by_row)
    own = names_of([problem])
    is_settled = problem.error.cause.startswith("too large") if problem.error else all(len(name) == 1 for name in own)
    if is_settled:
        return frozenset()
    letters = frozenset(name for name in names_of(working) if len(name) == 1 or name in own)
    again = _read(rows[0], problem.text, declared | letters)
    return frozenset() if again.expression == problem.expression else letters


def _mark(rows: list[Row], by_row: list[list[Entry]], goal: Goal) -> Marking:
    if _is_equation(rows, by_row):
        text = " = ".join(rows[0].sides)
        refusal = InputError(_NO_SOLVING, text, len(rows[0].sides[0]) + 1)
        return Marking.unreadable(rows[0].number, text, refusal)

    marked: list[Entry] = []
    last = None  # the theorem that ends at the last readable line; it starts at the problem if there was no slip
    for row, entries in zip(rows, by_row, strict=True):
        restates_problem = marked and len(entries) > 1 and not row.continues and _same(entries[0], marked[0])
        for entry in entries[bool(restates_problem) :]:
            marked.append(entry)
            if entry.expression:
                _compare(entry, last)
                if entry.slip and restates_problem and entry is entries[1]:
                    _compare(afresh := Entry(entry.line, entry.text, entry.expression), marked[0].theorem)
                    marked[-1] = entry if afresh.slip else afresh
                last = marked[-1].theorem or last
    is_definition = len(marked) == 1 and rows[0].continues  # `a = b+c` alone is the answer to nothing
    if last is None or (last.left is marked[0].expression and goal.is_reached(last) and not is_definition):
        return Marking.of(marked, last is not None, None)
    return Marking.of(marked, False, last.right if goal is Goal.EXPANDED else None)


def _read(row: Row, side: str, declared: frozenset[str]) -> Entry:
    try:
        if row.trouble:
            raise InputError(row.trouble, side)
        require_few_symbols(side)
        return Entry(row.number, side, read(side, declared))
    except InputError as error:
        return Entry(row.number, side, error=error)


def _same(a: Entry, b: Entry) -> bool:
    return a.expression is not None and a.expression == b.expression


def _compare(entry: Entry, known: Theorem | None) -> None:
    after, entry.before = entry.expression, known.right if known else None
    assert after is not None
    try:
        if known is None:
            require_within_limits(after)
        elif theorem := kernel.leap(known, after, require_within_limits):
            entry.theorem = theorem
        else:
            require_within_limits(known.right, after)
            entry.slip = Slip.between(known.right, after)
        entry.theorem = entry.theorem or kernel.start(after)  # the lines after a slip are judged from it
    except TooLarge as reason:
        entry.error = InputError(str(reason), entry.text)


def _is_equation(rows: list[Row], by_row: list[list[Entry]]) -> bool:
    """Whether the first row is an equation to solve, such as `2x+3 = 7`, and not a wrong step.

    A pair of unequal sides is also taken for an equation when the next row is a new such pair.
    """
    pairs = [[entry.expression for entry in entries if entry.expression] for entries in by_row[:2]]
    if any(len(row.sides) < 2 or row.continues for row in rows[:2]) or len(pairs[0]) != 2:
        return False
    left, right = pairs[0]
    try:
        if equal(left, right):
            return False
        require_within_limits(left, right)
        for number, other in (pairs[0], pairs[0][::-1]):
            if not any(t.monomial for t in all_terms(number)) and any(t.monomial for t in normal_form(other)):
                return True
        following = pairs[1] if len(pairs) > 1 else []
        return len(following) == 2 and following[0] != left and not (equal(following[0], right) or equal(*following))
    except TooLarge:
        return False
