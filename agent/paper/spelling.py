"""A whole line of a proof as text and as tokens, and back. Variants change parts of this plain spelling."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from polyagent.agent.model.tokens import END, GO, Malformed, OutOfRange, Tokens
from polyagent.agent.paper import pieces
from polyagent.agent.referee import Line, Move
from polyagent.env.prefix import Notation, to_infix, to_prefix
from polyagent.verifier.expression import Expression, Factor, Terms, all_terms, variables_of
from polyagent.verifier.printer import NAME, show_terms
from polyagent.verifier.reading import InputError, read
from polyagent.verifier.steps import Granularity

MAX_LINE_TOKENS = 1000


@dataclass(frozen=True)
class Spelling:
    notation: Notation
    granularity: Granularity
    task: int  # the token that tells the network which layout is wanted

    def source(self, line: Line) -> Tokens:
        return (self.task, *self._encode(_renamed(self.text(line), self._names(line))), GO)

    def target(self, move: Move) -> Tokens:
        return (*self._encode(self.written(move)), END)

    def answer(self, line: Line, output: Tokens) -> Line:
        """The next line that the output spells, right or wrong. Only this very spelling of a line counts."""
        names = self._names(line)
        try:
            text = pieces.decode(output)
            text = self.settled(to_infix(text) if self.notation is Notation.PREFIX else text)
            text = _renamed(text, {ours: theirs for theirs, ours in names.items()})
            if self.text(found := self.parse(text, list(names))) == text:
                return found
        except InputError, OutOfRange:
            pass
        raise Malformed("the output is not a line of a proof")

    def spelled(self, line: Line, tokens: Tokens) -> list[str]:
        """The text of each token, with the variables of this line."""
        theirs = {ours: name for name, ours in self._names(line).items()}
        return [_renamed(pieces.PIECES.get(token, "?"), theirs) for token in tokens]

    def text(self, line: Line) -> str:
        """In infix, with a bracket around every factor."""
        return joined(line, self.factor)

    def factor(self, factor: Factor) -> str:
        if factor.power is not None or isinstance(factor.body, Expression):
            raise OutOfRange("whole-state layouts take no nested bracket, power of a bracket or division")
        if any(term.coefficient < 0 or term.coefficient.denominator > 1 for term in factor.body):
            raise OutOfRange("whole-state layouts take sums of products with positive whole coefficients")
        return tight(factor.body)

    def written(self, move: Move) -> str:
        """What the network should write."""
        return self.text(move.expected)

    def settled(self, written: str) -> str:
        """The text of the next line, from what the network wrote."""
        return written

    def parse(self, text: str, declared: list[str]) -> Line:
        return read(text, declared)

    def variables(self, line: Line) -> tuple[str, ...]:
        return variables_of(all_terms(line))

    def _names(self, line: Line) -> dict[str, str]:
        """A renaming of the line's variables to those that the network knows. It is empty if it knows them all."""
        if len(names := self.variables(line)) > len(pieces.VARIABLES):
            raise OutOfRange(f"whole-state layouts take at most {len(pieces.VARIABLES)} variables")
        return {} if set(names) <= set(pieces.VARIABLES) else dict(zip(names, pieces.VARIABLES, strict=False))

    def _encode(self, text: str) -> Tokens:
        tokens = pieces.encode(text if self.notation is Notation.INFIX else " " + to_prefix(text))
        if len(tokens) > MAX_LINE_TOKENS:
            raise OutOfRange(f"the state has more than {MAX_LINE_TOKENS:,} tokens")
        return tokens


def longest_line(source: Tokens) -> int:
    return min(8 * len(source), MAX_LINE_TOKENS) + 1


def joined(state: Expression, inside: Callable[[Factor], str]) -> str:
    return "+".join(["*".join([f"({inside(factor)})" for factor in product]) for product in state.products])


def tight(terms: Terms) -> str:
    return show_terms(terms).replace(" ", "")


def _renamed(text: str, names: Mapping[str, str]) -> str:
    return NAME.sub(lambda name: names.get(name[0], name[0]), text) if names else text
