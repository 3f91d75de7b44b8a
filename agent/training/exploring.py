"""Learning from the verifier alone. In each round the network searches, and then trains on what the kernel accepted."""

from collections import deque
from random import Random

from polyagent.agent.formats import Explorable
from polyagent.agent.model.architectures import Model
from polyagent.agent.model.batches import Packed
from polyagent.agent.model.inference import Network
from polyagent.agent.model.tokens import Example
from polyagent.agent.recipes.recipe import Recipe
from polyagent.agent.training.batching import exactly
from polyagent.env.settings import SettingsError

# How many of the latest examples are kept, for each problem of a round. Hard ones are few, and old ones are soon
# learnt.
EASY_KEPT, HARD_KEPT = 100, 3


class Memory:
    """What recent rounds found. Searching costs more than training, so each finding is trained on several times."""

    def __init__(self, recipe: Recipe) -> None:
        (format,) = recipe.formats
        assert isinstance(format, Explorable)
        self.recipe, self.format = recipe, format
        self.easy: deque[Example] = deque(
            maxlen=EASY_KEPT * recipe.exploring.problems
        )  # greedy decoding got these right
        self.hard: deque[Example] = deque(maxlen=HARD_KEPT * recipe.exploring.problems)

    def explore(self, model: Model, rng: Random) -> dict[str, int]:
        """One round of search, on fresh problems. Gives its counts, for the log."""
        draw = self.recipe.problems.for_training
        problems = [draw(rng, with_answer=False) for _ in range(self.recipe.exploring.problems)]
        findings = self.format.explore(problems, Network(model, self.format.longest_output).decode)
        for example, was_hard in findings:
            (self.hard if was_hard else self.easy).append(example)
        return {"accepted": len(findings), "found_by_search": sum(finding.was_hard for finding in findings)}

    def batches(self, rng: Random) -> list[Packed]:
        if not (self.easy or self.hard):
            raise SettingsError("the kernel accepted nothing that the network wrote: start from a better checkpoint")
        exploring = self.recipe.exploring
        # A few hard examples must not fill whole batches, so their share starts small.
        share = exploring.hard_share * min(1, len(self.hard) / exploring.problems) if self.easy else 1
        easy, hard = list(self.easy), list(self.hard)
        drawn = iter(lambda: rng.choice(hard if rng.random() < share else easy), None)
        return exactly(exploring.batches, drawn, self.recipe)
