"""The paper's layouts: the network reads one line of a proof and writes the next, as text.

plain        (3*x1)*(4*x1)+(2)          (12*x1^2)+(2)
endpoint     (3*x1)*(4*x1)+(2)          (12*x1^2+2)
annotated    MARK$(3*x1)*(4*x1)+(2)     MUL$#(3*x1)*(4*x1)#+(2)     MARK$(12*x1^2)+(2)
calculator   (3*x1)*(4*x1)+(2)          ([3*4]*x1^2)+(2)
symbolic     (c1*x1)*(c2*x1)+(c3)       (c1*c2*x1^2)+(c3)
"""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from itertools import product
from math import prod

from polyagent.agent.layout import pieces
from polyagent.agent.layout.calls import Malformed, OutOfRange
from polyagent.agent.layout.vocabulary import GO, Tokens
from polyagent.agent.layout.worked import Arithmetic
from polyagent.env.settings import SettingsError
from polyagent.verifier.expression import (
    UNTIDY,
    Expression,
    Factor,
    Monomial,
    Term,
    Terms,
    all_terms,
    monomial_order,
    variables_of,
)
from polyagent.verifier.marks import Marked, Position, state_of
from polyagent.verifier.prefix import Notation, to_infix, to_prefix
from polyagent.verifier.printer import NAME, show_terms
from polyagent.verifier.reading import InputError, read
from polyagent.verifier.steps import Granularity, Rule

MAX_LINE_TOKENS = 1000

_RULES = {f"{rule.name}$": rule for rule in Rule}
_COEFFICIENT = re.compile(r"c[0-9]+")


class Variant(StrEnum):
    PLAIN = "plain"
    ENDPOINT = "endpoint"
    ANNOTATED = "annotated"
    CALCULATOR = "calculator"
    SYMBOLIC = "symbolic"


_TASKS = dict(zip(product(Variant, Notation, (Granularity.COARSE, Granularity.FINE)), pieces.TASKS, strict=True))


@dataclass(frozen=True)
class WholeState:
    notation: Notation = Notation.INFIX
    granularity: Granularity = Granularity.COARSE
    variant: Variant = Variant.PLAIN

    def __post_init__(self) -> None:
        if self.granularity is Granularity.WORKED:
            raise SettingsError("the paper's layouts have the granularity coarse or fine")
        if self.variant in (Variant.ANNOTATED, Variant.CALCULATOR) and self.notation is Notation.PREFIX:
            raise SettingsError(f"the {self.variant} layout is infix only")
        if self.variant is Variant.ENDPOINT and self.granularity is Granularity.FINE:
            raise SettingsError("the endpoint layout takes no steps, so it cannot be fine")

    def __str__(self) -> str:
        first = "endpoint" if self.variant is Variant.ENDPOINT else self.granularity
        return f"{first}-{self.notation}" + f"-{self.variant}" * (self.variant not in (Variant.PLAIN, first))

    @property
    def arithmetic(self) -> Arithmetic:
        return Arithmetic.CALCULATOR if self.variant is Variant.CALCULATOR else Arithmetic.OWN

    @property
    def options(self) -> str:
        """How the command line asks for it."""
        variant = f" --variant {self.variant}" * (self.variant is not Variant.PLAIN)
        return f"--notation {self.notation} --granularity {self.granularity}{variant}"

    def source(self, position: Position) -> Tokens:
        task = _TASKS[self.variant, self.notation, self.granularity]
        return (task, *self.encode(self.text(position), self._names(position)), GO)

    def text(self, position: Position, instead: Mapping[int, str] = {}) -> str:
        """In infix. `instead` gives other texts for some factors, by their ids."""
        state = state_of(position)
        signs = [sign for factors in state.products for sign in ("+", *"*" * (len(factors) - 1))]
        texts = [f"({instead.get(id(f)) or self._factor(f)})" for factors in state.products for f in factors]
        signs[0] = "MARK$" if self.variant is Variant.ANNOTATED else ""
        if isinstance(position, Marked):
            signs[0] = f"{position.rule.name}$"
            signs[position.factors[0]] += "#"
            texts[position.factors[-1]] += "#"
        return "".join([sign + text for sign, text in zip(signs, texts, strict=True)])

    def encode(self, text: str, names: Mapping[str, str] = {}) -> Tokens:
        text = _renamed(text, names)
        tokens = pieces.encode(text if self.notation is Notation.INFIX else " " + to_prefix(text))
        if len(tokens) > MAX_LINE_TOKENS:
            raise OutOfRange(f"the state has more than {MAX_LINE_TOKENS:,} tokens")
        return tokens

    def spelled(self, position: Position, tokens: Tokens) -> list[str]:
        """The text of each token, with the variables of this line."""
        theirs = {ours: name for name, ours in self._names(position).items()}
        return [_renamed(pieces.PIECES.get(token, "?"), theirs) for token in tokens]

    def answer(self, position: Position, output: Tokens) -> Position:
        """The line that the output spells, right or wrong. Only the layout's own spelling of a line counts."""
        names = self._names(position)
        try:
            text = pieces.decode(output)
            text = to_infix(text) if self.notation is Notation.PREFIX else text
            text = _calculated(text) if self.variant is Variant.CALCULATOR else text
            text = _renamed(text, {ours: theirs for theirs, ours in names.items()})
            line = self._line(text, list(names))
            if self.text(line) == text:
                return line
        except (InputError, OutOfRange):
            pass
        raise Malformed("the output is not a line of a proof")

    def _line(self, text: str, declared: list[str]) -> Position:
        head, dollar, body = text.rpartition("$")
        bare = body.replace("#", "")
        state = _ungrouped(bare, declared) if self.variant is Variant.SYMBOLIC else read(bare, declared)
        if self.variant is not Variant.ANNOTATED or head + dollar not in _RULES or body.count("#") != 2:
            return state
        before, inside, _ = (part.count("(") for part in body.split("#"))
        if not 0 < inside <= sum(map(len, state.products)) - before:
            raise Malformed("the mark is not around factors")
        return Marked(state, _RULES[head + dollar], range(before, before + inside))

    def _factor(self, factor: Factor) -> str:
        if factor.power is not None or isinstance(factor.body, Expression):
            raise OutOfRange("whole-state layouts take no nested bracket, power of a bracket or division")
        if any(term.coefficient < 0 or term.coefficient.denominator > 1 for term in factor.body):
            raise OutOfRange("whole-state layouts take sums of products with positive whole coefficients")
        if self.variant is Variant.SYMBOLIC and factor.stage != UNTIDY:
            return grouped(factor.body, _symbolic_sum)
        return _tight(factor.body)

    def _names(self, position: Position) -> dict[str, str]:
        """The network's name for each variable, unless it knows them all already."""
        names = variables_of(all_terms(state_of(position)))
        free = [name for name in names if not (self.variant is Variant.SYMBOLIC and _COEFFICIENT.fullmatch(name))]
        if len(free) > len(pieces.VARIABLES):
            raise OutOfRange(f"whole-state layouts take at most {len(pieces.VARIABLES)} variables")
        return {} if set(free) <= set(pieces.VARIABLES) else dict(zip(free, pieces.VARIABLES, strict=False))


