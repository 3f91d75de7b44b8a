"""The outcome of a check: a verdict, and an entry for each expression that was written."""

from dataclasses import dataclass
from enum import StrEnum
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

from polyagent.verifier.checking.labels import matching_step
from polyagent.verifier.expansion import difference, normal_form
from polyagent.verifier.expression import Expression, Monomial, Number, Term, all_terms, polynomial, variables_of
from polyagent.verifier.goals import EXPANDED, Goal
from polyagent.verifier.kernel import Theorem, VerifiedStep
from polyagent.verifier.phrases import RULE_PHRASES, phrase_of
from polyagent.verifier.points import nonzero_point, value_at
from polyagent.verifier.printer import show_number, show_terms
from polyagent.verifier.reading import InputError
from polyagent.verifier.steps import Rule


class Verdict(StrEnum):
    FINISHED = "finished"
    UNFINISHED = "unfinished"
    WRONG = "wrong"
    UNREADABLE = "unreadable"


class TermSlip(NamedTuple):
    monomial: Monomial
    expected: Number
    found: Number


class Slip(NamedTuple):
    """How a line differs from the one before it, once both are expanded."""

    terms: tuple[TermSlip, ...]
    point: dict[str, int]
    expected: Fraction  # the two lines' values there
    found: Fraction

    @staticmethod
    def between(before: Expression, after: Expression) -> Slip:
        expanded = normal_form(before), normal_form(after)
        expected, found = ({m: c for c, m, _ in terms} for terms in expanded)
        gap = difference(*map(polynomial, expanded))
        point = dict.fromkeys(variables_of([*all_terms(before), *all_terms(after)]), 1) | nonzero_point(gap)
        terms = tuple(TermSlip(m, expected.get(m, 0), found.get(m, 0)) for _, m, _ in gap)
        return Slip(terms, point, value_at(before, point), value_at(after, point))

    def as_json(self) -> dict[str, Any]:
        def values(of: TermSlip | Slip) -> dict[str, str]:
            return {"expected": show_number(of.expected), "found": show_number(of.found)}

        terms = [{"term": show_terms((Term(1, term.monomial),)), **values(term)} for term in self.terms]
        return {"terms": terms, "point": self.point, **values(self)}


@dataclass
class Entry:
    line: int
    text: str
    expression: Expression | None = None
    before: Expression | None = None  # what it was compared with
    theorem: Theorem | None = None  # the theorem that it equals the problem, or else the last line with a slip
    slip: Slip | None = None
    error: InputError | None = None  # why it cannot be read
    objection: str = ""  # why a saved proof fails here, why "prime" is wrong, or how an equation's roots changed
    lost: tuple[str, ...] = ()  # the roots that only the line before has
    gained: tuple[str, ...] = ()
    stated_rule: Rule | None = None
    goal: Goal = EXPANDED  # which decides the rules that it may be labelled with

    @property
    def is_wrong(self) -> bool:
        return bool(self.slip or self.objection)

    @property
    def rule(self) -> Rule | None:
        return self._step.rule if self._step else self.stated_rule

    @property
    def phrase(self) -> str:
        """The rule in plain words."""
        return phrase_of(self._step) if self._step else RULE_PHRASES[self.rule] if self.rule else ""

    @cached_property
    def _step(self) -> VerifiedStep | None:
        """The step that leads to this line, if there is one.

        It is found on demand, since a verdict does not need it.
        """
        if self.stated_rule or self.is_wrong or not (self.before and self.expression):
            return None
        return matching_step(self.before, self.expression, self.goal)


class Hint(NamedTuple):
    rule: Rule | None  # None in solving, and when all that is left is to say "prime"
    line: str


class Marking(NamedTuple):
    verdict: Verdict
    entries: list[Entry]
    open_end: Expression | None = None  # where to go on from, when it is unfinished
    goal: Goal = EXPANDED  # the goal that a hint should lead towards
    hint: Hint | None = None  # a ready-made hint, for solving, where no rule gives one
    note: str = ""  # why it cannot be finished
    is_undecided: bool = False  # it is about a statement that may be false, so nothing is "right so far"

    @property
    def line(self) -> int | None:
        """The number of the first line that cannot be read, or else of the first that is wrong."""
        unread = (entry for entry in self.entries if entry.error)
        first = next(unread, None) or next((entry for entry in self.entries if entry.is_wrong), None)
        return first.line if first else None

    @staticmethod
    def of(entries: list[Entry], finished: bool, end: Expression | None, goal: Goal = EXPANDED) -> Marking:
        if any(entry.error for entry in entries):
            return Marking(Verdict.UNREADABLE, entries)
        if any(entry.is_wrong for entry in entries):
            return Marking(Verdict.WRONG, entries)
        return Marking(Verdict.FINISHED, entries) if finished else Marking(Verdict.UNFINISHED, entries, end, goal)

    @staticmethod
    def unreadable(line: int, text: str, error: InputError) -> Marking:
        return Marking(Verdict.UNREADABLE, [Entry(line, text, error=error)])
