"""The step that leads from one written line to the next, if the kernel accepts one."""

from polyagent.verifier import kernel
from polyagent.verifier.expression import Expression
from polyagent.verifier.goals import Goal
from polyagent.verifier.kernel import VerifiedStep
from polyagent.verifier.limits import within_limits
from polyagent.verifier.matching import readings, steps_between
from polyagent.verifier.sites import covered
from polyagent.verifier.steps import Granularity, Refusal


def matching_step(before: Expression, after: Expression, goal: Goal) -> VerifiedStep | None:
    for reading in readings(before, after):
        for granularity in Granularity:
            for step in steps_between(before, reading, granularity, goal):
                try:
                    if within_limits(covered(before, step.rule, step.site, granularity, step.summands)):
                        (verified,) = kernel.rewrite(kernel.start(before), step, granularity).steps or ()
                        return verified
                except Refusal:
                    continue
    return None
