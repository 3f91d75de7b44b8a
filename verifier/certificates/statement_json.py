"""A decided statement as JSON: writing it, and replaying it through the kernel."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from fractions import Fraction
from typing import Any

from polyagent.verifier.certificates.proof_json import Notice, Objection, Record, replayed_chain, require
from polyagent.verifier.decision import Answer, Decision
from polyagent.verifier.expression import Number
from polyagent.verifier.goals import Goal
from polyagent.verifier.limits import within_limits
from polyagent.verifier.printer import show, show_number
from polyagent.verifier.reading import read
from polyagent.verifier.reading.statements import read_statement
from polyagent.verifier.statements import Multiple, Relation, Statement, Summand, Witness
from polyagent.verifier.steps import Granularity, Refusal

KIND, FORMAT_VERSION = "statement", 1
_NUMBER = re.compile(r"-?[0-9]{1,4000}(?:/[1-9][0-9]{0,3999})?")


class StatementObjection(Objection):
    """An objection to what the record says of the statement itself, and not to the step that was replayed last."""


def written(text: str, granularity: Granularity, decision: Decision, chains: Sequence[Record], reason: str) -> Record:
    """`chains` has the steps of each witness as `written_chain` gives them, and `reason` why nothing is proved."""
    record = {"kind": KIND, "version": FORMAT_VERSION, "input": text, "granularity": str(granularity)}
    witnesses = [_witness(decision, w) | {"identity": c} for w, c in zip(decision.witnesses, chains, strict=True)]
    return record | _claims(decision) | {"witnesses": witnesses} | ({"reason": reason} if reason else {})


def replayed(record: Any, notice: Notice) -> Decision:
    """As `proof_json.replayed`, for a statement."""
    granularity, variables = Granularity(record["granularity"]), frozenset(record["variables"])
    statement = read_statement(record["input"], variables)
    notice(record["input"], statement.goals[0].left)
    _require_claims(record, Decision(statement), "variables", "hypotheses", "goals")
    witnesses, theorems = [], []
    for claimed in record["witnesses"]:
        with _about_the_statement():
            witnesses.append(_read_witness(claimed, statement, variables))
        notice(show(total := witnesses[-1].total), total)
        require(claimed["identity"]["start"] == show(total), "the steps are not about the witness's identity")
        require(within_limits(total), "the witness is too large")
        theorems.append(replayed_chain(total, claimed["identity"], granularity, Goal.EXPANDED, variables, notice))
    example = record["counterexample"]
    point = None if example is None else {name: _read_number(value) for name, value in example["point"].items()}
    decision = Decision(statement, tuple(witnesses), tuple(theorems), point)
    with _about_the_statement():
        require(point is None or tuple(point) == decision.variables, "the point does not give each variable a value")
        _require_claims(record, decision, "verdict", "verified", "contradictory", "counterexample")
    return decision


@contextmanager
def _about_the_statement() -> Iterator[None]:
    try:
        yield
    except (Objection, Refusal) as objection:
        raise StatementObjection(str(objection)) from None


def _require_claims(record: Any, decision: Decision, *fields: str) -> None:
    claims = _claims(decision)
    for field in fields:
        is_same = record[field] == claims[field] and type(record[field]) is type(claims[field])
        require(is_same, f"`{field}` does not follow")


def _claims(decision: Decision) -> Record:
    point = {name: show_number(value) for name, value in decision.coordinates.items()}
    return {
        "variables": list(decision.variables),
        "hypotheses": list(map(_relation, decision.statement.hypotheses)),
        "goals": list(map(_relation, decision.statement.goals)),
        "verdict": str(decision.answer),
        "verified": decision.answer is Answer.PROVED,
        "contradictory": decision.contradictory,
        "counterexample": {"point": point} if decision.answer is Answer.FALSE else None,
    }


def _relation(relation: Relation) -> Record:
    return {"left": show(relation.left), "sign": relation.sign, "right": show(relation.right)}


def _witness(decision: Decision, witness: Witness) -> Record:
    return {
        "cases": list(map(_relation, decision.cases(witness))),
        "goal": witness.goal and _relation(witness.goal),
        "summands": [
            {"weight": show_number(weight), "square": base and show(base), "facts": list(places)}
            for weight, base, places in witness.summands
        ],
        "multiples": [{"cofactor": show(cofactor), "fact": place} for cofactor, place in witness.multiples],
    }


def _read_witness(record: Any, statement: Statement, variables: frozenset[str]) -> Witness:
    def relation(fields: Any) -> Relation:
        return Relation(read(fields["left"], variables), fields["sign"], read(fields["right"], variables))

    def summand(fields: Any) -> Summand:
        base = None if fields["square"] is None else read(fields["square"], variables)
        return Summand(_read_number(fields["weight"]), base, tuple(fields["facts"]))

    return Witness(
        (*statement.hypotheses, *map(relation, record["cases"])),
        None if record["goal"] is None else relation(record["goal"]),
        tuple(map(summand, record["summands"])),
        tuple([Multiple(read(fields["cofactor"], variables), fields["fact"]) for fields in record["multiples"]]),
    )


def _read_number(text: str) -> Number:
    if not _NUMBER.fullmatch(text):
        raise ValueError(text)
    return Fraction(text) if "/" in text else int(text)
