"""`polyagent.check`: the verdict on a derivation, with a hint from the exact rules."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from polyagent.env import teacher
from polyagent.env.settings import one_of
from polyagent.verifier.checking import mark_all
from polyagent.verifier.checking.marking import Entry, Hint, Marking, Verdict
from polyagent.verifier.expression import Expression
from polyagent.verifier.factored import is_prime
from polyagent.verifier.goals import Goal
from polyagent.verifier.limits import within_limits
from polyagent.verifier.printer import show
from polyagent.verifier.reading import InputError, declared_names
from polyagent.verifier.reading.prime import PRIME
from polyagent.verifier.sites import substitute
from polyagent.verifier.steps import Rule

FORMAT_VERSION = 1


@dataclass(frozen=True, repr=False)
class Check:
    marking: Marking

    @property
    def verdict(self) -> Verdict:
        return self.marking.verdict

    @property
    def steps(self) -> list[Entry]:
        """Every expression that was written, the problem first."""
        return self.marking.entries

    @property
    def line(self) -> int | None:
        """The number of the first line that cannot be read, or else of the first that is wrong."""
        return self.marking.line

    @cached_property
    def hint(self) -> Hint | None:
        end = self.marking.open_end
        if end and self.marking.goal is Goal.FACTORED:
            return _hint_for_factoring(end)
        step = end and within_limits(end) and teacher.next_step(end)
        return Hint(step.rule, show(substitute(end, step))) if end and step else self.marking.hint

    def as_json(self) -> dict[str, Any]:
        return {
            "verdict": str(self.verdict),
            "line": self.line,
            "version": FORMAT_VERSION,
            "error": next((step.error.cause for step in self.steps if step.error), None),
            "hint": self.hint and {"rule": self.hint.rule and str(self.hint.rule), "line": self.hint.line},
            "steps": [_step(step) for step in self.steps],
        } | ({"note": self.marking.note} if self.marking.note else {})

    def __rich__(self) -> Any:
        from polyagent.display.feedback import marked

        return marked(self.marking, self.hint)

    def __repr__(self) -> str:
        from polyagent.display.console import for_stdout

        return for_stdout(self.__rich__().plain)

    def _repr_html_(self) -> str:
        from polyagent.display.console import as_html

        return as_html(self.__rich__())


def _hint_for_factoring(end: Expression) -> Hint:
    """The next step of a factorisation, as a hint.

    Any expanding before the next SplitStep is left out, since it would undo a grouping that is half done.
    """
    hint = Hint(None, PRIME)
    for state, step in teacher.solve(end, goal=Goal.FACTORED):
        hint = Hint(step.rule, show(end := substitute(state, step)))
        if step.rule is Rule.SPLIT:
            return hint
    return Hint(None, PRIME) if is_prime(end) else hint


def check_all(text: str, *, goal: str = "expanded", variables: str | Iterable[str] = ()) -> Iterator[Check]:
    """Check each derivation of a text in turn. Lines of `---` set the derivations apart."""
    return map(Check, mark_all(text, one_of(Goal, str(goal), "goal"), declared_names(variables)))


def check(text: str, *, goal: str = "expanded", variables: str | Iterable[str] = ()) -> Check:
    """Check one derivation, with an expression on each line, or one proof from `prove --json`.

    Bad input raises nothing, and gets the verdict unreadable.
    """
    checks = check_all(text, goal=goal, variables=variables)
    first = next(checks, None)
    if next(checks, None):
        raise InputError("the text holds several derivations: use check_all")
    return first or unreadable("there is no derivation")


def unreadable(cause: str) -> Check:
    return Check(Marking.unreadable(1, "", InputError(cause)))


def _step(step: Entry) -> dict[str, Any]:
    status = "unreadable" if step.error else "wrong" if step.is_wrong else "ok"
    record: dict[str, Any] = {
        "line": step.line,
        "text": step.text,
        "status": status,
        "rule": step.rule and str(step.rule),
    }
    if step.error or step.objection:
        record["error"] = step.error.cause if step.error else step.objection
    if step.lost or step.gained:
        record |= {"lost": list(step.lost), "gained": list(step.gained)}
    return record | step.slip.as_json() if step.slip else record
