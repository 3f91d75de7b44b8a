"""A problem to factor. The rules that find a completion's answer stay the same, with "prime" as one more formula."""

import re
from functools import cached_property

from polyagent.env import teacher
from polyagent.env.llm.formulas import Formula, formulas_in
from polyagent.env.llm.task import Reader, Task
from polyagent.env.llm.wording import words
from polyagent.verifier.expression import Expression, Product, Terms, polynomial
from polyagent.verifier.factorable import to_factor
from polyagent.verifier.factored import common_factor, is_factored, is_lone_sum, may_be_called_prime, pieces_of
from polyagent.verifier.goals import FACTORED
from polyagent.verifier.reading import read
from polyagent.verifier.reading.prime import PRIME, with_one_word_for_prime

_WORD = read(PRIME, [PRIME])  # it is read as if it were a variable
_WRONG_SUM = read(f"{PRIME} + 1", [PRIME]).terms  # what the word stands for where it is untrue

_CLAUSE_END = re.compile(r"[.,;:!?\n]")
_IS = re.compile(r"(?:which )?is(?: also| \w+ly)?")
_DOUBTS = re.compile(r"\b(?:if|whether|unless|doubt|unsure)\b|(?:not|n't) (?:know|think|believe|say|tell|sure|certain)")
_NAMES_A_PART = re.compile(r"\b(?:factor|bracket|number|coefficient|constant|term|discriminant)s? (?:is|are)$")
_ASKS_OR_QUALIFIES = re.compile(r"[ $*]*+(?:\?|factor|number)")


class FactoringTask(Task):
    def __init__(self, text: str, declared: frozenset[str]) -> None:
        super().__init__(text, declared)
        self.factored = polynomial(self.answer)
        to_factor([self.problem], text)
        for _, step in teacher.solve(self.factored, goal=FACTORED):
            self.factored = step.after
        self.is_prime = may_be_called_prime(self.answer)
        self.names |= {PRIME}

    def is_answered_by(self, state: Expression | None) -> bool:
        """Whether a state that is known to equal the problem is its complete factorisation.

        A prime must be answered by the word "prime", and not by a copy of the question.
        """
        if state is None or state == _WORD or is_lone_sum(state):
            return state == _WORD and self.is_prime
        return _brackets(state) == _brackets(self.factored) and is_factored(state)

    def is_finished(self, state: Expression) -> bool:
        return pieces_of(state) is not None

    def steps_left(self, state: Expression) -> int:
        """The steps left are one for each bracket still to be found, and one for any common factor.

        They can be counted without factoring the state.
        """
        if (pieces := pieces_of(state)) is None:
            return 1 + self.steps_left(polynomial(self.answer))
        has_common = any(len(terms) > 1 and _is_worth_taking_out(terms) for terms, _ in pieces)
        return _brackets(self.factored) - _brackets(state) + has_common

    def formulas_in(self, completion: str) -> list[Formula]:
        """The completion's formulas, with "prime" among them only where it is asserted of the problem.

        Where it is said of something else, that subject is left out too.
        """
        kept: list[Formula] = []
        reader, clause = Reader(self), ""
        for formula in formulas_in(with_one_word_for_prime(completion), self.names):
            clause = _CLAUSE_END.split(f"{clause} {formula.before}"[-200:])[-1]
            if formula.result.text != PRIME or formula.is_equation or (formula.is_marked and formula.is_alone):
                kept.append(formula)
            elif _is_said_of_another(formula, reader):
                if kept and not (kept[-1].is_marked or kept[-1].is_equation or kept[-1].result.text == PRIME):
                    kept.pop()
            elif _is_asserted(words(clause), formula.after):
                kept.append(formula)
        return kept

    def stands_for(self, state: Expression) -> Terms | None:
        if state == _WORD:
            return self.answer if self.is_prime else _WRONG_SUM
        return super().stands_for(state)

    @cached_property
    def products(self) -> tuple[Product, ...]:
        return *self.problem.products, *self.factored.products


def _is_said_of_another(word: Formula, reader: Reader) -> bool:
    if word.subject is None or not _IS.fullmatch(words(word.before)):
        return False
    return not (reader.is_label(word.subject) or reader.is_right(word.subject))


def _is_asserted(lead_in: str, after: str) -> bool:
    return not (_DOUBTS.search(lead_in) or _NAMES_A_PART.search(lead_in) or _ASKS_OR_QUALIFIES.match(after))


def _brackets(product: Expression) -> int:
    return sum(copies for terms, copies in pieces_of(product) or () if len(terms) > 1)


def _is_worth_taking_out(terms: Terms) -> bool:
    number, monomial, _ = common_factor(terms)
    return bool(monomial) or abs(number) != 1
