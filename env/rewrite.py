"""The Gymnasium environment `polyagent/Rewrite-v0`."""

from pathlib import Path
from random import Random
from typing import Any

import gymnasium

from polyagent.env import teacher
from polyagent.env.problems.configs import Config
from polyagent.env.problems.families import load_family, proof_goal
from polyagent.env.problems.listed import Listing, read_start
from polyagent.env.problems.sampler import Split
from polyagent.env.settings import SettingsError, one_of
from polyagent.env.text_space import AsciiText
from polyagent.env.transition import Action, action_text, transition
from polyagent.verifier.expression import Expression
from polyagent.verifier.goals import is_complete
from polyagent.verifier.kernel import Theorem, start
from polyagent.verifier.printer import show
from polyagent.verifier.reading import InputError, declared_names
from polyagent.verifier.steps import Granularity, Refusal

PROVED_REWARD = 1.0
REFUSED_REWARD = -0.1
_ROOM_FOR_A_SITE = 1024  # characters by which an action may be longer than a state


class RewriteEnv(gymnasium.Env[str, Action]):
    """Bring a polynomial to normal form, or with the goal `factored` into its factors, one verified step at a time.

    ## Actions
    Text such as `MulStep 0,0: 20*x^5 + 16*x^3`, a `Step`, or the whole next line. Any site where the rule applies
    will do.

    ## Observations
    The state, as text.

    ## Rewards
    1 for the step that reaches the goal, 0 for any other accepted step, so that a longer proof earns no more,
    and -0.1 for a refused one. That leaves the state as it was, with the reason in `info["reason"]`.

    ## End of episode
    It terminates at the goal. `gymnasium.make` truncates it after `max_episode_steps`, by default 200.
    """

    metadata = {"render_modes": ["ansi"], "render_fps": 4}  # noqa: RUF012

    def __init__(
        self,
        config: Config | str | Path | None = None,
        variables: int = 1,
        granularity: str = "worked",
        split: str = "train",
        max_length: int = 65_536,
        render_mode: str | None = None,
        goal: str = "expanded",
        problems: Listing | None = None,
    ) -> None:
        self.goal, self._rng = proof_goal(goal), Random()
        self.granularity, self.split = one_of(Granularity, granularity, "granularity"), one_of(Split, split, "split")
        self._problems = load_family(config, self.goal, variables, problems).draws(self.split, self._rng)
        self.max_length, self.render_mode = max_length, render_mode
        self.observation_space, self.action_space = AsciiText(max_length), AsciiText(max_length + _ROOM_FOR_A_SITE)
        self._theorem: Theorem | None = None  # the theorem that the problem equals the current state
        self._text = self._last_action = ""

    @property
    def theorem(self) -> Theorem:
        if self._theorem is None:
            raise gymnasium.error.ResetNeeded("call reset() first")
        return self._theorem

    @property
    def state(self) -> Expression:
        return self.theorem.right

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[str, dict[str, Any]]:
        """Draws a problem, or takes `options["problem"]`, with any longer names in `options["vars"]`."""
        super().reset(seed=seed)
        # The sampler keeps to Python's generator, whose stream never changes, so `np_random` only gives it a seed.
        self._rng.seed(int(self.np_random.bit_generator.random_raw()) if seed is None else seed)
        options = options or {}
        if unknown := options.keys() - {"problem", "vars"}:
            raise SettingsError(f"unknown option {min(unknown)!r}: the options are problem and vars")
        if "problem" in options:
            state = read_start(options["problem"], self.goal, declared_names(options.get("vars", ())))
        else:
            state = next(self._problems)
        if len(text := show(state)) > self.max_length:
            raise InputError(f"too large: the problem has more than max_length={self.max_length} characters")
        self._theorem, self._text, self._last_action = start(state), text, ""
        return text, {"proved": is_complete(self._theorem, self.goal)}

    def step(self, action: Action) -> tuple[str, float, bool, bool, dict[str, Any]]:
        longest = self.max_length + _ROOM_FOR_A_SITE
        if isinstance(action, str) and len(action) > longest:  # reading it could take seconds
            outcome: Theorem | Refusal = Refusal("size", f"an action has at most {longest} characters")
        else:
            outcome = transition(self.theorem, action, self.granularity, goal=self.goal)
        if not isinstance(outcome, Refusal) and len(text := show(outcome.right)) > self.max_length:
            outcome = Refusal("size", f"the state would have more than max_length={self.max_length} characters")
        if isinstance(outcome, Refusal):
            reward, reason, self._last_action = REFUSED_REWARD, str(outcome), f"refused ({outcome})"
        else:
            assert outcome.steps
            self._theorem, self._text, self._last_action = outcome, text, outcome.steps[-1].rule
            reward, reason = PROVED_REWARD * is_complete(outcome, self.goal), ""
        proved = is_complete(self.theorem, self.goal)
        return self._text, reward, proved, False, {"accepted": not reason, "reason": reason, "proved": proved}

    def expert_action(self) -> str | None:
        """The teacher's next action, or None at the goal."""
        step = teacher.next_step(self.state, self.granularity, self.goal)
        return step and action_text(step)

    def render(self) -> Any:
        return f"{self._text}    {self._last_action}".rstrip() if self.render_mode == "ansi" else None
