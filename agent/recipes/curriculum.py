"""The mastering-rate curriculum of Willems, Lahlou and Bengio (2020).

After each round, every task gets a priority, called its attention, from its recent scores. Progress is the slope of a
line fitted to those scores, which the authors call Linreg. Most of the next round goes to the task with the highest
priority, which they call gAmax.
"""

from collections.abc import Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from statistics import fmean, linear_regression

from msgspec.structs import replace

from polyagent.env.problems.configs import CONFIGS, Config
from polyagent.env.settings import Settings, SettingsError

ByTask = dict[str, float]

# How each of the paper's tasks differs from the target configuration.
_TASKS: dict[str, dict[str, int]] = {
    "ADD": {"factors": 1, "least_factors": 1},
    "MUL2": {"products": 1, "least_products": 1, "factors": 2, "least_factors": 2},
    "MUL3": {"products": 1, "least_products": 1, "factors": 3, "least_factors": 2},
    "SCOEFF": CONFIGS["small-coeff"].limits,
    "MIXED": {},
}


class Curriculum(Settings, frozen=True):
    edges: tuple[tuple[str, ...], ...] = ()  # [A, B] says to learn A first; with none there is no curriculum
    tasks: tuple[Config, ...] = ()  # besides the paper's, or in place of those with the same name
    batches: int = 10  # how many batches a round has
    examples: int = 100  # how many examples each task is scored on after a round
    window: int = 10  # how many of a task's latest scores count
    power: float = 6.0
    progress_weight: float = 0.5
    to_predecessors: float = 0.2
    to_successors: float = 0.05
    exploration: float = 0.1

    def __post_init__(self) -> None:
        if any(len(edge) != 2 for edge in self.edges):
            raise SettingsError('an edge is a pair of tasks, such as ["ADD", "MIXED"]')
        own = [task.name for task in self.tasks]
        if unknown := set(self.order) - {*_TASKS, *own}:
            raise SettingsError(f"no task {min(unknown)!r}: define it in tasks, or use {', '.join(_TASKS)}")
        if unused := set(own) - set(self.order):
            raise SettingsError(f"the task {min(unused)!r} is on no edge")
        shares = self.progress_weight, self.to_predecessors, self.to_successors, self.exploration
        if min(self.batches, self.examples, self.window) < 1 or not all(0 <= x <= 1 for x in shares) or self.power < 0:
            raise SettingsError("a curriculum's counts must be positive, and its weights and shares from 0 to 1")

    @property
    def order(self) -> tuple[str, ...]:
        """The tasks, each after its predecessors."""
        try:
            return tuple(TopologicalSorter({b: self._predecessors(b) for _, b in self.edges}).static_order())
        except CycleError as error:
            raise SettingsError(f"the curriculum has a cycle: {' → '.join(error.args[1])}") from None

    def configs(self, task: str, targets: Sequence[Config]) -> tuple[Config, ...]:
        own = tuple(config for config in self.tasks if config.name == task)
        return own or tuple(replace(target, name=task, **_TASKS[task]) for target in targets)

    def mastering_rates(self, scores: Mapping[str, Sequence[float]]) -> ByTask:
        return {task: fmean(scores[task][-self.window :] or [0]) for task in self.order}

    def shares(self, scores: Mapping[str, Sequence[float]]) -> ByTask:
        """The next round's distribution over tasks, given each one's accuracies so far, from 0 to 1."""
        slopes = {task: _slope(scores[task][-self.window :]) for task in self.order}
        return self.greedy(self.spread(self.attention(self.mastering_rates(scores), slopes)))

    def attention(self, mastered: ByTask, slopes: ByTask) -> ByTask:
        """Each task's priority, which is high if the task is ready to be learnt and is not learnt yet."""
        steepest = max(map(abs, slopes.values())) or 1.0
        learnable: ByTask = {}  # the least mastering rate among all ancestors
        attention = {}
        for task in self.order:
            learnable[task] = min((min(mastered[a], learnable[a]) for a in self._predecessors(task)), default=1.0)
            progress, unlearnt = abs(slopes[task]) / steepest, 1 - mastered[task]
            promise = self.progress_weight * progress + (1 - self.progress_weight) * unlearnt
            outgrown = min((mastered[b] for b in self._successors(task)), default=0.0)
            attention[task] = learnable[task] ** self.power * promise * (1 - outgrown)
        return attention

    def spread(self, attention: ByTask) -> ByTask:
        attention = dict(attention)
        for task in reversed(self.order):
            for share, others in (
                (self.to_predecessors, self._predecessors(task)),
                (self.to_successors, self._successors(task)),
            ):
                given = share * attention[task]
                attention[task] -= given
                for other in others:
                    attention[other] += given / len(others)
        return attention

    def greedy(self, attention: ByTask) -> ByTask:
        """Give nearly all of the round to the task with most attention, and spread the rest evenly (gAmax)."""
        best = max(attention, key=attention.__getitem__)
        return {task: (1 - self.exploration) * (task == best) + self.exploration / len(attention) for task in attention}

    def _predecessors(self, task: str) -> list[str]:
        return [a for a, b in dict.fromkeys(self.edges) if b == task]

    def _successors(self, task: str) -> list[str]:
        return [b for a, b in dict.fromkeys(self.edges) if a == task]


def _slope(scores: Sequence[float]) -> float:
    return linear_regression(range(len(scores)), scores).slope if len(scores) > 1 else 0.0


CURRICULA = {
    "C": Curriculum((("ADD", "MUL3"), ("MUL3", "MIXED"), ("ADD", "MIXED"))),
    "C2": Curriculum((("ADD", "MUL2"), ("MUL2", "MUL3"), ("MUL3", "MIXED"), ("ADD", "MIXED"))),
    "C4": Curriculum((("ADD", "MUL2"), ("MUL2", "MUL3"), ("MUL3", "SCOEFF"), ("ADD", "SCOEFF"), ("SCOEFF", "MIXED"))),
}
