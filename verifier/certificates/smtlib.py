"""SMT-LIB 2: one check-sat for each step, which is unsat when the step holds."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise

from polyagent.verifier.certificates.claim import Claim
from polyagent.verifier.expression import DIVISOR, Expression, Factor, Number, Term
from polyagent.verifier.printer import show_number


def smtlib(claim: Claim) -> Iterator[str]:
    yield f"; {claim.remark or 'Each check-sat asks for a point where a step fails. All are unsat if the proof holds.'}"
    yield from step_checks(claim)
    if claim.evidence:
        left, right = (formula(chain.start) for chain in claim.chains)
        assertions = [*at_point(claim.evidence.point), f"(= {left} {right})"]
        yield from check("This is unsat, since the sides differ there.", claim.variables, assertions)


def at_point(point: Mapping[str, Number]) -> list[str]:
    return [f"(= {_name(name)} {_number(value)})" for name, value in point.items()]


def step_checks(claim: Claim) -> Iterator[str]:
    for lines in claim.calculations():
        for above, line in pairwise(lines):
            yield from check(line.reason, claim.variables, [f"(distinct {formula(above.state)} {formula(line.state)})"])


def check(title: str, variables: Iterable[str], assertions: Iterable[str]) -> Iterator[str]:
    yield f"; {title}"
    yield " ".join(["(set-logic QF_NRA)", *(f"(declare-const {_name(name)} Real)" for name in variables)])
    yield from (f"(assert {assertion})" for assertion in assertions)
    # cvc5 takes push and pop only with an option that z3 refuses, so each check starts afresh.
    yield "(check-sat) (reset)"


def _name(name: str) -> str:
    """The variable's name in SMT-LIB.

    A longer name gets a prefix, since it may be a keyword. Quoting would not help, because `|and|` is the same symbol
    as `and`.
    """
    return name if re.fullmatch(r"[A-Za-z]_?[0-9]*", name) else f"var.{name}"


def _apply(operator: str, operands: list[str]) -> str:
    return f"({operator} {' '.join(operands)})" if len(operands) > 1 else operands[0] if operands else "1"


def formula(expression: Expression) -> str:
    return _apply("+", [_apply("*", list(map(_factor, product))) for product in expression.products])


def _factor(factor: Factor) -> str:
    body = formula(factor.body) if isinstance(factor.body, Expression) else _apply("+", list(map(_term, factor.body)))
    if factor.power == DIVISOR:
        return f"(/ 1 {body})"
    # The logic has no powers.
    return body if factor.power is None else f"(let ((base. {body})) {_apply('*', ['base.'] * factor.power)})"


def _term(term: Term) -> str:
    names = [_name(name) for name, exponent in term.monomial for _ in range(exponent)]
    return _apply("*", [_number(term.coefficient)] * (term.coefficient != 1) + names)


def _number(number: Number) -> str:
    size = _apply("/", show_number(number).lstrip("-").split("/"))
    return f"(- {size})" if number < 0 else size
