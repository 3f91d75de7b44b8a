"""What a policy is scored on, and by what test."""

from enum import StrEnum
from typing import NamedTuple

from polyagent.agent.evaluation.trials import CERTAIN_ABOVE, Examiner
from polyagent.agent.loading import TrainedPolicy
from polyagent.agent.policy import Policy
from polyagent.agent.recipes.choices import LayoutChoice
from polyagent.agent.referee import StepReferee
from polyagent.agent.text.policy import TextPolicy
from polyagent.agent.text.referee import AnswerReferee
from polyagent.env.settings import SettingsError, one_of
from polyagent.verifier.goals import FACTORED, Goal
from polyagent.verifier.order import BENCHMARK


class ScoreOn(StrEnum):
    STEPS = "steps"
    ANSWERS = "answers"


class ScoreBy(StrEnum):
    EXACT = "exact"  # it is the expected output, with its terms in their order
    KERNEL = "kernel"  # the kernel accepts it


class Scoring(NamedTuple):
    on: ScoreOn
    by: ScoreBy

    @staticmethod
    def for_policy(policy: object, goal: Goal, on: str, by: str | None) -> Scoring:
        """The scoring for this policy, with defaults for what was left open.

        Factoring has no single right step, and a language model does not know our order of steps, so the kernel judges
        those two.
        """
        if not isinstance(policy, Policy):
            advice = ": wrap a function from prompts to completions in TextPolicy" * callable(policy)
            raise SettingsError(
                f"a policy needs a method propose(states, beam), and {type(policy).__name__} has none{advice}"
            )
        usual = ScoreBy.KERNEL if goal is FACTORED or isinstance(policy, TextPolicy) else ScoreBy.EXACT
        scoring = Scoring(one_of(ScoreOn, on, "score-on"), one_of(ScoreBy, by or usual, "score-by"))
        if scoring.on is ScoreOn.ANSWERS and not isinstance(policy, TextPolicy):
            raise SettingsError("only a TextPolicy gives final answers; other policies are scored on steps")
        if goal is FACTORED and scoring.by is ScoreBy.EXACT:
            raise SettingsError("factors may come in any order, so only the kernel can score them")
        return scoring

    def examiner(self, policy: Policy, goal: Goal, choice: LayoutChoice, beam: int, threshold: float) -> Examiner:
        by_kernel = self.by is ScoreBy.KERNEL
        if isinstance(policy, TrainedPolicy):
            policy.require_goal(goal)
            guided = policy.for_search(BENCHMARK) if policy.format.takes_steps else None
            certain = max(CERTAIN_ABOVE, threshold)
            return Examiner(policy, guided, beam, policy.format.referee, by_kernel, certain_above=certain)
        steps = choice.steps_of_own_policy()
        if isinstance(policy, TextPolicy):
            policy = policy.asked_for(goal, steps, answers=self.on is ScoreOn.ANSWERS)
        if self.on is ScoreOn.ANSWERS:
            return Examiner(policy, None, beam, AnswerReferee(goal), by_kernel)
        return Examiner(policy, policy, beam, StepReferee(steps, goal, in_order=not by_kernel), by_kernel)
