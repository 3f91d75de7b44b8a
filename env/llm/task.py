"""A problem with its answer, and what the formulas of one completion are worth beside it."""

import re
from functools import cache, cached_property

from polyagent.env import teacher
from polyagent.env.llm.formulas import Formula, formulas_in
from polyagent.env.llm.partial_results import PartialResults
from polyagent.verifier.expansion import normal_form
from polyagent.verifier.expression import Expression, Product, Terms, all_terms, names_in, variables_of
from polyagent.verifier.finished import finished_terms
from polyagent.verifier.limits import Budget, TooLarge
from polyagent.verifier.reading import InputError, read, read_problem

SPARE_CHARACTERS = 20_000  # how many characters of a completion's formulas are read, beyond ten times the right answer
SPARE_WORK = 30_000  # how many terms may be written for one completion, beyond what the problem itself takes

_LETTER_BEFORE_BRACKET = re.compile(r"(?<![\\A-Za-z])[A-Za-z](?= *+(?:\\left)?[(\[])")
_LABEL = re.compile(r"\(?[A-Za-z](?:\)|\([a-z]\))?")


class Task:
    def __init__(self, text: str, declared: frozenset[str]) -> None:
        self.problem, *other_side = _read_polynomial(text, declared)
        if other_side:
            raise InputError("a reward needs one expression as its problem, not an identity", text)
        self.text, self.names, self.answer = text, declared | names_in(self.problem), normal_form(self.problem)

    def is_answered_by(self, state: Expression | None) -> bool:
        if state is None or finished_terms(state) != self.answer:
            return False
        if state != self.problem:
            return True
        # `x^1 + 2` and `x + (-3)` pass for finished, but as the question each asks for more than a copy.
        has_fraction = any(term.coefficient.denominator > 1 for term in self.answer)
        return (has_fraction or state.terms is not None) and not any(term.spelling for term in all_terms(state))

    def is_finished(self, state: Expression) -> bool:
        """Whether it has the shape of an answer, right or wrong."""
        return finished_terms(state) is not None

    def steps_left(self, state: Expression) -> int:
        """How many steps lead to the answer from a state that equals the problem."""
        return sum(1 for _ in teacher.solve(state))

    def formulas_in(self, completion: str) -> list[Formula]:
        return formulas_in(completion, self.names)

    def stands_for(self, state: Expression) -> Terms | None:
        """The state's normal form if that can be had without expanding, and otherwise None."""
        return finished_terms(state)

    @cached_property
    def products(self) -> tuple[Product, ...]:
        """The products whose factors honest working may mention."""
        return self.problem.products

    @cached_property
    def partial_results(self) -> PartialResults:
        return PartialResults(self.products, self.answer)

    def is_quoted_by(self, state: Expression) -> bool:
        """Whether the state is made of the problem's own brackets, as `x+2` and `(x+3)(x+2)` are for `(x+2)(x+3)`."""
        return all(factor.body in self._brackets for product in state.products for factor in product)

    @cached_property
    def _brackets(self) -> frozenset[Terms | Expression]:
        return frozenset(factor.body for product in self.problem.products for factor in product)

    @cached_property
    def length(self) -> int:
        """Roughly how many characters the problem and its answer have together."""
        digits = sum(c.numerator.bit_length() + c.denominator.bit_length() for c, _, _ in self.answer) // 3
        return len(self.text) + digits + sum(8 * len(term.monomial) + 3 for term in self.answer)

    @cached_property
    def work(self) -> float:
        budget = Budget()
        budget.spend_on(self.problem)
        return budget.work


class Reader:
    """Reads and judges the formulas of one completion, each text once, under one allowance of characters and work."""

    def __init__(self, task: Task) -> None:
        self.task = task
        self.steps = 1  # the allowance is for so many lines of working
        self._budget, self._work, self._characters = Budget(SPARE_WORK), 0.0, 0
        self.state, self.value = cache(self._state), cache(self._value)
        self.is_finished, self.is_answer = cache(self._is_finished), cache(self._is_answer)

    @property
    def is_spent(self) -> bool:
        extra = self._characters - SPARE_CHARACTERS
        return extra > 0 and extra > 10 * self.steps * self.task.length

    def is_right(self, text: str) -> bool:
        return self.value(text) == self.task.answer

    def is_in_scope(self, text: str) -> bool:
        """Whether it is a polynomial in the problem's variables."""
        value = self.value(text)
        return value is not None and self.task.names.issuperset(variables_of(value))

    def is_problem(self, text: str) -> bool:
        return self.state(text) == self.task.problem

    def is_other_answer(self, text: str) -> bool:
        return self.is_finished(text) and self.is_in_scope(text) and not self.is_right(text)

    def is_partial_result(self, text: str) -> bool:
        return (value := self.value(text)) is not None and value in self.task.partial_results

    def is_label(self, text: str) -> bool:
        """Whether it is a name that the problem does not have, such as an option's `B`, or `f(x)`."""
        return bool(_LABEL.fullmatch(text)) and text.lstrip("(")[0] not in self.task.names

    def is_arithmetic(self, text: str) -> bool:
        return (state := self.state(text)) is not None and not names_in(state)

    def is_new_sum(self, text: str) -> bool:
        """Whether it is finished, has several terms, and is not just quoted from the problem."""
        state = self.state(text)
        if state is None or not self.is_finished(text) or self.task.is_quoted_by(state):
            return False
        return len(self.value(text) or ()) > 1

    def resembles_answer(self, text: str) -> bool:
        """Whether the text could be a try at the answer, going by its shape.

        A single term could not be taken for a sum. A bare number or variable could be taken only for another of its
        kind.
        """
        if (value := self.value(text)) is None:
            return self.state(text) is not None
        kind, wanted = _kind(value), _kind(self.task.answer)
        return self.is_in_scope(text) and (kind in ("sum", wanted) or (kind == "term" and wanted != "sum"))

    def _state(self, text: str) -> Expression | None:
        """The expression that the text spells, or None if it cannot be read."""
        self._characters += len(text) + 1
        try:
            return None if self.is_spent else read(text, self.task.names, self._budget)
        except InputError:
            return None

    def _value(self, text: str) -> Terms | None:
        """The text's normal form, or None if it cannot be read or would take far more work than the problem."""
        if (state := self.state(text)) is None:
            return None
        if terms := self.task.stands_for(state):
            return terms
        trial = Budget(SPARE_WORK + 4 * self.steps * self.task.work)
        trial.work = self._work
        try:
            trial.spend_on(state)
        except TooLarge:
            return None
        self._work = trial.work
        return normal_form(state)

    def _is_finished(self, text: str) -> bool:
        return (state := self.state(text)) is not None and self.task.is_finished(state)

    def _is_answer(self, text: str) -> bool:
        return self.is_finished(text) and self.is_right(text) and self.task.is_answered_by(self.state(text))


def _read_polynomial(text: str, declared: frozenset[str]) -> tuple[Expression, ...]:
    """A reward's problem is known to be a polynomial, so the `h` of `h(a+b)` is a variable and not a function."""
    try:
        return read_problem(text, declared)
    except InputError:
        return read_problem(text, declared.union(_LETTER_BEFORE_BRACKET.findall(text)))


def _kind(value: Terms) -> str:
    (coefficient, monomial, _), *others = value
    if others or not monomial:
        return "sum" if others else "number"
    return "variable" if coefficient == 1 and sum(power for _, power in monomial) == 1 else "term"
