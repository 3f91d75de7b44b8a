"""A proof as JSON: writing it, and replaying it through the kernel."""

from collections.abc import Callable, Sequence
from typing import Any

from polyagent.verifier import kernel
from polyagent.verifier.expression import Expression, names_in
from polyagent.verifier.factorable import to_factor
from polyagent.verifier.goals import EXPANDED, FACTORED, Goal, is_complete
from polyagent.verifier.kernel import Theorem, VerifiedStep
from polyagent.verifier.limits import within_limits
from polyagent.verifier.methods import explain
from polyagent.verifier.outcome import Factored, Outcome
from polyagent.verifier.points import value_at
from polyagent.verifier.printer import show, show_number, show_terms
from polyagent.verifier.reading import read, read_settled
from polyagent.verifier.steps import Granularity, Rule, Step

FORMAT_VERSION = 1
LARGEST_COORDINATE = 20_000  # a counterexample never needs a coordinate above its polynomial's degree plus one

Record = dict[str, Any]
Notice = Callable[[str, Expression | Rule], None]  # told of each start and each step, before it is checked


class Objection(Exception):
    """A claim of the record that does not hold."""


def written(text: str, granularity: Granularity, outcome: Outcome, chains: Sequence[Record]) -> Record:
    """The JSON record of a proof. `chains` has each side as `written_chain` gives it."""
    record = {
        "version": FORMAT_VERSION,
        "input": text,
        "granularity": str(granularity),
        "variables": list(outcome.variables),
        "verified": outcome.verified,
        **chains[0],
    }
    if len(chains) > 1:
        record["right"] = chains[1]
    if example := outcome.counterexample:
        values = {"left": show_number(example.left), "right": show_number(example.right)}
        record |= {"difference": show_terms(example.difference), "counterexample": {"point": example.point, **values}}
    return record | _findings(outcome)


def _findings(outcome: Outcome) -> Record:
    """The fields of the record that only a factorisation has."""
    if not isinstance(outcome, Factored):
        return {}
    record: Record = {"goal": str(outcome.goal), "prime": outcome.prime}
    if roots := outcome.roots:
        record["roots"] = None if roots.rational is None else list(map(show_number, roots.rational))
        record["left_over"] = list(map(show_terms, roots.left_over))
    return record


def _method(step: VerifiedStep) -> Record:
    found = explain(step)
    return {"method": str(found.method), "lines": [show(between.line) for between in found.lines]} if found else {}


def written_chain(theorem: Theorem, credits: Sequence[Record], reason: str, goal: Goal = EXPANDED) -> Record:
    """The record of one side. `credits` say who wrote each step, and `reason` why the steps stop short, if they do."""
    steps = [
        {"rule": str(step.rule), "site": list(step.site), "before": show(step.before), "after": show(step.after)}
        | _method(step)
        | credit
        for step, credit in zip(theorem.steps or (), credits, strict=True)
    ]
    chain = {"start": show(theorem.left), "result": _result(theorem, goal), "steps": steps}
    return chain if chain["result"] else chain | {"reason": reason}


def replayed(record: Any, notice: Notice) -> Outcome:
    """Every claim that the record makes about the algebra must hold, or this raises Objection or Refusal.

    A record of the wrong shape raises InputError, KeyError, TypeError, ValueError or AttributeError.
    """
    granularity, variables = Granularity(record["granularity"]), frozenset(record["variables"])
    starts = read_settled(record["input"], variables)
    goal, equation = FACTORED if record.get("goal") == FACTORED else EXPANDED, starts if len(starts) > 1 else ()
    starts = (to_factor(starts),) if goal is FACTORED else starts
    chains = [record, *([record["right"]] if "right" in record else [])]
    if goal is EXPANDED and starts != tuple([read(chain["start"], variables) for chain in chains]):
        starts = read_settled(record["input"], variables, joins=False)  # as the first releases read (1/2)x
    sides = []
    for start, chain in zip(starts, chains, strict=False):
        notice(show(start), start)
        require(len(starts) == len(chains), "the input has another number of sides")
        require(read(chain["start"], variables) == start, "the start is not the input")
        require(names_in(start) <= variables, "the list of variables is incomplete")
        sides.append(replayed_chain(start, chain, granularity, goal, variables, notice))
    outcome = Factored(tuple(sides), equation) if goal is FACTORED else Outcome(tuple(sides))
    require(record["verified"] is outcome.verified, "`verified` does not follow from the steps")
    _require_same(record, _findings(outcome), "goal", "prime", "roots", "left_over")
    if (example := outcome.counterexample) and (outcome.complete or "counterexample" in record):
        require(record["difference"] == show_terms(example.difference), "`difference` is not left minus right")
        _require_counterexample(record["counterexample"], sides)
    else:
        require(not record.keys() & {"difference", "counterexample"}, "a counterexample is claimed, but not shown")
    return outcome


def replayed_chain(
    start: Expression, chain: Any, granularity: Granularity, goal: Goal, variables: frozenset[str], notice: Notice
) -> Theorem:
    theorem = kernel.start(start)
    for claimed in chain["steps"]:
        before, after = read(claimed["before"], variables), read(claimed["after"], variables)
        step = Step(Rule(claimed["rule"]), tuple(claimed["site"]), after, max(2, len(before.products)))
        notice(f"{claimed['before']} → {claimed['after']}", step.rule)
        require(step.rule in goal.rules, f"a {step.rule} has no place in expanding")
        theorem = kernel.rewrite(theorem, step, granularity)
        assert theorem.steps
        require(before == theorem.steps[-1].before, "`before` is not what is at that site")
        _require_method(claimed, theorem.steps[-1], variables)
    require(chain["result"] == _result(theorem, goal), "the result is not where the steps end")
    return theorem


def _require_method(claimed: Record, step: VerifiedStep, variables: frozenset[str]) -> None:
    """Check that the lines shown on the way through a SplitStep are true.

    The method's name is not checked, since another release may name it otherwise, or show other lines.
    """
    for line in claimed.get("lines", ()):
        between = read(line, variables)
        require(
            within_limits(between) and bool(kernel.leap(kernel.start(step.before), between)),
            "one of the `lines` is not equal to `before`",
        )


def _require_counterexample(example: Any, sides: list[Theorem]) -> None:
    point = example["point"]
    require(all(type(x) is int and abs(x) <= LARGEST_COORDINATE for x in point.values()), "the point is out of range")
    values = [show_number(value_at(side.right, point)) for side in sides]
    require(values == [example["left"], example["right"]] and len(set(values)) == 2, "the counterexample is not one")


def _require_same(claimed: Record, found: Record, *fields: str) -> None:
    for field in fields:
        require(claimed.get(field, ...) == found.get(field, ...), f"`{field}` does not follow from the steps")


def _result(theorem: Theorem, goal: Goal) -> str | None:
    return show(theorem.right) if is_complete(theorem, goal) else None


def require(holds: bool, objection: str) -> None:
    if not holds:
        raise Objection(objection)
