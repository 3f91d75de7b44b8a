"""The worked layout: each call as source tokens, and output tokens as its answer.

    Choose      source  CHOOSE (product (factor stage)+)+               output  action product factor
    Halve       source  HALVE exponent                                  output  exponent parity
    Distribute  source  DISTRIBUTE (a monomial c)+ (b monomial c)+      output  (b a monomial c)+
    Collect     source  COLLECT (a monomial c)+                         output  (monomial (a c)+)+

`a` and `b` are labels and `c` is a coefficient; in Collect's output it is the total so far. With the calculator
there is no `c`: the labels say which coefficients to multiply or add.
"""

from collections import Counter
from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from polyagent.agent.formats import Arithmetic
from polyagent.agent.model.tokens import GO, Malformed, Tokens
from polyagent.agent.worked import vocabulary as v
from polyagent.agent.worked.calls import Answer, Call, Choice, Choose, Collect, Distribute, Halve
from polyagent.agent.worked.vocabulary import Cursor
from polyagent.env.settings import Settings, SettingsError
from polyagent.verifier.expression import ZERO, Expression, Monomial, Number, Stage, Term, Terms, variable_order

OUTLINE_PRODUCTS = 5
OUTLINE_FACTORS = 4


class Monomials(StrEnum):
    SPARSE = "sparse"  # many variables and high exponents
    DENSE = "dense"  # few variables and low exponents, in a third fewer tokens
    MIXED = "mixed"  # dense in each call that allows it, and otherwise sparse


class Speller(NamedTuple):
    """The monomials of one call, to tokens and back."""

    names: tuple[str, ...]
    is_dense: bool

    def write(self, monomial: Monomial) -> Tokens:
        return (v.dense_tokens if self.is_dense else v.sparse_tokens)(monomial, self.names)

    def read(self, cursor: Cursor) -> Monomial:
        return cursor.dense_monomial(self.names) if self.is_dense else cursor.sparse_monomial(self.names)


