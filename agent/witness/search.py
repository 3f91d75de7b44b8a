"""The search for a whole statement: a counterexample, or witnesses for every goal."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from polyagent.agent.witness.points import Point
from polyagent.agent.witness.polynomials import Space
from polyagent.agent.witness.refutation import LOW_DEGREES, Refutation
from polyagent.agent.witness.scaling import balancing_units
from polyagent.agent.witness.work import Work
from polyagent.verifier.decision import used_facts, uses_order
from polyagent.verifier.expression import Number, names_in
from polyagent.verifier.statements import Relation, Statement, Witness

WORK = 3_000_000  # at effort 1
EXTRA_DEGREES = 6  # at effort 1; each doubling of the effort allows two more


class Finding(NamedTuple):
    witnesses: tuple[Witness, ...] = ()
    point: dict[str, Number] | None = None  # a counterexample
    tried: str = ""  # what was tried, if there is neither


class _Goal:
    """How far the search for one goal has come."""

    def __init__(self, space: Space, hypotheses: tuple[Relation, ...], goal: Relation | None, work: Work) -> None:
        self.whole = Refutation(space, hypotheses, goal, work)
        self.found: dict[Refutation, list[Witness] | None] = {}
        self.extra = 0  # degrees above those of the facts

    @cached_property
    def parts(self) -> list[Refutation]:
        """The refutations that the goal needs. An equation that algebra cannot prove is split into two inequalities."""
        whole = self.whole
        halves = whole.goal.halves if whole.goal else ()
        return [Refutation(whole.space, whole.hypotheses, half, whole.work) for half in halves] or [whole]

    @property
    def witnesses(self) -> list[Witness]:
        """The witnesses of all the parts. The list is empty until every part has been settled."""
        found = [self.found.get(part) or [] for part in ([self.whole] if self.found.get(self.whole) else self.parts)]
        return [witness for witnesses in found for witness in witnesses] if all(found) else []

    def by_algebra(self) -> None:
        self.found[self.whole] = self.whole.by_algebra()

    def by_order(self, most_extra: int) -> None:
        """Search higher degrees, going on from the last one that was searched in full."""
        while not self.witnesses and self.extra <= most_extra:
            for part in self.parts:
                self.found[part] = self.found.get(part) or part.by_order(self.extra)
            self.extra += 1


def search(statement: Statement, effort: float = 1) -> Finding:
    """Search the statement as it stands, which gives the simplest answers, and then with its variables rescaled."""
    relations, spare = (*statement.hypotheses, *statement.goals), Work(WORK * effort / 3)
    names = frozenset(name for r in relations for side in (r.left, r.right) for name in names_in(side))
    with np.errstate(all="ignore"):  # an overflow spoils only a guess
        finding = _search(statement, plain := Space(names), Work(WORK * effort), effort)
        if finding.tried:
            with spare.share(1):
                units = balancing_units([plain.poly(relation.gap) for relation in relations], spare)
                if not (second := _search(statement, Space(names, units), spare, effort)).tried:
                    return second
    return finding


def _search(statement: Statement, space: Space, work: Work, effort: float) -> Finding:
    goals = [_Goal(space, statement.hypotheses, goal, work) for goal in dict.fromkeys(statement.goals)]

    def counterexample(points: Iterable[Point]) -> dict[str, Number] | None:
        return next(filter(statement.fails_at, map(space.point, points)), None)

    # Each stage gets a share of the work that is left, so that no stage and no goal can starve those after it.
    for goal in goals:
        with work.share(1 / 4):
            if (point := counterexample(goal.whole.surveyed[0])) is not None:
                return Finding(point=point)
    for goal in goals:
        with work.share(1 / 2):
            goal.by_algebra()
        with work.share(1 / 2):
            goal.by_order(0)
        with work.share(1 / 25):
            goal.by_order(LOW_DEGREES)
    for goal in (goal for goal in goals if not goal.witnesses):
        with work.share(1 / 4):
            if (point := counterexample(goal.whole.points())) is not None:
                return Finding(point=point)
    contradiction = _contradiction(_Goal(space, statement.hypotheses, None, work), work)
    for goal in [] if contradiction else goals:
        with work.share(1):
            goal.by_order(EXTRA_DEGREES + 2 * (int(effort).bit_length() - 1))
    return _finding(statement, goals, contradiction)


def _finding(statement: Statement, goals: list[_Goal], contradiction: Witness | None) -> Finding:
    unsettled = next((goal for goal in goals if not goal.witnesses), None)
    found = () if unsettled else tuple([witness for goal in goals for witness in goal.witnesses])
    # A witness that makes no use of its denied goal refutes the hypotheses.
    needless = (w for w in found if w.hypotheses == statement.hypotheses and len(w.hypotheses) not in used_facts(w))
    contradiction = contradiction or next((replace(witness, goal=None) for witness in needless), None)
    if not contradiction:
        return Finding(found, tried=_tried(unsettled) if unsettled else "")
    # What algebra proves from i^2 = -1 is worth having, although no real number is such an i.
    is_complex = uses_order(contradiction) and not any(map(uses_order, found))
    return Finding((*found, contradiction) if is_complex else (contradiction,))


def _contradiction(hypotheses: _Goal, work: Work) -> Witness | None:
    """A witness that the hypotheses contradict each other, if one is found.

    That is usually a mistake of the user's, so it is worth a look even when the goal is proved.
    """
    with work.share(1 / 10):
        if not hypotheses.whole.surveyed[0]:
            hypotheses.by_algebra()
            hypotheses.by_order(LOW_DEGREES)
    return next(iter(hypotheses.witnesses), None)


def _tried(goal: _Goal) -> str:
    reached = min(part.reached for part in goal.parts if not goal.found.get(part))
    squares = f"sums of squares up to degree {reached}" if reached else "sums of squares until the work ran out"
    algebra = "algebra on the equations, " * any(fact.kind == "=" for fact in goal.whole.facts)
    return f"rational points, {algebra}and {squares}"
