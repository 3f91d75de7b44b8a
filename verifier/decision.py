"""The verdict on a statement, given the witnesses or the point that were found. It is read off the kernel."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from polyagent.verifier.expression import Number, variable_order
from polyagent.verifier.goals import is_complete
from polyagent.verifier.kernel import Theorem
from polyagent.verifier.printer import NAME, show, show_number
from polyagent.verifier.statements import Relation, Statement, Truth, Witness, establish


class Answer(StrEnum):
    PROVED = "proved"
    FALSE = "false"
    NOT_PROVED = "not proved"


@dataclass(frozen=True)
class Decision:
    statement: Statement
    witnesses: tuple[Witness, ...] = ()
    theorems: tuple[Theorem, ...] = ()  # one for the total of each witness
    point: dict[str, Number] | None = None

    @cached_property
    def truth(self) -> Truth | None:
        """The kernel's proof of the statement, or None if there is no witness or the steps stop short.

        Raises Refusal for witnesses that prove nothing.
        """
        is_finished = self.witnesses and all(map(is_complete, self.theorems))
        return establish(self.statement, self.witnesses, self.theorems) if is_finished else None

    @cached_property
    def answer(self) -> Answer:
        if self.truth:
            return Answer.PROVED
        return Answer.FALSE if self.point is not None and self.statement.fails_at(self.point) else Answer.NOT_PROVED

    @property
    def contradictory(self) -> bool:
        """Whether it is proved that no real numbers meet the hypotheses."""
        return bool(self.truth) and any(refutes(witness, self.statement.hypotheses) for witness in self.witnesses)

    @cached_property
    def variables(self) -> tuple[str, ...]:
        text = " ".join(map(show_relation, (*self.statement.hypotheses, *self.statement.goals)))
        return tuple(sorted(set(NAME.findall(text)), key=variable_order))

    @property
    def coordinates(self) -> dict[str, Number]:
        """The point, with a value also for a variable that only has the power 0."""
        return dict.fromkeys(self.variables, 0) | (self.point or {})

    @property
    def place(self) -> str:
        return ", ".join(f"{name} = {show_number(value)}" for name, value in self.coordinates.items())

    def cases(self, witness: Witness) -> tuple[Relation, ...]:
        """What a witness assumes beyond the hypotheses."""
        return witness.hypotheses[len(self.statement.hypotheses) :]


def refutes(witness: Witness, hypotheses: tuple[Relation, ...]) -> bool:
    return witness.goal is None and witness.hypotheses == hypotheses


def used_facts(witness: Witness) -> list[int]:
    return sorted({*(p for summand in witness.summands for p in summand.facts), *(m.fact for m in witness.multiples)})


def uses_order(witness: Witness) -> bool:
    """Whether the witness reasons about inequalities.

    If it does not, it holds in any field of characteristic 0, such as the complex numbers.
    """
    return len(witness.summands) > 1 or any(">" in fact.kind for fact in witness.facts)


def show_relation(relation: Relation) -> str:
    return f"{show(relation.left)} {relation.sign} {show(relation.right)}"