class Layout(Settings, frozen=True):
    arithmetic: Arithmetic = Arithmetic.CALCULATOR
    monomials: Monomials = Monomials.SPARSE
    window: int = 16  # the most terms or pairs in one call

    @property
    def spells_any(self) -> bool:
        """Whether it can take problems beyond the paper's, with any coefficients, variables and exponents."""
        return self.arithmetic is Arithmetic.CALCULATOR and self.monomials is not Monomials.DENSE

    def __post_init__(self) -> None:
        if not 2 <= self.window <= len(v.LEFT):
            raise SettingsError(f"window must be from 2 to {len(v.LEFT)}")

    def source(self, call: Call) -> Tokens:
        match call:
            case Choose(scope):
                tokens = [v.CHOOSE]
                for label, (i, factors) in zip(v.LEFT, outline(scope).items(), strict=False):
                    tokens.append(label)
                    for factor_label, j in zip(v.RIGHT, factors, strict=False):
                        tokens += factor_label, v.STAGES[scope.products[i][j].stage]
            case Halve(power):
                tokens = [v.HALVE, *v.exponent_tokens(power)]
            case Distribute(left, right):
                speller = self.speller(call)
                tokens = [v.DISTRIBUTE, *self._listed(left, v.LEFT, speller), *self._listed(right, v.RIGHT, speller)]
            case Collect(terms):
                tokens = [v.COLLECT, *self._listed(terms, v.LEFT, self.speller(call))]
        return (*tokens, GO)

    def speller(self, call: Distribute | Collect) -> Speller:
        """The speller for this call's monomials. Raises OutOfRange if its input or its output cannot be spelled."""
        highest = _highest(call)
        fits = len(highest) <= len(v.POWERS) and all(exponent < len(v.POWERS[0]) for _, exponent in highest)
        is_dense = fits if self.monomials is Monomials.MIXED else self.monomials is Monomials.DENSE
        speller = Speller(tuple([name for name, _ in highest]), is_dense)
        speller.write(highest)
        return speller

    def coefficient(self, value: Number) -> Tokens:
        return v.coefficient_tokens(value) if self.arithmetic is Arithmetic.OWN else ()

    def answer(self, call: Call, output: Tokens) -> Answer:
        """What the output says, right or wrong."""
        if isinstance(call, Distribute | Collect):
            return self.terms(call, output)
        cursor = Cursor(output)
        answer: Answer
        if isinstance(call, Halve):
            answer = cursor.exponent(), bool(cursor.take(range(v.EVEN, v.ODD + 1)))
        else:
            shown = list(outline(call.scope).items())
            rule = list(v.ACTIONS)[cursor.take(range(v.ACTIONS[None], v.STAGES.start))]
            i, factors = shown[cursor.take(v.LEFT, len(shown))]
            answer = Choice(rule, i, factors[cursor.take(v.RIGHT, len(factors))])
        if not cursor.at_end():
            raise Malformed("the output runs on")
        return answer

    def terms(self, call: Distribute | Collect, output: Tokens) -> Terms:
        if not output:
            raise Malformed("the output is empty or never ends")
        cursor = Cursor(output)
        speller = self.speller(call)
        terms = (
            self._groups(cursor, speller, *call) if isinstance(call, Collect) else self._pairs(cursor, speller, *call)
        )
        # The network cannot see cancellation when it sees no coefficient, so the calculator drops zero terms.
        return tuple([term for term in terms if term.coefficient or self.arithmetic is Arithmetic.OWN]) or ZERO

    def _listed(self, terms: Terms, labels: range, speller: Speller) -> list[int]:
        tokens: list[int] = []
        for label, term in zip(labels, terms, strict=False):
            tokens += label, *speller.write(term.monomial), *self.coefficient(term.coefficient)
        return tokens

    def _pairs(self, cursor: Cursor, speller: Speller, left: Terms, right: Terms) -> list[Term]:
        own, pairs = self.arithmetic is Arithmetic.OWN, []
        while not cursor.at_end():
            b, a = right[cursor.take(v.RIGHT, len(right))], left[cursor.take(v.LEFT, len(left))]
            monomial = speller.read(cursor)
            pairs.append(Term(cursor.coefficient() if own else a.coefficient * b.coefficient, monomial))
        return pairs

    def _groups(self, cursor: Cursor, speller: Speller, terms: Terms) -> list[Term]:
        own, groups = self.arithmetic is Arithmetic.OWN, []
        while not cursor.at_end():
            monomial = speller.read(cursor)
            total: Number = 0
            while True:
                term = terms[cursor.take(v.LEFT, len(terms))]
                total = cursor.coefficient() if own else total + term.coefficient
                if not cursor.at(v.LEFT):
                    break
            groups.append(Term(total, monomial))
        return groups


def outline(scope: Expression) -> dict[int, Sequence[int]]:
    """The numbers of the products that Choose shows, each with those of the factors that it shows."""
    return {
        i: _shown(bytes([factor.stage for factor in scope.products[i]]), OUTLINE_FACTORS)
        for i in _shown(scope.stages, OUTLINE_PRODUCTS)
    }


def _shown(stages: bytes, count: int) -> Sequence[int]:
    """The places to show: the first `count`, and after them the first at each stage, so that any outline is short."""
    if len(stages) <= count:
        return range(len(stages))
    return sorted({*range(count), *(stages.index(stage) for stage in Stage if stage in stages)})


def longest_output(source: Tokens) -> int:
    """An upper bound on the length of the right output, so that decoding can stop an output that never ends."""
    if source[0] in (v.CHOOSE, v.HALVE):
        return 5
    if source[0] == v.COLLECT:
        return len(source) * (2 if source[-2] in v.DIGITS else 1)  # running totals take more room than their terms
    split = source.index(v.RIGHT[0])
    lefts, rights = sum(token in v.LEFT for token in source), sum(token in v.RIGHT for token in source)
    return rights * split + lefts * (len(source) - split)


def _highest(call: Distribute | Collect) -> Monomial:
    """Each variable's highest exponent in the answer."""
    highest: Counter[str] = Counter()
    for terms in call:
        highest.update(dict(sorted([power for term in terms for power in term.monomial])))
    return tuple([(name, highest[name]) for name in sorted(highest, key=variable_order)])
