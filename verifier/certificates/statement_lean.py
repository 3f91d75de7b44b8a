"""A statement as a Lean 4 theorem, in any ordered field of `Lean.Grind`. It needs no Mathlib.

Each witness gives two lemmas: that its total is 0, and that its facts contradict this. The second is one term that
follows the shape of the total, so Lean searches for nothing and expands nothing there.
"""

from collections import Counter
from collections.abc import Callable, Iterator

from polyagent.verifier.certificates.argument import hypothesis_name, linear_combination
from polyagent.verifier.certificates.lean import OPTIONS, refutation
from polyagent.verifier.certificates.lean_at_once import at_once, is_long, library_for
from polyagent.verifier.certificates.lean_steps import tactics
from polyagent.verifier.certificates.lean_terms import as_built, as_read, identifier
from polyagent.verifier.certificates.statement_claim import StatementClaim
from polyagent.verifier.decision import Answer, Decision, refutes, used_facts, uses_order
from polyagent.verifier.printer import show_number
from polyagent.verifier.statements import Relation, Summand, Witness

Equate = Callable[[str, str], str]  # gives a tactic that proves that two Lean terms are equal

FIELD = "R'"  # no variable has this name
_ANY_FIELD = f"{{{FIELD} : Type}} [Lean.Grind.Field {FIELD}] [Lean.Grind.IsCharP {FIELD} 0]"
_ORDER = ("LE", "LT", "Std.LawfulOrderLT", "Std.IsLinearOrder", "Lean.Grind.OrderedRing")
_ORDERED_FIELD = " ".join([f"{{{FIELD} : Type}}", *(f"[{name} {FIELD}]" for name in ("Lean.Grind.Field", *_ORDER))])
_SIGNS = {"!=": "≠", "<=": "≤", ">=": "≥"}
_GAPS = {"=": "{} = 0", "!=": "{} ≠ 0", ">": "0 < {}", ">=": "0 ≤ {}"}
_LINKS = {"=": "gap_eq", "!=": "gap_ne", ">": "gap_pos", ">=": "gap_nonneg"}
_DENIALS = {
    "=": "Classical.byContradiction",
    "!=": "Not.intro",
    ">": "LinearOrder.lt_of_not_le",
    ">=": "LinearOrder.le_of_not_lt",
}

# A certificate has those of these that it uses.
_LEMMAS = {
    "gap_eq": "(h : x = y) (e : z = x - y) : z = 0 := by grind",
    "gap_ne": "(h : x ≠ y) (e : z = x - y) : z ≠ 0 := by grind",
    "gap_pos": "(h : y < x) (e : z = x - y) : 0 < z := by grind",
    "gap_nonneg": "(h : y ≤ x) (e : z = x - y) : 0 ≤ z := by grind",
    "weight_pos": f"(n : Nat) (h : 0 < n) : (0 : {FIELD}) < OfNat.ofNat n := "
    "Semiring.ofNat_eq_natCast (α := R') n ▸ OrderedRing.pos_natCast_of_pos n h",
    "weight_ne": f"(n : Nat) (h : n ≠ 0) : OfNat.ofNat n ≠ (0 : {FIELD}) := "
    "Semiring.ofNat_eq_natCast (α := R') n ▸ Field.natCast_ne_zero h",
    "times_ne": "(hx : x ≠ 0) (hy : y ≠ 0) : x * y ≠ 0 := fun h => (Field.of_mul_eq_zero h).elim hx hy",
    "twice_pos": "(hx : 0 < x) (hy : y ≠ 0) : 0 < x * y * y := by "
    "have := OrderedRing.mul_pos hx (OrderedRing.sq_pos hy); grind",
    "twice_nonneg": "(hx : 0 ≤ x) (hy : y ≠ 0) : 0 ≤ x * y * y := by "
    "have := OrderedRing.mul_nonneg hx (OrderedRing.sq_nonneg (a := y)); grind",
    "plus_nonneg": "(hx : 0 < x) (hy : 0 ≤ y) : 0 < x + y := by grind",
    "plus_multiple": "(hx : x ≠ 0) (hy : y = 0) : x + z * y ≠ 0 := by grind",
}


