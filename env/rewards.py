"""Rewards for language models. No completion makes them raise or run long, and they need no signal or timer."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from polyagent.env import answers, teacher
from polyagent.verifier.expression import Expression, Terms, all_terms, names_in
from polyagent.verifier.finished import finished_terms
from polyagent.verifier.kernel import normal_form
from polyagent.verifier.limits import Budget, TooLarge
from polyagent.verifier.prefix import Notation, to_infix
from polyagent.verifier.printer import show_terms
from polyagent.verifier.reading import InputError, declared_names, read, read_problem
from polyagent.verifier.reading.working import is_name_of

MAX_COMPLETION = 1_000_000  # characters; a longer one earns nothing
SPARE_CHARACTERS = 20_000  # are read of a completion's answers, beyond ten times the right one
SPARE_WORK = 30_000  # terms are written for a completion's steps, beyond the problem's own work for each of its steps


class StepReward(NamedTuple):
    line: int  # of the completion, without its thinking
    text: str
    right: bool  # it equals the problem
    reward: float


class _Task(NamedTuple):
    problem: Expression
    names: frozenset[str]
    answer: Terms


def reward(problem: str, completion: str, *, variables: str | Iterable[str] = ()) -> float:
    """1.0 for a finished, right answer, and otherwise 0.0. A problem that cannot be read raises InputError."""
    task, text = _task(problem, declared_names(variables)), _visible(completion)
    marked = answers.marked_answers(text)
    given = dict.fromkeys(marked or [answers.last_line(text)])
    # Outside a box, only earlier claims that are polynomials can conflict with the last line.
    rivals = dict.fromkeys(() if marked else answers.declared_answers(text))
    length = sum(map(len, (*given, *rivals)))
    if length > SPARE_CHARACTERS and length > SPARE_CHARACTERS + 10 * len(show_terms(task.answer)):
        return 0.0
    if any(_is_other_answer(side, task) for rival in rivals for side in answers.sides(rival)[-1:]):
        return 0.0
    return float(all(_is_right(answers.sides(answer), task) for answer in given))


def step_rewards(problem: str, completion: str, *, variables: str | Iterable[str] = ()) -> list[StepReward]:
    """One for each expression in the working. Together they come to 1.0 when one of them is the finished answer.

    A right step earns the share of the problem's own proof by which it beats the best step before it, so copies,
    detours and wrong lines earn nothing.
    """
    task = _task(problem, declared_names(variables))
    whole = best = max(1, _steps_left(task.problem))
    own = Budget()
    own.spend_on(task.problem)
    budget = Budget(SPARE_WORK + 2 * whole * own.work)
    room = SPARE_CHARACTERS + 10 * whole * (len(problem) + len(show_terms(task.answer)))
    scored: list[StepReward] = []
    for number, line in enumerate(_visible(completion).splitlines(), 1):
        for side in answers.sides(answers.unboxed(line)):
            if (room := room - len(side) - 1) < 0:
                return scored
            if state := _read(side, task):
                left = _distance(state, task, budget)
                gain = 0 if left is None else max(0, best - left)
                scored.append(StepReward(number, side, left is not None, gain / whole))
                best -= gain
    return scored


def trl_reward(
    completions: Sequence[str | Sequence[Mapping[str, Any]]],
    problem: Sequence[str],
    notation: Sequence[str] | None = None,
    **unused: Any,
) -> list[float]:
    """A reward function for TRL's GRPOTrainer, which passes each column of the data set as a keyword."""
    notations = notation or [Notation.INFIX] * len(problem)
    return [
        reward(to_infix(text) if written == Notation.PREFIX else text, _text_of(completion))
        for text, written, completion in zip(problem, notations, completions, strict=True)
    ]


def _text_of(completion: str | Sequence[Mapping[str, Any]]) -> str:
    """Of a conversation, only the model's last message counts: not a tool's reply."""
    if isinstance(completion, str):
        return completion
    contents = [message.get("content") for message in completion if message.get("role", "assistant") == "assistant"]
    content = contents[-1] if contents else ""
    return "".join(part.get("text") or "" for part in content) if isinstance(content, list) else content or ""


@lru_cache(maxsize=256)
def _task(problem: str, declared: frozenset[str]) -> _Task:
    expression, *other_side = read_problem(problem, declared)
    if other_side:
        raise InputError("a reward needs one expression as its problem, not an identity", problem)
    return _Task(expression, declared | names_in(expression), normal_form(expression))


def _visible(completion: object) -> str:
    is_usable = isinstance(completion, str) and len(completion) <= MAX_COMPLETION
    return answers.without_thinking(str(completion)) if is_usable else ""


def _read(text: str, task: _Task) -> Expression | None:
    try:
        return read(text, task.names)
    except InputError:
        return None


def _is_right(sides: list[str], task: _Task) -> bool:
    if not sides or any(_is_other_answer(side, task) and not is_name_of(side, sides[-1]) for side in sides[:-1]):
        return False
    return (state := _read(sides[-1], task)) is not None and _is_answer(state, task)


def _is_answer(state: Expression, task: _Task) -> bool:
    if finished_terms(state) != task.answer:
        return False
    # `x^1 + 2` passes for finished, but as the question it asks for more than a copy.
    return state != task.problem or not any(term.spelling for term in all_terms(state))


def _is_other_answer(text: str, task: _Task) -> bool:
    state = _read(text, task)
    return state is not None and names_in(state) <= task.names and finished_terms(state) not in (None, task.answer)


def _distance(state: Expression, task: _Task, budget: Budget) -> int | None:
    """Steps to the answer; None if the state is wrong, or would take too long to expand."""
    if _is_answer(state, task):
        return 0
    spent = budget.work
    try:
        budget.spend_on(state)
    except TooLarge:
        budget.work = spent  # nothing was expanded
        return None
    return max(1, _steps_left(state)) if normal_form(state) == task.answer else None


def _steps_left(state: Expression) -> int:
    return sum(1 for _ in teacher.solve(state))
