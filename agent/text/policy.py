"""Any function from prompts to completions, as a policy."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from math import nan
from typing import Any

from polyagent.agent.policy import Proposal
from polyagent.env.llm.formulas import formulas_in
from polyagent.env.llm.prompts import answer_prompt, step_prompt
from polyagent.env.llm.rewards import visible
from polyagent.env.settings import SettingsError
from polyagent.env.transition import ACTION
from polyagent.verifier.expression import Expression, names_in
from polyagent.verifier.goals import EXPANDED, Goal
from polyagent.verifier.limits import within_limits
from polyagent.verifier.matching import readings, steps_between
from polyagent.verifier.printer import show
from polyagent.verifier.reading import InputError, read
from polyagent.verifier.steps import WORKED, Granularity

Completion = str | tuple[str, float]  # the second is its log-probability


@dataclass(frozen=True)
class TextPolicy:
    """`complete` takes a list of prompts. For each it gives a completion, or a list of them with the best first.

    `prompt` makes your own prompt from the text of a state. No prompt is ever sent twice.
    """

    complete: Callable[[list[str]], Sequence[Completion | Sequence[Completion]]]
    prompt: Callable[[str], str] | None = None
    goal: Goal = field(default=EXPANDED, kw_only=True)  # `evaluate` and `factor` set these three
    granularity: Granularity = field(default=WORKED, kw_only=True)
    gives_answers: bool = field(default=False, kw_only=True)
    replies: dict[str, list[tuple[str, float | None]]] = field(default_factory=dict, kw_only=True, repr=False)

    def asked_for(self, goal: Goal, granularity: Granularity = WORKED, answers: bool = False) -> "TextPolicy":
        """The same model with the same memory, set to another task."""
        return replace(self, goal=goal, granularity=granularity, gives_answers=answers)

    def propose(self, states: Sequence[Expression], beam: int) -> list[list[Proposal]]:
        prompts = [self._prompt_for(show(state)) for state in states]
        if new := [prompt for prompt in dict.fromkeys(prompts) if prompt not in self.replies]:
            replies = self.complete(list(new))
            if isinstance(replies, str) or len(replies := list(replies)) != len(new):
                raise SettingsError(f"complete was given a list of {len(new)} prompts, and must return a list as long")
            self.replies.update(zip(new, map(_ranked, replies), strict=True))
        return [
            [self._proposal(state, *completion) for completion in self.replies[prompt][:beam]]
            for state, prompt in zip(states, prompts, strict=True)
        ]

    def _prompt_for(self, state: str) -> str:
        if self.prompt:
            return self.prompt(state)
        return (
            answer_prompt(state, self.goal) if self.gives_answers else step_prompt(state, self.goal, self.granularity)
        )

    def _proposal(self, state: Expression, text: str, log_probability: float | None) -> Proposal:
        action = text if self.gives_answers else self._action(state, visible(text))
        note = "malformed: the completion has no line that can be read" * (action is None)
        # Without a probability the confidence is not a number, which keeps the step out of all calibration.
        return Proposal(action, log_probability or 0.0, nan if log_probability is None else None, note=note)

    def _action(self, state: Expression, text: str) -> Expression | str | None:
        if ACTION.fullmatch(text):
            return text
        if (line := offered_line(state, text)) is None:
            return None
        fitting = (one for one in readings(state, line) if any(steps_between(state, one, self.granularity, self.goal)))
        return next(fitting, line)


def offered_line(state: Expression, text: str) -> Expression | None:
    """The line that a completion offers: its last box, or with no box the last formula that can be read."""
    names = names_in(state)
    formulas = formulas_in(text, names)
    for formula in [formula for formula in formulas if formula.is_marked][-1:] or formulas[::-1]:
        with suppress(InputError):
            if within_limits(line := read(formula.result.text, names)):
                return line
    return None


def _ranked(reply: Any) -> list[tuple[str, float | None]]:
    match reply:
        case str(text):
            return [(text, None)]
        case None:  # as an endpoint gives for a refusal
            return []
        case (str(text), score) if score is None or hasattr(score, "__float__"):
            return [(text, None if score is None else float(score))]
        case [*several]:
            return [completion for one in several for completion in _ranked(one)]
    raise SettingsError(f"a completion is text, or text with its log-probability, and not {type(reply).__name__}")
