"""Worked steps as a proof format."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from random import Random

from polyagent.agent.formats import Arithmetic, Finding
from polyagent.agent.model.tokens import Decode, Example, OutOfRange, Tokens
from polyagent.agent.referee import StepReferee
from polyagent.agent.search import derive
from polyagent.agent.worked import vocabulary
from polyagent.agent.worked.calls import Call, Choose, Collect, Distribute
from polyagent.agent.worked.exploring import Explorer
from polyagent.agent.worked.guided import GuidedPolicy
from polyagent.agent.worked.layout import Layout, longest_output
from polyagent.agent.worked.lessons import calls_in_proof, example
from polyagent.agent.worked.unaided import UnaidedPolicy
from polyagent.env.problems.sources import Problems, Source
from polyagent.env.settings import SettingsError
from polyagent.verifier.expression import Expression, Terms
from polyagent.verifier.order import BENCHMARK, SCHOOL, Style
from polyagent.verifier.steps import Granularity


@dataclass(frozen=True)
class Worked:
    layout: Layout
    problems: Problems  # this and the next only steer training
    screened: bool

    name = None
    vocabulary = vocabulary.SIZE
    symbolic = False
    takes_steps = True
    referee = StepReferee(Granularity.WORKED)

    @property
    def arithmetic(self) -> Arithmetic:
        return self.layout.arithmetic

    def policy(self, decode: Decode) -> UnaidedPolicy:
        return UnaidedPolicy(decode, self.layout)

    def search_policy(self, decode: Decode, style: Style) -> GuidedPolicy:
        return GuidedPolicy(decode, self.layout, style)

    def longest_output(self, source: Tokens) -> int:
        return longest_output(source)

    def examples(self, problem: Expression, thinning: Random | None = None) -> Iterator[Example]:
        calls = calls_in_proof(problem, self.layout, self._style)
        for call in [call for call in calls if not thinning or thinning.random() < self._worth(call)]:
            try:
                yield example(call, self.layout)
            except OutOfRange as reason:
                if self.problems.source is Source.PAPER:
                    raise SettingsError(f"the recipe's problems do not fit its layout: {reason}") from None

    def explore(self, problems: Sequence[Expression], decode: Decode) -> list[Finding]:
        derive(problems, explorer := Explorer(decode, self.layout, self._style), beam=1, fallback=False)
        return list(explorer.found.values())

    @property
    def _style(self) -> Style:
        """The style of the proofs that it trains on."""
        return BENCHMARK if self.problems.source is Source.PAPER else SCHOOL

    def _worth(self, call: Call) -> float:
        """The chance of keeping a call for training.

        Most calls are short and soon learnt. Errors last longest in long calls and in those with rare numbers.
        """
        match call:
            case Choose():
                return self.problems.choose_share
            case Distribute(left, right):
                size, exponent = len(left) * len(right), _top_exponent(left) + _top_exponent(right)
                arithmetic = 0.02 + size / 50 + _largest(left) * _largest(right) / 100
            case Collect(terms):
                size, exponent = len(terms), _top_exponent(terms)
                additions = size - len({term.monomial for term in terms})
                arithmetic = additions * (0.02 + _largest(terms) / 800)
            case _:
                return 1.0
        if self.arithmetic is Arithmetic.CALCULATOR:
            return 0.2 + size / 8
        # Screening finds the short calls that are still wrong, if it sees them.
        least = 0.25 if self.screened else 0.03
        return least + size / 70 + arithmetic + max(0, exponent - 7) / 4


def _largest(terms: Terms) -> float:
    return float(max([term.coefficient for term in terms]))


def _top_exponent(terms: Terms) -> int:
    return max([exponent for term in terms for _, exponent in term.monomial], default=0)
