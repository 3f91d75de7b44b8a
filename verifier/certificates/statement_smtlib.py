"""A statement in SMT-LIB 2: checks that are small enough for any solver, and all unsat when the verdict holds."""

from collections.abc import Iterator

from polyagent.verifier.certificates.smtlib import at_point, check, formula, step_checks
from polyagent.verifier.certificates.statement_claim import StatementClaim
from polyagent.verifier.decision import Answer, show_relation
from polyagent.verifier.expression import Expression, Term, polynomial
from polyagent.verifier.statements import NOTHING, Relation, Witness


def smtlib(claim: StatementClaim) -> Iterator[str]:
    decision, statement = claim.decision, claim.decision.statement
    yield from (f"; Given {show_relation(hypothesis)}" for hypothesis in statement.hypotheses)
    yield from (f"; Goal {show_relation(goal)}" for goal in statement.goals)
    yield f"; {claim.remark or 'Each check-sat asks for a point where a part of the proof fails. All are unsat.'}"
    if decision.answer is Answer.FALSE:
        given, goals = (" ".join(map(_relation, part)) for part in (statement.hypotheses, statement.goals))
        assertions = [*at_point(decision.coordinates), f"(=> {given or 'true'} (and true {goals}))"]
        yield from check("This is unsat, since the statement does not hold there.", decision.variables, assertions)
    for witness, identity in claim.identities:
        yield from _sign_checks(witness, decision.variables)
        yield from step_checks(identity)


def _sign_checks(witness: Witness, variables: tuple[str, ...]) -> Iterator[str]:
    """The checks that show that the witness's total is not 0.

    Each gap, base and cofactor is replaced by a fresh variable, so that the solver expands nothing.
    """
    signs = [Relation(_variable(f"gap{n}"), fact.kind, NOTHING) for n, fact in enumerate(witness.facts)]
    for fact in witness.facts:
        assertions = [_relation(fact), _relation(Relation(fact.gap, fact.kind, NOTHING).denied)]
        yield from check(f"Where {show_relation(fact)}, its gap is {fact.kind} 0.", variables, assertions)
    gaps = [formula(sign.left) for sign in signs]
    names = ["free", *(f"gap{place}" for place in range(len(signs)))]
    free, is_alone = formula(_variable("free")), len(witness.summands) == 1
    for number, (weight, base, places) in enumerate(witness.summands):
        factors = [formula(polynomial((Term(weight),))), *[free, free] * bool(base), *(gaps[p] for p in places)]
        fails, words = ("=", "is not 0") if is_alone else ("<", "is not negative") if number else ("<=", "is positive")
        assertions = [
            *(_relation(signs[place]) for place in sorted(set(places))),
            f"({fails} (* 1 {' '.join(factors)}) 0)",
        ]
        yield from check(f"Summand {number + 1} {words}.", names, assertions)
    for _, place in witness.multiples:
        assertions = [_relation(signs[place]), f"(distinct (* {free} {gaps[place]}) 0)"]
        yield from check("A multiple of an equation is 0.", names, assertions)
    yield "; So the total is not 0. Yet these steps expand it to 0."


def _variable(name: str) -> Expression:
    return polynomial((Term(1, ((name, 1),)),))


def _relation(relation: Relation) -> str:
    return f"({relation.sign.replace('!=', 'distinct')} {formula(relation.left)} {formula(relation.right)})"