def lean(claim: StatementClaim) -> Iterator[str]:
    name, decision = f"proof_{claim.number}" if claim.number else "proof", claim.decision
    if claim.remark:
        yield f"-- {claim.remark}"
    if decision.answer is Answer.FALSE:
        yield from _counterexample(name, decision)
    if decision.answer is not Answer.PROVED:
        return
    # Where algebra proves the goals, a contradiction that needs order is left out, so that they hold in ℂ too.
    hypotheses, goals = decision.statement.hypotheses, decision.statement.goals
    pairs = [(witness, tactics(identity.chains, FIELD)) for witness, identity in claim.identities]
    pairs = [pair for pair in pairs if not refutes(pair[0], hypotheses)] or pairs
    witnesses, variables = [witness for witness, _ in pairs], " ".join(map(identifier, decision.variables))
    binders = [f"({variables} : {FIELD})"] * bool(variables)
    is_ordered = any(map(uses_order, witnesses)) or any(">" in goal.kind for goal in goals)

    def equate(left: str, right: str) -> str:
        """A tactic that proves left = right.

        An identity may be long because of a gap, which `grobner` would expand, so beside a long identity this is
        checked at once too.
        """
        is_any_long = any(is_long(steps) for _, steps in pairs)
        return at_once(name, left, right, variables.split(), FIELD) if is_any_long else "grobner"

    proofs = [_proof(hypotheses, goal, witnesses, variables, equate) for goal in goals]
    lines: list[str] = []
    for number, (witness, steps) in enumerate(pairs, 1):
        identity = [equate(as_built(witness.total), "0")] if is_long(steps) else steps
        lines += _lemmas(number, witness, identity, binders, variables)
    yield from library_for(name, lines + proofs)
    used = " ".join([*lines, *proofs])
    yield from (f"section {name}", "open Lean.Grind", *(option.removesuffix(" in") for option in OPTIONS))
    yield from ("set_option linter.unusedVariables false", "set_option linter.unusedSectionVars false")
    yield from (f"variable {_ORDERED_FIELD if is_ordered else _ANY_FIELD}", f"namespace {name}")
    for lemma, text in _LEMMAS.items():
        if lemma in used:
            yield f"theorem {lemma} {'' if 'weight' in lemma else _lemma_variables(text)}{text}"
    yield from (*lines, f"end {name}", f"open {name} in")
    binders += [f"({hypothesis_name(place)} : {_relation(fact)})" for place, fact in enumerate(hypotheses)]
    yield " ".join(["theorem", name, *binders, ":"])
    yield f"    {' ∧ '.join(map(_relation, goals))} :="
    yield f"  {proofs[0]}" if len(proofs) == 1 else "  ⟨" + ",\n   ".join(proofs) + "⟩"
    yield from (f"-- With Mathlib: {tactic}" for w in witnesses if (tactic := linear_combination(w, as_read)))
    yield f"end {name}"


def _lemma_variables(text: str) -> str:
    return f"{{x y{' z' * ('z ' in text)} : {FIELD}}} "


def _relation(relation: Relation, field: str = FIELD) -> str:
    return f"({as_read(relation.left)} : {field}) {_SIGNS.get(relation.sign, relation.sign)} {as_read(relation.right)}"


def _counterexample(name: str, decision: Decision) -> Iterator[str]:
    statement = decision.statement
    goals = " ∧ ".join(_relation(goal, "Rat") for goal in statement.goals)
    claim = " → ".join([*(_relation(hypothesis, "Rat") for hypothesis in statement.hypotheses), goals])
    return refutation(name, claim, decision.coordinates)


def _lemmas(number: int, witness: Witness, identity: list[str], binders: list[str], names: str) -> Iterator[str]:
    yield " ".join([f"theorem identity_{number}", *binders, ":"])
    yield f"    ({as_built(witness.total)} : {FIELD}) = 0 := by"
    yield from (f"  {line}" for line in identity)
    facts = [(hypothesis_name(place), witness.facts[place]) for place in used_facts(witness)]
    signs = [f"({name} : {_GAPS[fact.kind].format(f'({as_built(fact.gap)} : {FIELD})')})" for name, fact in facts]
    yield " ".join([f"theorem witness_{number}", *binders, *signs, ": False :="])
    yield f"  absurd (identity_{number} ({FIELD} := {FIELD}) {names}) <|"
    yield f"    {_total_is_not_zero(witness)}"


