"""Our rewards in the form that TRL's GRPOTrainer calls. It passes each column of the data set as a keyword."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from polyagent.env.llm.rewards import reward, step_rewards
from polyagent.env.prefix import Notation, to_infix
from polyagent.verifier.goals import EXPANDED, FACTORED

Completion = str | Sequence[Mapping[str, Any]]
Column = Sequence[str | None]


def trl_reward(
    completions: Sequence[Completion],
    problem: Column,
    notation: Column | None = None,
    goal: Column | None = None,
    **unused: Any,
) -> list[float | None]:
    """`reward` for each row.

    A row without a problem belongs to some other task. It gets None, which the trainer leaves out of that row's sum.
    """
    return _for_each_row(reward, completions, problem, notation, goal)


def trl_step_reward(
    completions: Sequence[Completion],
    problem: Column,
    notation: Column | None = None,
    goal: Column | None = None,
    **unused: Any,
) -> list[float | None]:
    """As `trl_reward`, with the sum of a row's `step_rewards`, so that right working earns a part."""
    return _for_each_row(_earned_by_steps, completions, problem, notation, goal)


def _earned_by_steps(problem: str, completion: str, *, goal: str) -> float:
    return round(sum((step.reward for step in step_rewards(problem, completion, goal=goal)), 0.0), 12)


def _for_each_row(
    score: Callable[..., float],
    completions: Sequence[Completion],
    problems: Column,
    notations: Column | None,
    goals: Column | None,
) -> list[float | None]:
    blanks = [None] * len(problems)
    # A data set may have a column called goal for some other use, so any other value means expanding.
    aims = [FACTORED if aim == FACTORED else EXPANDED for aim in goals or blanks]
    return [
        score(to_infix(text) if written == Notation.PREFIX else text, _text_of(completion), goal=aim)
        if isinstance(text, str) and text.strip()
        else None
        for text, written, aim, completion in zip(problems, notations or blanks, aims, completions, strict=True)
    ]


def _text_of(completion: Completion) -> str:
    """Of a conversation, only the model's last message counts: not a tool's reply."""
    if not isinstance(completion, list | tuple):
        return completion if isinstance(completion, str) else ""
    contents = [message.get("content") for message in completion if message.get("role", "assistant") == "assistant"]
    content = contents[-1] if contents else ""
    return "".join(part.get("text") or "" for part in content) if isinstance(content, list) else content or ""
