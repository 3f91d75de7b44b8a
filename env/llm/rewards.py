"""Rewards for language models. No completion makes them raise or run long, and they need no signal or timer."""

import re
from collections.abc import Iterable
from functools import lru_cache

from polyagent.env.llm.answers import earns
from polyagent.env.llm.factoring_task import FactoringTask
from polyagent.env.llm.steps import StepReward, shares
from polyagent.env.llm.task import SPARE_CHARACTERS, SPARE_WORK, Reader, Task
from polyagent.env.llm.thinking import without_thinking
from polyagent.env.problems.families import proof_goal
from polyagent.verifier.goals import FACTORED
from polyagent.verifier.limits import Budget
from polyagent.verifier.reading import InputError, declared_names, read

MAX_COMPLETION = 1_000_000  # characters; a longer one earns nothing
_BARE_FORMULA = re.compile(r"(?:[0-9(a-z]|-(?! ))(?:[-+*^()0-9 ]++|(?<![a-z])[a-z])*+(?<![-* ])")


def reward(problem: str, completion: str, *, goal: str = "expanded", variables: str | Iterable[str] = ()) -> float:
    """1.0 for a finished, right answer, and otherwise 0.0. A problem that cannot be read raises InputError."""
    task, text = _task_for(problem, goal, declared_names(variables)), visible(completion)
    return float(_is_bare_answer(text, task) or earns(task.formulas_in(text), Reader(task)))


def step_rewards(
    problem: str, completion: str, *, goal: str = "expanded", variables: str | Iterable[str] = ()
) -> list[StepReward]:
    """One for each step of the working. Together they come to at most 1.0, and to that only if `reward` is 1.0.

    A right step earns the share of the problem's own proof by which it beats the best step before it, so copies and
    detours earn nothing. Nor does anything after a wrong finished answer.
    """
    task = _task_for(problem, goal, declared_names(variables))
    return list(shares(task.formulas_in(visible(completion)), task))


@lru_cache(maxsize=256)  # a trainer scores many completions of one problem in a row
def _task_for(problem: str, goal: str, declared: frozenset[str]) -> Task:
    return (FactoringTask if proof_goal(goal) is FACTORED else Task)(problem, declared)


def _is_bare_answer(text: str, task: Task) -> bool:
    """Whether the completion is just the right answer, with no prose and nothing to multiply out.

    This is only a shortcut, which saves the search for the answer.
    """
    is_short = len(text) <= SPARE_CHARACTERS or len(text) <= task.length
    try:
        is_bare = is_short and type(task) is Task and _BARE_FORMULA.fullmatch(text)
        return bool(is_bare and task.is_answered_by(read(text, task.names, Budget(SPARE_WORK))))
    except InputError:
        return False


def visible(completion: object) -> str:
    is_usable = isinstance(completion, str) and len(completion) <= MAX_COMPLETION
    return without_thinking(str(completion)) if is_usable else ""
