"""Working whose goal is `solved`: each line must have the same real roots as the one before it."""

from itertools import pairwise

from polyagent.verifier.checking.marking import Entry, Hint, Marking, Verdict
from polyagent.verifier.checking.real_roots import RealRoots
from polyagent.verifier.expansion import difference
from polyagent.verifier.expression import ZERO, Expression, Factor, polynomial
from polyagent.verifier.factored import irreducible_factors, is_factored
from polyagent.verifier.finished import finished_terms
from polyagent.verifier.goals import Goal
from polyagent.verifier.limits import TooLarge
from polyagent.verifier.printer import show, show_number, show_terms
from polyagent.verifier.reading import InputError
from polyagent.verifier.reading.equations import EVERY_NUMBER, NO_SOLUTION, Case, read_cases, read_equation
from polyagent.verifier.reading.lines import BULLET_DOUBT, DASH, Line
from polyagent.verifier.rings import Ring

_ONE_CASE_DOUBT = "this may lose a root, or be one case of several: write the cases on one line, with or between them"


def mark_solving(lines: list[Line], declared: frozenset[str]) -> Marking:
    try:
        cases, unknown = read_equation(lines[0].text, declared)
    except InputError as error:
        return Marking.unreadable(lines[0].number, lines[0].text, error)
    ring, entries = Ring(frozenset([unknown]), whole=False), [Entry(line.number, line.text) for line in lines]
    readable: list[tuple[Entry, RealRoots]] = []
    for line, entry in zip(lines, entries, strict=True):
        try:
            if line.trouble:
                raise InputError(line.trouble, line.text)
            if line is not lines[0]:
                cases = read_cases(line.text, unknown, declared, is_last=line is lines[-1])
            readable.append((entry, RealRoots.of(cases, ring)))
        except (InputError, TooLarge) as error:
            entry.error = error if isinstance(error, InputError) else InputError(str(error), line.text)
    for (_, before), (entry, after) in pairwise(readable):
        _compare(entry, before, after, unknown)
    _doubt_first_slip(readable)
    marking = Marking.of(entries, len(lines) > 1 and all(map(_is_answer, cases)), None, Goal.SOLVED)
    return _with_advice(marking, cases, readable[-1][1], unknown) if marking.verdict is Verdict.UNFINISHED else marking


def _is_answer(case: Case) -> bool:
    """Whether the case has the variable alone at one end, and a number in lowest terms at the other."""
    first, last = finished_terms(case.sides[0]), finished_terms(case.sides[-1])
    if case.is_in_words or not (first and last and len(first) == len(last) == 1):
        return case.is_in_words
    number, variable = sorted((first[0], last[0]), key=lambda term: term.monomial)
    return not number.monomial and variable.coefficient == 1 and [n for _, n in variable.monomial] == [1]


def _compare(entry: Entry, before: RealRoots, after: RealRoots, unknown: str) -> None:
    entry.lost, entry.gained = _named(before.without(after)), _named(after.without(before))
    changes = [
        f"{verb} {' and '.join(root if root[0].isalpha() else f'{unknown} = {root}' for root in roots)}"
        for verb, roots in (("loses", entry.lost), ("gains", entry.gained))
        if roots
    ]
    entry.objection = f"This line {', and '.join(changes)}." if changes else ""


def _named(roots: RealRoots | None) -> tuple[str, ...]:
    if roots is None or roots.is_everything:
        return ("infinitely many roots",) if roots else ()
    rational, factors = roots.listed()
    return (*map(show_number, rational), *(f"each real root of {show_terms(terms)}" for terms in factors))


def _doubt_first_slip(readable: list[tuple[Entry, RealRoots]]) -> None:
    """Make the first wrong line unreadable if it may have been misread.

    It may start with a bullet, or be one of several cases that are worked one under another.
    """
    if not (place := next((place for place, (entry, _) in enumerate(readable) if entry.is_wrong), 0)):
        return
    (_, whole), (slip, _) = readable[place - 1 : place + 1]
    missing: RealRoots | None = whole
    for _, roots in readable[place:]:
        if missing and whole.without(roots) and not roots.without(whole):
            missing = missing.without(roots)
    has_bullets = all(DASH.match(entry.text) for entry, _ in readable)
    if has_bullets or not (missing or slip.gained):
        slip.error = InputError(BULLET_DOUBT if has_bullets else _ONE_CASE_DOUBT, slip.text)
        for entry, _ in readable[place:]:
            entry.objection, entry.lost, entry.gained = "", (), ()


def _with_advice(marking: Marking, cases: list[Case], roots: RealRoots, unknown: str) -> Marking:
    """The marking with a hint.

    The hint is the equation in factors, if it has any that it does not show yet, and otherwise the answer.
    """
    if roots.is_everything:
        return marking._replace(hint=Hint(None, EVERY_NUMBER))
    rational, irrational = roots.listed()
    if irrational:
        factor = show_terms(irrational[0])
        return marking._replace(note=f"The roots of {factor} are irrational, and radicals cannot be marked.")
    line = " or ".join(f"{unknown} = {show_number(root)}" for root in rational) or NO_SOLUTION
    left, right, *others = (side for case in cases for side in case.sides)
    if not others and not (right == polynomial(ZERO) and is_factored(left)):
        factors = irreducible_factors(difference(left, right))
        if rational and len(factors) > 1:
            powers = [Factor(f, factors.count(f) if factors.count(f) > 1 else None) for f in dict.fromkeys(factors)]
            line = f"{show(Expression((tuple(sorted(powers, key=lambda factor: len(factor.terms))),)))} = 0"
    return marking._replace(hint=Hint(None, line))
