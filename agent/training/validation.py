"""Validation during a run, kept to a small share of the run's time."""

from collections.abc import Callable
from functools import partial
from random import Random
from statistics import fmean
from time import process_time
from typing import Any, NamedTuple

from polyagent.agent.formats import Format
from polyagent.agent.model.architectures import Model
from polyagent.agent.model.inference import Network
from polyagent.agent.recipes.recipe import LearnFrom, Recipe
from polyagent.agent.search import derive
from polyagent.agent.training.examples import in_turn, validation_proofs
from polyagent.agent.training.scoring import proofs_are_right
from polyagent.verifier.expression import Expression

PROOFS = 240
PROOFS_AT_A_TIME = 12
DECODED_AT_A_TIME = 60  # decoding gains much more from a large batch than scoring does
SHARE_OF_TIME = 0.04  # well under a tenth, because the time of the next few proofs can only be foreseen roughly
SHARE_AT_THE_END = 0.08  # so that the weights that are kept get a score, even if an earlier point used up its share


class Score(NamedTuple):
    proofs: int
    accuracy: float | None  # in percent; None if there was no time for any proof


class Validation:
    def __init__(self, recipe: Recipe) -> None:
        self.proofs: list[Any]
        self.are_right: Callable[[Model, list[Any]], list[bool]]
        if recipe.learn_from is LearnFrom.TEACHER:
            self.proofs, self.are_right, self.lot = (
                validation_proofs(recipe, PROOFS),
                proofs_are_right,
                PROOFS_AT_A_TIME,
            )
        else:
            self.proofs = in_turn(recipe.problems.for_validation(with_answer=False), PROOFS)
            self.are_right, self.lot = partial(_kernel_accepts, recipe.formats[0]), DECODED_AT_A_TIME
        Random(0).shuffle(self.proofs)  # so that the first few are a fair sample of all
        # On the wall clock, a machine that slept during validation would leave it in debt for the rest of the run.
        self.started = process_time()
        self.spent = self.latest = 0.0  # seconds in all, and for the last few proofs

    def score(self, model: Model, is_last: bool = False) -> Score:
        """Greedy full-proof accuracy, on as many of the proofs as there is time for."""
        right: list[bool] = []
        while len(right) < len(self.proofs):
            now = process_time()
            if self.spent + self.latest > (SHARE_AT_THE_END if is_last else SHARE_OF_TIME) * (now - self.started):
                break
            right += self.are_right(model, self.proofs[len(right) : len(right) + self.lot])
            self.latest = process_time() - now
            self.spent += self.latest
        return Score(len(right), 100 * fmean(right) if right else None)


def _kernel_accepts(format: Format, model: Model, problems: list[Expression]) -> list[bool]:
    """For each problem, whether the kernel accepts the network's greedy proof of it.

    With no teacher there is no target to compare with, so the network must write the whole proof.
    """
    policy = format.policy(Network(model, format.longest_output).decode)
    return [found.complete for found in derive(problems, policy, beam=1, fallback=False, goal=format.referee.goal)]
