"""Finding training examples in worked steps with no teacher. The network writes, and the kernel says yes or no."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import groupby

from polyagent.agent.asking import Asking, drive, relay, together
from polyagent.agent.formats import Finding
from polyagent.agent.model.tokens import END, Decode, Example, Malformed, OutOfRange, Request, Tokens
from polyagent.agent.policy import Proposal
from polyagent.agent.worked import vocabulary as v
from polyagent.agent.worked.calls import Answer, Call, Collect, Distribute
from polyagent.agent.worked.guided import checked, require_answer
from polyagent.agent.worked.layout import Layout
from polyagent.agent.worked.plan import in_smaller_windows
from polyagent.agent.worked.unaided import proposal_for
from polyagent.verifier.expression import Expression, Number, Term
from polyagent.verifier.order import Style
from polyagent.verifier.steps import Refusal

BEAM = 4
WIDE_BEAM = 24  # for a call that cannot be made smaller, such as 8 * 3. Its outputs are short, so this costs little.
# The network can be so sure of a wrong product that no wide beam has the right one. A few such calls get a last try.
WIDEST_BEAM, LAST_TRIES = 400, 4


@dataclass
class Explorer:
    """A policy that keeps every output which passes. Use it for one round, since it remembers its answers."""

    decode: Decode
    layout: Layout
    style: Style
    found: dict[Tokens, Finding] = field(default_factory=dict)  # the findings, keyed by their source tokens
    _last_tries: set[Call] = field(default_factory=set)
    _answers: dict[Call, Answer] = field(default_factory=dict)

    def propose(self, states: Sequence[Expression], beam: int) -> list[list[Proposal]]:
        steps = (proposal_for(state, self.layout, self.style, self._answer_all, [], True) for state in states)
        return [[proposal] for proposal in drive(together(steps), self.decode)]

    def _answer_all(self, calls: list[Call]) -> Asking[Request, list[Answer]]:
        return together(map(self._answer, calls))

    def _answer(self, call: Call) -> Asking[Request, Answer]:
        """Find an answer that the kernel accepts: try the greedy output, then a beam, then smaller windows."""
        if call in self._answers:
            return self._answers[call]
        source, smaller = self.layout.source(call), in_smaller_windows(call, is_long=False)
        for width in (1, BEAM) if smaller else self._widths(call):
            (ranked,) = yield [Request(source, width)]
            for hypothesis in ranked:
                with suppress(Malformed, Refusal):
                    output = yield from self._mended(call, hypothesis.tokens, may_ask=bool(smaller))
                    self._answers[call] = checked(self.layout, call, output)
                    was_hard = width > 1 or output != hypothesis.tokens
                    self.found[source] = Finding(Example(source, (*output, END)), was_hard)
                    return self._answers[call]
        if smaller:
            return (yield from relay(smaller, self._answer_all))
        raise OutOfRange("the kernel accepted no hypothesis")

    def _widths(self, smallest: Call) -> Iterator[int]:
        yield from (1, WIDE_BEAM)
        if len(self._last_tries) < LAST_TRIES:
            self._last_tries.add(smallest)
        if smallest in self._last_tries:
            yield WIDEST_BEAM

    def _mended(self, call: Call, output: Tokens, may_ask: bool) -> Asking[Request, Tokens]:
        """The output, with each number that the kernel refuses asked for again in a call of its own.

        A long output with one wrong number then still teaches. It also checks the running totals, which no step shows.
        """
        if not isinstance(call, Distribute | Collect) or not self.layout.coefficient(1):
            return output
        self.layout.terms(call, output)  # raises Malformed, unless words and numbers take turns
        runs = [tuple(run) for _, run in groupby(output, v.DIGITS.__contains__)]
        _require_labels_in_order(call, runs[::2])
        mended: list[int] = []
        number: Number = 0
        for words, digits in zip(runs[::2], runs[1::2], strict=True):
            question = _question(call, words, number)
            if not _passes(question, number := v.Cursor(digits).coefficient()):
                if not may_ask:
                    raise Refusal("value", "a number is wrong")
                (((number, _, _),),) = yield from self._answer_all([question])  # type: ignore[misc]
            mended += *words, *self.layout.coefficient(number)
        return tuple(mended)


def _question(call: Distribute | Collect, words: Tokens, so_far: Number) -> Distribute | Collect:
    """The smallest call whose answer is the number after these words. The labels among them name its operands."""
    if isinstance(call, Distribute):
        left, right = call.left[v.LEFT.index(words[1])], call.right[v.RIGHT.index(words[0])]
        return Distribute((Term(left.coefficient),), (Term(right.coefficient),))
    term = Term(call.terms[v.LEFT.index(words[-1])].coefficient)
    return Collect((term,) if len(words) > 1 else (Term(so_far), term))  # a monomial starts a new total


@lru_cache(maxsize=65536)
def _passes(question: Distribute | Collect, number: int) -> bool:
    try:
        require_answer(question, (Term(number),))
    except Refusal:
        return False
    return True


def _require_labels_in_order(call: Distribute | Collect, words: list[Tokens]) -> None:
    """The kernel would take pairs in any order, but the benchmark expects the one that the network was taught."""
    labels = [some[:2] for some in words] if isinstance(call, Distribute) else sorted(some[-1:] for some in words)
    if labels != sorted(set(labels)):
        raise Malformed("a label is repeated or out of order")
