"""The network under the verifier's guidance. Each call can be checked alone, so only a wrong one is tried again."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

from polyagent.agent.asking import Asking, drive, relay, together
from polyagent.agent.model.tokens import Decode, Hypothesis, Malformed, Request, Tokens
from polyagent.agent.policy import Proposal
from polyagent.agent.worked.calls import Answer, Call, Choice, Choose, Collect, Distribute, Halve
from polyagent.agent.worked.layout import Layout
from polyagent.agent.worked.plan import in_smaller_windows
from polyagent.agent.worked.unaided import UnaidedPolicy, proposal_for
from polyagent.verifier.expression import Expression, Factor, Terms, polynomial
from polyagent.verifier.order import SCHOOL, Style, next_site
from polyagent.verifier.rules import require_normal_form, require_pairwise
from polyagent.verifier.steps import Refusal

# In a site of more calls, or a call of more tokens, a wrong window is halved at once. That costs a fifth of a beam.
MANY_CALLS, MANY_TOKENS = 4, 40


@dataclass(frozen=True)
class GuidedPolicy:
    """A policy that has the kernel check each call, and tries a wrong one again.

    With a beam of one this is plain greedy decoding. A wider beam has the kernel's help, so never use it for a figure
    that is reported as unaided.
    """

    decode: Decode
    layout: Layout
    style: Style = SCHOOL

    def propose(self, states: Sequence[Expression], beam: int) -> list[list[Proposal]]:
        if beam == 1:
            return UnaidedPolicy(self.decode, self.layout, self.style).propose(states, beam)
        return drive(together(_Search(self.layout, beam).step(state, self.style) for state in states), self.decode)


@dataclass
class _Search:
    layout: Layout
    beam: int
    taken: list[Hypothesis] = field(default_factory=list)
    refused: list[Proposal] = field(default_factory=list)
    wrong: set[tuple[Call, Tokens]] = field(default_factory=set)  # a beam often repeats the greedy output

    def step(self, state: Expression, style: Style) -> Asking[Request, list[Proposal]]:
        """Propose one step. The first few refused proposals come before it, so that the trace can show them."""
        found = yield from proposal_for(state, self.layout, style, self.answers, self.taken, is_bound=True)
        return [*self.refused[: self.beam - 1], found._replace(retries=len(self.wrong))]

    def answers(self, calls: list[Call], within_many: bool = False) -> Asking[Request, list[Answer]]:
        return together(self.answer(call, within_many or len(calls) > MANY_CALLS) for call in calls)

    def answer(self, call: Call, is_one_of_many: bool) -> Asking[Request, Answer]:
        """Answer one call: try the greedy output, then the beam in order, then the same in windows of half the size."""
        source, smaller = self.layout.source(call), in_smaller_windows(call, is_one_of_many)
        for width in (1,) if smaller and (is_one_of_many or len(source) > MANY_TOKENS) else (1, self.beam):
            (ranked,) = yield [Request(source, width)]
            for rank, hypothesis in enumerate(ranked, 1):
                try:
                    answer = checked(self.layout, call, hypothesis.tokens)
                except (Malformed, Refusal) as reason:
                    self.wrong.add((call, hypothesis.tokens))
                    if width > 1:  # the prover has already shown the greedy step
                        note = f"hypothesis {rank} of a {type(call).__name__} call: {reason}"
                        self.refused.append(Proposal(None, hypothesis.log_probability, note=note))
                else:
                    self.taken.append(hypothesis)
                    return answer
        if smaller:
            return (yield from relay(smaller, partial(self.answers, within_many=is_one_of_many)))
        raise Malformed(f"no hypothesis of a {type(call).__name__} call was accepted")


def checked(layout: Layout, call: Call, output: Tokens) -> Answer:
    """What the output says, if it is right. Raises Malformed or Refusal."""
    if isinstance(call, Distribute | Collect):
        require_answer(call, terms := layout.terms(call, output))
        return terms
    answer = layout.answer(call, output)
    if isinstance(call, Halve) and answer != divmod(call.power, 2):
        raise Refusal("value", "that is not half of the power")
    if isinstance(call, Choose) and (place := next_site(call.scope)) and answer != Choice.of(*place):
        raise Refusal("site", "that is not the next site in order")
    return answer


def require_answer(call: Distribute | Collect, terms: Terms) -> None:
    if isinstance(call, Distribute):
        require_pairwise(Expression(((Factor(call.left), Factor(call.right)),)), (Factor(terms),))
    else:
        require_normal_form(polynomial(call.terms), (Factor(terms),))
