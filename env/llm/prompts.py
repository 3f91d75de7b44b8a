"""What a language model is asked: for a whole answer, or for the next line of a proof."""

from polyagent.env.prefix import Notation
from polyagent.verifier.goals import EXPANDED, FACTORED, Goal
from polyagent.verifier.steps import COARSE, FINE, WORKED, Granularity

_TASKS = {
    EXPANDED: "Expand and collect like terms",
    FACTORED: "Factor completely over the rationals, or answer prime",
}
_FOR_AN_ANSWER = {
    Notation.INFIX: "{}: {}\nPut the final answer in \\boxed{{}}.",
    Notation.PREFIX: (
        "This is in prefix notation, where () is a bracket around one operand. {}: {}\n"
        "Put the final answer, in the usual infix notation, in \\boxed{{}}."
    ),
}
_MOVES = {
    WORKED: "collect and order the terms of one bracket; or multiply two neighbouring factors term by term, without "
    "collecting; or add sums that are already multiplied out",
    FINE: "collect and order the terms of one bracket; or multiply out two neighbouring factors and collect; or add "
    "two neighbouring sums that are already multiplied out",
    COARSE: "collect and order the terms in the brackets of one product; or multiply out one whole product and "
    "collect; or, when all products are multiplied out, add them all",
}


def answer_prompt(problem: str, goal: Goal, notation: Notation = Notation.INFIX) -> str:
    return _FOR_AN_ANSWER[notation].format(_TASKS[goal], problem)


def step_prompt(state: str, goal: Goal, granularity: Granularity) -> str:
    move = "write one bracket as a product of factors" if goal is FACTORED else _MOVES[granularity]
    return (
        f"Take exactly one step: {move}. Write the highest powers first, and copy the rest unchanged.\n"
        f"The expression: {state}\nPut the whole next line in \\boxed{{}}."
    )
