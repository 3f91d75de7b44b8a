"""Any function from prompts to completions, as a policy."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from inspect import iscoroutinefunction
from math import nan
from typing import SupportsFloat

from polyagent.agent.policy import Proposal
from polyagent.env.llm.formulas import formulas_in
from polyagent.env.llm.prompts import answer_prompt, step_prompt
from polyagent.env.llm.rewards import visible
from polyagent.env.settings import SettingsError
from polyagent.env.transition import ACTION
from polyagent.verifier.expression import Expression, names_in
from polyagent.verifier.goals import EXPANDED, Goal
from polyagent.verifier.limits import within_limits
from polyagent.verifier.matching import readings, steps_between, with_fractions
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
    name: str = field(default="TextPolicy", kw_only=True)  # for reports
    goal: Goal = field(default=EXPANDED, kw_only=True)  # `evaluate` and `factor` set these three
    granularity: Granularity = field(default=WORKED, kw_only=True)
    gives_answers: bool = field(default=False, kw_only=True)
    replies: dict[str, list[tuple[str, float | None]]] = field(default_factory=dict, kw_only=True, repr=False)

    def __post_init__(self) -> None:
        if not callable(self.complete) or iscoroutinefunction(self.complete):
            raise SettingsError("complete must be a function from prompts to completions, and not an async one")
        if not (self.prompt is None or callable(self.prompt)):
            raise SettingsError('prompt must be a function from a state to its prompt, such as "Expand {}".format')

    def asked_for(self, goal: Goal, granularity: Granularity = WORKED, answers: bool = False) -> TextPolicy:
        """The same model with the same memory, set to another task."""
        return replace(self, goal=goal, granularity=granularity, gives_answers=answers)

    def propose(self, states: Sequence[Expression], beam: int) -> list[list[Proposal]]:
        prompts = [self._prompt_for(show(state)) for state in states]
        if new := [prompt for prompt in dict.fromkeys(prompts) if prompt not in self.replies]:
            replies = self.complete(list(new))
            if (
                isinstance(replies, str | Mapping)
                or not isinstance(replies, Iterable)
                or len(replies := list(replies)) != len(new)
            ):
                raise SettingsError(f"complete was given a list of {len(new)} prompts, and must return a list as long")
            self.replies.update(zip(new, map(_best_first, replies), strict=True))
        return [
            [self._proposal(state, *completion) for completion in self.replies[prompt][:beam]]
            for state, prompt in zip(states, prompts, strict=True)
        ]

    def _prompt_for(self, state: str) -> str:
        if self.prompt:
            if not isinstance(prompt := self.prompt(state), str):
                raise SettingsError("prompt must return text; make chat messages from it in complete")
            return prompt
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
        spellings = [line] if line == state else [with_fractions(line), line]  # a copy must not become a step
        ways = (one for spelling in spellings for one in readings(state, spelling))
        fitting = (one for one in ways if any(steps_between(state, one, self.granularity, self.goal)))
        return next(fitting, line)


def offered_line(state: Expression, text: str) -> Expression | None:
    """The line that a completion offers.

    That is its last box, or else the last formula that can be read. One on a line of its own comes before those in
    sentences, which often only explain it.
    """
    names = names_in(state)
    formulas = formulas_in(text, names)
    unboxed = sorted(formulas, key=lambda formula: formula.is_alone)[::-1]
    for formula in [formula for formula in formulas if formula.is_marked][-1:] or unboxed:
        with suppress(InputError):
            if within_limits(line := read(formula.result.text, names)):
                return line
    return None


def _best_first(reply: object) -> list[tuple[str, float | None]]:
    completions = _completions(reply)
    if any(score is None for _, score in completions):
        return completions
    return sorted(completions, key=lambda completion: -(completion[1] or 0))


def _completions(reply: object) -> list[tuple[str, float | None]]:
    match reply:
        case str(text):
            return [(text, None)]
        case None:  # as an endpoint gives for a refusal
            return [("", None)]
        case (str(text), score) if score is None or isinstance(score, SupportsFloat):
            return [(text, None if score is None else float(score))]
        case [*several]:
            return [completion for one in several for completion in _completions(one)]
    raise SettingsError(
        f"a completion is text, or text with one log-probability for all its tokens, and not {type(reply).__name__}"
    )
