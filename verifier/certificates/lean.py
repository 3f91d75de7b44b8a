"""Lean 4 theorems over the rationals. They need no Mathlib."""

from collections.abc import Iterator, Mapping, Sequence

from polyagent.verifier.certificates.claim import Chain, Claim
from polyagent.verifier.certificates.lean_at_once import at_once, is_long, library_for
from polyagent.verifier.certificates.lean_steps import equation_of, sides_of, tactics
from polyagent.verifier.certificates.lean_terms import identifier
from polyagent.verifier.expression import Number
from polyagent.verifier.printer import NAME, show, show_number

# A long sum is a deep term, and the work grows with the number of steps, so Lean's default bounds are too low.
OPTIONS = ("set_option maxRecDepth 100000 in", "set_option maxHeartbeats 0 in")


def lean(claim: Claim) -> Iterator[str]:
    name = f"proof_{claim.number}" if claim.number else "proof"
    if claim.remark:
        yield f"-- {claim.remark}"
    if claim.evidence:
        yield from refutation(name, equation_of(claim.chains, "Rat"), claim.evidence.point)
    elif claim.remark and len(claim.chains) > 1:
        for side, chain in zip(("left", "right"), claim.chains, strict=True):
            yield from _theorem(f"{name}_{side}", [chain], claim.variables)
    else:
        yield from _theorem(name, claim.chains, claim.variables)


def refutation(name: str, statement: str, point: Mapping[str, Number]) -> Iterator[str]:
    """The theorem that a statement does not always hold. Lean evaluates it at the point."""
    names = " ".join(map(identifier, point))
    values = "".join(f" ({show_number(value)})" for value in point.values())
    yield from OPTIONS
    yield f"theorem {name}_false : ¬ ({f'∀ {names} : Rat, ' * bool(names)}{statement}) :="
    yield f"  fun holds => absurd (holds{values}) (by decide +kernel)"


def _theorem(name: str, chains: Sequence[Chain], variables: Sequence[str]) -> Iterator[str]:
    # Lean warns of an unused variable, and one side of a false identity may lack some.
    used = {variable for chain in chains for variable in NAME.findall(show(chain.start))}
    names = [identifier(variable) for variable in variables if variable in used]
    steps = tactics(chains, "Rat")
    lines = [at_once(name, *sides_of(chains), names, "Rat")] if is_long(steps) else steps
    yield from (*library_for(name, lines), *OPTIONS)
    yield f"theorem {name} ({' '.join(names)} : Rat) :" if names else f"theorem {name} :"
    yield f"    {equation_of(chains, 'Rat')} := by"
    yield from (f"  {line}" for line in lines)
