"""Sharing one reward among the lines of a model's working."""

from collections.abc import Iterator
from typing import NamedTuple

from polyagent.env.llm.answers import earns
from polyagent.env.llm.formulas import Formula
from polyagent.env.llm.offers import Firmness, firmness
from polyagent.env.llm.task import Reader, Task
from polyagent.env.llm.wording import is_denied


class StepReward(NamedTuple):
    line: int  # its line's number in the completion, once the thinking is removed
    text: str
    right: bool  # it equals the problem
    reward: float


def shares(formulas: list[Formula], task: Task) -> Iterator[StepReward]:
    # The reader remembers the answer, so that is still paid when long working has used up the allowance.
    is_solved = earns(formulas, reader := Reader(task))
    whole = unpaid = reader.steps = max(1, task.steps_left(task.problem))
    seen: set[str] = set()
    for formula in formulas:
        is_meant = not is_denied(formula)
        for text, line, _ in formula.sides:
            if not (state := reader.state(text)) or not _is_step(text, formula, reader):
                continue
            right, gain = reader.is_right(text), 0
            if right and is_meant and unpaid and text not in seen:
                seen.add(text)
                left = 0 if is_solved and reader.is_answer(text) else max(1, task.steps_left(state))
                gain = max(0, unpaid - left)
            elif unpaid and not right and _is_guess(text, formula, reader, is_solved):
                unpaid = 0
            unpaid -= gain
            yield StepReward(line, text, right, gain / whole)


def _is_step(text: str, formula: Formula, reader: Reader) -> bool:
    """Whether the text counts as a step. A mention such as the `2` of "degree 2" does not, nor the `y` of `y = …`."""
    return reader.resembles_answer(text) or (
        text == formula.result.text and firmness(formula, reader) >= Firmness.OFFERED
    )


def _is_guess(text: str, formula: Formula, reader: Reader, is_solved: bool) -> bool:
    """Whether a wrong line counts as a guess at the answer.

    Without a right answer at the end, any wrong line may be a guess in disguise, such as `x^2 + 4x + 6 + 0`.
    """
    if not reader.is_in_scope(text):
        return False
    if is_solved and (not reader.is_finished(text) or _is_short_aside(formula, reader)):
        return False
    if firmness(formula, reader) >= Firmness.DECLARED or reader.is_right(formula.sides[0].text):
        return True
    return reader.resembles_answer(text) and not reader.is_partial_result(text)


def _is_short_aside(formula: Formula, reader: Reader) -> bool:
    """Whether the formula is a short side calculation, such as `x(x+3) = x^2+3x`.

    One with as many terms as the answer may be a guess at it, unless the answer has only one term.
    """
    first, terms = formula.sides[0].text, reader.value(formula.result.text) or ()
    is_aside = (
        formula.is_equation and not formula.is_marked and reader.is_in_scope(first) and not reader.is_right(first)
    )
    return is_aside and len(terms) < max(2, len(reader.task.answer))