def longest_line(source: Tokens) -> int:
    """Room for the next line, which stops an output that never ends."""
    return min(8 * len(source), MAX_LINE_TOKENS) + 1


def grouped(terms: Terms, coefficient: Callable[[Terms], str]) -> str:
    """A normal form as a polynomial in its other variables, whose coefficients are polynomials in c1, c2, …."""
    groups: dict[Monomial, list[Term]] = {}
    for number, monomial, _ in terms:
        named = tuple([power for power in monomial if _COEFFICIENT.fullmatch(power[0])])
        groups.setdefault(tuple([power for power in monomial if power not in named]), []).append(Term(number, named))
    texts = []
    for monomial in sorted(groups, key=monomial_order):
        parts = coefficient(tuple(groups[monomial])), _tight((Term(1, monomial),))
        texts.append("*".join([part for part in parts if part != "1"]) or "1")
    return "+".join(texts)


def _symbolic_sum(terms: Terms) -> str:
    return _tight(terms) if len(terms) == 1 else f"[{_tight(terms)}]"


def _ungrouped(text: str, declared: list[str]) -> Expression:
    """The inverse of `grouped`, in the kernel's order of terms."""
    flat = re.sub(r"\[([^][]*)]([*][\w*^]*|)", lambda m: "+".join(term + m[2] for term in m[1].split("+")), text)

    def in_order(factor: Factor) -> Factor:
        if isinstance(factor.body, Expression) or any(term.spelling for term in factor.body):
            return factor
        return Factor(tuple(sorted(factor.body, key=lambda term: monomial_order(term.monomial))), factor.power)

    return Expression(tuple([tuple(map(in_order, factors)) for factors in read(flat, declared).products]))


def _calculated(text: str) -> str:
    """The calculator: it replaces each bracket of sums and products of numbers by its value, and leaves out a 1*."""

    def value(bracket: re.Match[str]) -> str:
        total = sum(prod(map(int, summand.split("*"))) for summand in bracket[1].split("+"))
        return "" if total == 1 and bracket[2] else f"{total}{bracket[2]}"

    return re.sub(r"\[([0-9]{1,30}(?:[+*][0-9]{1,30}){0,120})](\*?)", value, text)


def _tight(terms: Terms) -> str:
    return show_terms(terms).replace(" ", "")


def _renamed(text: str, names: Mapping[str, str]) -> str:
    return NAME.sub(lambda name: names.get(name[0], name[0]), text) if names else text
