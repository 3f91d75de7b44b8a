"""The kernel for statements over the reals: the only maker of a `Truth`, and the judge of a counterexample.

A witness denies the goal, and adds up multiples of the facts to a sum that cannot be 0. A theorem that the sum expands
to 0 then shows that the facts cannot all hold.
"""

import operator
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple, final

from polyagent.verifier.expression import NEGATION, ZERO, Expression, Factor, Number, Term, bracket, polynomial
from polyagent.verifier.kernel import Theorem, genuine
from polyagent.verifier.points import value_at
from polyagent.verifier.steps import Refusal

NOTHING = polynomial(ZERO)
_TESTS = {"=": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_OPPOSITES = {"=": "!=", "!=": "=", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}


def _require(holds: bool, reason: str) -> None:
    if not holds:
        raise Refusal("witness", reason)


def _are(values: object, *kinds: type) -> bool:
    return type(values) is tuple and all(type(value) in kinds for value in values)


@dataclass(frozen=True, slots=True)
class Relation:
    left: Expression
    sign: str
    right: Expression

    def __post_init__(self) -> None:
        _require(_are((self.left, self.right), Expression), "a relation is between two expressions")
        _require(type(self.sign) is str and self.sign in _TESTS, "a sign is one of = != < <= > >=")

    @property
    def denied(self) -> Relation:
        return Relation(self.left, _OPPOSITES[self.sign], self.right)

    @property
    def halves(self) -> tuple[Relation, ...]:
        """The two inequalities that make up an equation."""
        return tuple([Relation(self.left, sign, self.right) for sign in ("<=", ">=") if self.sign == "="])

    @property
    def kind(self) -> str:
        """How `gap` compares with 0: one of = != > >=."""
        return self.sign.replace("<", ">")

    @property
    def gap(self) -> Expression:
        """The larger side minus the smaller. For = and !=, it is the left side minus the right."""
        high, low = (self.right, self.left) if "<" in self.sign else (self.left, self.right)
        if low == NOTHING:
            return high
        first = () if high == NOTHING else high.products
        if low.terms is None:
            return Expression((*first, (NEGATION, bracket(low))))
        opposite = tuple([term._replace(coefficient=-term.coefficient) for term in low.terms])
        if high.terms is None:
            return Expression((*first, (Factor(opposite),)))
        return polynomial(high.terms + opposite if first else opposite)

    def holds_at(self, point: Mapping[str, Number]) -> bool:
        _require(_are(tuple(point.values()), int, Fraction), "a point has exact coordinates")
        return bool(_TESTS[self.sign](value_at(self.left, point), value_at(self.right, point)))


@dataclass(frozen=True, slots=True)
class Statement:
    """The claim that wherever all the hypotheses hold, so do all the goals."""

    hypotheses: tuple[Relation, ...]
    goals: tuple[Relation, ...]

    def __post_init__(self) -> None:
        _require(_are(self.hypotheses, Relation), "the hypotheses are a tuple of relations")
        _require(_are(self.goals, Relation) and self.goals != (), "the goals are a tuple of one or more relations")

    def fails_at(self, point: Mapping[str, Number]) -> bool:
        return all(fact.holds_at(point) for fact in self.hypotheses) and not all(g.holds_at(point) for g in self.goals)


class Summand(NamedTuple):
    """A part of a witness: weight · base² · the gaps of some facts, which are given by their numbers."""

    weight: Number
    base: Expression | None
    facts: tuple[int, ...]


class Multiple(NamedTuple):
    """A part of a witness: any polynomial, the cofactor, times the gap of an equation."""

    cofactor: Expression
    fact: int


@dataclass(frozen=True, slots=True)
class Witness:
    """Why the goal follows from the hypotheses, if `total` is 0. With no goal, why they contradict each other."""

    hypotheses: tuple[Relation, ...]
    goal: Relation | None
    summands: tuple[Summand, ...]  # the first is not 0, and if there are more, none is negative
    multiples: tuple[Multiple, ...]  # each is 0

    def __post_init__(self) -> None:
        _require(_are(self.hypotheses, Relation) and _are((self.goal,), Relation, type(None)), "facts are relations")
        _require(_are(self.summands, Summand) and self.summands != (), "a witness has one or more summands")
        _require(_are(self.multiples, Multiple), "the multiples are a tuple")
        kinds = {place: fact.kind for place, fact in enumerate(self.facts)}
        for weight, base, places in self.summands:
            _require(_are((weight,), int, Fraction) and weight > 0, "a weight must be an exact positive number")
            _require(_are((base,), Expression, type(None)), "only an expression can be squared")
            _require(_are(places, int) and set(places) <= set(kinds), "a summand uses a fact that was not given")
            unsigned = [place for place in places if kinds[place] == "!=" and places.count(place) % 2]
            _require(len(self.summands) == 1 or not unsigned, "an odd power of a fact with != may be negative")
        for cofactor, place in self.multiples:
            _require(type(cofactor) is Expression, "a cofactor is an expression")
            _require(type(place) is int and kinds.get(place) == "=", "only a given equation may have any cofactor")
        _, base, places = self.summands[0]
        _require(base is None and all(kinds[place] in (">", "!=") for place in places), "the first summand may be 0")

    @property
    def facts(self) -> tuple[Relation, ...]:
        return (*self.hypotheses, self.goal.denied) if self.goal else self.hypotheses

    @property
    def total(self) -> Expression:
        gaps = [bracket(fact.gap) for fact in self.facts]
        products = [
            (Factor((Term(weight),)), *([bracket(base, 2)] if base else []), *(gaps[place] for place in sorted(places)))
            for weight, base, places in self.summands
        ]
        return Expression((*products, *((bracket(cofactor), gaps[place]) for cofactor, place in self.multiples)))


@final
@dataclass(frozen=True, slots=True, init=False)
class Truth:
    """The kernel's word that the statement holds for all real values of its variables."""

    statement: Statement

    def __init__(self, *_: object, **__: object) -> None:
        raise TypeError("only the kernel makes a truth")


def establish(statement: Statement, witnesses: tuple[Witness, ...], theorems: tuple[Theorem, ...]) -> Truth:
    """Make a Truth from witnesses that cover every goal, each with the theorem that its total is 0. Raises Refusal."""
    _require(type(statement) is Statement and _are(witnesses, Witness), "a truth needs a statement and witnesses")
    for witness, theorem in zip(witnesses, theorems, strict=True):
        _require(genuine(theorem).left == witness.total, "the steps are not about the witness's identity")
        _require(theorem.right == NOTHING, "the witness does not add up to 0")
    _require(all(_follows(statement.hypotheses, goal, witnesses) for goal in statement.goals), "a goal is not covered")
    truth = object.__new__(Truth)
    object.__setattr__(truth, "statement", statement)
    return truth


def _follows(hypotheses: tuple[Relation, ...], goal: Relation, witnesses: tuple[Witness, ...]) -> bool:
    """Whether the witnesses show that the goal follows from the hypotheses.

    One witness may do it. An equation also follows from its two inequalities. And a goal follows if it does so both
    where some relation holds and where it does not.
    """
    near = [w for w in witnesses if w.goal in (goal, None) and w.hypotheses[: len(hypotheses)] == hypotheses]
    if any(witness.hypotheses == hypotheses for witness in near):
        return True
    if goal.halves and all(_follows(hypotheses, half, witnesses) for half in goal.halves):
        return True
    case = near[0].hypotheses[len(hypotheses)] if near else None
    return case is not None and all(_follows((*hypotheses, c), goal, witnesses) for c in (case, case.denied))
