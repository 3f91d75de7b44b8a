"""Working whose goal is `factored`. Its lines are compared as ever, and its last step may be the word "prime"."""

from polyagent.verifier.checking.derivation import mark_derivation
from polyagent.verifier.checking.marking import Entry, Marking, Verdict
from polyagent.verifier.expansion import normal_form
from polyagent.verifier.expression import Terms, polynomial
from polyagent.verifier.factorable import excess_of, to_factor
from polyagent.verifier.factored import is_lone_sum, may_be_called_prime, pieces_of
from polyagent.verifier.finished import finished_terms
from polyagent.verifier.goals import FACTORED, Goal
from polyagent.verifier.reading import InputError, read
from polyagent.verifier.reading.prime import PRIME
from polyagent.verifier.reading.working import Row


def mark_factoring(rows: list[Row], declared: frozenset[str]) -> Marking:
    """Mark working whose goal is a factorisation.

    A line such as "x^2+4 is prime" under (x^2+4)(x-2) is not a step, and is marked as a remark on that bracket.
    """
    steps, remarks = rows[:1], []
    for row in rows[1:]:
        if terms := _bracket_called_prime(row, steps[-1], declared):
            remarks.append(Entry(row.number, f"{row.sides[0]} is {PRIME}", objection=_objection_to_prime(terms)))
        else:
            steps.append(row)
    marking = _mark_steps(steps, declared)
    entries = sorted(marking.entries + remarks, key=lambda entry: entry.line)
    return Marking.of(entries, marking.verdict is Verdict.FINISHED, marking.open_end, FACTORED)


def _bracket_called_prime(row: Row, above: Row, declared: frozenset[str]) -> Terms | None:
    if row.sides[1:] != [PRIME] or row.continues or row.trouble:
        return None
    try:
        terms, product = finished_terms(read(row.sides[0], declared)), read(above.sides[-1], declared)
    except InputError:
        return None
    if not terms or len(terms) == 1 or excess_of(product) or excess_of(polynomial(terms)):
        return None
    is_bracket = any(piece.terms == terms for piece in pieces_of(product) or ())
    return terms if is_bracket and normal_form(product) != terms else None


def _mark_steps(rows: list[Row], declared: frozenset[str]) -> Marking:
    *earlier, final = rows
    if says_prime := final.sides[-1] == PRIME and (len(rows) > 1 or len(final.sides) > 1):
        rows = [*earlier, final._replace(sides=final.sides[:-1])] if len(final.sides) > 1 else earlier
    verdict, entries, *_ = mark_derivation(rows, Goal.EQUAL, declared)
    for entry in entries:
        entry.goal = FACTORED
    last = entries[-1].theorem  # it starts at the problem, or else at the last slip
    if verdict is Verdict.UNREADABLE or last is None:
        return Marking.of(entries, False, None)
    try:
        to_factor([last.left])
    except InputError as error:
        if verdict is not Verdict.WRONG:
            entries[0].error = InputError(error.cause, entries[0].text)
        return Marking.of(entries, False, None)
    if says_prime:
        entries.append(Entry(final.number, PRIME, objection=_objection_to_prime(normal_form(last.left))))
    # For a prime, a copy of the question would pass for its factors, so the answer has to be the word.
    finished = says_prime or (FACTORED.is_reached(last) and not is_lone_sum(last.right))
    return Marking.of(entries, finished, last.right, FACTORED)


def _objection_to_prime(terms: Terms) -> str:
    return "" if may_be_called_prime(terms) else "it is not prime"