def _total_is_not_zero(witness: Witness) -> str:
    first, *others = witness.summands
    if others:
        proof = _sign_of(witness, first, is_strict=True)
        for summand in others:
            proof = f"(plus_nonneg {proof}\n      {_sign_of(witness, summand, is_strict=False)})"
        proof = f"(Preorder.ne_of_gt {proof})"
    else:
        proof = f"(weight_ne {show_number(first.weight)} (by decide))"
        for place in sorted(first.facts):
            fact = hypothesis_name(place)
            proof = f"(times_ne {proof} {f'(Preorder.ne_of_gt {fact})' if witness.facts[place].kind == '>' else fact})"
    for _, place in witness.multiples:
        proof = f"(plus_multiple {proof} {hypothesis_name(place)})"
    return proof


def _sign_of(witness: Witness, summand: Summand, is_strict: bool) -> str:
    """A Lean proof of the summand's sign.

    It relies on the searches, which give whole weights and keep equations out of the summands.
    """
    sign, weakened = ("pos", "{}") if is_strict else ("nonneg", "(Preorder.le_of_lt {})")
    proof = weakened.format(f"(weight_pos {show_number(summand.weight)} (by decide))")
    if summand.base:
        proof = f"(OrderedRing.mul_nonneg {proof} OrderedRing.sq_nonneg)"
    for place, count in sorted(Counter(summand.facts).items()):
        kind, fact = witness.facts[place].kind, hypothesis_name(place)
        for _ in range(count // 2 if kind == "!=" else count):
            lemma = f"twice_{sign}" if kind == "!=" else f"OrderedRing.mul_{sign}"
            proof = f"({lemma} {proof} {weakened.format(fact) if kind == '>' else fact})"
    return proof


def _sign_of_gap(witness: Witness, place: int, equate: Equate) -> str:
    fact = witness.facts[place]
    high, low = (fact.right, fact.left) if "<" in fact.sign else (fact.left, fact.right)
    tactic = equate(as_built(fact.gap), f"({as_read(high)}) - ({as_read(low)})")
    # With the hypotheses in sight, grobner would work on them too.
    hypotheses = " ".join(map(hypothesis_name, range(len(witness.facts))))
    return f"({_LINKS[fact.kind]} {hypothesis_name(place)} (by clear {hypotheses}; {tactic}))"


def _proof(
    known: tuple[Relation, ...], goal: Relation, witnesses: list[Witness], variables: str, equate: Equate
) -> str:
    """The Lean proof of one goal. It goes from the witnesses to the goal in the same way as the kernel does."""
    new = hypothesis_name(len(known))
    for number, witness in enumerate(witnesses, 1):
        if witness.hypotheses == known and witness.goal in (goal, None):
            facts = [_sign_of_gap(witness, place, equate) for place in used_facts(witness)]
            absurd = " ".join([f"witness_{number} ({FIELD} := {FIELD})", *variables.split(), *facts])
            return f"({_DENIALS[goal.kind]} fun {new} => {absurd})" if witness.goal else f"({absurd}).elim"
    near = [w for w in witnesses if w.goal in (goal, None) and w.hypotheses[: len(known)] == known]
    if goal.halves:
        halves = (_proof(known, half, witnesses, variables, equate) for half in goal.halves)
        return f"(Std.le_antisymm {' '.join(halves)})"
    case = near[0].hypotheses[len(known)]  # the searches split on whether something is positive, in that order
    inside, outside = (_proof((*known, fact), goal, witnesses, variables, equate) for fact in (case, case.denied))
    otherwise = f"(fun {new} : {_relation(case.denied)} => {outside}) ∘ LinearOrder.le_of_not_lt"
    return f"(Classical.byCases (fun {new} : {_relation(case)} => {inside}) ({otherwise}))"
