"""The paper's order of steps. It is a strategy: the kernel accepts a rule wherever it applies."""

from enum import StrEnum

from polyagent.verifier.expression import DONE, POWER, UNEXPANDED, UNTIDY, UNTIDY_INSIDE, Expression
from polyagent.verifier.factored import is_factored, pieces_of
from polyagent.verifier.goals import EXPANDED, FACTORED, Goal, is_end
from polyagent.verifier.sites import scope_of
from polyagent.verifier.steps import COARSE, FAC, MUL, SPLIT, SUM, WORKED, Granularity, Rule, Site

_ALONGSIDE: dict[int, int] = {UNTIDY_INSIDE: UNTIDY, POWER: UNEXPANDED}  # stages that are equally urgent


class Style(StrEnum):
    """The kernel leaves two things open in a worked proof: how many products a SumStep adds, and the order of pairs."""

    SCHOOL = "school"  # add all products at once, and distribute in FOIL order: (a+b)(c+d) is ac + ad + bc + bd
    BENCHMARK = "benchmark"  # add two products at a time, as the paper's fine steps do; (a+b)(c+d) is ac + bc + ad + bd


SCHOOL, BENCHMARK = Style


def summands_at(state: Expression, rule: Rule, site: Site, style: Style) -> int:
    """How many products the next worked step adds in this style, if it is a SumStep."""
    return len(scope_of(state, site).products) if rule is SUM and style is SCHOOL else 2


def next_site(state: Expression, granularity: Granularity = WORKED, goal: Goal = EXPANDED) -> tuple[Rule, Site] | None:
    """The paper's order: FacSteps, MulSteps, SumSteps, each from the left; inner brackets and powers go first.

    Factoring keeps to that order until it has one product of factors in normal form, and from then on it splits.
    """
    if goal is FACTORED and is_end(state, goal):
        return None
    if goal is FACTORED and is_due_to_split(state):
        return SPLIT, (0, 0)
    stages = state.stages
    if (lowest := min(stages)) == DONE:
        return (SUM, (0, 0)) if len(stages) > 1 else None
    i = stages.index(lowest)
    if lowest in _ALONGSIDE and (earlier := stages.find(_ALONGSIDE[lowest], 0, i)) >= 0:
        i = earlier
    product, stage = state.products[i], state.stages[i]
    j = 0 if stage == UNEXPANDED else bytes([factor.stage for factor in product]).index(stage)
    if isinstance(inside := product[j].body, Expression):
        inner = next_site(inside, granularity)
        assert inner is not None  # a bracket in normal form is no longer nested
        return inner[0], (i, j, *inner[1])
    return FAC if stage == UNTIDY else MUL, (i, 0 if granularity is COARSE else j)


def is_due_to_split(state: Expression) -> bool:
    return len(state.stages) == 1 and state.stages[0] >= POWER and bool(pieces_of(state)) and not is_factored(state)
