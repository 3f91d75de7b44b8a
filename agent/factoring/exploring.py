"""Finding training examples in factoring with no teacher. The network guesses, and the kernel says yes or no."""

from polyagent.agent.asking import Asking
from polyagent.agent.factoring import spelling
from polyagent.agent.factoring.policy import proposal_from
from polyagent.agent.formats import Finding
from polyagent.agent.model.tokens import END, Example, OutOfRange, Request
from polyagent.env.splitting import next_to_split
from polyagent.env.transition import transition
from polyagent.verifier import kernel
from polyagent.verifier.expression import Expression
from polyagent.verifier.goals import FACTORED
from polyagent.verifier.order import is_due_to_split
from polyagent.verifier.steps import WORKED, Refusal

BEAM = 24


def findings_from(state: Expression) -> Asking[Request, list[Finding]]:
    """Factor the brackets in turn and keep each accepted guess, until the state is factored or no guess is accepted."""
    if not is_due_to_split(state):
        return []
    try:
        source = spelling.source(terms := next_to_split(state))
    except OutOfRange:
        return []
    for width in (1, BEAM):
        (ranked,) = yield [Request(source, width)]
        for hypothesis in ranked:
            step = proposal_from(state, terms, hypothesis, is_bound=False).action
            if not isinstance(outcome := transition(kernel.start(state), step, WORKED, goal=FACTORED), Refusal):
                finding = Finding(Example(source, (*hypothesis.tokens, END)), was_hard=width > 1)
                return [finding, *(yield from findings_from(outcome.right))]
    return []
