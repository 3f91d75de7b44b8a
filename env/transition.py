"""Actions, and the one transition that the environment, the prover and the evaluator all take."""

import operator
import re

from polyagent.verifier.expression import Expression, names_in
from polyagent.verifier.goals import EXPANDED, FACTORED, Goal, is_complete
from polyagent.verifier.kernel import Theorem, rewrite
from polyagent.verifier.matching import step_to, summands_for
from polyagent.verifier.order import next_site
from polyagent.verifier.printer import show
from polyagent.verifier.reading import InputError, read
from polyagent.verifier.steps import SUM, WORKED, Granularity, Refusal, Rule, Step

Action = Step | str | Expression  # an Expression, or text with no rule and site, is the whole next state

ACTION = re.compile(rf"\s*({'|'.join(Rule)})\s+([0-9]{{1,9}}(?:\s*,\s*[0-9]{{1,9}})*)\s*:(.*)", re.DOTALL)
_NUMBER = re.compile(r"[0-9]+")  # int() does not skip all that \s matches


def transition(
    theorem: Theorem, action: Action, granularity: Granularity, in_order: bool = False, goal: Goal = EXPANDED
) -> Theorem | Refusal:
    """Put an action to the kernel. `in_order` also refuses a sound step that is not the paper's next one."""
    try:
        # Without this, multiplying out and factoring again would earn the reward a second time.
        if goal is FACTORED and is_complete(theorem, goal):
            raise Refusal("site", "it is factored already")
        step = as_step(theorem.right, action, granularity, goal)
        if step.rule not in goal.rules:
            raise Refusal("site", f"a {step.rule} is for factoring, and the goal is {goal}")
        if in_order and (step.rule, step.site) != next_site(theorem.right, granularity, goal):
            raise Refusal("site", "that is not the next site in order")
        return rewrite(theorem, step, granularity)
    except Refusal as refusal:
        return refusal


def action_text(action: Action) -> str:
    if isinstance(action, Step):
        return f"{action.rule} {','.join(map(str, action.site))}: {show(action.after)}"
    return show(action) if isinstance(action, Expression) else str(action)


def as_step(state: Expression, action: object, granularity: Granularity, goal: Goal = EXPANDED) -> Step:
    if isinstance(action, Expression):
        return step_to(state, action, granularity, goal)
    if isinstance(action, Step):
        try:
            if isinstance(action.after, Expression):
                site = tuple(map(operator.index, action.site))
                return Step(Rule(action.rule), site, action.after, operator.index(action.summands))
        except TypeError, ValueError:
            pass
        raise Refusal("form", "a Step is a Rule, a tuple of integers and an Expression")
    if isinstance(action, str) and (parts := ACTION.fullmatch(action)):
        rule, site, after = Rule(parts[1]), tuple(map(int, _NUMBER.findall(parts[2]))), _read(parts[3], state)
        return Step(rule, site, after, summands_for(state, site, after) if rule is SUM and granularity is WORKED else 2)
    if isinstance(action, str) and action.strip() and ":" not in action:
        return step_to(state, _read(action.strip().removeprefix("="), state), granularity, goal)
    raise Refusal("form", "an action is the whole next line, or a step written as in 'MulStep 0,0: x^2 + x'")


def _read(text: str, state: Expression) -> Expression:
    try:
        return read(text, names_in(state))
    except InputError as error:
        raise Refusal("form", error.cause) from None
